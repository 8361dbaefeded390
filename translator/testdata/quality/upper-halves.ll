; The upper halves are cleared before a call and a return, but not where they are clean or hold an argument.
; want: ymm.* vzeroupper call\w* plain\S* .*call\w* plain\S* .*call\w* wide\S* .*vzeroupper .*ret
; unwanted: (vzeroupper.*){3}

declare dso_local void @plain()
declare dso_local void @wide(<8 x float>)

define void @f(ptr %p) "target-cpu"="x86-64-v3" {
  %a = load <8 x float>, ptr %p
  %b = fadd <8 x float> %a, %a
  store <8 x float> %b, ptr %p
  call void @plain()
  call void @plain()
  %c = load <8 x float>, ptr %p
  call void @wide(<8 x float> %c)
  ret void
}

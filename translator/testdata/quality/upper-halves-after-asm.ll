; Inline asm that clobbers a ymm register may leave its upper half in use.
; want: ymm1 .*vzeroupper .*ret
; unwanted: (vzeroupper.*){2}

define void @f() "target-features"="+avx" {
  call void asm sideeffect "vcmptrueps %ymm1, %ymm1, %ymm1", "~{ymm1}"()
  ret void
}

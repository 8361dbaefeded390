; Overflow is read from the flags.
; want: cmovo
; unwanted: set|sar

define i32 @f(i32 %a, i32 %b) {
  %pair = call {i32, i1} @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %o = extractvalue {i32, i1} %pair, 1
  %r = select i1 %o, i32 %a, i32 %b
  ret i32 %r
}

; passes: gvn

; want: store 0x1,
; want: icmp slt i1 %1, 5
define void @implied(i32 %x, ptr %p) {
  %small = icmp slt i32 %x, 10
  br i1 %small, label %then, label %end
then:
  %weaker = icmp slt i32 %x, 20
  store volatile i1 %weaker, ptr %p
  %stronger = icmp slt i32 %x, 5
  store volatile i1 %stronger, ptr %p
  br label %end
end:
  ret void
}

; want: ret 4
; want: add i32 %1, 1
define i32 @cases(i32 %x) {
  switch i32 %x, label %several [ i32 3, label %three  i32 4, label %several ]
three:
  %four = add i32 %x, 1
  ret i32 %four
several:
  %next = add i32 %x, 1
  ret i32 %next
}

; Equal addresses may be in different objects.
; want: load i32 %2
define i32 @equal_pointers(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  br i1 %same, label %then, label %else
then:
  %r = load i32, ptr %q
  ret i32 %r
else:
  ret i32 0
}

; The sum that serves both may wrap.
; want: icmp
define i1 @shared_flags(i32 %x, ptr %p) {
  %signed = add nsw i32 %x, 1
  store i32 %signed, ptr %p
  %wrapping = add i32 %x, 1
  %r = icmp sgt i32 %wrapping, %x
  ret i1 %r
}

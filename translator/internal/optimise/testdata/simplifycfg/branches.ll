; passes: simplifycfg
declare void @effect()
declare void @stop() noreturn

; want: ret 1
; not: b1|phi
define i32 @constant_switch() {
  switch i32 4, label %b [ i32 4, label %a ]
a:
  br label %end
b:
  call void @effect()
  br label %end
end:
  %v = phi i32 [ 1, %a ], [ 2, %b ]
  ret i32 %v
}

; want: add i32
; want: select i32
; not: br
define i32 @triangle(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %end
a:
  %y = add i32 %x, 1
  br label %end
end:
  %v = phi i32 [ %y, %a ], [ %x, %entry ]
  ret i32 %v
}

; not: select
define i32 @division_may_trap(i1 %c, i32 %x, i32 %d) {
entry:
  br i1 %c, label %a, label %end
a:
  %y = udiv i32 %x, %d
  br label %end
end:
  %v = phi i32 [ %y, %a ], [ %x, %entry ]
  ret i32 %v
}

; not: select
define i32 @load_may_trap(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %end
a:
  %y = load i32, ptr %p
  br label %end
end:
  %v = phi i32 [ %y, %a ], [ 0, %entry ]
  ret i32 %v
}

; want: call @stop\n  unreachable
; not: effect
define void @after_noreturn() {
  call void @stop()
  call void @effect()
  ret void
}

; want: icmp ule i1 %\d+, 2
; not: switch
define void @range(i32 %x) {
  switch i32 %x, label %end [ i32 6, label %a  i32 5, label %a  i32 7, label %a  i32 9, label %end ]
a:
  call void @effect()
  br label %end
end:
  ret void
}

; The entries 1, 3 and 0 take two bits each.
; want: lshr i64 13,
; not: switch
define i32 @table(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 0, label %a  i32 1, label %b  i32 2, label %c ]
a:
  br label %end
b:
  br label %end
c:
  br label %end
end:
  %v = phi i32 [ 1, %a ], [ 3, %b ], [ 0, %c ], [ 9, %entry ]
  ret i32 %v
}

; want: b1:\n  br b1
define void @endless() {
  br label %a
a:
  br label %b
b:
  br label %a
}

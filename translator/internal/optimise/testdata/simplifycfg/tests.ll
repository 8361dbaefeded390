; passes: simplifycfg,adce
declare void @show(i32)

; want: add i8 %\d+, -97
; want: icmp ule i1 %\d+, 25
; not: (?s)br %.*br %
define i32 @range(i8 %c) {
t0:
  %is0 = icmp slt i8 %c, 97
  br i1 %is0, label %yes, label %t1
t1:
  %is1 = icmp sgt i8 %c, 122
  br i1 %is1, label %yes, label %t2
t2:
  call void @show(i32 0)
  ret i32 0
yes:
  call void @show(i32 1)
  ret i32 1
}

; want: (?s)br %.*br %
define i32 @two_ranges(i8 %c) {
t0:
  %is0 = icmp eq i8 %c, 3
  br i1 %is0, label %yes, label %t1
t1:
  %is1 = icmp eq i8 %c, 9
  br i1 %is1, label %yes, label %t2
t2:
  call void @show(i32 0)
  ret i32 0
yes:
  call void @show(i32 1)
  ret i32 1
}

; want: switch %\d+, 9, 32, 40, 44
; not: icmp
define i32 @separators(i8 %c) {
t0:
  %is0 = icmp eq i8 %c, 9
  br i1 %is0, label %yes, label %t1
t1:
  %is1 = icmp eq i8 %c, 32
  br i1 %is1, label %yes, label %t2
t2:
  %is2 = icmp eq i8 %c, 40
  br i1 %is2, label %yes, label %t3
t3:
  %is3 = icmp eq i8 %c, 44
  br i1 %is3, label %yes, label %t4
t4:
  call void @show(i32 0)
  ret i32 0
yes:
  call void @show(i32 1)
  ret i32 1
}

; not: switch
define i32 @repeats_a_case(i8 %c) {
t0:
  %is0 = icmp eq i8 %c, 9
  br i1 %is0, label %yes, label %t1
t1:
  %is1 = icmp eq i8 %c, 32
  br i1 %is1, label %yes, label %t2
t2:
  %is2 = icmp eq i8 %c, 9
  br i1 %is2, label %yes, label %t3
t3:
  %is3 = icmp eq i8 %c, 44
  br i1 %is3, label %yes, label %t4
t4:
  call void @show(i32 0)
  ret i32 0
yes:
  call void @show(i32 1)
  ret i32 1
}

; not: switch
define i32 @test_is_needed(i8 %c) {
t0:
  %is0 = icmp eq i8 %c, 9
  br i1 %is0, label %yes, label %t1
t1:
  %is1 = icmp eq i8 %c, 32
  br i1 %is1, label %yes, label %t2
t2:
  %is2 = icmp eq i8 %c, 40
  br i1 %is2, label %yes, label %t3
t3:
  %is3 = icmp eq i8 %c, 44
  br i1 %is3, label %yes, label %t4
t4:
  %wide = zext i1 %is2 to i32
  call void @show(i32 %wide)
  call void @show(i32 0)
  ret i32 0
yes:
  call void @show(i32 1)
  ret i32 1
}

; want: (?s)br %.*br %
define i32 @ways_out_differ(i8 %c) {
entry:
  %low = icmp slt i8 %c, 97
  br i1 %low, label %end, label %more
more:
  %high = icmp sgt i8 %c, 122
  br i1 %high, label %end, label %letter
letter:
  call void @show(i32 0)
  br label %end
end:
  %v = phi i32 [ 1, %entry ], [ 2, %more ], [ 3, %letter ]
  ret i32 %v
}

; want: icmp eq i1 %\d+, 0
; not: switch
define void @only_two_can_happen(i32 %kind) {
  switch i32 %kind, label %never [ i32 0, label %first  i32 1, label %second  i32 2, label %nor ]
first:
  call void @show(i32 1)
  ret void
second:
  call void @show(i32 2)
  ret void
nor:
  unreachable
never:
  unreachable
}

; want: select f32
define float @rectifies(float %x) {
entry:
  %above = fcmp ogt float %x, 3.0
  br i1 %above, label %keep, label %end
keep:
  br label %end
end:
  %v = phi float [ 0.0, %entry ], [ %x, %keep ]
  ret float %v
}

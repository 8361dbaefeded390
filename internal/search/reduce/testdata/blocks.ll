@table = constant [1 x ptr] [ptr blockaddress(@f, %"far away")]

define [2 x i32] @f(i32 %n, i1 %c, ptr %to) personality ptr @g {
entry:
  switch i32 %n, label %join [
    i32 1, label %calls
    i32 2, label %loop
    i32 3, label %loop
    i32 -4, label %jumps
  ], !prof !0

calls:                                            ; preds = %entry
  %made = invoke [2 x i32] @g()
          to label %returned unwind label %pad

returned:
  br label %join

pad:
  %caught = landingpad { ptr, i32 }
          cleanup
  br i1 %c, label %join, label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ 0, %entry ], [ %next, %loop ], [ 1, %pad ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %join

jumps:
  indirectbr ptr %to, [label %"far away"]

"far away":
  br label %join

join:
  %r = phi [2 x i32] [ [i32 1, i32 2], %entry ], [ %made, %returned ], [ undef, %pad ], [ undef, %loop ], [ undef, %"far away" ]
  ret [2 x i32] %r
}

declare [2 x i32] @g()

!0 = !{!"branch_weights", i32 1, i32 1, i32 1, i32 1, i32 1}

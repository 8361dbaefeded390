; passes: licm
declare i64 @measures(ptr) memory(argmem: read) nounwind willreturn
declare i64 @reads_anything(ptr) memory(read) nounwind willreturn

; want: @measures
; want: phi
define void @unchanged(ptr %text, ptr noalias %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %length = call i64 @measures(ptr %text)
  store i64 %length, ptr %to
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: phi
; want: @measures
define void @may_change(ptr %text, ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %length = call i64 @measures(ptr %text)
  store i64 %length, ptr %to
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: phi
; want: @reads_anything
define void @may_read_the_result(ptr noalias %text, ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %length = call i64 @reads_anything(ptr %text)
  store i64 %length, ptr %to
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

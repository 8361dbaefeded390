; passes: each
@data = global i32 0
@ready = global i32 0

; want: store 1, @data
; want: store release 1, @ready
; want: load acquire
; want: store 2, @data
define void @publishes() {
  store i32 1, ptr @data
  store atomic i32 1, ptr @ready release, align 4
  %seen = load atomic i32, ptr @ready acquire, align 4
  store i32 2, ptr @data
  ret void
}

; want: load i32 @data
; want: fence
; want: load i32 @data
define i32 @reads_again() {
  %before = load i32, ptr @data
  fence acquire
  %after = load i32, ptr @data
  %change = sub i32 %after, %before
  ret i32 %change
}

; want: ^b[1-9]
; want: load monotonic
; want: br %
define void @spins() mustprogress {
entry:
  br label %loop
loop:
  %v = load atomic i32, ptr @ready monotonic, align 4
  %waits = icmp eq i32 %v, 0
  br i1 %waits, label %loop, label %end
end:
  ret void
}

; want: seq_cst
; want: seq_cst
define void @results_unused() {
  %old = atomicrmw add ptr @ready, i32 1 seq_cst
  %pair = cmpxchg ptr @ready, i32 1, i32 2 seq_cst seq_cst
  ret void
}

; want: store monotonic
; not: memset|<\d
define void @fills(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i32, ptr %p, i64 %i
  store atomic i32 0, ptr %element monotonic, align 4
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; A store on a path that had none could race with another thread.
; want: br %
; want: store %\d+, @data
; not: load i32 @data
define void @stores_seldom(ptr noalias %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %element = getelementptr i32, ptr %p, i64 %i
  %v = load i32, ptr %element
  %found = icmp ne i32 %v, 0
  br i1 %found, label %note, label %latch
note:
  store i32 %v, ptr @data
  br label %latch
latch:
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; Addresses that strength reduction gives pointers: with a start that is not constant, a stride that is no power of
; two, a step down, a counter from the iteration before, and a use after the loop.

@table = global [64 x i16] zeroinitializer

; table[i] = i, by way of the incremented counter.
define void @fill(ptr %p) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ -1, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %at = getelementptr i16, ptr %p, i64 %next
  %n = trunc i64 %next to i16
  store i16 %n, ptr %at
  %again = icmp slt i64 %next, 63
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The sum of p[3*i + 1] * p[3*i + 2] for i from start down to 0, until the first is stop, plus the last of the first.
define i16 @records(ptr %p, i64 %start, i16 %stop) noinline {
entry:
  br label %header
header:
  %i = phi i64 [ %next, %latch ], [ %start, %entry ]
  %sum = phi i16 [ %more, %latch ], [ 0, %entry ]
  %first = getelementptr [3 x i16], ptr %p, i64 %i, i64 1
  %a = load i16, ptr %first
  %stops = icmp eq i16 %a, %stop
  br i1 %stops, label %done, label %latch
latch:
  %second = getelementptr [3 x i16], ptr %p, i64 %i, i64 2
  %b = load i16, ptr %second
  %product = mul i16 %a, %b
  %more = add i16 %sum, %product
  %next = add i64 %i, -1
  %again = icmp sge i64 %next, 0
  br i1 %again, label %header, label %done
done:
  %total = phi i16 [ %sum, %header ], [ %more, %latch ]
  %last = load volatile i16, ptr %first
  %r = add i16 %total, %last
  ret i16 %r
}

; lagging is i from the iteration before. So is other, but for its start.
define i16 @laggards() noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 4, %entry ], [ %next, %loop ]
  %lagging = phi i64 [ 0, %entry ], [ %i, %loop ]
  %other = phi i64 [ 1, %entry ], [ %i, %loop ]
  %sum = phi i16 [ 0, %entry ], [ %more, %loop ]
  %j = add i64 %lagging, 3
  %p = getelementptr i16, ptr @table, i64 %j
  %q = getelementptr i16, ptr @table, i64 %other
  %a = load i16, ptr %p
  %b = load i16, ptr %q
  %both = add i16 %a, %b
  %more = add i16 %sum, %both
  %next = add i64 %i, 4
  %again = icmp ult i64 %next, 16
  br i1 %again, label %loop, label %done
done:
  %behind = trunc i64 %lagging to i16
  %r = add i16 %more, %behind
  ret i16 %r
}

define i32 @main() {
  call void @fill(ptr @table)
  %all = call i16 @records(ptr @table, i64 2, i16 -1)
  %some = call i16 @records(ptr @table, i64 3, i16 4)
  %lagged = call i16 @laggards()
  %a = icmp ne i16 %all, 79
  %b = icmp ne i16 %some, 170
  %c = icmp ne i16 %lagged, 42
  %ab = or i1 %a, %b
  %wrong = or i1 %ab, %c
  %status = zext i1 %wrong to i32
  ret i32 %status
}

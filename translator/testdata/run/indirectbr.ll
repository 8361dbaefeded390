; Two indirect jumps reach the same blocks, whose phis swap their values on the way.

@targets = constant [2 x ptr] [ptr blockaddress(@run, %again), ptr blockaddress(@run, %done)]

define i32 @run(i32 %rounds) {
entry:
  %start = load volatile ptr, ptr @targets
  indirectbr ptr %start, [label %again, label %done]
again:
  %a = phi i32 [ 1, %entry ], [ %b, %again ]
  %b = phi i32 [ 20, %entry ], [ %a, %again ]
  %left = phi i32 [ %rounds, %entry ], [ %fewer, %again ]
  %fewer = sub i32 %left, 1
  %last = icmp eq i32 %fewer, 0
  %index = zext i1 %last to i64
  %at = getelementptr ptr, ptr @targets, i64 %index
  %next = load ptr, ptr %at
  indirectbr ptr %next, [label %again, label %done]
done:
  %result = phi i32 [ -1, %entry ], [ %a, %again ]
  ret i32 %result
}

define i32 @main() {
  %odd = call i32 @run(i32 3)
  %even = call i32 @run(i32 4)
  %difference = sub i32 %even, %odd
  %wrong = icmp ne i32 %difference, 19
  %status = zext i1 %wrong to i32
  ret i32 %status
}

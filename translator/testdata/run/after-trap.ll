; What follows a trap never runs, though it has a loop and feeds a phi.
declare void @llvm.trap()
declare i32 @abs(i32)
define i32 @main(i32 %n) {
entry:
  %c = icmp eq i32 %n, 7
  br i1 %c, label %trap, label %join
trap:
  call void @llvm.trap()
  %x = call i32 @abs(i32 %n)
  br label %loop
loop:
  %i = phi i32 [ %x, %trap ], [ %k, %loop ]
  %k = mul i32 %i, 100000
  %m = select i1 %c, i32 %k, i32 12345
  %d = icmp eq i32 %m, %n
  br i1 %d, label %loop, label %join
join:
  %r = phi i32 [ 1, %entry ], [ %m, %loop ]
  %s = sub i32 %r, %n
  ret i32 %s
}

; passes: jump-threading,simplifycfg,adce
declare void @yes()
declare void @no()
declare void @other()
declare i32 @compute()

; The constant goes straight to its branch, and the value of the block still reaches its use.
; want: call i32 @compute\n  %\d+ = icmp
; want: ret
; not: slot|phi.*\[0,
define i32 @constant_input(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = call i32 @compute()
  br label %test
b:
  call void @other()
  br label %test
test:
  %v = phi i32 [ %x, %a ], [ 0, %b ]
  %zero = icmp eq i32 %v, 0
  br i1 %zero, label %then, label %else
then:
  call void @yes()
  ret i32 1
else:
  call void @no()
  ret i32 %v
}

; want: call @other\n  call @yes
; not: icmp sge
define void @implied(i32 %x) {
entry:
  %large = icmp sgt i32 %x, 0
  br i1 %large, label %a, label %test
a:
  call void @other()
  br label %test
test:
  %positive = icmp sge i32 %x, 1
  br i1 %positive, label %then, label %else
then:
  call void @yes()
  ret void
else:
  call void @no()
  ret void
}

; A copy of the header would give the loop two entries.
; want: phi i1
define void @header(i1 %c) {
entry:
  br label %loop
loop:
  %first = phi i1 [ true, %entry ], [ %c, %rest ]
  br i1 %first, label %a, label %rest
a:
  call void @yes()
  br label %rest
rest:
  call void @no()
  br label %loop
}

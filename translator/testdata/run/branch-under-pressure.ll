; A branch that tests a register skips the moves of an edge, while every register is in use. The value that gives up
; its register for the test must be reloaded on the way that the branch takes.

@one = global i32 1

define i32 @sum(i1 zeroext %isWanted) noinline {
entry:
  %v0 = load volatile i32, ptr @one
  %v1 = load volatile i32, ptr @one
  %v2 = load volatile i32, ptr @one
  %v3 = load volatile i32, ptr @one
  %v4 = load volatile i32, ptr @one
  %v5 = load volatile i32, ptr @one
  %v6 = load volatile i32, ptr @one
  %v7 = load volatile i32, ptr @one
  %v8 = load volatile i32, ptr @one
  %v9 = load volatile i32, ptr @one
  %v10 = load volatile i32, ptr @one
  %v11 = load volatile i32, ptr @one
  %v12 = load volatile i32, ptr @one
  %v13 = load volatile i32, ptr @one
  %v14 = load volatile i32, ptr @one
  %v15 = load volatile i32, ptr @one
  %v16 = load volatile i32, ptr @one
  %v17 = load volatile i32, ptr @one
  %v18 = load volatile i32, ptr @one
  %v19 = load volatile i32, ptr @one
  %v20 = load volatile i32, ptr @one
  %v21 = load volatile i32, ptr @one
  %v22 = load volatile i32, ptr @one
  %v23 = load volatile i32, ptr @one
  %v24 = load volatile i32, ptr @one
  %v25 = load volatile i32, ptr @one
  %v26 = load volatile i32, ptr @one
  %v27 = load volatile i32, ptr @one
  br i1 %isWanted, label %add, label %done

add:
  %s0 = shl i32 %v0, 1
  %s1 = add i32 %s0, %v1
  %s2 = add i32 %s1, %v2
  %s3 = add i32 %s2, %v3
  %s4 = add i32 %s3, %v4
  %s5 = add i32 %s4, %v5
  %s6 = add i32 %s5, %v6
  %s7 = add i32 %s6, %v7
  %s8 = add i32 %s7, %v8
  %s9 = add i32 %s8, %v9
  %s10 = add i32 %s9, %v10
  %s11 = add i32 %s10, %v11
  %s12 = add i32 %s11, %v12
  %s13 = add i32 %s12, %v13
  %s14 = add i32 %s13, %v14
  %s15 = add i32 %s14, %v15
  %s16 = add i32 %s15, %v16
  %s17 = add i32 %s16, %v17
  %s18 = add i32 %s17, %v18
  %s19 = add i32 %s18, %v19
  %s20 = add i32 %s19, %v20
  %s21 = add i32 %s20, %v21
  %s22 = add i32 %s21, %v22
  %s23 = add i32 %s22, %v23
  %s24 = add i32 %s23, %v24
  %s25 = add i32 %s24, %v25
  %s26 = add i32 %s25, %v26
  %s27 = add i32 %s26, %v27
  br label %done

done:
  %total = phi i32 [ 0, %entry ], [ %s27, %add ]
  ret i32 %total
}

define i32 @main() {
  %total = call i32 @sum(i1 zeroext true)
  %error = sub i32 %total, 29
  ret i32 %error
}

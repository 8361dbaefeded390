define i32 @f(i32 %0, i32 %1) #0 {
  br label %vector.ph

vector.ph:                        ; preds = %2
  %"a b" = sub i32 %0, %1
  ret i32 %"a b"
}

; passes: loop-idiom,instcombine

; want: @llvm.memset, %1, -1,
; not: store|phi
define ptr @fill_to_the_end(ptr %first, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %next, %loop ]
  store i32 -1, ptr %p
  %next = getelementptr i32, ptr %p, i64 1
  %again = icmp ne ptr %next, %end
  br i1 %again, label %loop, label %done
done:
  ret ptr %next
}

; want: @llvm.memcpy, %1, %2,
; not: load|phi
define void @copy(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr i16, ptr %from, i64 %i
  %x = load i16, ptr %source
  %target = getelementptr i16, ptr %to, i64 %i
  store i16 %x, ptr %target
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; A copy that may overlap repeats a pattern, as in LZ77.
; not: intrinsic
define void @may_overlap(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr i8, ptr %from, i64 %i
  %x = load i8, ptr %source
  %target = getelementptr i8, ptr %to, i64 %i
  store i8 %x, ptr %target
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; not: intrinsic
define void @freestanding(ptr %first, ptr %end) "no-builtins" {
entry:
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %next, %loop ]
  store i8 0, ptr %p
  %next = getelementptr i8, ptr %p, i64 1
  %again = icmp ne ptr %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}

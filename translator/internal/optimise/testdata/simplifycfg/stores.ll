; passes: simplifycfg

; want: select i32 %\d+, 5, 9
; not: br %
define void @one_place(ptr %p, ptr %q, i1 %which) {
  br i1 %which, label %then, label %else
then:
  store i32 5, ptr %p
  br label %end
else:
  store i32 9, ptr %p
  br label %end
end:
  ret void
}

; not: select
define void @two_places(ptr %p, ptr %q, i1 %which) {
  br i1 %which, label %then, label %else
then:
  store i32 5, ptr %p
  br label %end
else:
  store i32 9, ptr %q
  br label %end
end:
  ret void
}

; not: select
define void @two_sizes(ptr %p, ptr %q, i1 %which) {
  br i1 %which, label %then, label %else
then:
  store i32 5, ptr %p
  br label %end
else:
  store i16 9, ptr %p
  br label %end
end:
  ret void
}

; not: select
define void @is_volatile(ptr %p, ptr %q, i1 %which) {
  br i1 %which, label %then, label %else
then:
  store volatile i32 5, ptr %p
  br label %end
else:
  store volatile i32 9, ptr %p
  br label %end
end:
  ret void
}

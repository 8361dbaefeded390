; passes: libcalls,adce
declare i64 @strlen(ptr)
declare ptr @strcpy(ptr, ptr)
declare i32 @strcmp(ptr, ptr) nobuiltin

; want: @strcpy
; want: @strcmp
; not: @strlen
define void @unused_results(ptr %p, ptr %q) {
  call i64 @strlen(ptr %p)
  call ptr @strcpy(ptr %p, ptr %q)
  call i32 @strcmp(ptr %p, ptr %q)
  ret void
}

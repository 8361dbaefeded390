; Under an emulator on x86 no run would miss a fence, so this reads them: one before what releases, one after what
; acquires, and none for relaxed accesses.
; want: acquire: .* lw \S+ \S+ sync .*release: [^:]*: sync jr \$ra sb .*ordered: [^:]*: sync sw \S+ \S+ sync .*update: [^:]*: sync ll .* sc .* sync .*swap: [^:]*: ll .* sc .* sync .*relaxed:
; unwanted: relaxed:.*sync
target triple = "mipsel-linux-gnu"

define i32 @acquire(ptr %p) {
  %x = load atomic i32, ptr %p acquire, align 4
  ret i32 %x
}

define void @release(ptr %p, i8 %x) {
  store atomic i8 %x, ptr %p release, align 1
  ret void
}

define void @ordered(ptr %p, i32 %x) {
  store atomic i32 %x, ptr %p seq_cst, align 4
  ret void
}

define void @update(ptr %p, i32 %x) {
  atomicrmw add ptr %p, i32 %x acq_rel
  ret void
}

define void @swap(ptr %p, i32 %x, i32 %y) {
  cmpxchg ptr %p, i32 %x, i32 %y monotonic acquire
  ret void
}

define void @relaxed(ptr %p, i16 %x) {
  atomicrmw xchg ptr %p, i16 %x monotonic
  fence syncscope("singlethread") seq_cst
  ret void
}

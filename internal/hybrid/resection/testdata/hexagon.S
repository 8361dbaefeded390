// Each function reaches another without a relocation, and changes r0, which the program then writes out.

#define FUNCTION(name) .p2align 4; .type name,@function; name:
#define END(name) .size name, . - name

FUNCTION(add_one)
  { r0 = add(r0,#1); jumpr r31 }
END(add_one)

// The assembler makes one word of each of these packets, which reaches 1 KiB.
FUNCTION(compares)
  { p0 = cmp.gt(r0,#-1); if (p0.new) jump:t add_one }
  jumpr r31
END(compares)

FUNCTION(copies)
  { r1 = #3; jump add_one }
END(copies)

FUNCTION(tests_new_value)
  { r0 = asl(r0,#1); if (cmp.gt(r0.new,#0)) jump:t add_one }
  jumpr r31
END(tests_new_value)

FUNCTION(tests_sign)
  { r0 = asl(r0,#1); if (r0>=#0) jump:t add_one }
  jumpr r31
END(tests_sign)

FUNCTION(out_of_reach)
  { r1 = #3; jump tests_sign }
  .rept 300
  r2 = add(r2,#1)
  .endr
  jumpr r31
END(out_of_reach)

// Its call is not the first word of its packet, and its return is half of a duplex.
FUNCTION(calls)
  allocframe(#0)
  p1 = cmp.eq(r0,r0)
  { r0 = add(r0,##1000); if (p1) call copies }
  { r9 = ##100000; call compares }
  { r1 = #0; dealloc_return }
END(calls)

FUNCTION(extended)
  { r0 = asl(r0,#1); jump ##add_one }
END(extended)

FUNCTION(falls)
  r0 = asl(r0,#1)
END(falls)
FUNCTION(increment)
  { r0 = add(r0,#1); jumpr r31 }
END(increment)

.globl _start
FUNCTION(_start)
  r0 = #1
  call tests_new_value
  call out_of_reach
  call calls
  call extended
  call falls
  { allocframe(#8); r1 = r0 }
  { memw(sp+#0) = r1; r1 = sp }
  { r0 = #1; r2 = #4; r6 = #64 } // write
  trap0(#1)
  { r0 = #0; r6 = #94 } // exit_group
  trap0(#1)
  jump _start
END(_start)

// Each function that main calls returns its number.
#define FUNCTION(f) .type f, %function; f:
#define END(f) .size f, . - f
	.text
FUNCTION(one)
	mov w0, 1
	ret
END(one)
FUNCTION(takes_address)
	adr x1, one
	br x1
END(takes_address)
FUNCTION(two)
	mov w0, 2
	ret
END(two)
FUNCTION(tests_bit)
	tbz xzr, 0, two
	ret
END(tests_bit)
FUNCTION(falls)
	mov w0, 2
END(falls)
FUNCTION(increment)
	add w0, w0, 1
	ret
END(increment)
FUNCTION(has_literal)
	ldr w0, 1f
	lsr w0, w0, 24
	ret
1:	.word 0x17fffffd // it would branch to increment
END(has_literal)
#define EXPECT(f, n) bl f; cmp w0, n; b.ne 2f
	.globl main
FUNCTION(main)
	stp x29, x30, [sp, -16]!
	EXPECT(takes_address, 1)
	EXPECT(tests_bit, 2)
	EXPECT(falls, 3)
	EXPECT(has_literal, 0x17)
	mov w0, 0
	ldp x29, x30, [sp], 16
	ret
2:	brk 0
END(main)
	.section .note.GNU-stack, "", %progbits

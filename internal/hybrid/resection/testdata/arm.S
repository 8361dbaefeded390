/* Each function that reaches another in a way of its own. */
	.syntax unified
	.text
#define FUNCTION(name) .type name, %function; name: .fnstart
#define END(name) .cantunwind; .fnend; .size name, . - name

	.arm
FUNCTION(one)
	mov r0, #1
	bx lr
END(one)

FUNCTION(takes_address)
	ldr r0, 2f
1:	add r0, pc, r0
	bx r0
	.equ .Lone, one
2:	.word -(1b + 8 - .Lone)
END(takes_address)

	.thumb
FUNCTION(two)
	movs r0, #2
	bx lr
END(two)

FUNCTION(jumps_short)
	b.n two
END(jumps_short)

/* It starts between two words. */
FUNCTION(has_literal)
	ldr r0, 1f
	bx lr
	.balign 4
1:	.word 40
END(has_literal)

FUNCTION(falls)
	movs r0, #5
	cmp r0, #0
	it eq
	bxeq lr
END(falls)

FUNCTION(increment)
	adds r0, #1
	bx lr
END(increment)

FUNCTION(borrows_literal)
	ldr r0, .Lshared
	bx lr
END(borrows_literal)

FUNCTION(lends_literal)
	bx lr
	.balign 4
.Lshared: .word 300
END(lends_literal)

	.globl main
FUNCTION(main)
	push {r4, lr}
	.irp callee, takes_address, jumps_short, has_literal, falls, borrows_literal
	bl \callee
	mov r1, r0
	adr r0, 1f
	bl printf
	.endr
	movs r0, #0
	pop {r4, pc}
	.balign 4
1:	.asciz "%d\n"
END(main)
	.section .note.GNU-stack, "", %progbits

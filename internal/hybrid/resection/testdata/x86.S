// Each function that main calls returns its number. The macro DATA puts data among the code.
#define FUNCTION(f) .type f, @function; f:
#define END(f) .size f, . - f
	.text
FUNCTION(one)
	mov $1, %eax
	ret
END(one)
FUNCTION(short_jumps)
	xor %eax, %eax
	jz one
	jmp two
END(short_jumps)
FUNCTION(two)
	mov $2, %eax
	ret
END(two)
FUNCTION(out_of_reach)
	jmp two
	.fill 200, 1, 0xc3
END(out_of_reach)
FUNCTION(falls)
	mov $2, %eax
END(falls)
	.p2align 4
FUNCTION(increment)
	inc %eax
	ret
END(increment)
FUNCTION(enters_body)
	mov $3, %eax
	{disp32} jmp 1f
END(enters_body)
FUNCTION(has_body)
	xor %eax, %eax
1:	inc %eax
	ret
END(has_body)
FUNCTION(calls_and_falls)
	mov $3, %eax
	call add_one
END(calls_and_falls)
FUNCTION(add_one)
	inc %eax
	ret
END(add_one)
#ifdef DATA
FUNCTION(has_data)
	ret
	.byte 0x0f, 0x04
END(has_data)
#endif
#define EXPECT(f, n) call f; cmp $n, %eax; jne 2f
	.globl main
FUNCTION(main)
	EXPECT(short_jumps, 1)
	EXPECT(out_of_reach, 2)
	EXPECT(falls, 3)
	EXPECT(enters_body, 4)
	EXPECT(calls_and_falls, 5)
	xor %eax, %eax
	ret
2:	ud2
END(main)
	.section .note.GNU-stack, "", @progbits

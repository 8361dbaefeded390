/* Functions that branches and delay slots hold together. */
	.set noreorder
	.text
#define FUNCTION(name) .type name, @function; name:
#define END(name) .size name, . - name

FUNCTION(two)
	jr $ra
	li $v0, 2
END(two)

FUNCTION(branches)
	b two
	nop
END(branches)

FUNCTION(lacks_slot)
	jr $ra
END(lacks_slot)

FUNCTION(is_slot)
	li $v0, 7
	jr $ra
	nop
END(is_slot)

	.globl main
FUNCTION(main)
	.cpload $t9
	addiu $sp, $sp, -32
	sw $ra, 28($sp)
	sw $gp, 16($sp)
	.irp callee, branches, lacks_slot
	la $t9, \callee
	jalr $t9
	nop
	la $a0, format
	lw $t9, %call16(printf)($gp)
	jalr $t9
	move $a1, $v0
	lw $gp, 16($sp)
	.endr
	lw $ra, 28($sp)
	li $v0, 0
	jr $ra
	addiu $sp, $sp, 32
END(main)

	.section .rodata
format:	.asciz "%d\n"

package hybrid

// The routine of trace.go for MIPS32. It gets its own address in $t9 and the function's return address in $at,
// and clobbers only those two, as the slot's jumps do. A system call may clobber all the temporaries. It
// reports an error by a 1 in $a3, and the routine then makes its result -1.

import "debug/elf"

var mips32Tracer = tracer{routine: instructions(mips32Mark), call: mips32Call, distanceReloc: uint32(elf.R_MIPS_PC32)}

// mips32Call computes the routine's address, since a bal reaches only 128 KiB.
func mips32Call(distance int) []byte {
	const base = 12 // the address that the bal leaves in $ra
	offset := uint32(distance - base)
	return instructions([]uint32{
		0x03e00825,                 // move $at, $ra
		0x04110001,                 // bal .+8
		0x3c190000 | offset>>16,    // lui $t9, high
		0x37390000 | offset&0xffff, // ori $t9, $t9, low
		0x033fc821,                 // addu $t9, $t9, $ra
		0x0320f809,                 // jalr $t9
		0x00000000,                 // nop
	})
}

var mips32Mark = []uint32{
	0x27bdffa0, // start: addiu $sp, $sp, -96
	0xafa10018, // sw $at, 24($sp)
	0xafbf001c, // sw $ra, 28($sp)
	0xafa20020, // sw $v0, 32($sp)
	0xafa30024, // sw $v1, 36($sp)
	0xafa40028, // sw $a0, 40($sp)
	0x0320f825, // move $ra, $t9
	0x8fe20134, // lw $v0, pointer($ra)
	0x005f1021, // addu $v0, $v0, $ra
	0x8c420134, // lw $v0, pointer($v0)
	0x1040000f, // beqz $v0, map
	0x24430001, // addiu $v1, $v0, 1
	0x10600006, // mapped: beqz $v1, done (an error)
	0x8fa3001c, // lw $v1, 28($sp)
	0x007f1823, // subu $v1, $v1, $ra
	0x000318c2, // srl $v1, $v1, 3
	0x00431021, // addu $v0, $v0, $v1
	0x24030001, // li $v1, 1
	0xa0430000, // sb $v1, 0($v0)
	0x8fbf0018, // done: lw $ra, 24($sp)
	0x8fa1001c, // lw $at, 28($sp)
	0x8fa20020, // lw $v0, 32($sp)
	0x8fa30024, // lw $v1, 36($sp)
	0x8fa40028, // lw $a0, 40($sp)
	0x00200009, // jalr $zero, $at
	0x27bd0060, // addiu $sp, $sp, 96
	0xafa5002c, // map: sw $a1, 44($sp)
	0xafa60030, // sw $a2, 48($sp)
	0xafa70034, // sw $a3, 52($sp)
	0xafa80038, // sw $t0, 56($sp)
	0xafa9003c, // sw $t1, 60($sp)
	0xafaa0040, // sw $t2, 64($sp)
	0xafab0044, // sw $t3, 68($sp)
	0xafac0048, // sw $t4, 72($sp)
	0xafad004c, // sw $t5, 76($sp)
	0xafae0050, // sw $t6, 80($sp)
	0xafaf0054, // sw $t7, 84($sp)
	0xafb80058, // sw $t8, 88($sp)
	0x27e4013c, // addiu $a0, $ra, path
	0x3c050008, // lui $a1, 8
	0x34a50002, // ori $a1, $a1, 2 (O_RDWR|O_CLOEXEC)
	0x24020fa5, // li $v0, 4005 (open)
	0x0000000c, // syscall
	0x00073823, // negu $a3, $a3
	0x00471025, // or $v0, $v0, $a3
	0xafa20010, // sw $v0, 16($sp)
	0xafa00014, // sw $zero, 20($sp)
	0x24040000, // li $a0, 0
	0x8fe50138, // lw $a1, size($ra)
	0x24060003, // li $a2, 3 (PROT_READ|PROT_WRITE)
	0x24070001, // li $a3, 1 (MAP_SHARED)
	0x24020ffa, // li $v0, 4090 (mmap)
	0x0000000c, // syscall
	0x00073823, // negu $a3, $a3
	0x00472825, // or $a1, $v0, $a3
	0x8fe20134, // lw $v0, pointer($ra)
	0x005f1021, // addu $v0, $v0, $ra
	0xac450134, // sw $a1, pointer($v0)
	0xafa5005c, // sw $a1, 92($sp)
	0x8fa40010, // lw $a0, 16($sp)
	0x24020fa6, // li $v0, 4006 (close)
	0x0000000c, // syscall
	0x8fa5002c, // lw $a1, 44($sp)
	0x8fa60030, // lw $a2, 48($sp)
	0x8fa70034, // lw $a3, 52($sp)
	0x8fa80038, // lw $t0, 56($sp)
	0x8fa9003c, // lw $t1, 60($sp)
	0x8faa0040, // lw $t2, 64($sp)
	0x8fab0044, // lw $t3, 68($sp)
	0x8fac0048, // lw $t4, 72($sp)
	0x8fad004c, // lw $t5, 76($sp)
	0x8fae0050, // lw $t6, 80($sp)
	0x8faf0054, // lw $t7, 84($sp)
	0x8fb80058, // lw $t8, 88($sp)
	0x8fa2005c, // lw $v0, 92($sp)
	0x1000ffc0, // b mapped
	0x24430001, // addiu $v1, $v0, 1
}

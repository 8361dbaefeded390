package hybrid

// The routine of trace.go for AArch64. It returns through x17, since x30 holds the function's own return
// address. It clobbers only x16 and x17, as a linker's veneer may.

import "debug/elf"

var aarch64Tracer = tracer{
	routine:       instructions(aarch64Mark),
	call:          aarch64Call,
	distanceReloc: uint32(elf.R_AARCH64_PREL32),
}

func aarch64Call(distance int) []byte {
	const adr, branch, branchField = 0x10000051, 0x14000000, 1<<26 - 1 // adr x17, .+8; b
	return instructions([]uint32{adr, branch | uint32((distance-4)/4)&branchField})
}

func instructions(words []uint32) (code []byte) {
	for _, word := range words {
		code = append(code, instruction(word)...)
	}
	return code
}

var aarch64Mark = []uint32{
	0xa9bc07e0, // start: stp x0, x1, [sp, #-64]!
	0x10000530, // adr x16, pointer
	0xb9800200, // ldrsw x0, [x16]
	0x8b000210, // add x16, x16, x0
	0xf9400200, // ldr x0, [x16]
	0xb4000160, // cbz x0, map
	0xb7f80100, // mapped: tbnz x0, #63, done (an error)
	0x10ffff21, // adr x1, start
	0xcb010221, // sub x1, x17, x1
	0x8b410c00, // add x0, x0, x1, lsr #3
	0x39400001, // ldrb w1, [x0]
	0x35000061, // cbnz w1, done
	0x52800021, // mov w1, #1
	0x39000001, // strb w1, [x0]
	0xa8c407e0, // done: ldp x0, x1, [sp], #64
	0xd65f0220, // ret x17
	0xa9010fe2, // map: stp x2, x3, [sp, #16]
	0xa90217e4, // stp x4, x5, [sp, #32]
	0xf9001be8, // str x8, [sp, #48]
	0x92800c60, // mov x0, #-100 (AT_FDCWD)
	0x10000301, // adr x1, path
	0xd2800042, // mov x2, #2
	0xf2a00102, // movk x2, #8, lsl #16 (O_RDWR|O_CLOEXEC)
	0xd2800708, // mov x8, #56 (openat)
	0xd4000001, // svc #0
	0xaa0003e4, // mov x4, x0
	0xd2800000, // mov x0, #0
	0x18000201, // ldr w1, size
	0xd2800062, // mov x2, #3 (PROT_READ|PROT_WRITE)
	0xd2800023, // mov x3, #1 (MAP_SHARED)
	0xd2800005, // mov x5, #0
	0xd2801bc8, // mov x8, #222 (mmap)
	0xd4000001, // svc #0
	0xf9000200, // str x0, [x16]
	0xaa0403e0, // mov x0, x4
	0xd2800728, // mov x8, #57 (close)
	0xd4000001, // svc #0
	0xf9400200, // ldr x0, [x16]
	0xa9410fe2, // ldp x2, x3, [sp, #16]
	0xa94217e4, // ldp x4, x5, [sp, #32]
	0xf9401be8, // ldr x8, [sp, #48]
	0x17ffffdd, // b mapped
}

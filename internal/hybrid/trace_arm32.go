package hybrid

// The routine of trace.go for ARM32. It clobbers only the flags. Its caller leaves the function's own return
// address on the stack, under a free word for the routine's.

import "debug/elf"

var arm32Tracer = tracer{routine: instructions(arm32Mark), call: arm32Call, distanceReloc: uint32(elf.R_ARM_REL32)}

func arm32Call(distance int) []byte {
	const save, call, callField = 0xe52de008, 0xeb000000, 1<<24 - 1 // str lr, [sp, #-8]!; bl
	const base = 4 + 8                                              // the pc, as the bl reads it
	return instructions([]uint32{save, call | uint32((distance-base)/4)&callField})
}

var arm32Mark = []uint32{
	0xe58de004, // start: str lr, [sp, #4]
	0xe92d00bf, // push {r0-r5, r7}
	0xe28f7088, // adr r7, pointer
	0xe5970000, // ldr r0, [r7]
	0xe7970000, // ldr r0, [r7, r0]
	0xe3500000, // cmp r0, #0
	0x0a000008, // beq map
	0xe3700a01, // mapped: cmn r0, #4096
	0x8a000003, // bhi done (an error)
	0xe24f102c, // adr r1, start
	0xe04e1001, // sub r1, lr, r1
	0xe3a02001, // mov r2, #1
	0xe7c021a1, // strb r2, [r0, r1, lsr #3]
	0xe8bd00bf, // done: pop {r0-r5, r7}
	0xe49de004, // pop {lr}
	0xe49df004, // pop {pc}
	0xe28f0058, // map: adr r0, path
	0xe3a01702, // mov r1, #0x80000
	0xe3811002, // orr r1, r1, #2 (O_RDWR|O_CLOEXEC)
	0xe3a07005, // mov r7, #5 (open)
	0xef000000, // svc #0
	0xe1a04000, // mov r4, r0
	0xe3a00000, // mov r0, #0
	0xe59f1038, // ldr r1, size
	0xe3a02003, // mov r2, #3 (PROT_READ|PROT_WRITE)
	0xe3a03001, // mov r3, #1 (MAP_SHARED)
	0xe3a05000, // mov r5, #0
	0xe3a070c0, // mov r7, #192 (mmap2)
	0xef000000, // svc #0
	0xe1a05000, // mov r5, r0
	0xe28f7018, // adr r7, pointer
	0xe5970000, // ldr r0, [r7]
	0xe7875000, // str r5, [r7, r0]
	0xe1a00004, // mov r0, r4
	0xe3a07006, // mov r7, #6 (close)
	0xef000000, // svc #0
	0xe1a00005, // mov r0, r5
	0xeaffffe0, // b mapped
}

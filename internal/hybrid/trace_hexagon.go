package hybrid

// The routine of trace.go for Hexagon. The slot keeps the function's return address in a frame, which it pops after
// the call. The routine preserves every register, and a system call changes only r0. Each line is a packet.

import (
	"slices"

	"example.com/sz/internal/hybrid/hexcode"
)

var hexagonTracer = tracer{
	routine: instructions(hexagonMark), call: hexagonCall, distanceReloc: uint32(hexcode.PCRel32),
}

func hexagonCall(distance int) []byte {
	const allocframe, deallocframe = 0xa09dc000, 0x901ec01e
	call := hexcode.Far(hexcode.Call, int32(distance-hexcode.WordSize))
	return instructions(slices.Concat([]uint32{allocframe}, call, []uint32{deallocframe}))
}

var hexagonMark = []uint32{
	0xa09dc005,             // start: allocframe(#40)
	0xa1ddc000,             // memd(sp+#0) = r1:0
	0xa1ddc201,             // memd(sp+#8) = r3:2
	0xa1ddc402,             // memd(sp+#16) = r5:4
	0xa1ddc603,             // memd(sp+#24) = r7:6
	0x6a04c000,             // r0 = p3:0
	0xa19dc008,             // memw(sp+#32) = r0
	0x6a49c007,             // here: r7 = add(pc,#0)
	0xb007d107,             // r7 = add(r7,#pointer - here)
	0x9187c000,             // r0 = memw(r7+#0)
	0x3a87c000,             // r0 = memw(r7+r0<<#0)
	0x1040e022,             // p0 = cmp.eq(r0,#0); if (!p0.new) jump:t mapped
	0x78dff380,             // r0 = #-100 (AT_FDCWD)
	0xb007c101,             // r1 = add(r7,#8) (path)
	0x00006000, 0x7800c042, // r2 = ##0x80002 (O_RDWR|O_CLOEXEC)
	0x7800c706, // r6 = #56 (openat)
	0x5400c004, // trap0(#1)
	0x7320e004, // r5:4 = combine(#0,r0)
	0x48000171, // r0 = #0; r1 = memw(r7+#4) (size)
	0x7c01e022, // r3:2 = combine(#1,#3) (MAP_SHARED, PROT_READ|PROT_WRITE)
	0x7800dbc6, // r6 = #222 (mmap2)
	0x5400c004, // trap0(#1)
	0x30013040, // r1 = r0; r0 = r4
	0x7800c726, // r6 = #57 (close)
	0x5400c004, // trap0(#1)
	0x50100071, // r0 = r1; r1 = memw(r7+#0)
	0x3b87c100, // memw(r7+r1<<#0) = r0
	0x78d8c001, // mapped: r1 = #-4096
	0x1500c10a, // p0 = cmp.gtu(r0,r1); if (p0.new) jump:nt done (an error)
	0xf327df01, // r1 = sub(lr,r7)
	0xb001d501, // r1 = add(r1,#pointer - start + 4) (the first jump is a word after the return address)
	0x8e01c3a0, // r0 += lsr(r1,#3)
	0x3c00c001, // memb(r0+#0) = #1
	0x919dc100, // done: r0 = memw(sp+#32)
	0x6220c004, // p3:0 = r0
	0x91ddc000, // r1:0 = memd(sp+#0)
	0x91ddc022, // r3:2 = memd(sp+#8)
	0x91ddc044, // r5:4 = memd(sp+#16)
	0x91ddc066, // r7:6 = memd(sp+#24)
	0x961ec01e, // dealloc_return
}

package arm32

import (
	"sync"

	"example.com/sz/translator/internal/mir"
)

// intrinsics has the instructions that only an intrinsic asks for, by its stem: its name without "llvm.arm.", "neon."
// and the types. A stem ends in ".f" if the first operand is of floats. They are those of arm_neon.h and arm_acle.h
// that clang does not turn into plain IR.
var intrinsics = [...]struct {
	stem string
	neonEncoding
}{
	// On each lane.
	{"vabds", neonEncoding{"vabd.s*", 0xf2000740, twoVectors, narrowLanes, pure}},
	{"vabdu", neonEncoding{"vabd.u*", 0xf3000740, twoVectors, narrowLanes, pure}},
	{"vhadds", neonEncoding{"vhadd.s*", 0xf2000040, twoVectors, narrowLanes, pure}},
	{"vhaddu", neonEncoding{"vhadd.u*", 0xf3000040, twoVectors, narrowLanes, pure}},
	{"vrhadds", neonEncoding{"vrhadd.s*", 0xf2000140, twoVectors, narrowLanes, pure}},
	{"vrhaddu", neonEncoding{"vrhadd.u*", 0xf3000140, twoVectors, narrowLanes, pure}},
	{"vhsubs", neonEncoding{"vhsub.s*", 0xf2000240, twoVectors, narrowLanes, pure}},
	{"vhsubu", neonEncoding{"vhsub.u*", 0xf3000240, twoVectors, narrowLanes, pure}},
	{"vrshifts", neonEncoding{"vrshl.s*", 0xf2000540, byCounts, anyLanes, pure}},
	{"vrshiftu", neonEncoding{"vrshl.u*", 0xf3000540, byCounts, anyLanes, pure}},
	{"vqshifts", neonEncoding{"vqshl.s*", 0xf2000450, byCounts, anyLanes, pure}},
	{"vqshiftu", neonEncoding{"vqshl.u*", 0xf3000450, byCounts, anyLanes, pure}},
	{"vqrshifts", neonEncoding{"vqrshl.s*", 0xf2000550, byCounts, anyLanes, pure}},
	{"vqrshiftu", neonEncoding{"vqrshl.u*", 0xf3000550, byCounts, anyLanes, pure}},
	{"vqshiftsu", neonEncoding{"vqshlu.s*", 0xf3800650, byLeft, anyLanes, pure}},
	{"vqdmulh", neonEncoding{"vqdmulh.s*", 0xf2000b40, twoVectors, 2 | 4, pure}},
	{"vqrdmulh", neonEncoding{"vqrdmulh.s*", 0xf3000b40, twoVectors, 2 | 4, pure}},
	{"vmulp", neonEncoding{"vmul.p*", 0xf3000950, twoVectors, 1, pure}},
	{"vqabs", neonEncoding{"vqabs.s*", 0xf3b00740, oneVector, narrowLanes, pure}},
	{"vqneg", neonEncoding{"vqneg.s*", 0xf3b007c0, oneVector, narrowLanes, pure}},
	{"vcls", neonEncoding{"vcls.s*", 0xf3b00440, oneVector, narrowLanes, pure}},
	{"vrecpe", neonEncoding{"vrecpe.u32", 0xf3bb0440, oneUnsized, 4, pure}},
	{"vrsqrte", neonEncoding{"vrsqrte.u32", 0xf3bb04c0, oneUnsized, 4, pure}},

	// On floats. These flush tiny ones to zero, as their callers expect.
	{"vabds.f", neonEncoding{"vabd.f32", 0xf3200d40, twoUnsized, 4, pure}},
	{"vmaxs.f", neonEncoding{"vmax.f32", 0xf2000f40, twoUnsized, 4, pure}},
	{"vmins.f", neonEncoding{"vmin.f32", 0xf2200f40, twoUnsized, 4, pure}},
	{"vrecps.f", neonEncoding{"vrecps.f32", 0xf2000f50, twoUnsized, 4, pure}},
	{"vrsqrts.f", neonEncoding{"vrsqrts.f32", 0xf2200f50, twoUnsized, 4, pure}},
	{"vacge.f", neonEncoding{"vacge.f32", 0xf3000e50, twoUnsized, 4, pure}},
	{"vacgt.f", neonEncoding{"vacgt.f32", 0xf3200e50, twoUnsized, 4, pure}},
	{"vpadd.f", neonEncoding{"vpadd.f32", 0xf3000d00, twoFloatPairs, 4, pure}},
	{"vpmaxs.f", neonEncoding{"vpmax.f32", 0xf3000f00, twoFloatPairs, 4, pure}},
	{"vpmins.f", neonEncoding{"vpmin.f32", 0xf3200f00, twoFloatPairs, 4, pure}},
	{"vabs.f", neonEncoding{"vabs.f32", 0xf3b90740, oneUnsized, 4, pure}},
	{"vrecpe.f", neonEncoding{"vrecpe.f32", 0xf3bb0540, oneUnsized, 4, pure}},
	{"vrsqrte.f", neonEncoding{"vrsqrte.f32", 0xf3bb05c0, oneUnsized, 4, pure}},
	{"vcvtfp2fxs.f", neonEncoding{"vcvt.s32.f32", 0xf2800f50, byRight, 4, pure}},
	{"vcvtfp2fxu.f", neonEncoding{"vcvt.u32.f32", 0xf3800f50, byRight, 4, pure}},
	{"vcvtfxs2fp", neonEncoding{"vcvt.f32.s32", 0xf2800e50, byRight, 4, pure}},
	{"vcvtfxu2fp", neonEncoding{"vcvt.f32.u32", 0xf3800e50, byRight, 4, pure}},
	{"vcvtfp2hf.f", neonEncoding{"vcvt.f16.f32", 0xf3b60600, &neonForm{"Dd, Qm", unsized}, 2, pure}},
	{"vcvthf2fp", neonEncoding{"vcvt.f32.f16", 0xf3b60700, &neonForm{"Qd, Dm", unsized}, 2, pure}},

	// On pairs of lanes.
	{"vpadd", neonEncoding{"vpadd.i*", 0xf2000b10, twoHalves, narrowLanes, pure}},
	{"vpmaxs", neonEncoding{"vpmax.s*", 0xf2000a00, twoHalves, narrowLanes, pure}},
	{"vpmaxu", neonEncoding{"vpmax.u*", 0xf3000a00, twoHalves, narrowLanes, pure}},
	{"vpmins", neonEncoding{"vpmin.s*", 0xf2000a10, twoHalves, narrowLanes, pure}},
	{"vpminu", neonEncoding{"vpmin.u*", 0xf3000a10, twoHalves, narrowLanes, pure}},
	{"vpaddls", neonEncoding{"vpaddl.s*", 0xf3b00240, oneVector, narrowLanes, pure}},
	{"vpadals", neonEncoding{"vpadal.s*", 0xf3b00640, oneVector, narrowLanes, pureTied}},
	{"vpadalu", neonEncoding{"vpadal.u*", 0xf3b006c0, oneVector, narrowLanes, pureTied}},

	// Widening and narrowing.
	{"vqdmull", neonEncoding{"vqdmull.s*", 0xf2800d00, twoLong, 2 | 4, pure}},
	{"vmullp", neonEncoding{"vmull.p*", 0xf2800e00, twoLong, 1, pure}},
	{"vqmovns", neonEncoding{"vqmovn.s+", 0xf3b20280, oneNarrow, narrowLanes, pure}},
	{"vqmovnu", neonEncoding{"vqmovn.u+", 0xf3b202c0, oneNarrow, narrowLanes, pure}},
	{"vqmovnsu", neonEncoding{"vqmovun.s+", 0xf3b20240, oneNarrow, narrowLanes, pure}},
	{"vraddhn", neonEncoding{"vraddhn.i+", 0xf3800400, twoNarrow, narrowLanes, pure}},
	{"vrsubhn", neonEncoding{"vrsubhn.i+", 0xf3800600, twoNarrow, narrowLanes, pure}},
	{"vrshiftn", neonEncoding{"vrshrn.i+", 0xf2800850, narrowedBy, narrowLanes, pure}},
	{"vqshiftns", neonEncoding{"vqshrn.s+", 0xf2800910, narrowedBy, narrowLanes, pure}},
	{"vqshiftnu", neonEncoding{"vqshrn.u+", 0xf3800910, narrowedBy, narrowLanes, pure}},
	{"vqrshiftns", neonEncoding{"vqrshrn.s+", 0xf2800950, narrowedBy, narrowLanes, pure}},
	{"vqrshiftnu", neonEncoding{"vqrshrn.u+", 0xf3800950, narrowedBy, narrowLanes, pure}},
	{"vqshiftnsu", neonEncoding{"vqshrun.s+", 0xf3800810, narrowedBy, narrowLanes, pure}},
	{"vqrshiftnsu", neonEncoding{"vqrshrun.s+", 0xf3800850, narrowedBy, narrowLanes, pure}},

	// Loads and stores of structures.
	{"vld2", neonEncoding{"vld2.*", 0xf420090f, ofStructures, narrowLanes, mir.Constrained}},
	{"vst2", neonEncoding{"vst2.*", 0xf400090f, ofStructures, narrowLanes, mir.Constrained}},
	{"vld3", neonEncoding{"vld3.*", 0xf420050f, ofStructures, narrowLanes, mir.Constrained}},
	{"vst3", neonEncoding{"vst3.*", 0xf400050f, ofStructures, narrowLanes, mir.Constrained}},
	{"vld4", neonEncoding{"vld4.*", 0xf420010f, ofStructures, narrowLanes, mir.Constrained}},
	{"vst4", neonEncoding{"vst4.*", 0xf400010f, ofStructures, narrowLanes, mir.Constrained}},

	// Barriers, hints and the status of floats.
	{"dmb", neonEncoding{"dmb", 0xf57ff050, numbered, 15, 0}},
	{"dsb", neonEncoding{"dsb", 0xf57ff040, numbered, 15, 0}},
	{"isb", neonEncoding{"isb", 0xf57ff060, numbered, 15, 0}},
	{"hint", neonEncoding{"hint", 0xe320f000, numbered, 15, 0}},
	{"get.fpscr", neonEncoding{"vmrs", 0xeef10a10, &neonForm{"Rd, fpscr", unsized}, 4, 0}},
	{"set.fpscr", neonEncoding{"vmsr", 0xeee10a10, &neonForm{"fpscr, Rd", unsized}, 4, 0}},

	// From here on, they are of version 8.
	{"vmaxnm.f", neonEncoding{"vmaxnm.f32", 0xf3000f50, twoUnsized, 4, pure}},
	{"vminnm.f", neonEncoding{"vminnm.f32", 0xf3200f50, twoUnsized, 4, pure}},
	{"vrintn.f", neonEncoding{"vrintn.f32", 0xf3ba0440, oneUnsized, 4, pure}},
	{"vrintx.f", neonEncoding{"vrintx.f32", 0xf3ba04c0, oneUnsized, 4, pure}},
	{"vrinta.f", neonEncoding{"vrinta.f32", 0xf3ba0540, oneUnsized, 4, pure}},
	{"vrintz.f", neonEncoding{"vrintz.f32", 0xf3ba05c0, oneUnsized, 4, pure}},
	{"vrintm.f", neonEncoding{"vrintm.f32", 0xf3ba06c0, oneUnsized, 4, pure}},
	{"vrintp.f", neonEncoding{"vrintp.f32", 0xf3ba07c0, oneUnsized, 4, pure}},
	{"vcvtas.f", neonEncoding{"vcvta.s32.f32", 0xf3bb0040, oneUnsized, 4, pure}},
	{"vcvtau.f", neonEncoding{"vcvta.u32.f32", 0xf3bb00c0, oneUnsized, 4, pure}},
	{"vcvtns.f", neonEncoding{"vcvtn.s32.f32", 0xf3bb0140, oneUnsized, 4, pure}},
	{"vcvtnu.f", neonEncoding{"vcvtn.u32.f32", 0xf3bb01c0, oneUnsized, 4, pure}},
	{"vcvtps.f", neonEncoding{"vcvtp.s32.f32", 0xf3bb0240, oneUnsized, 4, pure}},
	{"vcvtpu.f", neonEncoding{"vcvtp.u32.f32", 0xf3bb02c0, oneUnsized, 4, pure}},
	{"vcvtms.f", neonEncoding{"vcvtm.s32.f32", 0xf3bb0340, oneUnsized, 4, pure}},
	{"vcvtmu.f", neonEncoding{"vcvtm.u32.f32", 0xf3bb03c0, oneUnsized, 4, pure}},
	{"sdot", neonEncoding{"vsdot.s8", 0xfc200d40, twoUnsized, 1, pureTied}},
	{"udot", neonEncoding{"vudot.u8", 0xfc200d50, twoUnsized, 1, pureTied}},
	{"vmullp.v2i64", neonEncoding{"vmull.p64", 0xf2a00e00, &neonForm{"Qd, Dn, Dm", unsized}, 8, pure}},
	{"aese", neonEncoding{"aese.8", 0xf3b00300, oneUnsized, 1, pureTied}},
	{"aesd", neonEncoding{"aesd.8", 0xf3b00340, oneUnsized, 1, pureTied}},
	{"aesmc", neonEncoding{"aesmc.8", 0xf3b00380, oneUnsized, 1, pure}},
	{"aesimc", neonEncoding{"aesimc.8", 0xf3b003c0, oneUnsized, 1, pure}},
	{"crc32b", neonEncoding{"crc32b", 0xe1000040, checksum, 4, pure}},
	{"crc32h", neonEncoding{"crc32h", 0xe1200040, checksum, 4, pure}},
	{"crc32w", neonEncoding{"crc32w", 0xe1400040, checksum, 4, pure}},
	{"crc32cb", neonEncoding{"crc32cb", 0xe1000240, checksum, 4, pure}},
	{"crc32ch", neonEncoding{"crc32ch", 0xe1200240, checksum, 4, pure}},
	{"crc32cw", neonEncoding{"crc32cw", 0xe1400240, checksum, 4, pure}},
}

// intrinsicOps maps a stem to its operation.
var intrinsicOps = sync.OnceValue(func() map[string]mir.Op {
	byStem := map[string]mir.Op{
		"vmaxs": opSmax, "vmaxu": opUmax, "vmins": opSmin, "vminu": opUmin, "vabs": opAbsLanes,
		"vshifts": opSshl, "vshiftu": opUshl, "vshiftins": opInsertLeft,
		"vmulls": opSmullLanes, "vmullu": opUmullLanes, "vpaddlu": opAddPairs, "vbsl": opBlend, "vbsl.f": opBlend,
	}
	for i := range intrinsics {
		byStem[intrinsics[i].stem] = firstIntrinsic + mir.Op(i)
	}
	return byStem
})

func isOfVersion8(op mir.Op) bool { return op >= firstIntrinsic && op >= intrinsicOps()["vmaxnm.f"] }

package aarch64

import (
	"sync"

	"example.com/sz/translator/internal/mir"
)

// intrinsics has the instructions that only an intrinsic asks for, by its stem: its name without "llvm.aarch64.",
// the family such as "neon.", and the types. They are those of arm_neon.h and arm_acle.h that clang does not turn
// into plain IR.
var intrinsics = [...]struct {
	stem string
	encoding
}{
	// On each lane.
	{"sabd", encoding{"sabd", 0x4e207400, twoVectors, narrowLanes, mir.Pure}},
	{"uabd", encoding{"uabd", 0x6e207400, twoVectors, narrowLanes, mir.Pure}},
	{"shadd", encoding{"shadd", 0x4e200400, twoVectors, narrowLanes, mir.Pure}},
	{"uhadd", encoding{"uhadd", 0x6e200400, twoVectors, narrowLanes, mir.Pure}},
	{"srhadd", encoding{"srhadd", 0x4e201400, twoVectors, narrowLanes, mir.Pure}},
	{"urhadd", encoding{"urhadd", 0x6e201400, twoVectors, narrowLanes, mir.Pure}},
	{"shsub", encoding{"shsub", 0x4e202400, twoVectors, narrowLanes, mir.Pure}},
	{"uhsub", encoding{"uhsub", 0x6e202400, twoVectors, narrowLanes, mir.Pure}},
	{"sqshl", encoding{"sqshl", 0x4e204c00, twoVectors, anyLanes, mir.Pure}},
	{"uqshl", encoding{"uqshl", 0x6e204c00, twoVectors, anyLanes, mir.Pure}},
	{"srshl", encoding{"srshl", 0x4e205400, twoVectors, anyLanes, mir.Pure}},
	{"urshl", encoding{"urshl", 0x6e205400, twoVectors, anyLanes, mir.Pure}},
	{"sqrshl", encoding{"sqrshl", 0x4e205c00, twoVectors, anyLanes, mir.Pure}},
	{"uqrshl", encoding{"uqrshl", 0x6e205c00, twoVectors, anyLanes, mir.Pure}},
	{"sqdmulh", encoding{"sqdmulh", 0x4e20b400, twoVectors, 2 | 4, mir.Pure}},
	{"sqrdmulh", encoding{"sqrdmulh", 0x6e20b400, twoVectors, 2 | 4, mir.Pure}},
	{"pmul", encoding{"pmul", 0x6e209c00, twoVectors, 1, mir.Pure}},
	{"sqabs", encoding{"sqabs", 0x4e207800, oneVector, anyLanes, mir.Pure}},
	{"sqneg", encoding{"sqneg", 0x6e207800, oneVector, anyLanes, mir.Pure}},
	{"cls", encoding{"cls", 0x4e204800, oneVector, narrowLanes, mir.Pure}},
	{"suqadd", encoding{"suqadd", 0x4e203800, oneVector, anyLanes, tied}},
	{"usqadd", encoding{"usqadd", 0x6e203800, oneVector, anyLanes, tied}},
	{"urecpe", encoding{"urecpe", 0x4e21c800, oneVector, 4, mir.Pure}},
	{"ursqrte", encoding{"ursqrte", 0x6e21c800, oneVector, 4, mir.Pure}},
	{"sqshlu", encoding{"sqshlu", 0x6f006400, shiftLeft, anyLanes, mir.Pure}},
	{"vsli", encoding{"sli", 0x6f005400, shiftLeft, anyLanes, tied}},
	{"vsri", encoding{"sri", 0x6f004400, shiftRight, anyLanes, tied}},
	{"sdot", encoding{"sdot", 0x4e009400, dotProduct, 4, tied}},
	{"udot", encoding{"udot", 0x6e009400, dotProduct, 4, tied}},

	// On floats.
	{"fabd", encoding{"fabd", 0x6ea0d400, twoFloatVectors, words, mir.Pure}},
	{"fmulx", encoding{"fmulx", 0x4e20dc00, twoFloatVectors, words, mir.Pure}},
	{"facge", encoding{"facge", 0x6e20ec00, twoFloatVectors, words, mir.Pure}},
	{"facgt", encoding{"facgt", 0x6ea0ec00, twoFloatVectors, words, mir.Pure}},
	{"frecps", encoding{"frecps", 0x4e20fc00, twoFloatVectors, words, mir.Pure}},
	{"frsqrts", encoding{"frsqrts", 0x4ea0fc00, twoFloatVectors, words, mir.Pure}},
	{"frecpe", encoding{"frecpe", 0x4ea1d800, oneFloatVector, words, mir.Pure}},
	{"frecpx", encoding{"frecpx", 0x5ea1f800, firstFloatLane, words, mir.Pure}},
	{"frsqrte", encoding{"frsqrte", 0x6ea1d800, oneFloatVector, words, mir.Pure}},
	{"fcvtns", encoding{"fcvtns", 0x4e21a800, oneFloatVector, words, mir.Pure}},
	{"fcvtnu", encoding{"fcvtnu", 0x6e21a800, oneFloatVector, words, mir.Pure}},
	{"fcvtms", encoding{"fcvtms", 0x4e21b800, oneFloatVector, words, mir.Pure}},
	{"fcvtmu", encoding{"fcvtmu", 0x6e21b800, oneFloatVector, words, mir.Pure}},
	{"fcvtps", encoding{"fcvtps", 0x4ea1a800, oneFloatVector, words, mir.Pure}},
	{"fcvtpu", encoding{"fcvtpu", 0x6ea1a800, oneFloatVector, words, mir.Pure}},
	{"fcvtas", encoding{"fcvtas", 0x4e21c800, oneFloatVector, words, mir.Pure}},
	{"fcvtau", encoding{"fcvtau", 0x6e21c800, oneFloatVector, words, mir.Pure}},
	{"fcvtxn", encoding{"fcvtxn", 0x2e216800, narrowFloats, 4, mir.Pure}},
	{"vcvtfxs2fp", encoding{"scvtf", 0x4f00e400, shiftRight, words, mir.Pure}},
	{"vcvtfxu2fp", encoding{"ucvtf", 0x6f00e400, shiftRight, words, mir.Pure}},
	{"vcvtfp2fxs", encoding{"fcvtzs", 0x4f00fc00, shiftRight, words, mir.Pure}},
	{"vcvtfp2fxu", encoding{"fcvtzu", 0x6f00fc00, shiftRight, words, mir.Pure}},

	// On pairs of lanes, and across all.
	{"smaxp", encoding{"smaxp", 0x4e20a400, twoVectors, narrowLanes, mir.Pure}},
	{"umaxp", encoding{"umaxp", 0x6e20a400, twoVectors, narrowLanes, mir.Pure}},
	{"sminp", encoding{"sminp", 0x4e20ac00, twoVectors, narrowLanes, mir.Pure}},
	{"uminp", encoding{"uminp", 0x6e20ac00, twoVectors, narrowLanes, mir.Pure}},
	{"faddp", encoding{"faddp", 0x6e20d400, twoFloatVectors, words, mir.Pure}},
	{"fmaxp", encoding{"fmaxp", 0x6e20f400, twoFloatVectors, words, mir.Pure}},
	{"fminp", encoding{"fminp", 0x6ea0f400, twoFloatVectors, words, mir.Pure}},
	{"fmaxnmp", encoding{"fmaxnmp", 0x6e20c400, twoFloatVectors, words, mir.Pure}},
	{"fminnmp", encoding{"fminnmp", 0x6ea0c400, twoFloatVectors, words, mir.Pure}},
	{"saddlp", encoding{"saddlp", 0x4e202800, pairsLong, narrowLanes, mir.Pure}},
	{"smaxv", encoding{"smaxv", 0x4e30a800, across, narrowLanes, mir.Pure}},
	{"umaxv", encoding{"umaxv", 0x6e30a800, across, narrowLanes, mir.Pure}},
	{"sminv", encoding{"sminv", 0x4e31a800, across, narrowLanes, mir.Pure}},
	{"uminv", encoding{"uminv", 0x6e31a800, across, narrowLanes, mir.Pure}},
	{"saddlv", encoding{"saddlv", 0x4e303800, acrossLong, narrowLanes, mir.Pure}},
	{"uaddlv", encoding{"uaddlv", 0x6e303800, acrossLong, narrowLanes, mir.Pure}},

	// Widening and narrowing.
	{"sqdmull", encoding{"sqdmull", 0x0e20d000, twoLong, 2 | 4, mir.Pure}},
	{"pmull", encoding{"pmull", 0x0e20e000, twoLong, 1 | 8, mir.Pure}},
	{"sqxtn", encoding{"sqxtn", 0x0e214800, oneNarrow, narrowLanes, mir.Pure}},
	{"uqxtn", encoding{"uqxtn", 0x2e214800, oneNarrow, narrowLanes, mir.Pure}},
	{"sqxtun", encoding{"sqxtun", 0x2e212800, oneNarrow, narrowLanes, mir.Pure}},
	{"raddhn", encoding{"raddhn", 0x2e204000, twoNarrow, narrowLanes, mir.Pure}},
	{"rsubhn", encoding{"rsubhn", 0x2e206000, twoNarrow, narrowLanes, mir.Pure}},
	{"rshrn", encoding{"rshrn", 0x0f008c00, shiftNarrow, narrowLanes, mir.Pure}},
	{"sqshrn", encoding{"sqshrn", 0x0f009400, shiftNarrow, narrowLanes, mir.Pure}},
	{"uqshrn", encoding{"uqshrn", 0x2f009400, shiftNarrow, narrowLanes, mir.Pure}},
	{"sqrshrn", encoding{"sqrshrn", 0x0f009c00, shiftNarrow, narrowLanes, mir.Pure}},
	{"uqrshrn", encoding{"uqrshrn", 0x2f009c00, shiftNarrow, narrowLanes, mir.Pure}},
	{"sqshrun", encoding{"sqshrun", 0x2f008400, shiftNarrow, narrowLanes, mir.Pure}},
	{"sqrshrun", encoding{"sqrshrun", 0x2f008c00, shiftNarrow, narrowLanes, mir.Pure}},

	// Ciphers and checksums.
	{"aese", encoding{"aese", 0x4e284800, oneVector, 1, tied}},
	{"aesd", encoding{"aesd", 0x4e285800, oneVector, 1, tied}},
	{"aesmc", encoding{"aesmc", 0x4e286800, oneVector, 1, mir.Pure}},
	{"aesimc", encoding{"aesimc", 0x4e287800, oneVector, 1, mir.Pure}},
	{"crc32b", encoding{"crc32b", 0x1ac04000, checksum, 4, mir.Pure}},
	{"crc32h", encoding{"crc32h", 0x1ac04400, checksum, 4, mir.Pure}},
	{"crc32w", encoding{"crc32w", 0x1ac04800, checksum, 4, mir.Pure}},
	{"crc32x", encoding{"crc32x", 0x9ac04c00, checksum, 8, mir.Pure}},
	{"crc32cb", encoding{"crc32cb", 0x1ac05000, checksum, 4, mir.Pure}},
	{"crc32ch", encoding{"crc32ch", 0x1ac05400, checksum, 4, mir.Pure}},
	{"crc32cw", encoding{"crc32cw", 0x1ac05800, checksum, 4, mir.Pure}},
	{"crc32cx", encoding{"crc32cx", 0x9ac05c00, checksum, 8, mir.Pure}},

	// On registers in a row. The last digit of a name counts them.
	{"tbl2", encoding{"tbl", 0x4e000000, lookUpRow, 1, mir.Constrained}},
	{"tbx2", encoding{"tbx", 0x4e001000, lookUpRow, 1, mir.Constrained | mir.Tied}},
	{"tbl3", encoding{"tbl", 0x4e000000, lookUpRow, 1, mir.Constrained}},
	{"tbx3", encoding{"tbx", 0x4e001000, lookUpRow, 1, mir.Constrained | mir.Tied}},
	{"tbl4", encoding{"tbl", 0x4e000000, lookUpRow, 1, mir.Constrained}},
	{"tbx4", encoding{"tbx", 0x4e001000, lookUpRow, 1, mir.Constrained | mir.Tied}},
	{"ld2", encoding{"ld2", 0x0c408000, structures, anyLanes, mir.Constrained}},
	{"ld1x2", encoding{"ld1", 0x0c40a000, structures, anyLanes, mir.Constrained}},
	{"ld2lane", encoding{"ld2", 0x0d600000, oneStructure, anyLanes, mir.Constrained}},
	{"st2", encoding{"st2", 0x0c008000, structures, anyLanes, mir.Constrained}},
	{"st1x2", encoding{"st1", 0x0c00a000, structures, anyLanes, mir.Constrained}},
	{"st2lane", encoding{"st2", 0x0d200000, oneStructure, anyLanes, mir.Constrained}},
	{"ld2r", encoding{"ld2r", 0x0d60c000, structures, anyLanes, mir.Constrained}},
	{"ld3", encoding{"ld3", 0x0c404000, structures, anyLanes, mir.Constrained}},
	{"ld1x3", encoding{"ld1", 0x0c406000, structures, anyLanes, mir.Constrained}},
	{"ld3lane", encoding{"ld3", 0x0d402000, oneStructure, anyLanes, mir.Constrained}},
	{"st3", encoding{"st3", 0x0c004000, structures, anyLanes, mir.Constrained}},
	{"st1x3", encoding{"st1", 0x0c006000, structures, anyLanes, mir.Constrained}},
	{"st3lane", encoding{"st3", 0x0d002000, oneStructure, anyLanes, mir.Constrained}},
	{"ld3r", encoding{"ld3r", 0x0d40e000, structures, anyLanes, mir.Constrained}},
	{"ld4", encoding{"ld4", 0x0c400000, structures, anyLanes, mir.Constrained}},
	{"ld1x4", encoding{"ld1", 0x0c402000, structures, anyLanes, mir.Constrained}},
	{"ld4lane", encoding{"ld4", 0x0d602000, oneStructure, anyLanes, mir.Constrained}},
	{"st4", encoding{"st4", 0x0c000000, structures, anyLanes, mir.Constrained}},
	{"st1x4", encoding{"st1", 0x0c002000, structures, anyLanes, mir.Constrained}},
	{"st4lane", encoding{"st4", 0x0d202000, oneStructure, anyLanes, mir.Constrained}},
	{"ld4r", encoding{"ld4r", 0x0d60e000, structures, anyLanes, mir.Constrained}},
}

// intrinsicOps maps a stem to its operation. A reduction of floats repeats the operation on pairs.
var intrinsicOps = sync.OnceValue(func() map[string]mir.Op {
	byStem := map[string]mir.Op{
		"smin": opSmin, "umin": opUmin, "smax": opSmax, "umax": opUmax, "abs": opAbs, "rbit": opRbitLanes,
		"sqadd": opSqadd, "uqadd": opUqadd, "sqsub": opSqsub, "uqsub": opUqsub, "sshl": opSshl, "ushl": opUshl,
		"smull": opSmull, "umull": opUmull, "addp": opAddp, "uaddlp": opUaddlp, "saddv": opAddv, "uaddv": opAddv,
		"fmin": opFminLanes, "fmax": opFmaxLanes, "fminnm": opFminnmLanes, "fmaxnm": opFmaxnmLanes,
		"frintn": opFrintnLanes, "fcvtzs": opFcvtzsLanes, "fcvtzu": opFcvtzuLanes,
		"vcvtfp2hf": opFcvtn, "vcvthf2fp": opFcvtl, "tbl1": opTbl, "tbx1": opTbx,
		"dmb": opDmb, "dsb": opDsb, "isb": opIsb, "hint": opHint, "get.fpcr": opGetFPCR, "set.fpcr": opSetFPCR,
	}
	for i := range intrinsics {
		byStem[intrinsics[i].stem] = firstIntrinsic + mir.Op(i)
	}
	for _, stem := range [...]string{"fadd", "fmin", "fmax", "fminnm", "fmaxnm"} {
		byStem[stem+"v"] = byStem[stem+"p"]
	}
	byStem["pmull64"], byStem["sqdmulls"] = byStem["pmull"], byStem["sqdmull"]
	return byStem
})

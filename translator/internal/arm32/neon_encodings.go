package arm32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// The operations of NEON. Size is that of the lanes, or of the narrower ones. Those of neon_intrinsics.go follow.
const (
	// These move Size bytes, at any alignment, to or from the address Use[1].
	opLoadBytes = numOps + iota
	opStoreBytes

	opAddLanes
	opSubLanes
	opMulLanes
	opMulAddLanes
	opAndLanes
	opBicLanes
	opOrrLanes
	opEorLanes
	opBlend // the bits of Use[1] where Use[0] has ones, and elsewhere those of Use[2]
	opUmax
	opSmax
	opUmin
	opSmin
	opUqadd
	opSqadd
	opUqsub
	opSqsub
	opEqual
	opHigher
	opHigherOrSame
	opGreater
	opGreaterOrEqual
	opUshl
	opSshl
	opShlLanes
	opUshr
	opSshr
	opInsertLeft
	opInsertRight
	opNot
	opNegLanes
	opAbsLanes
	opClzLanes
	opCountBits
	opAddPairs
	opRevIn16
	opRevIn32
	opRevIn64
	opLanesToUnsigned
	opLanesToSigned

	// These read or write a half of a register. The tied ones keep the other half of their result.
	opUmullLanes
	opSmullLanes
	opZeroExtend
	opSignExtend
	opEvenLanes
	opSetEvenLanes
	opOddLanes
	opSetOddLanes
	opMoveHalf
	opSetHalf
	opLookUp // in a table of Size bytes; an index beyond it gives zero
	opSetLookedUp
	opLookUpMore // leaves the byte of Use[0] for such an index

	opZipHalves
	opZipWords
	opWindow
	opSplatLane
	opSplatInt
	opSplatImm
	opGetLane
	opSetLane
	opDoubleOfLane

	firstIntrinsic
)

// A neonEncoding is an operation's instruction, with its operands zero.
type neonEncoding struct {
	// name has a "*" for the bits of a lane, and a "+" for twice as many.
	name string
	bits uint32
	form *neonForm
	// sizes is the sum of those that it can have.
	sizes  uint8
	traits mir.Traits
}

// A neonForm says where an instruction has its operands.
type neonForm struct {
	// syntax names the registers that an instruction has, in the order Def, Use[0], Use[1], Use[2]. That leaves out
	// Use[0] if it is tied. Each is a capital for its kind, and then its field: d, n or m. The kinds are
	//
	//	R  a general register        Q  a vector          T  a list of Size bytes
	//	E  its lane Imm              W  a row of doubles, which are every other one
	//	D  a double, or the half of a vector that the operand's bit in Scale picks
	//	U  the upper half of the operand before, which is no operand of its own
	//
	// A % stands for Imm.
	syntax string
	extra  neonExtra
}

// A neonExtra says how Size and Imm are encoded.
type neonExtra uint8

const (
	unsized neonExtra = iota
	sizeAt20
	sizeAt18
	sizeAt6
	leftCount
	rightCount
	byteOffset
	splatLane
	splatInt
	splatImm
	oneLane
	tableLength
	listLength
	smallNumber // Imm, at most the encoding's sizes
)

var (
	twoVectors    = &neonForm{"Qd, Qn, Qm", sizeAt20}
	twoUnsized    = &neonForm{"Qd, Qn, Qm", unsized}
	byCounts      = &neonForm{"Qd, Qm, Qn", sizeAt20}
	twoHalves     = &neonForm{"Dd, Dn, Dm", sizeAt20}
	twoFloatPairs = &neonForm{"Dd, Dn, Dm", unsized}
	twoLong       = &neonForm{"Qd, Dn, Dm", sizeAt20}
	twoNarrow     = &neonForm{"Dd, Qn, Qm", sizeAt20}
	oneVector     = &neonForm{"Qd, Qm", sizeAt18}
	oneUnsized    = &neonForm{"Qd, Qm", unsized}
	oneNarrow     = &neonForm{"Dd, Qm", sizeAt18}
	oneLong       = &neonForm{"Qd, Dm", leftCount}
	oneHalf       = &neonForm{"Dd, Dm", unsized}
	byLeft        = &neonForm{"Qd, Qm, %", leftCount}
	byRight       = &neonForm{"Qd, Qm, %", rightCount}
	narrowedBy    = &neonForm{"Dd, Qm, %", rightCount}
	inTable       = &neonForm{"Dd, Tn, Dm", tableLength}
	ofBytes       = &neonForm{"Td, [Rn]", listLength}
	ofStructures  = &neonForm{"Wd, [Rn]", sizeAt6}
	checksum      = &neonForm{"Rd, Rn, Rm", unsized}
	numbered      = &neonForm{"%", smallNumber}
)

const (
	narrowLanes = 1 | 2 | 4
	anyLanes    = narrowLanes | 8
	halfOrWhole = 8 | 16
)

// neonEncodings is indexed by an operation less numOps.
var neonEncodings = [...]neonEncoding{
	opLoadBytes - numOps:  {"vld1.8", 0xf420000f, ofBytes, halfOrWhole, pure},
	opStoreBytes - numOps: {"vst1.8", 0xf400000f, ofBytes, halfOrWhole, 0},

	opAddLanes - numOps:        {"vadd.i*", 0xf2000840, twoVectors, anyLanes, pure},
	opSubLanes - numOps:        {"vsub.i*", 0xf3000840, twoVectors, anyLanes, pure},
	opMulLanes - numOps:        {"vmul.i*", 0xf2000950, twoVectors, narrowLanes, pure},
	opMulAddLanes - numOps:     {"vmla.i*", 0xf2000940, twoVectors, narrowLanes, pureTied},
	opAndLanes - numOps:        {"vand", 0xf2000150, twoUnsized, 1, pure},
	opBicLanes - numOps:        {"vbic", 0xf2100150, twoUnsized, 1, pure},
	opOrrLanes - numOps:        {"vorr", 0xf2200150, twoUnsized, 1, pure},
	opEorLanes - numOps:        {"veor", 0xf3000150, twoUnsized, 1, pure},
	opBlend - numOps:           {"vbsl", 0xf3100150, twoUnsized, anyLanes, pureTied},
	opUmax - numOps:            {"vmax.u*", 0xf3000640, twoVectors, narrowLanes, pure},
	opSmax - numOps:            {"vmax.s*", 0xf2000640, twoVectors, narrowLanes, pure},
	opUmin - numOps:            {"vmin.u*", 0xf3000650, twoVectors, narrowLanes, pure},
	opSmin - numOps:            {"vmin.s*", 0xf2000650, twoVectors, narrowLanes, pure},
	opUqadd - numOps:           {"vqadd.u*", 0xf3000050, twoVectors, anyLanes, pure},
	opSqadd - numOps:           {"vqadd.s*", 0xf2000050, twoVectors, anyLanes, pure},
	opUqsub - numOps:           {"vqsub.u*", 0xf3000250, twoVectors, anyLanes, pure},
	opSqsub - numOps:           {"vqsub.s*", 0xf2000250, twoVectors, anyLanes, pure},
	opEqual - numOps:           {"vceq.i*", 0xf3000850, twoVectors, narrowLanes, pure},
	opHigher - numOps:          {"vcgt.u*", 0xf3000340, twoVectors, narrowLanes, pure},
	opHigherOrSame - numOps:    {"vcge.u*", 0xf3000350, twoVectors, narrowLanes, pure},
	opGreater - numOps:         {"vcgt.s*", 0xf2000340, twoVectors, narrowLanes, pure},
	opGreaterOrEqual - numOps:  {"vcge.s*", 0xf2000350, twoVectors, narrowLanes, pure},
	opUshl - numOps:            {"vshl.u*", 0xf3000440, byCounts, anyLanes, pure},
	opSshl - numOps:            {"vshl.s*", 0xf2000440, byCounts, anyLanes, pure},
	opShlLanes - numOps:        {"vshl.i*", 0xf2800550, byLeft, anyLanes, pure},
	opUshr - numOps:            {"vshr.u*", 0xf3800050, byRight, anyLanes, pure},
	opSshr - numOps:            {"vshr.s*", 0xf2800050, byRight, anyLanes, pure},
	opInsertLeft - numOps:      {"vsli.*", 0xf3800550, byLeft, anyLanes, pureTied},
	opInsertRight - numOps:     {"vsri.*", 0xf3800450, byRight, anyLanes, pureTied},
	opNot - numOps:             {"vmvn", 0xf3b005c0, oneUnsized, 1, pure},
	opNegLanes - numOps:        {"vneg.s*", 0xf3b103c0, oneVector, narrowLanes, pure},
	opAbsLanes - numOps:        {"vabs.s*", 0xf3b10340, oneVector, narrowLanes, pure},
	opClzLanes - numOps:        {"vclz.i*", 0xf3b004c0, oneVector, narrowLanes, pure},
	opCountBits - numOps:       {"vcnt.8", 0xf3b00540, oneUnsized, 1, pure},
	opAddPairs - numOps:        {"vpaddl.u*", 0xf3b002c0, oneVector, narrowLanes, pure},
	opRevIn16 - numOps:         {"vrev16.*", 0xf3b00140, oneVector, 1, pure},
	opRevIn32 - numOps:         {"vrev32.*", 0xf3b000c0, oneVector, 1 | 2, pure},
	opRevIn64 - numOps:         {"vrev64.*", 0xf3b00040, oneVector, narrowLanes, pure},
	opLanesToUnsigned - numOps: {"vcvt.u32.f32", 0xf3bb07c0, oneUnsized, 4, pure},
	opLanesToSigned - numOps:   {"vcvt.s32.f32", 0xf3bb0740, oneUnsized, 4, pure},

	opUmullLanes - numOps:   {"vmull.u*", 0xf3800c00, twoLong, narrowLanes, pure},
	opSmullLanes - numOps:   {"vmull.s*", 0xf2800c00, twoLong, narrowLanes, pure},
	opZeroExtend - numOps:   {"vmovl.u*", 0xf3800a10, oneLong, narrowLanes, pure},
	opSignExtend - numOps:   {"vmovl.s*", 0xf2800a10, oneLong, narrowLanes, pure},
	opEvenLanes - numOps:    {"vmovn.i+", 0xf3b20200, oneNarrow, narrowLanes, pure},
	opSetEvenLanes - numOps: {"vmovn.i+", 0xf3b20200, oneNarrow, narrowLanes, pureTied},
	opOddLanes - numOps:     {"vshrn.i+", 0xf2800810, narrowedBy, narrowLanes, pure},
	opSetOddLanes - numOps:  {"vshrn.i+", 0xf2800810, narrowedBy, narrowLanes, pureTied},
	opMoveHalf - numOps:     {"vmov.f64", 0xeeb00b40, oneHalf, 8, pure},
	opSetHalf - numOps:      {"vmov.f64", 0xeeb00b40, oneHalf, 8, pureTied},
	opLookUp - numOps:       {"vtbl.8", 0xf3b00800, inTable, halfOrWhole, pure},
	opSetLookedUp - numOps:  {"vtbl.8", 0xf3b00800, inTable, halfOrWhole, pureTied},
	opLookUpMore - numOps:   {"vtbx.8", 0xf3b00840, inTable, halfOrWhole, pureTied},

	opZipHalves - numOps: {"vzip.*", 0xf3b20180, &neonForm{"Dd, Um", sizeAt18}, 1 | 2, pureTied},
	opZipWords - numOps:  {"vtrn.*", 0xf3b20080, &neonForm{"Dd, Um", sizeAt18}, 4, pureTied},
	opWindow - numOps:    {"vext.8", 0xf2b00040, &neonForm{"Qd, Qn, Qm, %", byteOffset}, 1, pure},
	opSplatLane - numOps: {"vdup.*", 0xf3b00c40, &neonForm{"Qd, Em", splatLane}, narrowLanes, pure},
	opSplatInt - numOps:  {"vdup.*", 0xeea00b10, &neonForm{"Qn, Rd", splatInt}, narrowLanes, pure},
	opSplatImm - numOps:  {"vmov.i*", 0xf2800050, &neonForm{"Qd, %", splatImm}, narrowLanes, pure},
	opGetLane - numOps:   {"vmov.s*", 0xee100b10, &neonForm{"Rd, En", oneLane}, narrowLanes, pure},
	opSetLane - numOps:   {"vmov.*", 0xee000b10, &neonForm{"En, Rd", oneLane}, narrowLanes, pureTied},

	opDoubleOfLane - numOps: {"vdup.*", 0xf3b00c00, &neonForm{"Dd, Em", splatLane}, 4, pure},
}

var laneOps = risc.LaneOps{
	Direct: []mir.Op{
		ir.Add: opAddLanes, ir.Sub: opSubLanes, ir.Mul: opMulLanes,
		ir.And: opAndLanes, ir.Or: opOrrLanes, ir.Xor: opEorLanes,
		ir.SMin: opSmin, ir.SMax: opSmax, ir.UMin: opUmin, ir.UMax: opUmax,
		ir.UAddSat: opUqadd, ir.SAddSat: opSqadd, ir.USubSat: opUqsub, ir.SSubSat: opSqsub,
		ir.Abs: opAbsLanes, ir.LeadingZeros: opClzLanes,
	},
	Comparisons: [ir.SLE + 1]mir.Op{
		ir.EQ: opEqual, ir.UGT: opHigher, ir.UGE: opHigherOrSame, ir.SGT: opGreater, ir.SGE: opGreaterOrEqual,
	},
	ShiftLeft: opShlLanes, ShiftRight: opUshr, ShiftBy: opUshl,
	Negate: opNegLanes, Not: opNot, CountBits: opCountBits, AddPairs: opAddPairs, ReverseIn16: opRevIn16,
}

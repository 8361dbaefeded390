package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// This file has the instruction or the condition that stands for each operation of the IR and of the shared layers.

// intOps maps an IR operation to its instruction on registers.
var intOps = [...]mir.Op{
	ir.Add: opAdd, ir.Sub: opSub, ir.Mul: opMul, ir.UDiv: opUdiv, ir.SDiv: opSdiv,
	ir.And: opAnd, ir.Or: opOrr, ir.Xor: opEor, ir.Shl: opLsl, ir.LShr: opLsr, ir.AShr: opAsr,
	ir.RotateLeft: opRor, ir.RotateRight: opRor, ir.LeadingZeros: opClz, ir.BitReverse: opRbit,
}

// floatOps maps an IR operation to its instruction on scalars.
var floatOps = [...]mir.Op{
	ir.FAdd: opFadd, ir.FSub: opFsub, ir.FMul: opFmul, ir.FDiv: opFdiv, ir.FMulAdd: opFmadd,
	ir.FNeg: opFneg, ir.FAbs: opFabs, ir.Sqrt: opFsqrt,
	ir.FMinNum: opFminnm, ir.FMaxNum: opFmaxnm, ir.FMinimum: opFmin, ir.FMaximum: opFmax,
	ir.Floor: opFrintm, ir.Ceil: opFrintp, ir.RoundToZero: opFrintz, ir.Round: opFrinta,
	ir.RoundEven: opFrintn, ir.Rint: opFrintx, ir.NearbyInt: opFrinti,
}

var conversionOps = [...]mir.Op{ir.FPToUI: opFcvtzu, ir.FPToSI: opFcvtzs, ir.UIToFP: opUcvtf, ir.SIToFP: opScvtf}

var laneOps = risc.LaneOps{
	Direct: []mir.Op{
		ir.Add: opAddLanes, ir.Sub: opSubLanes, ir.Mul: opMulLanes,
		ir.And: opAndLanes, ir.Or: opOrrLanes, ir.Xor: opEorLanes,
		ir.SMin: opSmin, ir.SMax: opSmax, ir.UMin: opUmin, ir.UMax: opUmax,
		ir.UAddSat: opUqadd, ir.SAddSat: opSqadd, ir.USubSat: opUqsub, ir.SSubSat: opSqsub,
		ir.Abs: opAbs, ir.LeadingZeros: opClzLanes,
	},
	Comparisons: [ir.SLE + 1]mir.Op{
		ir.FOEQ: opFcmeq, ir.FOGT: opFcmgt, ir.FOGE: opFcmge,
		ir.EQ: opCmeq, ir.UGT: opCmhi, ir.UGE: opCmhs, ir.SGT: opCmgt, ir.SGE: opCmge,
	},
	ShiftLeft: opShl, ShiftRight: opUshr, ShiftBy: opUshl,
	Negate: opNeg, Not: opNot, CountBits: opCnt, AddPairs: opUaddlp, ReverseIn16: opRevIn16,
}

// rmwOps has, for each operation, its instruction, and what stands between the exclusive load and store.
var rmwOps = [...]struct{ atomic, inLoop mir.Op }{
	ir.RMWExchange: {opSwp, mir.Nop},
	ir.RMWAdd:      {opLdadd, opAdd},
	ir.RMWSub:      {opLdadd, opSub},
	ir.RMWAnd:      {opLdclr, opAnd},
	ir.RMWOr:       {opLdset, opOrr},
	ir.RMWXor:      {opLdeor, opEor},
}

// permutationOps has the permutations that come in two variants, for the low or even lanes and for the others.
var permutationOps = [...]mir.Op{lower.Zip: opZip1, lower.Unzip: opUzp1, lower.Transpose: opTrn1}

// protectionHints has the operand of opHint for each protection. The B key's follow those of the A key by two.
var protectionHints = [...]int32{risc.CallLands: 34, risc.JumpLands: 36, risc.Sign: 25, risc.Authenticate: 29}

// simpleInstructions are common statements that need no external assembler.
var simpleInstructions = map[string]uint32{
	"nop": nopBits, "yield": 0xd503203f, "isb": 0xd5033fdf, "isb sy": 0xd5033fdf,
	"dmb ish": 0xd5033bbf, "dmb ishld": 0xd50339bf, "dmb ishst": 0xd5033abf, "dmb sy": 0xd5033fbf,
}

// prefetchOperations are those on data, by their names in asm.
var prefetchOperations = map[string]uint32{
	"pldl1keep": 0, "pldl1strm": 1, "pldl2keep": 2, "pldl2strm": 3, "pldl3keep": 4, "pldl3strm": 5,
	"pstl1keep": 16, "pstl1strm": 17, "pstl2keep": 18, "pstl2strm": 19, "pstl3keep": 20, "pstl3strm": 21,
}

package arm32

import (
	"math"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
	"example.com/sz/translator/internal/risc"
)

// helpers has the routines of the run-time ABI. They take and return floats in general registers.
var helpers = map[string]string{
	"__divsi3": "__aeabi_idiv", "__udivsi3": "__aeabi_uidiv",
	"__floatdisf": "__aeabi_l2f", "__floatundisf": "__aeabi_ul2f",
	"__floatdidf": "__aeabi_l2d", "__floatundidf": "__aeabi_ul2d",
	"__fixsfdi": "__aeabi_f2lz", "__fixunssfdi": "__aeabi_f2ulz",
	"__fixdfdi": "__aeabi_d2lz", "__fixunsdfdi": "__aeabi_d2ulz",
	"__extendhfsf2": "__gnu_h2f_ieee", "__truncsfhf2": "__gnu_f2h_ieee", "__truncdfhf2": "__gnu_d2h_ieee",
}

// legalOperations declares the operations and types that the selector accepts. The legalizer rewrites all others.
func legalOperations(attrs ir.FuncAttrs) *legalize.Target {
	set := legalize.Types
	word, floats := set(ir.I32), set(ir.F32, ir.F64)
	ints := set(ir.I8, ir.I16) | word
	t := &legalize.Target{
		Unaligned: ints,
		Atomics:   legalize.Atomics{NeedFences: true, SwapsPairs: true},
		Passing: legalize.Passing{
			CanReturn:               canReturn,
			VariadicConv:            baseConv,
			IsGroup:                 isGroup,
			LeavesPointersUngrouped: true,
			SplitAlign:              risc.SplitAlign32,
			HalvesPromotedBefore:    math.MaxInt,
			PadsHalves:              true,
		},
		Library:    legalize.Library{Renamed: helpers, RenamedConv: baseConv, EndsCleanup: true},
		Addressing: legalize.Addressing{LoopPointers: 4, TakesIndex: takesIndex},
	}
	risc.Legal32(t)
	t.AllowEach(word, ir.BitReverse)
	t.Allow(floats, word, ir.UIToFP)
	t.Allow(word, floats, ir.FPToUI)
	t.Allow(ints, word, ir.AtomicRMW, ir.CompareSwap)
	t.AllowRMW(ir.RMWExchange, ir.RMWAdd, ir.RMWSub, ir.RMWXor)
	if attrs&ir.HasDivision != 0 {
		t.AllowEach(word, ir.UDiv, ir.SDiv)
	}
	if attrs&ir.FusesProducts != 0 {
		t.AllowEach(floats, ir.FMulAdd)
	}
	if attrs&ir.LacksNEON == 0 {
		allowVectors(t)
	}
	return t
}

// allowVectors adds NEON, but for its arithmetic on floats.
func allowVectors(t *legalize.Target) {
	set := legalize.Types
	narrow := set(ir.V16I8, ir.V8I16, ir.V4I32)
	ints := narrow | set(ir.V2I64)
	vectors := ints | set(ir.V4F32, ir.V2F64)
	t.Registers |= vectors
	t.Unaligned |= vectors | set(ir.F64)
	t.Passing.Vector, t.Passing.HasShortVectors = passedVector, true
	t.AsmTakesDoubles = true

	t.AllowEach(ints, ir.Add, ir.Sub, ir.Shl, ir.LShr, ir.AShr, ir.And, ir.Or, ir.Xor, ir.PopCount, ir.ByteSwap)
	t.AllowEach(ints, ir.UAddSat, ir.SAddSat, ir.USubSat, ir.SSubSat, ir.Select)
	t.AllowEach(narrow, ir.Mul, ir.UMulHigh, ir.SMulHigh, ir.SMin, ir.SMax, ir.UMin, ir.UMax)
	t.AllowEach(narrow, ir.Abs, ir.LeadingZeros, ir.ICmp)
	t.Allow(vectors, set(ir.I1), ir.Select)
	t.Allow(set(ir.V4F32), set(ir.V4I32), ir.Select, ir.SIToFP, ir.UIToFP)
	t.Allow(set(ir.V2F64), set(ir.V2I64), ir.Select)
	t.Allow(set(ir.V4I32), set(ir.V4F32), ir.FPToSI, ir.FPToUI)
	t.Allow(vectors, vectors, ir.Bitcast)
	t.Allow(vectors, set(ir.I32), ir.Load)
	t.Allow(set(ir.Void), vectors, ir.Store)
	t.Allow(set(ir.I8, ir.I16, ir.I32, ir.F32, ir.F64), vectors, ir.ExtractLane)
	t.AllowEach(vectors, ir.InsertLane, ir.Shuffle)
}

func takesIndex(scale uint8, t ir.Type) bool {
	return t.IsInt() && !t.IsVector() && (t != ir.I16 || scale == 0)
}

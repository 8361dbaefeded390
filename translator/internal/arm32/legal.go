package arm32

import (
	"math"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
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
func legalOperations() *legalize.Target {
	set := legalize.Types
	var (
		void     = set(ir.Void)
		boolean  = set(ir.I1)
		word     = set(ir.I32)
		ints     = set(ir.I8, ir.I16) | word
		floats   = set(ir.F32, ir.F64)
		inMemory = ints | floats
		all      = inMemory | boolean
	)
	t := &legalize.Target{
		Registers:  all,
		Unaligned:  ints,
		MovesWords: true,
		Atomics:    legalize.Atomics{NeedFences: true, SwapsPairs: true},
		Passing: legalize.Passing{
			CanReturn:            canReturn,
			VariadicConv:         baseConv,
			Vector:               passedVector,
			VectorsAsDoubles:     true,
			IsGroup:              isGroup,
			SplitAlign:           splitAlign,
			HalvesPromotedBefore: math.MaxInt,
		},
		Library:    legalize.Library{Renamed: helpers, RenamedConv: baseConv, EndsCleanup: true},
		Addressing: legalize.Addressing{LoopPointers: 4, TakesIndex: takesIndex},
	}

	// Arithmetic.
	t.AllowEach(ints, ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.LShr, ir.AShr)
	t.AllowEach(ints|boolean, ir.And, ir.Or, ir.Xor)
	t.AllowEach(word, ir.UMulHigh, ir.SMulHigh, ir.RotateLeft, ir.RotateRight)
	t.AllowEach(word, ir.LeadingZeros, ir.TrailingZeros, ir.ByteSwap, ir.BitReverse)
	t.Allow(boolean, ints|boolean, ir.ICmp)
	t.Allow(all, boolean, ir.Select)
	t.Allow(word, word, ir.Offset)
	t.AllowEach(floats, ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FNeg, ir.FAbs, ir.Sqrt)
	t.Allow(boolean, floats, ir.FCmp)

	// Conversions.
	t.Allow(ints|boolean, ints|boolean, ir.Trunc, ir.ZExt, ir.SExt)
	t.Allow(floats, floats, ir.FPTrunc, ir.FPExt)
	t.Allow(floats, word, ir.SIToFP, ir.UIToFP)
	t.Allow(word, floats, ir.FPToSI, ir.FPToUI)
	t.AllowEach(all, ir.Bitcast)
	t.Allow(set(ir.I32, ir.F32), set(ir.I32, ir.F32), ir.Bitcast)

	// Memory and control.
	t.Allow(inMemory, word, ir.Load)
	t.Allow(void, inMemory, ir.Store)
	t.Allow(ints, word, ir.AtomicRMW, ir.CompareSwap)
	t.AllowRMW(ir.RMWExchange, ir.RMWAdd, ir.RMWSub, ir.RMWXor)
	t.Allow(word|floats, word, ir.VAArg)
	t.Allow(void, ints|boolean, ir.Switch)
	return t
}

func takesIndex(scale uint8, t ir.Type) bool { return t.IsInt() && (t != ir.I16 || scale == 0) }

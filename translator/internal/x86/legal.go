package x86

import (
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
)

// legalOperations declares the operations and types that the selector accepts. The legalizer rewrites all others.
func (a *arch) legalOperations(features cpu.Features) *legalize.Target {
	set := legalize.Types
	var (
		void         = set(ir.Void)
		boolean      = set(ir.I1)
		word         = set(a.word)
		narrow       = set(ir.I8, ir.I16)
		wide         = set(ir.I32, a.word)
		ints         = narrow | wide
		floats       = set(ir.F32, ir.F64, ir.F80)
		halves       = set(ir.F16, ir.BF16)
		intVectors   = set(ir.V16I8, ir.V8I16, ir.V4I32, ir.V2I64)
		floatVectors = set(ir.V4F32, ir.V2F64)
		vectors      = intVectors | floatVectors
		inMemory     = ints | floats | vectors | set(ir.F128)
		all          = inMemory | boolean | halves
	)
	// These have the vectors of 256 bits too.
	intLanes, floatLanes := withWide(features, intVectors), withWide(features, floatVectors)
	inMemory |= intLanes | floatLanes
	all |= inMemory
	t := &legalize.Target{
		Features:  features,
		Registers: all,
		Unaligned: all,
		Atomics:   legalize.Atomics{SwapsPairs: a.is32 || features.Has(cpu.CX16)},
		Passing:   a.passing(),
		Library:   legalize.Library{LongDouble: ir.F80, HasCoherentCache: true},
	}
	t.RefuseIntrinsic = refuseWideIntrinsic
	wordVector := ir.Vector(128/a.wordBits(), a.word)
	// The legalizer takes a float apart by way of a vector of words, unless one word holds it.
	doubles := set(ir.I64, ir.F64)
	if a.is32 {
		doubles = set(wordVector, ir.F64)
		t.Atomics.PairLoad = ir.F64
	} else if features.Has(cpu.AVX | cpu.CX16) {
		// Intel and AMD promise that a processor with AVX does an aligned move of 16 bytes at once.
		t.Atomics.PairLoad = ir.V2I64
	}

	// Arithmetic.
	t.AllowEach(ints, ir.Mul, ir.UDiv, ir.SDiv, ir.URem, ir.SRem)
	t.AllowEach(ints, ir.Shl, ir.LShr, ir.AShr, ir.RotateLeft, ir.RotateRight)
	t.AllowEach(ints, ir.SMin, ir.SMax, ir.UMin, ir.UMax)
	t.AllowEach(ints|intLanes, ir.Add, ir.Sub)
	t.AllowEach(ints|intLanes|boolean, ir.And, ir.Or, ir.Xor)
	t.AllowEach(wide, ir.UMulHigh, ir.SMulHigh, ir.Abs, ir.LeadingZeros, ir.TrailingZeros, ir.ByteSwap)
	t.AllowEach(wide, ir.ShlPair, ir.LShrPair)
	if features.Has(cpu.POPCNT) {
		t.AllowEach(wide, ir.PopCount)
	}
	t.AllowEach(floats|floatLanes, ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.Sqrt)
	t.AllowEach(floats|floatLanes|set(ir.F128), ir.FNeg, ir.FAbs)
	t.Allow(boolean, ints|boolean, ir.ICmp)
	t.Allow(boolean, floats, ir.FCmp)
	t.Allow(boolean, wide|set(ir.I16), ir.AddOverflows, ir.SubOverflows, ir.MulOverflows)
	t.Allow(all, boolean, ir.Select)
	t.Allow(word, word, ir.Offset)

	// Conversions.
	t.Allow(ints|boolean, ints|boolean, ir.Trunc, ir.ZExt, ir.SExt)
	t.Allow(floats, floats, ir.FPTrunc, ir.FPExt)
	t.Allow(floats, wide, ir.SIToFP)
	t.Allow(wide, floats, ir.FPToSI)
	t.AllowEach(all, ir.Bitcast)
	for _, sameBits := range [...]legalize.TypeSet{
		halves | set(ir.I16), set(ir.I32, ir.F32), doubles, vectors | set(ir.F128), set(wordVector, ir.F80),
		(intLanes | floatLanes) &^ vectors,
	} {
		t.Allow(sameBits, sameBits, ir.Bitcast)
	}

	// Memory and control.
	t.Allow(inMemory, word, ir.Load)
	t.Allow(void, inMemory, ir.Store)
	t.Allow(ints, word, ir.AtomicRMW, ir.CompareSwap)
	t.AllowRMW(ir.RMWExchange, ir.RMWAdd, ir.RMWSub)
	t.Allow(wide|vectors|set(ir.F32, ir.F64, ir.F128), word, ir.VAArg)
	if a.is32 {
		t.Allow(set(ir.F80), word, ir.VAArg)
	}
	t.Allow(void, ints|boolean, ir.Switch)

	allowVectors(t, a.is32)
	return t
}

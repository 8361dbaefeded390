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
	t := &legalize.Target{
		Features:  features,
		Registers: all,
		Unaligned: all,
		Atomics:   legalize.Atomics{SwapsPairs: true, MayBeUnaligned: true},
		Passing:   a.passing(),
		Library:   legalize.Library{LongDouble: ir.F80, HasCoherentCache: true},
	}
	t.RefuseIntrinsic = refuseWideIntrinsic
	wordVector := ir.Vector(128/a.wordBits(), a.word)
	// The legalizer takes a float apart by way of a vector of words, unless one word holds it.
	doubles := set(ir.I64, ir.F64)
	insertable := vectors
	if a.is32 {
		doubles = set(wordVector, ir.F64)
		insertable &^= set(ir.V2I64)
		t.Atomics.PairLoad = ir.F64
	}

	// Arithmetic.
	t.AllowEach(ints, ir.Mul, ir.UDiv, ir.SDiv, ir.URem, ir.SRem)
	t.AllowEach(ints, ir.Shl, ir.LShr, ir.AShr, ir.RotateLeft, ir.RotateRight)
	t.AllowEach(ints, ir.SMin, ir.SMax, ir.UMin, ir.UMax)
	t.AllowEach(ints|intVectors, ir.Add, ir.Sub)
	t.AllowEach(ints|intVectors|boolean, ir.And, ir.Or, ir.Xor)
	t.AllowEach(wide, ir.UMulHigh, ir.SMulHigh, ir.Abs, ir.LeadingZeros, ir.TrailingZeros, ir.ByteSwap)
	t.AllowEach(wide, ir.ShlPair, ir.LShrPair)
	if features.Has(cpu.POPCNT) {
		t.AllowEach(wide, ir.PopCount)
	}
	t.AllowEach(floats|floatVectors, ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.Sqrt)
	t.AllowEach(floats|floatVectors|set(ir.F128), ir.FNeg, ir.FAbs)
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

	// Vectors.
	t.AllowEach(set(ir.V8I16, ir.V4I32, ir.V2I64), ir.Mul, ir.ShlAll, ir.LShrAll)
	t.AllowEach(set(ir.V8I16, ir.V4I32), ir.AShrAll, ir.UMulHigh)
	t.AllowEach(set(ir.V16I8, ir.V8I16), ir.UAddSat, ir.SAddSat, ir.USubSat, ir.SSubSat)
	t.AllowEach(set(ir.V16I8), ir.UMin, ir.UMax)
	t.AllowEach(set(ir.V8I16), ir.SMin, ir.SMax, ir.SMulHigh)
	t.AllowEach(set(ir.V4I32), ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.MulAddHalves)
	t.AllowEach(set(ir.V2I64), ir.MulLowHalves)
	t.Allow(set(ir.V8I16), set(ir.V4I32), ir.NarrowToSigned)
	t.Allow(set(ir.V16I8), set(ir.V8I16), ir.NarrowToSigned, ir.NarrowToUnsigned)
	t.AllowEach(intVectors, ir.ICmp)
	t.AllowEach(floatVectors, ir.FLesser, ir.FGreater)
	t.Allow(set(ir.V4I32), set(ir.V4F32), ir.FCmp)
	t.Allow(set(ir.V2I64), set(ir.V2F64), ir.FCmp)
	t.Allow(floatVectors, set(ir.V4I32), ir.SIToFP)
	t.Allow(set(ir.V4I32), floatVectors, ir.FPToSI)
	t.Allow(floatVectors, floatVectors, ir.FPTrunc, ir.FPExt)
	t.Allow(set(ir.I32), set(ir.V16I8, ir.V4I32, ir.V2I64), ir.SignBits)
	t.Allow(ints|floats, vectors, ir.ExtractLane)
	t.AllowEach(insertable, ir.InsertLane)
	t.AllowEach(vectors, ir.Shuffle)
	return t
}

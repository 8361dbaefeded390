package mips32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
)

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
		Unaligned:  word,
		MovesWords: true,
		Atomics:    legalize.Atomics{NeedFences: true},
		Passing: legalize.Passing{
			CanReturn:            canReturn,
			ReturnsInMemory:      hasVectorOfFloats,
			Vector:               passedVector,
			SplitAlign:           splitAlign,
			HalvesPromotedBefore: 20,
		},
		Library:    legalize.Library{MCountTakesCaller: true},
		Addressing: legalize.Addressing{LoopPointers: 8, TakesIndex: func(uint8, ir.Type) bool { return false }},
	}

	// Arithmetic.
	t.AllowEach(ints, ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.LShr, ir.AShr)
	t.AllowEach(ints|boolean, ir.And, ir.Or, ir.Xor)
	t.AllowEach(word, ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.UMulHigh, ir.SMulHigh)
	t.AllowEach(word, ir.RotateLeft, ir.RotateRight, ir.LeadingZeros, ir.TrailingZeros, ir.ByteSwap)
	t.Allow(boolean, ints|boolean, ir.ICmp)
	t.Allow(all, boolean, ir.Select)
	t.Allow(word, word, ir.Offset)
	t.AllowEach(floats, ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FNeg, ir.FAbs, ir.Sqrt)
	t.Allow(boolean, floats, ir.FCmp)

	// Conversions.
	t.Allow(ints|boolean, ints|boolean, ir.Trunc, ir.ZExt, ir.SExt)
	t.Allow(floats, floats, ir.FPTrunc, ir.FPExt)
	t.Allow(floats, word, ir.SIToFP)
	t.Allow(word, floats, ir.FPToSI)
	t.AllowEach(all, ir.Bitcast)
	t.Allow(set(ir.I32, ir.F32), set(ir.I32, ir.F32), ir.Bitcast)

	// Memory and control.
	t.Allow(inMemory, word, ir.Load)
	t.Allow(void, inMemory, ir.Store)
	t.Allow(word, word, ir.AtomicRMW, ir.CompareSwap)
	t.AllowRMW(ir.RMWExchange, ir.RMWAdd, ir.RMWSub, ir.RMWAnd, ir.RMWOr, ir.RMWXor)
	t.Allow(word|floats, word, ir.VAArg)
	t.Allow(void, ints|boolean, ir.Switch)
	return t
}

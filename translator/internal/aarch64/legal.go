package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
)

// legalOperations declares the operations and types that the selector accepts. The legalizer rewrites all others.
func legalOperations() *legalize.Target {
	set := legalize.Types
	var (
		void          = set(ir.Void)
		boolean       = set(ir.I1)
		word          = set(ir.I64)
		wideInts      = set(ir.I32, ir.I64)
		ints          = set(ir.I8, ir.I16) | wideInts
		floats        = set(ir.F32, ir.F64)
		halves        = set(ir.F16, ir.BF16)
		narrowVectors = set(ir.V16I8, ir.V8I16, ir.V4I32)
		intVectors    = narrowVectors | set(ir.V2I64)
		floatVectors  = set(ir.V4F32, ir.V2F64)
		vectors       = intVectors | floatVectors
		inMemory      = ints | floats | halves | vectors | set(ir.F128)
		all           = inMemory | boolean
	)
	t := &legalize.Target{
		Registers: all,
		Unaligned: all,
		Atomics:   legalize.Atomics{SwapsPairs: true},
		Passing: legalize.Passing{
			CanReturn:       canReturn,
			Vector:          legalize.PassNEON,
			HasShortVectors: true,
			IsGroup:         legalize.IsUniformArray,
		},
		Library: legalize.Library{LongDouble: ir.F128, MCountTakesCaller: true},

		ThroughVectors: []ir.Op{ir.PopCount},
		Addressing: legalize.Addressing{
			LoopPointers: 12,
			TakesIndex:   func(scale uint8, t ir.Type) bool { return scale == 0 || 1<<scale == t.Bytes() },
		},
	}

	// Arithmetic.
	t.AllowEach(ints|intVectors, ir.Add, ir.Sub, ir.Shl, ir.LShr, ir.AShr)
	t.AllowEach(ints|intVectors|boolean, ir.And, ir.Or, ir.Xor)
	t.AllowEach(ints|narrowVectors, ir.Mul, ir.SMin, ir.SMax, ir.UMin, ir.UMax)
	t.AllowEach(wideInts, ir.UDiv, ir.SDiv, ir.RotateLeft, ir.RotateRight, ir.TrailingZeros)
	t.AllowEach(wideInts|narrowVectors, ir.UMulHigh, ir.SMulHigh, ir.LeadingZeros)
	t.AllowEach(wideInts|intVectors, ir.Abs, ir.PopCount, ir.ByteSwap, ir.BitReverse)
	t.AllowEach(intVectors, ir.UAddSat, ir.SAddSat, ir.USubSat, ir.SSubSat, ir.ICmp)
	t.Allow(boolean, ints|boolean, ir.ICmp)
	t.Allow(boolean, wideInts, ir.AddOverflows, ir.SubOverflows, ir.MulOverflows)
	t.Allow(all, boolean, ir.Select)
	t.Allow(word, word, ir.Offset)
	for op, instruction := range floatOps {
		if instruction != 0 {
			t.AllowEach(floats|floatVectors, ir.Op(op))
		}
	}
	t.Allow(boolean, floats, ir.FCmp)
	t.Allow(set(ir.V4I32), set(ir.V4F32), ir.FCmp)
	t.Allow(set(ir.V2I64), set(ir.V2F64), ir.FCmp)

	// Conversions.
	t.Allow(ints|boolean, ints|boolean, ir.Trunc, ir.ZExt, ir.SExt)
	t.Allow(floats|set(ir.F16), floats|set(ir.F16), ir.FPTrunc, ir.FPExt)
	t.Allow(floatVectors, floatVectors, ir.FPTrunc, ir.FPExt)
	for _, pair := range [...][2]legalize.TypeSet{
		{floats, wideInts}, {floatVectors, set(ir.V4I32)}, {set(ir.V2F64), set(ir.V2I64)},
	} {
		t.Allow(pair[0], pair[1], ir.SIToFP, ir.UIToFP)
		t.Allow(pair[1], pair[0], ir.FPToSI, ir.FPToUI)
	}
	t.AllowEach(all, ir.Bitcast)
	for _, sameBits := range [...]legalize.TypeSet{
		halves | set(ir.I16), set(ir.I32, ir.F32), set(ir.I64, ir.F64), vectors | set(ir.F128),
	} {
		t.Allow(sameBits, sameBits, ir.Bitcast)
	}

	// Memory and control.
	t.Allow(inMemory, word, ir.Load)
	t.Allow(void, inMemory, ir.Store)
	t.Allow(ints, word, ir.AtomicRMW, ir.CompareSwap)
	t.AllowRMW(ir.RMWExchange, ir.RMWAdd, ir.RMWSub, ir.RMWAnd, ir.RMWOr, ir.RMWXor)
	t.Allow(wideInts|floats|vectors|set(ir.F128), word, ir.VAArg)
	t.Allow(void, ints|boolean, ir.Switch)

	// Lanes.
	t.Allow(set(ir.I32), intVectors, ir.SignBits)
	t.Allow(ints|floats, vectors, ir.ExtractLane)
	t.AllowEach(vectors, ir.InsertLane, ir.Shuffle)
	return t
}

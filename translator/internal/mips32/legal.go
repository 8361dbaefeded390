package mips32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
	"example.com/sz/translator/internal/risc"
)

// legalOperations declares the operations and types that the selector accepts. The legalizer rewrites all others.
func legalOperations() *legalize.Target {
	word := legalize.Types(ir.I32)
	t := &legalize.Target{
		Unaligned: word,
		Atomics:   legalize.Atomics{NeedFences: true},
		Passing: legalize.Passing{
			CanReturn:            canReturn,
			ReturnsInMemory:      hasVectorOfFloats,
			Vector:               passedVector,
			IsGroup:              func(_ *ir.Module, t ir.Type) bool { return t.IsVector() },
			SplitAlign:           risc.SplitAlign32,
			HalvesPromotedBefore: 20,
		},
		Library:    legalize.Library{MCountTakesCaller: true},
		Addressing: legalize.Addressing{LoopPointers: 8, TakesIndex: func(uint8, ir.Type) bool { return false }},
	}
	risc.Legal32(t)
	t.AllowEach(word, ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.AtomicRMW, ir.CompareSwap)
	t.AllowRMW(ir.RMWExchange, ir.RMWAdd, ir.RMWSub, ir.RMWAnd, ir.RMWOr, ir.RMWXor)
	return t
}

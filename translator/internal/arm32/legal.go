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
func legalOperations() *legalize.Target {
	set := legalize.Types
	word, floats := set(ir.I32), set(ir.F32, ir.F64)
	ints := set(ir.I8, ir.I16) | word
	t := &legalize.Target{
		Unaligned: ints,
		Atomics:   legalize.Atomics{NeedFences: true, SwapsPairs: true},
		Passing: legalize.Passing{
			CanReturn:            canReturn,
			VariadicConv:         baseConv,
			Vector:               passedVector,
			VectorsAsDoubles:     true,
			IsGroup:              isGroup,
			SplitAlign:           risc.SplitAlign32,
			HalvesPromotedBefore: math.MaxInt,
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
	return t
}

func takesIndex(scale uint8, t ir.Type) bool { return t.IsInt() && (t != ir.I16 || scale == 0) }

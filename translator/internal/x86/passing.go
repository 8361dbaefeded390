package x86

import (
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
)

// This file tells the legalizer how llc takes arguments and results apart. abi.go then places the parts.

const (
	xmmBits = 128
	// llvmHalvesInXMM is the first version of LLVM that does not pass 16-bit floats as integers.
	llvmHalvesInXMM = 15
)

func (a *arch) passing() legalize.Passing {
	p := legalize.Passing{CanReturn: a.canReturn, HalvesInRegistersSince: llvmHalvesInXMM, Vector: passedVector}
	if a.is32 {
		p.AsWords = legalize.Types(ir.F128)
	}
	return p
}

// passedVector widens a short vector to a whole register. It promotes only lanes that no register has.
func passedVector(f *ir.Func, t ir.Type) (whole, lane ir.Type) {
	features := f.Global().Features
	widest := xmmBits
	if features.Has(cpu.AVX) {
		widest = 2 * xmmBits
	}
	lanes := t.Lanes()
	paddedBits := ir.CeilPow2(lanes) * max(ir.CeilPow2(t.Bits()), 8)
	if features.Has(cpu.AVX512F) && (lanes > 1 && paddedBits > widest || t.Element() == ir.I1) {
		ir.FailUnsupported("passing %v in a function built for AVX-512, whose registers the translator does not use", t)
	}
	fillsRegister := ir.IsPow2(lanes) || paddedBits == xmmBits || paddedBits == widest
	switch {
	case t.IsFloat() && t.Bits() == 16:
		if f.Module.LLVMVersion >= llvmHalvesInXMM && (lanes < 8 || fillsRegister) {
			whole = t.AsInt()
		}
	case lanes == 1:
	case legalize.HasRegisterLanes(t):
		if fillsRegister {
			whole = t
		}
	case t.IsInt() && ir.IsPow2(lanes) && t.Bits() < 64 && paddedBits <= widest:
		whole = t.With(ir.Int(max(paddedBits, xmmBits) / lanes))
	}
	return whole, legalize.PassedLane(t, f.Module.Layout.Word)
}

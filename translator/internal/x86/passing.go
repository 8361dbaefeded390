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
	checkNotAVX(f.Global().Features, t)
	lanes := t.Lanes()
	fillsRegister := ir.IsPow2(lanes) || ir.CeilPow2(lanes)*t.Bits() == xmmBits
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
	case t.IsInt() && ir.IsPow2(lanes) && lanes <= xmmBits/8 && t.Bits() < xmmBits/lanes:
		whole = t.With(ir.Int(xmmBits / lanes))
	}
	return whole, legalize.PassedLane(t, f.Module.Layout.Word)
}

// checkNotAVX fails if a function's target features change how llc passes the vector t.
func checkNotAVX(features cpu.Features, t ir.Type) {
	mayExceedRegister := ir.CeilPow2(t.Lanes())*max(t.Bits(), 8) > xmmBits || !ir.IsPow2(t.Bits())
	inWideRegister := features.Has(cpu.AVX) && t.Lanes() > 1 && mayExceedRegister
	inMaskRegister := features.Has(cpu.AVX512F) && t.Element() == ir.I1
	if inWideRegister || inMaskRegister {
		ir.FailUnsupported("passing %v in a function built for AVX, whose registers the translator does not use", t)
	}
}

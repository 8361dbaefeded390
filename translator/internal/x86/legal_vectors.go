package x86

import (
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
)

// withWide adds to a set of vectors, with AVX, those of 256 bits that have the same elements. They get all the
// operations of the narrow ones: where that needs AVX2 and there is none, the selector works on each half.
func withWide(features cpu.Features, narrow legalize.TypeSet) legalize.TypeSet {
	if features.Has(cpu.AVX) {
		return narrow | narrow.Widened()
	}
	return narrow
}

// vectorRules declares operations on vectors, which it names by their elements.
type vectorRules struct{ *legalize.Target }

// narrow is the vectors of 128 bits with these elements.
func narrow(elements ...ir.Type) (set legalize.TypeSet) {
	for _, element := range elements {
		set |= legalize.Types(ir.Vector(xmmBits/element.Bits(), element))
	}
	return set
}

// of is the legal vectors with these elements.
func (r vectorRules) of(elements ...ir.Type) legalize.TypeSet {
	return withWide(r.Features, narrow(elements...))
}

// allowBetween declares operations whose result and operand have the same size, but other elements.
func (r vectorRules) allowBetween(to, from ir.Type, ops ...ir.Op) {
	r.Allow(narrow(to), narrow(from), ops...)
	r.Allow(r.of(to)&^narrow(to), r.of(from)&^narrow(from), ops...)
}

// allowVectors declares the operations that only vectors have, and those that the extensions of SSE2 add.
func allowVectors(t *legalize.Target, is32 bool) {
	r := vectorRules{t}
	r.allowSSE2()
	insertable := narrow(ir.I8, ir.I16, ir.I32, ir.F32, ir.F64)
	if !is32 {
		insertable |= narrow(ir.I64)
	}
	t.AllowEach(insertable, ir.InsertLane)
	scalars := t.Registers & legalize.Types(ir.I8, ir.I16, ir.I32, ir.I64, ir.F32, ir.F64)
	t.Allow(scalars, insertable|narrow(ir.I64), ir.ExtractLane)

	floats := legalize.Types(ir.F32, ir.F64) | r.of(ir.F32, ir.F64)
	t.ByteShuffles = legalize.OnlyInterleaved
	if t.Features.Has(cpu.SSSE3) {
		t.ByteShuffles = legalize.AnyOrder
		t.AllowEach(r.of(ir.I8, ir.I16, ir.I32), ir.Abs)
		t.AllowEach(r.of(ir.I8), ir.LookUpBytes)
	}
	if t.Features.Has(cpu.SSE41) {
		r.allowSSE41()
		t.AllowEach(floats, ir.Floor, ir.Ceil, ir.RoundToZero, ir.RoundEven, ir.Rint, ir.NearbyInt)
	}
	if t.Features.Has(cpu.AVX) {
		t.Masked = r.of(ir.I32, ir.I64, ir.F32, ir.F64)
	}
	if t.Features.Has(cpu.AVX2) {
		t.Gathers = true
		t.AllowEach(r.of(ir.I16), ir.ShlEach, ir.LShrEach, ir.AShrEach)
	}
	if t.Features.Has(cpu.F16C) {
		t.Allow(legalize.Types(ir.F32), legalize.Types(ir.F16), ir.FPExt)
		t.Allow(legalize.Types(ir.F16), legalize.Types(ir.F32), ir.FPTrunc)
		t.Allow(r.of(ir.F32), narrow(ir.I16), ir.FPExt)
		t.Allow(narrow(ir.I16), r.of(ir.F32), ir.FPTrunc)
	}
	if t.Features.Has(cpu.FMA) {
		t.AllowEach(floats, ir.FMulAdd)
	}
	t.FusesByLibrary = t.Features.Has(cpu.FMA4)
}

func (r vectorRules) allowSSE2() {
	r.AllowEach(r.of(ir.I16, ir.I32, ir.I64), ir.Mul, ir.ShlAll, ir.LShrAll)
	r.AllowEach(r.of(ir.I16, ir.I32), ir.AShrAll, ir.UMulHigh)
	r.AllowEach(r.of(ir.I8, ir.I16), ir.UAddSat, ir.SAddSat, ir.USubSat, ir.SSubSat, ir.Average)
	r.AllowEach(r.of(ir.I8), ir.UMin, ir.UMax)
	r.AllowEach(r.of(ir.I16), ir.SMin, ir.SMax, ir.SMulHigh)
	r.AllowEach(r.of(ir.I32), ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.MulAddHalves, ir.AShrEach)
	r.AllowEach(r.of(ir.I32, ir.I64), ir.ShlEach, ir.LShrEach)
	r.AllowEach(r.of(ir.I64), ir.MulLowHalves, ir.SumDifferences)
	r.allowBetween(ir.I16, ir.I32, ir.NarrowToSigned)
	r.allowBetween(ir.I8, ir.I16, ir.NarrowToSigned, ir.NarrowToUnsigned)
	r.AllowEach(r.of(ir.I8, ir.I16, ir.I32, ir.I64), ir.ICmp)
	r.AllowEach(r.of(ir.F32, ir.F64), ir.FLesser, ir.FGreater)
	r.allowBetween(ir.I32, ir.F32, ir.FCmp, ir.FPToSI)
	r.allowBetween(ir.I64, ir.F64, ir.FCmp)
	r.allowBetween(ir.F32, ir.I32, ir.SIToFP)
	r.Allow(r.of(ir.F64), narrow(ir.I32), ir.SIToFP)
	r.Allow(r.of(ir.F64), narrow(ir.F32), ir.FPExt)
	r.Allow(narrow(ir.I32), r.of(ir.F64), ir.FPToSI)
	r.Allow(narrow(ir.F32), r.of(ir.F64), ir.FPTrunc)
	r.Allow(legalize.Types(ir.I32), r.of(ir.I8, ir.I32, ir.I64), ir.SignBits)
	for _, element := range [...]ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.F32, ir.F64} {
		r.Allow(r.of(element), r.of(element), ir.Shuffle)
		r.allowBetween(element, element.AsInt(), ir.Select)
	}
}

func (r vectorRules) allowSSE41() {
	r.AllowEach(r.of(ir.I8, ir.I16), ir.SMin, ir.SMax, ir.UMin, ir.UMax)
	r.AllowEach(r.of(ir.I32), ir.SMulHigh)
	r.AllowEach(r.of(ir.I64), ir.MulSignedLowHalves)
	r.allowBetween(ir.I16, ir.I32, ir.NarrowToUnsigned)
	r.Allow(r.of(ir.I16, ir.I32, ir.I64), narrow(ir.I8), ir.ZExt, ir.SExt)
	r.Allow(r.of(ir.I32, ir.I64), narrow(ir.I16), ir.ZExt, ir.SExt)
	r.Allow(r.of(ir.I64), narrow(ir.I32), ir.ZExt, ir.SExt)
}

package legalize

import "example.com/sz/translator/internal/ir"

// This file is the type legalizer's representation of values.
//
// A value whose type has no register is an ir.Parts: a list of smaller values, which generates no code. The type
// alone decides its form, so every lowering, and both sides of a phi, agree on the parts. A part may be a Parts
// again. With 64-bit words, and with LLVM's name for each action:
//
//	{i8, i128}   asMembers                      i8, i128
//	i24          asWords     promote            i32
//	i130         asWords     expand             i64, i64, i64
//	double       asWords     soften             i64, if it has no register
//	<4 x i1>     asMask      promote            <4 x i32>
//	<6 x i32>    asChunks    widen and split    <4 x i32>, <4 x i32>
//	<2 x i24>    asLanes     scalarize          i24, i24

// vectorBits is the width of the vector registers of a target that has any. It may have wide ones too, which then hold
// every vector of more than vectorBits.
const (
	vectorBits = 128
	wideBits   = 256
)

// A form is how the values of a type are held.
type form uint8

const (
	inRegister form = iota // a legal type
	asMembers              // the members of a struct or array
	asWords                // words, lowest first, or one smaller integer; the bits above the width are zero
	asMask                 // one vector with wider lanes, each all ones or zero: see mask.go
	asChunks               // vector registers with the same elements, called chunks; spare lanes are undefined
	asLanes                // the lanes of a vector whose elements no vector register has
)

func (l *Legalizer) formOf(t ir.Type) form {
	switch {
	case l.target.Registers.Has(t):
		return inRegister
	case t.IsAggregate():
		return asMembers
	case !t.IsVector():
		return asWords
	case t.Element() == ir.I1 && l.hasVectors:
		return asMask
	case l.isChunked(t):
		return asChunks
	}
	return asLanes
}

// isChunked reports whether t is a vector that is held in one or more vector registers.
func (l *Legalizer) isChunked(t ir.Type) bool {
	return t.IsVector() && t.Bits() <= vectorBits && l.target.Registers.Has(narrowChunk(t))
}

// allowsOnChunks reports whether op is legal on the vector register with t's elements.
func (l *Legalizer) allowsOnChunks(op ir.Op, t ir.Type) bool {
	return l.target.Allows(op, l.chunkType(t), l.chunkType(t))
}

// chunkType is the vector register that holds t, or a part of it.
func (l *Legalizer) chunkType(t ir.Type) ir.Type {
	if l.hasWideVectors && t.TotalBits() > vectorBits {
		return ir.Vector(wideBits/t.Bits(), t.Element())
	}
	return narrowChunk(t)
}

// narrowChunk is the register of 128 bits with t's elements.
func narrowChunk(t ir.Type) ir.Type { return ir.Vector(vectorBits/t.Bits(), t.Element()) }

// promotedMaskType is the type that a vector of i1 is promoted to. It fills one register if it can.
func promotedMaskType(t ir.Type) ir.Type {
	return t.With(ir.Int(min(max(vectorBits/ir.CeilPow2(t.Lanes()), 8), 64)))
}

// promotedType is the type that an integer is promoted to, which has all the bits of its registers.
func (l *Legalizer) promotedType(t ir.Type) ir.Type {
	if t.Bits() <= l.wordBits {
		return ir.Int(max(ir.CeilPow2(t.Bits()), 8))
	}
	return ir.Int(ir.AlignUp(t.Bits(), l.wordBits))
}

// partCount is the number of parts of a value of type t.
func (l *Legalizer) partCount(t ir.Type) int {
	switch l.formOf(t) {
	case asMembers:
		l.checkGrowth(l.m.Aggregate(t).Nodes)
		return int(l.m.Aggregate(t).Length)
	case asWords:
		return (t.Bits() + l.wordBits - 1) / l.wordBits
	case asChunks:
		n := l.chunkType(t).Lanes()
		return (t.Lanes() + n - 1) / n
	case asLanes:
		return t.Lanes()
	}
	return 1
}

func (l *Legalizer) partType(t ir.Type, i int) ir.Type {
	switch l.formOf(t) {
	case asMembers:
		member, _ := l.m.Member(t, uint64(i))
		return member
	case asWords:
		return min(l.promotedType(t), l.word)
	case asMask:
		return promotedMaskType(t)
	case asChunks:
		return l.chunkType(t)
	case asLanes:
		return t.Element()
	}
	return t
}

// parts is the parts of a value. A legal value is its own only part.
func (l *Legalizer) parts(v ir.Value) []ir.Value {
	if l.isPatch(v) {
		l.applyPatches(v)
	}
	if in := &l.f.Insts[v]; in.Op == ir.Parts {
		return l.f.List(in)
	}
	return l.tempList(v)
}

// tempList copies values to a temporary slice.
func (l *Legalizer) tempList(values ...ir.Value) []ir.Value {
	return append(l.tempValues(len(values))[:0], values...)
}

// fromParts is the value that has these parts.
func (l *Legalizer) fromParts(t ir.Type, parts ...ir.Value) ir.Value {
	if l.target.Registers.Has(t) {
		return parts[0]
	}
	l.checkGrowth(uint64(len(parts)))
	return l.f.New(ir.MakeWithList(ir.Parts, t, l.f.NewList(parts...), len(parts)))
}

// buildParts makes a value part by part.
func (l *Legalizer) buildParts(t ir.Type, part func(i int, t ir.Type) ir.Value) ir.Value {
	return l.fromParts(t, l.makeValues(l.partCount(t), func(i int) ir.Value { return part(i, l.partType(t, i)) })...)
}

// mapParts applies op to the corresponding parts of a and b.
func (l *Legalizer) mapParts(a, b ir.Value, op func(a, b ir.Value) ir.Value) ir.Value {
	as, bs := l.parts(a), l.parts(b)
	return l.buildParts(l.typeOf(a), func(i int, _ ir.Type) ir.Value { return op(as[i], bs[i]) })
}

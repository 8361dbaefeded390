package legalize

import "example.com/sz/translator/internal/ir"

// vectorBits is the width of a vector register.
const vectorBits = 128

// A form is how a type's values are held; the package comment describes them.
type form uint8

const (
	inRegister form = iota
	asMembers
	asWords
	asMask
	asChunks
	asLanes
)

func (l *Legalizer) formOf(t ir.Type) form {
	switch {
	case l.target.Registers.Has(t):
		return inRegister
	case t.IsAggregate():
		return asMembers
	case !t.IsVector():
		return asWords
	case t.Element() == ir.I1:
		return asMask
	case l.isChunked(t):
		return asChunks
	}
	return asLanes
}

// isChunked reports whether t is a vector that is held in one or more vector registers.
func (l *Legalizer) isChunked(t ir.Type) bool {
	return t.IsVector() && t.Bits() <= vectorBits && l.target.Registers.Has(chunkType(t))
}

// chunkType is the vector register with t's elements.
func chunkType(t ir.Type) ir.Type { return ir.Vector(vectorBits/t.Bits(), t.Element()) }

// maskCarrier is the vector that holds a vector of i1. It fills a register if it can.
func maskCarrier(t ir.Type) ir.Type {
	return t.With(ir.Int(min(max(vectorBits/ir.CeilPow2(t.Lanes()), 8), 64)))
}

// padded is the integer type that has all the bits of t's registers.
func (l *Legalizer) padded(t ir.Type) ir.Type {
	if t.Bits() <= l.wordBits {
		return ir.Int(max(ir.CeilPow2(t.Bits()), 8))
	}
	return ir.Int(ir.AlignUp(t.Bits(), l.wordBits))
}

// partCount is how many parts a value has whose type has no register.
func (l *Legalizer) partCount(t ir.Type) int {
	switch l.formOf(t) {
	case asMembers:
		l.reserve(l.m.Aggregate(t).Nodes)
		return int(l.m.Aggregate(t).Length)
	case asWords:
		return (t.Bits() + l.wordBits - 1) / l.wordBits
	case asChunks:
		return (t.TotalBits() + vectorBits - 1) / vectorBits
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
		return min(l.padded(t), l.word)
	case asMask:
		return maskCarrier(t)
	case asChunks:
		return chunkType(t)
	case asLanes:
		return t.Element()
	}
	return t
}

// parts is the parts of a value. One in a register is its own.
func (l *Legalizer) parts(v ir.Value) []ir.Value {
	if in := &l.f.Insts[v]; in.Op == ir.Parts {
		return l.f.List(in)
	}
	return l.list(v)
}

func (l *Legalizer) list(values ...ir.Value) []ir.Value {
	return append(l.temp(len(values))[:0], values...)
}

// join is the value that has these parts.
func (l *Legalizer) join(t ir.Type, parts ...ir.Value) ir.Value {
	if l.target.Registers.Has(t) {
		return parts[0]
	}
	l.reserve(uint64(len(parts)))
	return l.f.New(ir.MakeWithList(ir.Parts, t, l.f.NewList(parts...), len(parts)))
}

// build makes a value part by part.
func (l *Legalizer) build(t ir.Type, part func(i int, t ir.Type) ir.Value) ir.Value {
	return l.join(t, l.each(l.partCount(t), func(i int) ir.Value { return part(i, l.partType(t, i)) })...)
}

func (l *Legalizer) withPart(whole ir.Value, i int, part ir.Value) ir.Value {
	parts := l.list(l.parts(whole)...)
	parts[i] = part
	return l.join(l.typeOf(whole), parts...)
}

// pairwise applies an operation to each pair of parts.
func (l *Legalizer) pairwise(a, b ir.Value, op func(a, b ir.Value) ir.Value) ir.Value {
	as, bs := l.parts(a), l.parts(b)
	return l.build(l.typeOf(a), func(i int, _ ir.Type) ir.Value { return op(as[i], bs[i]) })
}

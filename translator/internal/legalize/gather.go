package legalize

import (
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file lowers llvm.masked.gather for a target that has an instruction for it, and from a table for any.

// gatherAddresses is the addresses base + index*scale, with a vector of signed indices.
type gatherAddresses struct {
	base, indices ir.Value
	scale         uint64
}

// canGather reports whether the target gathers a vector of type t, by indices of so many bits.
func (l *Legalizer) canGather(t ir.Type, indexBits int) bool {
	fillsRegister := t.Lanes()*max(t.Bits(), indexBits) >= vectorBits
	return l.target.Gathers && l.hasMaskedAccess(t) && ir.IsPow2(t.Lanes()) && fillsRegister
}

// gather loads as many lanes at a time as fit in a wide register, along with their indices.
func (l *Legalizer) gather(from gatherAddresses, mask, otherwise ir.Value) ir.Value {
	t := l.typeOf(otherwise)
	n := min(t.Lanes(), wideBits/max(t.Bits(), l.typeOf(from.indices).Bits()))
	masks := l.maskAs(mask, t.AsInt())
	piece := func(i int, register ir.Type) ir.Value {
		own := func(vector ir.Value) ir.Value { return l.parts(l.subvector(vector, i*n, n))[0] }
		args := l.f.NewList(own(otherwise), from.base, own(from.indices), own(masks), l.integer(ir.I32, from.scale))
		return l.emit(ir.MakeIntrinsic(ir.GatherLanes, register, 0, args, 5))
	}
	if n*t.Bits() == wideBits {
		return l.buildParts(t, piece)
	}
	return l.fromNarrowRegisters(t, piece)
}

// gatherFromTable matches a gather whose addresses are one base plus scaled indices, which the instruction computes.
func (l *Legalizer) gatherFromTable(in *ir.Inst) ir.Value {
	const maxScale = 8
	args := l.f.List(in)
	mask, otherwise := args[len(args)-2], args[len(args)-1]
	sum := l.original(args[0])
	if sum.Op != ir.Add {
		return 0
	}
	splat, product := l.original(sum.A), l.original(sum.B)
	if splat.Op != ir.Shuffle || product.Op != ir.Mul || slices.Max(l.f.Mask(&splat)) != 0 {
		return 0
	}
	scale, isConstant := l.splatOf(product.B)
	indexBits := l.wordBits
	if l.fitsLanes(product.A, 32, true) {
		indexBits = 32
	}
	if !isConstant || !ir.IsPow2(scale) || scale > maxScale || in.Type.Bits()%8 != 0 {
		return 0
	}
	from := gatherAddresses{base: l.firstLaneOf(splat.A), indices: l.operand(product.A), scale: scale}
	if indexBits < l.wordBits {
		from.indices = l.narrowed(product.A, indexBits)
	}
	if !l.canGather(in.Type, indexBits) {
		return l.gatherByLane(from, l.operand(mask), l.operand(otherwise))
	}
	return l.gather(from, l.operand(mask), l.operand(otherwise))
}

// gatherByLane leaves the arithmetic to the addresses of scalar loads. A disabled lane reads a scratch slot.
func (l *Legalizer) gatherByLane(from gatherAddresses, mask, otherwise ir.Value) ir.Value {
	t := l.typeOf(otherwise)
	enabled, isConstant := l.constantValue(l.wideMask(mask))
	loadsAll := isConstant && enabled != 0
	var dummy ir.Value
	if !loadsAll {
		dummy = l.scratchSlot(uint64(t.Element().Bytes()))
	}
	loaded := l.scalarize(t, func(i int) ir.Value {
		index := l.sextOrTrunc(l.lane(from.indices, i), l.word)
		address := l.binary(ir.Add, from.base, l.binaryImm(ir.Shl, index, bits.TrailingZeros64(from.scale)))
		if !loadsAll {
			address = l.selectValue(l.lane(mask, i), address, dummy)
		}
		return l.load(t.Element(), address, 0, 0)
	})
	if loadsAll {
		return loaded
	}
	return l.selectValue(mask, loaded, otherwise)
}

// firstLaneOf is the first lane of a vector of the input.
func (l *Legalizer) firstLaneOf(v ir.Value) ir.Value {
	if in := l.original(v); in.Op == ir.InsertLane && l.isSplatOf(in.C, 0) {
		return l.operand(in.B)
	}
	return l.lane(l.operand(v), 0)
}

package scalar

import (
	"bytes"
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// expressions is a hash table of instructions, by what they compute. It has open addressing.
type expressions struct {
	f            *edit.Func
	table, spare []ir.Value
	count        int
}

// isExpression reports whether an instruction's result depends on nothing but its operands, and it does nothing else.
func isExpression(f *edit.Func, in *ir.Inst) bool {
	if in.Op < ir.Add || in.Type == ir.Void {
		return false
	}
	allowed := ir.MayTrap
	if !f.HasStrictFloats {
		allowed |= ir.UsesFloatState
	}
	if in.Op == ir.Call && f.CallFacts(in)&ir.ReturnsFresh != 0 {
		return false
	}
	return in.Op == ir.Phi || f.EffectsOf(in)&^allowed == 0
}

func (e *expressions) reset(f *edit.Func) {
	e.f = f
	e.table = arena.Remake(e.table, ir.CeilPow2(len(f.Code)+8))
	e.count = 0
}

// find returns the entry that has an instruction equal to v, or the empty one where v belongs.
func (e *expressions) find(v ir.Value) *ir.Value {
	for i := e.hash(v); ; i++ {
		entry := &e.table[i&uint32(len(e.table)-1)]
		if *entry == 0 || e.areEqual(*entry, v) {
			return entry
		}
	}
}

func (e *expressions) set(entry *ir.Value, v ir.Value) {
	if *entry == 0 {
		e.count++
	}
	*entry = v
	if 4*e.count <= 3*len(e.table) {
		return
	}
	e.table, e.spare = arena.Remake(e.spare, 2*len(e.table)), e.table
	for _, old := range e.spare {
		if e.f.Insts[old].Op > ir.Copy {
			*e.find(old) = old
		}
	}
}

func (e *expressions) hash(v ir.Value) uint32 {
	const multiplier = 0x9e3779b97f4a7c15
	f := e.f
	in := &f.Insts[v]
	hash := uint64(in.Op) + uint64(in.Type)<<8
	switch in.Op {
	case ir.Phi, ir.Call, ir.Intrinsic:
		if in.Op == ir.Phi {
			hash += uint64(f.BlockOf(v)) << 32
		}
		for _, operand := range f.List(in) {
			hash = (hash + e.hashOf(operand)) * multiplier
		}
	case ir.Shuffle:
		hash += e.hashOf(in.A)<<32 + uint64(f.Mask(in)[0])<<16
	case ir.ExtractMember:
		hash += uint64(in.A)<<32 + uint64(in.ExtractedMember())<<16
	default:
		// It is the same for both orders of the operands.
		a, b := e.hashOf(in.A), e.hashOf(in.B)
		hash = (hash+min(a, b)<<32+max(a, b))*multiplier + uint64(in.C)
	}
	return uint32(hash * multiplier >> 32)
}

// hashOf is the same for equal operands. Constant vectors are not interned.
func (e *expressions) hashOf(v ir.Value) uint64 {
	in := &e.f.Insts[v]
	if in.Op != ir.Data {
		return uint64(v)
	}
	var hash uint32
	for _, b := range e.f.Image(in) {
		hash = hash*31 + uint32(b)
	}
	return uint64(hash)
}

func (e *expressions) isSame(a, b ir.Value) bool {
	if a == b {
		return true
	}
	x, y := &e.f.Insts[a], &e.f.Insts[b]
	return x.Op == ir.Data && y.Op == ir.Data && x.Type == y.Type && bytes.Equal(e.f.Image(x), e.f.Image(y))
}

func (e *expressions) areEqual(v, w ir.Value) bool {
	f := e.f
	x, y := &f.Insts[v], &f.Insts[w]
	if x.Op != y.Op || x.Type != y.Type {
		return false
	}
	switch x.Op {
	case ir.Phi:
		isParallel := f.BlockOf(v) == f.BlockOf(w) && slices.Equal(f.Extras(x), f.Extras(y))
		return isParallel && slices.Equal(f.List(x), f.List(y))
	case ir.Call, ir.Intrinsic:
		return x.A == y.A && x.HasSameAux(y) && slices.EqualFunc(f.List(x), f.List(y), e.isSame)
	case ir.Shuffle:
		return x.A == y.A && e.isSame(x.B, y.B) && slices.Equal(f.Mask(x), f.Mask(y))
	case ir.ExtractMember:
		return *x == *y
	case ir.ICmp, ir.FCmp:
		if x.A == y.B && x.B == y.A && x.Pred() == y.Pred().Swapped() {
			return true
		}
	}
	if fold.IsCommutative(x.Op) && x.A == y.B && x.B == y.A {
		return true
	}
	return x.HasSameAux(y) && x.C == y.C && e.isSame(x.A, y.A) && e.isSame(x.B, y.B)
}

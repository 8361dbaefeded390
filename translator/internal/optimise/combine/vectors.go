package combine

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

const maxLanes = 32

// insertLane makes a shuffle of a vector that is built lane by lane, as _mm_set1_epi8 is, from one scalar or from the
// lanes of two vectors.
func (c *Combiner) insertLane(in ir.Inst) ir.Value {
	f, t := c.f, in.Type
	if t.Lanes() > maxLanes || t.Lanes() == 1 {
		return 0
	}
	var buffer [maxLanes]ir.Value
	lanes := buffer[:t.Lanes()]
	for range lanes {
		i, isConstant := c.constant(in.C)
		if in.Op != ir.InsertLane || !isConstant || i >= uint64(len(lanes)) || lanes[i] != 0 {
			return 0
		}
		lanes[i] = in.B
		in = c.inst(in.A)
		if in.Op != ir.InsertLane {
			break
		}
	}
	if slices.Contains(lanes, 0) {
		return 0
	}
	if v := c.pickLanes(t, lanes); v != 0 {
		return v
	}
	if slices.ContainsFunc(lanes, func(v ir.Value) bool { return v != lanes[0] }) {
		return 0
	}
	first := c.build(ir.Inst{Op: ir.InsertLane, Type: t, A: f.Zero(t), B: lanes[0], C: f.Const(ir.I32, 0)})
	clear(lanes)
	return c.build(ir.MakeShuffle(t, first, f.Zero(t), f.NewList(lanes...)))
}

// pickLanes is the shuffle with some lanes, if each is extracted from one of two vectors of type t.
func (c *Combiner) pickLanes(t ir.Type, lanes []ir.Value) ir.Value {
	var mask [maxLanes]ir.Value
	var vectors [2]ir.Value
	for i, v := range lanes {
		in := c.inst(v)
		if in.Op != ir.ExtractLane || c.f.TypeOf(in.A) != t {
			return 0
		}
		lane, isConstant := c.constant(in.B)
		side := slices.IndexFunc(vectors[:], func(vector ir.Value) bool { return vector == 0 || vector == in.A })
		if !isConstant || lane >= uint64(len(lanes)) || side < 0 {
			return 0
		}
		vectors[side] = in.A
		mask[i] = ir.Value(side*len(lanes) + int(lane))
	}
	if vectors[1] == 0 {
		vectors[1] = c.f.Zero(t)
	}
	return c.build(ir.MakeShuffle(t, vectors[0], vectors[1], c.f.NewList(mask[:len(lanes)]...)))
}

// shuffle merges a shuffle of one shuffle's result into that.
func (c *Combiner) shuffle(in ir.Inst) ir.Value {
	f := c.f
	inner := c.inst(in.A)
	if inner.Op != ir.Shuffle || !c.hasOneUse(in.A) || f.TypeOf(inner.A) != in.Type || inner.Type != in.Type {
		return 0
	}
	// A shuffle of two vectors may cost more than the two that it replaces.
	lanes := ir.Value(in.Type.Lanes())
	for _, mask := range [...][]ir.Value{f.Mask(&in), f.Mask(&inner)} {
		for _, pick := range mask {
			if pick >= lanes && pick != ir.UndefinedLane {
				return 0
			}
		}
	}
	mask := f.NewList(f.Mask(&in)...)
	for i, pick := range f.Pool[mask:] {
		if pick != ir.UndefinedLane {
			f.Pool[int(mask)+i] = f.Mask(&inner)[pick]
		}
	}
	return c.build(ir.MakeShuffle(in.Type, inner.A, inner.B, mask))
}

// Package clone copies blocks within a function, for the passes that thread jumps, rotate loops and unroll them.
//
// A value that has several copies needs phis wherever they meet. Rather than place those itself, a Cloner first sends
// each value that leaves the blocks through a stack slot, and afterwards has package sroa promote the slots. So a pass
// marks all its regions, isolates them, copies, and repairs, at the cost of a few walks for the whole function.
package clone

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise/sroa"
)

// A Cloner copies the blocks of one function at a time.
type Cloner struct {
	Promoter sroa.Promoter

	f *edit.Func
	// regions has the region of each block, or zero.
	regions []uint32
	// copies has the latest copy of each value of a region. During Isolate it has its slot.
	copies   []ir.Value
	hasSlots bool
	inputs   []ir.Value
	rebinder
}

// Size counts the instructions of a block that cost anything. ok is false if the block cannot be copied.
func Size(f *edit.Func, b ir.Block) (size int, ok bool) {
	for _, v := range f.BlockCode(b) {
		switch in := &f.Insts[v]; in.Op {
		case ir.Phi, ir.Jump, ir.LifeStart, ir.LifeEnd, ir.Trunc, ir.Bitcast, ir.ExtractMember, ir.InsertMember:
		case ir.Param, ir.LandingPad, ir.InvokeJump, ir.AsmJump, ir.IndirectJump:
			return 0, false
		case ir.Call:
			if in.Flags&(ir.ReturnsTwice|ir.MustTail) != 0 {
				return 0, false
			}
			size += 3 + in.ListLen()
		default:
			size++
		}
	}
	return size, true
}

// Start forgets all regions.
func (c *Cloner) Start(f *edit.Func) {
	c.f = f
	c.regions = arena.Remake(c.regions, len(f.Blocks))
}

// Mark puts a block that may be copied into a region, which is any number but zero. A region is copied whole.
func (c *Cloner) Mark(b ir.Block, region uint32) { c.regions[b] = region }

// IsMarked reports whether a block is in a region.
func (c *Cloner) IsMarked(b ir.Block) bool { return int(b) < len(c.regions) && c.regions[b] != 0 }

// Isolate leaves the values of each region with no uses outside it, but for phis on the edges that leave it.
// It changes no edge.
func (c *Cloner) Isolate() {
	f := c.f
	c.copies = arena.Remake(c.copies, len(f.Insts))
	c.hasSlots = false
	var user ir.Value
	reach := func(operand ir.Value) ir.Value { return c.reach(operand, user) }
	var buffer [3]ir.Value
	for _, v := range f.Code {
		in := f.Insts[v]
		if in.Op == ir.Phi {
			for i := range in.ListLen() {
				if input, from := f.List(&in)[i], f.Extras(&in)[i]; c.leaves(input, from) {
					f.List(&in)[i] = c.reach(input, f.End(from))
				}
			}
			continue
		}
		fixed, list := f.Operands(&in, &buffer)
		if b := f.BlockOf(v); c.anyLeaves(fixed, b) || c.anyLeaves(list, b) {
			user = v
			f.MapOperands(v, reach)
		}
	}
	if f.HasVariables() {
		c.rebind()
	}
	f.Commit()
	c.copies = arena.Remake(c.copies, len(f.Insts))
}

// leaves reports whether a use in a block is outside the value's region.
func (c *Cloner) leaves(v ir.Value, b ir.Block) bool {
	region := c.regions[c.f.BlockOf(v)]
	return region != 0 && region != c.regions[b]
}

func (c *Cloner) anyLeaves(values []ir.Value, b ir.Block) bool {
	for _, v := range values {
		if c.leaves(v, b) {
			return true
		}
	}
	return false
}

// reach is v, or a load of it just before an instruction outside its region.
func (c *Cloner) reach(v, at ir.Value) ir.Value {
	f := c.f
	if !c.leaves(v, f.BlockOf(at)) {
		return v
	}
	t := f.TypeOf(v)
	if c.copies[v] == 0 {
		c.hasSlots = true
		c.copies[v] = f.NewSlot(f.Module.SizeOf(t), f.Module.AlignOf(t))
		f.InsertAtEnd(f.BlockOf(v), ir.Inst{Op: ir.Store, A: v, B: c.copies[v]})
	}
	load := f.InsertBefore(at, ir.Inst{Op: ir.Load, Type: t, A: c.copies[v]})
	if f.HasVariables() {
		c.noteOutsideUse(v, at, load)
	}
	return load
}

// Repair commits, and puts the values that left their regions back into registers.
func (c *Cloner) Repair() {
	c.f.Commit()
	if c.hasSlots {
		c.Promoter.RunOnce(c.f)
	}
}

// CopyOf is the latest copy of a value of a region, and any other value itself.
func (c *Cloner) CopyOf(v ir.Value, region uint32) ir.Value {
	if int(v) < len(c.copies) && c.IsMarked(c.f.BlockOf(v)) && c.regions[c.f.BlockOf(v)] == region {
		return c.copies[v]
	}
	return v
}

// SetCopy gives a phi its copy.
func (c *Cloner) SetCopy(phi, copied ir.Value) { c.copies[phi] = copied }

// CopyCode fills the new block to with the instructions of b, folded where they can be. The phis must have their
// copies already. The terminator keeps its targets.
func (c *Cloner) CopyCode(b, to ir.Block) {
	f := c.f
	region := c.regions[b]
	copyOf := func(v ir.Value) ir.Value { return c.CopyOf(v, region) }
	start := len(f.Code)
	for _, v := range f.BlockCode(b)[len(f.Phis(b)):] {
		in := f.Insts[v]
		f.CopyEntries(&in, f.Func)
		copied := f.New(in)
		f.Inherit(copied, v)
		f.MapOperands(copied, copyOf)
		if folded := fold.Inst(f, &f.Insts[copied]); folded != 0 && in.Op < ir.Load {
			c.copies[v] = folded
			continue
		}
		c.copies[v] = copied
		f.Code = append(f.Code, copied)
	}
	f.SetSpan(to, start, len(f.Code))
}

// AddEdge gives the phis of a successor of b, outside its region, their inputs from b's copy.
func (c *Cloner) AddEdge(b, copied, successor ir.Block) {
	f := c.f
	for _, phi := range f.Phis(successor) {
		f.AddIncoming(phi, copied, c.CopyOf(f.Incoming(&f.Insts[phi], b), c.regions[b]))
	}
}

// Duplicate leads some predecessors of a block that is a region by itself to a new copy of it. If target is not zero,
// the copy just jumps there.
func (c *Cloner) Duplicate(b ir.Block, preds []ir.Block, target ir.Block) {
	f := c.f
	copied := f.AddBlocks(1)
	for _, phi := range f.Phis(b) {
		c.inputs = c.inputs[:0]
		for _, p := range preds {
			c.inputs = append(c.inputs, f.Incoming(&f.Insts[phi], p))
		}
		c.copies[phi] = c.Merge(copied, preds, c.inputs)
	}
	c.CopyCode(b, copied)
	for _, p := range preds {
		f.Redirect(p, b, copied)
	}
	if target != 0 {
		f.SetTerminator(copied, ir.MakeJump(target))
		c.AddEdge(b, copied, target)
		return
	}
	for _, s := range f.Graph().Succs(b) {
		c.AddEdge(b, copied, s)
	}
}

// Merge is a new phi of a block, or its input if it would have only one.
func (c *Cloner) Merge(b ir.Block, preds []ir.Block, inputs []ir.Value) ir.Value {
	f := c.f
	if !slices.ContainsFunc(inputs, func(v ir.Value) bool { return v != inputs[0] }) {
		return inputs[0]
	}
	phi := f.NewPhiFrom(b, f.TypeOf(inputs[0]), preds)
	copy(f.List(&f.Insts[phi]), inputs)
	return phi
}

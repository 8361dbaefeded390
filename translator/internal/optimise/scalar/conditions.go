package scalar

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// conditions is what the branches that lead to a block say of values, during a walk of the dominator tree.
type conditions struct {
	f *edit.Func
	// facts is a stack, whose first entry is unused. latest has the index of each value's last fact.
	facts  []fact
	latest []uint32
	// cases has, for each target of a switch, the one case that leads there, or several.
	cases []ir.Value
}

// A fact holds in the blocks that one dominates. It says that "value pred other", or if there is no other, that the
// value is in a range.
type fact struct {
	block        ir.Block
	value, other ir.Value
	previous     uint32
	pred         ir.Pred
	within       fold.Range
}

const (
	several = ^ir.Value(0)
	// maxFacts bounds those of one value that are looked at.
	maxFacts = 8
)

func (c *conditions) reset(f *edit.Func) {
	c.f = f
	c.facts = append(c.facts[:0], fact{})
	c.latest = arena.Remake(c.latest, len(f.Insts))
	c.cases = arena.Remake(c.cases, len(f.Blocks))
}

// enter forgets what does not hold in a block, and learns from the edge to it if it has only one.
func (c *conditions) enter(b ir.Block) {
	f := c.f
	for top := len(c.facts) - 1; top > 0 && !f.Dominators().Dominates(c.facts[top].block, b); top-- {
		c.latest[c.facts[top].value] = c.facts[top].previous
		c.facts = c.facts[:top]
	}
	preds := f.Graph().Preds(b)
	if len(preds) != 1 {
		return
	}
	const depth = 3
	switch end := f.Terminator(preds[0]); {
	case end.Op == ir.Branch && end.Then() != end.Else():
		c.assume(b, end.A, end.Then() == b, depth)
	case end.Op == ir.Switch && c.cases[b] != several && f.Insts[c.cases[b]].Op == ir.Const:
		n := &f.Insts[c.cases[b]]
		c.narrow(b, f.Resolve(end.A), fold.RangeOf(ir.EQ, n.Type.Bits(), n.Bits()))
	}
}

// leave notes the cases of a block's switch.
func (c *conditions) leave(b ir.Block) {
	f := c.f
	end := f.Terminator(b)
	if end.Op != ir.Switch {
		return
	}
	var buffer [2]ir.Block
	for i, s := range f.Successors(end, &buffer) {
		if i < end.ListLen() && c.cases[s] == 0 {
			c.cases[s] = f.List(end)[i]
		} else {
			c.cases[s] = several
		}
	}
}

func (c *conditions) assume(b ir.Block, condition ir.Value, isTrue bool, depth int) {
	f := c.f
	condition = f.Resolve(condition)
	in := f.Insts[condition]
	truth := fold.Between(1, 1, 1)
	if !isTrue {
		truth = truth.Complement()
	}
	c.narrow(b, condition, truth)
	switch {
	case depth > 0 && (in.Op == ir.And && isTrue || in.Op == ir.Or && !isTrue):
		c.assume(b, in.A, isTrue, depth-1)
		c.assume(b, in.B, isTrue, depth-1)
	case in.Op == ir.ICmp:
		if !isTrue {
			in = ir.MakeCompare(ir.ICmp, in.Pred().Inverse(), in.Type, in.A, in.B)
		}
		if x, r := fold.Tested(f, &in); x != 0 {
			c.narrow(b, x, r)
		} else {
			c.push(fact{block: b, value: in.A, other: in.B, pred: in.Pred()})
			c.push(fact{block: b, value: in.B, other: in.A, pred: in.Pred().Swapped()})
		}
	}
}

// narrow learns that a value is in a range.
func (c *conditions) narrow(b ir.Block, v ir.Value, r fold.Range) {
	if known := c.rangeFact(v); known != nil {
		r, _ = r.Intersect(known.within)
	}
	c.push(fact{block: b, value: v, within: r})
}

func (c *conditions) push(fact fact) {
	if c.f.Insts[fact.value].Op.IsConstant() {
		return
	}
	if int(fact.value) >= len(c.latest) {
		c.latest = append(c.latest, make([]uint32, len(c.f.Insts)-len(c.latest))...)
	}
	fact.previous = c.latest[fact.value]
	c.latest[fact.value] = uint32(len(c.facts))
	c.facts = append(c.facts, fact)
}

func (c *conditions) latestOf(v ir.Value) uint32 {
	if int(v) >= len(c.latest) {
		return 0
	}
	return c.latest[v]
}

// rangeFact is the latest fact that gives the range of a value, or nil.
func (c *conditions) rangeFact(v ir.Value) *fact {
	for i, n := c.latestOf(v), 0; i != 0 && n < maxFacts; i, n = c.facts[i].previous, n+1 {
		if c.facts[i].other == 0 {
			return &c.facts[i]
		}
	}
	return nil
}

// constantOf is the constant that a value is known to be, or zero.
func (c *conditions) constantOf(v ir.Value) ir.Value {
	if c.latestOf(v) == 0 {
		return 0
	}
	if known := c.rangeFact(v); known != nil && !known.within.IsEmpty() && known.within.Span() == 0 {
		return c.f.Const(c.f.TypeOf(v), known.within.First)
	}
	return 0
}

// decide is the result of an ICmp that the facts imply, or zero.
func (c *conditions) decide(in ir.Inst) ir.Value {
	x, r := fold.Tested(c.f, &in)
	if x == 0 {
		x = in.A
	}
	for i, n := c.latestOf(x), 0; i != 0 && n < maxFacts; i, n = c.facts[i].previous, n+1 {
		var isTrue, isFalse bool
		switch known := &c.facts[i]; {
		case known.other == in.B && x == in.A:
			isTrue, isFalse = implies(known.pred, in.Pred()), implies(known.pred, in.Pred().Inverse())
		case known.other == 0 && c.f.Insts[in.B].Op == ir.Const:
			isTrue, isFalse = r.Includes(known.within), r.Complement().Includes(known.within)
		}
		if isTrue {
			return c.f.Const(ir.I1, 1)
		}
		if isFalse {
			return c.f.Const(ir.I1, 0)
		}
	}
	return 0
}

// implies reports whether one predicate holds for any two values for which another does.
func implies(known, asked ir.Pred) bool {
	isStrict := func(p ir.Pred) bool { return p.Unsigned() == ir.UGT || p.Unsigned() == ir.ULT }
	switch known {
	case asked:
		return true
	case ir.EQ:
		return asked != ir.NE && !isStrict(asked)
	}
	// Each strict predicate is numbered just before the one that allows equality too.
	return isStrict(known) && (asked == ir.NE || asked == known+1)
}

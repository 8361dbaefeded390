// This file threads jumps. If a block's branch is certain for some of its predecessors, they get a copy of the block
// that jumps straight on:
//
//	B: ok = phi [true, P], [x, Q]; br ok, T, F          P: br T

package cfg

import (
	"cmp"
	"slices"

	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise/clone"
)

const (
	maxThreadedSize = 8
	// maxThreadRounds bounds the chain of blocks that one edge is led through.
	maxThreadRounds = 2
	// maxTestDepth bounds the expression of a condition, and the branches above a predecessor that are looked at.
	maxTestDepth = 4
	// maxThreadedEdges bounds the predecessors and the cases of a block, and the predecessors of its successors.
	maxThreadedEdges = 256
)

// A Threader is the pass.
type Threader struct {
	f       *edit.Func
	threads []thread
	preds   []ir.Block
}

// A thread says that control goes from one block through another to a third.
type thread struct{ from, through, to ir.Block }

// Run threads the jumps of f.
func (t *Threader) Run(f *edit.Func, c *clone.Cloner) {
	t.f = f
	for range maxThreadRounds {
		t.threads = t.threads[:0]
		c.Start(f)
		for _, b := range f.Order[1:] {
			t.plan(b, c)
		}
		if len(t.threads) == 0 {
			return
		}
		c.Isolate()
		t.preds = t.preds[:0]
		for i, next := range t.threads {
			t.preds = append(t.preds, next.from)
			if i+1 == len(t.threads) || t.threads[i+1].through != next.through || t.threads[i+1].to != next.to {
				c.Duplicate(next.through, t.preds, next.to)
				t.preds = t.preds[:0]
			}
		}
		c.Repair()
	}
}

// plan adds the threads through a block, sorted by where they go. One through the header of a loop would give the
// loop a second entry, and the neighbour of a block that is to be copied waits for the next round.
func (t *Threader) plan(b ir.Block, c *clone.Cloner) {
	f := t.f
	g := f.Graph()
	end := *f.Terminator(b)
	if end.Op != ir.Branch && end.Op != ir.Switch || len(g.Preds(b)) == 1 || g.StartsCycle(b) {
		return
	}
	if size, ok := clone.Size(f, b); !ok || size > maxThreadedSize || len(g.Preds(b)) > maxThreadedEdges {
		return
	}
	if slices.ContainsFunc(g.Preds(b), c.IsMarked) || slices.ContainsFunc(g.Succs(b), c.IsMarked) {
		return
	}
	start := len(t.threads)
	for _, p := range g.Preds(b) {
		value, isKnown := t.evaluate(end.A, p, b)
		if !isKnown || !f.CanRedirect(p, b) {
			continue
		}
		if to := f.TargetFor(&end, value); len(g.Preds(to)) <= maxThreadedEdges {
			t.threads = append(t.threads, thread{p, b, to})
			c.Mark(b, uint32(b))
		}
	}
	slices.SortStableFunc(t.threads[start:], func(x, y thread) int { return cmp.Compare(x.to, y.to) })
}

// evaluate finds the number that a value has in block b, when that is entered from p.
func (t *Threader) evaluate(v ir.Value, p, b ir.Block) (n uint64, isKnown bool) {
	in := &t.f.Insts[0]
	if known := t.translate(v, p, b, maxTestDepth); known != 0 {
		in = &t.f.Insts[known]
	}
	return in.Bits(), in.Op == ir.Const
}

// translate is a value that equals v on the edge from p to b and is there already, or zero.
func (t *Threader) translate(v ir.Value, p, b ir.Block, depth int) ir.Value {
	f := t.f
	in := f.Insts[v]
	switch {
	case f.BlockOf(v) != b:
	case in.Op == ir.Phi:
		v = f.Incoming(&in, p)
	case depth == 0 || in.Op > ir.ICmp && in.Op != ir.ExtractMember:
		return 0
	default:
		in.A = t.translate(in.A, p, b, depth-1)
		isBinary := in.B != 0 && in.Op != ir.ExtractMember
		if isBinary {
			in.B = t.translate(in.B, p, b, depth-1)
		}
		if in.A == 0 || isBinary && in.B == 0 {
			return 0
		}
		if folded := fold.Inst(f, &in); folded != 0 {
			return folded
		}
		return t.implied(0, &in, p, b)
	}
	if f.TypeOf(v) != ir.I1 || f.Insts[v].Op == ir.Const {
		return v
	}
	test := f.Insts[v]
	return cmp.Or(t.implied(v, &test, p, b), v)
}

// implied is the constant that the branches on the way to the edge from p to b make of a condition, or zero. The
// condition is the instruction test, and v too if it has a value.
func (t *Threader) implied(v ir.Value, test *ir.Inst, p, b ir.Block) ir.Value {
	f := t.f
	for range maxTestDepth {
		if end := f.Terminator(p); end.Op == ir.Branch && end.Then() != end.Else() {
			holds, isKnown := end.Then() == b, end.A == v
			if !isKnown {
				holds, isKnown = t.implies(&f.Insts[end.A], holds, test)
			}
			if isKnown && holds {
				return f.Const(ir.I1, 1)
			} else if isKnown {
				return f.Const(ir.I1, 0)
			}
		}
		preds := f.Graph().Preds(p)
		if len(preds) != 1 {
			break
		}
		p, b = preds[0], p
	}
	return 0
}

// implies decides a comparison, given the outcome of another.
func (t *Threader) implies(given *ir.Inst, outcome bool, test *ir.Inst) (holds, isKnown bool) {
	if given.Op != ir.ICmp || test.Op != ir.ICmp || given.A != test.A {
		return false, false
	}
	pred := given.Pred()
	if !outcome {
		pred = pred.Inverse()
	}
	a, b := &t.f.Insts[given.B], &t.f.Insts[test.B]
	if a.Op != ir.Const || b.Op != ir.Const {
		return test.Pred() == pred, given.B == test.B && (test.Pred() == pred || test.Pred() == pred.Inverse())
	}
	width := a.Type.Bits()
	possible := fold.RangeOf(pred, width, a.Bits())
	holds = fold.RangeOf(test.Pred(), width, b.Bits()).Includes(possible)
	return holds, holds || fold.RangeOf(test.Pred().Inverse(), width, b.Bits()).Includes(possible)
}

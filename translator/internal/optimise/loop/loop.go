// Package loop has the passes that change the shape of loops, and what they know of how loops count.
package loop

import (
	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// OnlyExit is the one edge that leaves a loop. Both blocks are None if there is not just one.
func OnlyExit(f *edit.Func, l *analysis.Loop) (from, to ir.Block) {
	from, to = analysis.None, analysis.None
	for _, b := range l.Blocks {
		for _, s := range f.Graph().Succs(b) {
			if f.Loops().Contains(l, s) {
				continue
			}
			if from != analysis.None {
				return analysis.None, analysis.None
			}
			from, to = b, s
		}
	}
	return from, to
}

// latchOf is the source of a loop's only back edge, if it also has only one entering edge, and otherwise None.
func latchOf(f *edit.Func, l *analysis.Loop) ir.Block {
	if preds := f.Graph().Preds(l.Header); len(preds) == 2 {
		return preds[1]
	}
	return analysis.None
}

// A counter is a value that grows by the same step in each iteration.
type counter struct {
	// It is phi + lead, and phi is start in the first iteration.
	phi, start ir.Value
	lead, step uint64
}

// An exitTest is a branch that each iteration reaches, and that stays in the loop while "counter pred limit".
type exitTest struct {
	counter
	pred  ir.Pred
	limit ir.Value
}

// splitSum takes v apart into a value and a constant.
func splitSum(f *edit.Func, v ir.Value) (base ir.Value, addend uint64) {
	switch in := &f.Insts[v]; {
	case in.Op == ir.Add && f.Insts[in.B].Op == ir.Const:
		return in.A, f.Insts[in.B].Bits()
	case in.Op == ir.Sub && f.Insts[in.B].Op == ir.Const:
		return in.A, -f.Insts[in.B].Bits()
	case in.Op == ir.Offset && in.B == 0:
		return in.A, uint64(in.Disp())
	}
	return v, 0
}

// counterOf recognises a value of a loop that has one latch.
func counterOf(f *edit.Func, l *analysis.Loop, v ir.Value) (c counter, ok bool) {
	phi, lead := splitSum(f, v)
	in := &f.Insts[phi]
	if in.Op != ir.Phi || f.BlockOf(phi) != l.Header || !in.Type.IsInt() || in.Type > ir.I64 {
		return c, false
	}
	preds := f.Graph().Preds(l.Header)
	previous, step := splitSum(f, f.Incoming(in, preds[1]))
	return counter{phi, f.Incoming(in, preds[0]), lead, step & ir.LowBits(in.Type.Bits())}, previous == phi
}

// exitTestOf recognises the branch that ends a block.
func exitTestOf(f *edit.Func, l *analysis.Loop, b ir.Block) (t exitTest, ok bool) {
	latch, end := latchOf(f, l), f.Terminator(b)
	if latch == analysis.None || end.Op != ir.Branch || !f.Dominators().Dominates(b, latch) {
		return t, false
	}
	test := &f.Insts[end.A]
	staysIfTrue := f.Loops().Contains(l, end.Then())
	if test.Op != ir.ICmp || staysIfTrue == f.Loops().Contains(l, end.Else()) {
		return t, false
	}
	t.pred, t.limit = test.Pred(), test.B
	t.counter, ok = counterOf(f, l, test.A)
	if !ok {
		t.pred, t.limit = test.Pred().Swapped(), test.A
		t.counter, ok = counterOf(f, l, test.B)
	}
	if !staysIfTrue {
		t.pred = t.pred.Inverse()
	}
	return t, ok && !f.Loops().Contains(l, f.BlockOf(t.limit))
}

// Ends reports whether an innermost loop that has no effects may be taken to end.
func Ends(f *edit.Func, l *analysis.Loop) bool {
	if f.Global().Facts&ir.MustProgress != 0 {
		return true
	}
	for _, b := range l.Blocks[1:] {
		if f.Graph().StartsCycle(b) {
			return false
		}
	}
	for _, b := range l.Blocks {
		// An odd step reaches every value, and so the limit.
		t, ok := exitTestOf(f, l, b)
		isStrict := t.pred == ir.NE || t.pred.Unsigned() == ir.ULT || t.pred.Unsigned() == ir.UGT
		if ok && isStrict && t.step%2 == 1 {
			return true
		}
	}
	return false
}

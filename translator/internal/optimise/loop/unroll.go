// This file unrolls small loops whose number of iterations is a constant, completely. Their indices become constants,
// and so the arrays that they run over can go into registers.

package loop

import (
	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise/clone"
)

const (
	maxTrips = 32
	// maxUnrolledSize bounds the instructions of all iterations, but for those that become constants.
	maxUnrolledSize = 200
	// maxNest bounds the loops around each other that one run unrolls.
	maxNest = 3
)

// An Unroller is the pass.
type Unroller struct {
	f     *edit.Func
	c     *clone.Cloner
	plans []plan
	// isConstant is indexed by value, and copies by block.
	isConstant []bool
	copies     []ir.Block
	preds      []ir.Block
	inputs     []ir.Value
}

// A plan is a loop whose block test leaves it after so many back edges, unless another has before.
type plan struct {
	loop  *analysis.Loop
	test  ir.Block
	trips int
}

// Run unrolls the loops of f, and reports whether there were any.
func (u *Unroller) Run(f *edit.Func, c *clone.Cloner) (hasUnrolled bool) {
	u.f, u.c = f, c
	for range maxNest {
		if !f.HasCycles() || f.Global().Facts&ir.OptimizeForSize != 0 || !u.plan() {
			break
		}
		hasUnrolled = true
		c.Isolate()
		u.copies = arena.Remake(u.copies, len(f.Blocks))
		isNested := false
		for _, p := range u.plans {
			isNested = isNested || p.loop.Parent != nil
			u.unroll(p)
		}
		c.Repair()
		if !isNested {
			break
		}
	}
	return hasUnrolled
}

func (u *Unroller) plan() bool {
	f := u.f
	f.EnsurePreheaders()
	u.c.Start(f)
	u.plans = u.plans[:0]
	u.isConstant = arena.Remake(u.isConstant, len(f.Insts))
	loops := f.Loops().All
	for i := range loops {
		l := &loops[i]
		if !l.IsInnermost || l.Preheader == analysis.None || len(l.Blocks) > maxUnrolledSize {
			continue
		}
		for _, b := range l.Blocks {
			if trips, ok := u.tripsUntil(l, b); ok && u.isSmall(l, trips) {
				u.plans = append(u.plans, plan{l, b, trips})
				for _, member := range l.Blocks {
					u.c.Mark(member, uint32(l.Header))
				}
				break
			}
		}
	}
	return len(u.plans) > 0
}

// tripsUntil counts the times that a block's branch stays in the loop.
func (u *Unroller) tripsUntil(l *analysis.Loop, b ir.Block) (trips int, ok bool) {
	f := u.f
	t, ok := exitTestOf(f, l, b)
	if !ok {
		return 0, false
	}
	width := f.TypeOf(t.start).Bits()
	first, limit := f.Insts[t.start].Bits(), f.Insts[t.limit].Bits()
	if f.Insts[t.start].Op != ir.Const || f.Insts[t.limit].Op != ir.Const {
		// Only equality does not depend on where the two are.
		distance, isKnown := fold.Distance(f, t.limit, t.start)
		if !isKnown || t.pred != ir.NE {
			return 0, false
		}
		first, limit = 0, uint64(distance)&ir.LowBits(width)
	}
	for trips := range maxTrips + 1 {
		if !fold.Compare(t.pred, width, (first+t.lead+uint64(trips)*t.step)&ir.LowBits(width), limit) {
			return trips, true
		}
	}
	return 0, false
}

func (u *Unroller) isSmall(l *analysis.Loop, trips int) bool {
	f := u.f
	total := 0
	for _, b := range l.Blocks {
		size, ok := clone.Size(f, b)
		if !ok || b != l.Header && f.Graph().StartsCycle(b) {
			return false
		}
		total += size - u.countConstants(l, b)
	}
	return total*max(trips, 1) <= maxUnrolledSize
}

// countConstants counts the instructions of a block that cost nothing once the counters are constants.
func (u *Unroller) countConstants(l *analysis.Loop, b ir.Block) (count int) {
	f := u.f
	isConstant := func(v ir.Value) bool { return v == 0 || u.isConstant[v] || f.Insts[v].Op == ir.Const }
	for _, v := range f.BlockCode(b) {
		switch in := &f.Insts[v]; {
		case in.Op == ir.Phi:
			c, ok := counterOf(f, l, v)
			u.isConstant[v] = ok && isConstant(c.start)
		case in.Op <= ir.ICmp && isConstant(in.A) && isConstant(in.B):
			u.isConstant[v] = true
			count++
		case in.Op == ir.Offset && isConstant(in.B) && in.B != 0, in.Op == ir.Branch && isConstant(in.A):
			count++
		}
	}
	return count
}

// unroll chains a copy of the loop for each iteration. The last one's back edge cannot be reached.
func (u *Unroller) unroll(p plan) {
	f, l := u.f, p.loop
	latch := latchOf(f, l)
	header := f.AddBlocks(1)
	f.Redirect(l.Preheader, l.Header, header)
	for trip := range p.trips + 1 {
		u.inputs = u.inputs[:0]
		for _, phi := range f.Phis(l.Header) {
			if trip == 0 {
				u.inputs = append(u.inputs, f.Incoming(&f.Insts[phi], l.Preheader))
			} else {
				u.inputs = append(u.inputs, u.c.CopyOf(f.Incoming(&f.Insts[phi], latch), uint32(l.Header)))
			}
		}
		for i, phi := range f.Phis(l.Header) {
			u.c.SetCopy(phi, u.inputs[i])
		}
		header = u.copyIteration(p, header, trip == p.trips)
	}
	f.SetCode(header, []ir.Value{f.New(ir.Inst{Op: ir.Unreachable})})
}

// copyIteration copies the loop's blocks, the first into header, and returns the header of the next iteration.
func (u *Unroller) copyIteration(p plan, header ir.Block, isLast bool) (next ir.Block) {
	f, l := u.f, p.loop
	next = f.AddBlocks(len(l.Blocks))
	for i, b := range l.Blocks {
		u.copies[b] = next + ir.Block(i)
	}
	u.copies[l.Header] = header
	for _, b := range l.Blocks {
		if b != l.Header {
			u.copyPhis(l, b)
		}
		copied := u.copies[b]
		u.c.CopyCode(b, copied)
		if end := f.Terminator(copied); b == p.test && f.Loops().Contains(l, end.Then()) == isLast {
			*end = ir.MakeJump(end.Else())
		} else if b == p.test {
			*end = ir.MakeJump(end.Then())
		}
		f.MapSuccessors(f.Terminator(copied), func(s ir.Block) ir.Block {
			switch {
			case s == l.Header:
				return next
			case f.Loops().Contains(l, s):
				return u.copies[s]
			}
			return s
		})
		for _, s := range f.Graph().Succs(b) {
			if !f.Loops().Contains(l, s) {
				u.c.AddEdge(b, copied, s)
			}
		}
	}
	return next
}

func (u *Unroller) copyPhis(l *analysis.Loop, b ir.Block) {
	f := u.f
	for _, phi := range f.Phis(b) {
		u.preds, u.inputs = u.preds[:0], u.inputs[:0]
		for i, from := range f.Extras(&f.Insts[phi]) {
			u.preds = append(u.preds, u.copies[from])
			u.inputs = append(u.inputs, u.c.CopyOf(f.List(&f.Insts[phi])[i], uint32(l.Header)))
		}
		u.c.SetCopy(phi, u.c.Merge(u.copies[b], u.preds, u.inputs))
	}
}

// This file makes switches smaller, or turns them into comparisons or arithmetic.

package cfg

import (
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// minTableCases is the fewest cases for which arithmetic beats comparisons.
const minTableCases = 3

func (s *Simplifier) foldSwitch(b ir.Block) {
	f := s.f
	if f.TypeOf(f.Terminator(b).A).Bits() > 64 {
		return
	}
	s.dropDefaultCases(b)
	end := *f.Terminator(b)
	targets := f.Extras(&end)
	if len(targets) == 0 {
		f.SetTerminator(b, ir.MakeJump(f.DefaultTarget(&end)))
		return
	}
	lowest, span := s.caseRange(&end)
	hasOneTarget := !slices.ContainsFunc(targets, func(t ir.Block) bool { return t != targets[0] })
	if hasOneTarget && span == uint64(len(targets)-1) {
		_, isInRange := s.testRange(b, end.A, lowest, span)
		f.SetTerminator(b, ir.MakeBranch(isInRange, targets[0], f.DefaultTarget(&end)))
	} else if len(targets) >= minTableCases && span < 64 {
		s.computeResult(b, lowest, span)
	}
}

// dropDefaultCases removes the cases that go where the default does, or that cannot happen. If the default cannot,
// the last of a few cases takes its place.
func (s *Simplifier) dropDefaultCases(b ir.Block) {
	f := s.f
	end := f.Terminator(b)
	otherwise := f.DefaultTarget(end)
	kept, last := 0, otherwise
	for _, target := range f.Extras(end) {
		if target != otherwise && !s.isUnreachable(target) {
			kept, last = kept+1, target
		}
	}
	if kept > 0 && kept < minTableCases && s.isUnreachable(otherwise) {
		otherwise = last
	} else if kept == end.ListLen() {
		return
	}
	start := len(f.Pool)
	for _, list := range [...][]ir.Value{f.List(end), f.Extras(end)} {
		for i, target := range f.Extras(end) {
			if target != otherwise && !s.isUnreachable(target) {
				f.Pool = append(f.Pool, list[i])
			}
		}
	}
	end.SetList(ir.PoolIndex(start), (len(f.Pool)-start)/2)
	f.Pool = append(f.Pool, otherwise)
	f.Reshaped()
}

// caseRange is the lowest case, as a signed number, and the distance to the highest.
func (s *Simplifier) caseRange(end *ir.Inst) (lowest int64, span uint64) {
	f := s.f
	lowest = f.Insts[f.List(end)[0]].Signed()
	highest := lowest
	for _, c := range f.List(end) {
		lowest, highest = min(lowest, f.Insts[c].Signed()), max(highest, f.Insts[c].Signed())
	}
	return lowest, uint64(highest - lowest)
}

// testRange emits the distance of a value from the lowest case, and the test that it is at most span.
func (s *Simplifier) testRange(b ir.Block, v ir.Value, lowest int64, span uint64) (index, isInRange ir.Value) {
	f := s.f
	index = v
	t := f.TypeOf(index)
	if span == 0 {
		return 0, f.InsertAtEnd(b, ir.MakeCompare(ir.ICmp, ir.EQ, ir.I1, index, f.Const(t, uint64(lowest))))
	}
	if lowest != 0 {
		index = f.InsertAtEnd(b, ir.Inst{Op: ir.Add, Type: t, A: index, B: f.Const(t, uint64(-lowest))})
	}
	return index, f.InsertAtEnd(b, ir.MakeCompare(ir.ICmp, ir.ULE, ir.I1, index, f.Const(t, span)))
}

// A table is what a switch gives to one phi, for each value in the range of its cases.
type table struct {
	phi     ir.Value
	entries [64]uint64
	length  int
}

// computeResult replaces a switch that only picks a constant, if the constants lie on a line or fit in one word.
func (s *Simplifier) computeResult(b ir.Block, lowest int64, span uint64) {
	f := s.f
	end := *f.Terminator(b)
	_, join := s.edgeThrough(b, f.Extras(&end)[0])
	if len(f.Phis(join)) != 1 {
		return
	}
	t := table{phi: f.Phis(join)[0], length: int(span) + 1}
	if f.Insts[t.phi].Op != ir.Phi || !f.TypeOf(t.phi).IsInt() {
		return
	}
	for i := range t.length {
		on := uint64(lowest+int64(i)) & ir.LowBits(f.TypeOf(end.A).Bits())
		from, to := s.edgeThrough(b, f.TargetFor(&end, on))
		entry := &f.Insts[f.Incoming(&f.Insts[t.phi], from)]
		if to != join || entry.Op != ir.Const {
			return
		}
		t.entries[i] = entry.Bits()
	}
	_, isLinear := t.step(f.TypeOf(t.phi))
	if !isLinear && t.entryBits()*t.length > f.Module.Layout.Word.Bits() {
		return
	}
	index, isInRange := s.testRange(b, end.A, lowest, span)
	lookup := f.NewBlock(ir.MakeJump(join))
	f.AddIncoming(t.phi, lookup, s.lookUp(&t, index, f.End(b)))
	f.SetTerminator(b, ir.MakeBranch(isInRange, lookup, f.DefaultTarget(&end)))
}

// edgeThrough is the edge from b to a successor, or the one that follows if that block only jumps.
func (s *Simplifier) edgeThrough(b, successor ir.Block) (from, to ir.Block) {
	if first := &s.f.Insts[s.f.BlockCode(successor)[0]]; first.Op == ir.Jump {
		return successor, first.Target()
	}
	return b, successor
}

// step is the distance between neighbouring entries, if it is always the same.
func (t *table) step(result ir.Type) (step uint64, isLinear bool) {
	step = t.entries[1] - t.entries[0]
	for i, entry := range t.entries[:t.length] {
		if (t.entries[0]+uint64(i)*step)&ir.LowBits(result.Bits()) != entry {
			return 0, false
		}
	}
	return step, true
}

func (t *table) entryBits() int { return max(bits.Len64(slices.Max(t.entries[:t.length])), 1) }

func (s *Simplifier) lookUp(t *table, index, at ir.Value) ir.Value {
	f := s.f
	result := f.TypeOf(t.phi)
	apply := func(op ir.Op, a ir.Value, n uint64) ir.Value {
		return f.InsertBefore(at, ir.Inst{Op: op, Type: f.TypeOf(a), A: a, B: f.Const(f.TypeOf(a), n)})
	}
	if step, isLinear := t.step(result); isLinear {
		return apply(ir.Add, apply(ir.Mul, f.Resize(index, result, at), step), t.entries[0])
	}
	word, width := f.Module.Layout.Word, t.entryBits()
	var packed uint64
	for i, entry := range t.entries[:t.length] {
		packed |= entry << (i * width)
	}
	shift := apply(ir.Mul, f.Resize(index, word, at), uint64(width))
	shifted := f.InsertBefore(at, ir.Inst{Op: ir.LShr, Type: word, A: f.Const(word, packed), B: shift})
	return f.Resize(apply(ir.And, shifted, ir.LowBits(width)), result, at)
}

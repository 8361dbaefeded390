// This file merges branches that compare one value with constants, one after the other. Two that bound a range, as in
// "c >= 'a' && c <= 'z'", become one. A longer chain of equalities becomes a switch.

package cfg

import (
	"slices"

	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

const (
	minChain = 4
	maxChain = 256
)

// A test is a branch that goes to inside if a value is in a range, and otherwise to outside.
type test struct {
	block           ir.Block
	value           ir.Value
	within          fold.Range
	inside, outside ir.Block
}

func (t test) inverse() test {
	t.within = t.within.Complement()
	t.inside, t.outside = t.outside, t.inside
	return t
}

// testIn has no value for any other terminator, or for a branch that the source calls predictable.
func (s *Simplifier) testIn(b ir.Block) test {
	f := s.f
	end := f.Terminator(b)
	if end.Op != ir.Branch || end.Odds() != 0 || end.Then() == end.Else() || f.Insts[end.A].Op != ir.ICmp {
		return test{}
	}
	value, within := fold.Tested(f, &f.Insts[end.A])
	if within.IsEmpty() || within.IsFull() {
		return test{}
	}
	t := test{b, value, within, end.Then(), end.Else()}
	if within.Span() != 0 && within.Complement().Span() == 0 {
		return t.inverse()
	}
	return t
}

// furtherTest is the test of the same value in a block that does nothing else, and has no other way in.
func (s *Simplifier) furtherTest(value ir.Value, b ir.Block) test {
	f := s.f
	code := f.BlockCode(b)
	isSum := len(code) == 3 && f.Insts[code[0]].Op == ir.Add
	if len(code) != 2 && !isSum || f.Terminator(b).Op != ir.Branch || f.Terminator(b).A != code[len(code)-2] {
		return test{}
	}
	if t := s.testIn(b); t.value == value && len(f.Graph().Preds(b)) == 1 {
		return t
	}
	return test{}
}

func (s *Simplifier) mergeTests() {
	for _, b := range s.f.Order {
		if t := s.testIn(b); t.value != 0 && !s.formSwitch(t) && !s.joinRanges(t) {
			s.joinRanges(t.inverse())
		}
	}
}

// joinRanges has the test inside the first do the work of both, if they have the same way out.
func (s *Simplifier) joinRanges(first test) bool {
	f := s.f
	second := s.furtherTest(first.value, first.inside)
	if second.inside == first.outside {
		second = second.inverse()
	}
	if second.value == 0 || second.outside != first.outside {
		return false
	}
	both, ok := first.within.Intersect(second.within)
	differs := func(phi ir.Value) bool {
		return f.Incoming(&f.Insts[phi], first.block) != f.Incoming(&f.Insts[phi], second.block)
	}
	if !ok || both.IsEmpty() || slices.ContainsFunc(f.Phis(first.outside), differs) {
		return false
	}
	inside, outside := second.inside, second.outside
	if both.Complement().Span() < both.Span() {
		both = both.Complement()
		inside, outside = outside, inside
	}
	_, isInRange := s.testRange(second.block, first.value, int64(both.First), both.Span())
	f.SetTerminator(second.block, ir.MakeBranch(isInRange, inside, outside))
	f.SetTerminator(first.block, ir.MakeJump(second.block))
	return true
}

// formSwitch leaves each further block of the chain as the way to its case, so that the phis there keep their inputs.
func (s *Simplifier) formSwitch(first test) bool {
	f := s.f
	s.chain = s.chain[:0]
	for t := first; t.value != 0 && t.within.Span() == 0; t = s.furtherTest(first.value, t.outside) {
		repeats := func(earlier test) bool { return earlier.within == t.within }
		if len(s.chain) == maxChain || slices.ContainsFunc(s.chain, repeats) {
			break
		}
		s.chain = append(s.chain, t)
	}
	if len(s.chain) < minChain || slices.ContainsFunc(s.chain[1:], s.isUsedElsewhere) {
		return false
	}
	last := s.chain[len(s.chain)-1]
	otherwise := f.SplitEdge(last.block, last.outside)
	start := ir.PoolIndex(len(f.Pool))
	for _, t := range s.chain {
		f.Pool = append(f.Pool, f.Const(f.TypeOf(t.value), t.within.First))
	}
	f.Pool = append(f.Pool, first.inside)
	for _, t := range s.chain[1:] {
		f.Pool = append(f.Pool, t.block)
		f.Remove(f.Terminator(t.block).A)
		f.SetTerminator(t.block, ir.MakeJump(t.inside))
	}
	f.Pool = append(f.Pool, otherwise)
	f.SetTerminator(first.block, ir.MakeSwitch(first.value, start, len(s.chain)))
	return true
}

// isUsedElsewhere reports whether the blocks below a further test may need anything that it computes.
func (s *Simplifier) isUsedElsewhere(t test) bool {
	code := s.f.BlockCode(t.block)
	return len(code) > 2 || s.f.Uses().Count(code[0]) > 1
}

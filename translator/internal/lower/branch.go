package lower

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file has the conditional branches of -O2. They carry odds, and leave the order of blocks to the
// layout pass. A condition made with "and" or "or" becomes a short-circuit chain of branches:
//
//	branch (a < b) | (c == d), L   =>   cmp a, b; jl L; cmp c, d; je L

// maxSplitDepth bounds how many branches one condition may become.
const maxSplitDepth = 3

func (b *Builder) branchWithOdds(in *ir.Inst) {
	var odds mir.Odds
	if in.Odds() != 0 {
		// This maps the IR's range to probabilities just short of zero and one.
		odds = mir.OddsOf((float32(in.Odds())-0.9)/(ir.MaxOdds-0.8)) | mir.Explicit
	}
	taken, other := in.Then(), in.Else()
	when := true
	if taken == b.edges.next {
		taken, other = other, taken
		when = false
		odds = odds.Inverse()
	}
	b.branchWhen(in.A, when, b.EdgeLabel(taken), odds, maxSplitDepth)
	b.endBlock(b.edgeTo(other))
}

// branchWhen branches to a label if the i1 v equals when. It looks through up to depth logical operations.
func (b *Builder) branchWhen(v ir.Value, when bool, label mir.LabelID, odds mir.Odds, depth int) {
	in := &b.F.Insts[v]
	op, x, y := b.logicalOp(in)
	switch {
	case depth <= 0:
		b.branchOnce(v, when, label, odds)
	case b.testsExtendedBool(in):
		b.branchWhen(b.F.Insts[x].A, when == (in.Pred() == ir.NE), label, odds, 0)
	case op == ir.Xor && b.IsConstant(y, 1):
		b.branchWhen(x, !when, label, odds, depth-1)
	case op != ir.And && op != ir.Or || !b.IsInEBB(v):
		b.branchOnce(v, when, label, odds)
	case (op == ir.Or) == when:
		// Either operand is enough to branch.
		first, second := splitOdds(odds)
		b.branchWhen(x, when, label, first, depth-1)
		b.branchWhen(y, when, label, second, depth-1)
	default:
		// It takes both.
		first, second := splitOdds(odds.Inverse())
		skip := b.Out.NewLabel()
		b.branchWhen(x, !when, skip, first, depth-1)
		b.branchWhen(y, when, label, second.Inverse(), depth-1)
		b.LocalLabel(skip)
	}
}

// testsExtendedBool reports whether an instruction compares a zero-extended i1 with zero, for equality or not.
func (b *Builder) testsExtendedBool(in *ir.Inst) bool {
	if in.Op != ir.ICmp || in.Pred() > ir.NE || !b.IsConstant(in.B, 0) {
		return false
	}
	operand := &b.F.Insts[in.A]
	return operand.Op == ir.ZExt && b.F.TypeOf(operand.A) == ir.I1
}

// branchOnce is branchWhen with a single branch.
func (b *Builder) branchOnce(v ir.Value, when bool, label mir.LabelID, odds mir.Odds) {
	in := &b.F.Insts[v]
	c := b.target.Test(v)
	guess := b.guessOdds(in)
	if !when {
		c = c.Inverse()
		guess = guess.Inverse()
	}
	if odds == 0 {
		odds = guess
	}
	b.BranchIf(c, label).SetOdds(odds)
}

// logicalOp is an instruction's operation and operands, with a select that stands for "and" or "or" read as that.
func (b *Builder) logicalOp(in *ir.Inst) (op ir.Op, x, y ir.Value) {
	switch {
	case in.Op == ir.Select && b.IsConstant(in.C, 0):
		return ir.And, in.A, in.B
	case in.Op == ir.Select && b.IsConstant(in.B, 1):
		return ir.Or, in.A, in.C
	}
	return in.Op, in.A, in.B
}

// A Chain is "First and Second", or "First or Second". Second compares integers of at least 32 bits.
type Chain struct {
	First  ir.Value
	Second *ir.Inst
	IsOr   bool
}

// MatchChain matches an i1 that a machine with conditional comparisons can test without a branch.
func (b *Builder) MatchChain(v ir.Value) (chain Chain, ok bool) {
	op, x, y := b.logicalOp(&b.F.Insts[v])
	if !b.Optimizes || op != ir.And && op != ir.Or || !b.IsInEBB(v) {
		return chain, false
	}
	first, second := &b.F.Insts[x], &b.F.Insts[y]
	// The first is a comparison too, which keeps a long chain from being repeated for each of its links.
	areComparisons := (first.Op == ir.ICmp || first.Op == ir.FCmp) && second.Op == ir.ICmp
	if !areComparisons || b.F.TypeOf(second.A).Bits() < 32 || !b.CanRecompare(y) {
		return chain, false
	}
	return Chain{First: x, Second: second, IsOr: op == ir.Or}, true
}

// splitOdds divides the odds of reaching a target equally between two branches in a row.
func splitOdds(odds mir.Odds) (first, second mir.Odds) {
	if odds == 0 {
		return 0, 0
	}
	half := odds.Probability() / 2
	return mir.OddsOf(half) | mir.Explicit, mir.OddsOf(half/(1-half)) | mir.Explicit
}

// guessOdds is the static heuristic for a comparison: values are seldom equal, negative or NaN.
func (b *Builder) guessOdds(in *ir.Inst) mir.Odds {
	const unlikely, rare = 3 * mir.Certain / 8, mir.Certain / 256
	if in.Op != ir.ICmp && in.Op != ir.FCmp || b.F.Insts[in.A].Op == ir.And {
		return 0
	}
	other := &b.F.Insts[in.B]
	isNearZero := other.Op == ir.Const && other.Signed() >= -1 && other.Signed() <= 1
	switch p := in.Pred(); {
	case p == ir.FOEQ, p == ir.EQ, p == ir.SLT && isNearZero:
		return unlikely
	case p == ir.FUNE, p == ir.NE, p == ir.SGT && isNearZero:
		return unlikely.Inverse()
	case p == ir.FUNO:
		return rare
	case p == ir.FORD:
		return rare.Inverse()
	}
	return 0
}

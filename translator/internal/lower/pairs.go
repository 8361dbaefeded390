package lower

import "example.com/sz/translator/internal/ir"

// This file recognizes the operations on two words that the legalizer has split.

// FindNearby looks for an operation on x and y among the values just before v in the current block. It
// returns zero if there is none.
func (b *Builder) FindNearby(v ir.Value, op ir.Op, x, y ir.Value) ir.Value {
	const window = 8
	for w := v - 1; w > 0 && w+window >= v; w-- {
		in := &b.F.Insts[w]
		if in.Op != op || !b.IsInBlock(w) {
			continue
		}
		if in.A == x && in.B == y || op != ir.Sub && in.A == y && in.B == x {
			return w
		}
	}
	return 0
}

// IsCarry reports whether v is the carry flag of a comparison as an integer, as between the words of a wide sum.
func (b *Builder) IsCarry(v ir.Value) bool {
	in := &b.F.Insts[v]
	if in.Op != ir.ZExt || !b.IsInEBB(v) {
		return false
	}
	test := &b.F.Insts[in.A]
	return test.Op == ir.ICmp && test.Pred() == ir.ULT && b.F.Insts[test.A].Op != ir.Const
}

// IsPairComparison matches the legalizer's ordering of two-word integers:
//
//	highA == highB ? lowA < lowB : highA < highB
func (b *Builder) IsPairComparison(in *ir.Inst) bool {
	if in.Op != ir.Select {
		return false
	}
	equal := &b.F.Insts[in.A]
	low, high := &b.F.Insts[in.B], &b.F.Insts[in.C]
	if equal.Op != ir.ICmp || low.Op != ir.ICmp || high.Op != ir.ICmp {
		return false
	}
	highsAreEqual := equal.Pred() == ir.EQ && equal.A == high.A && equal.B == high.B
	isOneOrdering := high.Pred() > ir.NE && low.Pred() == high.Pred().Unsigned()
	return highsAreEqual && isOneOrdering && b.F.TypeOf(low.A) == b.Word && b.F.TypeOf(high.A) == b.Word
}

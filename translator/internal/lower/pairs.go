package lower

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Some instructions have two results: a word and a carry, or the two words of a product. The IR computes each result
// with an operation of its own, which may stand anywhere in the block. This file finds them by their operands:
//
//	low = add a, b; c = icmp ult low, a; high = add (add x, y), (zext c)   =>   add a, b; adc x, y
//
// When the second result is selected, its instruction redefines the first too, for all later uses. That
// usually leaves the first's own code dead.

// siblings is a direct-mapped hash table of the differences and products of the current block, by their operands.
// It is filled on demand, since few blocks need it.
type siblings struct {
	table [64]ir.Value
	// entered counts the block's instructions that have been looked at.
	entered int
}

// FindSibling is an earlier Sub or Mul of x and y in the current block, or zero.
func (b *Builder) FindSibling(op ir.Op, x, y ir.Value) ir.Value {
	code := b.F.BlockCode(b.Block)
	selected := len(code) - len(b.Rest())
	for _, v := range code[b.siblings.entered:selected] {
		if in := &b.F.Insts[v]; in.Op == ir.Sub || in.Op == ir.Mul {
			*b.siblingEntry(in.Op, in.A, in.B) = v
		}
	}
	b.siblings.entered = selected
	// The entry may be left from another block or function.
	v := *b.siblingEntry(op, x, y)
	if int(v) >= len(b.Regs) || b.F.Insts[v].Op != op || !b.IsInBlock(v) {
		return 0
	}
	in := &b.F.Insts[v]
	if b.areSame(in.A, x) && b.areSame(in.B, y) || op == ir.Mul && b.areSame(in.A, y) && b.areSame(in.B, x) {
		return v
	}
	return 0
}

func (b *Builder) siblingEntry(op ir.Op, x, y ir.Value) *ir.Value {
	hash := uint32(op)
	for _, v := range [...]ir.Value{x, y} {
		if in := &b.F.Insts[v]; in.Op == ir.Const {
			hash += in.Bits32()
		} else {
			hash += uint32(v) * uint32(v)
		}
	}
	const goldenRatio = 0x9e3779b1
	return &b.siblings.table[hash*goldenRatio>>26]
}

// areSame reports whether two values are one, or equal constants.
func (b *Builder) areSame(x, y ir.Value) bool {
	return x == y || b.F.Insts[x].Op == ir.Const && b.F.Insts[x] == b.F.Insts[y]
}

// A Carry is the upper word of a sum or a difference: X and Y, and the carry or the borrow of the word below.
type Carry struct {
	// Y is zero if there is none.
	X, Y ir.Value
	// The carry is whether Lesser is below Greater, as unsigned numbers.
	Lesser, Greater ir.Value
	// Low is the Add or the Sub of words in the current block that has that carry, or zero.
	Low ir.Value
}

// MatchCarry matches an Add or a Sub that takes in a carry, in any order of its operands.
func (b *Builder) MatchCarry(in *ir.Inst) (c Carry, ok bool) {
	if !b.Optimizes || in.Op != ir.Add && in.Op != ir.Sub {
		return c, false
	}
	terms := [3]ir.Value{in.A, in.B}
	if inner := &b.F.Insts[in.A]; inner.Op == in.Op && b.IsInBlock(in.A) {
		terms = [3]ir.Value{inner.A, in.B, inner.B}
	} else if inner := &b.F.Insts[in.B]; in.Op == ir.Add && inner.Op == ir.Add && b.IsInBlock(in.B) {
		terms = [3]ir.Value{inner.A, in.A, inner.B}
	}
	switch {
	case b.isCarry(terms[1]):
	case b.isCarry(terms[2]):
		terms[1], terms[2] = terms[2], terms[1]
	case in.Op == ir.Add && b.isCarry(terms[0]):
		terms[0], terms[1] = terms[1], terms[0]
	default:
		return c, false
	}
	test := &b.F.Insts[b.F.Insts[terms[1]].A]
	c = Carry{X: terms[0], Y: terms[2], Lesser: test.A, Greater: test.B}
	if test.Pred() == ir.UGT {
		c.Lesser, c.Greater = test.B, test.A
	}
	switch sum := &b.F.Insts[c.Lesser]; {
	case sum.Type != b.Word:
	case sum.Op == ir.Add && (b.areSame(sum.A, c.Greater) || b.areSame(sum.B, c.Greater)) && b.IsInBlock(c.Lesser):
		c.Low = c.Lesser
	default:
		c.Low = b.FindSibling(ir.Sub, c.Lesser, c.Greater)
	}
	return c, true
}

// isCarry reports whether v is a strict unsigned comparison as an integer, whose lesser side is no constant.
func (b *Builder) isCarry(v ir.Value) bool {
	in := &b.F.Insts[v]
	if in.Op != ir.ZExt || !b.IsInEBB(v) || b.F.Insts[in.A].Op != ir.ICmp {
		return false
	}
	test := &b.F.Insts[in.A]
	return test.Pred() == ir.ULT && b.F.Insts[test.A].Op != ir.Const ||
		test.Pred() == ir.UGT && b.F.Insts[test.B].Op != ir.Const
}

// IsPairComparison matches the legalizer's ordering of two-word integers, at -O2 and in the current EBB:
//
//	highA == highB ? lowA < lowB : highA < highB
func (b *Builder) IsPairComparison(v ir.Value) bool {
	in := &b.F.Insts[v]
	if in.Op != ir.Select || !b.Optimizes || !b.IsInEBB(v) {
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

// PairOperands loads the words of a comparison that IsPairComparison, for a subtraction with a borrow. The flags of
// that tell only "less" from "greater or equal", so the other predicates swap their operands.
func (b *Builder) PairOperands(in *ir.Inst) (p ir.Pred, low, high [2]mir.Reg) {
	lowTest, highTest := &b.F.Insts[in.B], &b.F.Insts[in.C]
	p = highTest.Pred()
	low = [2]mir.Reg{b.Reg(lowTest.A), b.Reg(lowTest.B)}
	high = [2]mir.Reg{b.Reg(highTest.A), b.Reg(highTest.B)}
	if u := p.Unsigned(); u == ir.UGT || u == ir.ULE {
		return p.Swapped(), [2]mir.Reg{low[1], low[0]}, [2]mir.Reg{high[1], high[0]}
	}
	return p, low, high
}

package mips32

import (
	"math"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// The machine compares integers only for "less", into a register. A branch can also test two registers for equality,
// or one against zero. A conditional move tests only whether a register is zero. So each comparison becomes the
// cheapest of those that its user can take.

// A relation is "a p b". If b is zero, the constant n takes its place.
type relation struct {
	p    ir.Pred
	a, b mir.Reg
	n    int32
}

// relationOf gets the operands of an ICmp, extended to words.
func (s *selector) relationOf(in *ir.Inst) relation {
	p, a, b := s.ConstantLast(in.Pred(), in.A, in.B)
	r := relation{p: p, a: s.Extended(a, p.IsSigned(), wordBytes)}
	switch constant := &s.F.Insts[b]; {
	case constant.Op != ir.Const:
		r.b = s.Extended(b, p.IsSigned(), wordBytes)
	case p.IsSigned():
		r.n = int32(constant.Signed())
	default:
		r.n = int32(constant.Bits32())
	}
	return r
}

// A truth says that something holds if a register is not zero, or if it is.
type truth struct {
	r       mir.Reg
	ifIsSet bool
}

// truthOf computes a relation. For any but equality, the register is 0 or 1.
func (s *selector) truthOf(r relation) truth {
	if r.p <= ir.NE {
		return truth{s.difference(r), r.p == ir.NE}
	}
	less, lessImm := opSltu, opSltiu
	largest := int32(-1)
	if r.p.IsSigned() {
		less, lessImm = opSlt, opSlti
		largest = math.MaxInt32
	}
	p := r.p.Unsigned()
	if r.b == 0 && (p == ir.ULE || p == ir.UGT) && r.n != largest && fitsSigned(r.n+1) {
		return truth{s.withImm(lessImm, r.a, r.n+1), p == ir.ULE}
	}
	switch {
	case p == ir.ULE || p == ir.UGT:
		return truth{s.alu(less, s.second(r), r.a), p == ir.UGT}
	case r.b == 0 && fitsSigned(r.n):
		return truth{s.withImm(lessImm, r.a, r.n), p == ir.ULT}
	}
	return truth{s.alu(less, r.a, s.second(r)), p == ir.ULT}
}

// second is the register of a relation's second operand.
func (s *selector) second(r relation) mir.Reg {
	if r.b == 0 {
		return s.constant(r.n)
	}
	return r.b
}

// difference is zero just if a relation's operands are equal.
func (s *selector) difference(r relation) mir.Reg {
	switch {
	case r.b != 0:
		return s.alu(opXor, r.a, r.b)
	case fitsSigned(-r.n):
		return s.AddConstant(wordBytes, r.a, -int64(r.n))
	}
	return s.logic(opXor, r.a, uint32(r.n))
}

// Compare implements risc.Operations.
func (s *selector) Compare(in *ir.Inst) mir.Reg {
	if in.Op == ir.FCmp {
		return s.SetIf(s.compareFloats(in))
	}
	r := s.relationOf(in)
	if r.b == 0 && r.n == 0 && r.p == ir.SGT {
		return s.alu(opSlt, zeroReg, r.a)
	}
	switch t := s.truthOf(r); {
	case r.p == ir.EQ:
		return s.withImm(opSltiu, t.r, 1)
	case r.p == ir.NE:
		return s.alu(opSltu, zeroReg, t.r)
	case t.ifIsSet:
		return t.r
	default:
		return s.withImm(opXori, t.r, 1)
	}
}

// signConditions has the branches that compare with zero, by predicate from SGT on.
var signConditions = [...]condition{ifPositive, ifNotNegative, ifNegative, ifNotPositive}

// conditionOf is the branch for a relation.
func (s *selector) conditionOf(r relation) lower.Condition {
	switch isConstant := r.b == 0; {
	case r.p <= ir.NE:
		return lower.Condition{Code: ifEqual + condition(r.p-ir.EQ), A: r.a, B: s.second(r)}
	case isConstant && r.n == 0 && r.p.IsSigned():
		return lower.Condition{Code: signConditions[r.p-ir.SGT], A: r.a}
	case isConstant && r.n == -1 && r.p == ir.SGT:
		return lower.Condition{Code: ifNotNegative, A: r.a}
	case isConstant && r.n == 1 && r.p == ir.SLT:
		return lower.Condition{Code: ifNotPositive, A: r.a}
	}
	return s.truthOf(r).condition()
}

func (t truth) condition() lower.Condition {
	if t.ifIsSet {
		return lower.Condition{Code: ifNotEqual, A: t.r}
	}
	return lower.Condition{Code: ifEqual, A: t.r}
}

// Test implements lower.Branches.
func (s *selector) Test(v ir.Value) lower.Condition {
	switch in := &s.F.Insts[v]; {
	case in.Op == ir.ICmp && s.IsInEBB(v):
		return s.conditionOf(s.relationOf(in))
	case in.Op == ir.FCmp && s.IsInEBB(v):
		return lower.Condition{Code: s.compareFloats(in)}
	}
	return truth{s.Reg(v), true}.condition()
}

// CompareWith implements lower.Branches.
func (s *selector) CompareWith(p ir.Pred, _ uint8, r mir.Reg, n int64) lower.Condition {
	return s.conditionOf(relation{p: p, a: r, n: int32(n)})
}

// TestBit implements lower.Branches.
func (s *selector) TestBit(mask int64, index mir.Reg) lower.Condition {
	return truth{s.withImm(opAndi, s.alu(opSrlv, s.constant(int32(mask)), index), 1), true}.condition()
}

// TableEntry implements lower.Branches.
func (s *selector) TableEntry(table mir.LabelID, index mir.Reg) mir.Reg {
	s.HasCalls = true // the address of a label overwrites $ra
	base := s.FixedAddress(mir.Address{Mode: mir.AtLabel, Ref: mir.Ref(table)})
	return s.alu(opAddu, base, s.Load(ir.I32, mir.Based(s.AddIndex(mir.Indexed(base, index, 2))), false))
}

// JumpTo implements lower.Branches.
func (s *selector) JumpTo(address mir.Reg) { s.Effect(opJr, wordBytes, address, 0) }

// SetIf implements risc.Arithmetic, for the result of a comparison of floats.
func (s *selector) SetIf(c condition) mir.Reg {
	return s.alu(opMovf+mir.Op(c.Inverse()-ifFalse), s.constant(1), zeroReg)
}

// Choose implements risc.Operations. It overwrites one operand with the other, if the condition calls for that.
func (s *selector) Choose(in *ir.Inst) mir.Reg {
	if in.Type == ir.I1 && s.IsConstant(in.C, 0) {
		return s.alu(opAnd, s.Reg(in.A), s.Reg(in.B))
	}
	if in.Type == ir.I1 && s.IsConstant(in.B, 1) {
		return s.alu(opOr, s.Reg(in.A), s.Reg(in.C))
	}
	class, size := lower.ClassOf(in.Type), max(lower.SizeOf(in.Type), wordBytes)
	// A constant is the better one to overwrite, unless the zero register can stand for it.
	isZero := func(v ir.Value) bool { return class == mir.Integer && s.IsConstant(v, 0) }
	movesThen := !isZero(in.C) && (isZero(in.B) || s.F.Insts[in.B].Op != ir.Const)
	kept, moved := in.B, in.C
	if movesThen {
		kept, moved = moved, kept
	}
	// Materializing an operand may be a call, so they come before the comparison.
	old, replacement := s.Reg(kept), zeroReg
	if !isZero(moved) {
		replacement = s.Reg(moved)
	}
	op, t := s.moveFor(in.A)
	if t.ifIsSet == movesThen {
		op++
	}
	if class == mir.Float {
		op += opFmovz - opMovz
	}
	return s.Ternary(class, op, size, old, replacement, t.r)
}

// moveFor tests an i1 for a conditional move, and returns the one that moves if the truth's register or flag is clear.
func (s *selector) moveFor(v ir.Value) (mir.Op, truth) {
	switch in := &s.F.Insts[v]; {
	case in.Op == ir.ICmp && s.IsInEBB(v):
		return opMovz, s.truthOf(s.relationOf(in))
	case in.Op == ir.FCmp && s.IsInEBB(v):
		return opMovf, truth{ifIsSet: s.compareFloats(in) == ifTrue}
	}
	return opMovz, truth{s.Reg(v), true}
}

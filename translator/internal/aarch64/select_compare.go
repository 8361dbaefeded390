package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/risc"
)

// Compare implements risc.Operations.
func (s *selector) Compare(in *ir.Inst) mir.Reg {
	switch p := in.Pred(); {
	case in.Type.IsVector():
		return s.CompareLanes(&laneOps, p, risc.LaneBytes(in.Type), s.Reg(in.A), s.Reg(in.B))
	case nzcv.Decides(p):
		return s.SetIf(s.compare(in))
	case p == ir.FFalse:
		return s.IntConstant(0)
	case p == ir.FTrue:
		return s.IntConstant(1)
	}
	first, second := nzcv.Either(in.Pred())
	s.compare(in)
	return s.choose(opCsinc, 4, second.Inverse(), s.SetIf(first), zeroReg)
}

// choose is a if a condition holds, and otherwise what the operation makes of b.
func (s *selector) choose(op mir.Op, size uint8, c condition, a, b mir.Reg) mir.Reg {
	class := mir.Integer
	if op == opFcsel {
		class = mir.Float
	}
	in := s.Operation(class, op, size, a, b)
	in.SetCond(c)
	return in.Def
}

// SetIf implements risc.Arithmetic.
func (s *selector) SetIf(c condition) mir.Reg {
	return s.choose(opCsinc, 4, c.Inverse(), zeroReg, zeroReg)
}

// compare sets the flags for a comparison of scalars, and returns the condition under which it holds.
func (s *selector) compare(in *ir.Inst) condition {
	if in.Op == ir.ICmp {
		return s.compareInts(in.Pred(), in.A, in.B)
	}
	s.CompareFloats(in, opFcmp, opFcmpZero)
	return nzcv.For[in.Pred()]
}

func (s *selector) compareInts(p ir.Pred, a, b ir.Value) condition {
	p, a, b = s.ConstantLast(p, a, b)
	t := s.F.TypeOf(a)
	size := lower.ALUSize(t)
	constant := &s.F.Insts[b]
	if constant.Op != ir.Const {
		s.Effect(opCmp, size, s.Extended(a, p.IsSigned(), size), s.Extended(b, p.IsSigned(), size))
		return nzcv.For[p]
	}
	n := constant.Signed()
	if !p.IsSigned() && t.Bits() < 32 {
		n = int64(constant.Bits())
	}
	if mask, ok := s.AndMask(a); ok && n == 0 && p <= ir.NE && isLogicalImm(mask, size) {
		s.Effect(opTstImm, size, s.Reg(s.F.Insts[a].A), 0).SetImm64(int64(mask))
	} else {
		s.compareConstant(size, s.Extended(a, p.IsSigned(), size), n)
	}
	return nzcv.For[p]
}

func (s *selector) compareConstant(size uint8, r mir.Reg, n int64) {
	switch {
	case isArithmeticImm(n):
		s.Effect(opCmpImm, size, r, 0).SetImm(int32(n))
	case isArithmeticImm(-n):
		s.Effect(opCmnImm, size, r, 0).SetImm(int32(-n))
	default:
		s.Effect(opCmp, size, r, s.IntConstant(int64(uint64(n)&ir.LowBits(8*int(size)))))
	}
}

// checkOverflow repeats an operation to set the flags, and returns the condition under which it overflows.
func (s *selector) checkOverflow(in *ir.Inst) condition {
	size := lower.SizeOf(s.F.TypeOf(in.A))
	a, b := s.Reg(in.A), s.Reg(in.B)
	switch {
	case in.Op == ir.AddOverflows:
		s.Effect(opCmn, size, a, b)
	case in.Op == ir.SubOverflows:
		s.Effect(opCmp, size, a, b)
	case size == 4:
		product := s.ALU(opSmaddl, 8, a, b)
		s.Effect(opCmpExtended, 8, product, product).SetImm(extension(4, true))
		return nzcv.NotEqual
	default:
		withSignOfLow := s.Effect(opCmp, 8, s.ALU(opSmulh, 8, a, b), s.ALU(opMul, 8, a, b))
		withSignOfLow.SetImm(shiftedRightSigned)
		withSignOfLow.Scale = 63
		return nzcv.NotEqual
	}
	return nzcv.Overflow
}

// setsFlags reports whether testBool repeats the operation that defines an i1.
func (s *selector) setsFlags(v ir.Value) bool {
	switch in := &s.F.Insts[v]; in.Op {
	case ir.ICmp, ir.FCmp:
		return nzcv.Decides(in.Pred()) && s.CanRecompare(v)
	case ir.AddOverflows, ir.SubOverflows, ir.MulOverflows:
		return s.IsInEBB(v)
	}
	return false
}

// testBool sets the flags for an i1, and returns the condition under which it is true.
func (s *selector) testBool(v ir.Value) condition {
	in := &s.F.Insts[v]
	switch chain, isChain := s.MatchChain(v); {
	case isChain:
		return s.compareChain(chain)
	case s.IsPairComparison(v):
		p, low, high := s.PairOperands(in)
		s.Effect(opCmp, 8, low[0], low[1])
		s.Effect(opSbcs, 8, high[0], high[1])
		return nzcv.For[p]
	case !s.setsFlags(v):
		s.Effect(opCmpImm, 4, s.Reg(v), 0)
		return nzcv.NotEqual
	case in.Op == ir.ICmp || in.Op == ir.FCmp:
		return s.compare(in)
	default:
		return s.checkOverflow(in)
	}
}

// compareChain makes the second comparison only if the first leaves the outcome open, and else sets the flags to that.
func (s *selector) compareChain(chain lower.Chain) condition {
	second := chain.Second
	c := nzcv.For[second.Pred()]
	in := mir.Inst{Op: opCcmpImm, Size: lower.SizeOf(s.F.TypeOf(second.A)), Use: [3]mir.Reg{s.Reg(second.A)}}
	if imm, ok := s.Immediate(second.B); ok && uint32(imm) < 32 {
		in.SetImm(imm)
	} else {
		in.Op, in.Use[1] = opCcmp, s.Reg(second.B)
	}
	isOpen, outcome := s.testBool(chain.First), c.Inverse()
	if chain.IsOr {
		isOpen, outcome = isOpen.Inverse(), c
	}
	in.SetCond(isOpen)
	in.Scale = flagsFor[outcome]
	s.Emit(in)
	return c
}

// onBit is the condition that a bit of a register is set, or that it is not.
func onBit(isSet bool, r mir.Reg, bit int) lower.Condition {
	c := lower.Condition{Code: ifBitClear, Width: lower.Width{Size: 8, Bit: uint8(bit)}, A: r}
	if isSet {
		return c.Inverse()
	}
	return c
}

// Test implements lower.Branches.
func (s *selector) Test(v ir.Value) lower.Condition {
	if x, bit, isSet := s.MatchBitTest(v); x != 0 {
		return onBit(isSet, s.Reg(x), bit)
	}
	switch in := &s.F.Insts[v]; {
	case !s.setsFlags(v) && !s.IsPairComparison(v):
		return onBit(true, s.Reg(v), 0)
	case in.Op == ir.ICmp && in.Pred() <= ir.NE && s.IsConstant(in.B, 0):
		return s.CompareWith(in.Pred(), lower.ALUSize(s.F.TypeOf(in.A)), s.Extended(in.A, false, 4), 0)
	}
	return lower.Condition{Code: s.testBool(v)}
}

// CompareWith implements lower.Branches.
func (s *selector) CompareWith(p ir.Pred, size uint8, r mir.Reg, n int64) lower.Condition {
	if n == 0 && p <= ir.NE {
		return lower.Condition{Code: ifZero + condition(p-ir.EQ), Width: lower.Width{Size: size}, A: r}
	}
	s.compareConstant(size, r, n)
	return lower.Condition{Code: nzcv.For[p]}
}

// Rebase implements lower.Branches.
func (s *selector) Rebase(size uint8, r mir.Reg, lowest int64) mir.Reg {
	if lowest == 0 && size == 4 {
		return s.MoveField(4, r, risc.Field{Width: 32})
	}
	return s.AddConstant(size, r, -lowest)
}

// TestBit implements lower.Branches.
func (s *selector) TestBit(mask int64, index mir.Reg) lower.Condition {
	return onBit(true, s.ALU(opLsr, 8, s.IntConstant(mask), index), 0)
}

// TableEntry implements lower.Branches.
func (s *selector) TableEntry(table mir.LabelID, index mir.Reg) mir.Reg {
	base := s.FixedAddress(mir.Address{Mode: mir.AtLabel, Ref: mir.Ref(table)})
	entry := mir.Indexed(base, index, 2).Set(s.AddDef(mir.Integer, opLoadSigned8, 4)).Def
	return s.ALU(opAdd, 8, base, entry)
}

// JumpTo implements lower.Branches.
func (s *selector) JumpTo(address mir.Reg) { s.Effect(opBr, 8, address, 0) }

// Choose implements risc.Operations. It gets its operands first, since materializing one may clobber the flags.
func (s *selector) Choose(in *ir.Inst) mir.Reg {
	switch lower.ClassOf(in.Type) {
	case mir.Float:
		then, otherwise := s.Reg(in.B), s.Reg(in.C)
		return s.choose(opFcsel, max(risc.LaneBytes(in.Type), 4), s.testBool(in.A), then, otherwise)
	case mir.Vector:
		then, otherwise := s.Reg(in.B), s.Reg(in.C)
		mask := s.choose(opCsinv, 4, s.testBool(in.A).Inverse(), zeroReg, zeroReg)
		return s.Ternary(mir.Vector, opBsl, 1, s.Lanes(opDupInt, 4, mask, 0), then, otherwise)
	}
	size := lower.ALUSize(in.Type)
	first, second := in.B, in.C
	isSwapped := s.fromZero(second) == opCsel && s.fromZero(first) != opCsel
	if isSwapped {
		first, second = second, first
	}
	op := s.fromZero(second)
	a, b := s.regOrZero(first), zeroReg
	if op == opCsel {
		b = s.regOrZero(second)
	}
	c := s.testBool(in.A)
	if isSwapped {
		c = c.Inverse()
	}
	return s.choose(op, size, c, a, b)
}

// fromZero is the selection that makes v, if that is 1 or -1, from the zero register. Otherwise it is opCsel.
func (s *selector) fromZero(v ir.Value) mir.Op {
	switch n, ok := s.Immediate(v); {
	case ok && n == 1:
		return opCsinc
	case ok && n == -1:
		return opCsinv
	}
	return opCsel
}

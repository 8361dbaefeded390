package aarch64

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/risc"
)

func (s *selector) intOperation(in *ir.Inst) mir.Reg {
	size := lower.ALUSize(in.Type)
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		return s.arithmetic(in)
	case ir.Shl, ir.LShr, ir.AShr:
		return s.Shift(intOps[in.Op], in)
	case ir.RotateLeft, ir.RotateRight:
		return s.rotate(in)
	case ir.UDiv, ir.SDiv:
		return s.ALU(intOps[in.Op], size, s.Reg(in.A), s.Reg(in.B))
	case ir.UMulHigh, ir.SMulHigh:
		signed := in.Op == ir.SMulHigh
		if size == 8 {
			return s.ALU(risc.WithSign(opUmulh, signed), 8, s.Reg(in.A), s.Reg(in.B))
		}
		product := s.ALU(risc.WithSign(opUmaddl, signed), 8, s.Reg(in.A), s.Reg(in.B))
		return s.MoveField(8, product, risc.Field{From: 32, Width: 32})
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		picksFirst := [...]ir.Pred{ir.SLT, ir.SGT, ir.ULT, ir.UGT}[in.Op-ir.SMin]
		a, b := s.regOrZero(in.A), s.regOrZero(in.B)
		return s.choose(opCsel, size, s.compareInts(picksFirst, in.A, in.B), a, b)
	case ir.Abs:
		a := s.Reg(in.A)
		s.Effect(opCmpImm, size, a, 0)
		return s.choose(opCsneg, size, nzcv.Plus, a, a)
	case ir.LeadingZeros, ir.BitReverse:
		return s.ALU(intOps[in.Op], size, s.Reg(in.A), 0)
	case ir.TrailingZeros:
		return s.ALU(opClz, size, s.ALU(opRbit, size, s.Reg(in.A), 0), 0)
	case ir.ByteSwap:
		return s.ALU(opRev32+mir.Op(size/8), size, s.Reg(in.A), 0)
	case ir.PopCount:
		counts := s.Lanes(opCnt, 1, s.ToVector(mir.Vector, size, s.Reg(in.A)), 0)
		return s.FromVector(4, s.Lanes(opAddv, 1, counts, 0))
	}
	ir.FailInternal("no instruction for %v of %v", in.Op, in.Type)
	return 0
}

// withCarry selects adc or sbc, or returns zero. A subtraction clears the carry flag if it borrows, so the low words
// must have the operation of the high ones.
func (s *selector) withCarry(in *ir.Inst, c lower.Carry) mir.Reg {
	low := &s.F.Insts[c.Low]
	if (in.Op == ir.Add) != (low.Op == ir.Add) {
		return 0
	}
	x, y := s.regOrZero(c.X), zeroReg
	if c.Y != 0 {
		y = s.regOrZero(c.Y)
	}
	variant := mir.Op(in.Op - ir.Add)
	if c.Low == 0 {
		s.compareInts(ir.ULT, c.Lesser, c.Greater)
	} else {
		s.Regs[c.Low] = s.ALU(opAdds+variant, 8, s.Reg(low.A), s.Reg(low.B))
	}
	return s.ALU(opAdc+variant, lower.ALUSize(in.Type), x, y)
}

func (s *selector) arithmetic(in *ir.Inst) mir.Reg {
	if c, ok := s.MatchCarry(in); ok {
		if r := s.withCarry(in, c); r != 0 {
			return r
		}
	}
	op := intOps[in.Op]
	size := lower.ALUSize(in.Type)
	a, b := in.A, in.B
	if s.F.Insts[a].Op == ir.Const && in.Op != ir.Sub {
		a, b = b, a
	}
	switch constant := &s.F.Insts[b]; {
	case constant.Op != ir.Const:
		return s.ALU(op, size, s.regOrZero(a), s.Reg(b))
	case op == opAdd:
		return s.AddConstant(size, s.Reg(a), constant.Signed())
	case op == opSub:
		return s.AddConstant(size, s.Reg(a), -constant.Signed())
	case op == opMul:
		return s.multiply(size, s.Reg(a), constant.Bits())
	case in.Type != ir.I1 && op == opEor && constant.Signed() == -1:
		return s.ALU(opOrn, size, zeroReg, s.Reg(a))
	case in.Type != ir.I1 && !isLogicalImm(constant.Bits(), size) && isLogicalImm(uint64(constant.Signed()), size):
		return s.logic(op, size, s.Reg(a), uint64(constant.Signed())) // the bits above the type are free
	default:
		return s.logic(op, size, s.Reg(a), constant.Bits())
	}
}

// AddConstant implements risc.Arithmetic.
func (s *selector) AddConstant(size uint8, r mir.Reg, n int64) mir.Reg {
	op, magnitude := opAddImm, n
	if n < 0 {
		op, magnitude = opSubImm, -n
	}
	switch {
	case n == 0:
		return r
	case isArithmeticImm(magnitude):
		return s.WithImm(mir.Integer, op, size, r, 0, int32(magnitude))
	case size == 4:
		n = int64(uint32(n))
	}
	return s.ALU(opAdd, size, r, s.IntConstant(n))
}

// logic applies opAnd, opOrr or opEor to a constant.
func (s *selector) logic(op mir.Op, size uint8, r mir.Reg, n uint64) mir.Reg {
	n &= ir.LowBits(8 * int(size))
	if op == opAnd && n>>32 == 0 {
		size = 4 // which clears the upper half
	}
	switch {
	case op == opAnd && n != 0 && n&(n+1) == 0:
		return s.MoveField(size, r, risc.Field{Width: uint8(bits.Len64(n))})
	case isLogicalImm(n, size):
		in := s.Operation(mir.Integer, immediateForm(op), size, r, 0)
		in.SetImm64(int64(n))
		return in.Def
	}
	return s.ALU(op, size, r, s.IntConstant(int64(n)))
}

// And implements lower.Values.
func (s *selector) And(size uint8, r mir.Reg, mask int32) mir.Reg {
	return s.logic(opAnd, size, r, uint64(mask))
}

func (s *selector) multiply(size uint8, r mir.Reg, by uint64) mir.Reg {
	switch {
	case ir.IsPow2(by):
		return s.MoveField(size, r, risc.LeftBy(uint8(bits.TrailingZeros64(by)), size))
	case ir.IsPow2(by - 1):
		in := s.Operation(mir.Integer, opAdd, size, r, r)
		in.Scale = uint8(bits.TrailingZeros64(by - 1))
		return in.Def
	}
	return s.ALU(opMul, size, r, s.IntConstant(int64(by)))
}

// MoveField implements risc.Arithmetic.
func (s *selector) MoveField(size uint8, r mir.Reg, f risc.Field) mir.Reg {
	if !f.Signed && f.From+f.To == 0 && f.Width <= 32 {
		size = 4 // which clears the upper half
	}
	in := s.Operation(mir.Integer, opUbfm, size, r, 0)
	setField(in, f)
	return in.Def
}

func (s *selector) rotate(in *ir.Inst) mir.Reg {
	size := lower.SizeOf(in.Type)
	a := s.Reg(in.A)
	if n, isConstant := s.ConstantRotation(in); isConstant {
		return s.WithImm(mir.Integer, opExtr, size, a, a, n)
	}
	count := s.ShiftCount(in.B, in.Type.Bits())
	if in.Op == ir.RotateLeft {
		count = s.ALU(opSub, 4, zeroReg, count)
	}
	return s.ALU(opRor, size, a, count)
}

// ToVector implements risc.Arithmetic. It clears the rest of the register.
func (s *selector) ToVector(class mir.RegClass, size uint8, r mir.Reg) mir.Reg {
	return s.WithImm(class, opFmovIn, size, r, 0, int32(size))
}

// FromVector implements risc.Arithmetic.
func (s *selector) FromVector(size uint8, r mir.Reg) mir.Reg {
	return s.WithImm(mir.Integer, opFmovOut, size, r, 0, int32(size))
}

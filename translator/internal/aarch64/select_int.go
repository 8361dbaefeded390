package aarch64

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// intOps maps an IR operation to its instruction on registers.
var intOps = [...]mir.Op{
	ir.Add: opAdd, ir.Sub: opSub, ir.Mul: opMul, ir.UDiv: opUdiv, ir.SDiv: opSdiv,
	ir.And: opAnd, ir.Or: opOrr, ir.Xor: opEor, ir.Shl: opLsl, ir.LShr: opLsr, ir.AShr: opAsr,
	ir.RotateLeft: opRor, ir.RotateRight: opRor, ir.LeadingZeros: opClz, ir.BitReverse: opRbit,
}

func (s *selector) intOperation(in *ir.Inst) mir.Reg {
	size := lower.ALUSize(in.Type)
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		return s.arithmetic(in)
	case ir.Shl, ir.LShr, ir.AShr:
		return s.shift(in)
	case ir.RotateLeft, ir.RotateRight:
		return s.rotate(in)
	case ir.UDiv, ir.SDiv:
		return s.alu(intOps[in.Op], size, s.Reg(in.A), s.Reg(in.B))
	case ir.UMulHigh, ir.SMulHigh:
		signed := in.Op == ir.SMulHigh
		if size == 8 {
			return s.alu(withSign(opUmulh, signed), 8, s.Reg(in.A), s.Reg(in.B))
		}
		product := s.alu(withSign(opUmaddl, signed), 8, s.Reg(in.A), s.Reg(in.B))
		return s.moveField(8, product, field{from: 32, width: 32})
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		picksFirst := [...]ir.Pred{ir.SLT, ir.SGT, ir.ULT, ir.UGT}[in.Op-ir.SMin]
		a, b := s.regOrZero(in.A), s.regOrZero(in.B)
		return s.choose(opCsel, size, s.compareInts(picksFirst, in.A, in.B), a, b)
	case ir.Abs:
		a := s.Reg(in.A)
		s.effect(opCmpImm, size, a, 0)
		return s.choose(opCsneg, size, ifPlus, a, a)
	case ir.LeadingZeros, ir.BitReverse:
		return s.alu(intOps[in.Op], size, s.Reg(in.A), 0)
	case ir.TrailingZeros:
		return s.alu(opClz, size, s.alu(opRbit, size, s.Reg(in.A), 0), 0)
	case ir.ByteSwap:
		return s.alu(opRev32+mir.Op(size/8), size, s.Reg(in.A), 0)
	case ir.PopCount:
		counts := s.lanes(opCnt, 1, s.toVector(mir.Vector, size, s.Reg(in.A)), 0)
		return s.fromVector(4, s.lanes(opAddv, 1, counts, 0))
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
		s.Regs[c.Low] = s.alu(opAdds+variant, 8, s.Reg(low.A), s.Reg(low.B))
	}
	return s.alu(opAdc+variant, lower.ALUSize(in.Type), x, y)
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
		return s.alu(op, size, s.regOrZero(a), s.Reg(b))
	case op == opAdd:
		return s.addConstant(size, s.Reg(a), constant.Signed())
	case op == opSub:
		return s.addConstant(size, s.Reg(a), -constant.Signed())
	case op == opMul:
		return s.multiply(size, s.Reg(a), constant.Bits())
	case in.Type != ir.I1 && op == opEor && constant.Signed() == -1:
		return s.alu(opOrn, size, zeroReg, s.Reg(a))
	case in.Type != ir.I1 && !isLogicalImm(constant.Bits(), size) && isLogicalImm(uint64(constant.Signed()), size):
		return s.logic(op, size, s.Reg(a), uint64(constant.Signed())) // the bits above the type are free
	default:
		return s.logic(op, size, s.Reg(a), constant.Bits())
	}
}

// addConstant returns r itself if n is zero.
func (s *selector) addConstant(size uint8, r mir.Reg, n int64) mir.Reg {
	op, magnitude := opAddImm, n
	if n < 0 {
		op, magnitude = opSubImm, -n
	}
	switch {
	case n == 0:
		return r
	case isArithmeticImm(magnitude):
		return s.withImm(mir.Integer, op, size, r, 0, int32(magnitude))
	case size == 4:
		n = int64(uint32(n))
	}
	return s.alu(opAdd, size, r, s.intConstant(n))
}

// logic applies opAnd, opOrr or opEor to a constant.
func (s *selector) logic(op mir.Op, size uint8, r mir.Reg, n uint64) mir.Reg {
	n &= ir.LowBits(8 * int(size))
	if op == opAnd && n>>32 == 0 {
		size = 4 // which clears the upper half
	}
	switch {
	case op == opAnd && n != 0 && n&(n+1) == 0:
		return s.moveField(size, r, field{width: uint8(bits.Len64(n))})
	case isLogicalImm(n, size):
		in := s.operation(mir.Integer, immediateForm(op), size, r, 0)
		in.SetImm64(int64(n))
		return in.Def
	}
	return s.alu(op, size, r, s.intConstant(int64(n)))
}

// And implements lower.Values.
func (s *selector) And(size uint8, r mir.Reg, mask int32) mir.Reg {
	return s.logic(opAnd, size, r, uint64(mask))
}

func (s *selector) multiply(size uint8, r mir.Reg, by uint64) mir.Reg {
	switch {
	case ir.IsPow2(by):
		n := uint8(bits.TrailingZeros64(by))
		return s.moveField(size, r, field{to: n, width: 8*size - n})
	case ir.IsPow2(by - 1):
		in := s.operation(mir.Integer, opAdd, size, r, r)
		in.Scale = uint8(bits.TrailingZeros64(by - 1))
		return in.Def
	}
	return s.alu(opMul, size, r, s.intConstant(int64(by)))
}

func (s *selector) moveField(size uint8, r mir.Reg, f field) mir.Reg {
	in := s.operation(mir.Integer, opUbfm, size, r, 0)
	f.set(in)
	return in.Def
}

func (s *selector) shift(in *ir.Inst) mir.Reg {
	size, width := lower.ALUSize(in.Type), uint8(in.Type.Bits())
	count := &s.F.Insts[in.B]
	switch n := uint8(count.Bits32()) & (width - 1); {
	case count.Op == ir.Const && in.Op == ir.Shl:
		return s.moveField(size, s.Reg(in.A), field{to: n, width: 8*size - n})
	case count.Op == ir.Const:
		return s.moveField(size, s.Reg(in.A), field{from: n, width: width - n, signed: in.Op == ir.AShr})
	case in.Op == ir.Shl:
		return s.alu(opLsl, size, s.Reg(in.A), s.ShiftCount(in.B, int(width)))
	}
	return s.alu(intOps[in.Op], size, s.Extended(in.A, in.Op == ir.AShr, size), s.ShiftCount(in.B, int(width)))
}

func (s *selector) rotate(in *ir.Inst) mir.Reg {
	size := lower.SizeOf(in.Type)
	a := s.Reg(in.A)
	if count := &s.F.Insts[in.B]; count.Op == ir.Const {
		n := int32(count.Bits32())
		if in.Op == ir.RotateLeft {
			n = -n
		}
		return s.withImm(mir.Integer, opExtr, size, a, a, n&int32(8*size-1))
	}
	count := s.ShiftCount(in.B, in.Type.Bits())
	if in.Op == ir.RotateLeft {
		count = s.alu(opSub, 4, zeroReg, count)
	}
	return s.alu(opRor, size, a, count)
}

// Extended implements lower.Values.
func (s *selector) Extended(v ir.Value, signed bool, size uint8) mir.Reg {
	in := &s.F.Insts[v]
	switch {
	case lower.SizeOf(in.Type) >= size:
		return s.Reg(v)
	case in.Op == ir.Const && signed:
		return s.intConstant(in.Signed())
	case !signed && (in.Op == ir.Const || in.Op == ir.Load || in.Type == ir.I1 && size == 4):
		// These are zero-extended already.
		return s.Reg(v)
	case !signed:
		size = 4 // which clears the upper half
	}
	return s.moveField(size, s.Reg(v), field{width: uint8(in.Type.Bits()), signed: signed})
}

func (s *selector) intCast(in *ir.Inst) mir.Reg {
	switch {
	case in.Op != ir.Trunc:
		return s.Extended(in.A, in.Op == ir.SExt, lower.ALUSize(in.Type))
	case in.Type == ir.I1:
		return s.And(4, s.Reg(in.A), 1)
	}
	return s.Reg(in.A)
}

func (s *selector) bitcast(in *ir.Inst) mir.Reg {
	from := s.F.TypeOf(in.A)
	a := s.Reg(in.A)
	switch fromInt, toInt := lower.ClassOf(from) == mir.Integer, lower.ClassOf(in.Type) == mir.Integer; {
	case fromInt && !toInt:
		return s.toVector(mir.Float, lower.ALUSize(from), a)
	case toInt && !fromInt:
		return s.fromVector(lower.ALUSize(in.Type), a)
	}
	return a
}

// toVector moves 4 or 8 bytes into a vector register, and clears the rest of it.
func (s *selector) toVector(class mir.RegClass, size uint8, r mir.Reg) mir.Reg {
	return s.withImm(class, opFmovIn, size, r, 0, int32(size))
}

// fromVector moves the low 4 or 8 bytes of a vector register into a general one.
func (s *selector) fromVector(size uint8, r mir.Reg) mir.Reg {
	return s.withImm(mir.Integer, opFmovOut, size, r, 0, int32(size))
}

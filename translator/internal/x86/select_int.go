package x86

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// intOps gives the form with a register. The one with an immediate is the next.
var intOps = [...]mir.Op{
	ir.Add: opAdd, ir.Sub: opSub, ir.Mul: opImul, ir.And: opAnd, ir.Or: opOr, ir.Xor: opXor,
	ir.Shl: opShl, ir.LShr: opShr, ir.AShr: opSar, ir.RotateLeft: opRol, ir.RotateRight: opRor,
}

func (s *selector) intOperation(in *ir.Inst) mir.Reg {
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		return s.arithmetic(in)
	case ir.Shl, ir.LShr, ir.AShr, ir.RotateLeft, ir.RotateRight:
		return s.shift(in)
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		return s.divide(in)
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		a, b := s.reg(in.A), s.reg(in.B)
		s.setFlags(opCmp, sizeOf(in.Type), a, b)
		return s.moveIf([...]condition{ifGreater, ifLess, ifAbove, ifBelow}[in.Op-ir.SMin], in.Type, b, a)
	case ir.Abs:
		a, size := s.reg(in.A), sizeOf(in.Type)
		negated := s.apply(opNeg, size, a, 0)
		s.compareImmediate(size, a, 0)
		return s.moveIf(ifSign, in.Type, negated, a)
	case ir.LeadingZeros, ir.TrailingZeros:
		return s.countZeros(in)
	case ir.ByteSwap:
		return s.apply(opBswap, sizeOf(in.Type), s.reg(in.A), 0)
	}
	ir.FailInternal("no instruction for %v of %v", in.Op, in.Type)
	return 0
}

func (s *selector) arithmetic(in *ir.Inst) mir.Reg {
	op, size, a, b := intOps[in.Op], workSize(in.Type), in.A, in.B
	if s.f.Insts[a].Op == ir.Const && in.Op != ir.Sub {
		a, b = b, a
	}
	switch imm, ok := s.immediate(b); {
	case s.optimizes && (in.Op == ir.Add || in.Op == ir.Sub) && s.isCarry(b):
		return s.withCarry(in, a, b)
	case in.Op == ir.Sub && s.isConstant(a, 0):
		return s.apply(opNeg, size, s.reg(b), 0)
	case !ok && in.Op == ir.And && s.f.Insts[b].Op == ir.Const && s.f.Insts[b].Bits()>>32 == 0:
		// An operation on 32 bits clears the rest.
		if s.isConstant(b, 1<<32-1) {
			return s.apply(opLoad, 4, 0, s.reg(a))
		}
		return s.applyImm(opAndImm, 4, s.reg(a), int32(s.f.Insts[b].Bits32()))
	case !ok:
		return s.apply(op, size, s.reg(a), s.reg(b))
	case in.Op == ir.Mul:
		return s.multiply(size, s.reg(a), imm)
	case in.Op == ir.Xor && imm == -1:
		return s.apply(opNot, size, s.reg(a), 0)
	case in.Op == ir.And && (imm == 0xff || imm == 0xffff):
		return s.apply(opMovzx8+mir.Op(imm>>15), 4, 0, s.reg(a))
	case in.Op == ir.And && imm >= 0:
		return s.applyImm(opAndImm, 4, s.reg(a), imm)
	case in.Op == ir.Add:
		// lea leaves its operand alone, which spares a copy.
		return atRegister(s.reg(a)).plus(imm).set(s.result(mir.Integer, opLea, size)).Def
	default:
		return s.applyImm(op+1, size, s.reg(a), imm)
	}
}

func (s *selector) isConstant(v ir.Value, bits uint64) bool {
	return s.f.Insts[v].Op == ir.Const && s.f.Insts[v].Bits() == bits
}

// multiply uses up to two instructions of one cycle each, or else imul, which takes three.
func (s *selector) multiply(size uint8, a mir.Reg, by int32) mir.Reg {
	twos := bits.TrailingZeros32(uint32(by))
	switch odd := by >> twos; odd {
	case 3, 5, 9:
		a = atIndexed(a, a, uint8(bits.TrailingZeros32(uint32(odd-1)))).set(s.result(mir.Integer, opLea, size)).Def
	case 1:
	default:
		product := s.result(mir.Integer, opImulImm, size)
		product.Use[1] = a
		product.SetImm(by)
		return product.Def
	}
	if twos == 0 {
		return a
	}
	return s.applyImm(opShlImm, size, a, int32(twos))
}

// shiftCount leaves out what does not change the bits that a shift of 32 or 64 looks at.
func (s *selector) shiftCount(v ir.Value, width int) mir.Reg {
	for s.optimizes && width >= 32 && s.isRecent(v) {
		in := &s.f.Insts[v]
		keepsCount := in.Op == ir.And && s.f.Insts[in.B].Op == ir.Const && int(^s.f.Insts[in.B].Bits32())&(width-1) == 0
		if in.Op != ir.ZExt && !keepsCount {
			break
		}
		v = in.A
	}
	return s.reg(v)
}

func (s *selector) shift(in *ir.Inst) mir.Reg {
	op, size, a := intOps[in.Op], sizeOf(in.Type), s.reg(in.A)
	if in.Op == ir.Shl {
		size = workSize(in.Type)
	}
	if count := &s.f.Insts[in.B]; count.Op == ir.Const {
		return s.applyImm(op+1, size, a, int32(count.Bits32())&int32(in.Type.Bits()-1))
	}
	return s.shiftBy(op, size, a, s.shiftCount(in.B, in.Type.Bits()))
}

func (s *selector) shiftBy(op mir.Op, size uint8, a, count mir.Reg) mir.Reg {
	s.copyTo(rcx, count)
	result := s.out.NewReg(mir.Integer)
	s.constrained(mir.Inst{Op: op, Size: size, Def: result, Use: [3]mir.Reg{a}}, rcx.Bit(), 0, 0)
	return result
}

func (s *selector) divide(in *ir.Inst) mir.Reg {
	signed, size := in.Op == ir.SDiv || in.Op == ir.SRem, workSize(in.Type)
	if divisor := &s.f.Insts[in.B]; in.Op == ir.UDiv && divisor.Op == ir.Const && ir.IsPow2(divisor.Bits()) {
		return s.applyImm(opShrImm, sizeOf(in.Type), s.reg(in.A), int32(bits.TrailingZeros64(divisor.Bits())))
	}
	a, b := s.extended(in.A, signed, size), s.extended(in.B, signed, size)
	op, both := opIdiv, mir.SetOf(rax, rdx)
	s.copyTo(rax, a)
	switch {
	case !signed:
		op = opDiv
		s.emit(mir.Inst{Op: opMovImm, Size: 4, Def: rdx})
	case size == 8:
		s.constrained(mir.Inst{Op: opCqo}, 0, rdx.Bit(), 0)
	default:
		s.constrained(mir.Inst{Op: opCdq}, 0, rdx.Bit(), 0)
	}
	result := rax
	if in.Op == ir.URem || in.Op == ir.SRem {
		result = rdx
	}
	s.constrained(mir.Inst{Op: op, Size: size, Use: [3]mir.Reg{1: b}}, both, result.Bit(), both)
	return s.copyFrom(result, mir.Integer)
}

// countZeros scans for a bit, and puts in the answer for zero, which the scan leaves undefined.
func (s *selector) countZeros(in *ir.Inst) mir.Reg {
	a, size, width := s.reg(in.A), sizeOf(in.Type), in.Type.Bits()
	op, forZero := opBsf, width
	if in.Op == ir.LeadingZeros {
		op, forZero = opBsr, 2*width-1
	}
	if op == opBsf && in.Flags&ir.ZeroIsPoison != 0 {
		op = opTzcnt
	}
	position := s.apply(op, size, 0, a)
	if in.Flags&ir.ZeroIsPoison == 0 {
		position = s.moveIf(ifEqual, in.Type, s.integer(int64(forZero)), position)
	}
	if in.Op == ir.LeadingZeros {
		return s.applyImm(opXorImm, size, position, int32(width-1))
	}
	return position
}

// extended gives v with defined bits up to a size of 4 or 8 bytes.
func (s *selector) extended(v ir.Value, signed bool, size uint8) mir.Reg {
	in := &s.f.Insts[v]
	switch {
	case sizeOf(in.Type) >= size:
		return s.reg(v)
	case in.Op == ir.Const && signed:
		return s.integer(in.Signed())
	case in.Op == ir.Const, in.Op == ir.Load && !signed:
		// Loads clear the rest of the register.
		return s.reg(v)
	case in.Type == ir.I1 && signed:
		return s.apply(opNeg, size, s.apply(opMovzx8, 4, 0, s.reg(v)), 0)
	case signed:
		return s.apply([...]mir.Op{1: opMovsx8, 2: opMovsx16, 4: opMovsx32}[sizeOf(in.Type)], size, 0, s.reg(v))
	}
	return s.apply([...]mir.Op{1: opMovzx8, 2: opMovzx16, 4: opLoad}[sizeOf(in.Type)], 4, 0, s.reg(v))
}

func (s *selector) resize(in *ir.Inst) mir.Reg {
	switch {
	case in.Op != ir.Trunc:
		return s.extended(in.A, in.Op == ir.SExt, workSize(in.Type))
	case in.Type == ir.I1:
		return s.applyImm(opAndImm, 4, s.reg(in.A), 1)
	}
	return s.reg(in.A)
}

func (s *selector) bitcast(in *ir.Inst) mir.Reg {
	from, a := s.f.TypeOf(in.A), s.reg(in.A)
	switch fromInt, toInt := classOf(from) == mir.Integer, classOf(in.Type) == mir.Integer; {
	case fromInt && !toInt:
		return s.toSSE(a, from, mir.Float)
	case toInt && !fromInt:
		return s.fromSSE(a, in.Type)
	}
	return a
}

// toSSE moves 4 or 8 bytes into an SSE register, and clears the rest of it.
func (s *selector) toSSE(r mir.Reg, t ir.Type, class mir.RegClass) mir.Reg {
	op := opMovdIn
	if t == ir.I64 {
		op = opMovqIn
	}
	return s.define(class, mir.Inst{Op: op, Use: [3]mir.Reg{1: r}})
}

func (s *selector) fromSSE(r mir.Reg, t ir.Type) mir.Reg {
	if t == ir.I64 {
		return s.apply(opMovqOut, 0, r, 0)
	}
	return s.apply(opMovdOut, 0, r, 0)
}

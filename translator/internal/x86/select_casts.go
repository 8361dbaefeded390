package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// Extended implements lower.Values.
func (s *selector) Extended(v ir.Value, signed bool, size uint8) mir.Reg {
	in := &s.F.Insts[v]
	from := lower.SizeOf(in.Type)
	switch {
	case from >= size:
		return s.Reg(v)
	case in.Op == ir.Const && signed:
		return s.intConstant(in.Signed())
	case in.Op == ir.Const, !signed && (in.Op == ir.Load || s.isAllSignBits(in)):
		// Constants, loads and the bits of a mask are zero-extended already.
		return s.Reg(v)
	case in.Type == ir.I1 && signed:
		bit := s.alu(opMovzx8, 4, 0, s.Reg(v))
		return s.alu(opNeg, size, bit, 0)
	case signed:
		return s.alu(signExtensions[from], size, 0, s.Reg(v))
	}
	return s.alu(zeroExtensions[from], 4, 0, s.Reg(v))
}

// The extensions, indexed by the size of their source.
var (
	signExtensions = [...]mir.Op{1: opMovsx8, 2: opMovsx16, 4: opMovsx32}
	zeroExtensions = [...]mir.Op{1: opMovzx8, 2: opMovzx16, 4: opLoad}
)

func (s *selector) intCast(in *ir.Inst) mir.Reg {
	switch {
	case in.Type.IsVector():
		return s.extendLanes(in)
	case in.Op != ir.Trunc:
		return s.Extended(in.A, in.Op == ir.SExt, lower.ALUSize(in.Type))
	case in.Type == ir.I1:
		return s.aluImm(opAndImm, 4, s.Reg(in.A), 1)
	}
	return s.Reg(in.A)
}

func (s *selector) bitcast(in *ir.Inst) mir.Reg {
	from := s.F.TypeOf(in.A)
	a := s.Reg(in.A)
	switch fromInt, toInt := lower.ClassOf(from) == mir.Integer, lower.ClassOf(in.Type) == mir.Integer; {
	case (from == ir.F80) != (in.Type == ir.F80):
		return s.bitcastX87(a, from, in.Type)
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
	return s.EmitDef(class, mir.Inst{Op: op, Use: [3]mir.Reg{1: r}})
}

// fromSSE moves the low 4 or 8 bytes of an SSE register into a general one.
func (s *selector) fromSSE(r mir.Reg, t ir.Type) mir.Reg {
	if t == ir.I64 {
		return s.alu(opMovqOut, 0, r, 0)
	}
	return s.alu(opMovdOut, 0, r, 0)
}

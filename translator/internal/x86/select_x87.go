package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The x87 unit does the arithmetic on x86_fp80, and holds float results on x86-32. No value stays on its
// stack: each operation pushes its operands and pops its result, by way of scratch memory.

// isX87Type reports whether the x87 stack can hold a float of this type.
func isX87Type(t ir.Type) bool { return t == ir.F32 || t == ir.F64 || t == ir.F80 }

func (s *selector) x87Operation(in *ir.Inst, a mir.Reg) mir.Reg {
	op := opFsqrt
	s.pushX87(a, ir.F80)
	if in.Op != ir.Sqrt {
		s.pushX87(s.Reg(in.B), ir.F80)
		op = opFadd + mir.Op(in.Op-ir.FAdd)
	}
	s.Emit(mir.Inst{Op: op})
	return s.popX87(ir.F80)
}

// x87Variant is the distance from opFlds or opFstps to the form for a type.
func x87Variant(t ir.Type) mir.Op {
	switch t {
	case ir.F80:
		return 2
	case ir.I32:
		return 3
	case ir.I64:
		return 4
	}
	return floatVariant(t)
}

func (s *selector) pushX87(r mir.Reg, t ir.Type) {
	if t == ir.F80 {
		s.StoreReg(ir.V2I64, r, s.ScratchMemory())
	} else {
		s.StoreReg(t, r, s.ScratchMemory())
	}
	s.Emit(s.ScratchMemory().Into(opFlds+x87Variant(t), 0))
}

func (s *selector) popX87(t ir.Type) mir.Reg {
	s.Emit(s.ScratchMemory().Into(opFstps+x87Variant(t), 0))
	return s.Load(t, s.ScratchMemory(), false)
}

// x87Control stores the x87 control word, and returns its address and its value.
func (s *selector) x87Control() (mir.Address, mir.Reg) {
	saved := s.ScratchMemory().Plus(16)
	s.Emit(saved.Into(opFnstcw, 0))
	return saved, s.Load(ir.I16, saved, false)
}

// truncateX87 converts to an integer, with the rounding mode set to "toward zero" meanwhile.
func (s *selector) truncateX87(a mir.Reg, to ir.Type) mir.Reg {
	const towardsZero = 0xc00
	s.pushX87(a, ir.F80)
	saved, control := s.x87Control()
	truncating := s.aluImm(opOrImm, 4, control, towardsZero)
	temporary := saved.Plus(2)
	s.StoreReg(ir.I16, truncating, temporary)
	s.Emit(temporary.Into(opFldcw, 0))
	result := s.popX87(to)
	s.Emit(saved.Into(opFldcw, 0))
	return result
}

// roundingMode maps the rounding control field, bits 10 and 11 of the control word, to C's FLT_ROUNDS.
// The field indexes a constant of four 2-bit entries.
func (s *selector) roundingMode() mir.Reg {
	const table = 1 | 3<<2 | 2<<4 | 0<<6
	_, control := s.x87Control()
	shifted := s.aluImm(opShrImm, 4, control, 9)
	position := s.aluImm(opAndImm, 4, shifted, 6)
	entry := s.shiftBy(opShr, 4, s.intConstant(table), position)
	return s.aluImm(opAndImm, 4, entry, 3)
}

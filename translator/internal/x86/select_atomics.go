package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// exchange emits an xchg or an xadd, and returns the old value of the memory.
func (s *selector) exchange(op mir.Op, t ir.Type, r mir.Reg, at mir.Address) mir.Reg {
	return s.EmitDef(mir.Integer, at.With(op, lower.SizeOf(t), r))
}

func (s *selector) atomicRMW(in *ir.Inst) mir.Reg {
	op := opXadd
	operand := s.Reg(in.B)
	switch in.RMW() {
	case ir.RMWExchange:
		op = opXchg
	case ir.RMWSub:
		operand = s.alu(opNeg, lower.ALUSize(in.Type), operand, 0)
	}
	return s.exchange(op, in.Type, operand, s.Address(in.A))
}

func (s *selector) compareSwap(in *ir.Inst) mir.Reg {
	at := s.Address(in.A)
	expected, replacement := s.Reg(in.B), s.Reg(in.C)
	s.CopyTo(rax, expected)
	s.EmitConstrained(at.With(opCmpxchg, lower.SizeOf(in.Type), replacement), rax.Bit(), rax.Bit(), 0)
	return s.CopyFrom(rax, mir.Integer)
}

// compareSwapPair is cmpxchg8b or cmpxchg16b, which expects rdx:rax and stores rcx:rbx.
func (s *selector) compareSwapPair(args []ir.Value) {
	at := s.Address(args[0])
	physical := [...]mir.Reg{rax, rdx, rbx, rcx}
	var words [len(physical)]mir.Reg
	for i := range words {
		words[i] = s.Reg(args[1+i])
	}
	for i, r := range physical {
		s.CopyTo(r, words[i])
	}
	s.EmitConstrained(at.Into(opCmpxchgPair, s.wordBytes), mir.SetOf(physical[:]...), mir.SetOf(rax, rdx), 0)
	s.Regs[s.Rest()[0]] = s.CopyFrom(rax, mir.Integer)
	s.Regs[s.Rest()[1]] = s.CopyFrom(rdx, mir.Integer)
}

// fence needs an instruction only to keep a store before a later load, which the strongest ordering asks for.
func (s *selector) fence(in *ir.Inst) {
	if in.Flags.Ordering() == ir.SeqCst && in.Flags&ir.SingleThread == 0 {
		s.Emit(mir.Inst{Op: opMfence})
	}
}

package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// exchange emits an xchg or an xadd, and returns the old value of the memory.
func (s *selector) exchange(op mir.Op, t ir.Type, r mir.Reg, at address) mir.Reg {
	return s.emitDef(mir.Integer, at.with(op, sizeOf(t), r))
}

func (s *selector) atomicRMW(in *ir.Inst) mir.Reg {
	op := opXadd
	operand := s.reg(in.B)
	switch in.RMW() {
	case ir.RMWExchange:
		op = opXchg
	case ir.RMWSub:
		operand = s.alu(opNeg, aluSize(in.Type), operand, 0)
	}
	return s.exchange(op, in.Type, operand, s.address(in.A))
}

func (s *selector) compareSwap(in *ir.Inst) mir.Reg {
	at := s.address(in.A)
	expected, replacement := s.reg(in.B), s.reg(in.C)
	s.copyTo(rax, expected)
	s.emitConstrained(at.with(opCmpxchg, sizeOf(in.Type), replacement), rax.Bit(), rax.Bit(), 0)
	return s.copyFrom(rax, mir.Integer)
}

// compareSwapPair is cmpxchg8b or cmpxchg16b, which expects rdx:rax and stores rcx:rbx.
func (s *selector) compareSwapPair(args []ir.Value) {
	at := s.address(args[0])
	physical := [...]mir.Reg{rax, rdx, rbx, rcx}
	var words [len(physical)]mir.Reg
	for i := range words {
		words[i] = s.reg(args[1+i])
	}
	for i, r := range physical {
		s.copyTo(r, words[i])
	}
	s.emitConstrained(at.into(opCmpxchgPair, s.wordBytes), mir.SetOf(physical[:]...), mir.SetOf(rax, rdx), 0)
	s.regs[s.rest[0]] = s.copyFrom(rax, mir.Integer)
	s.regs[s.rest[1]] = s.copyFrom(rdx, mir.Integer)
}

// fence needs an instruction only to keep a store before a later load, which the strongest ordering asks for.
func (s *selector) fence(in *ir.Inst) {
	if in.Flags.Ordering() == ir.SeqCst && in.Flags&ir.SingleThread == 0 {
		s.emit(mir.Inst{Op: opMfence})
	}
}

package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// systemIntrinsic selects the shapes that read or change the processor's state.
func (s *selector) systemIntrinsic(c *intrinsicCall) mir.Reg {
	in := mir.Inst{Op: c.op}
	switch c.shape {
	case clearsVectors:
		s.EmitConstrained(in, 0, 0, s.vectors)
	case readsCounter:
		return s.readCounter(c.op, 0)
	case readsRegister:
		return s.readCounter(c.op, s.copyArguments(c.args, rcx))
	case readsCounterAndID:
		s.readCounterAndID(c.op)
	case random:
		number := s.alu(c.op, max(lower.SizeOf(s.F.TypeOf(s.Rest()[0])), 2), 0, 0)
		s.Regs[s.Rest()[0]], s.Regs[s.Rest()[1]] = number, s.alu(opMovzx8, 4, 0, s.setcc(ifBelow))
	case withStateMask:
		in = s.Address(c.args[0]).Into(c.op, 0)
		s.EmitConstrained(in, s.copyArguments(c.args[1:], rdx, rax), 0, 0)
	case monitors:
		s.EmitConstrained(in, s.copyArguments([]ir.Value{c.args[0], c.args[2], c.args[1]}, rax, rdx, rcx), 0, 0)
	case waits:
		s.EmitConstrained(in, s.copyArguments([]ir.Value{c.args[1], c.args[0]}, rax, rcx), 0, 0)
	}
	return 0
}

// readCounterAndID is rdtscp. On x86-32 the legalizer expects the counter in an SSE register.
func (s *selector) readCounterAndID(op mir.Op) {
	s.EmitConstrained(mir.Inst{Op: op}, 0, mir.SetOf(rax, rcx, rdx), 0)
	s.Regs[s.Rest()[1]] = s.CopyFrom(rcx, mir.Integer)
	low, high := s.CopyFrom(rax, mir.Integer), s.CopyFrom(rdx, mir.Integer)
	if s.is32 {
		s.Regs[s.Rest()[0]] = s.sse(opPunpckldq, s.toSSE(low, ir.I32, mir.Vector), s.toSSE(high, ir.I32, mir.Vector))
	} else {
		s.Regs[s.Rest()[0]] = s.alu(opOr, 8, low, s.aluImm(opShlImm, 8, high, 32))
	}
}

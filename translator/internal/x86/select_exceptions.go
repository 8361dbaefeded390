package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The unwinder enters a landing pad with the exception in rax and the type selector in rdx. If the pad has
// phis, each edge gets a stub for the unwinder to enter, and the stub passes those two values on like phis.

// enterPad copies the unwinder's two values out of their registers.
func (s *selector) enterPad() (exception, selector mir.Reg) {
	s.emitConstrained(mir.Inst{Op: mir.LiveIn}, 0, mir.SetOf(rax, rdx), 0)
	return s.copyFrom(rax, mir.Integer), s.copyFrom(rdx, mir.Integer)
}

// padRegisters returns a landing pad's blockInfo, with the registers that its stubs define.
func (s *selector) padRegisters(pad ir.Block) *blockInfo {
	info := &s.edges.blocks[pad]
	if info.exception == 0 {
		info.exception, info.selector = s.out.NewReg(mir.Integer), s.out.NewReg(mir.Integer)
	}
	return info
}

func (s *selector) landingPad() {
	exception, selector := s.rest[0], s.rest[1]
	if s.edges.blocks[s.block].hasPhis {
		pad := s.padRegisters(s.block)
		s.regs[exception], s.regs[selector] = pad.exception, pad.selector
	} else {
		s.regs[exception], s.regs[selector] = s.enterPad()
	}
}

// callSite ties the call just emitted to the landing pad of its block.
func (s *selector) callSite() {
	end := s.f.Terminator(s.block)
	if end.Op != ir.InvokeJump {
		ir.FailInternal("a call that unwinds is apart from its landing pad")
	}
	action := s.padAction(end.UnwindTarget())
	s.findEdgeInputs()
	label := s.edgeLabel(end.UnwindTarget(), landingStub)
	site := s.out.Add(opCallSite, 0)
	site.SetLabel(label)
	site.SetAction(action)
}

// padAction is a landing pad's action in the exception table. The first call enters it there.
func (s *selector) padAction(pad ir.Block) uint32 {
	info := &s.edges.blocks[pad]
	for i := 0; !info.hasAction; i++ {
		if in := &s.f.Insts[s.f.BlockCode(pad)[i]]; in.Op == ir.LandingPad {
			info.action = s.exceptions.AddPad(s.f, in)
			info.hasAction = true
		}
	}
	return info.action
}

package lower

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The unwinder enters a landing pad with the exception and the type selector in fixed registers. If the pad has
// phis, each edge gets a stub for the unwinder to enter, and the stub passes those two values on like phis.

// enterPad copies the unwinder's two values out of their registers.
func (b *Builder) enterPad() (exception, selector mir.Reg) {
	b.EmitConstrained(mir.Inst{Op: mir.LiveIn}, 0, mir.SetOf(b.ExceptionReg, b.SelectorReg), 0)
	return b.CopyFrom(b.ExceptionReg, mir.Integer), b.CopyFrom(b.SelectorReg, mir.Integer)
}

// padRegisters returns a landing pad's blockInfo, with the registers that its stubs define.
func (b *Builder) padRegisters(pad ir.Block) *blockInfo {
	info := &b.edges.blocks[pad]
	if info.exception == 0 {
		info.exception, info.selector = b.Out.NewReg(mir.Integer), b.Out.NewReg(mir.Integer)
	}
	return info
}

func (b *Builder) landingPad() {
	exception, selector := b.Rest()[0], b.Rest()[1]
	if b.edges.blocks[b.Block].hasPhis {
		pad := b.padRegisters(b.Block)
		b.Regs[exception], b.Regs[selector] = pad.exception, pad.selector
	} else {
		b.Regs[exception], b.Regs[selector] = b.enterPad()
	}
}

// CallSite ties the call just emitted to the landing pad of its block.
func (b *Builder) CallSite() {
	end := b.F.Terminator(b.Block)
	if end.Op != ir.InvokeJump {
		ir.FailInternal("a call that unwinds is apart from its landing pad")
	}
	action := b.padAction(end.UnwindTarget())
	b.FindEdgeInputs()
	label := b.labelFor(end.UnwindTarget(), landingStub)
	site := b.Out.Add(b.CallSiteOp, 0)
	site.SetLabel(label)
	site.SetAction(action)
}

// padAction is a landing pad's action in the exception table. The first call enters it there.
func (b *Builder) padAction(pad ir.Block) uint32 {
	info := &b.edges.blocks[pad]
	for i := 0; !info.hasAction; i++ {
		if in := &b.F.Insts[b.F.BlockCode(pad)[i]]; in.Op == ir.LandingPad {
			info.action = b.Handlers.AddPad(b.F, in)
			info.hasAction = true
		}
	}
	return info.action
}

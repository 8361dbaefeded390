package inlineasm

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// Emit emits the statement, as an operation of the target with this text, once the target has queued its inputs
// with PassIn. defs is the registers of its outputs. copyOutputs gives them to the results, and runs once for each
// way out.
func (st *Statement) Emit(op mir.Op, text string, defs mir.RegSet, copyOutputs func()) {
	b := st.builder
	uses := b.CopyToLocations()
	in := mir.Inst{Op: op}
	in.SetSnippet(len(b.SnippetTexts))
	b.SnippetTexts = append(b.SnippetTexts, text)
	b.HasCalls = true
	b.EmitConstrained(in, uses, defs, st.Clobbers)
	if st.unwinds {
		b.CallSite()
	} else if len(b.Out.TableLabels) > st.firstLabel {
		b.BranchTargets(st.firstLabel)
	}
	copyOutputs()
	if len(st.exits) > 0 {
		st.emitExits(defs, copyOutputs)
	}
}

// MayJump reports whether control may leave the statement by a label or by unwinding.
func (st *Statement) MayJump() bool {
	return st.unwinds || len(st.builder.Out.TableLabels) > st.firstLabel
}

// StoreTied copies an input to the memory of the output that it is tied to.
func (o *Operand) StoreTied(b *lower.Builder, memory lower.Memory) {
	if o.IsIndirect {
		if o.Value != o.Tie.Value {
			memory.CopyMemory(memory.Address(o.Tie.Value), memory.Address(o.Value), min(o.Size, o.Tie.Size))
		}
		return
	}
	// The output may be narrower than the input.
	t := o.Type
	if lower.ClassOf(t) == mir.Integer && lower.ClassOf(o.Tie.Type) == mir.Integer {
		t = o.Tie.Type
	}
	memory.StoreReg(t, b.Reg(o.Value), memory.Address(o.Tie.Value))
}

// An exit is a jump out of an asm goto that has outputs. It goes to label, where the outputs are copied
// from their registers, and from there on to edge.
type exit struct{ label, edge mir.LabelID }

// emitExits treats the outputs of an asm goto like phis: every way out moves them to the same registers.
func (st *Statement) emitExits(defs mir.RegSet, copyOutputs func()) {
	b := st.builder
	results := st.results
	for _, v := range b.Rest()[:len(b.Rest())-1] {
		if b.F.Insts[v].Op != ir.Result {
			ir.FailUnsupported("an output of asm goto that does not fill a register")
		}
	}
	out := b.Out
	first := mir.Reg(len(out.Classes))
	for _, v := range results {
		out.NewReg(lower.ClassOf(b.F.TypeOf(v)))
	}
	leave := func(label mir.LabelID) {
		e := b.NewEdge(label)
		for i, v := range results {
			b.AddMove(&e, first+mir.Reg(i), b.Regs[v])
		}
		b.EmitEdge(e)
		out.Insts[len(out.Insts)-1].MarkCarriesResults()
	}
	fallThrough := out.NewLabel()
	leave(fallThrough)
	for _, way := range st.exits {
		b.StartEBB(way.label)
		b.EmitConstrained(mir.Inst{Op: mir.LiveIn}, 0, defs, 0)
		copyOutputs()
		leave(way.edge)
	}
	b.StartEBB(fallThrough)
	for i, v := range results {
		b.Regs[v] = first + mir.Reg(i)
	}
}

package mips32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
	"example.com/sz/translator/internal/target"
)

// A backend implements target.Backend for one worker.
type backend struct {
	selector
	risc.Passes
	combiner combiner
	emitter  emitter
}

func newBackend(values int, optimizes bool) target.Backend {
	b := new(backend)
	b.Passes = risc.Passes{Machine: description(), Folds: &b.combiner}
	b.Init(&b.selector, b.Machine, values, optimizes)
	b.emitter.Attach(&b.Selector, &b.emitter, &b.emitter.Buffer)
	b.emitter.Init(&b.emitter.assembler, frames, values, true)
	return b
}

// Select implements target.Backend.
func (b *backend) Select(f *ir.Func, out *mir.Func) {
	b.Selector.Select(f, out)
	if b.HasCanary || len(b.SnippetTexts) > 0 {
		b.ReserveOutgoing(homeBytes, stackAlign) // for the calls that these may hide
	}
	b.combiner.f = f
	b.emitter.fillsSlots = false
}

// Tidy implements target.Backend. Only the assembler sees the instructions that could fill delay slots.
func (b *backend) Tidy(*mir.Func) { b.emitter.fillsSlots = true }

// Encode implements target.Backend.
func (b *backend) Encode(f *ir.Func, code *mir.Func, assembled []target.Snippet, listing bool) *target.Code {
	e := &b.emitter
	e.f = f
	e.recent = window{}
	e.got.plan(code, assembled, b.Has(ir.Naked))
	e.Run(f, code, assembled, listing)
	return e.Finish(code, &b.Selection)
}

// isWorthHoisting accepts arithmetic on integers, but for division, which may trap.
func isWorthHoisting(in *mir.Inst) bool {
	return in.Def.IsVirtual() && (in.Op >= opAddu && in.Op <= opClz || in.Op == opField)
}

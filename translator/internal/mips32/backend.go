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
	machine  *risc.Machine
	combiner combiner
	emitter  emitter
}

func newBackend(values int, optimizes bool) target.Backend {
	b := &backend{machine: description()}
	b.Init(&b.selector, b.machine, values, optimizes)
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
	b.emitter.fillsSlots = false
}

// Combine implements target.Backend.
func (b *backend) Combine(code *mir.Func, uses []uint32) {
	b.combiner.f = b.F
	b.combiner.Run(&b.combiner, b.machine, code, uses)
}

// Tidy implements target.Backend. Only the assembler sees the instructions that could fill delay slots.
func (b *backend) Tidy(*mir.Func) { b.emitter.fillsSlots = true }

// Encode implements target.Backend.
func (b *backend) Encode(f *ir.Func, code *mir.Func, assembled []target.Snippet, listing bool) *target.Code {
	e := &b.emitter
	e.f = f
	e.recent = window{}
	e.got.plan(code, b.machine.Traits, assembled, b.Has(ir.Naked))
	e.Run(f, code, assembled, listing)
	return e.Finish(code, &b.Selection)
}

// traits is indexed by operation.
func traits() []mir.Traits {
	all := make([]mir.Traits, numOps)
	for op := range all {
		all[op] = encodings[op].traits
	}
	for op, pseudo := range risc.Pseudos {
		all[op] = pseudo.Traits
	}
	return all
}

func opName(op mir.Op) string {
	if op < risc.FirstTargetOp {
		return risc.Pseudos[op].Name
	}
	return encodings[op].name
}

// isWorthHoisting accepts arithmetic on integers, but for division, which may trap.
func isWorthHoisting(in *mir.Inst) bool {
	return in.Def.IsVirtual() && (in.Op >= opAddu && in.Op <= opClz || in.Op == opField)
}

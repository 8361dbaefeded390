package risc

import (
	"encoding/binary"

	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// This file has the parts of a target.Target that follow from a Machine.

// Traits is the table of them for a machine with so many operations.
func Traits(count int, of func(mir.Op) mir.Traits) []mir.Traits {
	all := make([]mir.Traits, count)
	for op, pseudo := range pseudos {
		all[op] = pseudo.traits
	}
	for op := FirstTargetOp; int(op) < count; op++ {
		all[op] = of(op)
	}
	return all
}

// Complete adds what m knows to a target's rules for allocation. It takes over m's Traits.
func (m *Machine) Complete(rules mir.Machine) *mir.Machine {
	rules.Traits = m.Traits
	rules.CalleeSaved = m.CalleeSaved
	rules.FramePointer = m.FramePointer
	rules.RegName = m.RegName
	rules.OpName = func(op mir.Op) string {
		if op < FirstTargetOp {
			return pseudos[op].name
		}
		return m.OpName(op)
	}
	rules.SetSharedTraits()
	return &rules
}

// Passes is the methods of target.Backend that are neither the Selector's nor the Emitter's.
type Passes struct {
	Machine *Machine
	Folds   Folds
}

// Combine implements target.Backend.
func (p Passes) Combine(code *mir.Func, uses []uint32) { p.Folds.Run(p.Folds, p.Machine, code, uses) }

// Tidy implements target.Backend, for a machine that has FitsUpdate.
func (p Passes) Tidy(code *mir.Func) { p.Machine.foldUpdates(code) }

// Assemble implements target.Backend.
func (p Passes) Assemble(text string) (target.Snippet, bool) {
	return inlineasm.AssembleSimple(text, p.Machine.Comment, func(out []byte, words []string) ([]byte, bool) {
		code, ok := p.Machine.AssembleSimple(words)
		return binary.LittleEndian.AppendUint32(out, code), ok
	})
}

// WithoutOperands is a Machine.AssembleSimple that knows only a table of mnemonics.
func WithoutOperands(table map[string]uint32) func(words []string) (uint32, bool) {
	return func(words []string) (uint32, bool) {
		code, ok := table[words[0]]
		return code, ok && len(words) == 1
	}
}

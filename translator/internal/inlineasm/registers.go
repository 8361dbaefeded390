package inlineasm

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file gives the operands their registers.

// An allocator tracks which registers an asm statement reads and writes. Its clobbers count as both.
type allocator struct {
	// costly is the registers to take last.
	costly        mir.RegSet
	read, written mir.RegSet
}

// AssignRegisters gives each operand a register of its own while they last. After that an output
// may share with an input, unless it is early-clobber. The costly registers are taken last.
func (st *Statement) AssignRegisters(costly mir.RegSet) {
	a := allocator{costly: costly, read: st.Clobbers, written: st.Clobbers}
	for _, o := range st.byFewestChoices() {
		a.assign(o, &o.Reg)
		if o.IsPair {
			a.assign(o, &o.High)
		}
	}
	for i := range st.Operands {
		o := &st.Operands[i]
		if o.Tie == nil {
			continue
		}
		o.Place = o.Tie.Place
		o.Reg, o.High = o.Tie.Reg, o.Tie.High
		o.Memory = o.Tie.Memory
		o.Depth = o.Tie.Depth
		o.label = o.Tie.label
	}
}

// assign reserves *reg for an operand, and picks it first if the constraint names none. If no register
// is left, the operand goes to memory if it can.
func (a *allocator) assign(o *Operand, reg *mir.Reg) {
	isRead := !o.IsOutput || o.Place == InMemory || o.isEarlyClobber || o.isTied
	isWritten := o.IsOutput || o.Place == InMemory
	if o.Place == InReg && o.Choices&o.Suitable != 0 {
		o.Choices &= o.Suitable
	}
	if *reg == 0 {
		free := a.candidates(o.Choices, isRead, isWritten)
		if o.IsEvenPair {
			free = a.evenPairs(o.Choices, isRead, isWritten)
			o.High = free.First() + 1
		}
		if free == 0 {
			if !o.CanUseMemory {
				ir.FailUnsupported("inline asm that needs more registers than there are")
			}
			o.Place = InMemory
			return
		}
		*reg = free.First()
	}
	if isRead {
		a.read |= reg.Bit()
	}
	if isWritten {
		a.written |= reg.Bit()
	}
}

// candidates is the best of the choices that are still available to an operand.
func (a *allocator) candidates(choices mir.RegSet, isRead, isWritten bool) mir.RegSet {
	free := choices &^ (a.read | a.written)
	switch {
	case free != 0:
	case !isRead:
		free = choices &^ a.written
	case !isWritten:
		free = choices &^ a.read
	}
	if cheap := free &^ a.costly; cheap != 0 {
		return cheap
	}
	return free
}

// evenPairs is candidates for the first register of such a pair.
func (a *allocator) evenPairs(choices mir.RegSet, isRead, isWritten bool) mir.RegSet {
	const even = 0x5555555555555555
	spread := func(taken mir.RegSet) mir.RegSet { return taken | taken>>1 }
	pairs := allocator{costly: a.costly, read: spread(a.read), written: spread(a.written)}
	return pairs.candidates(choices&(choices>>1)&even, isRead, isWritten)
}

// byFewestChoices lists the operands that need a register, the most constrained first.
func (st *Statement) byFewestChoices() (wanting []*Operand) {
	for i := range st.Operands {
		if o := &st.Operands[i]; o.Tie == nil && o.Place.UsesRegister() {
			wanting = append(wanting, o)
		}
	}
	freedom := func(o *Operand) int {
		if o.CanUseMemory {
			return int(mir.FirstVirtual)
		}
		if o.IsEvenPair {
			return o.Choices.Len() / 2
		}
		return o.Choices.Len()
	}
	slices.SortStableFunc(wanting, func(a, b *Operand) int { return freedom(a) - freedom(b) })
	return wanting
}

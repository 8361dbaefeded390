package x86

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (a *arch) usableGeneral() mir.RegSet { return a.general &^ frameRegs }

// An asmAllocator tracks which registers an asm statement reads and writes. Its clobbers count as both.
type asmAllocator struct {
	*arch
	read, written mir.RegSet
}

// assignRegisters gives each operand a register of its own while they last. After that an output
// may share with an input, unless it is early-clobber.
func (st *asmStatement) assignRegisters(a *arch) {
	allocator := asmAllocator{arch: a, read: st.clobbers, written: st.clobbers}
	for _, o := range st.byFewestChoices() {
		allocator.assign(o, &o.reg)
		if o.isPair {
			allocator.assign(o, &o.high)
		}
	}
	for i := range st.operands {
		o := &st.operands[i]
		if o.tie == nil {
			continue
		}
		o.place = o.tie.place
		o.reg, o.high = o.tie.reg, o.tie.high
		o.memory = o.tie.memory
		o.x87Depth = o.tie.x87Depth
		o.label = o.tie.label
	}
}

// assign reserves *reg for an operand, and picks it first if the constraint names none. If no register
// is left, the operand goes to memory if it can.
func (a *asmAllocator) assign(o *asmOperand, reg *mir.Reg) {
	isRead := !o.isOutput || o.place == inMemory || o.isEarlyClobber || o.isTied
	isWritten := o.isOutput || o.place == inMemory
	if a.is32 && o.place == inReg && o.typ.Bytes() == 1 && o.choices&withLowByte != 0 {
		o.choices &= withLowByte
	}
	if *reg == 0 {
		free := a.candidates(o.choices, isRead, isWritten)
		if free == 0 {
			if !o.canUseMemory {
				ir.FailUnsupported("inline asm that needs more registers than there are")
			}
			o.place = inMemory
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
func (a *asmAllocator) candidates(choices mir.RegSet, isRead, isWritten bool) mir.RegSet {
	free := choices &^ (a.read | a.written)
	switch {
	case free != 0:
	case !isRead:
		free = choices &^ a.written
	case !isWritten:
		free = choices &^ a.read
	}
	if cheap := free &^ (a.calleeSaved | a.scratch.Bit() | a.sseScratch.Bit()); cheap != 0 {
		return cheap
	}
	return free
}

// byFewestChoices lists the operands that need a register, the most constrained first.
func (st *asmStatement) byFewestChoices() (wanting []*asmOperand) {
	for i := range st.operands {
		if o := &st.operands[i]; o.tie == nil && o.place.usesRegister() {
			wanting = append(wanting, o)
		}
	}
	freedom := func(o *asmOperand) int {
		if o.canUseMemory {
			return int(mir.FirstVirtual)
		}
		return o.choices.Len()
	}
	slices.SortStableFunc(wanting, func(a, b *asmOperand) int { return freedom(a) - freedom(b) })
	return wanting
}

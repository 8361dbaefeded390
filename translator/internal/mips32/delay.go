package mips32

import (
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/mir"
)

// The instruction after a branch runs whether or not the branch is taken, so a nop there is wasted. The assembler
// remembers what its latest few instructions read and write. It takes the last one that neither the branch nor those
// between depend on out of the code, and puts it back after the branch:
//
//	addiu $a0, $a0, 4          slt   $t0, $a1, $a2
//	slt   $t0, $a1, $a2   =>   bne   $t0, $zero, L
//	bne   $t0, $zero, L        addiu $a0, $a0, 4
//	nop
//
// Working on bytes, it also reaches the parts of pseudo-instructions and the epilogue. Nothing moves past a label,
// inline asm, or a place that the unwinder has been told of.

// resources is a set of registers. The bits of the odd floats stand for other state.
type resources = mir.RegSet

const (
	memory     resources = 1 << (f0 + 1)
	floatFlag  resources = 1 << (f0 + 3)
	hiAndLo    resources = 1 << (f0 + 5)
	everything           = ^resources(0)
)

// An effect is what an instruction reads and writes.
type effect struct{ reads, writes resources }

// conflicts reports whether the order of two instructions matters.
func (e effect) conflicts(other effect) bool {
	return (e.writes&(other.reads|other.writes)|e.reads&other.writes)&^zeroReg.Bit() != 0
}

func (e *encoding) effect(def, first, second mir.Reg) effect {
	return effect{e.reads | first.Bit() | second.Bit(), e.writes | def.Bit()}
}

func effectOf(in *mir.Inst) effect {
	all := encodings[in.Op].effect(in.Def, in.Use[0], in.Use[1])
	all.reads |= in.Use[2].Bit()
	if in.HasSideEffects {
		all.writes |= memory
	}
	return all
}

const windowLength = 8

// A window is the effects of the latest instructions, in a ring.
type window struct {
	effects [windowLength]effect
	// count is how many there have been in a row, and end the offset after the last.
	count, end uint32
}

// add notes an instruction that ends at an offset.
func (w *window) add(added effect, end uint32) {
	if end != w.end+wordBytes {
		w.count = 0 // other bytes came between
	}
	w.effects[w.count%windowLength] = added
	w.count++
	w.end = end
}

// close keeps all instructions so far where they are.
func (w *window) close() { w.count = 0 }

// A filler is the instruction for a delay slot.
type filler struct {
	code uint32
	text string
	// reloc is one more than the index of its relocation, or zero.
	reloc int
}

var nopFiller = filler{text: "\tnop"}

// takeFiller removes an instruction that may follow a branch with this effect, or else gives a nop.
func (a *assembler) takeFiller(branch effect) filler {
	w := &a.recent
	if w.end != a.Here() {
		return nopFiller
	}
	later := branch
	for back := range min(w.count, windowLength, (a.Here()-a.Settled())/wordBytes) {
		e := w.effects[(w.count-1-back)%windowLength]
		if e.writes == everything {
			break
		}
		if !e.conflicts(later) {
			return a.remove(a.Here() - (back+1)*wordBytes)
		}
		later = effect{later.reads | e.reads, later.writes | e.writes}
	}
	return nopFiller
}

// remove takes the instruction at an offset out of the code, and moves up all that refers to those after it.
func (a *assembler) remove(offset uint32) filler {
	f := filler{code: binary.LittleEndian.Uint32(a.Bytes[offset:])}
	a.Bytes = slices.Delete(a.Bytes, int(offset), int(offset)+wordBytes)
	a.Instructions--
	for i := len(a.Relocs) - 1; i >= 0 && a.Relocs[i].Offset >= uint64(offset); i-- {
		if a.Relocs[i].Offset == uint64(offset) {
			f.reloc = i + 1
		}
		a.Relocs[i].Offset -= wordBytes
	}
	for i := len(a.Marks) - 1; i >= 0 && a.Marks[i].Offset > offset; i-- {
		a.Marks[i].Offset -= wordBytes
	}
	if a.Lists {
		i := len(a.Listing) - 1
		for ; a.Listing[i].Offset > offset; i-- {
			a.Listing[i].Offset -= wordBytes
		}
		f.text = a.Listing[i].Text
		a.Listing = slices.Delete(a.Listing, i, i+1)
	}
	return f
}

// fillerFor is takeFiller, if slots are being filled.
func (a *assembler) fillerFor(branch effect) filler {
	if !a.fillsSlots {
		return nopFiller
	}
	return a.takeFiller(branch)
}

// putFiller fills the delay slot of the branch that was just put.
func (a *assembler) putFiller(f filler) {
	if f.reloc != 0 {
		a.Relocs[f.reloc-1].Offset = uint64(a.Here())
	}
	a.putWord(f.code)
	a.recent.close()
	if a.Lists {
		a.List(a.Here()-wordBytes, f.text)
	}
}

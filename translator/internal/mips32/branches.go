package mips32

import (
	"encoding/binary"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
)

// This file assembles the instructions that name a label.
//
// Only a branch that links can read the program counter. nal is one that is never taken, and leaves in $ra the address
// after its delay slot. So a label's address is that plus a distance, and needs no relocation.
//
// A branch reaches 128 KiB. Beyond that it computes its target, and the inverted branch skips the jump to it. Both
// ways share the instruction in the delay slot:
//
//	move $t9, $ra; nal; lui $at, high; addiu $at, $at, low; addu $at, $at, $ra
//	bne $a0, $a1, .+12; move $ra, $t9; jr $at

var (
	branchReach  = codebuf.Reach{ShortBytes: 4, LongBytes: 32, Min: -1<<17 + 4, Max: 1 << 17}
	addressReach = codebuf.Reach{ShortBytes: 4, LongBytes: 12, Min: -1<<15 + 4, Max: 1 << 15}
)

func branchBits(c condition, first, second mir.Reg) uint32 {
	return branches[c].bits | number(first)*rs | number(second)*rt
}

// branch assembles one to a label, and its delay slot.
func (a *assembler) branch(c condition, first, second mir.Reg, label mir.LabelID) {
	// The long form overwrites the emitter's registers.
	own := effect{reads: first.Bit() | second.Bit(), writes: mir.SetOf(at, t9)}
	if c >= ifFalse {
		own.reads = floatFlag
	}
	slot := a.fillerFor(own)
	a.Instructions++
	// The condition takes the place of the distance.
	a.Reference(label, 0, &branchReach, branchBits(c, first, second)|uint32(c))
	if a.Lists {
		a.ListReference(branchText(c, first, second, a.LabelName(label)), "")
	}
	a.putFiller(slot)
}

// Jump implements risc.Encoder.
func (a *assembler) Jump(label mir.LabelID) { a.branch(ifEqual, zeroReg, zeroReg, label) }

// branchBy assembles a branch over so many bytes from its own start, within a pseudo-instruction. The caller fills
// its delay slot.
func (a *assembler) branchBy(c condition, first, second mir.Reg, distance int32) {
	a.putWord(branchBits(c, first, second) | distanceBits(distance))
	if a.Lists {
		label := object.WithOffset(".", int64(distance))
		a.List(a.Here()-wordBytes, branchText(c, first, second, label))
	}
}

// loopBack ends a loop of that kind, which starts at an offset.
func (a *assembler) loopBack(c condition, r mir.Reg, start uint32) {
	a.branchBy(c, r, zeroReg, int32(start-a.Here()))
	a.putFiller(nopFiller)
}

// distanceBits counts words from the delay slot.
func distanceBits(distance int32) uint32 { return uint32(uint16(distance/wordBytes - 1)) }

// jumpTo assembles jr or jalr, and its delay slot.
func (a *assembler) jumpTo(op mir.Op, r mir.Reg, slot filler) {
	a.putOn(op, 0, r, 0, 0)
	a.putFiller(slot)
}

// putLabelAddress sets a register to the address of a label. It overwrites $ra.
func (a *assembler) putLabelAddress(r mir.Reg, label mir.LabelID) {
	a.putOn(opNal, 0, 0, 0, 0)
	a.Instructions++
	in := instruction(opAddiu, r, ra, 0, 0)
	a.Reference(label, 0, &addressReach, encode(&in))
	if a.Lists {
		a.ListReference("\t"+instructionText(&in, "%lo("+a.LabelName(label)+"-.-4)"), "")
	}
}

// EncodeReference implements codebuf.Encoder. code is the short form, without the distance.
func (*assembler) EncodeReference(out []byte, code uint32, distance int32) {
	w := wordWriter{out}
	isAddress := code>>26 == encodings[opAddiu].bits>>26
	switch branch := code &^ 0xffff; {
	case isAddress && len(out) == wordBytes:
		w.putWord(code | uint32(uint16(distance-wordBytes)))
	case isAddress:
		w.putSum(mir.Reg(code/rt&31), distance-wordBytes)
	case len(out) == wordBytes:
		w.putWord(branch | distanceBits(distance))
	default:
		w.put(instruction(opOr, t9, ra, zeroReg, 0))
		w.put(instruction(opNal, 0, 0, 0, 0))
		w.putSum(at, distance-3*wordBytes)
		w.putWord(branch ^ branches[code&0xffff].inversion | distanceBits(3*wordBytes))
		w.put(instruction(opOr, ra, t9, zeroReg, 0))
		w.put(instruction(opJr, 0, at, 0, 0))
	}
}

// A wordWriter fills the room for a reference.
type wordWriter struct{ room []byte }

func (w *wordWriter) putWord(code uint32) {
	binary.LittleEndian.PutUint32(w.room, code)
	w.room = w.room[wordBytes:]
}

func (w *wordWriter) put(in mir.Inst) { w.putWord(encode(&in)) }

// putSum sets a register to $ra plus any number.
func (w *wordWriter) putSum(r mir.Reg, n int32) {
	w.put(instruction(opLui, r, 0, 0, (n+0x8000)>>16))
	w.put(instruction(opAddiu, r, r, 0, n))
	w.put(instruction(opAddu, r, r, ra, 0))
}

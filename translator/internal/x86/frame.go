package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// A frame, from high addresses to low:
//
//	arguments on the stack
//	return address
//	saved rbp            <- rbp
//	saved registers
//	the stack protector's canary, spills, then allocas
//	dynamic allocas, each with a new place for arguments below it
//	arguments for callees <- rsp
//
// All that is fixed is addressed from rbp, so rsp can be moved and aligned freely.
type frame struct {
	pushed, savedSSE mir.RegSet
	sseSlot          mir.Slot
	// size is the distance from the saved registers down to rsp.
	size int32
}

const (
	frameHeader = 16
	stackAlign  = 16
	pageSize    = 4096
	// maxFrameBytes keeps every offset within a displacement.
	maxFrameBytes = 1<<31 - 1<<26
	// smallSlot is the largest that goes near rbp, where addresses are short.
	smallSlot = 16
)

func checkFrameSize(size uint64) {
	if size > maxFrameBytes {
		ir.Refuse("a stack frame of more than %d bytes", maxFrameBytes)
	}
}

func (e *emitter) layOutFrame() {
	code, saved := e.code, e.preserved&(e.code.Written|e.alwaysSaved)
	e.frame = frame{pushed: saved & allGeneral, savedSSE: saved & allSSE}
	pushedBytes := uint64(8 * e.frame.pushed.Len())
	depth := pushedBytes
	place := func(slot *mir.Slot) {
		depth = ir.AlignUp(depth+uint64(slot.Size), uint64(slot.Align))
		slot.Offset = -int32(depth)
	}
	// The canary is the first slot, and must lie above any that can overflow.
	for _, small := range [...]bool{true, false} {
		for i := range code.Slots {
			if slot := &code.Slots[i]; slot.Size <= smallSlot == small {
				place(slot)
			}
		}
	}
	if saved&allSSE != 0 {
		e.frame.sseSlot = mir.Slot{Size: 16 * uint32(e.frame.savedSSE.Len()), Align: 16}
		place(&e.frame.sseSlot)
	}
	depth = ir.AlignUp(depth+e.outgoingBytes, stackAlign)
	checkFrameSize(depth)
	e.frame.size, e.FrameBytes = int32(depth-pushedBytes), int(depth)
}

func (e *emitter) isNaked() bool { return e.f.Global().Traits&ir.Naked != 0 }

func (e *emitter) prologue() {
	if e.isNaked() {
		return
	}
	p := &e.program
	e.put(&mir.Inst{Op: opPush, Def: rbp})
	p.At(len(e.Bytes))
	p.FrameAt(dwarfNumber(rsp), frameHeader)
	p.Saved(dwarfNumber(rbp), 2)
	e.move(rbp, rsp)
	p.At(len(e.Bytes))
	p.FrameAt(dwarfNumber(rbp), frameHeader)
	for r := range e.frame.pushed.All {
		e.put(&mir.Inst{Op: opPush, Def: r})
	}
	words := byte(2)
	for r := range e.frame.pushed.All {
		words++
		p.At(len(e.Bytes))
		p.Saved(dwarfNumber(r), words)
	}
	switch size := e.frame.size; {
	case size > pageSize-stackAlign || e.outgoingAlign > stackAlign:
		e.growStack(rsp, size)
	case size > 0:
		e.withImmediate(opSubImm, rsp, size)
	}
	e.moveSavedSSE(opStoreups)
}

func (e *emitter) moveSavedSSE(op mir.Op) {
	offset := int32(0)
	for r := range e.frame.savedSSE.All {
		e.at(op, 0, r, rbp, e.frame.sseSlot.Offset+offset)
		offset += 16
	}
}

// growStack moves rsp to so many bytes below an address. It touches every page on the way, so
// that a guard page cannot be stepped over.
func (e *emitter) growStack(address mir.Reg, below int32) {
	touch := func() { e.at(opCmpImm, 0, 0, rsp, 0) }
	e.at(opLea, scratch, 0, address, -below)
	e.withImmediate(opAndImm, scratch, -int32(e.outgoingAlign))
	again := e.newLabel()
	e.bind(again)
	touch()
	e.withImmediate(opSubImm, rsp, pageSize)
	e.put(&mir.Inst{Op: opCmp, Size: 8, Use: [3]mir.Reg{rsp, scratch}})
	e.put(&mir.Inst{Op: opBranch, Cond: ifAbove, Ref: again})
	e.move(rsp, scratch)
	touch()
}

// leave takes down the frame and ends with an instruction that leaves the function.
func (e *emitter) leave(exit *mir.Inst) {
	if e.isNaked() {
		e.put(exit)
		return
	}
	e.moveSavedSSE(opLoadups)
	offset := int32(0)
	for r := range e.frame.pushed.All {
		offset -= 8
		e.at(opLoad, r, 0, rbp, offset)
	}
	e.put(&mir.Inst{Op: opLeave})
	e.program.At(len(e.Bytes))
	e.program.FrameAt(dwarfNumber(rsp), 8)
	e.put(exit)
	e.program.At(len(e.Bytes))
	e.program.FrameAt(dwarfNumber(rbp), frameHeader)
}

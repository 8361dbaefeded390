package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Frame layout gives each stack slot an offset, once register allocation has told how many spill slots
// and callee-saved registers there are. From high addresses to low:
//
//	incoming stack arguments
//	return address
//	saved rbp                 <- rbp, if it is the frame pointer
//	callee-saved registers
//	the stack protector's canary, spill slots and static allocas
//	dynamic allocas, each with a new outgoing area below it
//	outgoing stack arguments  <- rsp
//
// With a frame pointer, all fixed objects are addressed from it, so rsp can be moved and realigned freely.
// Without one they are addressed from rsp, which stays put in the function's body.

// A frame is the layout of one function's stack frame.
type frame struct {
	// base is the register that slots are addressed from, and incoming the offset from it of the stack arguments.
	base     mir.Reg
	incoming int32
	// The callee-saved general registers are pushed, and the SSE ones stored in sseSlot.
	pushed, savedSSE mir.RegSet
	sseSlot          mir.Slot
	// size is the distance from the pushed registers down to rsp.
	size int32
}

const (
	stackAlign = 16
	pageSize   = 4096
	// probeInterval is how far rsp may move between stack probes.
	probeInterval = pageSize - stackAlign
	// maxUnrolledPages is the most that allocas may take in a frame without a frame pointer.
	maxUnrolledPages = 4
	// maxFrameBytes keeps every offset within a displacement.
	maxFrameBytes = 1<<31 - 1<<26
	// maxSmallSlot is the size of the largest slot that goes near the base, where displacements are short.
	maxSmallSlot = 16
)

func checkFrameSize(size uint64) {
	if size > maxFrameBytes {
		ir.FailUnsupported("a stack frame of more than %d bytes", maxFrameBytes)
	}
}

func (e *emitter) layOutFrame() {
	saved := e.preserved & (e.code.Clobbered | e.alwaysSaved)
	e.frame = frame{base: rbp, incoming: e.words(2), pushed: saved & allGeneral, savedSSE: saved & allSSE}
	e.frame.sseSlot = mir.Slot{Size: 16 * uint32(e.frame.savedSSE.Len()), Align: 1}
	if e.code.OmitsFramePointer {
		e.layOutFromStackPointer()
		return
	}
	e.layOutFromFramePointer()
	if e.probesInLoop() && e.preserved.Has(e.prologueScratch()) {
		// The probe loop clobbers a callee-saved register, so that must be pushed too.
		e.frame.pushed |= e.prologueScratch().Bit()
		e.layOutFromFramePointer()
	}
}

func (e *emitter) layOutFromFramePointer() {
	header := uint64(e.frame.incoming)
	pushedBytes := header + uint64(e.words(e.frame.pushed.Len()))
	depth := pushedBytes
	e.placeSlots(func(slot *mir.Slot) {
		depth = ir.AlignUp(depth+uint64(slot.Size), uint64(slot.Align))
		slot.Offset = int32(header - depth)
	})
	depth = ir.AlignUp(depth+e.outgoingBytes, stackAlign)
	checkFrameSize(depth)
	e.frame.size = int32(depth - pushedBytes)
	e.FrameBytes = int(depth - header)
}

func (e *emitter) layOutFromStackPointer() {
	e.frame.pushed |= e.code.Clobbered & rbp.Bit()
	pushedBytes := uint64(e.words(1 + e.frame.pushed.Len()))
	height := e.outgoingBytes
	e.placeSlots(func(slot *mir.Slot) {
		height = ir.AlignUp(height, uint64(slot.Align))
		slot.Offset = int32(height)
		height += uint64(slot.Size)
	})
	depth := pushedBytes + height
	if e.hasCalls || height > 0 {
		depth = ir.AlignUp(depth, stackAlign)
	}
	checkFrameSize(depth)
	e.frame.base = rsp
	e.frame.incoming = int32(depth)
	e.frame.size = int32(depth - pushedBytes)
	e.FrameBytes = int(depth) - int(e.wordBytes)
}

// placeSlots visits the slots outwards from the base, the small ones first. The canary is the first
// slot, and so lies above any that can overflow.
func (e *emitter) placeSlots(place func(*mir.Slot)) {
	for _, small := range [...]bool{true, false} {
		for i := range e.code.Slots {
			slot := &e.code.Slots[i]
			if isSmall := slot.Size <= maxSmallSlot; isSmall == small {
				place(slot)
			}
		}
	}
	place(&e.frame.sseSlot)
}

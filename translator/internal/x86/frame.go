package x86

import (
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The layout of a frame, from high addresses to low:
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

// A frameLayout is that of one function's stack frame.
type frameLayout struct {
	// base is the register that slots are addressed from, and incoming the offset from it of the stack arguments.
	base     mir.Reg
	incoming int32
	// The callee-saved general registers are pushed, and the SSE ones stored from sseOffset on.
	pushed, savedSSE mir.RegSet
	sseOffset        int32
	// sseSize is the bytes of each, which with AVX are those of a ymm register.
	sseSize uint8
	// size is the distance from the pushed registers down to rsp.
	size int32
}

func (l *frameLayout) sseBytes() uint64 { return uint64(l.sseSize) * uint64(l.savedSSE.Len()) }

func (e *emitter) layOutFrame() {
	saved := e.Preserved & (e.code.Clobbered | e.AlwaysSaved)
	e.frame = frameLayout{base: rbp, incoming: e.words(2), pushed: saved & allGeneral, savedSSE: saved & allSSE}
	e.frame.sseSize = max(halfBytes, wideIf(e.vex))
	if e.code.OmitsFramePointer {
		e.layOutFromStackPointer()
		return
	}
	e.layOutFromFramePointer()
	if e.probesInLoop() && e.Preserved.Has(e.prologueScratch()) {
		// The probe loop clobbers a callee-saved register, so that must be pushed too.
		e.frame.pushed |= e.prologueScratch().Bit()
		e.layOutFromFramePointer()
	}
}

func (e *emitter) layOutFromFramePointer() {
	header := uint64(e.frame.incoming)
	pushedBytes := header + uint64(e.words(e.frame.pushed.Len()))
	depth := frame.PlaceDown(e.code.Slots, pushedBytes, header) + e.frame.sseBytes()
	e.frame.sseOffset = int32(header - depth)
	depth = ir.AlignUp(depth+e.OutgoingBytes, frame.StackAlign)
	frame.CheckSize(depth)
	e.frame.size = int32(depth - pushedBytes)
	e.FrameBytes = int(depth - header)
}

func (e *emitter) layOutFromStackPointer() {
	e.frame.pushed |= e.code.Clobbered & rbp.Bit()
	pushedBytes := uint64(e.words(1 + e.frame.pushed.Len()))
	height := frame.PlaceUp(e.code.Slots, e.OutgoingBytes)
	e.frame.sseOffset = int32(height)
	height += e.frame.sseBytes()
	depth := pushedBytes + height
	if e.HasCalls || height > 0 {
		depth = ir.AlignUp(depth, frame.StackAlign)
	}
	frame.CheckSize(depth)
	e.frame.base = rsp
	e.frame.incoming = int32(depth)
	e.frame.size = int32(depth - pushedBytes)
	e.FrameBytes = int(depth) - int(e.wordBytes)
}

package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// A frame, from high addresses to low:
//
//	arguments on the stack
//	return address
//	saved rbp            <- rbp, if it is the frame pointer
//	saved registers
//	the stack protector's canary, spills and allocas
//	dynamic allocas, each with a new place for arguments below it
//	arguments for callees <- rsp
//
// With a frame pointer, all that is fixed is addressed from it, so rsp can be moved and aligned freely.
type frame struct {
	// base is the register that slots are addressed from, and incoming the offset of the arguments.
	base             mir.Reg
	incoming         int32
	pushed, savedSSE mir.RegSet
	sseSlot          mir.Slot
	// size is the distance from the saved registers down to rsp.
	size int32
}

// A frameRule holds from an offset in the code on.
type frameRule struct {
	at       uint32
	distance int32
	reg      mir.Reg
	kind     ruleKind
}

type ruleKind uint8

const (
	frameIsAt  ruleKind = iota // the caller's stack pointer is reg plus distance
	isSavedAt                  // reg is distance below that
	isRestored                 // reg is the caller's again
	epilogueStarts
	epilogueEnds
)

const (
	stackAlign = 16
	pageSize   = 4096
	// safeStep is how far rsp may move before the stack is touched again.
	safeStep = pageSize - stackAlign
	// maxUnrolledPages is the most that allocas may take in a frame without a frame pointer.
	maxUnrolledPages = 4
	// maxFrameBytes keeps every offset within a displacement.
	maxFrameBytes = 1<<31 - 1<<26
	// smallSlot is the largest that goes near the base, where addresses are short.
	smallSlot = 16
)

func checkFrameSize(size uint64) {
	if size > maxFrameBytes {
		ir.FailUnsupported("a stack frame of more than %d bytes", maxFrameBytes)
	}
}

func (e *emitter) layOutFrame() {
	code, saved := e.code, e.preserved&(e.code.Clobbered|e.alwaysSaved)
	e.frame = frame{base: rbp, incoming: e.words(2), pushed: saved & allGeneral, savedSSE: saved & allSSE}
	e.frame.sseSlot = mir.Slot{Size: 16 * uint32(e.frame.savedSSE.Len()), Align: 1}
	if code.OmitsFramePointer {
		e.layOutFromStackPointer()
		return
	}
	e.layOutFromFramePointer()
	if e.probesInLoop() && e.preserved.Has(e.prologueScratch()) {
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
	e.frame.size, e.FrameBytes = int32(depth-pushedBytes), int(depth-header)
}

func (e *emitter) layOutFromStackPointer() {
	e.frame.pushed |= e.code.Clobbered & rbp.Bit()
	pushedBytes, height := uint64(e.words(1+e.frame.pushed.Len())), e.outgoingBytes
	e.placeSlots(func(slot *mir.Slot) {
		height = ir.AlignUp(height, uint64(slot.Align))
		slot.Offset, height = int32(height), height+uint64(slot.Size)
	})
	depth := pushedBytes + height
	if e.calls || height > 0 {
		depth = ir.AlignUp(depth, stackAlign)
	}
	checkFrameSize(depth)
	e.frame.base, e.frame.incoming, e.frame.size, e.FrameBytes = rsp, int32(depth), int32(depth-pushedBytes), int(depth)-int(e.wordBytes)
}

// placeSlots goes outwards from the base. The canary is the first slot, and so lies above any that can overflow.
func (e *emitter) placeSlots(place func(*mir.Slot)) {
	for _, small := range [...]bool{true, false} {
		for i := range e.code.Slots {
			if slot := &e.code.Slots[i]; slot.Size <= smallSlot == small {
				place(slot)
			}
		}
	}
	place(&e.frame.sseSlot)
}

func (e *emitter) isNaked() bool { return e.f.Global().FuncAttrs&ir.Naked != 0 }

func (e *emitter) addRule(kind ruleKind, r mir.Reg, distance int32) {
	e.rules = append(e.rules, frameRule{at: e.here(), reg: r, distance: distance, kind: kind})
}

func (e *emitter) frameAt(r mir.Reg, distance int32) { e.addRule(frameIsAt, r, distance) }

// restored matters only on x86-32, where a signal overwrites what is just below the stack pointer.
func (e *emitter) restored(regs mir.RegSet) {
	for r := range regs.All {
		if e.is32 {
			e.addRule(isRestored, r, 0)
		}
	}
}

// describeFrame gives the call frame program.
func (e *emitter) describeFrame() []byte {
	e.program.Reset()
	for _, rule := range e.rules {
		e.program.At(int(e.relaxed(rule.at)))
		switch rule.kind {
		case frameIsAt:
			e.program.FrameAt(e.dwarfNumber(rule.reg), rule.distance)
		case isSavedAt:
			e.program.Saved(e.dwarfNumber(rule.reg), byte(rule.distance/e.words(1)))
		case isRestored:
			e.program.Restored(e.dwarfNumber(rule.reg))
		case epilogueStarts:
			e.program.Remember()
		case epilogueEnds:
			e.program.Recall()
		}
	}
	return e.program.Bytes
}

// stackMoved says that rsp is for now so far below its place.
func (e *emitter) stackMoved(by int32) {
	if e.frame.base == rsp {
		e.frameAt(rsp, e.frame.incoming+by)
	}
}

func (e *emitter) probesInLoop() bool { return e.frame.size > safeStep || e.outgoingAlign > stackAlign }

// prologueScratch is a register that holds no argument.
func (e *emitter) prologueScratch() mir.Reg {
	if e.is32 {
		return rsi
	}
	return e.scratch
}

func (e *emitter) prologue() {
	if e.isNaked() {
		return
	}
	depth, fromRSP := e.words(1), true
	push := func(r mir.Reg) {
		e.put(&mir.Inst{Op: opPush, Def: r})
		depth += e.words(1)
		if fromRSP {
			e.frameAt(rsp, depth)
		}
		e.addRule(isSavedAt, r, depth)
	}
	if e.frame.base == rbp {
		push(rbp)
		e.move(rbp, rsp)
		e.frameAt(rbp, depth)
		fromRSP = false
	}
	for r := range e.frame.pushed.All {
		push(r)
	}
	if size := e.frame.size; !fromRSP && e.probesInLoop() {
		e.growStack(rsp, size, e.prologueScratch())
	} else {
		for ; size > 0; size -= safeStep {
			e.withImmediate(opSubImm, rsp, min(size, safeStep))
			depth += min(size, safeStep)
			if fromRSP {
				e.frameAt(rsp, depth)
			}
			if size > safeStep {
				e.touchStack()
			}
		}
	}
	e.moveSavedSSE(opStoreups)
}

func (e *emitter) moveSavedSSE(op mir.Op) {
	offset := int32(0)
	for r := range e.frame.savedSSE.All {
		e.at(op, 0, r, e.frame.base, e.frame.sseSlot.Offset+offset)
		offset += 16
	}
}

func (e *emitter) touchStack() { e.at(opCmpImm, 0, 0, rsp, 0) }

// growStack moves rsp to so many bytes below an address. It touches every page on the way, so
// that a guard page cannot be stepped over.
func (e *emitter) growStack(address mir.Reg, below int32, scratch mir.Reg) {
	e.at(opLea, scratch, 0, address, -below)
	e.withImmediate(opAndImm, scratch, -int32(e.outgoingAlign))
	again := e.newLabel()
	e.bind(again)
	e.touchStack()
	e.withImmediate(opSubImm, rsp, pageSize)
	e.put(&mir.Inst{Op: opCmp, Size: e.wordBytes, Use: [3]mir.Reg{rsp, scratch}})
	e.jumpIf(ifAbove, again)
	e.move(rsp, scratch)
	e.touchStack()
}

// leave takes down the frame and ends with an instruction that leaves the function.
func (e *emitter) leave(exit *mir.Inst) {
	if e.isNaked() || e.frame.incoming == e.words(1) {
		e.put(exit)
		return
	}
	e.addRule(epilogueStarts, 0, 0)
	e.moveSavedSSE(opLoadups)
	if e.frame.base == rsp {
		e.popFrame()
	} else {
		offset := int32(0)
		for r := range e.frame.pushed.All {
			offset -= e.words(1)
			e.at(opLoad, r, 0, rbp, offset)
		}
		e.put(&mir.Inst{Op: opLeave})
		e.frameAt(rsp, e.words(1))
		e.restored(e.frame.pushed | rbp.Bit())
	}
	e.put(exit)
	e.addRule(epilogueEnds, 0, 0)
}

func (e *emitter) popFrame() {
	depth := e.frame.incoming - e.frame.size
	if e.frame.size > 0 {
		e.withImmediate(opAddImm, rsp, e.frame.size)
		e.frameAt(rsp, depth)
	}
	for r := r15; r >= rax; r-- {
		if e.frame.pushed.Has(r) {
			e.put(&mir.Inst{Op: opPop, Def: r})
			depth -= e.words(1)
			e.frameAt(rsp, depth)
			e.restored(r.Bit())
		}
	}
}

package x86

import (
	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file has the prologue and the epilogue. A frame larger than a page could step over the stack's
// guard page, so the prologue probes each page on the way down: in straight-line code if there is no
// frame pointer, and otherwise in a loop.

func (e *emitter) isNaked() bool { return e.f.Global().FuncAttrs&ir.Naked != 0 }

// probesInLoop reports whether a frame with a frame pointer needs growStack, for its size or to realign rsp.
func (e *emitter) probesInLoop() bool {
	return e.frame.size > frame.ProbeInterval || e.OutgoingAlign > frame.StackAlign
}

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
	e.hasFrame = true
	hasFramePointer := e.frame.base == rbp
	// depth is the distance from the CFA down to rsp.
	depth := e.words(1)
	if hasFramePointer {
		e.putOneByte(opPush, rbp)
		depth += e.words(1)
		e.defCFA(rsp, depth)
		e.addCFI(codebuf.Saved, rbp, depth)
		e.move(rbp, rsp)
		e.defCFA(rbp, depth)
	}
	for r := range e.frame.pushed.All {
		e.putOneByte(opPush, r)
		depth += e.words(1)
		if !hasFramePointer {
			e.defCFA(rsp, depth)
		}
		e.addCFI(codebuf.Saved, r, depth)
	}
	if hasFramePointer && e.probesInLoop() {
		e.growStack(rsp, e.frame.size, e.prologueScratch())
	} else {
		e.growStackUnrolled(depth)
	}
	e.moveSavedSSE(opStoreups)
}

// growStackUnrolled allocates the frame a page at a time. On entry, rsp is depth below the CFA.
func (e *emitter) growStackUnrolled(depth int32) {
	for left := e.frame.size; left > 0; left -= frame.ProbeInterval {
		step := min(left, frame.ProbeInterval)
		e.putImmediate(opSubImm, rsp, step)
		depth += step
		if e.frame.base == rsp {
			e.defCFA(rsp, depth)
		}
		if left > frame.ProbeInterval {
			e.probeStack()
		}
	}
}

// moveSavedSSE saves or restores the callee-saved SSE registers, as op is a store or a load.
func (e *emitter) moveSavedSSE(op mir.Op) {
	offset := int32(0)
	for r := range e.frame.savedSSE.All {
		move := mir.Based(e.frame.base).Plus(e.frame.sseOffset+offset).With(op, e.frame.sseSize, r)
		e.put(&move)
		offset += int32(e.frame.sseSize)
	}
}

func (e *emitter) probeStack() { e.putMemory(opCmpImm, 0, 0, rsp, 0) }

// growStack moves rsp to so many bytes below an address, aligned, and probes every page on the way.
func (e *emitter) growStack(address mir.Reg, below int32, scratch mir.Reg) {
	e.putMemory(opLea, scratch, 0, address, -below)
	e.putImmediate(opAndImm, scratch, -int32(e.OutgoingAlign))
	again := e.NewLabel()
	e.Bind(again)
	e.probeStack()
	e.putImmediate(opSubImm, rsp, frame.PageSize)
	e.put(&mir.Inst{Op: opCmp, Size: e.wordBytes, Use: [3]mir.Reg{rsp, scratch}})
	e.jumpIf(ifAbove, again)
	e.move(rsp, scratch)
	e.probeStack()
}

// epilogue pops the frame and then emits exit, which is a return or a tail jump.
func (e *emitter) epilogue(exit *mir.Inst) {
	isEmpty := e.frame.incoming == e.words(1) // just the return address
	if !e.hasFrame || isEmpty {
		e.putExit(exit)
		return
	}
	e.addCFI(codebuf.RememberState, 0, 0)
	e.moveSavedSSE(opLoadups)
	if e.frame.base == rsp {
		e.popFrame()
	} else {
		offset := int32(0)
		for r := range e.frame.pushed.All {
			offset -= e.words(1)
			e.putMemory(opLoad, r, 0, rbp, offset)
		}
		e.putOneByte(opLeave, 0)
		e.defCFA(rsp, e.words(1))
		e.restoreCFI(e.frame.pushed | rbp.Bit())
	}
	e.putExit(exit)
	e.addCFI(codebuf.RestoreState, 0, 0)
}

func (e *emitter) putExit(exit *mir.Inst) {
	switch {
	case exit.Op == opJump:
		e.putTransfer(exit)
	case e.sandboxes:
		e.putMaskedExit(exit)
	case exit.Op == opRet:
		e.putOneByte(opRet, 0)
	default:
		e.put(exit)
	}
}

// popFrame is the epilogue of a frame without a frame pointer.
func (e *emitter) popFrame() {
	depth := e.frame.incoming - e.frame.size
	if e.frame.size > 0 {
		e.putImmediate(opAddImm, rsp, e.frame.size)
		e.defCFA(rsp, depth)
	}
	for r := r15; r >= rax; r-- {
		if e.frame.pushed.Has(r) {
			e.putOneByte(opPop, r)
			depth -= e.words(1)
			e.defCFA(rsp, depth)
			e.restoreCFI(r.Bit())
		}
	}
}

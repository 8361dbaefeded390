package aarch64

import (
	"slices"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The layout of a frame, from high addresses to low:
//
//	incoming stack arguments
//	callee-saved registers
//	the frame record: x29 and x30   <- x29, if it is the frame pointer
//	the stack protector's canary, spill slots and static allocas
//	dynamic allocas, each with a new outgoing area below it
//	outgoing stack arguments        <- sp
//
// A displacement reaches 4,095 times an access's size upwards, but only 256 bytes down. So slots are addressed from
// sp, even if there is a frame pointer, unless the function's body moves sp.

// A frameLayout is that of one function's stack frame.
type frameLayout struct {
	// base is the register that slots are addressed from, and incoming the offset from it of the stack arguments.
	base     mir.Reg
	incoming int32
	// hasRecord is set if x29 is the frame pointer, and signs if the return address is signed.
	hasRecord, signs bool
	// saves is the stores of the saved registers, which take savedBytes. size is the distance from them down to sp.
	saves            []save
	savedBytes, size int32
}

// A save is one or two registers of size bytes, at an offset among the saved ones.
type save struct {
	first, second mir.Reg
	offset        int32
	size          uint8
}

func (e *emitter) layOutFrame() {
	l := &e.frame
	*l = frameLayout{base: sp, saves: l.saves[:0]}
	slots := e.code.Slots
	var size uint64
	goesDown := e.movesStack || e.hasCanary
	if goesDown {
		size = frame.PlaceDown(slots, 0, 0) + e.OutgoingBytes
	} else {
		size = frame.PlaceUp(slots, e.OutgoingBytes)
	}
	frame.CheckSize(size)
	l.size = int32(ir.AlignUp(size, frame.StackAlign))
	isLarge := l.size > frame.ProbeInterval
	l.hasRecord = !e.code.OmitsFramePointer && (e.HasCalls || e.needsRecord || e.movesStack || isLarge)
	e.planSaves()
	l.incoming = l.savedBytes + l.size
	switch {
	case e.movesStack:
		l.base, l.incoming = framePointer, l.savedBytes
	case goesDown:
		for i := range slots {
			slots[i].Offset += l.size
		}
	}
	e.FrameBytes = int(l.savedBytes + l.size)
}

func (e *emitter) planSaves() {
	l := &e.frame
	saved := (e.Preserved | framePointer.Bit()) & (e.code.Clobbered | e.AlwaysSaved)
	vectorBytes := uint8(8)
	if e.Preserved&allVectors != halfSaved {
		// The convention preserves whole vectors, whose upper halves any call clobbers.
		vectorBytes = 16
		if e.HasCalls {
			saved |= halfSaved
		}
	}
	if l.hasRecord {
		l.add(mir.SetOf(framePointer, linkReg), 8)
		saved &^= framePointer.Bit()
	} else if e.HasCalls {
		saved |= linkReg.Bit()
	}
	l.add(saved&allGeneral, 8)
	l.add(saved&allVectors, vectorBytes)
	l.savedBytes = int32(ir.AlignUp(int(l.savedBytes), frame.StackAlign))
	l.signs = e.attrs&ir.SignReturnAddress != 0 && (l.hasRecord || e.HasCalls || e.attrs&ir.SignLeaves != 0)
}

// add saves registers of one kind, two at a time.
func (l *frameLayout) add(regs mir.RegSet, size uint8) {
	for r := range regs.All {
		l.savedBytes = int32(ir.AlignUp(int(l.savedBytes), int(size)))
		if last := len(l.saves) - 1; r != regs.First() && l.saves[last].second == 0 {
			l.saves[last].second = r
		} else {
			l.saves = append(l.saves, save{first: r, offset: l.savedBytes, size: size})
		}
		l.savedBytes += int32(size)
	}
}

// savesMoveStack reports whether the first save can also move sp past them all.
func (l *frameLayout) savesMoveStack() bool { return l.savedBytes > 0 && fitsUnscaled(l.savedBytes) }

// moveSave stores or loads saved registers, at a displacement from sp.
func (e *emitter) moveSave(s save, isStore bool, mode mir.Mode, disp int32) {
	in := mir.Inst{Op: accessOp(s.first, isStore), Size: s.size, Mode: mode, Use: [3]mir.Reg{s.first, sp, s.second}}
	if s.second != 0 {
		in.Op = pairForm(in.Op)
	}
	in.SetDisp(disp)
	e.put(&in)
}

func (e *emitter) defCFA(r mir.Reg, distance int32) {
	e.AddRow(codebuf.DefCFA, dwarfNumber(r), distance)
}

// describeSaves adds a row for each saved register.
func (e *emitter) describeSaves(rule codebuf.Rule) {
	for _, s := range e.frame.saves {
		e.AddRow(rule, dwarfNumber(s.first), e.frame.savedBytes-s.offset)
		if s.second != 0 {
			e.AddRow(rule, dwarfNumber(s.second), e.frame.savedBytes-s.offset-int32(s.size))
		}
	}
}

func (e *emitter) prologue() {
	l := &e.frame
	isNaked := e.attrs&ir.Naked != 0
	switch {
	case l.signs && !isNaked:
		e.hint(e.withKey(hintSign)) // a call may land on it too
		e.AddRow(codebuf.ToggleSigning, 0, 0)
	case e.attrs&ir.BranchTargets != 0:
		e.hint(hintCallLands)
	}
	if isNaked {
		return
	}
	if saves := l.saves; len(saves) > 0 {
		if l.savesMoveStack() {
			e.moveSave(saves[0], true, preIndexed, -l.savedBytes)
			saves = saves[1:]
		} else {
			e.addOffset(sp, sp, -l.savedBytes, ip1)
		}
		e.defCFA(sp, l.savedBytes)
		for _, s := range saves {
			e.moveSave(s, true, mir.AtRegister, s.offset)
		}
		e.describeSaves(codebuf.Saved)
	}
	if l.hasRecord {
		e.move(framePointer, sp)
		e.defCFA(framePointer, l.savedBytes)
	}
	if l.hasRecord && (l.size > frame.MaxUnrolledPages*frame.PageSize || e.OutgoingAlign > frame.StackAlign) {
		e.growStack(sp, l.size)
		return
	}
	for done := int32(0); done < l.size; {
		if done > 0 {
			e.probeStack()
		}
		step := min(l.size-done, frame.ProbeInterval)
		e.addOffset(sp, sp, -step, ip1)
		done += step
		if !l.hasRecord {
			e.defCFA(sp, l.savedBytes+done)
		}
	}
	if l.size > frame.PageSize/4 {
		e.probeStack() // a callee may skip a quarter of a page before it probes
	}
}

func (e *emitter) probeStack() {
	e.put(&mir.Inst{Op: opLoad, Size: 8, Mode: mir.AtRegister, Use: [3]mir.Reg{1: sp}})
}

// growStack moves sp to so many bytes below an address, aligned, and probes every page on the way.
func (e *emitter) growStack(address mir.Reg, below int32) {
	e.addOffset(ip1, address, -below, ip1)
	align := mir.Inst{Op: opAndImm, Size: 8, Def: ip1, Use: [3]mir.Reg{ip1}}
	align.SetImm64(-int64(e.OutgoingAlign))
	e.put(&align)
	again := e.startLoop()
	e.probeStack()
	e.addOffset(sp, sp, -frame.PageSize, 0)
	e.putOn(opCmpExtended, 8, 0, sp, ip1, extension(8, false))
	e.branchIf(ifHigher, 0, again)
	e.move(sp, ip1)
	e.probeStack()
}

// epilogue pops the frame and then emits exit, which is a return or a tail jump.
func (e *emitter) epilogue(exit *mir.Inst) {
	l := &e.frame
	hasFrame := e.attrs&ir.Naked == 0 && (l.savedBytes+l.size > 0 || l.signs)
	if hasFrame {
		e.AddRow(codebuf.RememberState, 0, 0)
		e.popFrame()
	}
	if exit.Op == opTailJump {
		e.putCall(exit.Global(), false)
	} else {
		e.put(exit)
	}
	if hasFrame {
		e.AddRow(codebuf.RestoreState, 0, 0)
	}
}

func (e *emitter) popFrame() {
	l := &e.frame
	switch {
	case l.hasRecord && (l.size > 0 || e.movesStack):
		e.move(sp, framePointer)
	case l.size > 0:
		e.addOffset(sp, sp, l.size, ip1)
	}
	if l.size > 0 || l.hasRecord {
		e.defCFA(sp, l.savedBytes)
	}
	for i, s := range slices.Backward(l.saves) {
		if i == 0 && l.savesMoveStack() {
			e.moveSave(s, false, postIndexed, l.savedBytes)
		} else {
			e.moveSave(s, false, mir.AtRegister, s.offset)
		}
	}
	if l.savedBytes > 0 {
		if !l.savesMoveStack() {
			e.addOffset(sp, sp, l.savedBytes, ip1)
		}
		e.defCFA(sp, 0)
		e.describeSaves(codebuf.Restored)
	}
	if l.signs {
		e.hint(e.withKey(hintCheck))
		e.AddRow(codebuf.ToggleSigning, 0, 0)
	}
}

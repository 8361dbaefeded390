package risc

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
//	any home for the arguments in registers
//	callee-saved registers
//	the frame record: the caller's frame pointer and the return address   <- the frame pointer, if there is one
//	the stack protector's canary, spill slots and static allocas
//	dynamic allocas, each with a new outgoing area below it
//	outgoing stack arguments                                              <- the stack pointer
//
// A displacement may reach much further up than down. So slots are addressed from the stack pointer, even if there
// is a frame pointer, unless the function's body moves the stack pointer.

// A frameLayout is that of one function's stack frame.
type frameLayout struct {
	// base is the register that slots are addressed from, and incoming the offset from it of the stack arguments.
	base     mir.Reg
	incoming int32
	// hasRecord is set if there is a frame pointer, and signs if the return address is signed.
	hasRecord, signs bool
	// saves is the stores of the saved registers, which take savedBytes. size is the rest of the frame.
	saves            []save
	savedBytes, size int32
	// savesMoveStack is set if the first save also moves the stack pointer past them all.
	savesMoveStack bool
	// lists takes the place of saves, for a ListSaver.
	lists ListFrame
}

// A save is one or two registers of size bytes, at an offset among the saved ones.
type save struct {
	first, second mir.Reg
	offset        int32
	size          uint8
}

func (e *Emitter) layOutFrame() {
	l, s := &e.frame, e.selected
	*l = frameLayout{base: e.machine.StackPointer, saves: l.saves[:0]}
	slots := e.code.Slots
	var size uint64
	goesDown := s.movesStack || s.HasCanary
	if goesDown {
		size = frame.PlaceDown(slots, 0, 0) + s.OutgoingBytes
	} else {
		size = frame.PlaceUp(slots, s.OutgoingBytes)
	}
	frame.CheckSize(size)
	l.size = int32(ir.AlignUp(size, s.StackAlign))
	isLarge := l.size > frame.ProbeInterval
	l.hasRecord = !e.code.OmitsFramePointer && (s.HasCalls || s.needsRecord || s.movesStack || isLarge)
	if e.lists != nil {
		e.planLists()
	} else {
		e.planSaves()
	}
	l.incoming = l.savedBytes + l.size
	switch {
	case s.movesStack:
		l.base, l.incoming = e.machine.FramePointer, l.savedBytes
	case goesDown:
		for i := range slots {
			slots[i].Offset += l.size
		}
	}
	e.out.FrameBytes = int(l.savedBytes + l.size)
	if e.machine.FitsUpdate == nil && !l.hasRecord && l.savedBytes+l.size <= unprobedBytes {
		l.mergeSteps()
	}
}

// unprobedBytes is how far a function may move the stack pointer without a probe at the end. A callee allows for that.
const unprobedBytes = frame.PageSize / 4

// mergeSteps has the stack pointer move just once, by counting the slots among the saves.
func (l *frameLayout) mergeSteps() {
	for i := range l.saves {
		l.saves[i].offset += l.size
	}
	l.savedBytes += l.size
	l.size = 0
}

func (e *Emitter) planSaves() {
	l, s := &e.frame, e.selected
	m := e.machine
	saved := (s.Preserved | m.FramePointer.Bit()) & (e.code.Clobbered | s.AlwaysSaved)
	vectorBytes := uint8(8)
	if halfSaved := m.CalleeSaved & m.VectorRegs; s.Preserved&m.VectorRegs != halfSaved {
		// The convention preserves whole vectors, whose upper halves any call clobbers.
		vectorBytes = 16
		if s.HasCalls {
			saved |= halfSaved
		}
	}
	if l.hasRecord {
		e.addSaves(mir.SetOf(m.FramePointer, m.LinkRegister), s.wordBytes)
		saved &^= m.FramePointer.Bit()
	} else if s.HasCalls {
		saved |= m.LinkRegister.Bit()
	}
	e.addSaves(saved&^m.VectorRegs, s.wordBytes)
	e.addSaves(saved&m.VectorRegs, vectorBytes)
	l.savedBytes = int32(ir.AlignUp(int(l.savedBytes+s.homeBytes), int(s.StackAlign)))
	l.savesMoveStack = len(l.saves) > 0 && m.FitsUpdate != nil && m.FitsUpdate(l.savedBytes)
	l.signs = e.Attrs&ir.SignReturnAddress != 0 && (l.hasRecord || s.HasCalls || e.Attrs&ir.SignLeaves != 0)
}

// addSaves saves registers of one kind, two at a time if the machine can.
func (e *Emitter) addSaves(regs mir.RegSet, size uint8) {
	l, fitsPair := &e.frame, e.machine.FitsPair
	for r := range regs.All {
		l.savedBytes = int32(ir.AlignUp(int(l.savedBytes), int(size)))
		last := len(l.saves) - 1
		if r != regs.First() && l.saves[last].second == 0 && fitsPair != nil && fitsPair(l.saves[last].offset, size) {
			l.saves[last].second = r
		} else {
			l.saves = append(l.saves, save{first: r, offset: l.savedBytes, size: size})
		}
		l.savedBytes += int32(size)
	}
}

// moveSave stores or loads saved registers, at a displacement from the stack pointer.
func (e *Emitter) moveSave(s save, isStore bool, mode mir.Mode, disp int32) {
	m := e.machine
	in := mir.Inst{Size: s.size, Mode: mode, Use: [3]mir.Reg{s.first, m.StackPointer, s.second}}
	in.Op = m.accessOp(m.VectorRegs.Has(s.first), isStore)
	if s.second != 0 {
		in.Op = m.pairForm(in.Op)
	} else if !isStore {
		in.Def, in.Use[0] = s.first, 0
	}
	in.SetDisp(disp)
	e.put(in)
}

func (e *Emitter) addToStack(n int32) {
	e.encoder.AddOffset(e.machine.StackPointer, e.machine.StackPointer, n, e.machine.Scratch[1])
}

func (e *Emitter) defCFA(r mir.Reg, distance int32) {
	e.out.AddRow(codebuf.DefCFA, e.machine.DwarfNumber(r), distance)
}

// describeSaves adds a row for each saved register.
func (e *Emitter) describeSaves(rule codebuf.Rule) {
	for _, s := range e.frame.saves {
		e.out.AddRow(rule, e.machine.DwarfNumber(s.first), e.frame.savedBytes-s.offset)
		if e.machine.DescribesHalves && s.size == 8 {
			e.out.AddRow(rule, e.machine.DwarfNumber(s.first)+1, e.frame.savedBytes-s.offset-4)
		}
		if s.second != 0 {
			e.out.AddRow(rule, e.machine.DwarfNumber(s.second), e.frame.savedBytes-s.offset-int32(s.size))
		}
	}
}

func (e *Emitter) isNaked() bool { return e.Attrs&ir.Naked != 0 }

func (e *Emitter) prologue() {
	l, m := &e.frame, e.machine
	isNaked := e.isNaked()
	isPatchable := e.patchableEntry()
	switch {
	case l.signs && !isNaked:
		e.encoder.Protect(Sign)
		e.out.AddRow(codebuf.ToggleSigning, 0, 0)
	case e.Attrs&ir.BranchTargets != 0 && !isPatchable:
		e.encoder.Protect(CallLands)
	}
	e.encoder.BeforeFrame()
	if isNaked {
		return
	}
	if e.lists != nil {
		e.pushLists()
		return
	}
	if saves := l.saves; l.savedBytes > 0 {
		if l.savesMoveStack {
			e.moveSave(saves[0], true, PreIndexed, -l.savedBytes)
			saves = saves[1:]
		} else {
			e.addToStack(-l.savedBytes)
		}
		e.defCFA(m.StackPointer, l.savedBytes)
		for _, s := range saves {
			e.moveSave(s, true, mir.AtRegister, s.offset)
		}
		e.describeSaves(codebuf.Saved)
	}
	if l.hasRecord {
		e.encoder.Move(m.FramePointer, m.StackPointer)
		e.defCFA(m.FramePointer, l.savedBytes)
	}
	e.allocateSlots()
	e.encoder.AfterFrame()
}

// patchableEntry emits the nops of -fpatchable-function-entry, after the mark for calls. It reports whether it has.
func (e *Emitter) patchableEntry() bool {
	r := e.global.Requests
	if r == nil || r.PatchNops == 0 {
		return false
	}
	if e.Attrs&ir.BranchTargets != 0 {
		e.encoder.Protect(CallLands)
	}
	for range r.PatchNops {
		e.encoder.Nop()
	}
	return true
}

// allocateSlots moves the stack pointer from the saved registers to the bottom of the frame.
func (e *Emitter) allocateSlots() {
	l, align := &e.frame, e.selected.OutgoingAlign
	if l.hasRecord && (l.size > frame.MaxUnrolledPages*frame.PageSize || align > e.selected.StackAlign) {
		e.encoder.GrowStack(e.machine.StackPointer, l.size, align)
		return
	}
	for done := int32(0); done < l.size; {
		if done > 0 {
			e.encoder.ProbeStack()
		}
		step := min(l.size-done, frame.ProbeInterval)
		e.addToStack(-step)
		done += step
		if !l.hasRecord {
			e.defCFA(e.machine.StackPointer, l.savedBytes+done)
		}
	}
	if l.size > unprobedBytes {
		e.encoder.ProbeStack()
	}
}

// leave pops the frame and then emits exit, which is a return or a tail jump.
func (e *Emitter) leave(exit *mir.Inst) {
	zeroed := e.selected.ToZero(e.global, e.code, exit, &e.machine.Zeroable)
	if exit.Op == TailJump && exit.Mode != mir.AtGlobal {
		// The epilogue leaves this register alone, and only from there may a jump land on the mark of a call.
		e.encoder.Move(e.machine.Scratch[0], exit.Use[0])
		exit.Use[0] = e.machine.Scratch[0]
		zeroed &^= exit.Use[0].Bit()
	}
	for r := range zeroed.All {
		e.encoder.Zero(r)
	}
	if l := &e.frame; e.Attrs&ir.Naked != 0 || l.savedBytes+l.size == 0 && !l.signs {
		e.encoder.Put(exit)
		return
	}
	e.out.AddRow(codebuf.RememberState, 0, 0)
	if e.lists != nil {
		e.popLists(exit)
	} else {
		e.popFrame()
		e.encoder.Put(exit)
	}
	e.out.AddRow(codebuf.RestoreState, 0, 0)
}

func (e *Emitter) popFrame() {
	l, m := &e.frame, e.machine
	switch {
	case l.hasRecord && (l.size > 0 || e.selected.movesStack):
		e.encoder.Move(m.StackPointer, m.FramePointer)
	case l.size > 0:
		e.addToStack(l.size)
	}
	if l.size > 0 || l.hasRecord {
		e.defCFA(m.StackPointer, l.savedBytes)
	}
	for i, s := range slices.Backward(l.saves) {
		if i == 0 && l.savesMoveStack {
			e.moveSave(s, false, PostIndexed, l.savedBytes)
		} else {
			e.moveSave(s, false, mir.AtRegister, s.offset)
		}
	}
	if l.savedBytes > 0 {
		if !l.savesMoveStack {
			e.addToStack(l.savedBytes)
		}
		if !m.HasDelaySlots {
			e.defCFA(m.StackPointer, 0)
			e.describeSaves(codebuf.Restored)
		}
	}
	if l.signs {
		e.encoder.Protect(Authenticate)
		e.out.AddRow(codebuf.ToggleSigning, 0, 0)
	}
}

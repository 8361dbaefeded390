package risc

import (
	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/mir"
)

// Some machines push and pop any set of general registers with one instruction, and a run of floats with another.
// Their frame has the order of frame.go, and a return pops its address straight into the program counter:
//
//	push {r4, r5, lr}; vpush {d8}; sub sp, sp, #16; ...; add sp, sp, #16; vpop {d8}; pop {r4, r5, pc}

// A ListSaver is the Encoder of such a machine.
type ListSaver interface {
	Push(regs mir.RegSet)
	// Pop also returns, if it is asked to. The link register is then among the registers.
	Pop(regs mir.RegSet, returns bool)
}

// A ListFrame is the steps of a prologue, in their order.
type ListFrame struct {
	// TopBytes is the home of the arguments in registers, and any padding.
	TopBytes                int32
	General, Floats, Record mir.RegSet
	SlotBytes               int32
}

// ListFrame is that of the current function.
func (e *Emitter) ListFrame() ListFrame { return e.frame.lists }

// planLists is planSaves for a ListSaver.
func (e *Emitter) planLists() {
	l, s := &e.frame, e.selected
	m := e.machine
	record := mir.SetOf(m.FramePointer, m.LinkRegister)
	saved := (s.Preserved | record) & (e.code.Clobbered | s.AlwaysSaved)
	f := ListFrame{TopBytes: s.homeBytes, General: saved &^ m.VectorRegs}
	if floats := saved & m.VectorRegs; floats != 0 {
		f.Floats = floats.Last().Bit()<<1 - floats.First().Bit()
	}
	if l.hasRecord {
		f.Record = record
		f.General &^= record
	} else if s.HasCalls || f.General != 0 {
		f.General |= m.LinkRegister.Bit()
	}
	word := int32(s.wordBytes)
	size := func() int32 { return f.TopBytes + e.bytesOf(f.General|f.Record) + e.bytesOf(f.Floats) }
	// One more register is the cheapest padding, and next to that are more slots.
	switch spare := m.CalleeSaved &^ m.VectorRegs &^ f.General; {
	case size()%int32(s.StackAlign) == 0:
	case spare != 0 && f.General != 0:
		f.General |= spare.First().Bit()
	case l.hasRecord || s.HasCanary:
		f.TopBytes += word
	default:
		l.size += word
	}
	f.SlotBytes = l.size
	l.savedBytes = size()
	if !e.isNaked() {
		l.lists = f
	}
}

// moveTop moves the stack pointer, and tells the unwinder how far that then is below the incoming arguments.
func (e *Emitter) moveTop(by, depth int32) {
	if by != 0 {
		e.addToStack(by)
		e.defCFA(e.machine.StackPointer, depth)
	}
}

func (e *Emitter) bytesOf(regs mir.RegSet) int32 {
	if regs&e.machine.VectorRegs != 0 {
		return 8 * int32(regs.Len())
	}
	return int32(e.selected.wordBytes) * int32(regs.Len())
}

// describeList adds a row for each register of a list, whose lowest is at a depth.
func (e *Emitter) describeList(rule codebuf.Rule, regs mir.RegSet, depth int32) {
	for r := range regs.All {
		e.out.AddRow(rule, e.machine.DwarfNumber(r), depth)
		depth -= e.bytesOf(r.Bit())
	}
}

func (e *Emitter) pushLists() {
	f, m := &e.frame.lists, e.machine
	depth := f.TopBytes
	e.moveTop(-depth, depth)
	for _, regs := range [...]mir.RegSet{f.General, f.Floats, f.Record} {
		if regs != 0 {
			e.lists.Push(regs)
			depth += e.bytesOf(regs)
			e.defCFA(m.StackPointer, depth)
			e.describeList(codebuf.Saved, regs, depth)
		}
	}
	if f.Record != 0 {
		e.encoder.Move(m.FramePointer, m.StackPointer)
		e.defCFA(m.FramePointer, depth)
	}
	e.allocateSlots()
}

// popLists pops the frame, and then emits exit.
func (e *Emitter) popLists(exit *mir.Inst) {
	f, m := &e.frame.lists, e.machine
	depth := e.frame.savedBytes
	switch {
	case f.Record == 0:
		e.moveTop(f.SlotBytes, depth)
	case f.SlotBytes > 0 || e.selected.movesStack:
		e.encoder.Move(m.StackPointer, m.FramePointer)
	}
	for _, regs := range [...]mir.RegSet{f.Record, f.Floats, f.General} {
		if regs == 0 {
			continue
		}
		depth -= e.bytesOf(regs)
		returns := exit.Op == Return && depth == 0 && regs.Has(m.LinkRegister)
		e.lists.Pop(regs, returns)
		if returns {
			return
		}
		e.defCFA(m.StackPointer, depth)
		e.describeList(codebuf.Restored, regs, 0)
	}
	e.moveTop(f.TopBytes, 0)
	e.encoder.Put(exit)
}

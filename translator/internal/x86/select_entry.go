package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// entryState is what the rest of a function needs of how it was entered.
type entryState struct {
	// arguments is the assigner after the named parameters.
	arguments assigner
	// resultAddress holds the sret pointer, which a function returns.
	resultAddress mir.Reg
	// unnamed holds the registers that a variadic function's other arguments may be in, and rax.
	unnamed [mir.FirstVirtual]mir.Reg
	// saveArea is the slot where va_arg finds those.
	saveArea  mir.SlotID
	hasCanary bool
	// keepsArguments is set if those on the stack can be read again at any time.
	keepsArguments bool
}

const canarySlot = 0

// enter takes the parameters from their registers, and sets up the stack slots.
func (s *selector) enter() {
	f, g := s.f, s.f.Global()
	s.preserved = s.preservedBy(g.CallConv)
	if g.FuncAttrs&ir.SaveEverything != 0 {
		s.preserved |= s.callerSaved
	}
	s.entry = entryState{arguments: s.newAssigner(g.CallConv, g.Variadic), hasCanary: g.FuncAttrs&ir.ProtectStack != 0 && (len(f.Slots) > 0 || s.contains(ir.Alloca, 0))}
	if s.entry.hasCanary {
		s.out.NewSlot(uint32(s.wordBytes), uint32(s.wordBytes))
	}
	if s.entry.hasCanary || g.FuncAttrs&(ir.KeepFramePointer|ir.Naked) != 0 {
		s.keepFramePointer()
	}
	s.locations = s.locations[:0]
	var incoming mir.RegSet
	for _, v := range f.BlockCode(0) {
		if in := &f.Insts[v]; in.Op == ir.Param {
			at := s.entry.arguments.next(in.Type, in.ParamAttr())
			s.locations, incoming = append(s.locations, at), incoming|at.reg.Bit()
		}
	}
	s.entry.keepsArguments = s.optimizes && s.entry.arguments.stackBytes > 0 && !s.contains(ir.Call, ir.MustTail)
	unnamed := s.unnamedRegs()
	s.constrained(mir.Inst{Op: mir.LiveIn}, 0, incoming&^mir.Reg(0).Bit()|unnamed, 0)
	for r := range unnamed.All {
		s.entry.unnamed[r] = s.copyFrom(r, physicalKind(r))
	}
	// All registers are taken over before any instruction needs one.
	s.parameters(true)
	s.findAnchor()
	s.parameters(false)
	if g.Variadic && g.FuncAttrs&ir.Naked == 0 && !s.is32 {
		s.saveUnnamed()
	}
	s.slots()
	if s.entry.hasCanary {
		s.storeReg(s.word, s.loadCanary(), atSlot(canarySlot))
	}
}

func physicalKind(r mir.Reg) mir.RegClass {
	if isSSE(r) {
		return mir.Vector
	}
	return mir.Integer
}

func (s *selector) contains(op ir.Op, flags ir.Flags) bool {
	for _, v := range s.f.Code {
		if in := &s.f.Insts[v]; in.Op == op && in.Flags&flags == flags {
			return true
		}
	}
	return false
}

// parameters gives registers to those that came in one, or to the rest and finishes all.
func (s *selector) parameters(inRegisters bool) {
	locations := s.locations
	for _, v := range s.f.BlockCode(0) {
		if len(locations) == 0 {
			return
		}
		in := &s.f.Insts[v]
		if in.Op != ir.Param {
			continue
		}
		at, onStack := locations[0], address{mode: mir.AtIncoming, disp: locations[0].offset}
		locations = locations[1:]
		switch {
		case inRegisters:
			if at.reg != 0 {
				s.regs[v] = s.copyFrom(at.reg, classOf(in.Type))
			}
			continue
		case s.f.Module.ByValOf(in.ParamAttr()) != nil:
			s.regs[v] = s.lea(onStack)
		case at.reg == 0:
			s.regs[v] = s.load(in.Type, onStack, false)
			if s.entry.keepsArguments && in.Type != ir.F80 {
				s.markRematerializable(s.regs[v])
			}
		}
		s.regs[v] = s.received(s.regs[v], in.Type, in.ParamAttr()&ir.AttrZExt != 0)
		if in.ParamAttr()&ir.AttrSRet != 0 {
			s.entry.resultAddress = s.regs[v]
		}
	}
}

// received cleans an i1 from another function, of which only the lowest bit is defined.
func (s *selector) received(r mir.Reg, t ir.Type, isExtended bool) mir.Reg {
	if t == ir.I1 && !isExtended {
		return s.applyImm(opAndImm, 4, r, 1)
	}
	return r
}

// slots makes the allocas. One that needs more alignment than the frame has gets spare room, and
// its address is rounded up at run time.
func (s *selector) slots() {
	frameAlign := uint64(stackAlign)
	if s.f.Global().FuncAttrs&ir.RealignStack != 0 {
		frameAlign, s.outgoingAlign = uint64(s.wordBytes), 2*stackAlign
	}
	s.slotBase, s.out.AlignsVectors = mir.SlotID(len(s.out.Slots)), frameAlign == stackAlign
	total := uint64(0)
	for _, slot := range s.f.Slots {
		// Only with a frame pointer can a loop touch the pages.
		total += slot.Size + slot.Align
		if total > maxUnrolledPages*pageSize {
			s.keepFramePointer()
		}
		spare := slot.Align - min(slot.Align, frameAlign)
		checkFrameSize(slot.Size + spare)
		index := s.out.NewSlot(uint32(max(slot.Size, 1)+spare), uint32(min(slot.Align, frameAlign)))
		if spare > 0 {
			s.regs[slot.Address] = s.applyImm(opAndImm, s.wordBytes, s.lea(atSlot(index).plus(int32(spare))), -int32(slot.Align))
		}
	}
}

func (s *selector) loadCanary() mir.Reg {
	return s.load(s.word, address{mode: atThreadBlock, disp: s.canary}, false)
}

// checkCanary ends the program if the frame was overwritten.
func (s *selector) checkCanary() {
	if !s.entry.hasCanary {
		return
	}
	intact, suffix := s.out.NewLabel(), ""
	if s.is32 {
		suffix = "_local" // linked into each object, so it needs no table
	}
	s.emit(atSlot(canarySlot).with(opCmp, s.wordBytes, s.loadCanary()))
	s.branchIf(ifEqual, intact)
	// The call does not return, so it need not tell the allocator what it destroys.
	s.constrained(toGlobal(opCall, s.f.Extern("", "__stack_chk_fail", suffix)), 0, 0, 0)
	s.emit(mir.Inst{Op: opUd2})
	s.out.Add(mir.LocalLabel, 0).SetLabel(intact)
}

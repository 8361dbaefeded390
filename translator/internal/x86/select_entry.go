package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// An entryState is what the rest of a function needs to know about its entry.
type entryState struct {
	// arguments is the assigner's state after the named parameters.
	arguments assigner
	// sret holds the sret pointer, which the function must return.
	sret mir.Reg
	// varArgs maps each of varArgRegs to the virtual register that holds its value on entry.
	varArgs [mir.FirstVirtual]mir.Reg
	// saveArea is the register save area, where va_arg finds those.
	saveArea  mir.SlotID
	hasCanary bool
	// stackArgsImmutable is set if loads of stack arguments can be rematerialized.
	stackArgsImmutable bool
}

// lowerEntry gives the parameters their virtual registers, and sets up the stack slots.
func (s *selector) lowerEntry() {
	g := s.f.Global()
	s.preserved = s.preservedBy(g.CallConv)
	if g.FuncAttrs&ir.SaveEverything != 0 {
		s.preserved |= s.callerSaved
	}
	s.entry = entryState{arguments: s.newAssigner(g.CallConv, g.Variadic), hasCanary: s.needsCanary()}
	if s.entry.hasCanary {
		s.out.NewSlot(uint32(s.wordBytes), uint32(s.wordBytes)) // canarySlot
	}
	if s.entry.hasCanary || g.FuncAttrs&(ir.KeepFramePointer|ir.Naked) != 0 {
		s.keepFramePointer()
	}
	incoming := s.locateParams()
	hasStackArgs := s.entry.arguments.stackBytes > 0
	s.entry.stackArgsImmutable = s.optimizes && hasStackArgs && !s.contains(ir.Call, ir.MustTail)

	// All live-in registers are copied before any instruction can clobber one.
	varArgs := s.varArgRegs()
	s.emitConstrained(mir.Inst{Op: mir.LiveIn}, 0, incoming|varArgs, 0)
	for r := range varArgs.All {
		s.entry.varArgs[r] = s.copyFrom(r, classOfReg(r))
	}
	for i, v := range s.params {
		if r := s.locations[i].reg; r != 0 {
			s.regs[v] = s.copyFrom(r, classOf(s.f.TypeOf(v)))
		}
	}

	s.initPICBase()
	for i, v := range s.params {
		s.finishParam(v, s.locations[i])
	}
	if g.Variadic && g.FuncAttrs&ir.Naked == 0 && !s.is32 {
		s.saveVarArgRegs()
	}
	s.allocateSlots()
	if s.entry.hasCanary {
		s.storeReg(s.word, s.loadCanary(), atSlot(canarySlot))
	}
}

// locateParams fills s.params and s.locations, and returns the registers that hold parameters.
func (s *selector) locateParams() (incoming mir.RegSet) {
	s.params = s.params[:0]
	s.locations = s.locations[:0]
	for _, v := range s.f.BlockCode(0) {
		in := &s.f.Insts[v]
		if in.Op != ir.Param {
			continue
		}
		at := s.entry.arguments.next(in.Type, in.ParamAttr())
		s.params = append(s.params, v)
		s.locations = append(s.locations, at)
		if at.reg != 0 {
			incoming |= at.reg.Bit()
		}
	}
	return incoming
}

// contains reports whether the function has an instruction with this operation and these flags.
func (s *selector) contains(op ir.Op, flags ir.Flags) bool {
	for _, v := range s.f.Code {
		if in := &s.f.Insts[v]; in.Op == op && in.Flags&flags == flags {
			return true
		}
	}
	return false
}

// finishParam loads a parameter if it is on the stack, and applies its attributes.
func (s *selector) finishParam(v ir.Value, at location) {
	in := &s.f.Insts[v]
	onStack := address{mode: mir.AtIncoming, disp: at.offset}
	switch {
	case s.f.Module.ByValOf(in.ParamAttr()) != nil:
		s.regs[v] = s.lea(onStack)
	case at.reg == 0:
		s.regs[v] = s.load(in.Type, onStack, false)
		if s.entry.stackArgsImmutable && in.Type != ir.F80 {
			s.markRematerializable()
		}
	}
	s.regs[v] = s.normalizeBool(s.regs[v], in.Type, in.ParamAttr()&ir.AttrZExt != 0)
	if in.ParamAttr()&ir.AttrSRet != 0 {
		s.entry.sret = s.regs[v]
	}
}

// normalizeBool masks an i1 that comes from other code, where only its lowest bit is defined. It leaves
// other types alone.
func (s *selector) normalizeBool(r mir.Reg, t ir.Type, isExtended bool) mir.Reg {
	if t == ir.I1 && !isExtended {
		return s.aluImm(opAndImm, 4, r, 1)
	}
	return r
}

// allocateSlots makes a slot for each static alloca. One that needs more alignment than the frame has
// gets padding, and its address is rounded at run time.
func (s *selector) allocateSlots() {
	frameAlign := uint64(stackAlign)
	if s.f.Global().FuncAttrs&ir.RealignStack != 0 {
		frameAlign = uint64(s.wordBytes)
		s.outgoingAlign = 2 * stackAlign
	}
	s.slotBase = mir.SlotID(len(s.out.Slots))
	s.out.AlignsVectors = frameAlign == stackAlign
	total := uint64(0)
	for _, slot := range s.f.Slots {
		total += slot.Size + slot.Align
		if total > maxUnrolledPages*pageSize {
			s.keepFramePointer() // for the probe loop
		}
		align := min(slot.Align, frameAlign)
		padding := slot.Align - align
		checkFrameSize(slot.Size + padding)
		id := s.out.NewSlot(uint32(max(slot.Size, 1)+padding), uint32(align))
		if padding > 0 {
			unaligned := s.lea(atSlot(id).plus(int32(padding)))
			s.regs[slot.Address] = s.aluImm(opAndImm, s.wordBytes, unaligned, -int32(slot.Align))
		}
	}
}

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
	saveArea  uint32
	hasCanary bool
}

// The layout of a va_list, and of the area where it finds the registers.
const (
	vaGeneralOffset, vaSSEOffset, vaStack, vaSaveArea, vaListBytes = 0, 4, 8, 16, 24

	savedGeneralBytes = 8 * int32(len(argumentRegs))
	saveAreaBytes     = savedGeneralBytes + 16*sseArguments
)

// canary is where the C library keeps the stack protector's secret.
var canary = address{mode: atThreadBlock, disp: 0x28}

const canarySlot = 0

// enter takes the parameters from their registers, and sets up the stack slots.
func (s *selector) enter() {
	f, g := s.f, s.f.Global()
	if s.preserved = preservedBy(g.CallConv); g.Traits&ir.SaveEverything != 0 {
		s.preserved |= callerSaved
	}
	s.entry = entryState{arguments: assigner{m: f.Module}, hasCanary: g.Traits&ir.ProtectStack != 0 && s.hasAllocas()}
	if s.entry.hasCanary {
		s.out.NewSlot(8, 8)
	}
	if s.entry.hasCanary || g.Traits&(ir.KeepFramePointer|ir.Naked) != 0 {
		s.keepFramePointer()
	}
	s.locations = s.locations[:0]
	var incoming mir.RegSet
	for _, v := range f.BlockCode(0) {
		if in := &f.Insts[v]; in.Op == ir.Param {
			at := s.entry.arguments.next(in.Type, in.B)
			s.locations, incoming = append(s.locations, at), incoming|at.reg.Bit()
		}
	}
	unnamed := s.unnamedRegs()
	s.constrained(mir.Inst{Op: mir.Enter}, 0, incoming&^mir.Reg(0).Bit()|unnamed, 0)
	for r := range unnamed.All {
		s.entry.unnamed[r] = s.copyFrom(r, physicalKind(r))
	}
	// All registers are taken over before any instruction needs one.
	s.parameters(true)
	s.parameters(false)
	if g.Variadic && g.Traits&ir.Naked == 0 {
		s.saveUnnamed()
	}
	s.slots()
	if s.entry.hasCanary {
		s.storeReg(ir.I64, s.load(ir.I64, canary, false), atSlot(canarySlot))
	}
	// The prologue of a large frame uses it.
	s.out.Written |= scratch.Bit()
}

func physicalKind(r mir.Reg) mir.Kind {
	if isSSE(r) {
		return mir.Vector
	}
	return mir.Integer
}

func (s *selector) hasAllocas() bool {
	for _, v := range s.f.Code {
		if s.f.Insts[v].Op == ir.Alloca {
			return true
		}
	}
	return len(s.f.Slots) > 0
}

func (s *selector) unnamedRegs() mir.RegSet {
	if !s.f.Global().Variadic {
		return 0
	}
	named := &s.entry.arguments
	regs := mir.SetOf(argumentRegs[named.general:]...) | rax.Bit()
	for i := named.sse; i < sseArguments; i++ {
		regs |= (xmm0 + mir.Reg(i)).Bit()
	}
	return regs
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
		switch locations = locations[1:]; {
		case inRegisters:
			if at.reg != 0 {
				s.regs[v] = s.copyFrom(at.reg, kindOf(in.Type))
			}
			continue
		case s.f.Module.ByValOf(in.B) != nil:
			s.regs[v] = s.lea(onStack)
		case at.reg == 0:
			s.regs[v] = s.load(in.Type, onStack, false)
		}
		if s.regs[v] = s.received(s.regs[v], in.Type, in.B&ir.AttrZExt != 0); in.B&ir.AttrSRet != 0 {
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
	if s.f.Global().Traits&ir.RealignStack != 0 {
		frameAlign, s.outgoingAlign = 8, 2*stackAlign
	}
	s.slotBase, s.out.AlignsVectors = uint32(len(s.out.Slots)), frameAlign == stackAlign
	total := uint64(0)
	for _, slot := range s.f.Slots {
		// Only with a frame pointer can a loop touch the pages.
		if total += slot.Size + slot.Align; total > maxUnrolledPages*pageSize {
			s.keepFramePointer()
		}
		spare := slot.Align - min(slot.Align, frameAlign)
		checkFrameSize(slot.Size + spare)
		index := s.out.NewSlot(uint32(max(slot.Size, 1)+spare), uint32(min(slot.Align, frameAlign)))
		if spare > 0 {
			s.regs[slot.Address] = s.applyImm(opAndImm, 8, s.lea(atSlot(index).plus(int32(spare))), -int32(slot.Align))
		}
	}
}

func (s *selector) saveUnnamed() {
	s.entry.saveArea = s.out.NewSlot(uint32(saveAreaBytes), 16)
	area := atSlot(s.entry.saveArea)
	for i, r := range argumentRegs {
		if held := s.entry.unnamed[r]; held != 0 {
			s.storeReg(ir.I64, held, area.plus(8*int32(i)))
		}
	}
	for i := range int32(sseArguments) {
		if held := s.entry.unnamed[xmm0+mir.Reg(i)]; held != 0 {
			s.storeReg(ir.V2I64, held, area.plus(savedGeneralBytes+16*i))
		}
	}
}

func (s *selector) vaStart(list address) {
	if !s.f.Global().Variadic {
		ir.Reject("va_start in a function that is not variadic")
	}
	named := &s.entry.arguments
	s.storeImmediate(4, 8*int32(named.general), list.plus(vaGeneralOffset))
	s.storeImmediate(4, savedGeneralBytes+16*int32(named.sse), list.plus(vaSSEOffset))
	s.storeReg(ir.I64, s.lea(address{mode: mir.AtIncoming, disp: int32(named.stackBytes)}), list.plus(vaStack))
	s.storeReg(ir.I64, s.lea(atSlot(s.entry.saveArea)), list.plus(vaSaveArea))
}

func (s *selector) vaArg(in *ir.Inst) mir.Reg {
	list := s.address(in.A)
	counter, end, step := list.plus(vaGeneralOffset), savedGeneralBytes, int32(8)
	if kindOf(in.Type) != mir.Integer {
		counter, end, step = list.plus(vaSSEOffset), saveAreaBytes, 16
	}
	offset, onStack := s.load(ir.I32, counter, false), s.load(ir.I64, list.plus(vaStack), false)
	inArea := s.apply(opAdd, 8, s.load(ir.I64, list.plus(vaSaveArea), false), offset)
	aligned, size := onStack, int32(8)
	if kindOf(in.Type) == mir.Vector {
		aligned, size = s.applyImm(opAndImm, 8, s.lea(atRegister(onStack).plus(15)), -16), 16
	}
	nextOffset, nextOnStack := s.lea(atRegister(offset).plus(step)), s.lea(atRegister(aligned).plus(size))
	s.compareImmediate(4, offset, end)
	s.storeReg(ir.I32, s.moveIf(ifBelow, ir.I32, nextOffset, offset), counter)
	s.storeReg(ir.I64, s.moveIf(ifBelow, ir.I64, onStack, nextOnStack), list.plus(vaStack))
	return s.load(in.Type, atRegister(s.moveIf(ifBelow, ir.I64, inArea, aligned)), false)
}

// checkCanary ends the program if the frame was overwritten.
func (s *selector) checkCanary() {
	if !s.entry.hasCanary {
		return
	}
	intact := s.out.NewLabel()
	s.emit(atSlot(canarySlot).with(opCmp, 8, s.load(ir.I64, canary, false)))
	s.branchIf(ifEqual, intact)
	// The call does not return, so it need not tell the allocator what it destroys.
	s.constrained(mir.Inst{Op: opCall, Mode: mir.AtGlobal, Ref: uint32(s.f.Extern("", "__stack_chk_fail", ""))}, 0, 0, 0)
	s.emit(mir.Inst{Op: opUd2})
	s.emit(mir.Inst{Op: mir.Rejoin, Ref: intact})
}

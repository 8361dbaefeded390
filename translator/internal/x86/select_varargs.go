package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The layout of x86-64's va_list, and of the area where it finds the registers. That of x86-32 is
// one pointer into the stack.
const (
	vaGeneralOffset, vaSSEOffset, vaStack, vaSaveArea, vaListBytes = 0, 4, 8, 16, 24

	savedGeneralBytes = 8 * int32(len(argumentRegs))
	saveAreaBytes     = savedGeneralBytes + 16*sseArguments
)

func (s *selector) unnamedRegs() mir.RegSet {
	if !s.f.Global().Variadic || s.is32 {
		return 0
	}
	named := &s.entry.arguments
	regs := mir.SetOf(argumentRegs[named.general:]...) | rax.Bit()
	for i := named.sse; i < sseArguments; i++ {
		regs |= (xmm0 + mir.Reg(i)).Bit()
	}
	return regs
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
		ir.FailMalformed("va_start in a function that is not variadic")
	}
	named := &s.entry.arguments
	unnamed := s.lea(address{mode: mir.AtIncoming, disp: int32(named.stackBytes)})
	if s.is32 {
		s.storeReg(ir.I32, unnamed, list)
		return
	}
	s.storeImmediate(4, 8*int32(named.general), list.plus(vaGeneralOffset))
	s.storeImmediate(4, savedGeneralBytes+16*int32(named.sse), list.plus(vaSSEOffset))
	s.storeReg(ir.I64, unnamed, list.plus(vaStack))
	s.storeReg(ir.I64, s.lea(atSlot(s.entry.saveArea)), list.plus(vaSaveArea))
}

func (s *selector) vaCopy(to, from address) {
	if s.is32 {
		s.copyMemory(to, from, 4)
	} else {
		s.copyMemory(to, from, vaListBytes)
	}
}

func (s *selector) vaArg32(t ir.Type, list address) mir.Reg {
	at := s.load(ir.I32, list, false)
	if align := int32(s.f.Module.AlignOf(t)); align > 4 {
		at = s.applyImm(opAndImm, 4, s.lea(atRegister(at).plus(align-1)), -align)
	}
	s.storeReg(ir.I32, s.lea(atRegister(at).plus(int32(s.f.Module.SizeOf(t)))), list)
	return s.load(t, atRegister(at), false)
}

func (s *selector) vaArg(in *ir.Inst) mir.Reg {
	list := s.address(in.A)
	if s.is32 {
		return s.vaArg32(in.Type, list)
	}
	counter, end, step := list.plus(vaGeneralOffset), savedGeneralBytes, int32(8)
	if classOf(in.Type) != mir.Integer {
		counter, end, step = list.plus(vaSSEOffset), saveAreaBytes, 16
	}
	offset, onStack := s.load(ir.I32, counter, false), s.load(ir.I64, list.plus(vaStack), false)
	inArea := s.apply(opAdd, 8, s.load(ir.I64, list.plus(vaSaveArea), false), offset)
	aligned, size := onStack, int32(8)
	if classOf(in.Type) == mir.Vector {
		aligned, size = s.applyImm(opAndImm, 8, s.lea(atRegister(onStack).plus(15)), -16), 16
	}
	nextOffset, nextOnStack := s.lea(atRegister(offset).plus(step)), s.lea(atRegister(aligned).plus(size))
	s.compareImmediate(4, offset, end)
	s.storeReg(ir.I32, s.moveIf(ifBelow, ir.I32, nextOffset, offset), counter)
	s.storeReg(ir.I64, s.moveIf(ifBelow, ir.I64, onStack, nextOnStack), list.plus(vaStack))
	return s.load(in.Type, atRegister(s.moveIf(ifBelow, ir.I64, inArea, aligned)), false)
}

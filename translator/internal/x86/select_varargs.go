package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Variadic functions. On x86-32 a va_list is one pointer into the stack arguments. On x86-64 unnamed
// arguments come in registers too, so the function stores those in a register save area on entry, and
// va_arg reads from that area until it is used up, and then from the stack.

// The layout of x86-64's va_list and register save area.
const (
	vaGPOffset     = 0  // the offset in the save area of the next general register
	vaFPOffset     = 4  // that of the next SSE register
	vaOverflowArea = 8  // the address of the next stack argument
	vaSaveArea     = 16 // the address of the save area
	vaListBytes    = 24

	savedGeneralBytes = 8 * int32(len(argumentRegs))
	saveAreaBytes     = savedGeneralBytes + 16*sseArguments
)

// varArgRegs is the registers that may hold the function's unnamed arguments, and rax, which counts the SSE ones.
func (s *selector) varArgRegs() mir.RegSet {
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

func (s *selector) saveVarArgRegs() {
	s.entry.saveArea = s.out.NewSlot(uint32(saveAreaBytes), 16)
	area := atSlot(s.entry.saveArea)
	for i, r := range argumentRegs {
		if held := s.entry.varArgs[r]; held != 0 {
			s.storeReg(ir.I64, held, area.plus(8*int32(i)))
		}
	}
	for i := range int32(sseArguments) {
		if held := s.entry.varArgs[xmm0+mir.Reg(i)]; held != 0 {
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
	s.storeImmediate(4, 8*int32(named.general), list.plus(vaGPOffset))
	s.storeImmediate(4, savedGeneralBytes+16*int32(named.sse), list.plus(vaFPOffset))
	s.storeReg(ir.I64, unnamed, list.plus(vaOverflowArea))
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
		at = s.alignUp(at, align)
	}
	next := s.lea(atRegister(at).plus(int32(s.f.Module.SizeOf(t))))
	s.storeReg(ir.I32, next, list)
	return s.load(t, atRegister(at), false)
}

// vaArg has no branches: it computes the outcome for the save area and for the stack, and picks by cmov.
func (s *selector) vaArg(in *ir.Inst) mir.Reg {
	list := s.address(in.A)
	if s.is32 {
		return s.vaArg32(in.Type, list)
	}
	offsetField := list.plus(vaGPOffset)
	limit, step := savedGeneralBytes, int32(8)
	if classOf(in.Type) != mir.Integer {
		offsetField = list.plus(vaFPOffset)
		limit, step = saveAreaBytes, 16
	}
	offset := s.load(ir.I32, offsetField, false)
	overflow := s.load(ir.I64, list.plus(vaOverflowArea), false)
	saveArea := s.load(ir.I64, list.plus(vaSaveArea), false)
	inSaveArea := s.alu(opAdd, 8, saveArea, offset)
	onStack := overflow
	size := int32(8)
	if classOf(in.Type) == mir.Vector {
		onStack = s.alignUp(overflow, 16)
		size = 16
	}
	nextOffset := s.lea(atRegister(offset).plus(step))
	nextOverflow := s.lea(atRegister(onStack).plus(size))

	s.compareImmediate(4, offset, limit)
	offset = s.cmov(ifBelow, ir.I32, nextOffset, offset)
	s.storeReg(ir.I32, offset, offsetField)
	overflow = s.cmov(ifBelow, ir.I64, overflow, nextOverflow)
	s.storeReg(ir.I64, overflow, list.plus(vaOverflowArea))
	argument := s.cmov(ifBelow, ir.I64, inSaveArea, onStack)
	return s.load(in.Type, atRegister(argument), false)
}

// alignUp rounds a pointer up to a multiple of align.
func (s *selector) alignUp(pointer mir.Reg, align int32) mir.Reg {
	above := s.lea(atRegister(pointer).plus(align - 1))
	return s.aluImm(opAndImm, s.wordBytes, above, -align)
}

package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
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
	if !s.F.Global().Variadic || s.is32 {
		return 0
	}
	named := &s.entry.arguments
	regs := mir.SetOf(argumentRegs[named.general:]...) | rax.Bit()
	for i := named.sse; i < sseArguments && !s.Has(ir.NoImplicitFloat); i++ {
		regs |= (xmm0 + mir.Reg(i)).Bit()
	}
	return regs
}

func (s *selector) saveVarArgRegs() {
	s.entry.saveArea = s.Out.NewSlot(uint32(saveAreaBytes), 16)
	area := mir.InSlot(s.entry.saveArea)
	for i, r := range argumentRegs {
		if held := s.Unnamed[r]; held != 0 {
			s.StoreReg(ir.I64, held, area.Plus(8*int32(i)))
		}
	}
	for i := range int32(sseArguments) {
		if held := s.Unnamed[xmm0+mir.Reg(i)]; held != 0 {
			s.StoreReg(ir.V2I64, held, area.Plus(savedGeneralBytes+16*i))
		}
	}
}

func (s *selector) vaStart(list mir.Address) {
	if !s.F.Global().Variadic {
		ir.FailMalformed("va_start in a function that is not variadic")
	}
	named := &s.entry.arguments
	unnamed := s.AddressOf(mir.Address{Mode: mir.AtIncoming, Disp: int32(named.stackBytes)})
	if s.is32 {
		s.StoreReg(ir.I32, unnamed, list)
		return
	}
	s.storeImmediate(4, 8*int32(named.general), list.Plus(vaGPOffset))
	s.storeImmediate(4, savedGeneralBytes+16*int32(named.sse), list.Plus(vaFPOffset))
	s.StoreReg(ir.I64, unnamed, list.Plus(vaOverflowArea))
	s.StoreReg(ir.I64, s.AddressOf(mir.InSlot(s.entry.saveArea)), list.Plus(vaSaveArea))
}

func (s *selector) vaCopy(to, from mir.Address) {
	if s.is32 {
		s.CopyMemory(to, from, 4)
	} else {
		s.CopyMemory(to, from, vaListBytes)
	}
}

func (s *selector) vaArg32(t ir.Type, list mir.Address) mir.Reg {
	at := s.Load(ir.I32, list, false)
	if align := int32(s.F.Module.AlignOf(t)); align > 4 {
		at = s.alignUp(at, align)
	}
	next := s.AddressOf(mir.Based(at).Plus(int32(s.F.Module.SizeOf(t))))
	s.StoreReg(ir.I32, next, list)
	return s.Load(t, mir.Based(at), false)
}

// vaArg has no branches: it computes the outcome for the save area and for the stack, and picks by cmov.
func (s *selector) vaArg(in *ir.Inst) mir.Reg {
	list := s.Address(in.A)
	if s.is32 {
		return s.vaArg32(in.Type, list)
	}
	offsetField := list.Plus(vaGPOffset)
	limit, step := savedGeneralBytes, int32(8)
	if lower.ClassOf(in.Type) != mir.Integer {
		offsetField = list.Plus(vaFPOffset)
		limit, step = saveAreaBytes, 16
	}
	offset := s.Load(ir.I32, offsetField, false)
	overflow := s.Load(ir.I64, list.Plus(vaOverflowArea), false)
	saveArea := s.Load(ir.I64, list.Plus(vaSaveArea), false)
	inSaveArea := s.alu(opAdd, 8, saveArea, offset)
	onStack := overflow
	size := int32(8)
	if lower.ClassOf(in.Type) == mir.Vector {
		onStack = s.alignUp(overflow, 16)
		size = 16
	}
	nextOffset := s.AddressOf(mir.Based(offset).Plus(step))
	nextOverflow := s.AddressOf(mir.Based(onStack).Plus(size))

	s.compareImmediate(4, offset, limit)
	offset = s.cmov(ifBelow, ir.I32, nextOffset, offset)
	s.StoreReg(ir.I32, offset, offsetField)
	overflow = s.cmov(ifBelow, ir.I64, overflow, nextOverflow)
	s.StoreReg(ir.I64, overflow, list.Plus(vaOverflowArea))
	argument := s.cmov(ifBelow, ir.I64, inSaveArea, onStack)
	return s.Load(in.Type, mir.Based(argument), false)
}

// alignUp rounds a pointer up to a multiple of align.
func (s *selector) alignUp(pointer mir.Reg, align int32) mir.Reg {
	above := s.AddressOf(mir.Based(pointer).Plus(align - 1))
	return s.aluImm(opAndImm, s.wordBytes, above, -align)
}

package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A variadic function stores the argument registers that its named parameters leave on entry. Its va_list has, for
// each kind, the end of those and a negative offset from it. Once an offset reaches zero, va_arg reads the stack.

// The layout of a va_list, and of the area for the registers.
const (
	vaStack         = 0
	vaGeneralTop    = 8
	vaVectorTop     = 16
	vaGeneralOffset = 24
	vaVectorOffset  = 28
	vaListBytes     = 32

	generalTop = 8 * argumentRegs
	vectorTop  = generalTop + 16*argumentRegs
)

// unnamedRegs is the registers that may hold the function's unnamed arguments, or the address for a result that a
// thunk passes on.
func (s *selector) unnamedRegs() (regs mir.RegSet) {
	if !s.F.Global().Variadic {
		return 0
	}
	regs = 0xff >> s.named.general << s.named.general << x0
	if !s.has(ir.SoftFloat) {
		regs |= 0xff >> s.named.vectors << s.named.vectors << v0
	}
	if !s.named.hasSRet {
		regs |= sretReg.Bit()
	}
	return regs
}

func (s *selector) saveUnnamedRegs() {
	s.saveArea = s.Out.NewSlot(vectorTop, 16)
	area := mir.InSlot(s.saveArea)
	for r := range (s.unnamedRegs() &^ sretReg.Bit()).All {
		if isVector(r) {
			s.StoreReg(ir.V2I64, s.Unnamed[r], area.Plus(generalTop+16*int32(number(r))))
		} else {
			s.StoreReg(ir.I64, s.Unnamed[r], area.Plus(8*int32(number(r))))
		}
	}
}

func (s *selector) vaStart(list mir.Address) {
	if !s.F.Global().Variadic {
		ir.FailMalformed("va_start in a function that is not variadic")
	}
	area := mir.InSlot(s.saveArea)
	unnamed := mir.Address{Mode: mir.AtIncoming, Disp: int32(s.named.StackBytes())}
	s.StoreReg(ir.I64, s.AddressOf(unnamed), list.Plus(vaStack))
	s.StoreReg(ir.I64, s.AddressOf(area.Plus(generalTop)), list.Plus(vaGeneralTop))
	s.StoreReg(ir.I64, s.AddressOf(area.Plus(vectorTop)), list.Plus(vaVectorTop))
	s.StoreReg(ir.I32, s.intConstant(int64(8*(s.named.general-argumentRegs))), list.Plus(vaGeneralOffset))
	s.StoreReg(ir.I32, s.intConstant(int64(16*(s.named.vectors-argumentRegs))), list.Plus(vaVectorOffset))
}

// vaArg has no branches: it computes the outcome for the registers and for the stack, and picks one.
func (s *selector) vaArg(in *ir.Inst) mir.Reg {
	list := mir.Based(s.Reg(in.A))
	topField, offsetField := list.Plus(vaGeneralTop), list.Plus(vaGeneralOffset)
	step, size := int64(8), max(int64(in.Type.Bytes()), 8)
	if lower.ClassOf(in.Type) != mir.Integer {
		topField, offsetField = list.Plus(vaVectorTop), list.Plus(vaVectorOffset)
		step = 16
	}
	offset := s.Load(ir.I32, offsetField, false)
	stack := s.Load(ir.I64, list.Plus(vaStack), false)
	inArea := s.withImm(mir.Integer, opAddExtended, 8, s.Load(ir.I64, topField, false), offset, extension(4, true))
	onStack := s.And(8, s.addConstant(8, stack, size-1), int32(-size))
	nextOffset, nextStack := s.addConstant(4, offset, step), s.addConstant(8, onStack, size)

	s.effect(opCmpImm, 4, offset, 0)
	s.StoreReg(ir.I32, s.choose(opCsel, 4, ifLess, nextOffset, offset), offsetField)
	s.StoreReg(ir.I64, s.choose(opCsel, 8, ifLess, stack, nextStack), list.Plus(vaStack))
	return s.Load(in.Type, mir.Based(s.choose(opCsel, 8, ifLess, inArea, onStack)), false)
}

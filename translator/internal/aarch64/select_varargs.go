package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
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

// UnnamedRegs implements risc.Convention. They include that for the address of a result, which a thunk passes on.
func (s *selector) UnnamedRegs() (regs mir.RegSet) {
	named := s.Params.(*assigner)
	regs = 0xff >> named.general << named.general << x0
	if !s.Has(ir.SoftFloat) {
		regs |= 0xff >> named.vectors << named.vectors << v0
	}
	if !named.hasSRet {
		regs |= sretReg.Bit()
	}
	return regs
}

// SaveUnnamedRegs implements risc.Convention.
func (s *selector) SaveUnnamedRegs() {
	s.saveArea = s.Out.NewSlot(vectorTop, 16)
	area := mir.InSlot(s.saveArea)
	for r := range (s.UnnamedRegs() &^ sretReg.Bit()).All {
		if isVector(r) {
			s.StoreReg(ir.V2I64, s.Unnamed[r], area.Plus(generalTop+16*int32(number(r))))
		} else {
			s.StoreReg(ir.I64, s.Unnamed[r], area.Plus(8*int32(number(r))))
		}
	}
}

// VAStart implements risc.Convention.
func (s *selector) VAStart(list mir.Address) {
	named := s.Params.(*assigner)
	area := mir.InSlot(s.saveArea)
	unnamed := mir.Address{Mode: mir.AtIncoming, Disp: int32(named.StackBytes())}
	s.StoreReg(ir.I64, s.AddressOf(unnamed), list.Plus(vaStack))
	s.StoreReg(ir.I64, s.AddressOf(area.Plus(generalTop)), list.Plus(vaGeneralTop))
	s.StoreReg(ir.I64, s.AddressOf(area.Plus(vectorTop)), list.Plus(vaVectorTop))
	s.StoreReg(ir.I32, s.IntConstant(int64(8*(named.general-argumentRegs))), list.Plus(vaGeneralOffset))
	s.StoreReg(ir.I32, s.IntConstant(int64(16*(named.vectors-argumentRegs))), list.Plus(vaVectorOffset))
}

// VAArg implements risc.Operations. It has no branches: it computes the outcome for the registers and for the stack,
// and picks one.
func (s *selector) VAArg(in *ir.Inst) mir.Reg {
	list := mir.Based(s.Reg(in.A))
	topField, offsetField := list.Plus(vaGeneralTop), list.Plus(vaGeneralOffset)
	step, size := int64(8), max(int64(in.Type.Bytes()), 8)
	if lower.ClassOf(in.Type) != mir.Integer {
		topField, offsetField = list.Plus(vaVectorTop), list.Plus(vaVectorOffset)
		step = 16
	}
	offset := s.Load(ir.I32, offsetField, false)
	stack := s.Load(ir.I64, list.Plus(vaStack), false)
	inArea := s.WithImm(mir.Integer, opAddExtended, 8, s.Load(ir.I64, topField, false), offset, extension(4, true))
	onStack := s.And(8, s.AddConstant(8, stack, size-1), int32(-size))
	nextOffset, nextStack := s.AddConstant(4, offset, step), s.AddConstant(8, onStack, size)

	s.Effect(opCmpImm, 4, offset, 0)
	s.StoreReg(ir.I32, s.choose(opCsel, 4, nzcv.Less, nextOffset, offset), offsetField)
	s.StoreReg(ir.I64, s.choose(opCsel, 8, nzcv.Less, stack, nextStack), list.Plus(vaStack))
	return s.Load(in.Type, mir.Based(s.choose(opCsel, 8, nzcv.Less, inArea, onStack)), false)
}

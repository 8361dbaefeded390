package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Address selection. A memory operand computes base + index<<scale + displacement for free, and its base
// may be a stack slot or a global. An ir.Offset has that same shape, so a load or a store folds the
// Offset that defines its pointer, and the slot or global under that:
//
//	p = offset slot0, i<<2, 8; x = load p   =>   x = mov slot0+8(,i,4)
//
// Folding lengthens the live ranges of the base and the index. So an Offset with an index is folded only
// within its EBB, and one that feeds a phi, which needs a register anyway, is never folded.

// An address is a memory operand. It has no more than four fields, so that Go keeps it in registers.
type address struct {
	mode mir.Mode
	disp int32
	ref  mir.Ref
	addressRegs
}

type addressRegs struct {
	base, index mir.Reg
	scale       uint8
}

func atIndexed(base, index mir.Reg, scale uint8) address {
	return address{mode: mir.AtRegister, addressRegs: addressRegs{base, index, scale}}
}

func atRegister(r mir.Reg) address { return atIndexed(r, 0, 0) }

func atSlot(slot mir.SlotID) address { return address{mode: mir.AtSlot, ref: mir.Ref(slot)} }

// slot is the stack slot of an address whose mode is AtSlot.
func (a address) slot() mir.SlotID { return mir.SlotID(a.ref) }

// global is the global of an address whose mode is AtGlobal.
func (a address) global() ir.GlobalID { return ir.GlobalID(a.ref) }

func (a address) plus(offset int32) address {
	a.disp += offset
	return a
}

// into is an instruction with this memory operand.
func (a address) into(op mir.Op, size uint8) mir.Inst { return a.with(op, size, 0) }

// with is an instruction with this memory operand, which also reads the register source.
func (a address) with(op mir.Op, size uint8, source mir.Reg) mir.Inst {
	in := mir.Inst{Op: op, Size: size, Use: [3]mir.Reg{source}}
	return *a.set(&in)
}

// set makes this the memory operand of an instruction, and returns the instruction.
func (a address) set(in *mir.Inst) *mir.Inst {
	in.Mode = a.mode
	in.Scale = a.scale
	in.Use[1], in.Use[2] = a.base, a.index
	in.SetDisp(a.disp)
	in.SetRef(a.ref)
	return in
}

// address is the memory that v points to, with as much of its computation folded in as will fit.
func (s *selector) address(v ir.Value) address {
	in := &s.f.Insts[v]
	if in.Op == ir.Offset && isFoldableOffset(in) && (in.B == 0 || s.isInEBB(v)) {
		return s.offsetAddress(in)
	}
	return s.baseAddress(v)
}

func isFoldableOffset(in *ir.Inst) bool { return in.Flags&ir.FeedsPhi == 0 && isSmallOffset(in) }

// isRematerialized reports whether an Offset is computed at each use instead of where it stands. That suits
// a small displacement from a base that is likely to be in a register anyway.
func (s *selector) isRematerialized(in *ir.Inst) bool {
	return s.optimizes && in.B == 0 && isFoldableOffset(in) && s.f.Insts[in.A].Op != ir.Offset
}

// isSmallOffset reports whether the displacement leaves room to add the offset of a slot or a symbol, and
// that of a part of the value.
func isSmallOffset(in *ir.Inst) bool {
	return in.Disp() > -maxSymbolOffset && in.Disp() < maxSymbolOffset
}

func isSmallConstantOffset(in *ir.Inst) bool {
	return in.Op == ir.Offset && in.B == 0 && isSmallOffset(in)
}

// baseAddress is the memory that v points to, with only a slot or a global folded in.
func (s *selector) baseAddress(v ir.Value) address {
	switch in := &s.f.Insts[v]; {
	case s.regs[v] != 0:
	case in.Op == ir.Slot:
		return atSlot(s.slotBase + mir.SlotID(in.SlotIndex()))
	case in.Op == ir.Address && s.isAtFixedDistance(in):
		return s.atSymbol(mir.AtGlobal, in.Global(), int32(in.AddressOffset()))
	}
	return atRegister(s.reg(v))
}

// offsetAddress is the memory that an Offset points to.
func (s *selector) offsetAddress(in *ir.Inst) address {
	var a address
	switch base := &s.f.Insts[in.A]; {
	case !isSmallOffset(in) || in.B != 0 && base.Op == ir.Address && !s.is32:
		// The displacement has no room for more, or the base is relative to rip, which allows no index.
		a = atRegister(s.reg(in.A))
	case !s.optimizes && isSmallConstantOffset(base) && s.f.Insts[base.A].Op != ir.Address:
		// At -O2 the simplifier merges offsets.
		a = s.baseAddress(base.A).plus(base.Disp())
	default:
		a = s.baseAddress(in.A)
	}
	if in.B != 0 {
		a.index = s.reg(in.B)
		a.scale = in.Scale()
	}
	return a.plus(in.Disp())
}

func (s *selector) lea(a address) mir.Reg {
	in := a.set(s.addDef(mir.Integer, opLea, s.wordBytes))
	in.Rematerializable = a.base|a.index == 0
	return in.Def
}

// leaSized does integer arithmetic of so many bytes with lea.
func (s *selector) leaSized(size uint8, a address) mir.Reg {
	return a.set(s.addDef(mir.Integer, opLea, size)).Def
}

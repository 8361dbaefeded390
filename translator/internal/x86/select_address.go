package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// Address selection. A memory operand computes base + index<<scale + displacement for free, and its base
// may be a stack slot or a global. An ir.Offset has that same shape, so a load or a store folds the
// Offset that defines its pointer, and the slot or global under that:
//
//	p = offset slot0, i<<2, 8; x = load p   =>   x = mov slot0+8(,i,4)

// Address implements lower.Memory.
func (s *selector) Address(v ir.Value) mir.Address {
	if s.F.Insts[v].Op == ir.Offset && s.IsFoldedOffset(v) {
		return s.offsetAddress(&s.F.Insts[v])
	}
	return s.baseAddress(v)
}

func isSmallConstantOffset(in *ir.Inst) bool {
	return in.Op == ir.Offset && in.B == 0 && lower.IsSmallOffset(in)
}

// baseAddress is the memory that v points to, with only a slot or a global folded in.
func (s *selector) baseAddress(v ir.Value) mir.Address {
	switch in := &s.F.Insts[v]; {
	case s.Regs[v] != 0:
	case in.Op == ir.Slot:
		return s.SlotAddress(in)
	case in.Op == ir.Address && s.IsAtFixedDistance(in):
		return s.atSymbol(mir.AtGlobal, in.Global(), int32(in.AddressOffset()))
	}
	return mir.Based(s.Reg(v))
}

// offsetAddress is the memory that an Offset points to.
func (s *selector) offsetAddress(in *ir.Inst) mir.Address {
	var a mir.Address
	switch base := &s.F.Insts[in.A]; {
	case !lower.IsSmallOffset(in) || in.B != 0 && base.Op == ir.Address && !s.is32:
		// The displacement has no room for more, or the base is relative to rip, which allows no index.
		a = mir.Based(s.Reg(in.A))
	case !s.Optimizes && isSmallConstantOffset(base) && s.F.Insts[base.A].Op != ir.Address:
		// At -O2 the simplifier merges offsets.
		a = s.baseAddress(base.A).Plus(base.Disp())
	case s.Regs[in.A] != 0:
		a = mir.Based(s.Regs[in.A])
	default:
		a = s.baseAddress(in.A)
	}
	if in.B != 0 {
		a.Index = s.Reg(in.B)
		a.Scale = in.Scale()
	}
	return a.Plus(in.Disp())
}

// AddressOf implements lower.Memory.
func (s *selector) AddressOf(a mir.Address) mir.Reg {
	in := a.Set(s.AddDef(mir.Integer, opLea, s.wordBytes))
	in.Rematerializable = a.Base|a.Index == 0
	return in.Def
}

// leaSized does integer arithmetic of so many bytes with lea.
func (s *selector) leaSized(size uint8, a mir.Address) mir.Reg {
	return a.Set(s.AddDef(mir.Integer, opLea, size)).Def
}

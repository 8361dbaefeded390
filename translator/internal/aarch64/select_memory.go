package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// A load or a store takes a base with either a displacement or an index, which may be extended, and scaled by the size
// of the access. It can also add the low bits of a global to its page.

// WithIndex implements risc.Addressing.
func (s *selector) WithIndex(at mir.Address, index ir.Value, scale uint8) mir.Address {
	cast := &s.F.Insts[index]
	if (cast.Op == ir.ZExt || cast.Op == ir.SExt) && s.F.TypeOf(cast.A) == ir.I32 && s.IsInEBB(index) {
		at.Mode = atUnsignedIndex + mir.Mode(cast.Op-ir.ZExt)
		index = cast.A
	}
	at.Index, at.Scale = s.Reg(index), scale
	return at
}

// AddIndex implements risc.Addressing.
func (s *selector) AddIndex(at mir.Address) mir.Reg {
	in := s.Operation(mir.Integer, opAdd, 8, at.Base, at.Index)
	in.Scale = at.Scale
	if at.Mode != mir.AtRegister {
		in.Op = opAddExtended
		in.SetImm(indexExtension(at.Mode))
	}
	return in.Def
}

// Fit implements risc.Addressing.
func (s *selector) Fit(at mir.Address, size uint8) mir.Address {
	if at.Index != 0 {
		if at.Disp == 0 && (at.Scale == 0 || 1<<at.Scale == size) {
			return at
		}
		return mir.Based(s.AddIndex(at)).Plus(at.Disp)
	}
	// The members of an aggregate had better share its address than each find a page.
	if g := s.F.GlobalAt(at.Global()); g.Align >= uint64(size) && at.Disp == 0 && !g.Type.IsAggregate() {
		at.Base = at.Set(s.Constant(mir.Integer, opPage, 8, 0)).Def
		at.Mode = inPage
		return at
	}
	return s.WithinGlobal(at)
}

// StoreValue implements lower.Memory.
func (s *selector) StoreValue(v ir.Value, to mir.Address) {
	t := s.F.TypeOf(v)
	if s.IsConstant(v, 0) {
		s.StoreReg(t.AsInt(), zeroReg, to)
	} else {
		s.StoreReg(t, s.Reg(v), to)
	}
}

// prefetch takes an address, whether it will be written, its locality, and whether it is data.
func (s *selector) prefetch(args []ir.Value) {
	const streaming, ofCode, forStore = 1, 8, 16
	operation := [...]int32{streaming, 4, 2, 0}[s.ConstantArgument(args[2], 3)]
	if s.ConstantArgument(args[3], 1) == 0 {
		operation |= ofCode
	} else if s.ConstantArgument(args[1], 1) == 1 {
		operation |= forStore
	}
	s.Effect(opPrefetch, 8, s.Reg(args[0]), 0).SetImm(operation)
}

package aarch64

import (
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A load or a store takes a base with either a displacement or an index, which may be extended and scaled by the
// size of the access. An ir.Offset has both, and any scale. So Address folds all that it can, and fit computes
// whatever part of that a given access has no room for.

// Address implements lower.Memory.
func (s *selector) Address(v ir.Value) mir.Address {
	if s.IsFoldedOffset(v) {
		return s.offsetAddress(&s.F.Insts[v])
	}
	return s.baseAddress(v)
}

// baseAddress is the memory that v points to, with only a slot or a global folded in.
func (s *selector) baseAddress(v ir.Value) mir.Address {
	switch in := &s.F.Insts[v]; {
	case s.Regs[v] != 0:
	case in.Op == ir.Slot:
		return s.SlotAddress(in)
	case in.Op == ir.Address && s.IsAtFixedDistance(in):
		return ofGlobal(mir.AtGlobal, in.Global()).Plus(int32(in.AddressOffset()))
	}
	return mir.Based(s.Reg(v))
}

// offsetAddress is the memory that an Offset points to.
func (s *selector) offsetAddress(in *ir.Inst) mir.Address {
	var at mir.Address
	if lower.IsSmallOffset(in) {
		at = s.baseAddress(in.A).Plus(in.Disp())
	} else {
		at = mir.Based(s.addConstant(8, s.Reg(in.A), int64(in.Disp())))
	}
	if in.B == 0 {
		return at
	}
	if at.Mode != mir.AtRegister {
		at = mir.Based(s.fixedAddress(at))
	}
	index := in.B
	if cast := &s.F.Insts[index]; s.isExtensionOf32(cast) && s.IsInEBB(index) {
		at.Mode = atUnsignedIndex + mir.Mode(cast.Op-ir.ZExt)
		index = cast.A
	}
	at.Index, at.Scale = s.Reg(index), in.Scale()
	return at
}

func (s *selector) isExtensionOf32(in *ir.Inst) bool {
	return (in.Op == ir.ZExt || in.Op == ir.SExt) && s.F.TypeOf(in.A) == ir.I32
}

// addIndex computes an address's base plus its index.
func (s *selector) addIndex(at mir.Address) mir.Reg {
	in := s.operation(mir.Integer, opAdd, 8, at.Base, at.Index)
	in.Scale = at.Scale
	if at.Mode != mir.AtRegister {
		in.Op = opAddExtended
		in.SetImm(indexExtension(at.Mode))
	}
	return in.Def
}

// AddressOf implements lower.Memory.
func (s *selector) AddressOf(at mir.Address) mir.Reg {
	switch {
	case at.Base == 0:
		return s.fixedAddress(at)
	case at.Index != 0:
		at.Base = s.addIndex(at)
	}
	return s.addConstant(8, at.Base, int64(at.Disp))
}

// fit returns an operand for an access of size bytes. Only in the frame may its displacement still be too large,
// since the offsets there are not known yet.
func (s *selector) fit(at mir.Address, size uint8) mir.Address {
	switch {
	case at.Mode == mir.AtGlobal:
		g := s.F.GlobalAt(at.Global())
		// The members of an aggregate had better share its address than each find a page.
		if g.Align >= uint64(size) && at.Disp == 0 && !g.Type.IsAggregate() {
			at.Base = at.Set(s.constant(mir.Integer, opPage, 8, 0)).Def
			at.Mode = inPage
			return at
		}
		at = mir.Based(s.fixedAddress(ofGlobal(mir.AtGlobal, at.Global()))).Plus(at.Disp)
	case at.Base == 0:
		return at
	case at.Index == 0:
	case at.Disp == 0 && (at.Scale == 0 || 1<<at.Scale == size):
		return at
	default:
		at = mir.Based(s.addIndex(at)).Plus(at.Disp)
	}
	if excess := excessOf(at.Disp, size); excess != 0 {
		return mir.Based(s.addConstant(8, at.Base, int64(excess))).Plus(at.Disp - excess)
	}
	return at
}

func (s *selector) loadValue(in *ir.Inst) mir.Reg {
	if in.Flags.Ordering().Acquires() {
		return s.alu(opLdar, lower.SizeOf(in.Type), 0, s.Reg(in.A))
	}
	return s.Load(in.Type, s.Address(in.A), !in.Flags.IsPlain())
}

// Load implements lower.Memory.
func (s *selector) Load(t ir.Type, from mir.Address, hasSideEffects bool) mir.Reg {
	class, size := lower.ClassOf(t), lower.SizeOf(t)
	op := opLoad
	if class != mir.Integer {
		op = opLoadFloat
	}
	from = s.fit(from, size)
	in := from.Set(s.AddDef(class, op, size))
	in.HasSideEffects = hasSideEffects
	return in.Def
}

func (s *selector) store(in *ir.Inst) {
	if in.Flags.Ordering().Releases() {
		value := s.regOrZero(in.A)
		s.effect(opStlr, lower.SizeOf(s.F.TypeOf(in.A)), value, s.Reg(in.B))
		return
	}
	s.StoreValue(in.A, s.Address(in.B))
	s.Out.Insts[len(s.Out.Insts)-1].HasSideEffects = !in.Flags.IsPlain()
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

// StoreReg implements lower.Memory.
func (s *selector) StoreReg(t ir.Type, r mir.Reg, to mir.Address) {
	size := lower.SizeOf(t)
	op := opStore
	if lower.ClassOf(t) != mir.Integer {
		op = opStoreFloat
	}
	to = s.fit(to, size)
	to.Set(s.Out.Add(op, size)).Use[0] = r
}

var copyPieces = []ir.Type{ir.V2I64, ir.I64, ir.I32, ir.I16, ir.I8}

// The registers of opCopyBlocks.
const copyTo, copyFrom, copyCount = x0 + 9, x0 + 10, x0 + 11

// CopyMemory implements lower.Memory.
func (s *selector) CopyMemory(to, from mir.Address, size uint64) {
	const maxUnrolled, blockBytes = 256, 16
	if size <= maxUnrolled {
		s.CopyPieces(to, from, int32(size), copyPieces)
		return
	}
	whole := int32(size &^ (blockBytes - 1))
	s.CopyPieces(to.Plus(whole), from.Plus(whole), int32(size)-whole, copyPieces)
	destination, source := s.AddressOf(to), s.AddressOf(from)
	count := s.intConstant(int64(size / blockBytes))
	s.CopyTo(copyTo, destination)
	s.CopyTo(copyFrom, source)
	s.CopyTo(copyCount, count)
	regs := mir.SetOf(copyTo, copyFrom, copyCount)
	s.EmitConstrained(mir.Inst{Op: opCopyBlocks}, regs, 0, regs)
}

// stackPointer is the current one, which unlike other addresses in the frame is no constant.
func (s *selector) stackPointer() mir.Reg {
	s.moveStack()
	in := s.AddDef(mir.Integer, opAddress, 8)
	in.Mode = mir.AtOutgoing
	return in.Def
}

// alloca allocates stack at run time.
func (s *selector) alloca(in *ir.Inst) mir.Reg {
	size := s.Reg(in.A)
	unaligned := s.alu(opSub, 8, s.stackPointer(), size)
	memory := s.logic(opAnd, 8, unaligned, -max(in.Align(), frame.StackAlign))
	s.effect(opGrowStack, 8, memory, 0)
	return memory
}

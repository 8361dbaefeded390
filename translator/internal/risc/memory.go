package risc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A load or a store takes a base and a short displacement, or perhaps an index. An ir.Offset has both, and any
// scale. So Address folds all that it can, and fit computes whatever part of that a given access has no room for.

// Addressing is a target's addressing modes, beyond a base and a displacement.
type Addressing interface {
	// WithIndex gives an index to an address that has a base, and folds in what it can of the index's definition.
	WithIndex(at mir.Address, index ir.Value, scale uint8) mir.Address
	// AddIndex computes an address's base plus its index.
	AddIndex(at mir.Address) mir.Reg
	// Fit turns a global, or an address with an index, into an operand for an access of size bytes. It may leave
	// any displacement from a base.
	Fit(at mir.Address, size uint8) mir.Address
}

// Address implements lower.Memory.
func (s *Selector) Address(v ir.Value) mir.Address {
	switch in := &s.F.Insts[v]; {
	case !s.IsFoldedOffset(v):
		return s.baseAddress(v)
	case in.B != 0 && s.machine.LacksIndex:
		return mir.Based(s.sums[v]).Plus(in.Disp())
	default:
		return s.offsetAddress(in)
	}
}

// offset selects an ir.Offset.
func (s *Selector) offset(v ir.Value, in *ir.Inst) mir.Reg {
	switch {
	case s.IsRematerialized(in):
		return 0
	case in.B != 0 && s.machine.LacksIndex:
		s.sums[v] = s.target.AddIndex(s.target.WithIndex(mir.Based(s.Reg(in.A)), in.B, in.Scale()))
		return s.target.AddConstant(s.wordBytes, s.sums[v], int64(in.Disp()))
	}
	return s.AddressOf(s.offsetAddress(in))
}

// baseAddress is the memory that v points to, with only a slot or a global folded in.
func (s *Selector) baseAddress(v ir.Value) mir.Address {
	switch in := &s.F.Insts[v]; {
	case s.Regs[v] != 0:
	case in.Op == ir.Slot:
		return s.SlotAddress(in)
	case in.Op == ir.Address && s.IsAtFixedDistance(in):
		return OfGlobal(mir.AtGlobal, in.Global()).Plus(int32(in.AddressOffset()))
	}
	return mir.Based(s.Reg(v))
}

// offsetAddress is the memory that an Offset points to.
func (s *Selector) offsetAddress(in *ir.Inst) mir.Address {
	var at mir.Address
	if lower.IsSmallOffset(in) {
		at = s.baseAddress(in.A).Plus(in.Disp())
	} else {
		at = mir.Based(s.target.AddConstant(s.wordBytes, s.Reg(in.A), int64(in.Disp())))
	}
	if in.B == 0 {
		return at
	}
	if at.Mode != mir.AtRegister {
		at = mir.Based(s.FixedAddress(at))
	}
	return s.target.WithIndex(at, in.B, in.Scale())
}

// AddressOf implements lower.Memory.
func (s *Selector) AddressOf(at mir.Address) mir.Reg {
	switch {
	case at.Base == 0:
		return s.FixedAddress(at)
	case at.Index != 0:
		at.Base = s.target.AddIndex(at)
	}
	return s.target.AddConstant(s.wordBytes, at.Base, int64(at.Disp))
}

// fit returns an operand for an access of size bytes. Only in the frame may its displacement still be too large,
// since the offsets there are not known yet.
func (s *Selector) fit(at mir.Address, size uint8) mir.Address {
	if at.Mode == mir.AtGlobal || at.Index != 0 {
		at = s.target.Fit(at, size)
	}
	if at.Mode != mir.AtRegister || at.Disp == 0 {
		return at
	}
	excess := s.machine.ExcessOf(at.Disp, size)
	return mir.Based(s.target.AddConstant(s.wordBytes, at.Base, int64(excess))).Plus(at.Disp - excess)
}

// WithinGlobal is an operand for a part of a global, whose base all its parts share.
func (s *Selector) WithinGlobal(at mir.Address) mir.Address {
	return mir.Based(s.FixedAddress(OfGlobal(mir.AtGlobal, at.Global()))).Plus(at.Disp)
}

func (s *Selector) loadValue(in *ir.Inst) mir.Reg {
	if in.Flags.Ordering().Acquires() {
		return s.ALU(s.machine.LoadAcquire, lower.SizeOf(in.Type), 0, s.Reg(in.A))
	}
	return s.Load(in.Type, s.Address(in.A), !in.Flags.IsPlain())
}

// Load implements lower.Memory.
func (s *Selector) Load(t ir.Type, from mir.Address, hasSideEffects bool) mir.Reg {
	class, size := lower.ClassOf(t), lower.SizeOf(t)
	from = s.fit(from, size)
	in := from.Set(s.AddDef(class, s.machine.accessOp(class != mir.Integer, false), size))
	in.HasSideEffects = hasSideEffects
	return in.Def
}

func (s *Selector) store(in *ir.Inst) {
	if in.Flags.Ordering().Releases() {
		s.Effect(s.machine.StoreRelease, lower.SizeOf(s.F.TypeOf(in.A)), s.Reg(in.A), s.Reg(in.B))
		return
	}
	s.target.StoreValue(in.A, s.Address(in.B))
	s.Out.Insts[len(s.Out.Insts)-1].HasSideEffects = !in.Flags.IsPlain()
}

// StoreReg implements lower.Memory.
func (s *Selector) StoreReg(t ir.Type, r mir.Reg, to mir.Address) {
	size := lower.SizeOf(t)
	to = s.fit(to, size)
	to.Set(s.Out.Add(s.machine.accessOp(lower.ClassOf(t) != mir.Integer, true), size)).Use[0] = r
}

// CopyMemory implements lower.Memory.
func (s *Selector) CopyMemory(to, from mir.Address, size uint64) { s.copyAligned(to, from, size, 0) }

// copyAligned is CopyMemory from an address that is aligned to less than a word, unless align is zero.
func (s *Selector) copyAligned(to, from mir.Address, size uint64, align uint8) {
	const maxUnrolled = 256
	m := s.machine
	pieces := m.CopyPieces
	for align != 0 && pieces[0].Bytes() > int(align) {
		pieces = pieces[1:]
	}
	if size <= maxUnrolled {
		s.CopyPieces(to, from, int32(size), pieces)
		return
	}
	whole := int32(size &^ (BlockBytes - 1))
	s.CopyPieces(to.Plus(whole), from.Plus(whole), int32(size)-whole, pieces)
	destination, source := s.AddressOf(to), s.AddressOf(from)
	count := s.IntConstant(int64(size / BlockBytes))
	s.CopyTo(m.CopyTo, destination)
	s.CopyTo(m.CopyFrom, source)
	s.CopyTo(m.CopyCount, count)
	regs := mir.SetOf(m.CopyTo, m.CopyFrom, m.CopyCount)
	s.EmitConstrained(mir.Inst{Op: CopyBlocks, Size: align}, regs, 0, regs)
}

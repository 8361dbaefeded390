package risc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Constants is how a target makes the constants that are not integers or plain addresses.
type Constants interface {
	FloatConstant(image uint64, size uint8) mir.Reg
	VectorConstant(image [16]byte) mir.Reg
	ThreadLocalAddress(id ir.GlobalID) mir.Reg
}

// Materialize implements lower.Values.
func (s *Selector) Materialize(v ir.Value) mir.Reg {
	in := &s.F.Insts[v]
	switch in.Op {
	case ir.Const:
		if in.Type.IsInt() {
			return s.IntConstant(int64(in.Bits()))
		}
		return s.target.FloatConstant(in.Bits(), uint8(in.Type.Bytes()))
	case ir.Zero:
		return s.target.VectorConstant([16]byte{})
	case ir.Offset:
		if s.IsRematerialized(in) {
			return s.AddressOf(s.offsetAddress(in))
		}
	case ir.Data:
		return s.target.VectorConstant([16]byte(s.F.Image(in)))
	case ir.Address:
		return s.globalAddress(in)
	case ir.Slot:
		return s.AddressOf(s.SlotAddress(in))
	case ir.BlockAddr:
		if in.Global() != s.F.ID {
			// The block takes the place of the displacement: see mir.Inst.ForeignBlock.
			return s.FixedAddress(OfGlobal(AtForeignBlock, in.Global()).Plus(int32(in.AddressedBlock())))
		}
		return s.FixedAddress(mir.Address{Mode: mir.AtLabel, Ref: mir.Ref(s.AddressLabel(in))})
	}
	ir.FailMalformed("a value is used where its definition does not reach")
	return 0
}

// Constant appends an operation whose result depends on nothing.
func (s *Selector) Constant(class mir.RegClass, op mir.Op, size uint8, imm int32) *mir.Inst {
	in := s.AddDef(class, op, size)
	in.SetImm(imm)
	in.Rematerializable = true
	return in
}

// IntConstant puts a number in a register.
func (s *Selector) IntConstant(n int64) mir.Reg {
	in := s.Constant(mir.Integer, Constant, s.wordBytes, 0)
	in.SetImm64(n)
	return in.Def
}

// Literal loads 8 or 16 bytes from the constant pool.
func (s *Selector) Literal(class mir.RegClass, image []byte) mir.Reg {
	in := s.Constant(class, Literal, uint8(len(image)), 0)
	in.SetDisp(s.PoolConstant(image))
	return in.Def
}

// OfGlobal is a memory operand that names a global.
func OfGlobal(mode mir.Mode, id ir.GlobalID) mir.Address {
	return mir.Address{Mode: mode, Ref: mir.Ref(id)}
}

// FixedAddress computes an address that needs no register. For an entry of the GOT, it loads the entry.
func (s *Selector) FixedAddress(at mir.Address) mir.Reg {
	return at.Set(s.Constant(mir.Integer, Address, s.wordBytes, 0)).Def
}

// globalAddress materializes an ir.Address.
func (s *Selector) globalAddress(in *ir.Inst) mir.Reg {
	id, offset := in.Global(), in.AddressOffset()
	var r mir.Reg
	switch g := s.F.GlobalAt(id); {
	case g.Intrinsic != ir.NotIntrinsic:
		ir.FailMalformed("the address of the intrinsic %s is taken", g.Name)
	case s.IsAtFixedDistance(in):
		return s.FixedAddress(OfGlobal(mir.AtGlobal, id).Plus(int32(offset)))
	case g.TLS != ir.NotThreadLocal:
		r = s.target.ThreadLocalAddress(id)
	case g.Linkage.IsLocal() && g.Kind != ir.IFunc && g.Distance != ir.Far:
		r = s.FixedAddress(OfGlobal(mir.AtGlobal, id))
	default:
		r = s.FixedAddress(OfGlobal(AtGOT, id))
	}
	return s.target.AddConstant(s.wordBytes, r, offset)
}

package aarch64

import (
	"bytes"
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Materialize implements lower.Values.
func (s *selector) Materialize(v ir.Value) mir.Reg {
	in := &s.F.Insts[v]
	switch in.Op {
	case ir.Const:
		if in.Type.IsInt() {
			return s.intConstant(int64(in.Bits()))
		}
		return s.floatConstant(in.Bits(), laneBytes(in.Type))
	case ir.Zero:
		return s.byteSplat(mir.Vector, 0)
	case ir.Offset:
		if s.IsRematerialized(in) {
			return s.AddressOf(s.offsetAddress(in))
		}
	case ir.Data:
		return s.vectorConstant([16]byte(s.F.Image(in)))
	case ir.Address:
		return s.globalAddress(in)
	case ir.Slot:
		return s.AddressOf(s.SlotAddress(in))
	case ir.BlockAddr:
		if in.Global() != s.F.ID {
			// The block takes the place of the displacement: see mir.Inst.ForeignBlock.
			return s.fixedAddress(ofGlobal(atForeignBlock, in.Global()).Plus(int32(in.AddressedBlock())))
		}
		return s.fixedAddress(mir.Address{Mode: mir.AtLabel, Ref: mir.Ref(s.AddressLabel(in))})
	}
	ir.FailMalformed("a value is used where its definition does not reach")
	return 0
}

// constant appends an operation whose result depends on nothing.
func (s *selector) constant(class mir.RegClass, op mir.Op, size uint8, imm int32) *mir.Inst {
	in := s.AddDef(class, op, size)
	in.SetImm(imm)
	in.Rematerializable = true
	return in
}

func (s *selector) intConstant(n int64) mir.Reg {
	in := s.constant(mir.Integer, opConstant, 8, 0)
	in.SetImm64(n)
	return in.Def
}

// regOrZero is the register of an integer, which for the constant 0 is the zero register.
func (s *selector) regOrZero(v ir.Value) mir.Reg {
	if s.IsConstant(v, 0) {
		return zeroReg
	}
	return s.Reg(v)
}

func (s *selector) byteSplat(class mir.RegClass, b byte) mir.Reg {
	return s.constant(class, opMovi, 1, int32(b)).Def
}

func (s *selector) floatConstant(image uint64, size uint8) mir.Reg {
	if image == 0 {
		return s.byteSplat(mir.Float, 0)
	}
	if imm, ok := encodeFloat(image, size); ok && size >= 4 {
		return s.constant(mir.Float, opFmovImm, size, imm).Def
	}
	var stored [8]byte
	binary.LittleEndian.PutUint64(stored[:], image)
	return s.literal(mir.Float, stored[:])
}

func (s *selector) vectorConstant(image [16]byte) mir.Reg {
	if bytes.Count(image[:], image[:1]) == len(image) {
		return s.byteSplat(mir.Vector, image[0])
	}
	return s.literal(mir.Vector, image[:])
}

func (s *selector) literal(class mir.RegClass, image []byte) mir.Reg {
	in := s.constant(class, opLiteral, uint8(len(image)), 0)
	in.SetDisp(s.PoolConstant(image))
	return in.Def
}

// splatValue is the lane that a constant vector repeats, if it does.
func (s *selector) splatValue(v ir.Value) (lane uint64, ok bool) {
	in := &s.F.Insts[v]
	if in.Op != ir.Data {
		return 0, in.Op == ir.Zero
	}
	image, size := s.F.Image(in), int(laneBytes(in.Type))
	return binary.LittleEndian.Uint64(image) & ir.LowBits(8*size), bytes.Equal(image[size:], image[:len(image)-size])
}

func ofGlobal(mode mir.Mode, id ir.GlobalID) mir.Address {
	return mir.Address{Mode: mode, Ref: mir.Ref(id)}
}

// fixedAddress computes an address that needs no register. For an entry of the GOT, it loads the entry.
func (s *selector) fixedAddress(at mir.Address) mir.Reg {
	return at.Set(s.constant(mir.Integer, opAddress, 8, 0)).Def
}

// globalAddress materializes an Address.
func (s *selector) globalAddress(in *ir.Inst) mir.Reg {
	id, offset := in.Global(), in.AddressOffset()
	var r mir.Reg
	switch g := s.F.GlobalAt(id); {
	case g.Intrinsic != ir.NotIntrinsic:
		ir.FailMalformed("the address of the intrinsic %s is taken", g.Name)
	case s.IsAtFixedDistance(in):
		return s.fixedAddress(ofGlobal(mir.AtGlobal, id).Plus(int32(offset)))
	case g.TLS != ir.NotThreadLocal:
		r = s.threadLocalAddress(id)
	case g.Linkage.IsLocal() && g.Kind != ir.IFunc:
		r = s.fixedAddress(ofGlobal(mir.AtGlobal, id))
	default:
		r = s.fixedAddress(ofGlobal(atGOT, id))
	}
	return s.addConstant(8, r, offset)
}

func (s *selector) threadLocalAddress(id ir.GlobalID) mir.Reg {
	var offset mir.Reg
	switch s.TLSModel(id) {
	case ir.LocalExec:
		in := s.operation(mir.Integer, opTLSAdd, 8, s.alu(opThreadPointer, 8, 0, 0), 0)
		in.SetGlobal(id)
		return in.Def
	case ir.InitialExec:
		offset = s.fixedAddress(ofGlobal(atGOTTPRel, id))
	default:
		// A descriptor's resolver preserves all other registers.
		call := mir.Inst{Op: opTLSOffset}
		call.SetGlobal(id)
		s.EmitConstrained(call, 0, x0.Bit(), (x0 + 1).Bit())
		s.HasCalls = true
		offset = s.CopyFrom(x0, mir.Integer)
	}
	return s.alu(opAdd, 8, s.alu(opThreadPointer, 8, 0, 0), offset)
}

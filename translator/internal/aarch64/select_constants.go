package aarch64

import (
	"bytes"
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// regOrZero is the register of an integer, which for the constant 0 is the zero register.
func (s *selector) regOrZero(v ir.Value) mir.Reg {
	if s.IsConstant(v, 0) {
		return zeroReg
	}
	return s.Reg(v)
}

func (s *selector) byteSplat(class mir.RegClass, b byte) mir.Reg {
	return s.Constant(class, opMovi, 1, int32(b)).Def
}

// FloatConstant implements risc.Constants.
func (s *selector) FloatConstant(image uint64, size uint8) mir.Reg {
	if image == 0 {
		return s.byteSplat(mir.Float, 0)
	}
	if imm, ok := encodeFloat(image, size); ok && size >= 4 {
		return s.Constant(mir.Float, opFmovImm, size, imm).Def
	}
	var stored [8]byte
	binary.LittleEndian.PutUint64(stored[:], image)
	return s.Literal(mir.Float, stored[:])
}

// VectorConstant implements risc.Constants.
func (s *selector) VectorConstant(image [16]byte) mir.Reg {
	if bytes.Count(image[:], image[:1]) == len(image) {
		return s.byteSplat(mir.Vector, image[0])
	}
	return s.Literal(mir.Vector, image[:])
}

// ThreadLocalAddress implements risc.Constants.
func (s *selector) ThreadLocalAddress(id ir.GlobalID) mir.Reg {
	var offset mir.Reg
	switch s.TLSModel(id) {
	case ir.LocalExec:
		in := s.Operation(mir.Integer, opTLSAdd, 8, s.ALU(opThreadPointer, 8, 0, 0), 0)
		in.SetGlobal(id)
		return in.Def
	case ir.InitialExec:
		offset = s.FixedAddress(risc.OfGlobal(atGOTTPRel, id))
	default:
		// A descriptor's resolver preserves all other registers.
		call := mir.Inst{Op: opTLSOffset}
		call.SetGlobal(id)
		s.EmitConstrained(call, 0, x0.Bit(), (x0 + 1).Bit())
		s.HasCalls = true
		offset = s.CopyFrom(x0, mir.Integer)
	}
	return s.ALU(opAdd, 8, s.ALU(opThreadPointer, 8, 0, 0), offset)
}

package x86

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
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
		if in.Bits() == 0 {
			return s.zero(mir.Float)
		}
		var image [8]byte
		binary.LittleEndian.PutUint64(image[:], in.Bits())
		return s.loadConstant(mir.Float, opLoadsd, image[:])
	case ir.Zero:
		if in.Type == ir.F80 {
			return s.x87Constant(nil)
		}
		return s.zero(lower.ClassOf(in.Type))
	case ir.Offset:
		if s.IsRematerialized(in) {
			return s.AddressOf(s.offsetAddress(in))
		}
	case ir.Data:
		if in.Type == ir.F80 {
			return s.x87Constant(s.F.Image(in))
		}
		return s.vectorConstant(s.F.Image(in))
	case ir.Address:
		return s.globalAddress(in)
	case ir.Slot:
		return s.AddressOf(s.Address(v))
	case ir.BlockAddr:
		if in.Global() != s.F.ID {
			// The block takes the place of the displacement: see mir.Inst.ForeignBlock.
			return s.AddressOf(s.atSymbol(atForeignBlock, in.Global(), int32(in.AddressedBlock())))
		}
		return s.AddressOf(s.atCode(mir.AtLabel, s.AddressLabel(in), 0))
	}
	ir.FailMalformed("a value is used where its definition does not reach")
	return 0
}

func (s *selector) zero(class mir.RegClass) mir.Reg {
	return s.EmitDef(class, mir.Inst{Op: opClear, Rematerializable: true})
}

// intConstant uses the shortest move for n: of 32 bits zero-extended, of 32 bits sign-extended, or of 64 bits.
func (s *selector) intConstant(n int64) mir.Reg {
	if s.is32 {
		n = int64(uint32(n))
	}
	in := s.AddDef(mir.Integer, opMovAbs, 8)
	in.Rematerializable = true
	switch n {
	case int64(uint32(n)):
		in.Op = opMovImm
		in.Size = 4
		in.SetImm(int32(n))
	case int64(int32(n)):
		in.Op = opStoreImm
		in.SetImm(int32(n))
	default:
		in.SetImm64(n)
	}
	return in.Def
}

func (s *selector) vectorConstant(image []byte) mir.Reg {
	var padded [wideBytes]byte
	copy(padded[:], image)
	class := mir.Vector
	if len(image) == wideBytes {
		class = mir.Wide
	}
	switch {
	case padded == [wideBytes]byte{}:
		return s.zero(class)
	case class == mir.Vector:
		return s.loadConstant(class, opMovaps, padded[:halfBytes])
	}
	r := s.loadConstant(class, opLoadups, padded[:])
	s.Out.Insts[len(s.Out.Insts)-1].Size = wideBytes
	return r
}

// loadConstant loads bytes from the constant pool.
func (s *selector) loadConstant(class mir.RegClass, load mir.Op, image []byte) mir.Reg {
	from := s.atCode(mir.AtConstant, 0, s.PoolConstant(image))
	r := from.Set(s.AddDef(class, load, 0)).Def
	s.MarkRematerializable()
	return r
}

// splat is a vector that repeats the low bits of a number, in lanes of so many bytes.
func (s *selector) splat(laneBytes int, bits uint64) mir.Reg {
	var image [wideBytes]byte
	for i := range image {
		image[i] = byte(bits >> (8 * (i % laneBytes)))
	}
	return s.vectorConstant(image[:s.vectorBytes()])
}

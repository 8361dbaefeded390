package x86

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// reg returns a register that holds v. Materializing a constant may clobber the flags or call a function,
// so get all operands before setting the flags or copying to physical registers.
func (s *selector) reg(v ir.Value) mir.Reg {
	if r := s.regs[v]; r != 0 {
		return r
	}
	return s.materialize(v)
}

// materialize computes a value that has no register of its own.
func (s *selector) materialize(v ir.Value) mir.Reg {
	in := &s.f.Insts[v]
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
		return s.zero(mir.Vector)
	case ir.Offset:
		if s.isRematerialized(in) {
			return s.lea(s.offsetAddress(in))
		}
	case ir.Data:
		return s.vectorConstant(s.f.Image(in))
	case ir.Address:
		return s.globalAddress(in)
	case ir.Slot:
		return s.lea(s.address(v))
	case ir.BlockAddr:
		if in.Global() != s.f.ID {
			// The block takes the place of the displacement: see mir.Inst.ForeignBlock.
			return s.lea(s.atSymbol(atForeignBlock, in.Global(), int32(in.AddressedBlock())))
		}
		return s.lea(s.atCode(mir.AtLabel, s.addressLabel(in), 0))
	}
	ir.FailMalformed("a value is used where its definition does not reach")
	return 0
}

func (s *selector) zero(class mir.RegClass) mir.Reg {
	return s.emitDef(class, mir.Inst{Op: opClear, Rematerializable: true})
}

// intConstant uses the shortest move for n: of 32 bits zero-extended, of 32 bits sign-extended, or of 64 bits.
func (s *selector) intConstant(n int64) mir.Reg {
	if s.is32 {
		n = int64(uint32(n))
	}
	in := s.addDef(mir.Integer, opMovAbs, 8)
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

// immediate returns v as an immediate operand, if it is an integer constant that fits.
func (s *selector) immediate(v ir.Value) (imm int32, ok bool) {
	in := &s.f.Insts[v]
	if in.Op != ir.Const || !in.Type.IsInt() {
		return 0, false
	}
	if in.Type == ir.I1 {
		return int32(in.Bits32()), true
	}
	n := in.Signed()
	return int32(n), n == int64(int32(n))
}

// poolConstant puts 8 or 16 bytes in the function's constant pool.
func (s *selector) poolConstant(image []byte) address {
	// Searching only the latest bytes finds most repeats, and keeps the time linear.
	const window = 256
	pool := s.out.Constants
	size := len(image)
	at := ir.AlignUp(len(pool), size)
	for old := at - size; old >= max(0, at-window); old -= size {
		if old+size <= len(pool) && string(pool[old:old+size]) == string(image) {
			return s.atCode(mir.AtConstant, 0, int32(old))
		}
	}
	pool = append(pool, make([]byte, at-len(pool))...)
	s.out.Constants = append(pool, image...)
	return s.atCode(mir.AtConstant, 0, int32(at))
}

func (s *selector) vectorConstant(image []byte) mir.Reg {
	var padded [16]byte
	copy(padded[:], image)
	if padded == [16]byte{} {
		return s.zero(mir.Vector)
	}
	return s.loadConstant(mir.Vector, opMovaps, padded[:])
}

// loadConstant loads bytes from the constant pool.
func (s *selector) loadConstant(class mir.RegClass, load mir.Op, image []byte) mir.Reg {
	from := s.poolConstant(image)
	r := s.emitDef(class, from.into(load, 0))
	s.markRematerializable()
	return r
}

// splat is a vector that repeats the low bits of a number, in lanes of so many bytes.
func (s *selector) splat(laneBytes int, bits uint64) mir.Reg {
	var image [16]byte
	for i := range image {
		image[i] = byte(bits >> (8 * (i % laneBytes)))
	}
	return s.vectorConstant(image[:])
}

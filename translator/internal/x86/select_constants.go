package x86

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// reg gives a register that holds v. Making a constant may change the flags or call a function,
// so callers get their registers before they compare, or fill registers by name.
func (s *selector) reg(v ir.Value) mir.Reg {
	if r := s.regs[v]; r != 0 {
		return r
	}
	return s.materialize(v)
}

func (s *selector) materialize(v ir.Value) mir.Reg {
	in := &s.f.Insts[v]
	switch in.Op {
	case ir.Const:
		if in.Type.IsInt() {
			return s.integer(int64(in.Bits()))
		}
		if in.Bits() == 0 {
			return s.zero(mir.Float)
		}
		var image [8]byte
		binary.LittleEndian.PutUint64(image[:], in.Bits())
		return s.markRematerializable(s.define(mir.Float, s.constant(image[:]).into(opLoadsd, 0)))
	case ir.Zero:
		return s.zero(mir.Vector)
	case ir.Offset:
		if s.isMadeAtEachUse(in) {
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
			return s.lea(s.ofGlobal(atForeignBlock, in.Global(), int32(in.AddressedBlock())))
		}
		return s.lea(s.inCode(mir.AtLabel, s.addressLabel(in), 0))
	}
	ir.FailMalformed("a value is used where its definition does not reach")
	return 0
}

func (s *selector) zero(class mir.RegClass) mir.Reg {
	return s.define(class, mir.Inst{Op: opClear, Rematerializable: true})
}

func (s *selector) integer(n int64) mir.Reg {
	if s.is32 {
		n = int64(uint32(n))
	}
	in := s.result(mir.Integer, opMovAbs, 8)
	in.Rematerializable = true
	switch n {
	case int64(uint32(n)):
		in.Op, in.Size = opMovImm, 4
		in.SetImm(int32(n))
	case int64(int32(n)):
		in.Op = opStoreImm
		in.SetImm(int32(n))
	default:
		in.SetImm64(n)
	}
	return in.Def
}

// immediate is v as an instruction's operand, if it is a constant that fits.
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

// constant puts 8 or 16 bytes among the function's constants.
func (s *selector) constant(image []byte) address {
	// Looking among the latest finds most repeats, and keeps the time linear.
	const searched = 256
	pool, size := s.out.Constants, len(image)
	at := ir.AlignUp(len(pool), size)
	for old := at - size; old >= max(0, at-searched); old -= size {
		if old+size <= len(pool) && string(pool[old:old+size]) == string(image) {
			return s.inCode(mir.AtConstant, 0, int32(old))
		}
	}
	s.out.Constants = append(append(pool, make([]byte, at-len(pool))...), image...)
	return s.inCode(mir.AtConstant, 0, int32(at))
}

func (s *selector) vectorConstant(image []byte) mir.Reg {
	var padded [16]byte
	copy(padded[:], image)
	if padded == [16]byte{} {
		return s.zero(mir.Vector)
	}
	return s.markRematerializable(s.define(mir.Vector, s.constant(padded[:]).into(opMovaps, 0)))
}

// splat is a vector that repeats the low bits of a number, in lanes of so many bytes.
func (s *selector) splat(laneBytes int, bits uint64) mir.Reg {
	var image [16]byte
	for i := range image {
		image[i] = byte(bits >> (8 * (i % laneBytes)))
	}
	return s.vectorConstant(image[:])
}

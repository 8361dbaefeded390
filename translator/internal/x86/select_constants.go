package x86

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// maxSymbolOffset is how far from a symbol a relocation may point and still be sure to reach.
const maxSymbolOffset = 1 << 24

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
		return s.markConstant(s.define(mir.Float, s.constant(image[:]).into(opLoadsd, 0)))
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
		if ir.GlobalID(in.A) != s.f.ID {
			return s.lea(address{mode: atForeignBlock, ref: uint32(in.A), disp: int32(in.B)})
		}
		return s.lea(address{mode: mir.AtLabel, ref: s.addressLabel(in)})
	}
	ir.Reject("a value is used where its definition does not reach")
	return 0
}

func (s *selector) zero(kind mir.Kind) mir.Reg {
	return s.define(kind, mir.Inst{Op: opClear, Constant: true})
}

func (s *selector) integer(n int64) mir.Reg {
	in := s.result(mir.Integer, opMovAbs, 8)
	switch in.Imm, in.Disp, in.Constant = int32(n), int32(n>>32), true; n {
	case int64(uint32(n)):
		in.Op, in.Size, in.Disp = opMovImm, 4, 0
	case int64(int32(n)):
		in.Op, in.Disp = opStoreImm, 0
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
		return int32(in.A), true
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
			return address{mode: mir.AtConstant, disp: int32(old)}
		}
	}
	s.out.Constants = append(append(pool, make([]byte, at-len(pool))...), image...)
	return address{mode: mir.AtConstant, disp: int32(at)}
}

func (s *selector) vectorConstant(image []byte) mir.Reg {
	var padded [16]byte
	copy(padded[:], image)
	return s.markConstant(s.define(mir.Vector, s.constant(padded[:]).into(opMovaps, 0)))
}

// splat is a vector that repeats the low bits of a number, in lanes of so many bytes.
func (s *selector) splat(laneBytes int, bits uint64) mir.Reg {
	var image [16]byte
	for i := range image {
		image[i] = byte(bits >> (8 * (i % laneBytes)))
	}
	return s.vectorConstant(image[:])
}

// isNear reports whether an Address is at a fixed distance from the code.
func (s *selector) isNear(in *ir.Inst) bool {
	g, offset := s.f.GlobalAt(ir.GlobalID(in.A)), in.AddressOffset()
	// What another module defines may be null, or in a shared library, unless it is hidden.
	// With -fno-semantic-interposition a library's exported functions are DSOLocal, yet the linker
	// takes no direct reference to them.
	isExported := g.IsCode && g.Visibility == ir.DefaultVisibility && !g.Linkage.IsLocal()
	isHere := g.Defined && g.DSOLocal && g.Kind != ir.IFunc && !isExported || g.Visibility == ir.Hidden && g.Linkage == ir.External && !g.Defined
	return isHere && g.TLS == ir.NotThreadLocal && offset > -maxSymbolOffset && offset < maxSymbolOffset
}

func (s *selector) globalAddress(in *ir.Inst) mir.Reg {
	id, offset := uint32(in.A), in.AddressOffset()
	var r mir.Reg
	switch g := s.f.GlobalAt(ir.GlobalID(id)); {
	case g.Intrinsic != ir.NotIntrinsic:
		ir.Reject("the address of the intrinsic %s is taken", g.Name)
	case s.isNear(in):
		return s.lea(address{mode: mir.AtGlobal, ref: id, disp: int32(offset)})
	case g.TLS == ir.NotThreadLocal:
		r = s.markConstant(s.load(ir.I64, address{mode: atGOT, ref: id}, false))
	case g.TLS == ir.LocalExec:
		r = s.lea(address{mode: atThreadOffset, ref: id, addressRegs: addressRegs{base: s.threadPointer()}})
	case g.TLS == ir.InitialExec:
		r = s.apply(opAdd, 8, s.load(ir.I64, address{mode: atThreadGOT, ref: id}, false), s.threadPointer())
	default:
		// The linker makes this one of the faster forms when it links an executable.
		s.constrained(mir.Inst{Op: opTLSAddress, Ref: id}, 0, rax.Bit(), callerSaved)
		r = s.copyFrom(rax, mir.Integer)
	}
	if offset == 0 {
		return r
	}
	return s.apply(opAdd, 8, r, s.integer(offset))
}

func (s *selector) threadPointer() mir.Reg {
	return s.load(ir.I64, address{mode: atThreadBlock}, false)
}

package risc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// The conventions of 32-bit machines lay the arguments out as words in memory, and put the first few in general
// registers. So a double may be in two of those, and a struct partly in registers and partly on the stack:
//
//	f(i32, byval [5 x i32])    r0; r1 to r3, and then two words on the stack
//
// The callee stores such registers right below the rest, which makes the struct whole again. That place is their home.

// Doubles is what a Target with words of 32 bits adds.
type Doubles interface {
	// WordOf is the low (0) or the high (1) word of a double.
	WordOf(double mir.Reg, index int) mir.Reg
	JoinWords(low, high mir.Reg) mir.Reg
}

// Quads is what it adds if it has vectors, and FloatRegs of which two hold one.
type Quads interface {
	// HalfOf is the low (0) or the high (1) double of a vector.
	HalfOf(vector mir.Reg, index int) mir.Reg
	JoinHalves(low, high mir.Reg) mir.Reg
}

const wordBytes32 = 4

// PassWords implements lower.WordPasser.
func (s *Selector) PassWords(v ir.Value, byVal *ir.ByVal, at lower.Location, stack mir.Address) {
	switch in := &s.F.Insts[v]; {
	case byVal != nil:
		s.passStruct(s.Address(v), byVal, at, stack)
	case in.Op == ir.Const:
		for i := range mir.Reg(at.Words) {
			s.PassIn(at.Reg+i, s.IntConstant(int64(uint32(in.Bits()>>(32*i)))))
		}
	case at.Words == 1:
		s.PassIn(at.Reg, s.target.FromVector(wordBytes32, s.Reg(v)))
	default:
		double := s.Reg(v)
		s.PassIn(at.Reg, s.doubles.WordOf(double, 0))
		s.PassIn(at.Reg+1, s.doubles.WordOf(double, 1))
	}
}

func (s *Selector) passStruct(from mir.Address, byVal *ir.ByVal, at lower.Location, stack mir.Address) {
	align := uint8(byVal.Align % wordBytes32)
	inRegs := min(wordBytes32*uint64(at.Words), byVal.Size)
	s.copyAligned(stack.Plus(at.Offset+int32(inRegs)), from.Plus(int32(inRegs)), byVal.Size-inRegs, align)
	if at.Words > 0 && (align != 0 || inRegs%wordBytes32 != 0) {
		// Whole words could not be read where it is.
		staging := s.ScratchMemory()
		s.copyAligned(staging, from, inRegs, align)
		from = staging
	}
	for i := range int32(at.Words) {
		s.PassIn(at.Reg+mir.Reg(i), s.Load(ir.I32, from.Plus(wordBytes32*i), false))
	}
}

// ReceiveWords implements lower.WordPasser.
func (s *Selector) ReceiveWords(t ir.Type, byVal *ir.ByVal, at lower.Location) mir.Reg {
	switch {
	case byVal != nil:
		return s.AddressOf(s.storeInHome(at))
	case t == ir.F64:
		return s.doubles.JoinWords(s.Unnamed[at.Reg], s.Unnamed[at.Reg+1])
	}
	return s.target.ToVector(mir.Float, wordBytes32, s.Unnamed[at.Reg])
}

// storeInHome stores the registers of a location that is InWords, and returns the address of the first. If that is
// below the stack arguments, the prologue makes room there.
func (s *Selector) storeInHome(at lower.Location) mir.Address {
	home := mir.Address{Mode: mir.AtIncoming, Disp: at.Offset}
	s.homeBytes = max(s.homeBytes, -at.Offset)
	for i := range int32(at.Words) {
		s.StoreReg(ir.I32, s.Unnamed[at.Reg+mir.Reg(i)], home.Plus(wordBytes32*i))
	}
	return home
}

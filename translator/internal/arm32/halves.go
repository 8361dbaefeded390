package arm32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A call may have two floats in one register for doubles, though the allocators know only whole ones. So the second
// is put in the upper half of the first's virtual register, and is taken out again on the other side:
//
//	v3 = v1 with v2 in its upper half; d0 = copy v3; call f
//	f:  v1 = copy d0; v2 = the upper half of v1
//
// The lower half is always given out first. Likewise a vector is taken apart into two doubles, or four words.

// upperHalf marks the register of a result. Its Bit is still that of the whole.
const upperHalf mir.Reg = 1 << 16

// inHalf is the location of a float, whose Offset says which half it has.
func inHalf(single int) lower.Location {
	return lower.Location{Reg: d0 + mir.Reg(single/2), Offset: int32(single % 2), InWords: true, Words: 1}
}

func (s *selector) passHalf(whole mir.Reg, isUpper bool, r mir.Reg) {
	if isUpper {
		queued := s.Queued(whole)
		*queued = s.OnFloats(opToUpper, 8, *queued, r)
	} else {
		s.PassIn(whole, r)
	}
}

// PassWords implements lower.WordPasser.
func (s *selector) PassWords(v ir.Value, byVal *ir.ByVal, at lower.Location, stack mir.Address) {
	switch {
	case s.F.TypeOf(v).IsVector():
		s.passVector(s.Reg(v), at.Reg, stack.Plus(at.Offset+8))
	case isFloat(at.Reg):
		s.passHalf(at.Reg, at.Offset != 0, s.Reg(v))
	default:
		s.Selector.PassWords(v, byVal, at, stack)
	}
}

// passVector queues the registers from the first on. If they run out, it stores the high half.
func (s *selector) passVector(vector, first mir.Reg, overflow mir.Address) {
	for i := range 2 {
		switch half, pair := s.HalfOf(vector, i), first+2*mir.Reg(i); {
		case isFloat(first):
			s.PassIn(first+mir.Reg(i), half)
		case pair == r4:
			s.StoreReg(ir.F64, half, overflow)
		default:
			s.PassIn(pair, s.WordOf(half, 0))
			s.PassIn(pair+1, s.WordOf(half, 1))
		}
	}
}

// receiveVector is its inverse, given the copies of the registers.
func (s *selector) receiveVector(copies *[mir.FirstVirtual]mir.Reg, first mir.Reg, overflow mir.Address) mir.Reg {
	switch {
	case isFloat(first):
		return s.JoinHalves(copies[first], copies[first+1])
	case first == r0:
		return s.JoinHalves(s.JoinWords(copies[r0], copies[r0+1]), s.JoinWords(copies[r0+2], copies[r0+3]))
	}
	return s.JoinHalves(s.JoinWords(copies[first], copies[first+1]), s.Load(ir.F64, overflow, false))
}

// ReceiveWords implements lower.WordPasser.
func (s *selector) ReceiveWords(t ir.Type, byVal *ir.ByVal, at lower.Location) mir.Reg {
	switch {
	case t.IsVector():
		return s.receiveVector(&s.Unnamed, at.Reg, mir.Address{Mode: mir.AtIncoming, Disp: at.Offset + 8})
	case !isFloat(at.Reg):
		return s.Selector.ReceiveWords(t, byVal, at)
	case at.Offset != 0:
		return s.OnFloats(opFromUpper, wordBytes, s.Unnamed[at.Reg], 0)
	}
	return s.Unnamed[at.Reg]
}

// PassResult implements risc.Results.
func (s *selector) PassResult(at mir.Reg, t ir.Type, r mir.Reg) {
	switch {
	case t.IsVector():
		s.passVector(r, at, mir.Address{})
	case isFloat(at):
		s.passHalf(at&^upperHalf, at&upperHalf != 0, r)
	case t.IsInt():
		s.PassIn(at, r)
	default:
		for i := range t.Bytes() / wordBytes {
			s.PassIn(at+mir.Reg(i), s.WordOf(r, i))
		}
	}
}

// RegsOfResult implements risc.Results.
func (*selector) RegsOfResult(at mir.Reg, t ir.Type) mir.RegSet {
	each := wordBytes
	if isFloat(at) {
		each = 8
	}
	return (1<<max(t.Bytes()/each, 1) - 1) * at.Bit()
}

// TakeResults implements risc.Results.
func (s *selector) TakeResults(results []ir.Value, filled mir.RegSet) {
	if filled == r0.Bit() && s.F.TypeOf(results[0]).IsInt() {
		s.Regs[results[0]] = s.CopyFrom(r0, mir.Integer)
		return
	}
	var copies [mir.FirstVirtual]mir.Reg
	for r := range filled.All {
		copies[r] = s.CopyFrom(r, s.ClassOfReg(r))
	}
	for _, v := range results {
		at := s.Regs[v] &^ upperHalf
		switch t := s.F.TypeOf(v); {
		case at != s.Regs[v]:
			s.Regs[v] = s.OnFloats(opFromUpper, wordBytes, copies[at], 0)
		case t.IsVector():
			s.Regs[v] = s.receiveVector(&copies, at, mir.Address{})
		case t.IsInt() || isFloat(at):
			s.Regs[v] = copies[at]
		case t == ir.F32:
			s.Regs[v] = s.ToVector(mir.Float, wordBytes, copies[at])
		default:
			s.Regs[v] = s.JoinWords(copies[at], copies[at+1])
		}
	}
}

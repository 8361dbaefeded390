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
// The lower half is always given out first.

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
	if isFloat(at.Reg) {
		s.passHalf(at.Reg, at.Offset != 0, s.Reg(v))
	} else {
		s.Selector.PassWords(v, byVal, at, stack)
	}
}

// ReceiveWords implements lower.WordPasser.
func (s *selector) ReceiveWords(t ir.Type, byVal *ir.ByVal, at lower.Location) mir.Reg {
	switch {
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
	if t == ir.F64 && !isFloat(at) {
		return mir.SetOf(at, at+1)
	}
	return at.Bit()
}

// TakeResults implements risc.Results.
func (s *selector) TakeResults(results []ir.Value, filled mir.RegSet) {
	var copies [mir.FirstVirtual]mir.Reg
	for r := range filled.All {
		class := mir.Integer
		if isFloat(r) {
			class = mir.Float
		}
		copies[r] = s.CopyFrom(r, class)
	}
	for _, v := range results {
		at := s.Regs[v] &^ upperHalf
		switch t := s.F.TypeOf(v); {
		case at != s.Regs[v]:
			s.Regs[v] = s.OnFloats(opFromUpper, wordBytes, copies[at], 0)
		case t.IsInt() || isFloat(at):
			s.Regs[v] = copies[at]
		case t == ir.F32:
			s.Regs[v] = s.ToVector(mir.Float, wordBytes, copies[at])
		default:
			s.Regs[v] = s.JoinWords(copies[at], copies[at+1])
		}
	}
}

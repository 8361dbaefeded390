package x86

import (
	"bytes"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file selects the users of masks, whose lanes are all ones or zero. Many comparisons are the complement of what
// an instruction gives, and some users look only at each lane's sign. So a user often needs less than the whole mask.

// inverseOf returns the complement of a vector, if that is cheaper than the vector itself, and otherwise zero.
func (s *selector) inverseOf(v ir.Value) mir.Reg {
	in := &s.F.Insts[v]
	switch {
	case !s.IsInEBB(v):
	case in.Op == ir.Bitcast && s.F.TypeOf(in.A).IsVector():
		return s.inverseOf(in.A)
	case in.Op == ir.Xor && s.isAllOnes(in.B):
		return s.Reg(in.A)
	case in.Op == ir.ICmp && s.needsComplement(in):
		inverse := ir.MakeCompare(in.Op, in.Pred().Inverse(), in.Type, in.A, in.B)
		return s.vectorComparison(&inverse)
	}
	return 0
}

func (s *selector) isAllOnes(v ir.Value) bool {
	in := &s.F.Insts[v]
	return in.Op == ir.Data && bytes.Count(s.F.Image(in), []byte{0xff}) == in.Type.Bytes()
}

// signSource is the vector whose lanes a mask tests for being negative, or zero.
func (s *selector) signSource(mask ir.Value) ir.Value {
	in := &s.F.Insts[mask]
	if in.Op == ir.ICmp && in.Pred() == ir.SLT && s.F.Insts[in.B].Op == ir.Zero && s.IsInEBB(mask) {
		return in.A
	}
	return 0
}

// signsOf is a register whose lanes have the signs of a mask's.
func (s *selector) signsOf(mask ir.Value) mir.Reg {
	if source := s.signSource(mask); source != 0 {
		return s.Reg(source)
	}
	return s.Reg(mask)
}

func (s *selector) signBits(mask ir.Value) mir.Reg {
	t := s.F.TypeOf(mask)
	defer s.useWide(s.useWide(isWide(t)))
	if inverse := s.inverseOf(mask); inverse != 0 {
		return s.aluImm(opXorImm, 4, s.moveMask(t, inverse), int32(ir.LowBits(t.Lanes())))
	}
	return s.moveMask(t, s.signsOf(mask))
}

// isAllSignBits reports whether an instruction truncates a SignBits without losing a lane.
func (s *selector) isAllSignBits(in *ir.Inst) bool {
	if in.Op != ir.Trunc {
		return false
	}
	bits := &s.F.Insts[in.A]
	return bits.Op == ir.SignBits && s.F.TypeOf(bits.A).Lanes() <= in.Type.Bits()
}

func (s *selector) moveMask(t ir.Type, r mir.Reg) mir.Reg {
	op := [...]mir.Op{0: opPmovmskb, 2: opMovmskps, 3: opMovmskpd}[laneVariant(t)]
	if op != opPmovmskb || !s.splitsIntegers() {
		return s.alu(op, vectorSize(t), 0, r)
	}
	low := s.alu(op, 0, 0, s.half(r, 0))
	high := s.alu(op, 0, 0, s.half(r, 1))
	return s.alu(opOr, 4, low, s.aluImm(opShlImm, 4, high, halfBytes))
}

// testWholeVector matches the SignBits of the lanes that are not zero, and sets the zero flag if there is none.
func (s *selector) testWholeVector(signBits ir.Value) bool {
	mask := s.F.Insts[signBits].A
	test := &s.F.Insts[mask]
	isNonZero := test.Op == ir.ICmp && test.Pred() == ir.NE && s.F.Insts[test.B].Op == ir.Zero
	if !isNonZero || !s.IsInEBB(mask) || !s.features.Has(cpu.SSE41) {
		return false
	}
	a, b := test.A, test.A
	for s.F.Insts[a].Op == ir.Bitcast && s.F.TypeOf(s.F.Insts[a].A).IsVector() && s.IsInEBB(a) {
		a = s.F.Insts[a].A
	}
	if and := &s.F.Insts[a]; and.Op == ir.And && s.IsInEBB(a) {
		a, b = and.A, and.B
	}
	s.setFlags(opPtest, vectorSize(test.Type), s.Reg(a), s.Reg(b))
	return true
}

// selectLanes is a Select whose condition is a mask.
func (s *selector) selectLanes(in *ir.Inst) mir.Reg {
	defer s.useWide(s.useWide(isWide(in.Type)))
	then, otherwise := in.B, in.C
	op := [...]mir.Op{opVpblendvb, opVpblendvb, opVblendvps, opVblendvpd}[laneVariant(in.Type)]
	hasZero := s.F.Insts[then].Op == ir.Zero || s.F.Insts[otherwise].Op == ir.Zero
	blends := s.features.Has(cpu.SSE41) && !hasZero && (op != opVpblendvb || !s.splitsIntegers())
	mask := s.inverseOf(in.A)
	switch {
	case mask != 0:
		then, otherwise = otherwise, then
	case blends && in.Type.Bits() != 16:
		mask = s.signsOf(in.A)
	default:
		mask = s.Reg(in.A)
	}
	switch {
	case s.F.Insts[otherwise].Op == ir.Zero:
		return s.sse(opPand, s.Reg(then), mask)
	case s.F.Insts[then].Op == ir.Zero:
		return s.sse(opPandn, mask, s.Reg(otherwise))
	case blends:
		return s.blendBySigns(op, s.Reg(otherwise), s.Reg(then), mask)
	}
	return s.blendByBits(s.Reg(otherwise), s.Reg(then), mask)
}

// blendByBits has the bits of b where the mask has ones, and elsewhere those of a.
func (s *selector) blendByBits(a, b, mask mir.Reg) mir.Reg {
	return s.sse(opPxor, s.sse(opPand, s.sse(opPxor, b, a), mask), a)
}

// blendBySigns has the lanes of b where the mask's are negative, and elsewhere those of a. op is the form with VEX.
func (s *selector) blendBySigns(op mir.Op, a, b, mask mir.Reg) mir.Reg {
	if s.features.Has(cpu.AVX) {
		return s.EmitDef(s.vectorClass(), mir.Inst{Op: op, Size: wideIf(s.wide), Use: [3]mir.Reg{a, b, mask}})
	}
	result := s.Out.NewReg(mir.Vector)
	s.CopyTo(xmm0, mask)
	s.EmitConstrained(mir.Inst{Op: op - opVpblendvb + opPblendvb, Def: result, Use: [3]mir.Reg{a, b}}, xmm0.Bit(), 0, 0)
	return result
}

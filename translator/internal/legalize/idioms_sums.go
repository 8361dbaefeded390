package legalize

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// A vectorized loop that sums something keeps a vector of partial sums, and adds up its lanes at the end. Nothing else
// looks at those lanes, so each term may be replaced by any vector whose lanes have the same sum. That lets in the
// instructions that add neighbouring lanes: psadbw for a sum of differences, and pmaddwd for a dot product.

// groupLanes is how many bytes SumDifferences adds into one lane.
const groupLanes = 8

// sumAnalysis finds such terms. Its slices are indexed by value.
type sumAnalysis struct {
	// isTerm is set for a vector of which only the sum of the lanes matters.
	isTerm []bool
	// otherUses counts the uses other than by a reduction, or by an addition or phi on the way to one.
	otherUses []int32
	// reached lists the values that flow into a reduction, and work those of them whose lanes matter after all.
	reached, work []ir.Value
}

// findTerms fills l.sums.isTerm. It leaves that empty if the function adds up no vector.
func (l *Legalizer) findTerms() {
	f, s := l.f, &l.sums
	s.work = s.work[:0]
	for _, v := range f.Code {
		if in := &f.Insts[v]; in.Op == ir.Intrinsic && l.isReduction(in, ir.Add) {
			s.work = append(s.work, f.List(in)[0])
		}
	}
	if len(s.work) == 0 {
		return
	}
	s.isTerm = arena.Remake(s.isTerm, len(f.Insts))
	s.otherUses = arena.Remake(s.otherUses, len(f.Insts))
	for _, v := range f.Code {
		f.MapOperands(v, func(operand ir.Value) ir.Value {
			s.otherUses[operand]++
			return operand
		})
	}
	s.reached = s.reached[:0]
	l.walkSums(func(v ir.Value) bool {
		s.otherUses[v]--
		if s.isTerm[v] {
			return false
		}
		s.isTerm[v] = true
		s.reached = append(s.reached, v)
		return true
	})
	for _, v := range s.reached {
		if s.otherUses[v] != 0 {
			s.work = append(s.work, v)
		}
	}
	l.walkSums(func(v ir.Value) bool {
		wasTerm := s.isTerm[v]
		s.isTerm[v] = false
		return wasTerm
	})
}

// walkSums visits the values in l.sums.work. Where visit says so, it goes on to the operands of additions and phis.
func (l *Legalizer) walkSums(visit func(ir.Value) (goesOn bool)) {
	s := &l.sums
	for len(s.work) > 0 {
		v := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		if !visit(v) {
			continue
		}
		switch in := &l.f.Insts[v]; in.Op {
		case ir.Add:
			s.work = append(s.work, in.A, in.B)
		case ir.Phi:
			s.work = append(s.work, l.f.List(in)...)
		}
	}
}

// equalSum is a cheaper vector whose lanes have the same sum as those of the term v, or zero.
func (l *Legalizer) equalSum(v ir.Value, term *ir.Inst) ir.Value {
	t := term.Type
	if t.Bits() < 32 || t.Lanes()%2 != 0 {
		return 0
	}
	if l.isProductOfShorts(term) {
		return l.padWithZeros(l.addProductPairs(l.narrowed(term.A, 16), l.narrowed(term.B, 16)), t.Lanes())
	}
	a, b := l.differenceOfBytes(v)
	if a == 0 {
		return 0
	}
	groups := ir.Vector((t.Lanes()+groupLanes-1)/groupLanes, ir.I64)
	if t.Lanes() < groupLanes && t.TotalBits() >= vectorBits {
		groups = ir.V2I64 // padding the bytes is then enough
	}
	inGroups := func(bytes ir.Value) ir.Value { return l.bitcast(l.padWithZeros(bytes, groups.Bytes()), groups) }
	sums := l.binary(ir.SumDifferences, inGroups(a), inGroups(b))
	return l.padWithZeros(l.bitcast(sums, ir.Vector(groups.TotalBits()/t.Bits(), t.Element())), t.Lanes())
}

// differenceOfBytes matches the absolute difference of two vectors of bytes, and returns them, or zeros.
func (l *Legalizer) differenceOfBytes(v ir.Value) (a, b ir.Value) {
	in := l.original(v)
	t := in.Type
	if isExtension(in.Op) && l.typeOf(in.A).Bits() >= 16 {
		in = l.original(in.A)
	}
	if in.Op == ir.Abs {
		if sub := l.original(in.A); sub.Op == ir.Sub && l.fitsLanes(sub.A, 8, false) && l.fitsLanes(sub.B, 8, false) {
			return l.narrowed(sub.A, 8), l.narrowed(sub.B, 8)
		}
	}
	if in := l.original(v); in.Op == ir.ZExt && l.typeOf(in.A).Bits() == 8 && t.Lanes() >= groupLanes {
		return l.narrowed(v, 8), l.zero(t.With(ir.I8))
	}
	return 0, 0
}

// padWithZeros appends lanes of zero to a vector, until it has so many.
func (l *Legalizer) padWithZeros(v ir.Value, lanes int) ir.Value {
	t := l.typeOf(v)
	if t.Lanes() == lanes {
		return v
	}
	if register := l.parts(v)[0]; lanes*t.Bits() <= vectorBits && l.isPartialLoad(register, t.Bytes()) {
		return l.fromParts(ir.Vector(lanes, t.Element()), register)
	}
	n := t.Lanes()
	return l.shuffleWith(v, l.zero(t), lanes, func(i int) int { return min(i, n+i%n) })
}

// isPartialLoad reports whether a register is what loadPartial makes of so many bytes, with zeros above them.
func (l *Legalizer) isPartialLoad(register ir.Value, size int) bool {
	in := &l.f.Insts[register]
	if in.Op != ir.Bitcast {
		return false
	}
	in = &l.f.Insts[in.A]
	isIntoZeros := in.Op == ir.InsertLane && l.f.Insts[in.A].Op == ir.Zero
	return isIntoZeros && l.f.Insts[in.C].Bits() == 0 && in.Type.Element().Bytes() == size
}

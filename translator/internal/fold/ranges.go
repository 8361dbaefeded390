package fold

import (
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// A Range is a set of integers of one width: those from First up to Last, which may wrap through zero.
type Range struct {
	First, Last uint64
	mask        uint64
	isEmpty     bool
}

// Between is the Range from first up to last.
func Between(width int, first, last uint64) Range {
	mask := ir.LowBits(width)
	return Range{First: first & mask, Last: last & mask, mask: mask}
}

// RangeOf is the values x for which "x p n" holds.
func RangeOf(p ir.Pred, width int, n uint64) Range {
	var least uint64
	if p.IsSigned() {
		least = SignBit(width)
	}
	switch p.Unsigned() {
	case ir.EQ:
		return Between(width, n, n)
	case ir.ULE:
		return Between(width, least, n)
	case ir.UGE:
		return Between(width, n, least-1)
	}
	return RangeOf(p.Inverse(), width, n).Complement()
}

// Span is one less than the size of a range that is not empty.
func (r Range) Span() uint64 { return (r.Last - r.First) & r.mask }

// IsEmpty reports whether r has no value.
func (r Range) IsEmpty() bool { return r.isEmpty }

// IsFull reports whether r has every value.
func (r Range) IsFull() bool { return !r.isEmpty && r.Span() == r.mask }

// Contains reports whether r has n.
func (r Range) Contains(n uint64) bool { return !r.isEmpty && (n-r.First)&r.mask <= r.Span() }

// Complement is the values that r lacks.
func (r Range) Complement() Range {
	if r.isEmpty {
		return Range{Last: r.mask, mask: r.mask}
	}
	return Range{First: (r.Last + 1) & r.mask, Last: (r.First - 1) & r.mask, mask: r.mask, isEmpty: r.IsFull()}
}

// Plus adds n to each value.
func (r Range) Plus(n uint64) Range {
	r.First = (r.First + n) & r.mask
	r.Last = (r.Last + n) & r.mask
	return r
}

// Includes reports whether r has every value of s.
func (r Range) Includes(s Range) bool {
	if s.isEmpty || r.IsFull() {
		return true
	}
	return r.Contains(s.First) && s.Span() <= r.Span()-(s.First-r.First)&r.mask
}

// Intersect is the values that are in both. It fails if those are two ranges, and then returns r.
func (r Range) Intersect(s Range) (_ Range, ok bool) {
	switch startsInside, endsInside := r.Contains(s.First), r.Contains(s.Last); {
	case r.Includes(s):
		return s, true
	case s.Includes(r):
		return r, true
	case startsInside && endsInside:
		return r, false
	case startsInside:
		r.First = s.First
	case endsInside:
		r.Last = s.Last
	default:
		r.isEmpty = true
	}
	return r, true
}

// Tested is the value that an ICmp compares with a constant, and the range in which that makes it true. It looks
// through the addition of a constant. The value is zero for any other comparison.
func Tested(f *edit.Func, comparison *ir.Inst) (ir.Value, Range) {
	bound := &f.Insts[comparison.B]
	if bound.Op != ir.Const {
		return 0, Range{}
	}
	r := RangeOf(comparison.Pred(), bound.Type.Bits(), bound.Bits())
	if sum := &f.Insts[comparison.A]; sum.Op == ir.Add && f.Insts[sum.B].Op == ir.Const {
		return sum.A, r.Plus(-f.Insts[sum.B].Bits())
	}
	return comparison.A, r
}

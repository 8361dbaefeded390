package simplify

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file is a value range analysis, which tells vector.go whether lanes fit in half their width.
//
// It works on demand and keeps no results. boundsOf recurses through a few levels of operands and combines
// their intervals: if a and b are bytes, zero-extended to i32, then a*b + 128 is within [128, 65153].
// An unknown operation, or one that may wrap, has the whole range of its type.

// bounds is a signed, closed interval that holds an integer, or every lane of an integer vector.
type bounds struct{ low, high int64 }

// boundsDepth limits the recursion of boundsOf.
const boundsDepth = 6

func signedRange(width int) bounds   { return bounds{-1 << (width - 1), 1<<(width-1) - 1} }
func unsignedRange(width int) bounds { return bounds{0, 1<<width - 1} }

func (b bounds) within(outer bounds) bool { return b.low >= outer.low && b.high <= outer.high }
func (b bounds) union(c bounds) bounds    { return bounds{min(b.low, c.low), max(b.high, c.high)} }
func (b bounds) clamp(n int64) int64      { return min(max(n, b.low), b.high) }

// inst is the instruction that defines v, through any copies.
func (s *Simplifier) inst(v ir.Value) *ir.Inst { return &s.f.Insts[s.f.Resolve(v)] }

// jointBounds holds the lanes of both a and b.
func (s *Simplifier) jointBounds(a, b ir.Value, depth int) bounds {
	return s.boundsOf(a, depth).union(s.boundsOf(b, depth))
}

// boundsOf is an interval that holds v, found by looking at most depth instructions deep.
func (s *Simplifier) boundsOf(v ir.Value, depth int) bounds {
	in := s.inst(v)
	whole := signedRange(in.Type.Bits())
	if depth > 0 {
		if b, ok := s.findBounds(in, depth-1); ok && b.within(whole) {
			return b
		}
	}
	return whole
}

// findBounds is the interval of an operation's exact result. If the operation may wrap, it exceeds the type's range.
func (s *Simplifier) findBounds(in *ir.Inst, depth int) (b bounds, ok bool) {
	width := in.Type.Bits()
	switch in.Op {
	case ir.Zero:
		return b, true
	case ir.Const:
		return bounds{in.Signed(), in.Signed()}, true
	case ir.Data:
		return s.constantBounds(in), true
	case ir.ICmp, ir.FCmp:
		return bounds{-1, 0}, true
	case ir.SExt, ir.ZExt:
		return s.extendedBounds(in.A, in.Op == ir.SExt, depth), true
	case ir.Bitcast:
		if shuffle, signed := s.matchExtension(in); shuffle != nil {
			return s.extendedBounds(shuffle.A, signed, depth), true
		}
	case ir.Shuffle:
		return s.shuffledBounds(in, depth)
	case ir.NarrowToSigned:
		b = s.jointBounds(in.A, in.B, depth)
		limits := signedRange(width)
		return bounds{limits.clamp(b.low), limits.clamp(b.high)}, true
	case ir.Select:
		return s.jointBounds(in.B, in.C, depth), true
	case ir.LShrAll, ir.AShrAll:
		count := s.inst(in.B)
		if count.Op != ir.Const || count.Bits() == 0 || count.Bits() >= uint64(width) {
			return b, false
		}
		b = s.boundsOf(in.A, depth)
		if in.Op == ir.LShrAll && b.low < 0 {
			return unsignedRange(width - int(count.Bits())), true
		}
		return bounds{b.low >> count.Bits(), b.high >> count.Bits()}, true
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.SMin, ir.SMax, ir.UMin:
		return combineBounds(in.Op, s.boundsOf(in.A, depth), s.boundsOf(in.B, depth))
	}
	return b, false
}

func combineBounds(op ir.Op, x, y bounds) (b bounds, ok bool) {
	switch op {
	case ir.SMin:
		return bounds{min(x.low, y.low), min(x.high, y.high)}, true
	case ir.SMax:
		return bounds{max(x.low, y.low), max(x.high, y.high)}, true
	case ir.Or, ir.Xor:
		// The result needs no more bits than the operands do.
		both := x.union(y)
		high := int64(ir.LowBits(bits.Len64(uint64(max(both.high, ^both.low, 0)))))
		if both.low >= 0 {
			return bounds{0, high}, true
		}
		return bounds{^high, high}, true
	case ir.And, ir.UMin:
		// The result is at most any operand that is not negative. Take the tighter one.
		if x.low < 0 || y.low >= 0 && y.high < x.high {
			x = y
		}
		return bounds{0, x.high}, x.low >= 0
	}
	// With operands of 32 bits, nothing below can overflow.
	ok = x.union(y).within(signedRange(32))
	switch op {
	case ir.Add:
		return bounds{x.low + y.low, x.high + y.high}, ok
	case ir.Sub:
		return bounds{x.low - y.high, x.high - y.low}, ok
	}
	products := [...]int64{x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high}
	return bounds{slices.Min(products[:]), slices.Max(products[:])}, ok
}

func (s *Simplifier) constantBounds(data *ir.Inst) bounds {
	b := bounds{math.MaxInt64, math.MinInt64} // empty
	width := data.Type.Bits()
	for image := s.f.Image(data); len(image) > 0; image = image[width/8:] {
		var bytes [8]byte
		copy(bytes[:], image)
		lane := int64(binary.LittleEndian.Uint64(bytes[:])) << (64 - width) >> (64 - width)
		b = b.union(bounds{lane, lane})
	}
	return b
}

func (s *Simplifier) extendedBounds(narrow ir.Value, signed bool, depth int) bounds {
	if b := s.boundsOf(narrow, depth); signed || b.low >= 0 {
		return b
	}
	return unsignedRange(s.inst(narrow).Type.Bits())
}

func (s *Simplifier) shuffledBounds(in *ir.Inst, depth int) (b bounds, ok bool) {
	isSplat := true
	for _, pick := range s.f.Mask(in) {
		isSplat = isSplat && pick == 0
		if pick == ir.UndefinedLane {
			return b, false
		}
	}
	if insert := s.inst(in.A); isSplat && insert.Op == ir.InsertLane && s.inst(insert.C).Bits() == 0 {
		return s.boundsOf(insert.B, depth), true
	}
	return s.jointBounds(in.A, in.B, depth), true
}

// matchExtension recognizes a vector zext or sext in its legal form: the bitcast of a shuffle that interleaves
// the lanes of its first operand with zeros, or with their signs. It returns that shuffle, or nil.
func (s *Simplifier) matchExtension(wide *ir.Inst) (shuffle *ir.Inst, signed bool) {
	if wide.Op != ir.Bitcast {
		return nil, false
	}
	shuffle = s.inst(wide.A)
	if shuffle.Op != ir.Shuffle || !shuffle.Type.IsInt() || 2*shuffle.Type.Bits() != wide.Type.Bits() {
		return nil, false
	}
	mask := s.f.Mask(shuffle)
	n := ir.Value(len(mask))
	for i := 0; i < len(mask); i += 2 {
		if mask[i] >= n || mask[i+1] != mask[i]+n {
			return nil, false
		}
	}
	upper := s.inst(shuffle.B)
	isSignTest := upper.Op == ir.ICmp && upper.Pred() == ir.SLT && s.inst(upper.B).Op == ir.Zero
	signed = isSignTest && s.inst(upper.A) == s.inst(shuffle.A)
	if !signed && upper.Op != ir.Zero {
		return nil, false
	}
	return shuffle, signed
}

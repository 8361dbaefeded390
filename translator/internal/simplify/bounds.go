package simplify

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// bounds holds every lane of an integer vector, or a scalar, as a signed number.
type bounds struct{ low, high int64 }

// boundsDepth is how many instructions deep the search for bounds goes.
const boundsDepth = 6

func signedRange(width int) bounds   { return bounds{-1 << (width - 1), 1<<(width-1) - 1} }
func unsignedRange(width int) bounds { return bounds{0, 1<<width - 1} }

func (b bounds) within(outer bounds) bool { return b.low >= outer.low && b.high <= outer.high }
func (b bounds) union(c bounds) bounds    { return bounds{min(b.low, c.low), max(b.high, c.high)} }
func (b bounds) clamp(n int64) int64      { return min(max(n, b.low), b.high) }

func (s *Simplifier) inst(v ir.Value) *ir.Inst { return &s.f.Insts[s.f.Resolve(v)] }

// boundsOf gives the type's whole range where it knows no better.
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

// findBounds may give what is outside the type's range, where the operation wraps.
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
		if shuffle, signed := s.widening(in); shuffle != nil {
			return s.extendedBounds(shuffle.A, signed, depth), true
		}
	case ir.Shuffle:
		return s.shuffledBounds(in, depth)
	case ir.NarrowToSigned:
		b, limits := s.boundsOf(in.A, depth).union(s.boundsOf(in.B, depth)), signedRange(width)
		return bounds{limits.clamp(b.low), limits.clamp(b.high)}, true
	case ir.LShrAll, ir.AShrAll:
		if count := s.inst(in.B); count.Op == ir.Const && count.Bits()-1 < uint64(width-1) {
			b = s.boundsOf(in.A, depth)
			if in.Op == ir.LShrAll && b.low < 0 {
				return unsignedRange(width - int(count.Bits())), true
			}
			return bounds{b.low >> count.Bits(), b.high >> count.Bits()}, true
		}
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.SMin, ir.SMax, ir.UMin:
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
	case ir.And, ir.UMin:
		// Neither gives more than an operand that is not negative.
		if x.low < 0 || y.low >= 0 && y.high < x.high {
			x = y
		}
		return bounds{0, x.high}, x.low >= 0
	}
	// Nothing below can overflow 64 bits then.
	ok = x.union(y).within(signedRange(32))
	switch op {
	case ir.Add:
		return bounds{x.low + y.low, x.high + y.high}, ok
	case ir.Sub:
		return bounds{x.low - y.high, x.high - y.low}, ok
	}
	p, q, r, t := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
	return bounds{min(p, q, r, t), max(p, q, r, t)}, ok
}

func (s *Simplifier) constantBounds(data *ir.Inst) bounds {
	b, image, width := bounds{1<<63 - 1, -1 << 63}, s.f.Image(data), data.Type.Bits()
	for ; len(image) > 0; image = image[width/8:] {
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
	return s.boundsOf(in.A, depth).union(s.boundsOf(in.B, depth)), true
}

// widening finds the shuffle behind lanes that are those of its first operand, extended. It pairs each with a
// lane of zeros, or if signed with its own sign. For any other value it gives nil.
func (s *Simplifier) widening(wide *ir.Inst) (shuffle *ir.Inst, signed bool) {
	if wide.Op != ir.Bitcast {
		return nil, false
	}
	shuffle = s.inst(wide.A)
	if shuffle.Op != ir.Shuffle || !shuffle.Type.IsInt() || 2*shuffle.Type.Bits() != wide.Type.Bits() {
		return nil, false
	}
	mask, upper := s.f.Mask(shuffle), s.inst(shuffle.B)
	for i := 0; i < len(mask); i += 2 {
		if n := ir.Value(len(mask)); mask[i] >= n || mask[i+1] != mask[i]+n {
			return nil, false
		}
	}
	signed = upper.Op == ir.ICmp && upper.Pred() == ir.SLT && s.inst(upper.A) == s.inst(shuffle.A) && s.inst(upper.B).Op == ir.Zero
	if !signed && upper.Op != ir.Zero {
		return nil, false
	}
	return shuffle, signed
}

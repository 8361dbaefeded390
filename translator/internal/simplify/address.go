package simplify

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// This file matches address modes.
//
// An ir.Offset is base + index<<scale + displacement, which one memory operand can encode. The reader makes
// one for each getelementptr and does not look at its operands, so an address often arrives in pieces.
// foldAddress looks through the base and the index, and moves their constants and shifts into the Offset:
//
//	j = add i, 1
//	q = offset p + 16
//	a = offset q + j<<2    becomes    a = offset p + i<<2 + 20
//
// A fold extends the live ranges of the operands that it looks through to. So it never looks through a loop's
// increment (ir.FeedsPhi), which would keep the old and the new value live at once. A fold that adds a register
// or an instruction also stays within the block.

const (
	maxScale = 3
	// maxDisplacement leaves selectors room to add to it.
	maxDisplacement = 1 << 22
	// maxLEAFactor is the largest factor that one scaled addition multiplies by.
	maxLEAFactor = 9
)

// foldAddress folds into the Offset v the constants and shifts of its operands.
func (s *Simplifier) foldAddress(v ir.Value) {
	// The folds may add instructions, which moves Insts, so they work on a copy.
	in := s.f.Insts[v]
	if base := &s.f.Insts[in.A]; base.Op == ir.Offset && base.Flags&ir.FeedsPhi == 0 {
		s.foldBase(&in, base)
	}
	if in.B != 0 {
		s.foldIndex(&in)
	}
	s.f.Insts[v] = in
}

// canDisplace reports whether a constant, once scaled, can be added to the displacement of an Offset.
func canDisplace(in *ir.Inst, by int64) bool {
	isSmall := func(n int64) bool { return n > -maxDisplacement && n < maxDisplacement }
	return isSmall(by) && isSmall(int64(in.Disp()))
}

func displace(in *ir.Inst, by int64) { in.SetDisp(in.Disp() + int32(by)) }

// foldBase merges two Offsets, if at most one of them has an index.
func (s *Simplifier) foldBase(in, base *ir.Inst) {
	if !canDisplace(in, int64(base.Disp())) {
		return
	}
	if base.B != 0 {
		if in.B != 0 || !s.isLocal(in.A) {
			return
		}
		in.B = base.B
		in.SetScale(base.Scale())
	}
	in.A = base.A
	displace(in, int64(base.Disp()))
}

// foldIndex looks through up to two operations with a constant.
func (s *Simplifier) foldIndex(in *ir.Inst) {
	f := s.f
	for range 2 {
		index := &f.Insts[in.B]
		if index.Op == ir.Sub && f.Insts[index.A].Op == ir.Const {
			// n - i becomes the displacement n and the index -i, which other addresses can share.
			if n := f.Insts[index.A].Signed(); n != 0 && s.isLocal(in.B) && canDisplace(in, n) {
				displace(in, n<<in.Scale())
				in.B = s.negate(index.B)
				return
			}
		}
		if !index.Op.IsBinary() || f.Insts[index.B].Op != ir.Const || index.Flags&ir.FeedsPhi != 0 {
			return
		}
		switch n := f.Insts[index.B].Signed(); {
		case index.Op == ir.Add && canDisplace(in, n):
			displace(in, n<<in.Scale())
			in.B = index.A
		case index.Op == ir.Shl && n >= 0 && n <= int64(maxScale-in.Scale()):
			in.B = index.A
			in.SetScale(in.Scale() + uint8(n))
		case index.Op == ir.Mul && in.Scale() == 0 && s.isLocal(in.B):
			// i*24 becomes (i*3)<<3, where the smaller factor may need only a scaled addition.
			scale := min(bits.TrailingZeros64(uint64(n)), maxScale)
			if factor := n >> scale; scale > 0 && factor > 1 && factor <= maxLEAFactor {
				in.B = s.emit(ir.Mul, s.word, index.A, f.NewConst(s.word, uint64(factor)))
				in.SetScale(uint8(scale))
			}
		}
	}
}

func (s *Simplifier) negate(v ir.Value) ir.Value {
	if s.zero == 0 {
		s.zero = s.f.NewConst(s.word, 0)
	}
	return s.emit(ir.Sub, s.word, s.zero, v)
}

// isLocal reports whether v is a computation of the current block, or one that this pass has made.
func (s *Simplifier) isLocal(v ir.Value) bool {
	return int(v) >= len(s.definedIn) || s.definedIn[v] == s.stamp
}

package simplify

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

const (
	maxScale = 3
	// maxDisplacement leaves selectors room to add to it.
	maxDisplacement = 1 << 22
)

// inferAddress folds into an Offset the constants and shifts of its operands. It leaves alone
// what feeds a phi, whose operand would otherwise have to outlive it.
func (s *Simplifier) inferAddress(v ir.Value) {
	f := s.f
	in := f.Insts[v]
	displacement := int64(in.Disp())
	displace := func(by int64, scale uint8) bool {
		fits := max(by, -by, displacement, -displacement) < maxDisplacement && by != -1<<63
		if fits {
			displacement += by << scale
		}
		return fits
	}
	if base := &f.Insts[in.A]; base.Op == ir.Offset && base.Flags&ir.FeedsPhi == 0 {
		switch {
		case base.B == 0 && displace(int64(base.Disp()), 0):
			in.A = base.A
		case base.B != 0 && in.B == 0 && s.isLocal(in.A) && displace(int64(base.Disp()), 0):
			in.A, in.B = base.A, base.B
			in.SetScale(base.Scale())
		}
	}
	for range 2 {
		index := &f.Insts[in.B]
		if index.Op == ir.Sub && f.Insts[index.A].Op == ir.Const && f.Insts[index.A].Bits() != 0 && s.isLocal(in.B) && displace(f.Insts[index.A].Signed(), in.Scale()) {
			in.B = s.negate(index.B)
			break
		}
		if !index.Op.IsBinary() || f.Insts[index.B].Op != ir.Const || index.Flags&ir.FeedsPhi != 0 {
			break
		}
		switch n := f.Insts[index.B].Signed(); {
		case index.Op == ir.Add && displace(n, in.Scale()):
			in.B = index.A
		case index.Op == ir.Shl && n >= 0 && n <= int64(maxScale-in.Scale()):
			in.B = index.A
			in.SetScale(in.Scale() + uint8(n))
		case index.Op == ir.Mul && in.Scale() == 0 && s.isLocal(in.B):
			// What is left may be a multiplication that one addition does.
			if scale := min(bits.TrailingZeros64(uint64(n)), maxScale); scale > 0 && n>>scale > 1 && n>>scale <= 9 {
				in.B = s.emit(ir.Mul, s.word, index.A, f.NewConst(s.word, uint64(n>>scale)))
				in.SetScale(uint8(scale))
			}
		}
	}
	in.SetDisp(int32(displacement))
	f.Insts[v] = in
}

func (s *Simplifier) negate(v ir.Value) ir.Value {
	if s.zero == 0 {
		s.zero = s.f.NewConst(s.word, 0)
	}
	return s.emit(ir.Sub, s.word, s.zero, v)
}

func (s *Simplifier) isLocal(v ir.Value) bool {
	return int(v) >= len(s.definedIn) || s.definedIn[v] == s.stamp
}

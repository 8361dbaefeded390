package fold

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// Known is the bits of an integer that are surely zero, and those that are surely one. Those above its width are zero.
type Known struct{ Zero, One uint64 }

// Max is the greatest unsigned value that has the bits.
func (k Known) Max() uint64 { return ^k.Zero }

// IsConstant reports whether all bits are known. The value is then One.
func (k Known) IsConstant() bool { return k.Zero|k.One == ^uint64(0) }

func (k Known) meet(other Known) Known { return Known{k.Zero & other.Zero, k.One & other.One} }

func (k Known) trailingZeros() int { return bits.TrailingZeros64(^k.Zero) }

func atMost(n uint64) Known { return Known{Zero: ^ir.LowBits(bits.Len64(n))} }

// Bits finds the known bits of a function's values on demand, and remembers them. It takes nothing from flags such as
// nsw, so its answers hold for poison too. An instruction must not be changed to compute something else.
type Bits struct {
	f *ir.Func
	// known has Zero and One both all ones for a value that has not been asked about.
	known []Known
}

const (
	maxDepth = 8
	// maxPhiInputs bounds the phis that are looked through.
	maxPhiInputs = 8
)

var notAsked = Known{^uint64(0), ^uint64(0)}

// Reset starts on a function.
func (b *Bits) Reset(f *ir.Func) {
	b.f = f
	b.known = b.known[:0]
}

// Of is what is known of an integer of up to 64 bits.
func (b *Bits) Of(v ir.Value) Known { return b.of(v, maxDepth) }

// OfInst is Of for an instruction that need not be in the function.
func (b *Bits) OfInst(in *ir.Inst) Known { return b.compute(in, maxDepth) }

// IsNonNegative reports whether v is an integer of up to 64 bits whose sign is clear.
func (b *Bits) IsNonNegative(v ir.Value) bool {
	t := b.f.TypeOf(v)
	return IsWord(t) && b.Of(v).Zero&SignBit(t.Bits()) != 0
}

func (b *Bits) of(v ir.Value, depth int) Known {
	v = b.f.Resolve(v)
	in := &b.f.Insts[v]
	if in.Op == ir.Const {
		return Known{^in.Bits(), in.Bits()}
	}
	if !IsWord(in.Type) {
		return Known{}
	}
	nothing := Known{Zero: ^ir.LowBits(in.Type.Bits())}
	if in.Op > ir.Phi || depth == 0 {
		return nothing
	}
	for int(v) >= len(b.known) {
		b.known = append(b.known, notAsked)
	}
	if b.known[v] == notAsked {
		// A cycle through a phi meets this.
		b.known[v] = nothing
		k := b.compute(in, depth-1)
		b.known[v] = k
	}
	return b.known[v]
}

func (b *Bits) compute(in *ir.Inst, depth int) Known {
	var k Known
	switch {
	case in.Op.IsBinary():
		k = b.binary(in, depth)
	case in.Op == ir.Select:
		k = b.of(in.B, depth).meet(b.of(in.C, depth))
	case in.Op == ir.Phi && in.ListLen() > 0 && in.ListLen() <= maxPhiInputs:
		k = notAsked
		for _, input := range b.f.List(in) {
			k = k.meet(b.of(input, depth))
		}
	case in.Op == ir.Trunc, in.Op == ir.ZExt:
		k = b.of(in.A, depth)
	case in.Op == ir.SExt:
		from := b.f.TypeOf(in.A).Bits()
		k = b.of(in.A, depth)
		k = Known{uint64(Signed(from, k.Zero)), uint64(Signed(from, k.One))}
	case in.Op == ir.PopCount, in.Op == ir.LeadingZeros, in.Op == ir.TrailingZeros:
		if in.Flags&ir.ZeroIsPoison == 0 {
			k = atMost(uint64(in.Type.Bits()))
		}
	}
	mask := ir.LowBits(in.Type.Bits())
	return Known{k.Zero | ^mask, k.One & mask}
}

func (b *Bits) binary(in *ir.Inst, depth int) Known {
	width := in.Type.Bits()
	x, y := b.of(in.A, depth), b.of(in.B, depth)
	switch in.Op {
	case ir.And:
		return Known{x.Zero | y.Zero, x.One & y.One}
	case ir.Or:
		return Known{x.Zero & y.Zero, x.One | y.One}
	case ir.Xor:
		return Known{x.Zero&y.Zero | x.One&y.One, x.Zero&y.One | x.One&y.Zero}
	case ir.Add:
		return sum(x, y, 0)
	case ir.Sub:
		return sum(x, Known{y.One, y.Zero}, 1)
	case ir.Mul:
		k := Known{Zero: ir.LowBits(x.trailingZeros() + y.trailingZeros())}
		if high, low := bits.Mul64(x.Max(), y.Max()); high == 0 {
			k.Zero |= atMost(low).Zero
		}
		return k
	case ir.Shl, ir.LShr, ir.AShr:
		return shifted(in.Op, width, x, y)
	case ir.UDiv:
		return atMost(x.Max() / max(y.One, 1))
	case ir.URem:
		return atMost(min(x.Max(), y.Max()-1))
	case ir.UMin:
		return atMost(min(x.Max(), y.Max()))
	case ir.SMax:
		k := x.meet(y)
		k.Zero |= (x.Zero | y.Zero) & SignBit(width)
		return k
	case ir.SMin, ir.UMax:
		return x.meet(y)
	}
	return Known{}
}

// sum knows a bit where it knows those of both operands, and the least and the greatest sum carry alike.
func sum(x, y Known, carry uint64) Known {
	greatest, least := x.Max()+y.Max()+carry, x.One+y.One+carry
	knownCarries := ^(greatest ^ x.Zero ^ y.Zero) | (least ^ x.One ^ y.One)
	known := (x.Zero | x.One) & (y.Zero | y.One) & knownCarries
	return Known{^greatest & known, least & known}
}

func shifted(op ir.Op, width int, x, by Known) Known {
	n := by.One
	switch {
	case n >= uint64(width):
		return Known{}
	case !by.IsConstant() && op == ir.Shl:
		return Known{Zero: ir.LowBits(x.trailingZeros())}
	case !by.IsConstant() && (op == ir.LShr || x.Zero&SignBit(width) != 0):
		return atMost(x.Max())
	case !by.IsConstant():
		return Known{}
	case op == ir.Shl:
		return Known{^(x.Max() << n), x.One << n}
	case op == ir.LShr:
		return Known{^(x.Max() >> n), x.One >> n}
	}
	return Known{uint64(Signed(width, x.Zero) >> n), uint64(Signed(width, x.One) >> n)}
}

// SignificantBits is a width that holds an integer of up to 64 bits, as a signed number.
func (b *Bits) SignificantBits(v ir.Value) int { return b.significantBits(v, maxDepth/2) }

func (b *Bits) significantBits(v ir.Value, depth int) int {
	in := &b.f.Insts[b.f.Resolve(v)]
	width := in.Type.Bits()
	k := b.Of(v)
	n := min(width, bits.Len64(k.Max())+1, bits.Len64(^k.One&ir.LowBits(width))+1)
	if depth == 0 {
		return n
	}
	depth--
	switch in.Op {
	case ir.SExt:
		return min(n, b.significantBits(in.A, depth))
	case ir.AShr:
		if by := &b.f.Insts[in.B]; by.Op == ir.Const && by.Bits() < uint64(width) {
			return min(n, max(b.significantBits(in.A, depth)-int(by.Bits()), 1))
		}
	case ir.And, ir.Or, ir.Xor, ir.SMin, ir.SMax:
		return min(n, max(b.significantBits(in.A, depth), b.significantBits(in.B, depth)))
	case ir.Add, ir.Sub:
		return min(n, max(b.significantBits(in.A, depth), b.significantBits(in.B, depth))+1)
	case ir.Select:
		return min(n, max(b.significantBits(in.B, depth), b.significantBits(in.C, depth)))
	}
	return n
}

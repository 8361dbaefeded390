package fold

import (
	"math/big"
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// Signed sign-extends a number of some width.
func Signed(width int, a uint64) int64 { return int64(a<<uint(64-width)) >> uint(64-width) }

// SignBit is the least signed number of a width.
func SignBit(width int) uint64 { return 1 << uint(width-1) }

// Compare evaluates an integer comparison.
func Compare(p ir.Pred, width int, a, b uint64) bool {
	if p.IsSigned() {
		a ^= SignBit(width)
		b ^= SignBit(width)
	}
	return holds(p, a < b, a == b)
}

func holds(p ir.Pred, isLess, isEqual bool) bool {
	switch p.Unsigned() {
	case ir.EQ:
		return isEqual
	case ir.NE:
		return !isEqual
	case ir.UGT:
		return !isLess && !isEqual
	case ir.UGE:
		return !isLess
	case ir.ULT:
		return isLess
	}
	return isLess || isEqual
}

// Binary evaluates an operation on zero-extended integers. It fails for a division that traps. The result may have
// bits above its width.
func Binary(op ir.Op, width int, a, b uint64) (result uint64, ok bool) {
	switch op {
	case ir.Add:
		return a + b, true
	case ir.Sub:
		return a - b, true
	case ir.Mul:
		return a * b, true
	case ir.And:
		return a & b, true
	case ir.Or:
		return a | b, true
	case ir.Xor:
		return a ^ b, true
	case ir.Shl:
		return a << b, true
	case ir.LShr:
		return a >> b, true
	case ir.AShr:
		return uint64(Signed(width, a) >> b), true
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		return divide(op, width, a, b)
	case ir.SMin:
		return uint64(min(Signed(width, a), Signed(width, b))), true
	case ir.SMax:
		return uint64(max(Signed(width, a), Signed(width, b))), true
	case ir.UMin:
		return min(a, b), true
	case ir.UMax:
		return max(a, b), true
	case ir.RotateLeft:
		return funnelLeft(width, a, a, b%uint64(width)), true
	case ir.RotateRight:
		return funnelLeft(width, a, a, uint64(width)-b%uint64(width)), true
	case ir.UAddSat:
		return a + min(b, ir.LowBits(width)-a), true
	case ir.USubSat:
		return a - min(a, b), true
	case ir.SAddSat:
		return saturate(ir.Add, width, a, b), true
	case ir.SSubSat:
		return saturate(ir.Sub, width, a, b), true
	}
	return 0, false
}

func funnelLeft(width int, high, low, by uint64) uint64 { return high<<by | low>>(uint64(width)-by) }

func divide(op ir.Op, width int, a, b uint64) (result uint64, ok bool) {
	x, y := Signed(width, a), Signed(width, b)
	switch {
	case b == 0:
		return 0, false
	case op == ir.UDiv:
		return a / b, true
	case op == ir.URem:
		return a % b, true
	case a == SignBit(width) && y == -1:
		return 0, false
	case op == ir.SDiv:
		return uint64(x / y), true
	}
	return uint64(x % y), true
}

func saturate(op ir.Op, width int, a, b uint64) uint64 {
	if OverflowsSigned(op, width, a, b) {
		return SignBit(width) - boolean(Signed(width, a) >= 0)
	}
	result, _ := Binary(op, width, a, b)
	return result
}

// OverflowsSigned reports whether an Add, Sub or Mul of two numbers wraps as signed.
func OverflowsSigned(op ir.Op, width int, a, b uint64) bool {
	x, y := Signed(width, a), Signed(width, b)
	switch op {
	case ir.Add:
		return (a^(a+b))&(b^(a+b))&SignBit(width) != 0
	case ir.Sub:
		return (a^b)&(a^(a-b))&SignBit(width) != 0
	}
	high, low := bits.Mul64(uint64(x), uint64(y))
	high -= uint64(x>>63&y) + uint64(y>>63&x)
	return int64(high) != int64(low)>>63 || Signed(width, low) != int64(low)
}

func overflowsUnsigned(op ir.Op, width int, a, b uint64) bool {
	switch op {
	case ir.Add:
		return b > ir.LowBits(width)-a
	case ir.Sub:
		return b > a
	}
	high, low := bits.Mul64(a, b)
	return high != 0 || low > ir.LowBits(width)
}

// unary evaluates an operation or a conversion of one integer.
func unary(op ir.Op, width int, a uint64) (result uint64, ok bool) {
	switch op {
	case ir.Trunc, ir.ZExt:
		return a, true
	case ir.SExt:
		return uint64(Signed(width, a)), true
	case ir.Abs:
		return uint64(max(Signed(width, a), -Signed(width, a))), true
	case ir.PopCount:
		return uint64(bits.OnesCount64(a)), true
	case ir.LeadingZeros:
		return uint64(width - bits.Len64(a)), true
	case ir.TrailingZeros:
		return uint64(min(width, bits.TrailingZeros64(a))), true
	case ir.ByteSwap:
		return bits.ReverseBytes64(a) >> uint(64-width), width%8 == 0
	case ir.BitReverse:
		return bits.Reverse64(a) >> uint(64-width), true
	}
	return 0, false
}

// maxWideBits bounds the integers that are folded, and so the time for one.
const maxWideBits = 512

// wide evaluates an operation whose operands or result are integers of over 64 bits.
func wide(f *edit.Func, in ir.Inst) ir.Value {
	from := f.TypeOf(in.A)
	if !from.IsInt() || !in.Type.IsInt() || max(from.Bits(), in.Type.Bits()) > maxWideBits {
		return 0
	}
	isSigned := false
	switch in.Op {
	case ir.SDiv, ir.SRem, ir.AShr, ir.SExt, ir.SMin, ir.SMax, ir.Abs:
		isSigned = true
	case ir.ICmp:
		isSigned = in.Pred().IsSigned()
	}
	a, b := bigValue(f, in.A, isSigned), new(big.Int)
	if in.B != 0 {
		b = bigValue(f, in.B, isSigned)
	}
	if a == nil || b == nil || !evaluateWide(&in, a, b) {
		return 0
	}
	one := big.NewInt(1)
	a.Mod(a, one.Lsh(one, uint(in.Type.Bits())))
	image := a.FillBytes(make([]byte, in.Type.Bytes()))
	slices.Reverse(image)
	return FromImage(f, in.Type, image)
}

// bigValue is the number that a constant stands for, or nil if it is an address.
func bigValue(f *edit.Func, v ir.Value, isSigned bool) *big.Int {
	image, ok := AppendImage(nil, f, v)
	if !ok {
		return nil
	}
	slices.Reverse(image)
	n := new(big.Int).SetBytes(image)
	if width := f.TypeOf(v).Bits(); isSigned && n.Bit(width-1) != 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(width)))
	}
	return n
}

// evaluateWide leaves the result in a.
func evaluateWide(in *ir.Inst, a, b *big.Int) (ok bool) {
	isDivision := in.Op >= ir.UDiv && in.Op <= ir.SRem
	if isDivision && b.Sign() == 0 {
		return false
	}
	by := uint(min(b.Uint64(), maxWideBits))
	switch in.Op {
	case ir.Trunc, ir.ZExt, ir.SExt:
	case ir.Add:
		a.Add(a, b)
	case ir.Sub:
		a.Sub(a, b)
	case ir.Mul:
		a.Mul(a, b)
	case ir.UDiv, ir.SDiv:
		a.Quo(a, b)
	case ir.URem, ir.SRem:
		a.Rem(a, b)
	case ir.Shl:
		a.Lsh(a, by)
	case ir.LShr, ir.AShr:
		a.Rsh(a, by)
	case ir.And:
		a.And(a, b)
	case ir.Or:
		a.Or(a, b)
	case ir.Xor:
		a.Xor(a, b)
	case ir.Abs:
		a.Abs(a)
	case ir.SMin, ir.UMin, ir.SMax, ir.UMax:
		if isMin := in.Op == ir.SMin || in.Op == ir.UMin; isMin == (b.Cmp(a) < 0) {
			a.Set(b)
		}
	case ir.ICmp:
		a.SetUint64(boolean(holds(in.Pred(), a.Cmp(b) < 0, a.Cmp(b) == 0)))
	default:
		return false
	}
	return true
}

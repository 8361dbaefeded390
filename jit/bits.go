package jit

import "example.com/sz/internal/jit/code"

// And is x & y, on integers or bools.
func (f *Function) And(x, y Value) Value { return f.binary(conjunction, x, y) }

// Or is x | y.
func (f *Function) Or(x, y Value) Value { return f.binary(disjunction, x, y) }

// Xor is x ^ y.
func (f *Function) Xor(x, y Value) Value { return f.binary(exclusiveOr, x, y) }

// Not is ^x for an integer, and !x for a bool.
func (f *Function) Not(x Value) Value {
	if !f.use(x) {
		return Value{}
	}
	return f.Xor(x, f.constant(x.typ, x.typ.LaneMask()))
}

// Shl is x << count, with the count taken modulo the width of x, as processors do. The count may have any integer
// type. For a vector it is a scalar, or has as many lanes.
func (f *Function) Shl(x, count Value) Value { return f.shift(onIntegers.with(code.Shl), x, count) }

// Shr is x >> count, which keeps the sign of a signed x. The count is as for [Function.Shl].
func (f *Function) Shr(x, count Value) Value {
	return f.shift(onSigned.with(code.AShr)|onUnsigned.with(code.LShr), x, count)
}

// RotateLeft rotates the bits of x, to the right if the count is negative. The count is as for [Function.Shl].
func (f *Function) RotateLeft(x, count Value) Value {
	count = f.shiftCount(x, count)
	return f.ternary(onIntegers.with(code.FunnelLeft), x, x, count)
}

func (f *Function) shift(o operation, x, count Value) Value {
	count = f.shiftCount(x, count)
	if count.f == nil {
		return Value{}
	}
	return f.apply(o, x, count.id, 0)
}

// shiftCount gives a count the type of x, and brings it below the width.
func (f *Function) shiftCount(x, count Value) Value {
	switch {
	case !f.isNearPair(x, count) && (!f.use(x) || !f.use(count)):
		return Value{}
	case !x.typ.IsInteger():
		return f.unfit(x)
	case !count.typ.IsInteger() || count.typ.IsVector() && count.typ.Lanes() != x.typ.Lanes():
		return f.fail("a count of the type %v does not fit the type %v", count.typ, x.typ)
	}
	limit := uint64(x.typ.Bits() - 1)
	if bits, isKnown := f.constantBits(count); isKnown {
		return f.constant(x.typ, bits&limit)
	}
	count = f.Convert(count, x.Type().Element())
	count = f.And(count, f.constant(count.typ, limit))
	if count.typ != x.typ {
		return f.Splat(count, x.typ.Lanes())
	}
	return count
}

// OnesCount is the number of bits that are set in an integer. Like the next two, it has the type of x.
func (f *Function) OnesCount(x Value) Value { return f.unary(onIntegers.with(code.PopCount), x) }

// LeadingZeros is the number of clear bits above the highest that is set, and for zero the width.
func (f *Function) LeadingZeros(x Value) Value { return f.unary(onIntegers.with(code.LeadingZeros), x) }

// TrailingZeros is the number of clear bits below the lowest that is set, and for zero the width.
func (f *Function) TrailingZeros(x Value) Value {
	return f.unary(onIntegers.with(code.TrailingZeros), x)
}

// ReverseBits is an integer with its bits in the opposite order.
func (f *Function) ReverseBits(x Value) Value { return f.unary(onIntegers.with(code.BitReverse), x) }

// ReverseBytes is an integer with its bytes in the opposite order.
func (f *Function) ReverseBytes(x Value) Value {
	if x.typ.Bits() == 8 && f.use(x) {
		return x
	}
	return f.unary(onIntegers.with(code.ByteSwap), x)
}

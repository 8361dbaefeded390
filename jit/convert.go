package jit

import (
	"math"

	"example.com/sz/internal/jit/code"
)

// target checks a conversion's operand, and gives its type the operand's lanes.
func (f *Function) target(x Value, t Type) (to code.Type, ok bool) {
	if !f.use(x) || !f.isType(t) {
		return 0, false
	}
	to = x.typ.With(t.code().Element())
	if !to.IsValue() || t.code().IsVector() && t.code() != to {
		f.cannotConvert(x, t.code())
		return 0, false
	}
	return to, true
}

func (f *Function) cannotConvert(x Value, to code.Type) Value {
	return f.fail("it cannot convert %v to %v", x.typ, to)
}

// Convert is Go's conversion of a number to another type. It also turns a Bool into 0 or 1. For a vector, t is the type
// of the result or of its lanes.
//
// As in Go, the result is not specified if a float does not fit an integer type. See [Function.ConvertSat].
func (f *Function) Convert(x Value, t Type) Value {
	to, ok := f.target(x, t)
	if !ok {
		return Value{}
	}
	from := x.typ
	var o operation
	switch {
	case from == to || from.IsInteger() && to.IsInteger() && from.Bits() == to.Bits():
		x.typ = to
		return x
	case to.IsFloat() && to.Bits() > from.Bits():
		o = onSigned.with(code.SIToFP) | (onUnsigned | onBools).with(code.UIToFP) | onFloats.with(code.FPExt)
	case to.IsFloat():
		o = onSigned.with(code.SIToFP) | onUnsigned.with(code.UIToFP) | onFloats.with(code.FPTrunc)
	case from.IsFloat() && to.IsSigned():
		o = onFloats.with(code.FPToSI)
	case from.IsFloat() && to.IsInteger():
		o = onFloats.with(code.FPToUI)
	case to.IsInteger() && to.Bits() > from.Bits():
		o = onSigned.with(code.SExt) | onUnsigned.with(code.ZExt) | onBools.with(code.ZExt)
	case to.IsInteger():
		o = onIntegers.with(code.Trunc)
	}
	if o.on(from) == code.Nop {
		return f.cannotConvert(x, to)
	}
	return f.emit(o.on(from), to, x.id, 0, 0)
}

// limits is the bits of the least and the greatest value of an integer type, extended to 64.
func limits(t code.Type) (least int64, greatest uint64) {
	if t.IsSigned() {
		return -1 << (t.Bits() - 1), t.LaneMask() >> 1
	}
	return 0, t.LaneMask()
}

// ConvertSat is like [Function.Convert] to an integer type, but a number that does not fit gives the nearest that
// does, and a NaN gives zero.
func (f *Function) ConvertSat(x Value, t Type) Value {
	to, ok := f.target(x, t)
	if !ok {
		return Value{}
	}
	from := x.typ
	if !to.IsInteger() || !from.IsInteger() && !from.IsFloat() {
		return f.cannotConvert(x, to)
	}
	least, greatest := limits(to)
	if from.IsFloat() {
		// Both bounds are powers of two or zero, and so exact.
		isLow := f.Le(x, f.Float(x.Type(), float64(least)))
		isHigh := f.Ge(x, f.Float(x.Type(), math.Ldexp(float64(greatest>>1+1), 1)))
		result := f.Select(isLow, f.constant(to, uint64(least)), f.Convert(x, t))
		result = f.Select(isHigh, f.constant(to, greatest), result)
		return f.Select(f.Compare(x, Unordered, x), f.constant(to, 0), result)
	}
	ownLeast, ownGreatest := limits(from)
	if ownLeast < least {
		x = f.Max(x, f.constant(from, uint64(least)))
	}
	if ownGreatest > greatest {
		x = f.Min(x, f.constant(from, greatest))
	}
	return f.Convert(x, t)
}

// Bitcast reads the bits of x as another type of the same size: a number or a vector of numbers. It also converts
// between a Pointer and an Int64 or a Uint64.
func (f *Function) Bitcast(x Value, t Type) Value {
	if !f.use(x) || !f.isType(t) {
		return Value{}
	}
	from, to := x.typ, t.code()
	isWord := func(t code.Type) bool { return t == code.Int64 || t == code.Uint64 }
	isNumber := func(t code.Type) bool { return t.IsInteger() || t.IsFloat() }
	switch {
	case from == to:
		return x
	case from == code.Pointer && isWord(to):
		return f.emit(code.PtrToInt, to, x.id, 0, 0)
	case isWord(from) && to == code.Pointer:
		return f.emit(code.IntToPtr, to, x.id, 0, 0)
	case !isNumber(from) || !isNumber(to) || from.Size() != to.Size():
		return f.cannotConvert(x, to)
	case from.IsInteger() && to.IsInteger() && from.Lanes() == to.Lanes():
		return f.Convert(x, t)
	}
	return f.emit(code.Bitcast, to, x.id, 0, 0)
}

// Mask is an integer with all bits set where the condition is true, and zero elsewhere. t is as for [Function.Convert].
func (f *Function) Mask(condition Value, t Type) Value {
	to, ok := f.target(condition, t)
	if !ok {
		return Value{}
	}
	if condition.typ.Element() != code.Bool || !to.IsInteger() {
		return f.cannotConvert(condition, to)
	}
	return f.emit(code.SExt, to, condition.id, 0, 0)
}

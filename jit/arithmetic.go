package jit

import "example.com/sz/internal/jit/code"

// An operation has a byte with the instruction for each family of types. It does not apply to one that has none.
type operation uint32

// The product of an instruction and some families is the operation that has it for those.
const (
	onSigned operation = 1 << (8 * iota)
	onUnsigned
	onFloats
	onBools

	onIntegers = onSigned | onUnsigned
	onBits     = onIntegers | onBools
)

// The operations that the typed layer shares.
const (
	sum         = operation(code.Add)*onIntegers | operation(code.FAdd)*onFloats
	difference  = operation(code.Sub)*onIntegers | operation(code.FSub)*onFloats
	product     = operation(code.Mul)*onIntegers | operation(code.FMul)*onFloats
	conjunction = operation(code.And) * onBits
	disjunction = operation(code.Or) * onBits
	exclusiveOr = operation(code.Xor) * onBits
)

// with is that product.
func (o operation) with(op code.Op) operation { return operation(op) * o }

// familyShifts has, for each element type, where its byte is in an operation. That of a pointer is past the end.
var familyShifts = [1 << 8]uint8{
	code.Int8: 0, code.Int16: 0, code.Int32: 0, code.Int64: 0,
	code.Uint8: 8, code.Uint16: 8, code.Uint32: 8, code.Uint64: 8,
	code.Float32: 16, code.Float64: 16, code.Bool: 24, code.Pointer: 32,
}

func (o operation) on(t code.Type) code.Op {
	return code.Op(uint64(o) >> (familyShifts[t.Element()] % 64))
}

// apply adds an operation whose operands have been checked, and have the type of the result.
func (f *Function) apply(o operation, x Value, y, z code.Value) Value {
	op := o.on(x.typ)
	if op == code.Nop {
		return f.unfit(x)
	}
	return f.emit(op, x.typ, x.id, y, z)
}

func (f *Function) unary(o operation, x Value) Value {
	if !f.use(x) {
		return Value{}
	}
	return f.apply(o, x, 0, 0)
}

func (f *Function) binary(o operation, x, y Value) Value {
	if op := o.on(x.typ); f.isNearPair(x, y) && op != code.Nop && f.draft.HasRoom() {
		return f.defined(f.draft.Put(op, 0, x.typ, x.id, y.id, 0), x.typ)
	}
	if !f.usePair(x, y) {
		return Value{}
	}
	return f.apply(o, x, y.id, 0)
}

func (f *Function) ternary(o operation, x, y, z Value) Value {
	if !f.usePair(x, y) || !f.usePair(x, z) {
		return Value{}
	}
	return f.apply(o, x, y.id, z.id)
}

// Add is x + y. Integers wrap around, here and in all that follows.
func (f *Function) Add(x, y Value) Value { return f.binary(sum, x, y) }

// Sub is x - y.
func (f *Function) Sub(x, y Value) Value { return f.binary(difference, x, y) }

// Mul is x * y.
func (f *Function) Mul(x, y Value) Value { return f.binary(product, x, y) }

// Div is x / y as in Go, except that an integer divided by zero is zero.
func (f *Function) Div(x, y Value) Value {
	return f.divide(onSigned.with(code.SDiv)|onUnsigned.with(code.UDiv)|onFloats.with(code.FDiv), x, y)
}

// Rem is x % y as in Go, except that x % 0 is x. For floats it is [math.Mod].
func (f *Function) Rem(x, y Value) Value {
	return f.divide(onSigned.with(code.SRem)|onUnsigned.with(code.URem)|onFloats.with(code.FRem), x, y)
}

// divide keeps the divisors that may trap, 0 and -1, from the instruction. For both, the quotient is x*y.
func (f *Function) divide(o operation, x, y Value) Value {
	if !f.usePair(x, y) {
		return Value{}
	}
	t := x.typ
	divisor, isKnown := f.constantBits(y)
	if !t.IsInteger() || isKnown && divisor != 0 && divisor != t.LaneMask() {
		return f.apply(o, x, y.id, 0)
	}
	zero, one := f.constant(t, 0), f.constant(t, 1)
	var mayTrap Value
	if t.IsSigned() {
		mayTrap = f.compare(code.ICmp, code.ULE, f.Add(y, one), one)
	} else {
		mayTrap = f.Eq(y, zero)
	}
	result := f.apply(o, x, f.Select(mayTrap, one, y).id, 0)
	if o.on(code.Int64) == code.SRem {
		return f.Select(f.Eq(y, zero), x, result)
	}
	return f.Select(mayTrap, f.Mul(x, y), result)
}

// Neg is -x.
func (f *Function) Neg(x Value) Value {
	switch {
	case !x.typ.IsInteger():
		return f.unary(onFloats.with(code.FNeg), x)
	case !f.use(x):
		return Value{}
	}
	return f.Sub(f.constant(x.typ, 0), x)
}

// Abs is the magnitude of a signed integer or a float. That of the least integer is itself.
func (f *Function) Abs(x Value) Value {
	return f.unary(onSigned.with(code.Abs)|onFloats.with(code.FAbs), x)
}

// Min is x if x < y, and otherwise y. So it is y if either is a NaN. Unlike [Function.Minimum], it is fast everywhere.
func (f *Function) Min(x, y Value) Value {
	if x.typ.IsFloat() {
		return f.Select(f.Lt(x, y), x, y)
	}
	return f.binary(onSigned.with(code.SMin)|onUnsigned.with(code.UMin), x, y)
}

// Max is x if x > y, and otherwise y.
func (f *Function) Max(x, y Value) Value {
	if x.typ.IsFloat() {
		return f.Select(f.Gt(x, y), x, y)
	}
	return f.binary(onSigned.with(code.SMax)|onUnsigned.with(code.UMax), x, y)
}

// Minimum is Go's min(x, y): a NaN if either is one, and -0 is less than 0.
func (f *Function) Minimum(x, y Value) Value {
	return f.binary(onSigned.with(code.SMin)|onUnsigned.with(code.UMin)|onFloats.with(code.Minimum), x, y)
}

// Maximum is Go's max(x, y).
func (f *Function) Maximum(x, y Value) Value {
	return f.binary(onSigned.with(code.SMax)|onUnsigned.with(code.UMax)|onFloats.with(code.Maximum), x, y)
}

// AddSat is the sum of two integers, or the nearest that their type can hold.
func (f *Function) AddSat(x, y Value) Value {
	return f.binary(onSigned.with(code.SAddSat)|onUnsigned.with(code.UAddSat), x, y)
}

// SubSat is the difference of two integers, or the nearest that their type can hold.
func (f *Function) SubSat(x, y Value) Value {
	return f.binary(onSigned.with(code.SSubSat)|onUnsigned.with(code.USubSat), x, y)
}

// MulHigh is the upper half of the full product of two integers.
func (f *Function) MulHigh(x, y Value) Value {
	return f.binary(onSigned.with(code.SMulHigh)|onUnsigned.with(code.UMulHigh), x, y)
}

// Sqrt is the square root of a float.
func (f *Function) Sqrt(x Value) Value { return f.unary(onFloats.with(code.Sqrt), x) }

// FMA is x*y + z on floats, rounded only once. It is slow on a host that has no instruction for it.
func (f *Function) FMA(x, y, z Value) Value { return f.ternary(onFloats.with(code.FMA), x, y, z) }

// MulAdd is x*y + z on floats, rounded once or twice, whichever is faster.
func (f *Function) MulAdd(x, y, z Value) Value { return f.ternary(onFloats.with(code.MulAdd), x, y, z) }

// CopySign is the float with the magnitude of x and the sign of another.
func (f *Function) CopySign(x, sign Value) Value {
	return f.binary(onFloats.with(code.CopySign), x, sign)
}

// Floor rounds a float down to a whole number.
func (f *Function) Floor(x Value) Value { return f.unary(onFloats.with(code.Floor), x) }

// Ceil rounds a float up.
func (f *Function) Ceil(x Value) Value { return f.unary(onFloats.with(code.Ceil), x) }

// Trunc rounds a float towards zero.
func (f *Function) Trunc(x Value) Value { return f.unary(onFloats.with(code.RoundToZero), x) }

// Round rounds a float to the nearest whole number, and a tie away from zero.
func (f *Function) Round(x Value) Value { return f.unary(onFloats.with(code.Round), x) }

// RoundToEven rounds a float to the nearest whole number, and a tie to the even one.
func (f *Function) RoundToEven(x Value) Value { return f.unary(onFloats.with(code.RoundEven), x) }

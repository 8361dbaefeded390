package jit

import "example.com/sz/internal/jit/code"

// An operation has the instruction for each family of types. It does not apply to one that has none.
type operation struct{ signed, unsigned, float, boolean code.Op }

func onIntegers(op code.Op) operation { return operation{signed: op, unsigned: op} }

func onFloats(op code.Op) operation { return operation{float: op} }

func onBits(op code.Op) operation { return operation{signed: op, unsigned: op, boolean: op} }

func (o operation) on(t code.Type) code.Op {
	switch {
	case t.IsSigned():
		return o.signed
	case t.IsInteger():
		return o.unsigned
	case t.IsFloat():
		return o.float
	case t == code.Pointer:
		return code.Nop
	}
	return o.boolean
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
	op := o.on(x.typ)
	switch isUsual := f.isNear(x) && f.isNear(y) && x.typ == y.typ; {
	case !isUsual && !f.usePair(x, y):
		return Value{}
	case op == code.Nop:
		return f.unfit(x)
	}
	return f.defined(f.draft.Add(op, 0, x.typ, x.id, y.id, 0), x.typ)
}

func (f *Function) ternary(o operation, x, y, z Value) Value {
	if !f.usePair(x, y) || !f.usePair(x, z) {
		return Value{}
	}
	return f.apply(o, x, y.id, z.id)
}

// Add is x + y. Integers wrap around, here and in all that follows.
func (f *Function) Add(x, y Value) Value {
	return f.binary(operation{signed: code.Add, unsigned: code.Add, float: code.FAdd}, x, y)
}

// Sub is x - y.
func (f *Function) Sub(x, y Value) Value {
	return f.binary(operation{signed: code.Sub, unsigned: code.Sub, float: code.FSub}, x, y)
}

// Mul is x * y.
func (f *Function) Mul(x, y Value) Value {
	return f.binary(operation{signed: code.Mul, unsigned: code.Mul, float: code.FMul}, x, y)
}

// Div is x / y as in Go, except that an integer divided by zero is zero.
func (f *Function) Div(x, y Value) Value {
	return f.divide(operation{signed: code.SDiv, unsigned: code.UDiv, float: code.FDiv}, x, y)
}

// Rem is x % y as in Go, except that x % 0 is x. For floats it is [math.Mod].
func (f *Function) Rem(x, y Value) Value {
	return f.divide(operation{signed: code.SRem, unsigned: code.URem, float: code.FRem}, x, y)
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
	if o.signed == code.SRem {
		return f.Select(f.Eq(y, zero), x, result)
	}
	return f.Select(mayTrap, f.Mul(x, y), result)
}

// Neg is -x.
func (f *Function) Neg(x Value) Value {
	switch {
	case !x.typ.IsInteger():
		return f.unary(onFloats(code.FNeg), x)
	case !f.use(x):
		return Value{}
	}
	return f.Sub(f.constant(x.typ, 0), x)
}

// Abs is the magnitude of a signed integer or a float. That of the least integer is itself.
func (f *Function) Abs(x Value) Value {
	return f.unary(operation{signed: code.Abs, float: code.FAbs}, x)
}

// Min is x if x < y, and otherwise y. So it is y if either is a NaN. Unlike [Function.Minimum], it is fast everywhere.
func (f *Function) Min(x, y Value) Value {
	if x.typ.IsFloat() {
		return f.Select(f.Lt(x, y), x, y)
	}
	return f.binary(operation{signed: code.SMin, unsigned: code.UMin}, x, y)
}

// Max is x if x > y, and otherwise y.
func (f *Function) Max(x, y Value) Value {
	if x.typ.IsFloat() {
		return f.Select(f.Gt(x, y), x, y)
	}
	return f.binary(operation{signed: code.SMax, unsigned: code.UMax}, x, y)
}

// Minimum is Go's min(x, y): a NaN if either is one, and -0 is less than 0.
func (f *Function) Minimum(x, y Value) Value {
	return f.binary(operation{signed: code.SMin, unsigned: code.UMin, float: code.Minimum}, x, y)
}

// Maximum is Go's max(x, y).
func (f *Function) Maximum(x, y Value) Value {
	return f.binary(operation{signed: code.SMax, unsigned: code.UMax, float: code.Maximum}, x, y)
}

// AddSat is the sum of two integers, or the nearest that their type can hold.
func (f *Function) AddSat(x, y Value) Value {
	return f.binary(operation{signed: code.SAddSat, unsigned: code.UAddSat}, x, y)
}

// SubSat is the difference of two integers, or the nearest that their type can hold.
func (f *Function) SubSat(x, y Value) Value {
	return f.binary(operation{signed: code.SSubSat, unsigned: code.USubSat}, x, y)
}

// MulHigh is the upper half of the full product of two integers.
func (f *Function) MulHigh(x, y Value) Value {
	return f.binary(operation{signed: code.SMulHigh, unsigned: code.UMulHigh}, x, y)
}

// Sqrt is the square root of a float.
func (f *Function) Sqrt(x Value) Value { return f.unary(onFloats(code.Sqrt), x) }

// FMA is x*y + z on floats, rounded only once. It is slow on a host that has no instruction for it.
func (f *Function) FMA(x, y, z Value) Value { return f.ternary(onFloats(code.FMA), x, y, z) }

// MulAdd is x*y + z on floats, rounded once or twice, whichever is faster.
func (f *Function) MulAdd(x, y, z Value) Value { return f.ternary(onFloats(code.MulAdd), x, y, z) }

// CopySign is the float with the magnitude of x and the sign of another.
func (f *Function) CopySign(x, sign Value) Value { return f.binary(onFloats(code.CopySign), x, sign) }

// Floor rounds a float down to a whole number.
func (f *Function) Floor(x Value) Value { return f.unary(onFloats(code.Floor), x) }

// Ceil rounds a float up.
func (f *Function) Ceil(x Value) Value { return f.unary(onFloats(code.Ceil), x) }

// Trunc rounds a float towards zero.
func (f *Function) Trunc(x Value) Value { return f.unary(onFloats(code.RoundToZero), x) }

// Round rounds a float to the nearest whole number, and a tie away from zero.
func (f *Function) Round(x Value) Value { return f.unary(onFloats(code.Round), x) }

// RoundToEven rounds a float to the nearest whole number, and a tie to the even one.
func (f *Function) RoundToEven(x Value) Value { return f.unary(onFloats(code.RoundEven), x) }

package spmd

import "math"

// Unary returns op of x.
func (b *Builder) Unary(op Op, x Value) Value {
	t := Float
	if op == FloatToInt || op == FloatToUint || op == Bitcast && b.TypeOf(x) == Float {
		t = Int
	}
	if bits, ok := b.Bits(x); ok {
		if result, ok := foldUnary(op, bits); ok {
			return b.Constant(t, result)
		}
	}
	if in := &b.f.insts[x]; in.op == op && (op == Neg || op == Bitcast) {
		return in.a
	}
	return b.pure(inst{op: op, typ: t, a: x})
}

// Binary returns op of x and y. An integer division cannot trap: as in Skia, dividing by zero is dividing by -1, or if
// it is unsigned by the largest number, and the most negative number divided by -1 is itself.
func (b *Builder) Binary(op Op, x, y Value) Value {
	switch {
	case op == Shl || op == Shr || op == UShr:
		y = b.binary(And, y, b.Int(31))
	case op == UDiv || op == URem:
		y = b.Select(b.binary(Equal, y, b.Int(0)), b.Int(-1), y)
	case op == Rem:
		return b.Sub(x, b.Mul(b.Div(x, y), y))
	case op == Div && b.TypeOf(x) == Int:
		negates := b.binary(ULessEqual, b.Add(y, b.Int(1)), b.Int(1))
		return b.Select(negates, b.Sub(b.Int(0), x), b.binary(Div, x, b.Select(negates, b.Int(1), y)))
	}
	return b.binary(op, x, y)
}

func (b *Builder) binary(op Op, x, y Value) Value {
	operands := b.TypeOf(x)
	t := operands
	if op >= Equal {
		t = Bool
	}
	xBits, xKnown := b.Bits(x)
	yBits, yKnown := b.Bits(y)
	switch {
	case xKnown && yKnown && operands == Float:
		return b.Constant(t, foldFloats(op, math.Float32frombits(xBits), math.Float32frombits(yBits)))
	case xKnown && yKnown:
		return b.Constant(t, foldInts(op, xBits, yBits))
	case op.commutes() && (xKnown || !yKnown && x > y):
		return b.binary(op, y, x)
	case operands == Bool && op == NotEqual:
		return b.binary(Xor, x, y)
	case operands == Bool && op == Equal:
		return b.Not(b.binary(Xor, x, y))
	case yKnown:
		if v := b.withConstant(op, x, y); v != 0 {
			return v
		}
	}
	return b.pure(inst{op: op, typ: t, a: x, b: y})
}

func (op Op) commutes() bool {
	return op == Add || op == Mul || op == And || op == Or || op == Xor || op == Equal || op == NotEqual
}

// withConstant simplifies an operation whose second operand is constant, or returns zero. Of the rules for Floats, only
// that for adding zero is not exact: it keeps the sign of -0.
func (b *Builder) withConstant(op Op, x, y Value) Value {
	in := b.f.insts[x]
	bits, _ := b.Bits(y)
	isOne := bits == 1
	if in.typ == Float {
		isOne = math.Float32frombits(bits) == 1
	}
	isAllOnes := bits == math.MaxUint32 || in.typ == Bool && isOne
	switch {
	case bits == 0 && (op == Add || op == Sub || op == Or || op == Xor || op == Shl || op == Shr || op == UShr):
		return x
	case isOne && (op == Mul || op == Div || op == UDiv), isAllOnes && op == And:
		return x
	case bits == 0 && (op == And || op == Mul && in.typ == Int), isAllOnes && op == Or:
		return y
	case op == Xor && in.op == Xor && in.b == y:
		return in.a
	case op == Div && in.typ == Float && hasExactInverse(bits):
		return b.Mul(x, b.Float(1/math.Float32frombits(bits)))
	}
	return 0
}

// hasExactInverse reports whether a float is a power of two whose inverse is normal.
func hasExactInverse(bits uint32) bool {
	exponent := bits >> 23 & 0xff
	return bits<<9 == 0 && exponent > 0 && exponent < 254
}

// Add returns x + y.
func (b *Builder) Add(x, y Value) Value { return b.Binary(Add, x, y) }

// Sub returns x - y.
func (b *Builder) Sub(x, y Value) Value { return b.Binary(Sub, x, y) }

// Mul returns x * y.
func (b *Builder) Mul(x, y Value) Value { return b.Binary(Mul, x, y) }

// Div returns x / y.
func (b *Builder) Div(x, y Value) Value { return b.Binary(Div, x, y) }

// Min returns the lesser of x and y, or y if either is a NaN.
func (b *Builder) Min(x, y Value) Value { return b.Binary(Min, x, y) }

// Max returns the greater of x and y, or y if either is a NaN.
func (b *Builder) Max(x, y Value) Value { return b.Binary(Max, x, y) }

// Less returns x < y.
func (b *Builder) Less(x, y Value) Value { return b.Binary(Less, x, y) }

// Equal returns x == y.
func (b *Builder) Equal(x, y Value) Value { return b.Binary(Equal, x, y) }

// Not returns the opposite of a Bool.
func (b *Builder) Not(x Value) Value { return b.Binary(Xor, x, b.Bool(true)) }

// MulAdd returns x*y + z, which is rounded only once on a processor that can do so.
func (b *Builder) MulAdd(x, y, z Value) Value {
	return b.pure(inst{op: opMulAdd, typ: Float, a: x, b: y, c: z})
}

// Select returns cond ? x : y.
func (b *Builder) Select(cond, x, y Value) Value {
	test := b.f.insts[cond]
	t := b.TypeOf(x)
	switch {
	case x == y || test.op == opConstant && test.imm != 0:
		return x
	case test.op == opConstant:
		return y
	case test.op == Xor && test.b == b.Bool(true):
		return b.Select(test.a, y, x)
	case t == Bool && (y == cond || y == b.Bool(false)):
		return b.Binary(And, cond, x)
	case t == Bool && (x == cond || x == b.Bool(true)):
		return b.Binary(Or, cond, y)
	}
	return b.pure(inst{op: opSelect, typ: t, a: cond, b: x, c: y})
}

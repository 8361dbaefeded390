package optimise_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file has the generator's expressions.

func (g *generator) choose(condition, then, otherwise ir.Value) ir.Value {
	return g.f.Emit(ir.Inst{Op: ir.Select, Type: g.f.TypeOf(then), A: condition, B: then, C: otherwise})
}

func (g *generator) resize(v ir.Value, t ir.Type) ir.Value {
	switch from := g.f.TypeOf(v); {
	case from == t:
		return v
	case from > t:
		return g.emit(ir.Trunc, t, v, 0)
	}
	return g.emit(pick(g, ir.ZExt, ir.SExt), t, v, 0)
}

// interesting is a number near a boundary of some width.
func interesting(rng *rand.Rand) uint64 {
	power := uint64(1) << [...]int{0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 63}[rng.IntN(12)]
	return [...]uint64{0, 1, power, power, power - 1, -power, power + 1, ^power, rng.Uint64()}[rng.IntN(9)]
}

func (g *generator) constant(t ir.Type) ir.Value { return g.f.NewConst(t, interesting(g.Rand)) }

func (g *generator) leaf(t ir.Type) ir.Value {
	if g.IntN(4) == 0 {
		return g.constant(t)
	}
	// The rules are about operands that are the same, so the latest values are the likeliest.
	for i := len(g.values) - 1; i >= 0 && g.IntN(8) != 0; i-- {
		if g.f.TypeOf(g.values[i]) == t && g.IntN(2) == 0 {
			return g.values[i]
		}
	}
	v := g.resize(pick(g, g.values...), t)
	g.values = append(g.values, v)
	return v
}

func (g *generator) expression(t ir.Type, depth int) ir.Value {
	if depth <= 0 || g.IntN(8) == 0 {
		return g.leaf(t)
	}
	v := g.operation(t, depth-1)
	if g.IntN(4) == 0 {
		g.values = append(g.values, v)
	}
	return v
}

func (g *generator) operation(t ir.Type, depth int) ir.Value {
	choice := g.IntN(20)
	if len(g.f.Blocks) > 1 && choice%2 == 0 {
		choice = 19
	}
	switch {
	case choice < 9:
		return g.binary(t, depth)
	case choice < 12:
		return g.resize(g.expression(pick(g, integerTypes...), depth), t)
	case choice < 14 || t == ir.I1 && choice < 18:
		return g.resize(g.comparison(depth), t)
	case choice < 15:
		return g.choose(g.expression(ir.I1, depth), g.expression(t, depth-1), g.expression(t, depth-1))
	case choice < 16:
		op := pick(g, ir.Abs, ir.PopCount, ir.LeadingZeros, ir.TrailingZeros, ir.BitReverse)
		return g.emit(op, t, g.expression(t, depth), 0)
	case choice < 18:
		return g.resize(g.idiom(pick(g, byteTypes...)), t)
	case choice < 19 || g.IntN(3) == 0:
		v := pick(g, g.variables...)
		return g.resize(g.emit(ir.Load, v.t, v.slot, 0), t)
	}
	load := g.emit(ir.Load, pick(g, byteTypes...), g.address(), 0)
	g.f.Insts[load].Flags = pick(g, 0, 0, 0, 0, 0, 0, 0, ir.Volatile)
	return g.resize(load, t)
}

func (g *generator) binary(t ir.Type, depth int) ir.Value {
	op := pick(g, ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor, ir.Mul, ir.Shl, ir.LShr, ir.AShr, ir.Add+ir.Op(g.IntN(21)))
	a, b := g.expression(t, depth), g.constant(t)
	switch isShift := op >= ir.Shl && op <= ir.AShr; {
	case op >= ir.UDiv && op <= ir.SRem:
		if t == ir.I1 {
			return a
		}
		odd := g.withConstant(ir.Or, g.withConstant(ir.And, g.leaf(t), 7), 1)
		b = pick(g, g.f.NewConst(t, pick[uint64](g, 1, 2, 3, 4, 8)), odd)
	case isShift:
		b = g.f.NewConst(t, uint64(pick(g, 1, 2, 8, 16, 24, t.Bits()-1)%t.Bits()))
		if g.IntN(4) == 0 {
			b = g.withConstant(ir.And, g.leaf(t), min(3, t.Bits()-1))
		}
	case g.IntN(5) == 0:
		a, b = b, a
	case g.IntN(2) == 0:
		b = g.expression(t, depth)
	}
	v := g.emit(op, t, a, b)
	if (op <= ir.Mul || op == ir.Shl) && g.IntN(12) == 0 && len(g.f.Blocks) == 1 {
		g.withoutWrap(v)
	}
	return v
}

func (g *generator) compare(a, b ir.Value) ir.Value {
	v := g.f.Emit(ir.MakeCompare(ir.ICmp, ir.EQ+ir.Pred(pick(g, g.IntN(2), g.IntN(10))), ir.I1, a, b))
	g.values = append(g.values, v)
	return v
}

func (g *generator) comparison(depth int) ir.Value {
	// A test of what has been tested may be implied.
	for _, v := range slices.Backward(g.values) {
		if in := g.f.Insts[v]; in.Op == ir.ICmp && g.IntN(8) == 0 {
			return g.compare(in.A, pick(g, in.B, in.B, g.constant(g.f.TypeOf(in.A))))
		}
	}
	t := pick(g, integerTypes...)
	switch g.IntN(8) {
	case 0:
		t = pick(g, ir.F32, ir.F64)
		return g.f.Emit(ir.MakeCompare(ir.FCmp, ir.Pred(g.IntN(16)), ir.I1, g.float(t, depth), g.float(t, depth)))
	case 1:
		x := g.leaf(t)
		return g.emit(pick(g, ir.And, ir.Or), ir.I1, g.compare(x, g.constant(t)), g.compare(x, g.constant(t)))
	case 2, 3:
		return g.compare(g.expression(t, depth), g.expression(t, depth))
	}
	return g.compare(g.expression(t, depth), pick(g, g.constant(t), g.f.NewConst(t, 0)))
}

func (g *generator) float(t ir.Type, depth int) ir.Value {
	switch choice := g.IntN(6); {
	case choice == 0:
		x := pick(g, 0, math.Copysign(0, -1), 1, -2, 0.1, 3, 0x1p-140, math.Inf(1))
		if t == ir.F32 {
			return g.f.NewConst(t, uint64(math.Float32bits(float32(x))))
		}
		return g.f.NewConst(t, math.Float64bits(x))
	case choice == 1 || depth <= 0:
		return g.emit(pick(g, ir.SIToFP, ir.UIToFP), t, g.leaf(pick(g, byteTypes...)), 0)
	case choice == 2:
		return g.emit(pick(g, ir.FNeg, ir.FAbs), t, g.float(t, depth-1), 0)
	case choice == 3 && t == ir.F32:
		return g.emit(ir.FPTrunc, t, g.float(ir.F64, depth), 0)
	case choice == 3:
		return g.emit(ir.FPExt, t, g.float(ir.F32, depth-1), 0)
	}
	return g.emit(ir.FAdd+ir.Op(g.IntN(4)), t, g.float(t, depth-1), g.float(t, depth-1))
}

// idiom is a pattern that the combiner knows, or one that is nearly so.
func (g *generator) idiom(t ir.Type) ir.Value {
	x, width := g.leaf(t), t.Bits()
	switch g.IntN(9) {
	case 6, 7, 8:
		return g.siblings(x)
	case 0:
		y := g.leaf(t)
		if in := g.f.Insts[y]; in.Op == ir.Const {
			return g.choose(g.compare(x, g.f.NewConst(t, in.Bits()+pick[uint64](g, 0, 1, math.MaxUint64))), x, y)
		}
		return g.choose(g.compare(x, y), pick(g, x, y), pick(g, x, y))
	case 1:
		arms := [...]ir.Value{x, g.emit(ir.Sub, t, g.f.NewConst(t, 0), x), x}
		first := g.IntN(2)
		return g.choose(g.compare(x, g.f.NewConst(t, uint64(g.IntN(5)-2))), arms[first], arms[first+1])
	case 2:
		up := g.withConstant(ir.And, g.leaf(t), width-1)
		down := g.withConstant(ir.And, g.emit(ir.Sub, t, g.f.NewConst(t, uint64(pick(g, 0, width, 1))), up), width-1)
		return g.emit(pick(g, ir.Or, ir.Xor), t, g.emit(ir.Shl, t, x, up), g.emit(ir.LShr, t, x, down))
	case 3:
		by := 1 + g.IntN(width-2)
		up, down := g.withConstant(ir.Shl, x, by), g.withConstant(ir.LShr, x, width-by+g.IntN(2)-1)
		return g.emit(pick(g, ir.Or, ir.Add), t, up, down)
	}
	return g.bytes(x)
}

// siblings joins or compares two operations that share an operand.
func (g *generator) siblings(x ir.Value) ir.Value {
	t := g.f.TypeOf(x)
	op := pick(g, ir.Add, ir.Sub, ir.And, ir.Xor, ir.Offset)
	operands := [...]ir.Value{x, x}
	for i := range operands {
		shared, other := pick(g, x, x, g.withConstant(ir.Xor, x, -1)), g.leaf(t)
		switch {
		case g.IntN(4) == 0:
		case op == ir.Offset && t == ir.I64:
			operands[i] = g.f.Emit(ir.MakeOffset(t, shared, pick(g, 0, other), uint8(g.IntN(4)), g.Int32N(3)))
		case op != ir.Offset:
			operands[i] = pick(g, g.emit(op, t, shared, other), g.emit(op, t, other, shared))
		}
		if op <= ir.Sub && operands[i] != x && g.IntN(3) == 0 && len(g.f.Blocks) == 1 {
			g.withoutWrap(operands[i])
		}
	}
	if g.IntN(3) == 0 {
		return g.resize(g.compare(operands[0], operands[1]), t)
	}
	return g.emit(pick(g, ir.Add, ir.Sub, ir.Or, ir.Xor), t, operands[0], operands[1])
}

// bytes joins those of a value or of memory, in order or in reverse.
func (g *generator) bytes(x ir.Value) (whole ir.Value) {
	t := g.f.TypeOf(x)
	isLoaded, isReversed := g.IntN(2) == 0, g.IntN(2) == 0
	address := g.address()
	for i := range t.Bytes() {
		from := pick(g, i, i, i, i, i, i, i, i, i, 0)
		part := g.withConstant(ir.And, g.withConstant(ir.LShr, x, 8*from), 0xff)
		if isLoaded && t != ir.I8 {
			part = g.emit(ir.Load, ir.I8, g.f.Emit(ir.MakeOffset(ir.I64, address, 0, 0, int32(from))), 0)
			part = g.emit(ir.ZExt, t, part, 0)
		}
		if g.IntN(16) == 0 {
			g.store(g.leaf(ir.I16), g.address())
		}
		part = g.withConstant(ir.Shl, part, 8*[...]int{i, t.Bytes() - 1 - i}[truth(isReversed)])
		if whole != 0 {
			part = g.emit(ir.Or, t, whole, part)
		}
		whole = part
	}
	return whole
}

package codegen

import (
	"math"

	"example.com/sz/sksl/internal/mathlib"
	"example.com/sz/sksl/internal/spmd"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

type (
	lib    = mathlib.Math
	number = spmd.Value
)

func instruction(op spmd.Op) func(lib, number) number {
	return func(m lib, x number) number { return m.Unary(op, x) }
}

// ofOne, ofTwo and ofThree have the built-in functions that work on each slot, by their number of arguments.
var (
	ofOne = map[tree.Builtin]func(lib, number) number{
		tree.Radians: func(m lib, x number) number { return m.Scale(x, math.Pi/180) },
		tree.Degrees: func(m lib, x number) number { return m.Scale(x, 180/math.Pi) },

		tree.Sin: lib.Sin, tree.Cos: lib.Cos, tree.Tan: lib.Tan,
		tree.Asin: lib.Asin, tree.Acos: lib.Acos, tree.Atan: lib.Atan,
		tree.Sinh: lib.Sinh, tree.Cosh: lib.Cosh, tree.Tanh: lib.Tanh,
		tree.Asinh: lib.Asinh, tree.Acosh: lib.Acosh, tree.Atanh: lib.Atanh,
		tree.Exp: lib.Exp, tree.Log: lib.Log, tree.Exp2: lib.Exp2, tree.Log2: lib.Log2,
		tree.Sqrt: lib.Sqrt, tree.InverseSqrt: lib.InverseSqrt,
		tree.Floor: lib.Floor, tree.Ceil: instruction(spmd.Ceil), tree.Trunc: instruction(spmd.Trunc),
		tree.Round: instruction(spmd.RoundEven), tree.RoundEven: instruction(spmd.RoundEven),
		tree.Fract: lib.Fract, tree.Saturate: lib.Saturate, tree.Abs: lib.Abs, tree.Sign: lib.Sign,
		tree.IsNaN: lib.IsNaN, tree.IsInf: lib.IsInf, tree.NotEach: lib.Not,
		tree.FloatBitsToInt: instruction(spmd.Bitcast), tree.FloatBitsToUint: instruction(spmd.Bitcast),
		tree.IntBitsToFloat: instruction(spmd.Bitcast), tree.UintBitsToFloat: instruction(spmd.Bitcast),
		tree.ToLinearSrgb: lib.ToLinear, tree.FromLinearSrgb: lib.FromLinear,
	}
	ofTwo = map[tree.Builtin]func(lib, number, number) number{
		tree.Atan2: lib.Atan2, tree.Pow: lib.Pow, tree.Mod: lib.Mod, tree.Step: lib.Step, tree.MatrixCompMult: lib.Mul,
	}
	ofThree = map[tree.Builtin]func(lib, number, number, number) number{
		tree.Mix: lib.Mix, tree.Smoothstep: lib.Smoothstep, tree.Fma: lib.MulAdd,
		tree.Select: func(m lib, x, y, cond number) number { return m.Select(cond, y, x) },
	}
)

var comparisons = map[tree.Builtin]tree.Op{
	tree.LessThan: tree.Less, tree.LessThanEqual: tree.LessEqual,
	tree.GreaterThan: tree.Greater, tree.GreaterThanEqual: tree.GreaterEqual,
	tree.EqualEach: tree.Equal, tree.NotEqualEach: tree.NotEqual,
}

func (g *generator) builtin(e *tree.BuiltinCall) values {
	if e.Func == tree.Modf {
		x := g.value(e.Args[0])
		whole := mathlib.Each(x, func(v number) number { return g.Unary(spmd.Trunc, v) })
		g.store(g.target(e.Args[1]), whole)
		return mathlib.Zip(x, whole, g.Sub)
	}
	args := g.values(e.Args)
	t := e.Args[0].Type()
	switch {
	case e.Func == tree.Print:
		g.request(Request{Print: e}, args)
		return nil
	case t.Number == types.UintNumber && e.Func == tree.Abs:
		return args[0]
	case t.Number == types.UintNumber && e.Func == tree.Sign:
		return mathlib.Each(args[0], func(x number) number { return g.Binary(spmd.UMin, x, g.Int(1)) })
	case comparisons[e.Func] != tree.None:
		return g.eachPair(comparisons[e.Func], args[0], args[1], t)
	case ofOne[e.Func] != nil:
		return mathlib.Each(args[0], func(x number) number { return ofOne[e.Func](g.Math, x) })
	case ofTwo[e.Func] != nil:
		return mathlib.Zip(args[0], args[1], func(x, y number) number { return ofTwo[e.Func](g.Math, x, y) })
	case ofThree[e.Func] != nil:
		result := make(values, len(args[0]))
		for i := range result {
			result[i] = ofThree[e.Func](g.Math, args[0][i], args[1][i], args[2][i])
		}
		return result
	}
	return g.ofWholeValues(e.Func, t, args)
}

// ofWholeValues has the other built-in functions. t is the type of the first argument.
func (g *generator) ofWholeValues(f tree.Builtin, t *types.Type, args [][]number) values {
	x := args[0]
	bound := func(op spmd.Op, x, y []number) []number {
		return mathlib.Zip(x, y, func(x, y number) number { return g.Bound(opFor(op, t), x, y) })
	}
	switch f {
	case tree.Min:
		return bound(spmd.Min, x, args[1])
	case tree.Max:
		return bound(spmd.Max, x, args[1])
	case tree.Clamp:
		return bound(spmd.Min, bound(spmd.Max, x, args[1]), args[2])
	case tree.Any:
		return g.reduce(spmd.Or, x)
	case tree.All:
		return g.reduce(spmd.And, x)
	case tree.Length:
		return values{g.Length(x)}
	case tree.Distance:
		return values{g.Length(mathlib.Zip(x, args[1], g.Sub))}
	case tree.Dot:
		return values{g.Dot(x, args[1])}
	case tree.Cross:
		return g.Cross(x, args[1])
	case tree.Normalize:
		return g.Normalize(x)
	case tree.FaceForward:
		return g.FaceForward(x, args[1], args[2])
	case tree.Reflect:
		return g.Reflect(x, args[1])
	case tree.Refract:
		return g.Refract(x, args[1], args[2][0])
	case tree.Inverse:
		return g.Inverse(x, t.Cols)
	case tree.Determinant:
		return values{g.Determinant(x, t.Cols)}
	case tree.Transpose:
		return mathlib.Transpose(x, t.Rows)
	case tree.OuterProduct:
		return g.MatMul(x, args[1], 1)
	case tree.PackUnorm2x16:
		low, high := g.ToUnorm(x[0], 0xffff), g.ToUnorm(x[1], 0xffff)
		return values{g.Binary(spmd.Or, low, g.Binary(spmd.Shl, high, g.Int(16)))}
	case tree.UnpackUnorm2x16:
		return values{g.Div(g.Field(x[0], 0, 16), g.Float(0xffff)), g.Div(g.Field(x[0], 16, 16), g.Float(0xffff))}
	case tree.Unpremul:
		alpha := g.Max(x[3], g.Float(0.0001))
		return values{g.Div(x[0], alpha), g.Div(x[1], alpha), g.Div(x[2], alpha), x[3]}
	}
	panic("codegen: no code for the built-in function " + f.String())
}

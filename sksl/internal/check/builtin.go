package check

import (
	"strings"
	"sync"

	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// A signature is a family of overloads of some built-in functions. Its form has a letter for the result, a colon, and
// one for each parameter:
//
//	T           the type that varies: each of the scalars, in each of the shapes
//	s           T's scalar, repeated to T's shape before the call
//	e           T's scalar
//	B, F, I, U  T's shape in bools, floats, ints or uints
//	b, u, 2     one bool, one uint, or a float2
//	R           any vector of T's scalar
//	t, o        T's transpose, and the outer product of T and R
type signature struct {
	form    string
	scalars string // f, h, i, u and b, for float, half, int, uint and bool
	shapes  shapes
	es3     bool // Skia hides it without #version 300
	funcs   []tree.Builtin
}

// shapes is a set of a scalar, vectors and matrices.
type shapes uint8

const (
	scalarShape shapes = 1 << iota
	vector2
	vector3
	vector4
	squareMatrix
	oblongMatrix

	vectors   = vector2 | vector3 | vector4
	anyLength = scalarShape | vectors
	matrices  = squareMatrix | oblongMatrix
)

func shapeOf(t *types.Type) shapes {
	switch {
	case t.Number == types.NoNumber:
		return 0
	case t.Cols == 1:
		return scalarShape << (t.Rows - 1)
	case t.Cols == t.Rows:
		return squareMatrix
	}
	return oblongMatrix
}

const (
	es2 = false
	es3 = true
)

// signatures has those of one name in Skia's order, which breaks ties: abs(-1) is a float.
var signatures = []signature{
	{"T:T", "fh", anyLength, es2, []tree.Builtin{
		tree.Radians, tree.Degrees, tree.Sin, tree.Cos, tree.Tan, tree.Asin, tree.Acos, tree.Atan, tree.Exp, tree.Log,
		tree.Exp2, tree.Log2, tree.Sqrt, tree.InverseSqrt, tree.Abs, tree.Sign, tree.Floor, tree.Ceil, tree.Fract,
		tree.Saturate, tree.Normalize,
	}},
	{"T:T", "fh", anyLength, es3, []tree.Builtin{
		tree.Sinh, tree.Cosh, tree.Tanh, tree.Asinh, tree.Acosh, tree.Atanh, tree.Trunc, tree.Round, tree.RoundEven,
	}},
	{"T:TT", "fh", anyLength, es2, []tree.Builtin{
		tree.Atan2, tree.Pow, tree.Mod, tree.Min, tree.Max, tree.Step, tree.Reflect,
	}},
	{"T:Ts", "fh", anyLength, es2, []tree.Builtin{tree.Mod, tree.Min, tree.Max}},
	{"T:sT", "fh", anyLength, es2, []tree.Builtin{tree.Step}},
	{"T:TTT", "fh", anyLength, es2, []tree.Builtin{tree.Clamp, tree.Mix, tree.Smoothstep, tree.FaceForward}},
	{"T:Tss", "fh", anyLength, es2, []tree.Builtin{tree.Clamp}},
	{"T:TTs", "fh", anyLength, es2, []tree.Builtin{tree.Mix}},
	{"T:ssT", "fh", anyLength, es2, []tree.Builtin{tree.Smoothstep}},
	{"T:TTT", "fh", anyLength, es3, []tree.Builtin{tree.Fma}},
	{"T:TT", "fh", anyLength, es3, []tree.Builtin{tree.Modf}},
	{"T:TTB", "fhiub", anyLength, es3, []tree.Builtin{tree.Select}},

	{"T:T", "i", anyLength, es3, []tree.Builtin{tree.Abs, tree.Sign}},
	{"T:TT", "iu", anyLength, es3, []tree.Builtin{tree.Min, tree.Max}},
	{"T:Ts", "iu", anyLength, es3, []tree.Builtin{tree.Min, tree.Max}},
	{"T:TTT", "iu", anyLength, es3, []tree.Builtin{tree.Clamp}},
	{"T:Tss", "iu", anyLength, es3, []tree.Builtin{tree.Clamp}},

	{"B:T", "fh", anyLength, es3, []tree.Builtin{tree.IsNaN, tree.IsInf}},
	{"I:T", "f", anyLength, es3, []tree.Builtin{tree.FloatBitsToInt}},
	{"U:T", "f", anyLength, es3, []tree.Builtin{tree.FloatBitsToUint}},
	{"F:T", "i", anyLength, es3, []tree.Builtin{tree.IntBitsToFloat}},
	{"F:T", "u", anyLength, es3, []tree.Builtin{tree.UintBitsToFloat}},
	{"u:T", "f", vector2, es3, []tree.Builtin{tree.PackUnorm2x16}},
	{"2:T", "u", scalarShape, es3, []tree.Builtin{tree.UnpackUnorm2x16}},

	{"e:T", "fh", anyLength, es2, []tree.Builtin{tree.Length}},
	{"e:TT", "fh", anyLength, es2, []tree.Builtin{tree.Distance, tree.Dot}},
	{"T:TT", "fh", vector3, es2, []tree.Builtin{tree.Cross}},
	{"T:TTe", "fh", anyLength, es2, []tree.Builtin{tree.Refract}},

	{"T:TT", "fh", matrices, es2, []tree.Builtin{tree.MatrixCompMult}},
	{"T:T", "fh", squareMatrix, es2, []tree.Builtin{tree.Inverse}},
	{"e:T", "fh", squareMatrix, es3, []tree.Builtin{tree.Determinant}},
	{"t:T", "fh", matrices, es3, []tree.Builtin{tree.Transpose}},
	{"o:TR", "fh", vectors, es3, []tree.Builtin{tree.OuterProduct}},

	{"B:TT", "fhiu", vectors, es2, []tree.Builtin{
		tree.LessThan, tree.LessThanEqual, tree.GreaterThan, tree.GreaterThanEqual,
	}},
	{"B:TT", "fhiub", vectors, es2, []tree.Builtin{tree.EqualEach, tree.NotEqualEach}},
	{"b:T", "b", vectors, es2, []tree.Builtin{tree.Any, tree.All}},
	{"T:T", "b", vectors, es2, []tree.Builtin{tree.NotEach}},

	{"T:T", "hf", vector4, es2, []tree.Builtin{tree.Unpremul}},
	{"T:T", "h", vector3, es2, []tree.Builtin{tree.ToLinearSrgb, tree.FromLinearSrgb}},
}

// A builtinOverload is a signature of one function.
type builtinOverload struct {
	*signature
	fn tree.Builtin
}

var builtins = sync.OnceValue(func() map[string][]builtinOverload {
	named := make(map[string][]builtinOverload, tree.NumBuiltins)
	for i := range signatures {
		for _, fn := range signatures[i].funcs {
			named[fn.String()] = append(named[fn.String()], builtinOverload{&signatures[i], fn})
		}
	}
	return named
})

// A builtinMatch is an overload with its T and R decided.
type builtinMatch struct {
	builtinOverload
	t    *types.Type
	rows int // of R
	cost cost
}

func (m *builtinMatch) paramType(i int) *types.Type { return m.typeFor(m.form[len("T:")+i]) }

func (m *builtinMatch) typeFor(letter byte) *types.Type {
	switch letter {
	case 'T':
		return m.t
	case 's', 'e':
		return m.t.Scalar()
	case 'B', 'F', 'I', 'U':
		return scalarFor(letter + 'a' - 'A').Vector(m.t.Rows)
	case '2':
		return types.Float.Vector(2)
	case 'R':
		return m.t.Vector(m.rows)
	case 't':
		return m.t.Matrix(m.t.Rows, m.t.Cols)
	case 'o':
		return m.t.Matrix(m.rows, m.t.Rows)
	}
	return scalarFor(letter)
}

func scalarFor(letter byte) *types.Type {
	scalars := [...]*types.Type{types.Float, types.Half, types.Int, types.Uint, types.Bool}
	return scalars[strings.IndexByte("fhiub", letter)]
}

// matchBuiltin returns the cheapest overload for the arguments. Its cost is impossible if there is none.
func matchBuiltin(name string, args []operand) builtinMatch {
	best := builtinMatch{cost: impossible}
	for _, overload := range builtins()[name] {
		params := overload.form[len("T:"):]
		if len(params) != len(args) {
			continue
		}
		shape := args[strings.IndexByte(params, 'T')].typ()
		if shapeOf(shape)&overload.shapes == 0 {
			continue
		}
		for _, letter := range []byte(overload.scalars) {
			m := builtinMatch{builtinOverload: overload, t: scalarFor(letter).Matrix(shape.Cols, shape.Rows)}
			m.rows = max(args[len(args)-1].typ().Rows, 2)
			m.cost = callCost(args, m.paramType)
			if m.cost < best.cost {
				best = m
			}
		}
	}
	return best
}

// beats reports whether to call m rather than the program's own f. A program may replace a built-in function, and one
// that was written for GLSL ES 1.0 may have its own tanh or round.
func (m *builtinMatch) beats(f *function, itsCost cost) bool {
	if m.cost > itsCost || m.es3 {
		return false
	}
	for i, p := range f.Params {
		if p.Type != m.paramType(i) {
			return true
		}
	}
	return false
}

func (c *checker) callBuiltin(at source.Pos, m builtinMatch, args []operand) operand {
	coerced, ok := c.coerceAll(args, m.paramType)
	if !ok {
		return invalid
	}
	for i, letter := range m.form[len("T:"):] {
		if letter == 's' {
			coerced[i] = splat(coerced[i], m.t)
		}
	}
	if m.fn == tree.Modf {
		c.checkTarget(args[1])
	}
	node := tree.Node{T: m.typeFor(m.form[0]), At: at}
	return operand{x: fold(&tree.BuiltinCall{Node: node, Func: m.fn, Args: coerced})}
}

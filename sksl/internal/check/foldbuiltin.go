package check

import (
	"math"

	"example.com/sz/sksl/internal/tree"
)

// builtinValues folds a call with constant arguments. It returns nil for those that Skia leaves to run time too.
func builtinValues(call *tree.BuiltinCall, args [][]float64) []float64 {
	if values := vectorValues(call, args); values != nil {
		return values
	}
	unary, general := unaryBuiltins[call.Func], generalBuiltins[call.Func]
	if unary == nil && general == nil {
		return nil
	}
	values := make([]float64, call.T.Slots)
	for i := range values {
		if unary != nil {
			values[i] = unary(args[0][i])
		} else {
			values[i] = general(args[0][i], args[1][i], args[len(args)-1][i])
		}
	}
	return values
}

// unaryBuiltins has the functions of one slot.
var unaryBuiltins = [tree.NumBuiltins]func(x float64) float64{
	tree.Sin: math.Sin, tree.Cos: math.Cos, tree.Tan: math.Tan,
	tree.Asin: math.Asin, tree.Acos: math.Acos, tree.Atan: math.Atan,
	tree.Sinh: math.Sinh, tree.Cosh: math.Cosh, tree.Tanh: math.Tanh,
	tree.Asinh: math.Asinh, tree.Acosh: math.Acosh, tree.Atanh: math.Atanh,
	tree.Exp: math.Exp, tree.Log: math.Log, tree.Exp2: math.Exp2, tree.Log2: math.Log2, tree.Sqrt: math.Sqrt,
	tree.Abs: math.Abs, tree.Floor: math.Floor, tree.Ceil: math.Ceil, tree.Trunc: math.Trunc,
	tree.Round: math.RoundToEven, tree.RoundEven: math.RoundToEven,

	tree.Radians:         func(x float64) float64 { return x * (math.Pi / 180) },
	tree.Degrees:         func(x float64) float64 { return x * (180 / math.Pi) },
	tree.InverseSqrt:     func(x float64) float64 { return 1 / math.Sqrt(x) },
	tree.Fract:           func(x float64) float64 { return x - math.Floor(x) },
	tree.Saturate:        saturate,
	tree.Sign:            func(x float64) float64 { return boolean(x > 0) - boolean(x < 0) },
	tree.NotEach:         func(x float64) float64 { return 1 - x },
	tree.FloatBitsToInt:  floatToBits,
	tree.FloatBitsToUint: floatToBits,
	tree.IntBitsToFloat:  bitsToFloat,
	tree.UintBitsToFloat: bitsToFloat,
}

// generalBuiltins has the functions of two or three slots.
var generalBuiltins = [tree.NumBuiltins]func(x, y, z float64) float64{
	tree.Atan2:            func(y, x, _ float64) float64 { return math.Atan2(y, x) },
	tree.Pow:              func(x, y, _ float64) float64 { return math.Pow(x, y) },
	tree.Mod:              func(x, y, _ float64) float64 { return x - y*math.Floor(x/y) },
	tree.Min:              func(x, y, _ float64) float64 { return min(x, y) },
	tree.Max:              func(x, y, _ float64) float64 { return max(x, y) },
	tree.Step:             func(edge, x, _ float64) float64 { return boolean(x >= edge) },
	tree.MatrixCompMult:   func(x, y, _ float64) float64 { return x * y },
	tree.LessThan:         func(x, y, _ float64) float64 { return boolean(x < y) },
	tree.LessThanEqual:    func(x, y, _ float64) float64 { return boolean(x <= y) },
	tree.GreaterThan:      func(x, y, _ float64) float64 { return boolean(x > y) },
	tree.GreaterThanEqual: func(x, y, _ float64) float64 { return boolean(x >= y) },
	tree.EqualEach:        func(x, y, _ float64) float64 { return boolean(x == y) },
	tree.NotEqualEach:     func(x, y, _ float64) float64 { return boolean(x != y) },
	tree.Clamp:            func(x, low, high float64) float64 { return min(max(x, low), high) },
	tree.Fma:              math.FMA,
	tree.Mix:              mix,
	tree.Select:           mix,
	tree.Smoothstep: func(low, high, x float64) float64 {
		t := saturate((x - low) / (high - low))
		return t * t * (3 - 2*t)
	},
}

func saturate(x float64) float64 { return min(max(x, 0), 1) }

func mix(x, y, t float64) float64 { return x*(1-t) + y*t }

func floatToBits(x float64) float64 { return float64(math.Float32bits(float32(x))) }

func bitsToFloat(x float64) float64 { return float64(math.Float32frombits(uint32(int64(x)))) }

// vectorValues folds the functions that combine slots. It returns nil for others.
func vectorValues(call *tree.BuiltinCall, args [][]float64) []float64 {
	x, y := args[0], args[min(1, len(args)-1)]
	n := call.Args[0].Type().Rows
	each := func(at func(i int) float64) []float64 {
		return tabulate(call.T, func(_, row int) float64 { return at(row) })
	}
	switch call.Func {
	case tree.Any:
		return []float64{boolean(dot(x, x) > 0)}
	case tree.All:
		return []float64{boolean(dot(x, x) == float64(n))}
	case tree.Dot:
		return []float64{dot(x, y)}
	case tree.Length:
		return []float64{math.Sqrt(dot(x, x))}
	case tree.Distance:
		difference := tabulate(call.Args[0].Type(), func(_, i int) float64 { return x[i] - y[i] })
		return []float64{math.Sqrt(dot(difference, difference))}
	case tree.Normalize:
		return each(func(i int) float64 { return x[i] / math.Sqrt(dot(x, x)) })
	case tree.Cross:
		return each(func(i int) float64 { return x[(i+1)%3]*y[(i+2)%3] - x[(i+2)%3]*y[(i+1)%3] })
	case tree.FaceForward:
		return each(func(i int) float64 { return x[i] * (2*boolean(dot(y, args[2]) < 0) - 1) })
	case tree.Reflect:
		return each(func(i int) float64 { return x[i] - 2*dot(x, y)*y[i] })
	case tree.Refract:
		eta, cosine := args[2][0], dot(x, y)
		k := 1 - eta*eta*(1-cosine*cosine)
		if k < 0 {
			return make([]float64, n)
		}
		return each(func(i int) float64 { return eta*x[i] - (eta*cosine+math.Sqrt(k))*y[i] })
	case tree.Transpose:
		return tabulate(call.T, func(col, row int) float64 { return x[row*n+col] })
	case tree.OuterProduct:
		return product(x, y, 1)
	case tree.Determinant:
		return []float64{determinant(x, n)}
	case tree.Inverse:
		return tabulate(call.T, func(col, row int) float64 { return cofactor(x, n, row, col) / determinant(x, n) })
	case tree.PackUnorm2x16:
		return []float64{math.Round(saturate(x[0])*0xffff) + math.Round(saturate(x[1])*0xffff)*0x10000}
	case tree.UnpackUnorm2x16:
		return each(func(i int) float64 { return float64(uint16(int64(x[0])>>(16*i))) / 0xffff })
	}
	return nil
}

func dot(x, y []float64) float64 { return product(x, y, len(x))[0] }

func determinant(m []float64, n int) float64 {
	if n == 1 {
		return m[0]
	}
	sum := 0.0
	for row := range n {
		sum += m[row] * cofactor(m, n, 0, row)
	}
	return sum
}

func cofactor(m []float64, n, col, row int) float64 {
	var minor []float64
	for i, value := range m {
		if i/n != col && i%n != row {
			minor = append(minor, value)
		}
	}
	return float64(1-(col+row)%2*2) * determinant(minor, n-1)
}

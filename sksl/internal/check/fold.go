package check

import (
	"math"
	"slices"

	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// constantValues returns the slots of x, or nil if it is not a Constant.
func constantValues(x tree.Expr) []float64 {
	if constant, ok := x.(*tree.Constant); ok {
		return constant.Values
	}
	return nil
}

// filled returns a constant with the same value in each slot.
func filled(at source.Pos, t *types.Type, value float64) *tree.Constant {
	return &tree.Constant{Node: tree.Node{T: t, At: at}, Values: slices.Repeat([]float64{value}, t.Slots)}
}

// fold returns the Constant that x is, if its operands are Constants and its value is finite, or else x.
func fold(x tree.Expr) tree.Expr {
	operands := tree.Operands(x)
	if slices.ContainsFunc(operands, func(x tree.Expr) bool { return constantValues(x) == nil }) {
		return x
	}
	args := make([][]float64, len(operands))
	for i, o := range operands {
		args[i] = constantValues(o)
	}
	values := rearrange(x, args)
	if values == nil {
		values = compute(x, args)
		for i, value := range values {
			if math.IsNaN(value) || math.Abs(value) > math.MaxFloat32 {
				return x
			}
			values[i] = represent(value, x.Type().Number)
		}
	}
	if values == nil {
		return x
	}
	return &tree.Constant{Node: tree.Node{T: x.Type(), At: x.Pos()}, Values: values}
}

// rearrange folds the expressions that only move slots. It returns nil for others.
func rearrange(x tree.Expr, args [][]float64) []float64 {
	t := x.Type()
	switch x := x.(type) {
	case *tree.Field:
		return args[0][x.X.Type().Fields[x.Index].Offset:][:t.Slots]
	case *tree.Index:
		return args[0][int(args[1][0])*t.Slots:][:t.Slots]
	case *tree.Swizzle:
		return tabulate(t, func(_, row int) float64 { return args[0][x.Components[row]] })
	case *tree.Construct:
		return slices.Concat(args...)
	case *tree.Splat:
		return slices.Repeat(args[0], t.Slots)
	case *tree.Diagonal:
		return tabulate(t, func(col, row int) float64 {
			if col == row {
				return args[0][0]
			}
			return 0
		})
	case *tree.Resize:
		return tabulate(t, func(col, row int) float64 {
			if from := x.X.Type(); col < from.Cols && row < from.Rows {
				return args[0][col*from.Rows+row]
			}
			return boolean(col == row)
		})
	case *tree.Ternary:
		return args[2-int(args[0][0])]
	}
	return nil
}

// tabulate returns the slots of a scalar, a vector or a matrix.
func tabulate(t *types.Type, at func(col, row int) float64) []float64 {
	values := make([]float64, t.Slots)
	for i := range values {
		values[i] = at(i/t.Rows, i%t.Rows)
	}
	return values
}

// compute returns new slots for an operator or a built-in function, not yet rounded, or nil.
func compute(x tree.Expr, args [][]float64) []float64 {
	var each func(i int) float64
	switch x := x.(type) {
	case *tree.Unary:
		each = func(i int) float64 { return unaryValue(x.Op, args[0][i]) }
	case *tree.Binary:
		switch x.Op {
		case tree.Comma:
			return nil
		case tree.Equal, tree.NotEqual:
			return []float64{boolean(slices.Equal(args[0], args[1]) == (x.Op == tree.Equal))}
		case tree.MatMul:
			return product(args[0], args[1], x.Y.Type().Rows)
		}
		each = func(i int) float64 { return binaryValue(x.Op, x.T.IsInteger(), args[0][i], args[1][i]) }
	case *tree.BuiltinCall:
		return builtinValues(x, args)
	}
	return tabulate(x.Type(), func(col, row int) float64 { return each(col*x.Type().Rows + row) })
}

func unaryValue(op tree.Op, x float64) float64 {
	switch op {
	case tree.Neg:
		return -x
	case tree.Not:
		return 1 - x
	}
	return float64(^int64(x))
}

func binaryValue(op tree.Op, integer bool, x, y float64) float64 {
	if integer {
		return float64(uint32(integerValue(op, int64(x), int64(y))))
	}
	switch op {
	case tree.Add:
		return x + y
	case tree.Sub:
		return x - y
	case tree.Mul:
		return x * y
	case tree.Div:
		return x / y
	case tree.Less:
		return boolean(x < y)
	case tree.LessEqual:
		return boolean(x <= y)
	case tree.Greater:
		return boolean(x > y)
	case tree.GreaterEqual:
		return boolean(x >= y)
	}
	return boolean(x != y) // LogicalXor: the other two never get here with a constant on their left.
}

// integerValue is right in its low 32 bits. The checker has refused zero as a divisor, and wide shifts.
func integerValue(op tree.Op, x, y int64) int64 {
	switch op {
	case tree.Add:
		return x + y
	case tree.Sub:
		return x - y
	case tree.Mul:
		return x * y
	case tree.Div:
		return x / y
	case tree.Rem:
		return x % y
	case tree.And:
		return x & y
	case tree.Or:
		return x | y
	case tree.Xor:
		return x ^ y
	case tree.Shl:
		return x << y
	}
	return x >> y
}

// product multiplies matrices in column order. inner is the number of x's columns, and of y's rows.
func product(x, y []float64, inner int) []float64 {
	rows, cols := len(x)/inner, len(y)/inner
	values := make([]float64, rows*cols)
	for i := range values {
		for k := range inner {
			values[i] += x[k*rows+i%rows] * y[i/rows*inner+k]
		}
	}
	return values
}

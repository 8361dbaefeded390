package check

import (
	"math"

	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// A cost ranks implicit conversions, so as to choose among overloads. SkSL has only two: between precisions, and from
// an integer literal to any number. The costs of a call's arguments add up.
type cost int64

const (
	widening   cost = 1
	narrowing  cost = 1 << 20
	impossible cost = 1 << 40
)

// rank orders the precisions. A float literal is below half.
func rank(t *types.Type, literal bool) cost {
	switch {
	case literal:
		return 0
	case t.Low:
		return 1
	}
	return 2
}

func conversionCost(from *types.Type, literal bool, to *types.Type) cost {
	switch {
	case from.Kind == types.KindArray && to.Kind == types.KindArray && from.Len == to.Len:
		return conversionCost(from.Elem, false, to.Elem)
	case from == to && !literal:
		return 0
	case from.Number == types.NoNumber || from.Rows != to.Rows || from.Cols != to.Cols:
		return impossible
	case literal && from.Number == types.IntNumber && to.IsNumeric():
		return 0
	case from.Number != to.Number:
		return impossible
	}
	steps := rank(to, false) - rank(from, literal)
	if steps < 0 {
		return -steps * narrowing
	}
	return steps * widening
}

// commonType returns the one of two types to which the other converts more cheaply, or nil. A literal gives way.
func commonType(x *types.Type, xLiteral bool, y *types.Type, yLiteral bool) *types.Type {
	toY, toX := conversionCost(x, xLiteral, y), conversionCost(y, yLiteral, x)
	switch {
	case toY == impossible && toX == impossible:
		return nil
	case toY == impossible:
		return x
	case toX == impossible || xLiteral:
		return y
	case yLiteral || toX < toY:
		return x
	}
	return y
}

// coerce converts implicitly. A change of precision alone leaves the expression as it is.
func (c *checker) coerce(o operand, to *types.Type) operand {
	switch {
	case o.isInvalid() || to == types.Invalid:
		return invalid
	case conversionCost(o.typ(), o.literal, to) == impossible:
		return c.errorf(o.x.Pos(), "expected '%s', but found '%s'", to, o.typ())
	case !o.literal:
		return o
	}
	if values := constantValues(o.x); values != nil && !c.fits(o.x.Pos(), values[0], to) {
		return invalid
	}
	return operand{x: convert(o.x, to)}
}

// integer accepts any scalar integer.
func (c *checker) integer(o operand) operand {
	if t := o.typ(); t.Kind == types.KindScalar && t.IsInteger() && !o.literal {
		return o
	}
	return c.coerce(o, types.Int)
}

// fits reports an error if a constant is beyond the range of an integer type.
func (c *checker) fits(at source.Pos, value float64, t *types.Type) bool {
	least, most := math.Inf(-1), math.Inf(1)
	switch t.Scalar() {
	case types.Int:
		least, most = math.MinInt32, math.MaxInt32
	case types.Uint:
		least, most = 0, math.MaxUint32
	case types.Short:
		least, most = math.MinInt16, math.MaxInt16
	case types.Ushort:
		least, most = 0, math.MaxUint16
	}
	if whole := math.Trunc(value); whole < least || whole > most {
		c.errorf(at, "%.0f is out of range for '%s'", whole, t.Scalar())
		return false
	}
	return true
}

// cast converts a scalar, a vector or a matrix explicitly, to the type of that shape with the given components.
func (c *checker) cast(o operand, scalar *types.Type) tree.Expr {
	from := o.typ()
	// Between int and uint the bits are kept, so any value will do.
	if !from.IsInteger() || o.literal && scalar != types.Uint {
		for _, value := range constantValues(o.x) {
			c.fits(o.x.Pos(), value, scalar)
		}
	}
	return convert(o.x, scalar.Matrix(from.Cols, from.Rows))
}

// convert gives x the kind of number that the type to has.
func convert(x tree.Expr, to *types.Type) tree.Expr {
	node := tree.Node{T: to, At: x.Pos()}
	if values := constantValues(x); values != nil {
		converted := make([]float64, len(values))
		for i, value := range values {
			converted[i] = represent(value, to.Number)
		}
		return &tree.Constant{Node: node, Values: converted}
	}
	if x.Type().Number == to.Number {
		return x
	}
	return &tree.Convert{Node: node, X: x}
}

// represent rounds, truncates or wraps a value as a slot would.
func represent(value float64, number types.Number) float64 {
	switch number {
	case types.FloatNumber:
		return float64(float32(value))
	case types.IntNumber:
		return float64(int32(int64(value)))
	case types.UintNumber:
		return float64(uint32(int64(value)))
	}
	return boolean(value != 0)
}

func boolean(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// splat repeats a scalar to the shape of t, and leaves any other value alone.
func splat(x tree.Expr, t *types.Type) tree.Expr {
	if x.Type().Kind != types.KindScalar || t.Kind == types.KindScalar {
		return x
	}
	t = x.Type().Matrix(t.Cols, t.Rows)
	return fold(&tree.Splat{Node: tree.Node{T: t, At: x.Pos()}, X: x})
}

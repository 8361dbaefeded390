package check

import (
	"math"
	"slices"

	"example.com/sz/sksl/internal/syntax"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

func (c *checker) unary(w *syntax.Unary) operand {
	o := c.expr(w.X)
	t := o.typ()
	allowed := t.IsNumeric()
	switch w.Op {
	case tree.Not:
		allowed = t == types.Bool
	case tree.Complement:
		allowed = t.IsInteger()
	}
	node := tree.Node{T: t, At: w.Pos()}
	switch values := constantValues(o.x); {
	case o.isInvalid():
		return invalid
	case !allowed:
		return c.errorf(w.Pos(), "'%s' cannot operate on '%s'", w.Op, t)
	case w.Op == tree.Add:
		return o
	case w.Op == tree.Neg && o.literal && t == types.Int && values != nil:
		// It must not wrap yet: it may become a float, or be out of range.
		return operand{x: filled(node.At, t, 0-values[0]), literal: true}
	}
	return operand{x: fold(&tree.Unary{Node: node, Op: w.Op, X: o.x}), literal: o.literal}
}

func (c *checker) increment(w *syntax.Increment) operand {
	o := c.expr(w.X)
	if o.isInvalid() {
		return invalid
	}
	if !o.typ().IsNumeric() {
		return c.errorf(w.Pos(), "'%s%[1]s' cannot operate on '%s'", w.Op, o.typ())
	}
	c.checkTarget(o)
	node := tree.Node{T: o.typ(), At: w.Pos()}
	one := filled(node.At, node.T, 1)
	return operand{x: &tree.Assign{Node: node, Op: w.Op, Target: o.x, Value: one, Postfix: w.Postfix}}
}

func (c *checker) binary(w *syntax.Binary) operand {
	x, y := c.expr(w.X), c.expr(w.Y)
	if x.isInvalid() || y.isInvalid() {
		return invalid
	}
	if w.Op == tree.None {
		y = c.coerce(y, x.typ())
		if y.isInvalid() {
			return invalid
		}
		c.checkTarget(x)
		return operand{x: &tree.Assign{Node: tree.Node{T: x.typ(), At: w.Pos()}, Target: x.x, Value: y.x}}
	}
	t, ok := binaryTypes(w.Op, x, y)
	if !ok || w.Assign && conversionCost(t.result, false, x.typ()) == impossible {
		text := w.Op.String()
		if w.Assign {
			text += "="
		}
		return c.errorf(w.Pos(), "'%s' cannot operate on '%s' and '%s'", text, x.typ(), y.typ())
	}
	if w.Assign {
		c.checkTarget(x)
	}
	return c.operation(w, t, x, y)
}

// An operatorTypes gives the types to which an operator's operands convert, and that of its result.
type operatorTypes struct {
	op           tree.Op // differs from the one written for MatMul
	x, y, result *types.Type
}

func binaryTypes(op tree.Op, x, y operand) (operatorTypes, bool) {
	tx, ty := x.typ(), y.typ()
	switch op {
	case tree.Comma:
		return operatorTypes{op, tx, ty, ty}, !x.isOpaque() && !y.isOpaque()
	case tree.LogicalAnd, tree.LogicalOr, tree.LogicalXor:
		return operatorTypes{op, tx, ty, types.Bool}, tx == types.Bool && ty == types.Bool
	case tree.Equal, tree.NotEqual:
		t := commonType(tx, x.literal, ty, y.literal)
		return operatorTypes{op, t, t, types.Bool}, t != nil && t.Slots > 0
	case tree.Less, tree.LessEqual, tree.Greater, tree.GreaterEqual:
		t := commonType(tx, x.literal, ty, y.literal)
		return operatorTypes{op, t, t, types.Bool}, t != nil && t.Kind == types.KindScalar && t.IsNumeric()
	}
	if !tx.IsNumeric() || !ty.IsNumeric() {
		return operatorTypes{}, false
	}
	scalar := commonType(tx.Scalar(), x.literal, ty.Scalar(), y.literal)
	if scalar == nil || op >= tree.Rem && !scalar.IsInteger() {
		return operatorTypes{}, false
	}
	tx, ty = scalar.Matrix(tx.Cols, tx.Rows), scalar.Matrix(ty.Cols, ty.Rows)
	switch {
	case tx == scalar:
		return operatorTypes{op, tx, ty, ty}, true
	case ty == scalar:
		return operatorTypes{op, tx, ty, tx}, true
	case op == tree.Mul && tx.Kind == types.KindMatrix:
		return operatorTypes{tree.MatMul, tx, ty, scalar.Matrix(ty.Cols, tx.Rows)}, tx.Cols == ty.Rows
	case op == tree.Mul && ty.Kind == types.KindMatrix:
		return operatorTypes{tree.MatMul, tx, ty, scalar.Vector(ty.Cols)}, tx.Rows == ty.Rows
	}
	return operatorTypes{op, tx, ty, tx}, tx == ty
}

// operation builds an operator whose operands are known to suit it.
func (c *checker) operation(w *syntax.Binary, t operatorTypes, x, y operand) operand {
	node := tree.Node{T: t.result, At: w.Pos()}
	literal := x.literal && y.literal && t.result != types.Bool || t.op == tree.Comma && y.literal
	if x.literal && y.literal && t.x == types.Int && t.y == types.Int && (exceedsInt(x) || exceedsInt(y)) {
		return c.largeLiterals(w, x, y)
	}
	x, y = c.coerce(x, t.x), c.coerce(y, t.y)
	if x.isInvalid() || y.isInvalid() {
		return invalid
	}
	right := constantValues(y.x)
	if (t.op == tree.Div || t.op == tree.Rem) && slices.Contains(right, 0) {
		return c.errorf(w.Pos(), "division by zero")
	}
	badShift := func(count float64) bool { return count < 0 || count > 31 }
	if (t.op == tree.Shl || t.op == tree.Shr) && constantValues(x.x) != nil && slices.ContainsFunc(right, badShift) {
		return c.errorf(w.Pos(), "a shift must be by 0 to 31 bits")
	}
	if t.op == tree.Div {
		t.op, y.x = division(x.x, y.x)
	}
	if t.op < tree.MatMul {
		x.x, y.x = splat(x.x, t.result), splat(y.x, t.result)
	}
	if w.Assign {
		node.T = x.typ()
		return operand{x: &tree.Assign{Node: node, Op: t.op, Target: x.x, Value: y.x}}
	}
	if t.op == tree.LogicalAnd || t.op == tree.LogicalOr {
		if value, known := truth(x.x); known && value == (t.op == tree.LogicalOr) {
			return operand{x: x.x}
		} else if known {
			return operand{x: y.x}
		}
	}
	return operand{x: fold(&tree.Binary{Node: node, Op: t.op, X: x.x, Y: y.x}), literal: literal}
}

// division returns the operator and the right operand for x / y. Skia multiplies by the reciprocal of a constant, and
// of a scalar under a matrix. That changes the last bit, which floor(x / 3) makes visible.
func division(x, y tree.Expr) (tree.Op, tree.Expr) {
	t := y.Type()
	bothConstant := constantValues(x) != nil && constantValues(y) != nil
	if t.Number != types.FloatNumber || t.Kind == types.KindMatrix || bothConstant {
		return tree.Div, y
	}
	node := tree.Node{T: t, At: y.Pos()}
	reciprocal := fold(&tree.Binary{Node: node, Op: tree.Div, X: filled(node.At, t, 1), Y: y})
	if constantValues(reciprocal) != nil || x.Type().Kind == types.KindMatrix {
		return tree.Mul, reciprocal
	}
	return tree.Div, y
}

func exceedsInt(o operand) bool {
	values := constantValues(o.x)
	return values != nil && values[0] > math.MaxInt32
}

// largeLiterals computes with two integer literals as uints, since one of them is too large for an int.
func (c *checker) largeLiterals(w *syntax.Binary, x, y operand) operand {
	x, y = operand{x: convert(x.x, types.Uint)}, operand{x: convert(y.x, types.Uint)}
	t, _ := binaryTypes(w.Op, x, y)
	result := c.operation(w, t, x, y)
	if values := constantValues(result.x); values != nil && t.result == types.Uint {
		return operand{x: filled(w.Pos(), types.Int, values[0]), literal: true}
	}
	return result
}

package codegen

import (
	"example.com/sz/sksl/internal/mathlib"
	"example.com/sz/sksl/internal/spmd"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

var machineOps = map[tree.Op]spmd.Op{
	tree.Add: spmd.Add, tree.Sub: spmd.Sub, tree.Mul: spmd.Mul, tree.Div: spmd.Div, tree.Rem: spmd.Rem,
	tree.And: spmd.And, tree.Or: spmd.Or, tree.Xor: spmd.Xor, tree.LogicalXor: spmd.Xor,
	tree.Shl: spmd.Shl, tree.Shr: spmd.Shr,
	tree.Equal: spmd.Equal, tree.NotEqual: spmd.NotEqual, tree.Less: spmd.Less, tree.LessEqual: spmd.LessEqual,
	tree.Greater: spmd.Less, tree.GreaterEqual: spmd.LessEqual,
}

var unsignedOps = map[spmd.Op]spmd.Op{
	spmd.Div: spmd.UDiv, spmd.Rem: spmd.URem, spmd.Shr: spmd.UShr, spmd.Min: spmd.UMin, spmd.Max: spmd.UMax,
	spmd.Less: spmd.ULess, spmd.LessEqual: spmd.ULessEqual,
}

// opFor returns the form of op for values of type t.
func opFor(op spmd.Op, t *types.Type) spmd.Op {
	if t.Number == types.UintNumber && unsignedOps[op] != 0 {
		return unsignedOps[op]
	}
	return op
}

// operate applies an operator that needs both of its operands.
func (g *generator) operate(op tree.Op, x, y values, xType, yType *types.Type) values {
	switch op {
	case tree.MatMul:
		return g.MatMul(x, y, yType.Rows)
	case tree.Equal:
		return g.reduce(spmd.And, g.eachPair(op, x, y, xType))
	case tree.NotEqual:
		return g.reduce(spmd.Or, g.eachPair(op, x, y, xType))
	}
	return g.eachPair(op, x, y, xType)
}

func (g *generator) eachPair(op tree.Op, x, y values, t *types.Type) values {
	if op == tree.Greater || op == tree.GreaterEqual {
		x, y = y, x
	}
	machineOp := opFor(machineOps[op], t)
	return mathlib.Zip(x, y, func(x, y spmd.Value) spmd.Value { return g.Binary(machineOp, x, y) })
}

func (g *generator) reduce(op spmd.Op, list values) values {
	result := list[0]
	for _, v := range list[1:] {
		result = g.Binary(op, result, v)
	}
	return values{result}
}

func (g *generator) unary(op tree.Op, x spmd.Value) spmd.Value {
	switch {
	case op == tree.Not:
		return g.Not(x)
	case op == tree.Complement:
		return g.Binary(spmd.Xor, x, g.Int(-1))
	case g.TypeOf(x) == spmd.Float:
		return g.Unary(spmd.Neg, x)
	}
	return g.Sub(g.Int(0), x)
}

func (g *generator) convert(x spmd.Value, from, to types.Number) spmd.Value {
	switch {
	case machineType(from) == machineType(to):
		return x
	case to == types.BoolNumber:
		return g.Binary(spmd.NotEqual, x, g.Constant(g.TypeOf(x), 0))
	case from == types.BoolNumber && to == types.FloatNumber:
		return g.Select(x, g.Float(1), g.Float(0))
	case from == types.BoolNumber:
		return g.Select(x, g.Int(1), g.Int(0))
	case from == types.IntNumber:
		return g.Unary(spmd.IntToFloat, x)
	case from == types.UintNumber:
		return g.Unary(spmd.UintToFloat, x)
	case to == types.IntNumber:
		return g.Unary(spmd.FloatToInt, x)
	}
	return g.Unary(spmd.FloatToUint, x)
}

package codegen

import (
	"slices"

	"example.com/sz/sksl/internal/mathlib"
	"example.com/sz/sksl/internal/spmd"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// value evaluates an expression to its slots.
func (g *generator) value(e tree.Expr) values { return g.load(g.expr(e), e.Type()) }

func (g *generator) scalar(e tree.Expr) spmd.Value { return g.value(e)[0] }

// expr evaluates an expression. The result may be part of a variable, so it must be read before anything else runs.
func (g *generator) expr(e tree.Expr) place {
	g.checkSize()
	switch e := e.(type) {
	case *tree.Constant:
		return constant{Constant: e}
	case *tree.Ref:
		return g.variable(e.Var)
	case *tree.Field:
		return g.part(g.expr(e.X), e.X.Type().Fields[e.Index].Offset)
	case *tree.Index:
		array := g.expr(e.X)
		return g.element(array, e.X.Type(), g.scalar(e.Index))
	case *tree.Swizzle:
		return g.load(swizzle{g.expr(e.X), e.Components}, e.T)
	case *tree.Construct:
		return g.construct(e)
	case *tree.Splat:
		return slices.Repeat(g.value(e.X), e.T.Slots)
	case *tree.Diagonal:
		return g.diagonal(e.T, g.scalar(e.X))
	case *tree.Resize:
		return g.resize(e)
	case *tree.Convert:
		from, to := e.X.Type().Number, e.T.Number
		return values(mathlib.Each(g.value(e.X), func(x spmd.Value) spmd.Value { return g.convert(x, from, to) }))
	case *tree.Unary:
		return values(mathlib.Each(g.value(e.X), func(x spmd.Value) spmd.Value { return g.unary(e.Op, x) }))
	case *tree.Binary:
		return g.binary(e)
	case *tree.Assign:
		return g.assign(e)
	case *tree.Ternary:
		return g.ternary(e)
	case *tree.Call:
		return g.call(e)
	case *tree.BuiltinCall:
		return g.builtin(e)
	case *tree.Eval:
		return g.eval(e)
	}
	g.appendStage(e.(*tree.Append))
	return zeros{}
}

func (g *generator) construct(e *tree.Construct) place {
	if e.T.Slots <= maxRegisterSlots {
		return values(slices.Concat(g.values(e.Args)...))
	}
	result := g.allocate(e.T)
	offset := 0
	for _, arg := range e.Args {
		g.copy(g.part(result, offset), g.expr(arg), arg.Type())
		offset += arg.Type().Slots
	}
	return result
}

func (g *generator) values(list []tree.Expr) [][]spmd.Value {
	result := make([][]spmd.Value, len(list))
	for i, e := range list {
		result[i] = g.value(e)
	}
	return result
}

func (g *generator) diagonal(t *types.Type, x spmd.Value) values {
	result := g.load(zeros{}, t)
	for i := range min(t.Cols, t.Rows) {
		result[i*t.Rows+i] = x
	}
	return result
}

func (g *generator) resize(e *tree.Resize) values {
	old, from := g.value(e.X), e.X.Type()
	result := g.diagonal(e.T, g.Float(1))
	for column := range min(e.T.Cols, from.Cols) {
		copy(result[column*e.T.Rows:][:e.T.Rows], old[column*from.Rows:][:from.Rows])
	}
	return result
}

func (g *generator) ternary(e *tree.Ternary) place {
	cond := g.scalar(e.Cond)
	result := g.temporary(e.T)
	g.If(cond, func() { g.copy(result, g.expr(e.Then), e.T) }, func() { g.copy(result, g.expr(e.Else), e.T) })
	return result
}

func (g *generator) binary(e *tree.Binary) place {
	switch e.Op {
	case tree.Comma:
		g.expr(e.X)
		return g.expr(e.Y)
	case tree.LogicalAnd, tree.LogicalOr:
		undecided := g.scalar(e.X)
		result := g.NewVars(undecided)
		if e.Op == tree.LogicalOr {
			undecided = g.Not(undecided)
		}
		g.If(undecided, func() { g.Set(result, g.scalar(e.Y)) }, nil)
		return variables(result)
	}
	x := g.value(e.X)
	return g.operate(e.Op, x, g.value(e.Y), e.X.Type(), e.Y.Type())
}

func (g *generator) assign(e *tree.Assign) place {
	t := e.Target.Type()
	target := g.target(e.Target)
	if t.Slots > maxRegisterSlots {
		g.copy(target, g.expr(e.Value), t)
		return target
	}
	var old values
	if e.Op != tree.None {
		old = g.load(target, t)
	}
	result := g.value(e.Value)
	if e.Op != tree.None {
		result = g.operate(e.Op, old, result, t, e.Value.Type())
	}
	g.store(target, result)
	if e.Postfix {
		return old
	}
	return result
}

// target evaluates the indices and conditions in an expression that is assigned to.
//
// Those in the arm of a ternary run only if it is chosen, and a value cannot leave the branch that made it. So they are
// first computed into variables, and the place is made of those.
func (g *generator) target(e tree.Expr) place {
	held := map[tree.Expr]spmd.Var{}
	g.holdSelectors(e, held)
	g.evaluateSelectors(e, held)
	return g.selected(e, held)
}

func (g *generator) holdSelectors(e tree.Expr, held map[tree.Expr]spmd.Var) {
	switch e := e.(type) {
	case *tree.Ternary:
		held[e] = g.NewVars(g.Bool(false))
		g.holdSelectors(e.Then, held)
		g.holdSelectors(e.Else, held)
	case *tree.Index:
		// A constant keeps its value whichever way a branch goes.
		initial := g.Int(0)
		if _, ok := e.Index.(*tree.Constant); ok {
			initial = g.scalar(e.Index)
		}
		held[e] = g.NewVars(initial)
		g.holdSelectors(e.X, held)
	case *tree.Field, *tree.Swizzle:
		g.holdSelectors(tree.Operands(e)[0], held)
	}
}

func (g *generator) evaluateSelectors(e tree.Expr, held map[tree.Expr]spmd.Var) {
	switch e := e.(type) {
	case *tree.Ternary:
		g.Set(held[e], g.scalar(e.Cond))
		g.If(g.Get(held[e]), func() { g.evaluateSelectors(e.Then, held) }, func() { g.evaluateSelectors(e.Else, held) })
	case *tree.Index:
		g.evaluateSelectors(e.X, held)
		g.Set(held[e], g.scalar(e.Index))
	case *tree.Field, *tree.Swizzle:
		g.evaluateSelectors(tree.Operands(e)[0], held)
	}
}

func (g *generator) selected(e tree.Expr, held map[tree.Expr]spmd.Var) place {
	switch e := e.(type) {
	case *tree.Ternary:
		return choice{g.Get(held[e]), g.selected(e.Then, held), g.selected(e.Else, held)}
	case *tree.Index:
		return g.element(g.selected(e.X, held), e.X.Type(), g.Get(held[e]))
	case *tree.Field:
		return g.part(g.selected(e.X, held), e.X.Type().Fields[e.Index].Offset)
	case *tree.Swizzle:
		return swizzle{g.selected(e.X, held), e.Components}
	}
	return g.variable(e.(*tree.Ref).Var)
}

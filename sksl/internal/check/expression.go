package check

import (
	"slices"
	"strings"

	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/syntax"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// An operand is a checked expression.
type operand struct {
	x tree.Expr
	// literal is set for a number that is made only of literals, such as -1 or b ? 1 : 0. Its type, int or float, gives
	// way to what it meets.
	literal bool
	// named is set if it is written as a variable or part of one, unlike float(v), which may give the same tree.
	named bool
}

var invalid = operand{x: &tree.Constant{Node: tree.Node{T: types.Invalid}}}

func (o operand) typ() *types.Type { return o.x.Type() }

func (o operand) isInvalid() bool { return o.typ() == types.Invalid }

func (o operand) isOpaque() bool { return o.typ().Kind == types.KindChild || o.typ() == types.Pipeline }

func (c *checker) expr(written syntax.Expr) operand {
	if c.work > MaxWork {
		return invalid
	}
	if c.chain == MaxChain {
		return c.errorf(written.Pos(), "the expression has more than %d operators in a row", MaxChain)
	}
	if c.current != nil {
		c.current.Size++
	}
	c.chain++
	o := c.dispatch(written)
	c.chain--
	if !c.charge(written.Pos(), o.typ()) {
		return invalid
	}
	return o
}

func (c *checker) dispatch(written syntax.Expr) operand {
	switch w := written.(type) {
	case *syntax.Literal:
		of := [...]*types.Type{
			syntax.IntLiteral: types.Int, syntax.FloatLiteral: types.Float, syntax.BoolLiteral: types.Bool,
		}
		return operand{x: filled(w.Pos(), of[w.Kind], w.Value), literal: w.Kind != syntax.BoolLiteral}
	case *syntax.Name:
		return c.name(w)
	case *syntax.Unary:
		return c.unary(w)
	case *syntax.Increment:
		return c.increment(w)
	case *syntax.Binary:
		return c.binary(w)
	case *syntax.Ternary:
		return c.ternary(w)
	case *syntax.Call:
		return c.call(w)
	case *syntax.Index:
		return c.index(w)
	}
	return c.selector(written.(*syntax.Selector))
}

func (c *checker) name(n *syntax.Name) operand {
	s := c.symbols[n.Text]
	if s == nil && n.Text == "sk_FragCoord" {
		if c.fragCoord == nil {
			c.fragCoord = c.newVariable(*n, types.Float.Vector(4), tree.FragCoord)
		}
		s = &symbol{variable: c.fragCoord}
	}
	switch {
	case s != nil && s.value != nil:
		return operand{x: &tree.Constant{Node: tree.Node{T: s.variable.Type, At: n.At}, Values: s.value.Values}}
	case s != nil && s.variable != nil:
		return operand{x: &tree.Ref{Node: tree.Node{T: s.variable.Type, At: n.At}, Var: s.variable}, named: true}
	case c.lookupType(n.Text) != nil:
		return c.errorf(n.At, "'%s' is a type, not a value", n.Text)
	case s != nil || builtins()[n.Text] != nil:
		return c.errorf(n.At, "'%s' is a function, not a value", n.Text)
	}
	return c.undeclared(n)
}

func (c *checker) ternary(w *syntax.Ternary) operand {
	cond := c.condition(w.Cond)
	then, otherwise := c.expr(w.Then), c.expr(w.Else)
	if cond.Type() == types.Invalid || then.isInvalid() || otherwise.isInvalid() {
		return invalid
	}
	t := commonType(then.typ(), then.literal, otherwise.typ(), otherwise.literal)
	if t == nil || t.Slots == 0 {
		return c.errorf(w.Pos(), "'?' cannot choose between '%s' and '%s'", then.typ(), otherwise.typ())
	}
	result := operand{literal: then.literal && otherwise.literal, named: then.named && otherwise.named}
	if !result.literal || then.typ() != otherwise.typ() {
		then, otherwise = c.coerce(then, t), c.coerce(otherwise, t)
	}
	if then.isInvalid() || otherwise.isInvalid() {
		return invalid
	}
	switch value, known := truth(cond); {
	case known && value && then.typ() == t:
		result.x, result.named = then.x, then.named
	case known && !value && otherwise.typ() == t:
		result.x, result.named = otherwise.x, otherwise.named
	default:
		result.x = fold(&tree.Ternary{Node: tree.Node{T: t, At: w.Pos()}, Cond: cond, Then: then.x, Else: otherwise.x})
	}
	return result
}

func (c *checker) index(w *syntax.Index) operand {
	base, index := c.expr(w.X), c.integer(c.expr(w.Index))
	t := base.typ()
	switch values := constantValues(index.x); {
	case base.isInvalid() || index.isInvalid():
		return invalid
	case t.Elem == nil:
		return c.errorf(w.Pos(), "'%s' cannot be indexed", t)
	case values == nil:
		forVariables(base.x, func(v *tree.Variable) { v.Indexed = true })
	case values[0] < 0 || values[0] >= float64(t.Len):
		return c.errorf(w.Index.Pos(), "the index %.0f is out of range for '%s'", values[0], t)
	}
	x := &tree.Index{Node: tree.Node{T: t.Elem, At: w.Pos()}, X: base.x, Index: index.x}
	return operand{x: fold(x), named: base.named}
}

// forVariables visits the variables of which x may be a part.
func forVariables(x tree.Expr, visit func(*tree.Variable)) {
	switch x := x.(type) {
	case *tree.Ref:
		visit(x.Var)
	case *tree.Field, *tree.Index, *tree.Swizzle:
		forVariables(tree.Operands(x)[0], visit)
	case *tree.Ternary:
		forVariables(x.Then, visit)
		forVariables(x.Else, visit)
	}
}

func (c *checker) selector(w *syntax.Selector) operand {
	base := c.expr(w.X)
	switch t := base.typ(); t.Kind {
	case types.KindInvalid:
		return invalid
	case types.KindScalar, types.KindVector:
		if base.literal {
			base = c.coerce(base, t)
		}
		return c.swizzle(w.Pos(), base, w.Name)
	case types.KindStruct:
		if i := slices.IndexFunc(t.Fields, func(f types.Field) bool { return f.Name == w.Name }); i >= 0 {
			x := &tree.Field{Node: tree.Node{T: t.Fields[i].Type, At: w.Pos()}, X: base.x, Index: i}
			return operand{x: fold(x), named: base.named}
		}
	}
	return c.errorf(w.Pos(), "'%s' has no field '%s'", base.typ(), w.Name)
}

// swizzleLetters has the four sets of names for components. One swizzle keeps to one set.
const swizzleLetters = "xyzw" + "rgba" + "stpq" + "LTRB"

func (c *checker) swizzle(at source.Pos, base operand, letters string) operand {
	if base.isInvalid() {
		return invalid
	}
	t := base.typ()
	var components []int
	set := -1
	for _, letter := range letters {
		i := strings.IndexRune(swizzleLetters, letter)
		switch {
		case letter == '0' || letter == '1':
			continue
		case i < 0 || i%4 >= t.Rows:
			return c.errorf(at, "'%s' has no component '%c'", t, letter)
		case set >= 0 && set != i/4:
			return c.errorf(at, "the swizzle '%s' mixes sets of names", letters)
		}
		set = i / 4
		components = append(components, i%4)
	}
	switch {
	case len(letters) > 4:
		return c.errorf(at, "the swizzle '%s' has more than four components", letters)
	case components == nil:
		return c.errorf(at, "the swizzle '%s' must name a component", letters)
	}
	x := fold(&tree.Swizzle{Node: tree.Node{T: t.Vector(len(components)), At: at}, X: base.x, Components: components})
	if len(components) == len(letters) {
		return operand{x: x, named: base.named}
	}
	return operand{x: withConstants(x, letters)}
}

// withConstants finishes a swizzle such as v.x0z1, given v.xz, as float4(v.xz, 0, 1).xzyw.
func withConstants(picked tree.Expr, letters string) tree.Expr {
	node := tree.Node{T: picked.Type().Vector(len(letters)), At: picked.Pos()}
	args := []tree.Expr{picked}
	order := make([]int, len(letters))
	nextPicked, nextConstant := 0, picked.Type().Slots
	for i, letter := range letters {
		if letter != '0' && letter != '1' {
			order[i] = nextPicked
			nextPicked++
			continue
		}
		args = append(args, filled(node.At, node.T.Scalar(), float64(letter-'0')))
		order[i] = nextConstant
		nextConstant++
	}
	return fold(&tree.Swizzle{Node: node, X: fold(&tree.Construct{Node: node, Args: args}), Components: order})
}

// checkTarget reports an error unless o can be assigned, and notes that its variables are.
func (c *checker) checkTarget(o operand) {
	if !o.named {
		what := "this expression"
		if constantValues(o.x) != nil {
			what = "a constant"
		}
		c.errorf(o.x.Pos(), "cannot assign to %s", what)
		return
	}
	switch x := o.x.(type) {
	case *tree.Ref:
		if v := x.Var; v.Const || v.Storage > tree.Global || v.Type == types.Pipeline {
			c.errorf(x.At, "cannot assign to '%s', which is read only", v.Name)
		}
		x.Var.Assigned = true
	case *tree.Ternary:
		c.checkTarget(operand{x: x.Then, named: true})
		c.checkTarget(operand{x: x.Else, named: true})
	case *tree.Swizzle:
		if len(slices.Compact(slices.Sorted(slices.Values(x.Components)))) < len(x.Components) {
			c.errorf(x.At, "cannot assign to a swizzle that names a component twice")
		}
		c.checkTarget(operand{x: x.X, named: true})
	case *tree.Field, *tree.Index:
		c.checkTarget(operand{x: tree.Operands(x)[0], named: true})
	}
}

package check

import (
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// construct checks a constructor of the type node.T.
func (c *checker) construct(node tree.Node, args []operand) operand {
	t := node.T
	switch {
	case t.Slots == 0:
		return c.errorf(node.At, "'%s' cannot be constructed", t)
	case t.Number == types.NoNumber:
		return c.constructAggregate(node, args)
	}
	parts := make([]tree.Expr, len(args))
	slots := 0
	for i, arg := range args {
		from := arg.typ()
		if from.Cols == 2 && from.Rows == 2 && t.Kind == types.KindVector && t.Rows == 4 {
			from = from.Vector(4)
			arg.x = fold(&tree.Construct{Node: tree.Node{T: from, At: arg.x.Pos()}, Args: []tree.Expr{arg.x}})
		}
		resizes := len(args) == 1 && t.Kind == types.KindMatrix
		if from.Number == types.NoNumber || from.Kind == types.KindMatrix && !resizes {
			return c.errorf(arg.x.Pos(), "'%s' cannot be made from '%s'", t, from)
		}
		parts[i] = c.cast(arg, t.Scalar())
		slots += from.Slots
	}
	var x tree.Expr = &tree.Construct{Node: node, Args: parts}
	switch {
	case len(parts) == 1 && parts[0].Type() == t:
		return operand{x: parts[0]}
	case slots == 1 && t.Kind == types.KindVector:
		x = &tree.Splat{Node: node, X: parts[0]}
	case slots == 1 && t.Kind == types.KindMatrix:
		x = &tree.Diagonal{Node: node, X: parts[0]}
	case len(parts) == 1 && t.Kind == types.KindMatrix && parts[0].Type().Kind == types.KindMatrix:
		x = &tree.Resize{Node: node, X: parts[0]}
	case len(parts) == 1 && slots > t.Slots && t.Kind != types.KindMatrix:
		return c.errorf(node.At, "'%s' cannot be made from '%s': use '.%s'", t, args[0].typ(), swizzleLetters[:t.Slots])
	case slots != t.Slots:
		return c.errorf(node.At, "'%s' needs %s, but has %d", t, count(t.Slots, "scalar"), slots)
	}
	return operand{x: fold(x)}
}

// constructAggregate checks a constructor of an array or a struct, whose arguments convert only implicitly.
func (c *checker) constructAggregate(node tree.Node, args []operand) operand {
	t := node.T
	if t.Kind == types.KindArray && len(args) == 1 && conversionCost(args[0].typ(), false, t) != impossible {
		return operand{x: fold(&tree.Construct{Node: node, Args: []tree.Expr{args[0].x}})}
	}
	if wanted := t.Len + len(t.Fields); len(args) != wanted {
		return c.errorf(node.At, "'%s' needs %s, but has %d", t, count(wanted, "argument"), len(args))
	}
	parts, ok := c.coerceAll(args, func(i int) *types.Type {
		if t.Kind == types.KindArray {
			return t.Elem
		}
		return t.Fields[i].Type
	})
	if !ok {
		return invalid
	}
	return operand{x: fold(&tree.Construct{Node: node, Args: parts})}
}

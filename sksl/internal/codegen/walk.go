package codegen

import "example.com/sz/sksl/internal/tree"

// walk visits a statement or an expression, which may be nil, and then all that are in it.
func walk(node any, visit func(any)) {
	if node == nil {
		return
	}
	visit(node)
	each := func(nodes ...any) {
		for _, n := range nodes {
			walk(n, visit)
		}
	}
	switch n := node.(type) {
	case *tree.Block:
		for _, s := range n.Stmts {
			each(s)
		}
	case *tree.Declare:
		each(n.Init)
	case *tree.ExprStmt:
		each(n.X)
	case *tree.If:
		each(n.Cond, n.Then, n.Else)
	case *tree.Loop:
		each(n.Cond, n.Body, n.Next)
	case *tree.Switch:
		each(n.Value)
		for _, c := range n.Cases {
			each(c.Body)
		}
	case *tree.Return:
		each(n.Value)
	case tree.Expr:
		for _, operand := range operands(n) {
			each(operand)
		}
	}
}

func operands(e tree.Expr) []tree.Expr {
	switch e := e.(type) {
	case *tree.Field:
		return []tree.Expr{e.X}
	case *tree.Index:
		return []tree.Expr{e.X, e.Index}
	case *tree.Swizzle:
		return []tree.Expr{e.X}
	case *tree.Splat:
		return []tree.Expr{e.X}
	case *tree.Diagonal:
		return []tree.Expr{e.X}
	case *tree.Resize:
		return []tree.Expr{e.X}
	case *tree.Convert:
		return []tree.Expr{e.X}
	case *tree.Unary:
		return []tree.Expr{e.X}
	case *tree.Binary:
		return []tree.Expr{e.X, e.Y}
	case *tree.Assign:
		return []tree.Expr{e.Target, e.Value}
	case *tree.Ternary:
		return []tree.Expr{e.Cond, e.Then, e.Else}
	case *tree.Construct:
		return e.Args
	case *tree.Call:
		return e.Args
	case *tree.BuiltinCall:
		return e.Args
	case *tree.Eval:
		return e.Args
	case *tree.Append:
		return e.Args
	}
	return nil
}

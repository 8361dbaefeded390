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
		for _, operand := range tree.Operands(n) {
			each(operand)
		}
	}
}

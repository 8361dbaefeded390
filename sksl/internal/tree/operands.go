package tree

// Operands returns the expressions that are directly in e, in the order of the source.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Field:
		return []Expr{e.X}
	case *Index:
		return []Expr{e.X, e.Index}
	case *Swizzle:
		return []Expr{e.X}
	case *Splat:
		return []Expr{e.X}
	case *Diagonal:
		return []Expr{e.X}
	case *Resize:
		return []Expr{e.X}
	case *Convert:
		return []Expr{e.X}
	case *Unary:
		return []Expr{e.X}
	case *Binary:
		return []Expr{e.X, e.Y}
	case *Assign:
		return []Expr{e.Target, e.Value}
	case *Ternary:
		return []Expr{e.Cond, e.Then, e.Else}
	case *Construct:
		return e.Args
	case *Call:
		return e.Args
	case *BuiltinCall:
		return e.Args
	case *Eval:
		return e.Args
	}
	return nil
}

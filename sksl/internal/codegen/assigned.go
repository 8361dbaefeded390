package codegen

import (
	"maps"
	"slices"

	"example.com/sz/sksl/internal/tree"
)

// assignments remembers which outer variables each loop and each function's body may set.
type assignments map[tree.Stmt][]*tree.Variable

// in returns the variables that are declared outside s, and that s or a function that it calls may set.
func (known assignments) in(s tree.Stmt) []*tree.Variable {
	if list, ok := known[s]; ok {
		return list
	}
	set := map[*tree.Variable]bool{}
	var declared []*tree.Variable
	walk(s, func(node any) {
		switch n := node.(type) {
		case *tree.Declare:
			declared = append(declared, n.Var)
		case *tree.Assign:
			addTargets(set, n.Target)
		case *tree.BuiltinCall:
			if n.Func == tree.Modf {
				addTargets(set, n.Args[1])
			}
		case *tree.Call:
			known.addCall(set, n)
		}
	})
	for _, v := range declared {
		delete(set, v)
	}
	known[s] = slices.SortedFunc(maps.Keys(set), func(a, b *tree.Variable) int { return a.ID - b.ID })
	return known[s]
}

func (known assignments) addCall(set map[*tree.Variable]bool, call *tree.Call) {
	for i, param := range call.Func.Params {
		if param.Mode&tree.Out != 0 {
			addTargets(set, call.Args[i])
		}
	}
	for _, v := range known.in(call.Func.Body) {
		if v.Storage == tree.Global {
			set[v] = true
		}
	}
}

func addTargets(set map[*tree.Variable]bool, target tree.Expr) {
	switch e := target.(type) {
	case *tree.Ref:
		set[e.Var] = true
	case *tree.Ternary:
		addTargets(set, e.Then)
		addTargets(set, e.Else)
	default:
		addTargets(set, tree.Operands(e)[0])
	}
}

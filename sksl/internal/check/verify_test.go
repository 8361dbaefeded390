package check

import (
	"testing"

	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// A verifier holds a program to what the comments of package tree promise.
type verifier struct {
	*testing.T
	result   *types.Type
	declared map[*tree.Variable]bool
}

func verify(t *testing.T, program *tree.Program) {
	v := &verifier{T: t, declared: map[*tree.Variable]bool{}}
	for _, d := range program.Globals {
		v.stmt(d)
	}
	for _, f := range program.Functions {
		v.result = f.Result
		v.stmt(f.Body)
		v.require(f.Result == types.Void || endsInJump(f.Body), f)
	}
}

func (v *verifier) require(holds bool, node any) {
	v.Helper()
	if !holds {
		v.Fatalf("malformed %T: %+[1]v", node)
	}
}

// agree reports whether two types differ at most in precision.
func agree(t, u *types.Type) bool { return conversionCost(t, false, u) < impossible }

// typed verifies an expression that may be nil, and that it has the type t unless that is nil.
func (v *verifier) typed(x tree.Expr, t *types.Type) {
	if x != nil {
		v.expr(x)
		v.require(t == nil || agree(x.Type(), t), x)
	}
}

func (v *verifier) stmt(s tree.Stmt) {
	switch s := s.(type) {
	case *tree.Block:
		for _, inner := range s.Stmts {
			v.stmt(inner)
		}
	case *tree.Declare:
		v.typed(s.Init, s.Var.Type)
		v.declared[s.Var] = true
	case *tree.ExprStmt:
		v.expr(s.X)
	case *tree.If:
		v.typed(s.Cond, types.Bool)
		v.stmt(s.Then)
		v.stmt(s.Else)
	case *tree.Loop:
		v.typed(s.Cond, types.Bool)
		v.typed(s.Next, nil)
		v.stmt(s.Body)
	case *tree.Switch:
		v.expr(s.Value)
		for _, one := range s.Cases {
			v.stmt(one.Body)
		}
	case *tree.Return:
		v.require((s.Value == nil) == (v.result == types.Void), s)
		v.typed(s.Value, v.result)
	}
}

func (v *verifier) expr(x tree.Expr) {
	t := x.Type()
	v.require(t != types.Invalid, x)
	for _, o := range tree.Operands(x) {
		v.expr(o)
	}
	switch x := x.(type) {
	case *tree.Constant:
		v.require(len(x.Values) == t.Slots, x)
	case *tree.Ref:
		v.require(v.declared[x.Var] || x.Var.Storage != tree.Local && x.Var.Storage != tree.Global, x)
	case *tree.Construct:
		slot := 0
		for _, arg := range x.Args {
			v.require(arg.Type().SlotNumber(0) == t.SlotNumber(slot), x)
			slot += arg.Type().Slots
		}
		v.require(slot == t.Slots, x)
	case *tree.Splat, *tree.Diagonal:
		v.require(agree(tree.Operands(x)[0].Type(), t.Scalar()), x)
	case *tree.Convert:
		v.require(x.X.Type().Slots == t.Slots && x.X.Type().Number != t.Number && t.Cols == 1, x)
	case *tree.Binary:
		v.require(x.Op == tree.MatMul || x.Op == tree.Comma || agree(x.X.Type(), x.Y.Type()), x)
		v.require(x.Op >= tree.MatMul || agree(x.X.Type(), t), x)
	case *tree.Ternary:
		v.require(x.Cond.Type() == types.Bool && agree(x.Then.Type(), t) && agree(x.Else.Type(), t), x)
	case *tree.Assign:
		v.require(agree(x.Target.Type(), t), x)
		v.require(x.Op == tree.MatMul || agree(x.Value.Type(), t), x)
		targets := 0
		forVariables(x.Target, func(target *tree.Variable) {
			v.require(target.Assigned, x)
			targets++
		})
		v.require(targets > 0, x)
	case *tree.Call:
		v.require(x.Func.Body != nil, x)
		for i, arg := range x.Args {
			v.require(agree(arg.Type(), x.Func.Params[i].Type), x)
		}
	}
}

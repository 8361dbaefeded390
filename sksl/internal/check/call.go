package check

import (
	"slices"
	"strconv"
	"strings"

	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/syntax"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

func (c *checker) call(w *syntax.Call) operand {
	if name, ok := w.Func.(*syntax.Name); ok && name.Text == "append" && c.symbols[name.Text] == nil {
		return c.appendStage(w)
	}
	args, ok := c.arguments(w.Args)
	if !ok {
		return invalid
	}
	switch callee := w.Func.(type) {
	case *syntax.Selector:
		return c.eval(callee, args)
	case *syntax.Name:
		if t := c.lookupType(callee.Text); t == types.Invalid {
			return invalid
		} else if t != nil {
			return c.construct(tree.Node{T: t, At: callee.At}, args)
		}
		return c.callByName(callee, args)
	case *syntax.Index:
		if name, ok := callee.X.(*syntax.Name); ok && c.lookupType(name.Text) != nil {
			t := c.arrayOf(c.lookupType(name.Text), []syntax.Expr{callee.Index})
			if t == types.Invalid {
				return invalid
			}
			return c.construct(tree.Node{T: t, At: name.At}, args)
		}
	}
	return c.errorf(w.Pos(), "this is not a function")
}

func (c *checker) arguments(written []syntax.Expr) ([]operand, bool) {
	args := make([]operand, len(written))
	for i, w := range written {
		args[i] = c.expr(w)
	}
	return args, !slices.ContainsFunc(args, operand.isInvalid)
}

func (c *checker) coerceAll(args []operand, to func(i int) *types.Type) ([]tree.Expr, bool) {
	coerced := make([]tree.Expr, len(args))
	ok := true
	for i, arg := range args {
		coerced[i] = c.coerce(arg, to(i)).x
		ok = ok && coerced[i].Type() != types.Invalid
	}
	return coerced, ok
}

func callCost(args []operand, param func(i int) *types.Type) cost {
	var total cost
	for i, arg := range args {
		total = min(total+conversionCost(arg.typ(), arg.literal, param(i)), impossible)
	}
	return total
}

func (f *function) paramType(i int) *types.Type { return f.Params[i].Type }

// callByName chooses the cheapest overload, of the program's and the built-in ones, or of equals the first.
func (c *checker) callByName(name *syntax.Name, args []operand) operand {
	s := c.symbols[name.Text]
	if s == nil {
		s = &symbol{}
	} else if s.overloads == nil {
		return c.errorf(name.At, "'%s' is not a function", name.Text)
	}
	var best *function
	least := impossible
	for _, f := range s.overloads {
		if slices.ContainsFunc(f.Params, func(p *tree.Variable) bool { return p.Type == types.Invalid }) {
			return invalid
		}
		if len(f.Params) == len(args) && callCost(args, f.paramType) < least {
			best, least = f, callCost(args, f.paramType)
		}
	}
	builtin := matchBuiltin(name.Text, args)
	switch {
	case best != nil && !builtin.beats(best, least):
		return c.callFunction(name.At, best, args)
	case builtin.cost < impossible:
		return c.callBuiltin(name.At, builtin, args)
	case name.Text == "print":
		return c.callPrint(name.At, args)
	case len(s.overloads) == 1 && builtins()[name.Text] == nil:
		return c.callFunction(name.At, s.overloads[0], args) // That says which argument is wrong.
	case s.overloads != nil || builtins()[name.Text] != nil:
		return c.missingf(name.At, "no overload of '%s' takes (%s)", name.Text, typeNames(args))
	}
	return c.undeclared(name)
}

func typeNames(args []operand) string {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.typ().Name
	}
	return strings.Join(names, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func (c *checker) callFunction(at source.Pos, f *function, args []operand) operand {
	if len(args) != len(f.Params) {
		return c.missingf(at, "'%s' takes %s, but has %d", f.Name, count(len(f.Params), "argument"), len(args))
	}
	coerced, ok := c.coerceAll(args, f.paramType)
	if !ok {
		return invalid
	}
	for i, p := range f.Params {
		if p.Mode != tree.In {
			c.checkTarget(args[i])
		}
	}
	if c.current != nil {
		c.current.calls = append(c.current.calls, callSite{at, f})
	}
	return operand{x: &tree.Call{Node: tree.Node{T: f.Result, At: at}, Func: f.Function, Args: coerced}}
}

func (c *checker) callPrint(at source.Pos, args []operand) operand {
	if len(args) == 0 || slices.ContainsFunc(args, func(arg operand) bool { return arg.typ().Slots == 0 }) {
		return c.errorf(at, "'print' takes one or more values, not (%s)", typeNames(args))
	}
	values, ok := c.coerceAll(args, func(i int) *types.Type { return args[i].typ() })
	if !ok {
		return invalid
	}
	return operand{x: &tree.BuiltinCall{Node: tree.Node{T: types.Void, At: at}, Func: tree.Print, Args: values}}
}

func (c *checker) eval(method *syntax.Selector, args []operand) operand {
	child := c.expr(method.X)
	if child.isInvalid() {
		return invalid
	}
	ref, ok := child.x.(*tree.Ref)
	if !ok || ref.T.Kind != types.KindChild || method.Name != "eval" {
		return c.errorf(method.Pos(), "'%s' has no method '%s'", child.typ(), method.Name)
	}
	color := types.Half.Vector(4)
	params := []*types.Type{color}
	switch ref.T {
	case types.Shader:
		params[0] = types.Float.Vector(2)
	case types.Blender:
		params = append(params, color)
	}
	if len(args) != len(params) {
		return c.errorf(method.Pos(), "'eval' takes %s, but has %d", count(len(params), "argument"), len(args))
	}
	coerced, ok := c.coerceAll(args, func(i int) *types.Type { return params[i] })
	if !ok {
		return invalid
	}
	return operand{x: &tree.Eval{Node: tree.Node{T: color, At: method.Pos()}, Child: ref.Var, Args: coerced}}
}

func (c *checker) appendStage(w *syntax.Call) operand {
	if len(w.Args) != 2 || c.current == nil {
		return c.errorf(w.Pos(), "'append' takes a pipeline and a stage")
	}
	pipeline, isPipeline := c.coerce(c.expr(w.Args[0]), types.Pipeline).x.(*tree.Ref)
	if !isPipeline {
		return invalid
	}
	name, ok := w.Args[1].(*syntax.Name)
	if !ok {
		return c.errorf(w.Args[1].Pos(), "expected the name of a stage")
	}
	x := &tree.Append{Node: tree.Node{T: types.Void, At: w.Pos()}, Pipeline: pipeline.Var, Name: name.Text}
	if s := c.symbols[name.Text]; s != nil {
		i := slices.IndexFunc(s.overloads, func(f *function) bool { return f.IsStage() || f.Name == "main" })
		if i >= 0 {
			x.Func = s.overloads[i].Function
			c.current.appended = append(c.current.appended, callSite{name.At, s.overloads[i]})
		} else if s.variable != nil && s.variable.Storage == tree.Child {
			x.Child = s.variable
		}
	}
	if x.Func == nil && x.Child == nil && !slices.Contains(c.stages, name.Text) {
		return c.missingf(name.At, "'%s' is not a stage: it must be built in, a child, or of the form "+
			"void f(int x, int y, inout half4 color)", name.Text)
	}
	return operand{x: x}
}

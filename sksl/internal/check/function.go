package check

import (
	"math"
	"slices"
	"strings"

	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/syntax"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// A function is a tree.Function with what only the checker needs.
type function struct {
	*tree.Function
	slots    int
	calls    []callSite
	appended []callSite
	height   int // of the deepest chain of calls that starts here, once it is known
}

type callSite struct {
	at     source.Pos
	callee *function
}

func (c *checker) function(written *syntax.Function) {
	declared := &tree.Function{Name: written.Name.Text, Pos: written.Name.At}
	declared.Result = c.resolveType(&written.Result, "a function", syntax.Inline|syntax.NoInline)
	if written.Result.Qualifiers&syntax.Inline != 0 && written.Result.Qualifiers&syntax.NoInline != 0 {
		c.errorf(written.Result.At, "a function cannot be both 'inline' and 'noinline'")
	}
	if kind := declared.Result.Kind; kind == types.KindChild || kind == types.KindPipeline {
		c.errorf(written.Result.Name.At, "a function cannot return '%s'", declared.Result)
		declared.Result = types.Invalid
	}
	for i := range written.Params {
		declared.Params = append(declared.Params, c.parameter(&written.Params[i]))
	}
	f := c.overload(written.Name, declared)
	if written.Body == nil {
		return
	}
	if f.Body != nil {
		c.errorf(declared.Pos, "'%s' is already defined", describe(declared))
		f = &function{Function: declared}
	}
	f.Params, f.Pos = declared.Params, declared.Pos
	c.body(f, written.Body)
	c.program.Functions = append(c.program.Functions, f.Function)
	if f.Name == "main" {
		c.entryPoint(f.Function)
	}
}

func (c *checker) parameter(p *syntax.Param) *tree.Variable {
	t := c.arrayOf(c.resolveType(&p.Type, "a parameter", syntax.Const|syntax.In|syntax.Out), p.Sizes)
	v := c.newVariable(p.Name, t, tree.Parameter)
	v.Const = p.Type.Qualifiers&syntax.Const != 0
	switch p.Type.Qualifiers & (syntax.In | syntax.Out) {
	case syntax.In | syntax.Out:
		v.Mode = tree.InOut
	case syntax.Out:
		v.Mode = tree.Out
	default:
		v.Mode = tree.In
	}
	switch {
	case t == types.Void || t.Kind == types.KindChild || p.Type.Fields != nil:
		c.errorf(p.Type.Name.At, "a parameter cannot have the type '%s'", t)
		v.Type = types.Invalid
	case v.Mode != tree.In && (v.Const || t == types.Pipeline):
		c.errorf(p.Type.At, "this parameter cannot be 'out'")
	}
	return v
}

// overload returns the function that was declared before with those parameters, or else adds one.
func (c *checker) overload(name syntax.Name, declared *tree.Function) *function {
	s := c.symbols[name.Text]
	if s == nil || s.overloads == nil {
		s = &symbol{}
		c.declare(name, s)
	}
	sameType := func(p, q *tree.Variable) bool { return p.Type.Equal(q.Type) && p.Type != types.Invalid }
	sameMode := func(p, q *tree.Variable) bool { return p.Mode == q.Mode && p.Const == q.Const }
	for _, earlier := range s.overloads {
		switch {
		case !slices.EqualFunc(earlier.Params, declared.Params, sameType):
			continue
		case !earlier.Result.Equal(declared.Result):
			c.errorf(name.At, "this differs from '%s' only in its result", describe(earlier.Function))
			return &function{Function: declared}
		case !slices.EqualFunc(earlier.Params, declared.Params, sameMode):
			c.errorf(name.At, "the qualifiers of the parameters differ from those in the earlier declaration")
		}
		return earlier
	}
	f := &function{Function: declared}
	if len(s.overloads) == MaxOverloads {
		c.errorf(name.At, "'%s' has more than %d overloads", name.Text, MaxOverloads)
		return f
	}
	s.overloads = append(s.overloads, f)
	c.functions = append(c.functions, f)
	return f
}

func describe(f *tree.Function) string {
	names := make([]string, len(f.Params))
	for i, p := range f.Params {
		names[i] = p.Type.Name
	}
	return f.Result.Name + " " + f.Name + "(" + strings.Join(names, ", ") + ")"
}

func (c *checker) body(f *function, written *syntax.Block) {
	c.current = f
	c.openScope() // The parameters share it with the outermost locals.
	for _, p := range f.Params {
		c.reserve(p)
		c.declare(syntax.Name{At: p.Pos, Text: p.Name}, &symbol{variable: p})
	}
	f.Body = c.statements(written.Stmts)
	c.closeScope()
	c.current = nil
	if f.Result.Slots == 0 || endsInJump(f.Body) {
		return
	}
	if exitsOf(f.Body)&fallsThrough != 0 {
		c.missingf(f.Pos, "'%s' can end without returning a value", f.Name)
	}
	if c.charge(f.Pos, f.Result) {
		// exitsOf trusts a loop to run at least once.
		f.Body.Stmts = append(f.Body.Stmts, &tree.Return{Value: filled(f.Pos, f.Result, 0)})
	}
}

func (c *checker) entryPoint(f *tree.Function) {
	if c.program.Main != nil {
		c.errorf(f.Pos, "a program can have only one 'main'")
	}
	c.program.Main = f
	// Each type is spelt by the length of its vector.
	spell := func(t *types.Type) string {
		switch {
		case t == types.Invalid:
			return "!"
		case t.Kind == types.KindVector && t.Number == types.FloatNumber:
			return string(rune('0' + t.Rows))
		}
		return "?"
	}
	form := spell(f.Result) + ":"
	for _, p := range f.Params {
		form += spell(p.Type)
		if p.Mode != tree.In {
			c.errorf(p.Pos, "a parameter of 'main' cannot be 'out'")
		}
	}
	switch {
	case form == "4:2" || form == "4:" || form == "4:24":
		c.program.Kind = tree.Shader
	case form == "4:4":
		c.program.Kind = tree.ColorFilter
	case form == "4:44":
		c.program.Kind = tree.Blender
	case !strings.Contains(form, "!"):
		c.errorf(f.Pos, "'main' must return half4, and take (float2 coords), (half4 color) or (half4 src, half4 dst)")
	}
}

// checkCalls refuses recursion and calls of what has no body, and completes each function's Size.
func (c *checker) checkCalls() {
	for _, f := range c.functions {
		for _, site := range slices.Concat(f.calls, f.appended) {
			if site.callee.Body == nil {
				c.missingf(site.at, "'%s' is declared but never defined", describe(site.callee.Function))
			}
		}
		c.measure([]*function{f})
	}
}

// measure finds the height and the size of the last function in a chain of calls.
func (c *checker) measure(chain []*function) {
	f := chain[len(chain)-1]
	if f.height > 0 {
		return
	}
	height := 1
	for _, site := range f.calls {
		if i := slices.Index(chain, site.callee); i >= 0 {
			var cycle strings.Builder
			for _, caller := range chain[i:] {
				cycle.WriteString(caller.Name + " calls ")
			}
			c.errorf(site.at, "recursion is not allowed: %s%s", cycle.String(), site.callee.Name)
			continue
		}
		if len(chain) < MaxCallDepth {
			c.measure(append(chain, site.callee))
		}
		if len(chain)+max(site.callee.height, 1) > MaxCallDepth {
			c.errorf(site.at, "calls may nest only %d deep", MaxCallDepth)
			continue
		}
		height = max(height, site.callee.height+1)
		f.Size = int(min(int64(f.Size)+int64(site.callee.Size), math.MaxInt32))
	}
	f.height = height
}

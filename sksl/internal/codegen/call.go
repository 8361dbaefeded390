package codegen

import (
	"slices"

	"example.com/sz/sksl/internal/raster"
	"example.com/sz/sksl/internal/spmd"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// A scope is the state of one copy of a function's body.
type scope struct {
	effect  *Effect
	globals map[*tree.Variable]place
	locals  map[*tree.Variable]place
	result  place
	exits   map[tree.Stmt]*exit // the arms that have moved out of their loops

	returnTo, breakTo, continueTo *spmd.Label
}

// A subroutine is a function that is not inlined. Its parameters and its result have fixed slots in scratch memory.
type subroutine struct {
	code *spmd.Func
	Signature
}

// A Signature gives the first slot, in scratch memory, of each parameter and of the result.
type Signature struct {
	Params []int
	Result int
}

// storedType is the type of a variable. A pipeline is held as a number that the caller in Go chooses.
func storedType(v *tree.Variable) *types.Type {
	if v.Type == types.Pipeline {
		return types.Int
	}
	return v.Type
}

func (g *generator) variable(v *tree.Variable) place {
	switch v.Storage {
	case tree.Uniform:
		return memory{g.Uniforms(), g.Int(g.effect.Uniforms + v.Index)}
	case tree.FragCoord:
		return append(g.load(g.center, types.Float.Vector(2)), g.Float(0), g.Float(1))
	case tree.Global:
		if g.isShared(v) {
			return g.scratchAt(g.unit.globalSlot(g.effect, v))
		}
		return g.globals[v]
	}
	return g.locals[v]
}

func (g *generator) call(e *tree.Call) place {
	args := make([]place, len(e.Args))
	targets := make([]place, len(e.Args))
	for i, param := range e.Func.Params {
		switch param.Mode {
		case tree.Out:
			targets[i] = g.target(e.Args[i])
			args[i] = zeros{}
		case tree.InOut:
			targets[i] = g.target(e.Args[i])
			args[i] = g.snapshot(targets[i], param.Type)
		default:
			args[i] = g.snapshot(g.expr(e.Args[i]), storedType(param))
		}
	}
	result := g.invoke(callee{effect: g.effect, fn: e.Func}, args)
	for i, target := range targets {
		if target != nil {
			g.copy(target, args[i], e.Func.Params[i].Type)
		}
	}
	return result
}

// invoke calls a function, and replaces each argument by the place where the parameter's last value is.
func (g *generator) invoke(c callee, args []place) place {
	if !g.unit.plan.usage[c].outline {
		return g.inline(c, args)
	}
	sub := g.unit.subroutine(c)
	for i, param := range c.fn.Params {
		storage := g.scratchAt(sub.Params[i])
		g.copy(storage, args[i], storedType(param))
		args[i] = storage
	}
	g.Call(sub.code)
	g.PollCancel() // The callee may have been cut short, and calls alone can take for ever.
	return g.snapshot(g.scratchAt(sub.Result), c.fn.Result)
}

func (g *generator) inline(c callee, args []place) place {
	caller := g.scope
	g.scope = scope{effect: c.effect, globals: caller.globals, locals: map[*tree.Variable]place{}}
	g.exits = map[tree.Stmt]*exit{}
	if c.entry || g.globals == nil {
		g.declareGlobals(c.entry)
	}
	for i, param := range c.fn.Params {
		args[i] = g.declare(param, args[i])
		g.locals[param] = args[i]
	}
	result := g.temporary(c.fn.Result)
	g.result = result
	g.Block(func(end *spmd.Label) {
		g.returnTo = end
		g.stmt(c.fn.Body)
	})
	g.scope = caller
	return result
}

// isShared reports whether a global is in scratch memory, where subroutines can see its changes.
func (g *generator) isShared(v *tree.Variable) bool {
	return v.Assigned && g.unit.plan.shared[g.effect]
}

// declareGlobals runs on entry to an effect, and again in each subroutine, which gets its own copy of those that never
// change. Their initial values are constant expressions.
func (g *generator) declareGlobals(isEntry bool) {
	g.globals = map[*tree.Variable]place{}
	for _, d := range g.effect.Program.Globals {
		switch {
		case !g.isShared(d.Var):
			g.globals[d.Var] = g.declare(d.Var, g.initial(d))
		case isEntry:
			g.copy(g.variable(d.Var), g.initial(d), d.Var.Type)
		}
	}
}

// define builds the body of a function that takes its arguments in scratch memory.
func (g *generator) define(c callee, signature Signature) {
	args := make([]place, len(c.fn.Params))
	for i := range args {
		args[i] = g.scratchAt(signature.Params[i])
	}
	g.copy(g.scratchAt(signature.Result), g.inline(c, args), c.fn.Result)
	for i, param := range c.fn.Params {
		if param.Mode&tree.Out != 0 {
			g.copy(g.scratchAt(signature.Params[i]), args[i], param.Type)
		}
	}
}

func (g *generator) eval(e *tree.Eval) values {
	args := g.values(e.Args)
	child := g.effect.Children[e.Child.Index]
	switch {
	case child == nil && e.Child.Type == types.Shader:
		return g.Transparent()
	case child == nil && e.Child.Type == types.ColorFilter:
		return args[0]
	case child == nil:
		child = raster.SrcOver
	case e.Child.Type == types.Shader:
		args = append(args, append(g.Transparent()[:3], g.Float(1)))
	}
	return g.apply(child, args...)
}

// apply runs a shader on a point and a colour, a colour filter on a colour, or a blender on two.
func (g *generator) apply(node Node, args ...[]spmd.Value) raster.Color {
	switch node := node.(type) {
	case raster.Sampler:
		return g.Sample(node, args[0])
	case raster.BlendMode:
		return g.Blend(node, args[0], args[1])
	}
	effect := node.(*Effect)
	main := effect.Program.Main
	places := make([]place, len(main.Params))
	for i := range places {
		places[i] = values(args[i])
	}
	return g.load(g.invoke(callee{effect, main, true}, places), main.Result)
}

// request passes values to Go.
func (g *generator) request(r Request, args [][]spmd.Value) {
	list := slices.Concat(args...)
	r.Effect = g.effect
	r.Slot = g.unit.reserve(len(list))
	g.store(g.scratchAt(r.Slot), list)
	g.Host(len(g.unit.Requests))
	g.unit.Requests = append(g.unit.Requests, r)
}

func (g *generator) appendStage(e *tree.Append) {
	g.request(Request{Append: e}, [][]spmd.Value{g.load(g.variable(e.Pipeline), types.Int)})
}

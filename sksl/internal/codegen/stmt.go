package codegen

import (
	"example.com/sz/sksl/internal/spmd"
	"example.com/sz/sksl/internal/tree"
)

func (g *generator) stmt(s tree.Stmt) {
	if !g.Reachable() {
		return
	}
	switch s := s.(type) {
	case *tree.Block:
		for _, inner := range s.Stmts {
			g.stmt(inner)
		}
	case *tree.Declare:
		g.locals[s.Var] = g.declare(s.Var, g.initial(s))
	case *tree.ExprStmt:
		g.expr(s.X)
	case *tree.If:
		g.If(g.scalar(s.Cond), func() { g.arm(s.Then) }, func() { g.arm(s.Else) })
	case *tree.Loop:
		g.loopWithExits(s)
	case *tree.Switch:
		g.switchStmt(s)
	case *tree.Break:
		g.Jump(g.breakTo)
	case *tree.Continue:
		g.Jump(g.continueTo)
	case *tree.Return:
		if s.Value != nil {
			g.copy(g.result, g.expr(s.Value), s.Value.Type())
		}
		g.Jump(g.returnTo)
	}
}

func (g *generator) initial(d *tree.Declare) place {
	if d.Init == nil {
		return zeros{}
	}
	return g.expr(d.Init)
}

// declare makes the storage of a variable, with the contents of initial. One that is never assigned needs none.
func (g *generator) declare(v *tree.Variable, initial place) place {
	t := storedType(v)
	_, isComputed := initial.(values)
	isAddressed := v.Indexed && t.Depth > 0
	switch {
	case !v.Assigned && isFixed(initial) && (!isComputed || !isAddressed):
		return initial
	case isAddressed || t.Slots > maxRegisterSlots:
		storage := g.allocate(t)
		g.copy(storage, initial, t)
		return storage
	case !v.Assigned:
		return g.load(initial, t)
	}
	return variables(g.NewVars(g.load(initial, t)...))
}

// assignedIn returns the builder's variables that a loop may set.
func (g *generator) assignedIn(s *tree.Loop) []spmd.Var {
	var list []spmd.Var
	for _, v := range g.unit.assigned.in(s) {
		if first, ok := g.variable(v).(variables); ok {
			for i := range v.Type.Slots {
				list = append(list, spmd.Var(int(first)+i))
			}
		}
	}
	return list
}

func (g *generator) loop(s *tree.Loop) {
	outerBreak, outerContinue := g.breakTo, g.continueTo
	g.Loop(g.assignedIn(s), func(end *spmd.Label) {
		test := func() {
			if s.Cond != nil {
				g.If(g.scalar(s.Cond), func() {}, func() { g.Jump(end) })
			}
		}
		if !s.BodyFirst {
			test()
		}
		g.Block(func(next *spmd.Label) {
			g.breakTo, g.continueTo = end, next
			g.stmt(s.Body)
		})
		if s.Next != nil {
			g.expr(s.Next)
		}
		if s.BodyFirst {
			test()
		}
		g.PollCancel()
	})
	g.breakTo, g.continueTo = outerBreak, outerContinue
}

// switchStmt makes a row of ifs. A lane enters at its case, and then runs every later one until it breaks.
func (g *generator) switchStmt(s *tree.Switch) {
	value := g.scalar(s.Value)
	matches := make([]spmd.Value, len(s.Cases))
	matchesAny := g.Bool(false)
	for i, c := range s.Cases {
		if !c.Default {
			matches[i] = g.Equal(value, g.Int(int(c.Value)))
			matchesAny = g.Binary(spmd.Or, matchesAny, matches[i])
		}
	}
	outerBreak := g.breakTo
	g.Block(func(end *spmd.Label) {
		g.breakTo = end
		entered := g.Bool(false)
		for i, c := range s.Cases {
			if c.Default {
				matches[i] = g.Not(matchesAny)
			}
			entered = g.Binary(spmd.Or, entered, matches[i])
			fallsThrough := false
			g.If(entered, func() {
				g.stmt(c.Body)
				fallsThrough = g.Reachable()
			}, nil)
			if !fallsThrough {
				entered = g.Bool(false)
			}
		}
	})
	g.breakTo = outerBreak
}

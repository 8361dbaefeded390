package codegen

import (
	"slices"

	"example.com/sz/sksl/internal/spmd"
	"example.com/sz/sksl/internal/tree"
)

// This file moves costly ways out of a loop to after it. Ray marchers are often written like this:
//
//	for (...) { ...; if (distance < epsilon) { return shade(p); } }
//
// In place, shade would run in each round in which some lane arrives. After the loop it runs once for all of them, and
// the loop only has to remember each lane's p.

const (
	// minExitWeight is the size below which remembering costs as much as running.
	minExitWeight = 16
	maxExits      = 4
)

// An exit is an arm of an if that always leaves the loop.
type exit struct {
	arm   tree.Stmt
	label *spmd.Label
	uses  []*tree.Variable // of the loop's own variables
	kept  []place          // where each of those is after the loop
}

// loopWithExits builds { { { loop; goto end } first: arm } second: arm } end.
func (g *generator) loopWithExits(s *tree.Loop) {
	exits := findExits(nil, s.Body, nil)
	if len(exits) == 0 {
		g.loop(s)
		return
	}
	for _, x := range exits {
		for _, v := range x.uses {
			x.kept = append(x.kept, g.temporary(v.Type))
		}
		g.exits[x.arm] = x
	}
	outerBreak := g.breakTo
	g.Block(func(end *spmd.Label) { g.nestExits(s, exits, end) })
	g.breakTo = outerBreak
}

func (g *generator) nestExits(s *tree.Loop, exits []*exit, end *spmd.Label) {
	if len(exits) == 0 {
		g.loop(s)
		g.Jump(end)
		return
	}
	x := exits[0]
	g.Block(func(label *spmd.Label) {
		x.label = label
		g.nestExits(s, exits[1:], end)
	})
	for i, v := range x.uses {
		g.locals[v] = x.kept[i]
	}
	g.breakTo = end
	g.stmt(x.arm)
}

// arm builds one arm of an if, or the jump to it if it has moved.
func (g *generator) arm(s tree.Stmt) {
	x := g.exits[s]
	if x == nil {
		g.stmt(s)
		return
	}
	for i, v := range x.uses {
		if storage, ok := g.locals[v].(memory); ok && storage.array == 0 {
			x.kept[i] = storage // A lane's memory stays as the lane left it.
		} else {
			g.copy(x.kept[i], g.locals[v], v.Type)
		}
	}
	g.Jump(x.label)
}

// findExits adds those in s, but not in its loops and switches. inScope has the loop's variables so far.
func findExits(exits []*exit, s tree.Stmt, inScope []*tree.Variable) []*exit {
	switch s := s.(type) {
	case *tree.Block:
		for _, inner := range s.Stmts {
			exits = findExits(exits, inner, inScope)
			if d, ok := inner.(*tree.Declare); ok {
				inScope = append(inScope, d.Var)
			}
		}
	case *tree.If:
		for _, arm := range [...]tree.Stmt{s.Then, s.Else} {
			if len(exits) == maxExits || !endsLoop(arm) {
				exits = findExits(exits, arm, inScope)
			} else if x := newExit(arm, inScope); x != nil {
				exits = append(exits, x)
			}
		}
	}
	return exits
}

func endsLoop(s tree.Stmt) bool {
	switch s := s.(type) {
	case *tree.Block:
		return len(s.Stmts) > 0 && endsLoop(s.Stmts[len(s.Stmts)-1])
	case *tree.Break, *tree.Return:
		return true
	}
	return false
}

// newExit returns nil if the arm is small, or might go on with the loop.
func newExit(arm tree.Stmt, inScope []*tree.Variable) *exit {
	size, continues := 0, false
	used := map[*tree.Variable]bool{}
	walk(arm, func(node any) {
		size += weight(node)
		switch n := node.(type) {
		case *tree.Call:
			size += min(n.Func.Size, minExitWeight)
		case *tree.Continue:
			continues = true
		case *tree.Ref:
			used[n.Var] = true
		}
	})
	if size < minExitWeight || continues {
		return nil
	}
	uses := slices.DeleteFunc(slices.Clone(inScope), func(v *tree.Variable) bool { return !used[v] })
	return &exit{arm: arm, uses: uses}
}

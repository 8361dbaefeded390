package optimise

import (
	"math"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// runBottomUp puts each function in a later wave than those that it refers to, as far as cycles allow.
//
// In an interpreter nearly all functions lie on one cycle, through its error handler or its collector. A plain
// postorder would cut that anywhere, also just before a small function, which many callers could then not inline.
// So a second walk follows only references to functions that may be inlined, and starts from each in postorder.
// The cycles that it still meets come after all that any of their members refers to.
func (p *Program) runBottomUp(s *stage) {
	for id := range p.globals {
		p.globals[id].isSettled = false
	}
	order, _ := p.postorder(p.live, func(*global) bool { return true })
	_, components := p.postorder(order, (*global).mayBeInlined)
	// levels has one more than the index of each global's wave.
	levels := make([]int, len(p.globals))
	var waves [][]ir.GlobalID
	levelAfter := func(ids ...ir.GlobalID) (level int) {
		for _, id := range ids {
			for _, r := range p.referencesOf(id) {
				level = max(level, levels[r.to])
			}
		}
		return level
	}
	for _, component := range components {
		lowest := levelAfter(component...)
		for _, id := range component {
			level := max(lowest, levelAfter(id))
			if p.globals[id].body == nil {
				levels[id] = level
				continue
			}
			levels[id] = level + 1
			if level == len(waves) {
				waves = append(waves, nil)
			}
			waves[level] = append(waves[level], id)
		}
	}
	for _, wave := range waves {
		p.runWave(wave, s)
	}
}

// postorder walks from each root along the references to the globals that it follows. It also groups them into
// strongly connected components, as Tarjan does. Those, and the members of each, are in postorder too.
func (p *Program) postorder(
	roots []ir.GlobalID, follows func(*global) bool,
) (order []ir.GlobalID, components [][]ir.GlobalID) {
	type visit struct {
		id   ir.GlobalID
		rest []reference
		// number counts the globals that were entered up to this one, and pending those that had no component then.
		number, pending int
	}
	var stack []visit
	var pending []ir.GlobalID
	// lowest has the least number that each global leads back to, until it has a component.
	lowest := make([]int, len(p.globals))
	entered := 0
	enter := func(id ir.GlobalID) {
		entered++
		lowest[id] = entered
		stack = append(stack, visit{id, p.referencesOf(id), entered, len(pending)})
	}
	for _, root := range roots {
		if lowest[root] == 0 {
			enter(root)
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if len(top.rest) > 0 {
				switch to := top.rest[0].to; {
				case !p.globals[to].isLive || !follows(&p.globals[to]):
					top.rest = top.rest[1:]
				case lowest[to] == 0:
					enter(to)
				default:
					lowest[top.id] = min(lowest[top.id], lowest[to])
					top.rest = top.rest[1:]
				}
				continue
			}
			order, pending = append(order, top.id), append(pending, top.id)
			if lowest[top.id] == top.number {
				components = append(components, slices.Clone(pending[top.pending:]))
				for _, id := range pending[top.pending:] {
					lowest[id] = math.MaxInt
				}
				pending = pending[:top.pending]
			}
			stack = stack[:len(stack)-1]
		}
	}
	return order, components
}

func (g *global) mayBeInlined() bool {
	return g.body != nil && g.body.MayBeInlined(g.uses)
}

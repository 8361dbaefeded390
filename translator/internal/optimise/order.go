package optimise

import (
	"example.com/sz/translator/internal/ir"
)

// runBottomUp puts each function in a later wave than those that it refers to, as far as cycles allow.
//
// In an interpreter nearly all functions lie on one cycle, through its error handler or its collector. A plain
// postorder would cut that anywhere, also just before a small function, which many callers could then not inline.
// So a second walk follows only references to functions that may be inlined, and starts from each in postorder.
func (p *Program) runBottomUp(s *stage) {
	for id := range p.globals {
		p.globals[id].isSettled = false
	}
	order := p.postorder(p.live, func(*global) bool { return true })
	order = p.postorder(order, (*global).mayBeInlined)
	// levels has one more than the index of each global's wave.
	levels := make([]int, len(p.globals))
	var waves [][]ir.GlobalID
	for _, id := range order {
		level := 0
		for _, r := range p.referencesOf(id) {
			level = max(level, levels[r.to])
		}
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
	for _, wave := range waves {
		p.runWave(wave, s)
	}
}

// postorder walks from each root along the references to the globals that it follows.
func (p *Program) postorder(roots []ir.GlobalID, follows func(*global) bool) []ir.GlobalID {
	type visit struct {
		id   ir.GlobalID
		rest []reference
	}
	var stack []visit
	order := make([]ir.GlobalID, 0, len(roots))
	seen := make([]bool, len(p.globals))
	enter := func(id ir.GlobalID) {
		if !seen[id] && p.globals[id].isLive {
			seen[id] = true
			stack = append(stack, visit{id, p.referencesOf(id)})
		}
	}
	for _, root := range roots {
		enter(root)
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if len(top.rest) == 0 {
				order = append(order, top.id)
				stack = stack[:len(stack)-1]
				continue
			}
			to := top.rest[0].to
			top.rest = top.rest[1:]
			if follows(&p.globals[to]) {
				enter(to)
			}
		}
	}
	return order
}

func (g *global) mayBeInlined() bool {
	return g.body != nil && g.body.MayBeInlined(g.uses)
}

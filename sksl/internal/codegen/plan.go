package codegen

import "example.com/sz/sksl/internal/tree"

// This file decides what is inlined. Inlining lets the analysis see which arguments are uniform, and hoist what
// depends only on those, so nearly everything is. But forty functions that each call the next twice must not make
// 2^40 copies. So each function may add only so much to the program, and the total stays linear.

// maxGrowth is the most that the copies of one function may add, in rough instructions.
const maxGrowth = 8000

// A callee is a function of one effect.
type callee struct {
	effect *Effect
	fn     *tree.Function
	entry  bool // it is called from outside the effect, so it first initialises the globals
}

type usage struct {
	sites   int      // the places that call it
	calls   []callee // one for each call in it
	size    int      // with what is inlined in it
	sized   bool
	outline bool
}

type plan struct {
	usage    map[callee]*usage
	shared   map[*Effect]bool // functions that are not inlined need its globals, so those are in memory
	prints   bool
	outlines bool // anything at all
}

func newPlan(roots []callee) *plan {
	p := &plan{usage: map[callee]*usage{}, shared: map[*Effect]bool{}}
	for _, root := range roots {
		p.addSite(root)
	}
	for _, root := range roots {
		p.inlinedSize(root)
	}
	return p
}

func (p *plan) addSite(c callee) {
	if u, ok := p.usage[c]; ok {
		u.sites++
		return
	}
	u := &usage{sites: 1}
	p.usage[c] = u
	visit := func(node any) {
		u.size += weight(node)
		switch n := node.(type) {
		case *tree.Call:
			u.calls = append(u.calls, callee{effect: c.effect, fn: n.Func})
		case *tree.Eval:
			if child, ok := c.effect.Children[n.Child.Index].(*Effect); ok {
				u.calls = append(u.calls, callee{child, child.Program.Main, true})
			}
		case *tree.BuiltinCall:
			p.prints = p.prints || n.Func == tree.Print
		}
	}
	if c.entry {
		for _, global := range c.effect.Program.Globals {
			walk(global, visit)
		}
	}
	walk(c.fn.Body, visit)
	for _, next := range u.calls {
		p.addSite(next)
	}
}

// inlinedSize is what a call of c adds to its caller.
func (p *plan) inlinedSize(c callee) int {
	u := p.usage[c]
	if !u.sized {
		u.sized = true
		for _, next := range u.calls {
			u.size += p.inlinedSize(next)
		}
		u.outline = u.size*(u.sites-1) > maxGrowth
		p.outlines = p.outlines || u.outline
		if u.outline && !c.entry {
			p.shared[c.effect] = true
		}
	}
	if u.outline {
		return 0
	}
	return u.size
}

// weight guesses how many instructions a node makes, apart from its operands. Large variables count for their memory.
func weight(node any) int {
	const perBuiltin, perSample, slotsPerInstruction = 4, 40, 16
	switch n := node.(type) {
	case *tree.Constant, *tree.Ref, *tree.Swizzle, *tree.Field, *tree.Splat, *tree.Construct, *tree.ExprStmt:
		return 0
	case *tree.Declare:
		return n.Var.Type.Slots / slotsPerInstruction
	case *tree.BuiltinCall:
		return perBuiltin * max(n.T.Slots, 1)
	case *tree.Eval:
		return perSample
	case tree.Expr:
		return 1 + min(n.Type().Slots, maxRegisterSlots)/2
	}
	return 1
}

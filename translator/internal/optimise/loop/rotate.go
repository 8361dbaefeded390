// This file rotates loops: "while (c) body" becomes "if (c) do body while (c)". The body then runs whenever the loop
// is entered, so that what is invariant in it may be hoisted even if it could trap.

package loop

import (
	"slices"

	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise/clone"
)

const maxRotatedSize = 16

// A Rotator is the pass.
type Rotator struct{ edges [][2]ir.Block }

// Run rotates the loops of f.
func (r *Rotator) Run(f *edit.Func, c *clone.Cloner) {
	if !f.HasCycles() {
		return
	}
	f.EnsurePreheaders()
	c.Start(f)
	r.edges = r.edges[:0]
	loops := f.Loops().All
	for i := range loops {
		if l := &loops[i]; shouldRotate(f, l) {
			c.Mark(l.Header, uint32(l.Header))
			r.edges = append(r.edges, [2]ir.Block{l.Preheader, l.Header})
		}
	}
	if len(r.edges) == 0 {
		return
	}
	c.Isolate()
	for i := range r.edges {
		c.Duplicate(r.edges[i][1], r.edges[i][:1], 0)
	}
	c.Repair()
}

func shouldRotate(f *edit.Func, l *analysis.Loop) bool {
	g := f.Graph()
	exits := func(b ir.Block) bool {
		return slices.ContainsFunc(g.Succs(b), func(s ir.Block) bool { return !f.Loops().Contains(l, s) })
	}
	if l.Preheader == analysis.None || f.Terminator(l.Header).Op != ir.Branch || !exits(l.Header) {
		return false
	}
	if latch := latchOf(f, l); latch != analysis.None && exits(latch) {
		return false
	}
	size, ok := clone.Size(f, l.Header)
	return ok && size <= maxRotatedSize
}

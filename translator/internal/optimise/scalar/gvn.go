// Package scalar has the optimiser's passes that remove or move single instructions, and leave the flow graph much as
// it is: value numbering, constant propagation, reassociation, and the passes on invariants, stores and counters.
package scalar

import (
	"example.com/sz/translator/internal/alias"
	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise/combine"
)

// A GVN removes instructions whose values are at hand: global value numbering. It keeps its buffers between functions.
//
// It walks the dominator tree once. Each instruction gets what the conditions above it say of its operands, is
// combined, and is then looked up among those that dominate it. A load is looked up by a search back through memory.
// So a value that one step finds is there for the next, and a chain of them takes one pass.
type GVN struct {
	f           *edit.Func
	dominators  *analysis.Dominators
	combiner    combine.Combiner
	expressions expressions
	conditions  conditions
	aliases     alias.Analysis
	memory      memory
	// isEarly limits the pass to what is cheap.
	isEarly bool
	made    []ir.Value
}

// Run is the whole pass.
func (g *GVN) Run(f *edit.Func) {
	// A load that is at hand on the back edge moves to the preheader.
	f.EnsurePreheaders()
	g.run(f, false)
}

// RunEarly eliminates common subexpressions: it folds but does not combine, and follows memory only up to a join.
func (g *GVN) RunEarly(f *edit.Func) { g.run(f, true) }

func (g *GVN) run(f *edit.Func, isEarly bool) {
	g.f = f
	g.isEarly = isEarly
	g.dominators = f.Dominators()
	g.combiner.OnlyFolds = isEarly
	g.combiner.Start(f)
	g.expressions.reset(f)
	g.conditions.reset(f)
	g.aliases.Start(f)
	g.listAccesses()
	for _, b := range g.dominators.Preorder() {
		g.conditions.enter(b)
		g.enterBlock(b)
		for _, v := range f.BlockCode(b) {
			g.visit(v)
			g.visitAccess(b, v)
		}
		g.conditions.leave(b)
	}
}

func (g *GVN) visit(v ir.Value) {
	f := g.f
	if f.Insts[v].Op <= ir.Copy {
		return
	}
	f.ResolveOperands(v)
	if len(g.conditions.facts) > 1 && f.Insts[v].Op != ir.Phi {
		g.substitute(v)
	}
	for _, made := range g.combiner.Visit(v) {
		g.number(made)
	}
	g.number(v)
}

// substitute replaces the operands that a condition has found to be constants.
func (g *GVN) substitute(v ir.Value) {
	var buffer [3]ir.Value
	fixed, list := g.f.Operands(&g.f.Insts[v], &buffer)
	for _, operands := range [...][]ir.Value{fixed, list} {
		for _, operand := range operands {
			if known := g.conditions.constantOf(operand); known != 0 {
				g.combiner.Substitute(v, operand, known)
			}
		}
	}
}

// number replaces an instruction by an equal one that dominates it.
func (g *GVN) number(v ir.Value) {
	f := g.f
	if !isExpression(f, &f.Insts[v]) {
		return
	}
	f.ResolveOperands(v)
	if f.Insts[v].Op == ir.ICmp {
		if result := g.conditions.decide(f.Insts[v]); result != 0 {
			g.combiner.Replace(v, result)
			return
		}
	}
	entry := g.expressions.find(v)
	// In preorder, one that does not dominate this block dominates none that is still to come.
	if *entry == 0 || !g.dominators.Dominates(f.BlockOf(*entry), f.BlockOf(v)) {
		g.expressions.set(entry, v)
		return
	}
	if leader := &f.Insts[*entry]; leader.Op < ir.Param {
		leader.Flags &= f.Insts[v].Flags
	}
	g.combiner.Replace(v, *entry)
}

// This file decides whether inlining a call pays. Sizes are in machine instructions, roughly.

package inline

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

const (
	// A callee is inlined if it adds no more than this to its caller.
	usualSize  = 40
	hintedSize = 65
	coldSize   = 3
	// coldSlotSize admits a small destructor, whose call would keep its object in memory on the other paths too.
	coldSlotSize = 8
	// loopBonus is added for a call in a loop.
	loopBonus = 30
	// slotBonus is added for a call that gets the address of a slot, which may then go into registers.
	slotBonus = 15
	// onlyCallSize is the limit for the only call of a local function, which then goes.
	onlyCallSize = 2000
	// onlyCallHereSize is the same for an inline function, of which other modules may have copies.
	onlyCallHereSize = 250
	// maxCallerSize is the size from which a function takes only callees that make it no larger.
	maxCallerSize = 20000
	// maxFrameBytes is the limit for a callee's slots, which would otherwise stay on the stack during recursion.
	maxFrameBytes = 1024
)

func (n *Inliner) pays(v ir.Value, callee *Callee, mayBeOnlyCall bool) bool {
	f := n.f
	call := &f.Insts[v]
	if n.size < 0 {
		n.survey()
	}
	limit := n.limitFor(v, callee, mayBeOnlyCall) + costOf(f.Func, call)
	size := callee.Size
	if size > limit && size <= maxEstimatedSize && limit >= usualSize {
		size = n.estimate(f, call, callee, limit)
	}
	if size > limit || callee.frameBytes > maxFrameBytes {
		return false
	}
	n.size += size - costOf(f.Func, call)
	return true
}

// limitFor is how much a call may make its caller grow.
func (n *Inliner) limitFor(v ir.Value, callee *Callee, mayBeOnlyCall bool) int {
	f := n.f
	call, g := &f.Insts[v], &callee.Declaration
	b := f.BlockOf(v)
	isInSlot := func(arg ir.Value) bool { return f.Insts[f.BaseOf(arg)].Op == ir.Slot }
	getsSlot := slices.ContainsFunc(f.List(call), isInSlot)
	switch {
	case n.size > maxCallerSize:
		return 0
	case f.CallFacts(call)&(ir.Cold|ir.NoReturn) != 0 || n.isCold[b]:
		if getsSlot {
			return coldSlotSize
		}
		return coldSize
	case mayBeOnlyCall && g.Linkage.IsLocal() && n.module.Uses(callee.ID) == 1 && !n.isCopiedOften():
		return onlyCallSize
	case f.Global().Facts&ir.OptimizeForSize != 0:
		return coldSize
	}
	limit := usualSize
	if g.Facts&ir.InlineHint != 0 {
		limit = hintedSize
	}
	if g.Facts&ir.Discardable != 0 && g.Defined && n.module.Uses(callee.ID) == 1 && !n.isCopiedOften() {
		limit = onlyCallHereSize
	}
	if getsSlot {
		limit += slotBonus
	}
	if f.Loops().Of(b) != nil {
		limit += loopBonus
	}
	return limit
}

// survey measures the caller, and finds its cold blocks: those that end in an abort or a throw, and those that only
// an exception or an unlikely branch leads to.
func (n *Inliner) survey() {
	f := n.f
	n.size = 0
	for _, v := range f.Code {
		n.size += costOf(f.Func, &f.Insts[v])
	}
	n.isCold = arena.Remake(n.isCold, len(f.Blocks))
	for _, b := range f.Order[1:] {
		isWarm := func(p ir.Block) bool { return !f.Graph().IsBackEdge(p, b) && !n.isCold[p] && !n.isUnlikely(p, b) }
		isAbrupt := f.Terminator(b).Op == ir.Unreachable || f.Blocks[b].IsLandingPad
		n.isCold[b] = isAbrupt || !slices.ContainsFunc(f.Graph().Preds(b), isWarm)
	}
}

func (n *Inliner) isUnlikely(from, to ir.Block) bool {
	const rarely = 4
	end := n.f.Terminator(from)
	if end.Op != ir.Branch || end.Odds() == 0 {
		return false
	}
	// What follows a loop is as warm as what precedes it, however rare the way out.
	isRare := end.Then() == to && end.Odds() <= rarely || end.Else() == to && end.Odds() > ir.MaxOdds-rarely
	return isRare && n.f.Loops().Of(from) == n.f.Loops().Of(to)
}

// isCopiedOften reports whether the caller is itself likely to be inlined in several places, as long as it stays small.
func (n *Inliner) isCopiedOften() bool {
	facts := n.f.Global().Facts
	isSmall := n.size <= usualSize && facts&ir.NoInline == 0
	return n.module.Uses(n.f.ID) > 1 && (isSmall || facts&ir.AlwaysInline != 0)
}

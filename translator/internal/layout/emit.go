package layout

import "example.com/sz/translator/internal/mir"

const (
	// Tail duplication replaces a jump that runs at least minDuplicatedFrequency times by a copy of its
	// target, if that has at most maxDuplicated instructions.
	maxDuplicated          = 4
	minDuplicatedFrequency = 0.15
	// A target that ends in an indirect jump may be longer, and is copied at any frequency, since each copy
	// gets its own entry in the branch predictor.
	maxDuplicatedDispatch = 16

	loopAlignment = 16
)

// emit writes the blocks in their new order.
func (l *Layout) emit() {
	for i, b := range l.order {
		next := none
		if i+1 < len(l.order) {
			next = l.order[i+1]
		}
		if i > 0 && b < l.prologue && l.order[i-1] >= l.prologue {
			l.f.Add(mir.ForgetFrame, 0)
		}
		l.emitBlock(&l.blocks[b], next, i == 0)
	}
}

// emitBlock writes a block that falls through to next.
func (l *Layout) emitBlock(b *block, next uint32, isFirst bool) {
	f := l.f
	label := f.Add(mir.Label, 0)
	label.SetLabel(l.labelOf(b))
	if !isFirst && b.isWorthAligning() {
		label.SetAlignment(loopAlignment)
	}
	for alias := b.nextAlias; alias != none; alias = l.blocks[alias].nextAlias {
		f.Add(mir.Label, 0).SetLabel(l.labelOf(&l.blocks[alias]))
	}
	f.Insts = append(f.Insts, l.bodyOf(b)...)
	needsJump := b.branchTo == none && b.jumpTo != none && b.jumpTo != next
	if needsJump && l.isWorthDuplicating(&l.blocks[b.jumpTo], b.frequency) {
		b = &l.blocks[b.jumpTo]
		f.Insts = append(f.Insts, l.bodyOf(b)...)
	}

	branchTo, jumpTo := b.branchTo, b.jumpTo
	if branchTo != none {
		f.Insts = append(f.Insts, l.input[b.end])
		branch := &f.Insts[len(f.Insts)-1]
		// Fall through if either target is next. Otherwise the likelier one gets the branch, and saves the jump.
		if branchTo == next || jumpTo != next && branch.Odds().Probability() < 0.5 {
			branchTo, jumpTo = jumpTo, branchTo
			branch.SetCond(branch.Cond().Inverse())
		}
		branch.SetLabel(l.labelOf(&l.blocks[branchTo]))
		branch.SetOdds(0)
	}
	if jumpTo != none && jumpTo != next {
		f.Add(mir.Jump, 0).SetLabel(l.labelOf(&l.blocks[jumpTo]))
	}
}

// isWorthAligning reports whether jumps come back to a block much more often than padding before it would run.
func (b *block) isWorthAligning() bool {
	return b.backFrequency >= 2 && b.backFrequency >= b.frequency*0.6
}

// isWorthDuplicating reports whether a copy of b should replace a jump to it that has this frequency.
func (l *Layout) isWorthDuplicating(b *block, frequency float32) bool {
	body := l.bodyOf(b)
	isDispatch := len(body) > 0 && body[len(body)-1].Op == mir.BranchTargets && b.jumpTo == none
	if isDispatch {
		if len(body) > maxDuplicatedDispatch {
			return false
		}
	} else if len(body) > maxDuplicated || frequency < minDuplicatedFrequency {
		return false
	}
	for i := range body {
		// Calls and inline asm have entries in tables, which allow them only one address.
		traits := l.traits[body[i].Op]
		if body[i].Op == mir.BuildFrame || traits&(mir.Constrained|mir.Unwinds) != 0 && traits&mir.NoFallthrough == 0 {
			return false
		}
	}
	return true
}

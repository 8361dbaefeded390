// The selector materializes a constant right where it is used, so a loop does that on every iteration.
// Moving the instruction out of the loop would be wrong if the loop has no register to spare.
//
// So Global leaves the choice to splitting. It merges a loop's equal constants into one bundle, and
// drops their definitions. That bundle is live throughout the loop and is always split. Where it gets a
// reservation it is rematerialized on the way into the loop, and otherwise at each use.

package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

type loopConstants struct {
	// constants is the candidates for hoisting.
	constants []mir.Reg
	// firstHoisted is indexed by loop header, and nextHoisted like constants. They link the distinct
	// constants that were hoisted from each loop. An entry is an index in constants plus one, or zero.
	firstHoisted, nextHoisted []uint32
}

// Constants are hoisted from loops of up to maxHoistingBlocks blocks, and up to maxHoisted from each.
const (
	maxHoistingBlocks = 48
	maxHoisted        = 16
)

// addConstant records that instruction i can rematerialize v.
func (a *Global) addConstant(v mir.Reg, i uint32, block *flow.Block) {
	b := &a.bundles[v]
	b.constant = rematAt(i)
	if block.Loop == flow.NoLoop || b.flags&isCopySource != 0 {
		return
	}
	isLocal := a.occurrences[b.lastOccurrence].position < 2*block.End
	runsOften := block.Frequency >= a.graph.Blocks[block.Loop].Frequency/8
	if isLocal && runsOften && a.graph.LoopSize(block.Loop) <= maxHoistingBlocks {
		a.constants = append(a.constants, v)
	}
}

func (a *Global) hoistConstants() {
	if len(a.constants) == 0 {
		return
	}
	a.firstHoisted = arena.Remake(a.firstHoisted, len(a.graph.Blocks))
	a.nextHoisted = arena.Remake(a.nextHoisted, len(a.constants))
	for i, v := range a.constants {
		b := &a.bundles[v]
		loop := a.graph.Blocks[a.blockOf[b.constant.index()]].Loop
		equal, searched := a.findHoisted(loop, b.constant)
		isUnused := b.firstOccurrence == b.lastOccurrence
		if searched >= maxHoisted || isUnused {
			continue
		}
		b.flags |= isHoisted
		b.firstOccurrence = a.occurrences[b.firstOccurrence].next // drop the definition
		b.weight /= 8                                             // rematerializing is cheaper than reloading
		if equal != 0 {
			a.absorb(equal, v)
			continue
		}
		a.nextHoisted[i] = a.firstHoisted[loop]
		a.firstHoisted[loop] = uint32(i + 1)
	}
}

// findHoisted returns the equal constant that was hoisted from a loop, or zero, and how many others it passed.
func (a *Global) findHoisted(loop uint32, constant rematID) (equal mir.Reg, searched int) {
	key := constantKey(&a.input[constant.index()])
	for i := a.firstHoisted[loop]; i != 0; i = a.nextHoisted[i-1] {
		v := a.constants[i-1]
		if constantKey(&a.input[a.bundles[v].constant.index()]) == key {
			return v, searched
		}
		searched++
	}
	return 0, searched
}

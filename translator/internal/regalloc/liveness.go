package regalloc

import (
	"math/bits"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// liveness is the state of the walk that finds where one register lives: up from its uses, until
// each path meets a definition. It costs nothing for the blocks where the register is dead.
type liveness struct {
	visits []visit
	// visited has a bit for each block that the walk reached, all between lowest and highest.
	visited         []uint64
	lowest, highest uint32
	pending         []uint32
	// constants is those that are made within loops.
	constants []mir.Reg
	// hoisted is by loop header: one more than the index in constants of the loop's first. nextHoisted chains them.
	hoisted, nextHoisted []uint32
}

type visit struct {
	// def is one more than the position of a definition in the block, and useEnd of the last use.
	def, useEnd     uint32
	liveIn, liveOut bool
}

const (
	// A walk may take so many steps even when the budget is spent. A register whose walk runs out
	// counts as live everywhere.
	minSteps = 32
	// Constants are hoisted from loops of up to so many blocks, and so many from each.
	maxHoistingBlocks, maxHoisted = 48, 16
)

func (a *Global) findSegments() {
	blocks := len(a.graph.Blocks)
	a.visits, a.visited = arena.Remake(a.visits, blocks), arena.Remake(a.visited, blocks/64+1)
	a.renewBudget()
	a.hoistConstants()
	for v := mir.FirstVirtual; int(v) < len(a.bundles); v++ {
		b := &a.bundles[v]
		b.class = a.f.Classes[v]
		switch {
		case b.firstOccurrence == 0 || b.parent != 0:
		case b.flags&spansBlocks == 0:
			a.addSegment(b, a.occurrences[b.firstOccurrence].position, a.occurrences[b.lastOccurrence].position+1)
		case !a.walk(b):
			b.flags, b.first, b.last = b.flags|isUnbounded, 0, 0
			a.addSegment(b, 0, 2*uint32(len(a.input)))
		}
	}
}

func (a *Global) addSegment(b *bundle, from, to uint32) {
	if last := &a.segments[b.last]; b.last != 0 && last.to >= from {
		last.to = to
		return
	}
	index := uint32(len(a.segments))
	if b.last == 0 {
		b.first, b.finger = index, index
	} else {
		a.segments[b.last].next = index
	}
	b.last, a.segments = index, append(a.segments, segment{from: from, to: to})
}

func (a *Global) visit(b uint32) *visit {
	a.visited[b/64] |= 1 << (b % 64)
	a.lowest, a.highest = min(a.lowest, b), max(a.highest, b)
	return &a.visits[b]
}

// walk gives a register its segments, unless that takes too long.
func (a *Global) walk(b *bundle) bool {
	a.lowest, a.highest, a.pending = ^uint32(0), 0, a.pending[:0]
	loop := flow.NoLoop
	for i := b.firstOccurrence; i != 0; i = a.occurrences[i].next {
		o := &a.occurrences[i]
		block := a.blockOf[o.position/2]
		visit := a.visit(block)
		if b.flags&isHoisted != 0 {
			loop = a.graph.Blocks[block].Loop
		}
		if o.isDef {
			visit.def = o.position + 1
			continue
		}
		visit.useEnd = max(visit.useEnd, o.position+1)
		if !visit.liveIn && (visit.def == 0 || visit.def > o.position) {
			visit.liveIn, a.pending = true, append(a.pending, block)
		}
	}
	steps, edges := max(a.budget, minSteps), a.graph.Edges
	allowed := steps
	for len(a.pending) > 0 && steps > 0 {
		block := a.pending[len(a.pending)-1]
		a.pending = a.pending[:len(a.pending)-1]
		for _, e := range a.graph.InEdges(block) {
			from := edges[e].From
			steps--
			if loop != flow.NoLoop && !a.graph.Contains(loop, from) {
				continue
			}
			visit := a.visit(from)
			visit.liveOut = true
			if !visit.liveIn && visit.def == 0 {
				visit.liveIn, a.pending = true, append(a.pending, from)
			}
		}
	}
	a.budget -= allowed - steps
	a.collectSegments(b)
	return len(a.pending) == 0
}

// collectSegments turns the visits into segments, and forgets them.
func (a *Global) collectSegments(b *bundle) {
	for word := a.lowest / 64; word <= a.highest/64; word++ {
		for set := a.visited[word]; set != 0; set &= set - 1 {
			block := 64*word + uint32(bits.TrailingZeros64(set))
			visit := a.visits[block]
			clear(a.visits[block : block+1])
			from, to := a.span(block)
			if !visit.liveOut {
				to = visit.useEnd
			}
			switch {
			case visit.def == 0:
				a.addSegment(b, from, to)
				continue
			case visit.liveIn:
				// The edge that ends the block gives it a new value.
				a.addSegment(b, from, visit.useEnd)
			}
			a.addSegment(b, visit.def-1, max(to, visit.def))
		}
		a.visited[word] = 0
	}
}

func (a *Global) noteConstant(v mir.Reg, i uint32, block *flow.Block) {
	b := &a.bundles[v]
	b.constant = i + 1
	if block.Loop != flow.NoLoop && b.flags&(isCopied|spansBlocks) == 0 && a.graph.LoopSize(block.Loop) <= maxHoistingBlocks &&
		block.Frequency >= a.graph.Blocks[block.Loop].Frequency/8 {
		a.constants = append(a.constants, v)
	}
}

// hoistConstants makes one register of the equal constants in a loop, and takes away its
// definition. It is then live all through the loop, and is made wherever its plans need it.
func (a *Global) hoistConstants() {
	if len(a.constants) == 0 {
		return
	}
	a.hoisted, a.nextHoisted = arena.Remake(a.hoisted, len(a.graph.Blocks)), arena.Remake(a.nextHoisted, len(a.constants))
	for i, v := range a.constants {
		b := &a.bundles[v]
		loop := a.graph.Blocks[a.blockOf[b.constant-1]].Loop
		same, count := a.hoisted[loop], 0
		for ; same != 0 && constantOf(&a.input[a.bundles[a.constants[same-1]].constant-1]) != constantOf(&a.input[b.constant-1]); count++ {
			same = a.nextHoisted[same-1]
		}
		if count >= maxHoisted || b.firstOccurrence == b.lastOccurrence {
			continue
		}
		b.flags |= isHoisted | spansBlocks
		// Making a constant is cheaper than a reload.
		b.firstOccurrence, b.weight = a.occurrences[b.firstOccurrence].next, b.weight/8
		if same == 0 {
			a.nextHoisted[i], a.hoisted[loop] = a.hoisted[loop], uint32(i+1)
		} else {
			a.absorb(a.constants[same-1], v)
		}
	}
}

// constantOf is what tells a constant from others.
func constantOf(in *mir.Inst) mir.Inst {
	identity := *in
	identity.Def = 0
	return identity
}

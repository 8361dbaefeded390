package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// An affinity is two registers that spare a move if they are one.
type affinity struct {
	to, from mir.Reg
	// weight is the frequency of a move that no occurrence has counted yet.
	weight float32
}

// findRanges goes backwards to list the occurrences of each virtual register, and to mark where
// instructions take physical ones by name.
func (a *Global) findRanges() {
	n, blocks := len(a.input), a.graph.Blocks
	a.bundles, a.blockOf = arena.Remake(a.bundles, len(a.f.Classes)), arena.Remake(a.blockOf, n)
	a.segments, a.occurrences = append(a.segments[:0], segment{}), append(a.occurrences[:0], occurrence{})
	a.affinities, a.constants = a.affinities[:0], a.constants[:0]
	a.sorter.Reset()
	busy := arena.Remake(a.busy.levels[0], 2*n+1)
	var named mir.RegSet
	for b := len(blocks) - 1; b >= 0; b-- {
		block := &blocks[b]
		for i := int(block.End) - 1; i >= int(block.Start); i-- {
			a.blockOf[i] = uint32(b)
			busy[2*i], busy[2*i+1], named = a.noteInstruction(uint32(i), block, named)
		}
	}
	a.busy.levels[0] = busy
	a.busy.summarize()
	a.elapsed = append(a.elapsed[:0], 0)
	elapsed := 0.0
	for _, b := range a.blockOf {
		elapsed += float64(blocks[b].Frequency) + flow.MinFrequency
		a.elapsed = append(a.elapsed, elapsed)
	}
	a.findSegments()
}

// noteInstruction takes the physical registers that are live after an instruction. It gives those
// that are busy where it reads and where it writes, and those that are live before it.
func (a *Global) noteInstruction(i uint32, block *flow.Block, live mir.RegSet) (reading, writing, before mir.RegSet) {
	in := &a.input[i]
	traits, def := a.machine.Traits[in.Op], in.Def
	writing = live
	switch {
	case in.IsLabel():
		return live, live, 0
	case in.Op == mir.Edge:
		for _, move := range a.f.MovesOf(in) {
			a.noteMove(move.To, move.From, i, block)
			a.bundles[move.To].flags |= spansBlocks | isMerged
		}
		return live, live, live
	case in.Op == mir.Copy && def.IsVirtual() && in.Use[0].IsVirtual():
		a.noteMove(def, in.Use[0], i, block)
		return live, live, live
	case in.Op == mir.Copy && def.IsVirtual():
		a.bundles[def].hint = uint8(in.Use[0])
	case in.Op == mir.Copy:
		a.bundles[in.Use[0]].hint = uint8(def)
		a.bundles[in.Use[0]].flags |= isCopied
	case traits&mir.Constrained != 0:
		constraint := a.f.ConstraintOf(in)
		writing, a.f.Clobbered = writing|constraint.Defs|constraint.Clobbers, a.f.Clobbered|constraint.Defs|constraint.Clobbers
		// What comes in must survive any moves on the way here.
		if in.Op == mir.LiveIn {
			return writing, writing, writing
		}
		live = live&^constraint.Defs | constraint.Uses
		if def != 0 {
			writing |= constraint.Uses
		}
	}
	if def.IsVirtual() {
		a.note(def, occurrence{position: 2*i + 1, isDef: true}, block)
		if in.Rematerializable {
			a.noteConstant(def, i, block)
		}
	} else if def != 0 {
		writing, live, a.f.Clobbered = writing|def.Bit(), live&^def.Bit(), a.f.Clobbered|def.Bit()
	}
	// The copy that a two-address instruction may need comes before it reads its other operands.
	late, commutes := uint32(0), traits&mir.Commutes != 0 && in.Mode == mir.NoMemory
	if traits&mir.Tied != 0 {
		a.noteTie(def, in.Use[0], block.Frequency/2)
		if commutes {
			a.noteTie(def, in.Use[1], block.Frequency/2)
		} else {
			late = 1
		}
	}
	for _, v := range &in.Use {
		switch {
		case !v.IsVirtual():
			live |= v.Bit()
		case v == in.Use[0]:
			a.note(v, occurrence{position: 2 * i}, block)
		default:
			a.note(v, occurrence{position: 2*i + late}, block)
		}
	}
	return live, writing, live
}

// note keeps each register's occurrences in the order of the code.
func (a *Global) note(v mir.Reg, o occurrence, block *flow.Block) {
	b, index := &a.bundles[v], uint32(len(a.occurrences))
	if b.firstOccurrence == 0 {
		b.lastOccurrence = index
	} else if a.occurrences[b.firstOccurrence].position >= 2*block.End {
		b.flags |= spansBlocks
	}
	if o.peer == 0 {
		b.weight += block.Frequency
	}
	a.occurrences = append(a.occurrences, occurrence{})
	added := &a.occurrences[index]
	added.position, added.next, added.peer, added.isDef = o.position, b.firstOccurrence, o.peer, o.isDef
	b.firstOccurrence = index
}

func (a *Global) noteMove(to, from mir.Reg, i uint32, block *flow.Block) {
	a.note(to, occurrence{position: 2*i + 1, peer: from, isDef: true}, block)
	if from != 0 {
		a.note(from, occurrence{position: 2 * i, peer: to}, block)
		a.bundles[from].flags |= isCopied
		a.sorter.Add(uint32(len(a.affinities)), block.Frequency)
		a.affinities = append(a.affinities, affinity{to, from, block.Frequency})
	}
}

func (a *Global) noteTie(def, use mir.Reg, priority float32) {
	a.sorter.Add(uint32(len(a.affinities)), priority)
	a.affinities = append(a.affinities, affinity{to: def, from: use})
}

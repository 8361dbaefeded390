package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// An occupancy is the set of busy registers at each position. One query over an interval finds all the
// registers that are free throughout it, where lists of intervals would be searched register by register.
type occupancy struct {
	// levels[0] is indexed by position. An entry of a higher level is the union of fanOut entries of the
	// level below, so that a long interval takes few steps. The first depth levels are in use.
	levels [4][]mir.RegSet
	depth  int
}

const (
	fanOutBits = 4
	fanOut     = 1 << fanOutBits
)

// summarize builds the upper levels from the first.
func (o *occupancy) summarize() {
	o.depth = 1
	for o.depth < len(o.levels) && len(o.levels[o.depth-1]) > 8*fanOut {
		below := o.levels[o.depth-1]
		above := arena.Remake(o.levels[o.depth], len(below)/fanOut+1)
		for i := range above {
			above[i] = union(below[i*fanOut : min((i+1)*fanOut, len(below))])
		}
		o.levels[o.depth] = above
		o.depth++
	}
}

func (o *occupancy) at(position uint32) mir.RegSet { return o.levels[0][position] }

// within is the registers that are busy anywhere in [from, to).
func (o *occupancy) within(from, to uint32) (all mir.RegSet) {
	level := 0
	for ; to-from > 2*fanOut && level+1 < o.depth; level++ {
		// Take the ragged ends from this level, and the middle from the next.
		up, down := (from+fanOut-1)/fanOut, to/fanOut
		all |= union(o.levels[level][from:up*fanOut]) | union(o.levels[level][down*fanOut:to])
		from, to = up, down
	}
	return all | union(o.levels[level][from:to])
}

// nextBusy is the first position, from the given one on, at which r is busy. There must be one.
func (o *occupancy) nextBusy(position uint32, r mir.Reg) uint32 {
	for !o.at(position).Has(r) {
		position = (position | o.freeRunMask(position, r)) + 1
	}
	return position
}

// previousBusy is like nextBusy, backwards.
func (o *occupancy) previousBusy(position uint32, r mir.Reg) uint32 {
	for !o.at(position).Has(r) {
		position = position&^o.freeRunMask(position, r) - 1
	}
	return position
}

// freeRunMask is the length, less one, of the largest aligned run around a position that the levels
// show to be free for r.
func (o *occupancy) freeRunMask(position uint32, r mir.Reg) uint32 {
	level := 1
	for level < o.depth && !o.levels[level][position>>(level*fanOutBits)].Has(r) {
		level++
	}
	return 1<<((level-1)*fanOutBits) - 1
}

func union(sets []mir.RegSet) (all mir.RegSet) {
	for ; len(sets) > 4; sets = sets[4:] {
		all |= sets[0] | sets[1] | sets[2] | sets[3]
	}
	for _, set := range sets {
		all |= set
	}
	return all
}

// include adds a register to each set. The compiler unrolls no loop, and this one runs for every position of every
// live range.
func include(sets []mir.RegSet, bit mir.RegSet) {
	for ; len(sets) > 8; sets = sets[8:] {
		sets[0] |= bit
		sets[1] |= bit
		sets[2] |= bit
		sets[3] |= bit
		sets[4] |= bit
		sets[5] |= bit
		sets[6] |= bit
		sets[7] |= bit
	}
	for i := range sets {
		sets[i] |= bit
	}
}

// take marks r as busy in [from, to).
func (o *occupancy) take(from, to uint32, r mir.Reg) {
	include(o.levels[0][from:to], r.Bit())
	for level := 1; level < o.depth; level++ {
		from, to = from/fanOut, (to-1)/fanOut+1
		// Most intervals are short, and lie within one entry of a higher level.
		sets := o.levels[level]
		sets[from] |= r.Bit()
		if from+1 < to {
			include(sets[from+1:to], r.Bit())
		}
	}
}

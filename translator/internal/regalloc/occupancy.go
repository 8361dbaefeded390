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
		for i, set := range below {
			above[i/fanOut] |= set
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
	for _, set := range sets {
		all |= set
	}
	return all
}

// take marks r as busy in [from, to).
func (o *occupancy) take(from, to uint32, r mir.Reg) {
	bit := r.Bit()
	for _, level := range o.levels[:o.depth] {
		sets := level[from:to]
		for i := range sets {
			sets[i] |= bit
		}
		from, to = from/fanOut, (to-1)/fanOut+1
	}
}

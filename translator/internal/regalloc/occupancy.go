package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// An occupancy is the registers in use at each position. One look at a range tells all that are
// free throughout it, where lists of intervals would have to be searched register by register.
type occupancy struct {
	// Each level above the first has the union of fanOut sets of the one below.
	levels [4][]mir.RegSet
	depth  int
}

const fanOutBits, fanOut = 4, 1 << 4

// summarize builds the upper levels from the first.
func (o *occupancy) summarize() {
	for o.depth = 1; o.depth < len(o.levels) && len(o.levels[o.depth-1]) > 8*fanOut; o.depth++ {
		below := o.levels[o.depth-1]
		above := arena.Remake(o.levels[o.depth], len(below)/fanOut+1)
		for i, set := range below {
			above[i/fanOut] |= set
		}
		o.levels[o.depth] = above
	}
}

func (o *occupancy) at(position uint32) mir.RegSet { return o.levels[0][position] }

func (o *occupancy) within(from, to uint32) (all mir.RegSet) {
	level := 0
	for ; to-from > 2*fanOut && level+1 < o.depth; level++ {
		up, down := (from+fanOut-1)/fanOut, to/fanOut
		all |= union(o.levels[level][from:up*fanOut]) | union(o.levels[level][down*fanOut:to])
		from, to = up, down
	}
	return all | union(o.levels[level][from:to])
}

// nextTaken is the first position from one on where r is in use. There must be one.
func (o *occupancy) nextTaken(position uint32, r mir.Reg) uint32 {
	for !o.at(position).Has(r) {
		position = (position | o.freeAround(position, r)) + 1
	}
	return position
}

// previousTaken is like nextTaken, backwards.
func (o *occupancy) previousTaken(position uint32, r mir.Reg) uint32 {
	for !o.at(position).Has(r) {
		position = position&^o.freeAround(position, r) - 1
	}
	return position
}

// freeAround is one less than the length of the largest summarized run around a position where r is free.
func (o *occupancy) freeAround(position uint32, r mir.Reg) uint32 {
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

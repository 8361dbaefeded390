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
	fanOutBits = 5
	fanOut     = 1 << fanOutBits
	// Sets are read and written a window at a time, with no loop over its entries. Most intervals fit one, and the end
	// of so short a loop is mispredicted. Each level has a window to spare at its end.
	window = 8
)

// windowMasks[n] selects the first n sets of a window.
var windowMasks = func() (masks [window + 1][window]mir.RegSet) {
	for n := range masks {
		for i := range n {
			masks[n][i] = ^mir.RegSet(0)
		}
	}
	return masks
}()

// reset makes room for some positions. Only the last is set.
func (o *occupancy) reset(positions int) {
	o.levels[0] = arena.Resize(o.levels[0], positions+window)
	clear(o.levels[0][positions-1:])
}

// set gives the registers that are busy where instruction i reads, and where it writes.
func (o *occupancy) set(i uint32, atRead, atWrite mir.RegSet) {
	sets := o.levels[0]
	sets[2*int(i)], sets[2*int(i)+1] = atRead, atWrite
}

// summarize builds the upper levels from the first.
func (o *occupancy) summarize() {
	o.depth = 1
	for o.depth < len(o.levels) && len(o.levels[o.depth-1]) > 8*fanOut {
		end := len(o.levels[o.depth-1]) - window
		above := arena.Remake(o.levels[o.depth], end/fanOut+1+window)
		for from := 0; from < end; from += fanOut {
			above[from>>fanOutBits] = o.union(o.depth-1, from, min(from+fanOut, end))
		}
		o.levels[o.depth] = above
		o.depth++
	}
}

func (o *occupancy) at(position uint32) mir.RegSet { return o.levels[0][position] }

// within is the registers that are busy anywhere in [from, to).
func (o *occupancy) within(from, to uint32) mir.RegSet { return o.union(0, int(from), int(to)) }

// union is that of the sets [from, to) of a level.
func (o *occupancy) union(level, from, to int) (all mir.RegSet) {
	if to-from > 2*fanOut && level+1 < o.depth {
		// Take the ragged ends from this level, and the middle from the next.
		up, down := (from+fanOut-1)>>fanOutBits, to>>fanOutBits
		return o.union(level, from, up*fanOut) | o.union(level+1, up, down) | o.union(level, down*fanOut, to)
	}
	sets := o.levels[level]
	for ; to-from > window; from += window {
		w := sets[from : from+window : from+window]
		all |= w[0] | w[1] | w[2] | w[3] | w[4] | w[5] | w[6] | w[7]
	}
	w, m := sets[from:from+window:from+window], &windowMasks[to-from]
	return all | w[0]&m[0] | w[1]&m[1] | w[2]&m[2] | w[3]&m[3] | w[4]&m[4] | w[5]&m[5] | w[6]&m[6] | w[7]&m[7]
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

// take marks r as busy in [from, to), which is not empty.
func (o *occupancy) take(from, to uint32, r mir.Reg) { o.include(0, int(from), int(to), r.Bit()) }

// include adds a register to the sets [from, to) of a level, and to those above them.
func (o *occupancy) include(level, from, to int, bit mir.RegSet) {
	sets := o.levels[level]
	i := from
	for ; to-i > window; i += window {
		w := sets[i : i+window : i+window]
		w[0] |= bit
		w[1] |= bit
		w[2] |= bit
		w[3] |= bit
		w[4] |= bit
		w[5] |= bit
		w[6] |= bit
		w[7] |= bit
	}
	w, m := sets[i:i+window:i+window], &windowMasks[to-i]
	w[0] |= bit & m[0]
	w[1] |= bit & m[1]
	w[2] |= bit & m[2]
	w[3] |= bit & m[3]
	w[4] |= bit & m[4]
	w[5] |= bit & m[5]
	w[6] |= bit & m[6]
	w[7] |= bit & m[7]
	// Most intervals are short, and lie within two entries of a higher level.
	first, last := from, to-1
	for level++; level < o.depth; level++ {
		first, last = first>>fanOutBits, last>>fanOutBits
		if last-first > 1 {
			o.include(level, first, last+1, bit)
			return
		}
		sets = o.levels[level]
		sets[first] |= bit
		sets[last] |= bit
	}
}

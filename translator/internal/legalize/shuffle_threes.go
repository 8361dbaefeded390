package legalize

import "example.com/sz/translator/internal/ir"

// This file lowers shuffles with a stride of three, as in a loop over pixels of red, green and blue.
//
// A machine that can only interleave has no short way to do them. But think of three registers of n lanes as a deck of
// cards. Interleaving its two halves, a riffle, moves lane i to 2i modulo 3n-1. So log2(n) riffles move lane 3k+c to
// n(3k+c), which is nc+k modulo 3n-1: each register then holds one colour. The three shuffles of a loop share
// all of that.

// shuffleByThrees lowers an interleave or deinterleave of factor 3 by riffles. For any other mask it returns zero.
func (l *Legalizer) shuffleByThrees(a, b ir.Value, mask []ir.Value) ir.Value {
	const fewestLanes = 4
	from := l.typeOf(a)
	if l.target.ByteShuffles != OnlyInterleaved || from.Bits() > 16 || len(mask) < fewestLanes {
		return 0
	}
	to := ir.Vector(len(mask), from.Element())
	n := narrowChunk(from).Lanes()
	// gather is n lanes of the sources from first on, of which those from end on are undefined.
	gather := func(first, end int) ir.Value {
		return l.shuffleWith(a, b, n, func(i int) int {
			if first+i >= min(end, 2*from.Lanes()) {
				return undefinedPick
			}
			return first + i
		})
	}
	if colour := int(mask[0]); mask[0] < 3 && isRun(mask, colour, 3) && mask[len(mask)-1] != ir.UndefinedLane {
		return l.buildParts(to, func(chunk int, _ ir.Type) ir.Value {
			var deck [3]ir.Value
			for i := range deck {
				deck[i] = gather((3*chunk+i)*n, 3*len(mask))
			}
			for count := n; count > 1; count /= 2 {
				deck = l.riffle(deck)
			}
			return deck[colour]
		})
	}
	pixels := len(mask) / 3
	for i, pick := range mask {
		if len(mask)%3 != 0 || pixels < fewestLanes || int(pick) != i%3*pixels+i/3 {
			return 0
		}
	}
	var deck [3]ir.Value
	return l.buildParts(to, func(chunk int, _ ir.Type) ir.Value {
		if chunk%3 == 0 {
			for colour := range deck {
				deck[colour] = gather(colour*pixels+chunk/3*n, (colour+1)*pixels)
			}
			for count := n; count > 1; count /= 2 {
				deck = l.unriffle(deck)
			}
		}
		return deck[chunk%3]
	})
}

// riffle interleaves the first half of three registers' lanes with the second half.
func (l *Legalizer) riffle(deck [3]ir.Value) (riffled [3]ir.Value) {
	n := l.typeOf(deck[0]).Lanes()
	// inLowHalf puts one of the deck's six half registers in the low half of one.
	inLowHalf := func(half int) ir.Value {
		r := deck[half/2]
		return l.shuffleRegisters(r, r, func(i int) int { return (i + half%2*n/2) % n })
	}
	for i := range riffled {
		first, second := inLowHalf(i), inLowHalf(i+3)
		riffled[i] = l.shuffleRegisters(first, second, func(i int) int { return i/2 + i%2*n })
	}
	return riffled
}

// unriffle is the inverse of riffle: the even lanes come first, and then the odd ones.
func (l *Legalizer) unriffle(deck [3]ir.Value) (sorted [3]ir.Value) {
	n := l.typeOf(deck[0]).Lanes()
	for r := range sorted {
		sorted[r] = l.shuffleRegisters(deck[2*r%3], deck[(2*r+1)%3], func(i int) int {
			half := 2*r + i/(n/2)
			return 2*i + half/3
		})
	}
	return sorted
}

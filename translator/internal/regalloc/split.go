// A bundle that finds no register free for its whole life may still find one where it matters. Say that
// v is used in a loop, which has a rare call that clobbers every free register:
//
//	       entry
//	         |          reload v into r
//	    .-> head        uses v
//	    |    | \
//	    |    |  rare    calls
//	    |    | /        reload v into r, on the edge from rare only
//	    '-- latch
//
// Splitting at a position, as linear scan does, would depend on where those blocks stand in the code. So
// Global splits along the flow graph. It finds the registers that could help (split_accesses.go), cuts the live range
// into a piece for each block (split_pieces.go), and then:
//
//  1. picks the register with the least interference in those pieces,
//  2. finds how far from each end of each piece that register is free,
//  3. chooses the region: the blocks that the bundle enters in the register (split_region.go), and
//  4. reserves the register there, and around the uses in other blocks.
//
// It repeats that with another register for the pieces that got nothing. Outside its reservations the bundle
// is in its slot, or in whatever register the rewrite can spare.

package regalloc

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

type splitter struct {
	splitBundles []mir.Reg
	// reservations holds the linked lists below. Index zero ends a list.
	reservations []reservation
	// entryReservations and innerReservations are indexed by block: the lists of those that hold on entry
	// to it, and of those that start within it.
	entryReservations, innerReservations []uint32

	// accesses and pieces are those of the bundle being split.
	accesses []access
	pieces   []piece
	// pieceOf is indexed by block. used lists the pieces that have occurrences, and region those in the region.
	pieceOf, used, region []*piece
	// near has a bit for each block that may get a piece. It is all zero between bundles.
	near []uint64
	// recheck is the worklist of pieces that may have to leave the region.
	recheck []*piece
}

// A reservation keeps a split bundle in a register for the positions [from, to) of one block. If those
// are zero, it only says that the block inherits the bundle in that register from its predecessor.
type reservation struct {
	bundle         mir.Reg
	from, to, next uint32
	reg            uint8
	// atEntry is set if the bundle is in the register on entry to the block, and dirty if its slot may
	// be stale then.
	atEntry, dirty bool
	// spillsLazily is set if the bundle is spilled on the edges that leave the region, and not at the
	// end of each block that defines it.
	spillsLazily bool
}

// A piece is the part [from, to) of a bundle's live range that is in one block, holes included.
type piece struct {
	block, from, to uint32
	// busy is the registers that interfere with it.
	busy           mir.RegSet
	frequency      float32
	numOccurrences uint32
	// isReserved is set once it has a reservation.
	isReserved bool
	pieceFit
}

// A pieceFit is what the register of the current round can do for a piece.
//
//	from      headEnd   headLimit              tailLimit   tailStart   tailEnd    to
//	 |-- uses --|          |xx interference xx|               |-- uses --|         |
//
// Without interference, the head and the tail are both the whole piece.
type pieceFit struct {
	// The register is free up to headLimit, and again from tailLimit on.
	headLimit, tailLimit uint32
	// The occurrences in the head end at headEnd, and those in the tail span [tailStart, tailEnd). An end
	// is zero if there are none.
	headEnd, tailStart, tailEnd uint32
	// numDefs counts the definitions in the head and the tail.
	numDefs uint32
	// benefit and cost are the reloads that entering the block in the register saves and adds.
	benefit, cost float32
	// group is its parent in a union-find forest of the pieces whose benefits depend on each other. The
	// root has the whole group's gain.
	group uint32
	gain  float32
	// entersInReg is set if the block is in the region.
	entersInReg bool
}

const (
	// maxRounds is the number of registers that one bundle may have in different places.
	maxRounds = 2
	// minReuse is how many occurrences for each definition make reservations worth their compile time.
	minReuse = 2.5
)

// isClear reports whether the register is free throughout the piece.
func (p *piece) isClear() bool { return p.headLimit == p.to }

// isTransparent reports whether the bundle leaves the piece in the register just if it enters it so.
func (p *piece) isTransparent() bool { return p.isClear() && p.numOccurrences == 0 }

func (p *piece) leavesInReg() bool { return p.tailEnd != 0 || p.entersInReg && p.isClear() }

func (s *splitter) reset(blocks int) {
	s.splitBundles = s.splitBundles[:0]
	s.reservations = append(s.reservations[:0], reservation{})
	s.entryReservations = arena.Remake(s.entryReservations, blocks)
	s.innerReservations = arena.Remake(s.innerReservations, blocks)
	s.pieceOf = arena.Remake(s.pieceOf, blocks)
	s.near = arena.Remake(s.near, blocks/64+2)
}

func (a *Global) split(v mir.Reg) {
	b := &a.bundles[v]
	a.splitBundles = append(a.splitBundles, v)
	// A value with one definition is spilled once, which the rewrite does well enough. Reservations pay
	// only if it would be reloaded often.
	defFrequency := a.graph.Blocks[a.blockOf[a.occurrences[b.firstOccurrence].position/2]].Frequency
	isRarelyUsed := b.flags&(hasPhi|isHoisted) == 0 && b.weight < minReuse*defFrequency
	if isRarelyUsed || b.flags&isLiveEverywhere != 0 || a.budget <= 0 {
		return
	}
	a.findAccesses(v)
	candidates := a.worthwhileRegs(b, 0)
	if candidates == 0 {
		return
	}
	a.findPieces(v)
	for round := 1; candidates != 0; round++ {
		a.budget -= len(a.pieces)
		r := a.choose(a.leastInterfering(candidates), b, saveCost)
		a.fitPieces(r)
		a.chooseRegion()
		before := len(a.reservations)
		a.reserveRegion(v, r)
		if len(a.reservations) == before || round == maxRounds {
			break
		}
		a.accesses = slices.DeleteFunc(a.accesses, func(x access) bool { return a.pieceOf[x.block].isReserved })
		candidates = a.worthwhileRegs(b, float32(round)*minReuse*defFrequency) &^ r.Bit()
	}
	for i := range a.pieces {
		a.pieceOf[a.pieces[i].block] = nil
	}
}

// leastInterfering is the best of the candidates, for the pieces that have no reservation.
func (a *Global) leastInterfering(candidates mir.RegSet) (best mir.RegSet) {
	if candidates&(candidates-1) == 0 {
		return candidates
	}
	// No piece counts as more frequent than the hottest access.
	var maxFrequency float32
	for i := range a.accesses {
		if frequency := a.accesses[i].frequency; frequency > maxFrequency {
			maxFrequency = frequency
		}
	}
	// useFactor is how much more interference counts in a piece that uses the bundle.
	const useFactor = 4
	var interference interferenceSums
	for i := range a.pieces {
		p := &a.pieces[i]
		if p.isReserved || p.numOccurrences == 0 && candidates&^p.busy == 0 {
			continue
		}
		weight := p.frequency
		if weight > maxFrequency {
			weight = maxFrequency
		}
		if p.numOccurrences > 0 {
			weight *= useFactor
			// A call clobbers most registers, but leaves them free at the piece's ends. One that is busy
			// there too is worse.
			interference.add(candidates, a.busy.at(p.from)|a.busy.at(p.to-1), weight)
		}
		interference.add(candidates, p.busy, weight)
	}
	least := interference[candidates.First()]
	for r := range candidates.All {
		if interference[r] < least {
			least = interference[r]
			best = 0
		}
		if interference[r] == least {
			best |= r.Bit()
		}
	}
	return best
}

// interferenceSums is indexed by register. Only the differences between those of the candidates matter.
type interferenceSums [mir.FirstVirtual]float32

// add counts against the busy candidates, or for the others if those are fewer.
func (s *interferenceSums) add(candidates, busy mir.RegSet, weight float32) {
	regs := candidates & busy
	if free := candidates &^ busy; free.Len() < regs.Len() {
		regs, weight = free, -weight
	}
	for ; regs != 0; regs &= regs - 1 {
		s[regs.First()%mir.FirstVirtual] += weight
	}
}

// fitPieces finds each piece's head and tail for r.
func (a *Global) fitPieces(r mir.Reg) {
	for i := range a.pieces {
		p := &a.pieces[i]
		p.pieceFit = pieceFit{headLimit: p.to, tailLimit: p.from, group: uint32(i)}
		switch {
		case p.isReserved || p.busy.Has(r) && p.numOccurrences == 0:
			p.headLimit, p.tailLimit = p.from, p.to
		case p.busy.Has(r):
			p.headLimit = a.busy.nextBusy(p.from, r)
			p.tailLimit = a.busy.previousBusy(p.to-1, r) + 1
		}
	}
	for i := range a.accesses {
		x := &a.accesses[i]
		p := a.pieceOf[x.block]
		inHead := x.to <= p.headLimit
		inTail := x.from >= p.tailLimit
		if inHead {
			p.headEnd = max(p.headEnd, x.to)
		}
		if inTail {
			if p.tailEnd == 0 || x.from < p.tailStart {
				p.tailStart = x.from
			}
			p.tailEnd = max(p.tailEnd, x.to)
		}
		if x.isDef && (inHead || inTail) {
			p.numDefs++
		}
	}
}

// reserveRegion makes the reservations of r that the pieces call for, and decides where to spill.
func (a *Global) reserveRegion(v, r mir.Reg) {
	first := len(a.reservations)
	// These are the costs of spilling in each block with a definition, and on each way out of the region.
	var eagerSpills, lazySpills float32
	for i := range a.pieces {
		p := &a.pieces[i]
		if !p.entersInReg && p.tailEnd == 0 {
			continue
		}
		staysInRegion, exitFrequency := a.regionExits(p)
		head := reservation{bundle: v, reg: uint8(r), from: p.from, to: p.headEnd, atEntry: true}
		tail := reservation{bundle: v, reg: uint8(r), from: p.tailStart, to: p.tailEnd}
		if staysInRegion {
			tail.to = p.to
		}
		if p.entersInReg && p.isClear() {
			head.to = tail.to
			a.reserve(p, head)
		} else {
			if p.entersInReg {
				a.reserve(p, head)
				lazySpills += p.frequency
			}
			// A tail of one instruction needs no reservation.
			if staysInRegion || tail.to > tail.from+2 {
				a.reserve(p, tail)
			}
		}
		if p.entersInReg || staysInRegion {
			lazySpills += exitFrequency
			if p.numDefs > 0 {
				eagerSpills += p.frequency
			}
		}
	}
	if lazySpills < eagerSpills && a.bundles[v].constant == 0 {
		for i := first; i < len(a.reservations); i++ {
			added := &a.reservations[i]
			added.spillsLazily = true
			added.dirty = added.atEntry
		}
	}
}

// regionExits looks at the edges by which a piece leaves its block in the register. It reports whether any
// leads into the region, and sums the frequencies of the others on which the bundle is live.
func (a *Global) regionExits(p *piece) (staysInRegion bool, exitFrequency float32) {
	if p.to != a.blockEnd(p.block) || !p.leavesInReg() {
		return false, 0
	}
	for _, edge := range a.graph.OutEdges(p.block) {
		switch to := a.pieceOf[edge.To]; {
		case to == nil:
		case to.entersInReg:
			staysInRegion = true
		case to.from == a.blockStart(edge.To):
			exitFrequency += edge.Frequency
		}
	}
	return staysInRegion, exitFrequency
}

// reserve adds a reservation, unless it is empty.
func (a *Global) reserve(p *piece, added reservation) {
	if added.to <= added.from {
		return
	}
	p.isReserved = true
	a.busy.take(added.from, added.to, mir.Reg(added.reg))
	a.f.Clobbered |= mir.Reg(added.reg).Bit()
	a.linkReservation(p.block, added)
}

func (s *splitter) linkReservation(block uint32, added reservation) {
	list := &s.innerReservations[block]
	if added.atEntry {
		list = &s.entryReservations[block]
	}
	added.next = *list
	*list = uint32(len(s.reservations))
	s.reservations = append(s.reservations, added)
}

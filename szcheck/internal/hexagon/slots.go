package hexagon

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/szcheck/internal/hexagon/isa"
)

// Each instruction issues in one of four slots, and can take only some of them: loads and stores need 0 or 1, most
// branches and multiplications 2 or 3. Its neighbours narrow the choice further. An instruction of HVX also needs
// one or more of four vector units.

const (
	slot0 = 1 << iota
	slot1
	slot2
	slot3
)

// A word is an instruction, a compound or a duplex, with any extender before it.
type word struct {
	op *isa.Opcode
	// members are a compound's jump and its other half, or a duplex's low and high halves.
	members  [2]*member
	subs     [2]*isa.Opcode // of a duplex
	extended bool
	slots    uint8 // those that are still open to it
}

// opcodes returns the instructions that the processor sees.
func (w *word) opcodes() [2]*isa.Opcode {
	if w.op.Kind == isa.Duplex {
		return w.subs
	}
	return [2]*isa.Opcode{w.op}
}

func (c *checker) words() []word {
	words := make([]word, 0, len(c.members))
	for i, m := range c.members {
		if m.Kind == isa.Sub {
			high := c.members[i+1]
			return append(words, c.duplex(m, high, m.Opcode, high.Opcode))
		}
		words = append(words, word{op: m.Opcode, members: [2]*member{m}, extended: m.Extended})
	}
	return words
}

func membersOf(words []word) []*member {
	members := make([]*member, 0, len(words)+1)
	for _, w := range words {
		for _, m := range w.members {
			if m != nil {
				members = append(members, m)
			}
		}
	}
	return members
}

// size counts extenders too.
func size(words []word) int {
	n := len(words)
	for _, w := range words {
		if w.extended {
			n++
		}
	}
	return n
}

func (c *checker) checkResources(words []word) {
	slots := len(words)
	if slices.ContainsFunc(words, func(w word) bool { return w.op.Kind == isa.Duplex }) {
		slots++
	}
	switch {
	case size(words) > maxWords:
		message := fmt.Sprintf("the packet takes %d words, counting extenders, and four is the most", size(words))
		c.fail(ruleSize, message, c.members...)
	case slots > maxWords:
		c.fail(ruleSlots, "the packet needs five slots, since a duplex takes two", c.members...)
	default:
		a := c.assign(words)
		if a.problem == noSlots {
			a.problem += ": " + a.choices()
		}
		if a.problem != "" {
			c.fail(a.rule, a.problem, c.members...)
		}
	}
}

// An assignment is an attempt to give slots to a packet's words.
type assignment struct {
	*checker
	storage       [maxWords]word
	n             int
	reserved      uint8
	rule, problem string
}

const noSlots = "there is no slot for every instruction"

func (a *assignment) words() []word { return a.storage[:a.n] }

func (a *assignment) refuse(rule, problem string) {
	if a.problem == "" {
		a.rule, a.problem = rule, problem
	}
}

// assign takes at most four words.
func (c *checker) assign(words []word) assignment {
	a := assignment{checker: c}
	a.n = copy(a.storage[:], words)
	a.applyNeighbours()
	a.placeMemory()
	a.placeBranches()
	if !a.slotsSuffice() {
		a.refuse(ruleSlots, noSlots)
	}
	if !a.unitsSuffice(a.words(), 0) {
		a.refuse(ruleUnits, "there are not vector units for every instruction")
	}
	return a
}

// choices describes the slots that are left to each word.
func (a *assignment) choices() string {
	var parts []string
	for _, w := range a.words() {
		var slots []string
		for slot := range maxWords {
			if w.slots&^a.reserved>>slot&1 != 0 {
				slots = append(slots, strconv.Itoa(slot))
			}
		}
		if w.members[0] != nil && len(slots) < maxWords {
			open := cmp.Or(strings.Join(slots, " or "), "none")
			parts = append(parts, fmt.Sprintf("%v can take %s", w.members[0], open))
		}
	}
	return strings.Join(parts, ", ")
}

func (a *assignment) applyNeighbours() {
	var flags isa.Flags
	for _, w := range a.words() {
		flags |= w.op.Flags
		a.reserved |= w.op.Resources[a.version].Reserved
	}
	for i := range a.words() {
		w := &a.storage[i]
		w.slots = w.op.Resources[a.version].Slots
		if flags&isa.Slot1ALU != 0 && w.op.Kind != isa.ALU32 || flags&isa.NoSlot1Store != 0 && w.op.Is(isa.Stores) {
			w.slots &^= slot1
		}
	}
}

// accesses counts a packet's uses of memory.
type accesses struct {
	all, loads, stores, memOps        int
	slot0Loads, slot0Stores           int
	vectorLoads, zLoads, vectorStores int
	duplexes                          int
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (n *accesses) add(op *isa.Opcode, slots uint8) {
	switch op.Kind {
	case isa.VectorLoad, isa.VectorLoadUnaligned, isa.VectorLoadTmp, isa.Gather, isa.ZLoad, isa.Load:
		n.loads++
		n.zLoads += one(op.Kind == isa.ZLoad)
		n.vectorLoads += one(op.Kind != isa.ZLoad && op.Kind != isa.Load)
		n.slot0Loads += one(slots == slot0 || op.Kind == isa.VectorLoadUnaligned)
	case isa.VectorStore, isa.VectorStoreUnaligned, isa.Store:
		n.stores++
		n.vectorStores += one(op.Kind != isa.Store)
		n.slot0Stores += one(slots == slot0 || op.Kind == isa.VectorStoreUnaligned)
	case isa.Global:
		n.loads += one(op.Is(isa.Loads))
		n.stores += one(!op.Is(isa.Loads))
		n.slot0Loads += one(op.Is(isa.Loads) && slots == slot0)
	case isa.MemOp:
		n.loads++
		n.stores++
		n.memOps++
	case isa.NewValueJump: // It issues where a store would.
	default:
		n.duplexes += one(op.Kind == isa.Duplex)
		return
	}
	n.all++
}

// placeMemory sends a lone access to slot 0. Two whose order matters take slot 1, then slot 0.
func (a *assignment) placeMemory() {
	var n accesses
	for _, w := range a.words() {
		n.add(w.op, w.op.Resources[a.version].Slots)
	}
	switch {
	case n.vectorLoads > 1 || n.zLoads > 1:
		a.refuse(ruleSlots, "a packet can load only one vector")
	case n.vectorStores > 1:
		a.refuse(ruleSlots, "a packet can store only one vector")
	case n.memOps > 0 && n.stores > 1:
		a.refuse(ruleSlots, "an operation on memory must be its packet's only store")
	case n.slot0Loads > 1 || n.slot0Stores > 1:
		a.refuse(ruleSlots, "two accesses to memory both need slot 0")
	case n.duplexes > 0 && n.all > 0:
		a.refuse(ruleSlots, "a duplex takes both of the slots that can access memory")
	}
	next := uint8(slot1)
	inTurn := func(w *word) {
		w.slots &= next
		next >>= 1
	}
	for i := range a.words() {
		w := &a.storage[i]
		if w.op.Is(isa.Loads) {
			isLone := n.loads == 1 && n.all == 1 && n.memOps == 0
			if isLone && w.op.Kind != isa.Gather {
				w.slots &= slot0
			} else if !isLone && n.loads > 0 && a.inOrder {
				inTurn(w)
			}
		}
		if !w.op.Is(isa.Stores) || n.slot0Stores > 0 || n.stores == 0 {
			continue
		}
		needsSlot0 := func(other word) bool { return other.slots == slot0 && other.op != w.op }
		if n.stores == 1 && (n.loads == 0 || !a.inOrder && !slices.ContainsFunc(a.words(), needsSlot0)) {
			w.slots &= slot0
		} else {
			inTurn(w)
		}
	}
}

// branches lists the words whose order the slots must keep. A duplex is there once for each way that it branches.
func (a *assignment) branches() []int {
	var list []int
	for i, w := range a.words() {
		n := 0
		switch w.op.Kind {
		case isa.Jump:
			n = one(w.op.Is(isa.Branches | isa.Calls | isa.Returns))
		case isa.Load:
			n = one(w.op.Is(isa.Returns))
		case isa.NewValueJump, isa.Control, isa.Compound:
			n = one(w.op.Is(isa.Branches))
		case isa.Duplex:
			for _, sub := range w.subs {
				n += one(sub.Is(isa.Branches)) + one(sub.Is(isa.Returns))
			}
		}
		for range n {
			list = append(list, i)
		}
	}
	return list
}

// placeBranches gives the first of two branches the higher slot.
func (a *assignment) placeBranches() {
	branches := a.branches()
	if len(branches) < 2 {
		a.preferSlot3()
		return
	}
	if len(branches) > 2 {
		a.refuse(ruleBranches, "a packet can have only two branches")
		return
	}
	first, second := &a.storage[branches[0]].slots, &a.storage[branches[1]].slots
	firstOpen, secondOpen := *first, *second
	for high := uint8(slot3); high > slot0; high >>= 1 {
		for low := high >> 1; low > 0; low >>= 1 {
			*first, *second = high, low
			if high&firstOpen != 0 && low&secondOpen != 0 && a.slotsSuffice() {
				return
			}
		}
	}
	*first, *second = firstOpen, secondOpen
	if a.slotsSuffice() {
		a.refuse(ruleSlots, "there are no slots that keep the two branches in their order")
	}
}

func (a *assignment) preferSlot3() {
	var chosen *word
	for i := range a.words() {
		w := &a.storage[i]
		if w.slots == slot3 || w.op.Is(isa.PrefersSlot3) && chosen != nil {
			return
		}
		if w.op.Is(isa.PrefersSlot3) {
			chosen = w
		}
	}
	if chosen == nil {
		return
	}
	open := chosen.slots
	chosen.slots &= slot3
	if !a.slotsSuffice() {
		chosen.slots = open
	}
}

// slotsSuffice follows LLVM, which does not search for an assignment. The words go in order of how few slots they
// can take, and each spreads one slot's worth of load evenly over those that are not yet full.
func (a *assignment) slotsSuffice() bool {
	const whole = 12 // divisible by any number of slots
	var load [maxWords]int
	full := a.reserved
	for choices := range maxWords + 1 {
		for i := range a.n {
			slots := a.storage[i].slots
			if bits.OnesCount8(slots) != choices {
				continue
			}
			open := slots &^ full
			if open == 0 {
				return false
			}
			for slot := range load {
				load[slot] += int(open>>slot&1) * whole / bits.OnesCount8(open)
				full |= uint8(one(load[slot] >= whole)) << slot
			}
		}
	}
	return true
}

func (a *assignment) unitsSuffice(words []word, taken uint8) bool {
	if len(words) == 0 {
		return true
	}
	need := words[0].op.Resources[a.version]
	if need.Units == 0 {
		return a.unitsSuffice(words[1:], taken)
	}
	for unit := range 4 {
		run := uint8(1<<need.Lanes-1) << unit
		if need.Units>>unit&1 != 0 && run&taken == 0 && a.unitsSuffice(words[1:], taken|run) {
			return true
		}
	}
	return false
}

// shuffle puts words in the order of their slots, from 3 down, if they have slots. It reports whether they do.
func (c *checker) shuffle(words []word) bool {
	if len(words) > maxWords {
		return false
	}
	a := c.assign(words)
	if a.problem != "" {
		return false
	}
	rest := a.words()
	slices.SortStableFunc(rest, func(x, y word) int { return bits.OnesCount8(x.slots) - bits.OnesCount8(y.slots) })
	for slot := maxWords - 1; slot >= 0 && len(rest) > 1; slot-- {
		// The best claim to a slot is that of a word with few choices, none of them low.
		claim := func(w word) int {
			return int(w.slots>>slot&1) * (7 - bits.OnesCount8(w.slots)) << bits.TrailingZeros8(w.slots)
		}
		slices.SortStableFunc(rest, func(x, y word) int { return claim(y) - claim(x) })
		if claim(rest[0]) > 0 {
			rest = rest[1:]
		}
	}
	copy(words, a.words())
	return true
}

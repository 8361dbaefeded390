package code

import (
	"slices"

	"example.com/sz/internal/jit/spare"
)

// A Draft is a routine while it is built. The builder appends to Insts, Pool and Slots. What it appends between two
// calls of Enter is a run of one block, so that an instruction costs no bookkeeping.
type Draft struct {
	Func
	blocks  []draftBlock
	current Block
	// earlierRuns has an unused first entry, so that zero is no run.
	earlierRuns []earlierRun
	flow        flow
	// recent has constants to use again, by a hash.
	recent [1 << recentBits]recentConst
}

type recentConst struct {
	bits  uint64
	value Value
	typ   Type
}

const recentBits = 8

type draftBlock struct {
	// Its last run is from start through the terminator. Most blocks have no other.
	start, terminator Value
	// earlier is the run before that.
	earlier uint32
}

// An earlierRun is one after which the builder left its block for another.
type earlierRun struct {
	Run
	earlier uint32
}

var drafts spare.Pool[Draft]

// NewDraft starts a routine, in its entry block.
func NewDraft() *Draft {
	d := drafts.Get()
	d.Insts = append(d.Insts[:0], Inst{})
	d.Pool = d.Pool[:0]
	clear(d.recent[:])
	d.Slots = d.Slots[:0]
	d.Constants = d.Constants[:0]
	d.blocks = d.blocks[:0]
	d.flow.order, d.flow.ranks = d.flow.order[:0], d.flow.ranks[:0]
	d.earlierRuns = append(d.earlierRuns[:0], earlierRun{})
	d.current = d.NewBlock()
	d.blocks[0].start = Value(len(d.Insts))
	return d
}

// Release gives up the draft, whose buffers another will use.
func (d *Draft) Release() { drafts.Put(d) }

// Add appends an instruction to the current block.
func (d *Draft) Add(op Op, aux uint8, t Type, a, b, c Value) Value {
	d.MakeRoom()
	return d.Put(op, aux, t, a, b, c)
}

// MakeRoom lets Put be called once. Unlike Add, the two are inlined.
func (d *Draft) MakeRoom() {
	if !d.HasRoom() {
		d.Insts = append(d.Insts, Inst{})[:len(d.Insts)]
	}
}

// HasRoom reports whether Put may be called.
func (d *Draft) HasRoom() bool { return len(d.Insts) < cap(d.Insts) }

// Put is Add for the hottest paths. It makes no call, so they need not save their registers.
func (d *Draft) Put(op Op, aux uint8, t Type, a, b, c Value) Value {
	v := len(d.Insts)
	d.Insts = d.Insts[:v+1]
	// Copying a whole Inst that was just made on the stack would stall on store forwarding.
	in := &d.Insts[v]
	in.Op, in.Aux = op, aux
	in.Type = t
	in.A, in.B = a, b
	in.C = c
	return Value(v)
}

// AddConstant adds an instruction that is in no block, and has an Index.
func (d *Draft) AddConstant(op Op, t Type, index int) Value {
	d.Constants = append(d.Constants, Value(len(d.Insts)))
	return d.Add(op, 0, t, 0, 0, Value(index))
}

// Const adds a Const, unless an equal one is at hand. A quarter of all values would otherwise be copies of a few.
func (d *Draft) Const(t Type, bits uint64) Value {
	bits &= t.LaneMask()
	const goldenRatio = 0x9e3779b97f4a7c15
	c := &d.recent[(bits+uint64(t)<<20)*goldenRatio>>(64-recentBits)]
	if c.bits == bits && c.typ == t {
		return c.value
	}
	d.MakeRoom()
	v := d.Put(Const, 0, t, Value(bits), Value(bits>>32), 0)
	c.bits, c.typ = bits, t
	c.value = v
	d.Constants = append(d.Constants, v)
	return v
}

// NewSlot adds a stack slot, and returns its address.
func (d *Draft) NewSlot(s StackSlot) Value {
	d.Slots = append(d.Slots, s)
	return d.AddConstant(Slot, Pointer, len(d.Slots)-1)
}

// NewBlock adds an empty block.
func (d *Draft) NewBlock() Block {
	d.blocks = append(d.blocks, draftBlock{})
	d.flow.ranks = append(d.flow.ranks, 0)
	return Block(len(d.blocks) - 1)
}

// Enter makes a block the current one, and reports whether that lacks its terminator.
func (d *Draft) Enter(b Block) (isOpen bool) {
	if !d.hasEnded(d.current) {
		d.interrupt()
	}
	d.current = b
	block := &d.blocks[b]
	if block.terminator == 0 {
		block.start = Value(len(d.Insts))
	}
	return block.terminator == 0
}

// interrupt ends the run of the current block, which is open.
func (d *Draft) interrupt() {
	block, end := &d.blocks[d.current], Value(len(d.Insts))
	if block.start < end {
		d.earlierRuns = append(d.earlierRuns, earlierRun{Run{block.start, end}, block.earlier})
		block.start, block.earlier = end, uint32(len(d.earlierRuns)-1)
	}
}

// End records the terminator of the current block.
func (d *Draft) End(terminator Value) {
	d.blocks[d.current].terminator = terminator
	d.flow.add(d.current)
}

func (d *Draft) hasEnded(b Block) bool { return d.blocks[b].terminator != 0 }

// appendEarlierRuns appends all of a block's but the last.
func (d *Draft) appendEarlierRuns(runs []Run, b Block) []Run {
	first := len(runs)
	for r := d.blocks[b].earlier; r != 0; r = d.earlierRuns[r].earlier {
		runs = append(runs, d.earlierRuns[r].Run)
	}
	slices.Reverse(runs[first:])
	return runs
}

// isEmpty is for an open block that has been interrupted.
func (d *Draft) isEmpty(b Block) bool {
	return !slices.ContainsFunc(d.appendEarlierRuns(nil, b), func(r Run) bool {
		return slices.ContainsFunc(d.Insts[r.Start:r.End], func(in Inst) bool { return !in.Op.IsConstant() })
	})
}

// Sort finds the flow of control, for Reaches and Finish. It returns a block that lacks a terminator, if there is one.
// An empty block that cannot be reached does not count.
func (d *Draft) Sort() (open Block, found bool) {
	d.Enter(d.current) // which interrupts it, if it is open
	d.flow.analyse(d)
	for b := range Block(len(d.blocks)) {
		if !d.hasEnded(b) && (d.flow.isReachable(b) || !d.isEmpty(b)) {
			return b, true
		}
	}
	return 0, false
}

// Reaches reports whether every path to the block use leads through the block definition.
func (d *Draft) Reaches(definition, use Block) bool { return d.flow.dominates(definition, use) }

// Finish makes the routine's Func, which shares no memory with the draft. It must follow Sort.
func (d *Draft) Finish() *Func {
	order, ranks := d.flow.order, d.flow.ranks
	nodes := d.flow.nodes[1:]
	f := &Func{
		Insts:     slices.Clone(d.Insts),
		Constants: slices.Clone(d.Constants),
		Pool:      slices.Clone(d.Pool),
		Slots:     slices.Clone(d.Slots),
	}
	runs, ends := make([]Run, 0, len(order)+len(d.earlierRuns)), make([]uint32, len(order))
	entries := make([]Entry, len(order))
	// A block that the one before dominates has no other predecessor, but by a back edge.
	fromBefore := FromAfar
	for i, b := range order {
		entries[i] = FromAfar
		if nodes[i].parent == Block(i) {
			entries[i] = fromBefore
		}
		block := &d.blocks[b]
		if block.earlier != 0 {
			runs = d.appendEarlierRuns(runs, b)
		}
		runs = append(runs, Run{block.start, block.terminator + 1})
		ends[i] = uint32(len(runs))
		fromBefore = ByBranch
		switch end := &f.Insts[block.terminator]; end.Op {
		case Jump, Yield:
			end.B = ranks[end.B] - 1
			fromBefore = ByJump
		case Branch:
			end.B, end.C = ranks[end.B]-1, ranks[end.C]-1
		case Switch:
			targets := f.Successors(end, new([2]Block))
			for n, target := range targets {
				targets[n] = ranks[target] - 1
			}
		}
	}
	for _, e := range d.flow.backEdges {
		entries[e.to-1] = FromAfar
	}
	f.Runs, f.Ends = runs, ends
	f.Entries = entries
	return f
}

// LoadAs adds a Load. In memory a bool is a byte, as in Go, and so is each lane of a mask.
func (d *Draft) LoadAs(t Type, address Value, access Access) Value {
	if t.Element() != Bool {
		return d.Add(Load, uint8(access), t, address, 0, 0)
	}
	bytes := d.Add(Load, uint8(access), t.With(Uint8), address, 0, 0)
	return d.Add(ICmp, uint8(NE), t, bytes, d.Const(t.With(Uint8), 0), 0)
}

// StoreAs adds a Store, with bools as in LoadAs.
func (d *Draft) StoreAs(address, v Value, access Access) {
	if t := d.Insts[v].Type; t.Element() == Bool {
		v = d.Add(ZExt, 0, t.With(Uint8), v, 0, 0)
	}
	d.Add(Store, uint8(access), Void, address, v, 0)
}

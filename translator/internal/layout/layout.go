// Package layout orders allocated blocks so that the frequent edges fall through.
//
// It joins blocks into chains along the heaviest edges first, as Pettis and Hansen did. That also
// rotates loops, since the lightest edge of a cycle is the one left to jump.
package layout

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// A Layout keeps its buffers between functions.
type Layout struct {
	traits  []mir.Traits
	f       *mir.Func
	input   []mir.Inst
	blocks  []block
	blockAt []uint32
	order   []uint32
	sorter  flow.Sorter
}

// A block is its Label and body, from start to end, and then perhaps a branch and a jump.
type block struct {
	start, end uint32
	frequency  float32
	// taken and onward are where the branch and the jump lead, or none.
	taken, onward uint32
	// same is the block that stands in for an empty one, and any other's own index. Those that one
	// stands in for are chained by alias.
	same, alias uint32
	// next and previous are its neighbours in a chain. At a chain's ends, otherEnd is the opposite one.
	next, previous, otherEnd uint32
	// returning is the frequency of the jumps that come back to it from further on.
	returning float32
	placed    bool
}

const (
	none = ^uint32(0)
	// A block that runs less often than this goes to the end.
	cold = 1.0 / 200
	// A jump gives way to a copy of its target if that has at most so many instructions, or more if
	// it ends in an indirect jump: each copy of one is predicted by itself.
	maxCopied, maxCopiedDispatch = 4, 16
	minCopiedFrequency           = 0.15
	loopAlignment                = 16
)

// Reserve makes room for the code of so many values of the IR.
func (l *Layout) Reserve(values int) { l.blocks = make([]block, 0, values/2) }

// Run takes what regalloc.Global leaves. In the result a Label's Size is the alignment that it wants.
func (l *Layout) Run(f *mir.Func, machine *mir.Machine) {
	l.f, l.traits = f, machine.Traits
	l.input = f.Rewrite()
	l.findBlocks()
	l.skipEmptyBlocks()
	l.chain()
	l.place()
	for i, b := range l.order {
		previous, next := none, none
		if i > 0 {
			previous = l.order[i-1]
		}
		if i+1 < len(l.order) {
			next = l.order[i+1]
		}
		l.emit(previous, b, next)
	}
}

func (l *Layout) findBlocks() {
	l.blocks, l.blockAt = l.blocks[:0], arena.Remake(l.blockAt, int(l.f.NumLabels))
	for i := range l.input {
		if in := &l.input[i]; in.Op == mir.Label {
			b := uint32(len(l.blocks))
			l.blockAt[in.Label()] = b
			l.blocks = append(l.blocks, block{})
			added := &l.blocks[b]
			added.start, added.frequency = uint32(i), in.Frequency()
			added.taken, added.onward, added.alias, added.next, added.previous = none, none, none, none, none
			added.same, added.otherEnd = b, b
		}
	}
	end := uint32(len(l.input))
	for i := len(l.blocks) - 1; i >= 0; i-- {
		b := &l.blocks[i]
		if last := &l.input[end-1]; last.Op == mir.Jump {
			b.onward, end = l.blockAt[last.Label()], end-1
			if branch := &l.input[end-1]; l.traits[branch.Op]&mir.Branches != 0 {
				b.taken, end = l.blockAt[branch.Label()], end-1
			}
		}
		b.end, end = end, b.start
	}
}

func (l *Layout) skipEmptyBlocks() {
	for i := 1; i < len(l.blocks); i++ {
		// One block of an endless loop has to stay.
		if b := &l.blocks[i]; b.end == b.start+1 && b.taken == none && b.onward != none {
			b.same = l.standIn(b.onward)
		}
	}
	for i := range uint32(len(l.blocks)) {
		b := &l.blocks[i]
		if same := l.standIn(i); same != i {
			b.alias, l.blocks[same].alias, b.placed = l.blocks[same].alias, i, true
			continue
		}
		if b.onward != none {
			b.onward = l.standIn(b.onward)
		}
		if b.taken != none {
			b.taken = l.standIn(b.taken)
			if b.taken == b.onward {
				b.taken = none
			}
		}
	}
}

func (l *Layout) standIn(b uint32) uint32 {
	for blocks := l.blocks; blocks[b].same != b; b = blocks[b].same {
		blocks[b].same = blocks[blocks[b].same].same
	}
	return b
}

// frequencies gives those of a block's branch and jump.
func (l *Layout) frequencies(b *block) (taken, onward float32) {
	if b.taken != none {
		taken = b.frequency * l.input[b.end].Odds().Probability()
	}
	return taken, b.frequency - taken
}

func (l *Layout) chain() {
	l.sorter.Reset()
	for i := range uint32(len(l.blocks)) {
		b := &l.blocks[i]
		switch taken, onward := l.frequencies(b); {
		case b.placed || b.onward == none:
		case b.taken == none:
			// Falling through here spares a whole instruction.
			l.sorter.Add(2*i, 2*onward)
		default:
			l.sorter.Add(2*i, onward)
			l.sorter.Add(2*i+1, taken)
		}
	}
	for _, edge := range l.sorter.Sorted() {
		from := edge / 2
		tail := &l.blocks[from]
		to := tail.onward
		if edge%2 != 0 {
			to = tail.taken
		}
		if head := &l.blocks[to]; tail.next == none && head.previous == none && tail.otherEnd != to {
			tail.next, head.previous = to, from
			first, last := tail.otherEnd, head.otherEnd
			l.blocks[first].otherEnd, l.blocks[last].otherEnd = last, first
		}
	}
}

// place lists the chains in the order of their first warm blocks, and then the cold ones.
func (l *Layout) place() {
	l.order = l.order[:0]
	for _, least := range [...]float32{cold, 0} {
		for i := range uint32(len(l.blocks)) {
			if l.blocks[i].placed || l.blocks[i].frequency < least {
				continue
			}
			head := i
			for l.blocks[head].previous != none {
				head = l.blocks[head].previous
			}
			for ; head != none; head = l.blocks[head].next {
				l.placeBlock(head)
			}
		}
	}
}

func (l *Layout) placeBlock(i uint32) {
	b := &l.blocks[i]
	b.placed, l.order = true, append(l.order, i)
	taken, onward := l.frequencies(b)
	if b.taken != none && l.blocks[b.taken].placed {
		l.blocks[b.taken].returning += taken
	}
	if b.onward != none && l.blocks[b.onward].placed {
		l.blocks[b.onward].returning += onward
	}
}

func (l *Layout) emit(previous, i, next uint32) {
	f, b := l.f, &l.blocks[i]
	label := f.Add(mir.Label, 0)
	label.SetLabel(l.input[b.start].Label())
	if l.startsLoop(previous, i) {
		label.Size = loopAlignment
	}
	for alias := b.alias; alias != none; alias = l.blocks[alias].alias {
		f.Add(mir.Label, 0).SetLabel(l.input[l.blocks[alias].start].Label())
	}
	f.Insts = append(f.Insts, l.input[b.start+1:b.end]...)
	if b.taken == none && b.onward != none && b.onward != next && l.paysToCopy(&l.blocks[b.onward], b.frequency) {
		b = &l.blocks[b.onward]
		f.Insts = append(f.Insts, l.input[b.start+1:b.end]...)
	}
	onward := b.onward
	if b.taken != none {
		f.Insts = append(f.Insts, l.input[b.end])
		branch, taken := &f.Insts[len(f.Insts)-1], b.taken
		if taken == next || onward != next && branch.Odds().Probability() < 0.5 {
			taken, onward = onward, taken
			branch.SetCond(branch.Cond().Inverse())
		}
		branch.SetLabel(l.input[l.blocks[taken].start].Label())
		branch.SetOdds(0)
	}
	if onward != none && onward != next {
		f.Add(mir.Jump, 0).SetLabel(l.input[l.blocks[onward].start].Label())
	}
}

// startsLoop reports whether jumps come back to a block much more often than padding would run.
func (l *Layout) startsLoop(previous, i uint32) bool {
	b := &l.blocks[i]
	return previous != none && b.returning >= 2 && b.returning >= b.frequency*0.6
}

func (l *Layout) paysToCopy(b *block, frequency float32) bool {
	body, limit := l.input[b.start+1:b.end], maxCopied
	if n := len(body); n > 0 && body[n-1].Op == mir.BranchTargets && b.onward == none {
		limit, frequency = maxCopiedDispatch, 1
	}
	if len(body) > limit || frequency < minCopiedFrequency {
		return false
	}
	for i := range body {
		// Calls and inline asm have entries in tables, and so only one place.
		if traits := l.traits[body[i].Op]; traits&(mir.Constrained|mir.Unwinds) != 0 && traits&mir.NoFallthrough == 0 {
			return false
		}
	}
	return true
}

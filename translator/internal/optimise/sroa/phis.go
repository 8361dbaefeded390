// This file places phis as Cytron and others do: at the iterated dominance frontier of a part's stores, where the
// part is live. Most parts need none, since one block stores them and dominates all loads.

package sroa

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// livenessBudget is the steps, for each instruction, after which parts count as live everywhere.
const livenessBudget = 64

// occurrences is where a part is used. The lists are in placer.links, and have each block once.
type occurrences struct {
	// stores has the blocks that store it, starts those that start its life, and loads those that load it first.
	stores, starts, loads uint32
	// defined is one more than the last block that stored it or started its life.
	defined ir.Block
}

// A link is an item of a list of blocks. Index zero ends a list.
type link struct {
	block ir.Block
	next  uint32
}

type placer struct {
	links  []link
	blocks []blockInfo
	phis   []newPhi
	stack  []ir.Block
	budget int
}

type blockInfo struct {
	// frontier is a list of links, and phis the head of a list in placer.phis.
	frontier, phis uint32
	// These are one more than the index of the last part that the block defines, has live on entry, and has visited.
	defines, live, visited uint32
}

type newPhi struct {
	value      ir.Value
	part, next uint32
}

func (p *placer) push(list *uint32, b ir.Block) {
	if *list == 0 || p.links[*list].block != b {
		p.links = append(p.links, link{b, *list})
		*list = uint32(len(p.links) - 1)
	}
}

func (p *Promoter) placePhis() {
	f := p.f
	p.links = append(p.links[:0], link{})
	p.phis = append(p.phis[:0], newPhi{})
	p.blocks = arena.Remake(p.blocks, len(f.Blocks))
	if len(f.Order) == 1 {
		return
	}
	p.findOccurrences()
	p.budget = livenessBudget * len(f.Code)
	hasFrontiers := false
	for i := range p.parts {
		if !p.needsPhis(&p.parts[i]) {
			continue
		}
		if !hasFrontiers {
			hasFrontiers = true
			p.findFrontiers()
		}
		p.placeFor(uint32(i))
	}
}

func (p *Promoter) findOccurrences() {
	f := p.f
	for _, b := range f.Order {
		for _, a := range p.accesses[p.ranges[b].start:p.ranges[b].end] {
			if p.isPromoted(a.from) {
				p.noteAccess(b, p.index(a.from), uint32(a.size), ir.Load)
			}
			switch op := f.Insts[a.inst].Op; {
			case !p.isPromoted(a.to):
			case op == ir.LifeStart:
				p.noteAccess(b, p.index(a.to), uint32(f.Slots[a.to.slot-1].Size), op)
			case op == ir.Store:
				p.noteStore(b, p.index(a.to), f.TypeOf(f.Insts[a.inst].A))
			default:
				p.noteAccess(b, p.index(a.to), uint32(a.size), ir.Store)
			}
		}
	}
}

// noteStore notes a store of a type, which leaves its padding alone.
func (p *Promoter) noteStore(b ir.Block, first uint32, t ir.Type) {
	if !t.IsAggregate() {
		p.noteAccess(b, first, uint32(t.Bytes()), ir.Store)
		return
	}
	for i := range p.f.Module.Aggregate(t).Length {
		member, offset := p.f.Module.Member(t, i)
		p.noteStore(b, first+uint32(offset), member)
	}
}

// noteAccess notes a Load, a Store or a LifeStart of some bytes.
func (p *Promoter) noteAccess(b ir.Block, first, size uint32, op ir.Op) {
	for at, end := first, first+size; at < end; {
		if p.bytes[at].flags&(typed|copied) == 0 {
			at++
			continue
		}
		part := &p.parts[p.bytes[at].part]
		at = part.end
		isPartial := part.first < first || part.end > end
		if (op == ir.Load || isPartial) && part.defined != b+1 {
			p.push(&part.loads, b)
		}
		switch op {
		case ir.Load:
			continue
		case ir.LifeStart:
			p.push(&part.starts, b)
		default:
			p.push(&part.stores, b)
		}
		part.defined = b + 1
	}
}

func (p *Promoter) needsPhis(part *part) bool {
	if part.loads == 0 || part.stores == 0 {
		return false
	}
	store := p.links[part.stores]
	for i := part.loads; i != 0; i = p.links[i].next {
		if b := p.links[i].block; store.next != 0 || b == store.block || !p.f.Dominators().Dominates(store.block, b) {
			return true
		}
	}
	return false
}

func (p *Promoter) findFrontiers() {
	tree := p.f.Dominators()
	for _, b := range p.f.Order[1:] {
		for _, runner := range p.f.Graph().Preds(b) {
			for runner != tree.Parent(b) {
				list := &p.blocks[runner].frontier
				if *list != 0 && p.links[*list].block == b {
					break
				}
				p.push(list, b)
				runner = tree.Parent(runner)
			}
		}
	}
}

func (p *Promoter) placeFor(index uint32) {
	part, stamp := &p.parts[index], index+1
	knowsLiveness := p.budget > 0
	if knowsLiveness {
		p.findLiveBlocks(part, stamp)
	}
	tree, scope := p.f.Dominators(), ir.Block(0)
	if !knowsLiveness {
		scope = p.scopeOf(part)
	}
	for i := part.stores; i != 0; i = p.links[i].next {
		p.stack = append(p.stack, p.links[i].block)
	}
	for len(p.stack) > 0 {
		for i := p.blocks[p.pop()].frontier; i != 0; i = p.links[i].next {
			b := p.links[i].block
			info := &p.blocks[b]
			isDead := knowsLiveness && info.live != stamp || b == scope || !tree.Dominates(scope, b)
			if info.visited == stamp || isDead {
				continue
			}
			info.visited = stamp
			p.phis = append(p.phis, newPhi{p.f.NewPhi(b, part.typ), index, info.phis})
			info.phis = uint32(len(p.phis) - 1)
			p.stack = append(p.stack, b)
		}
	}
}

// scopeOf is a block below which alone a part is live: its first store's, if that comes before all its loads, and
// otherwise the entry.
func (p *Promoter) scopeOf(part *part) (scope ir.Block) {
	for i := part.stores; i != 0; i = p.links[i].next {
		scope = p.links[i].block
	}
	for i := part.loads; i != 0; i = p.links[i].next {
		if b := p.links[i].block; b == scope || !p.f.Dominators().Dominates(scope, b) {
			return 0
		}
	}
	return scope
}

func (p *placer) pop() ir.Block {
	b := p.stack[len(p.stack)-1]
	p.stack = p.stack[:len(p.stack)-1]
	return b
}

func (p *Promoter) findLiveBlocks(part *part, stamp uint32) {
	for _, list := range [...]uint32{part.stores, part.starts} {
		for i := list; i != 0; i = p.links[i].next {
			p.blocks[p.links[i].block].defines = stamp
		}
	}
	for i := part.loads; i != 0; i = p.links[i].next {
		p.blocks[p.links[i].block].live = stamp
		p.stack = append(p.stack, p.links[i].block)
	}
	for len(p.stack) > 0 {
		preds := p.f.Graph().Preds(p.pop())
		p.budget -= len(preds)
		for _, b := range preds {
			if info := &p.blocks[b]; info.live != stamp && info.defines != stamp {
				info.live = stamp
				p.stack = append(p.stack, b)
			}
		}
	}
}

// This file replaces the accesses, in a walk of the dominator tree that keeps each part's current value. The value
// zero stands for undefined contents, which need not be stored and can be merged with anything.

package sroa

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

type renamer struct {
	// current is indexed by part.
	current []ir.Value
	// undo has the values that the blocks on the path from the entry overwrote, and marks its length at each depth.
	undo  []binding
	marks []int
	// at is the access that is being replaced.
	at     ir.Value
	pieces []piece
}

type binding struct {
	part  uint32
	value ir.Value
}

// A piece is a value on its way from one place to another, at an offset from both.
type piece struct {
	offset uint32
	typ    ir.Type
	value  ir.Value
}

func (p *Promoter) rewrite() {
	f := p.f
	p.current = arena.Remake(p.current, len(p.parts))
	p.undo, p.marks = p.undo[:0], p.marks[:0]
	tree := f.Dominators()
	for _, b := range tree.Preorder() {
		p.enter(tree.Depth(b))
		for i := p.blocks[b].phis; i != 0; i = p.phis[i].next {
			p.bind(p.phis[i].part, p.phis[i].value)
		}
		for i := p.ranges[b].start; i < p.ranges[b].end; i++ {
			if a := &p.accesses[i]; p.isPromoted(a.from) || p.isPromoted(a.to) {
				p.replace(a)
			}
		}
		for _, s := range f.Graph().Succs(b) {
			p.feedPhis(b, s)
		}
	}
	p.finishPhis()
}

// enter goes back to the values at the end of the ancestor just above a depth.
func (p *renamer) enter(depth int) {
	if depth < len(p.marks) {
		for i := len(p.undo) - 1; i >= p.marks[depth]; i-- {
			p.current[p.undo[i].part] = p.undo[i].value
		}
		p.undo = p.undo[:p.marks[depth]]
	}
	p.marks = append(p.marks[:depth], len(p.undo))
}

func (p *renamer) bind(part uint32, v ir.Value) {
	p.undo = append(p.undo, binding{part, p.current[part]})
	p.current[part] = v
}

func (p *Promoter) feedPhis(from, to ir.Block) {
	if p.blocks[to].phis == 0 {
		return
	}
	f := p.f
	edge := f.Graph().Search(f.Graph().Preds(to), from)
	for i := p.blocks[to].phis; i != 0; i = p.phis[i].next {
		f.List(&f.Insts[p.phis[i].value])[edge] = p.current[p.phis[i].part]
	}
}

// finishPhis replaces those that merge one value with itself or with undefined ones, and defines the others' inputs.
func (p *Promoter) finishPhis() {
	f := p.f
	for _, phi := range p.phis[1:] {
		if only := p.onlyInput(phi.value); only != 0 {
			f.Replace(phi.value, only)
			continue
		}
		for i, input := range f.List(&f.Insts[phi.value]) {
			if input == 0 {
				zero := f.Zero(f.TypeOf(phi.value))
				f.List(&f.Insts[phi.value])[i] = zero
			}
		}
	}
}

func (p *Promoter) onlyInput(phi ir.Value) (only ir.Value) {
	f := p.f
	for _, input := range f.List(&f.Insts[phi]) {
		input = f.Resolve(input)
		if input == 0 || input == phi || input == only {
			continue
		}
		if only != 0 {
			return 0
		}
		only = input
	}
	home, b := f.BlockOf(only), f.BlockOf(phi)
	// The result of an invoke does not reach its landing pad, though its block dominates that.
	if home == b || !f.Dominators().Dominates(home, b) || f.Insts[only].Op == ir.Call && f.End(home) == only {
		return 0
	}
	return only
}

func (p *Promoter) replace(a *access) {
	f := p.f
	p.at = a.inst
	switch in := f.Insts[a.inst]; in.Op {
	case ir.Load:
		f.Replace(a.inst, p.defined(p.load(p.index(a.from), in.Type), in.Type))
		return
	case ir.Store:
		value := f.Resolve(in.A)
		p.mayFreeMore = p.mayFreeMore || int(in.A) < len(p.pointers) && p.pointers[in.A].slot != 0
		p.store(p.index(a.to), value)
	case ir.LifeStart:
		first := p.index(a.to)
		for at := first; at < first+uint32(f.Slots[a.to.slot-1].Size); at++ {
			if info := &p.bytes[at]; info.flags&(typed|copied) != 0 {
				p.bind(info.part, 0)
				at = p.parts[info.part].end - 1
			}
		}
	case ir.Intrinsic:
		p.replaceIntrinsic(a, &in)
	}
	f.Remove(a.inst)
}

func (p *Promoter) defined(v ir.Value, t ir.Type) ir.Value {
	if v == 0 {
		return p.f.Zero(t)
	}
	return v
}

// replaceIntrinsic copies or fills part by part. It reads all before it writes any, since the two may overlap.
func (p *Promoter) replaceIntrinsic(a *access, in *ir.Inst) {
	f := p.f
	to, from := f.List(in)[0], f.List(in)[1]
	guide := a.to
	if !p.isPromoted(guide) {
		guide = a.from
	}
	p.pieces = p.pieces[:0]
	first := p.index(guide)
	for offset := uint32(0); offset < uint32(a.size); {
		part := &p.parts[p.bytes[first+offset].part]
		size := min(part.end-first, uint32(a.size)) - offset
		next := piece{offset: offset, typ: part.typ}
		if size != part.end-part.first {
			next.typ = ir.Int(8 * int(size))
		}
		switch {
		case in.IntrinsicID() == ir.MemSet:
			next.value = p.repeat(byte(f.Insts[from].Bits()), next.typ)
		case p.isPromoted(a.from):
			next.value = p.load(p.index(a.from)+offset, next.typ)
		default:
			load := ir.Inst{Op: ir.Load, Type: next.typ, A: p.plus(from, offset), Flags: in.Flags.At(uint64(offset))}
			next.value = p.emit(load)
		}
		p.pieces = append(p.pieces, next)
		offset += size
	}
	for _, next := range p.pieces {
		if p.isPromoted(a.to) {
			p.write(first+next.offset, next.typ, next.value)
		} else if next.value != 0 {
			flags := in.Flags.At(uint64(next.offset))
			p.emit(ir.Inst{Op: ir.Store, A: next.value, B: p.plus(to, next.offset), Flags: flags})
		}
	}
}

func (p *Promoter) emit(in ir.Inst) ir.Value { return p.f.InsertBefore(p.at, in) }

func (p *Promoter) plus(address ir.Value, offset uint32) ir.Value {
	f := p.f
	address = f.Resolve(address)
	switch in := &f.Insts[address]; {
	case offset == 0:
		return address
	case in.Op == ir.Address:
		return f.Address(in.Global(), in.AddressOffset()+int64(offset))
	}
	return p.emit(ir.MakeOffset(f.Module.Layout.Word, address, 0, 0, int32(offset)))
}

// load is the value of any type at a byte.
func (p *Promoter) load(first uint32, t ir.Type) ir.Value {
	if !t.IsAggregate() {
		return p.read(first, t)
	}
	f := p.f
	whole := f.Zero(t)
	for i := range f.Module.Aggregate(t).Length {
		member, offset := f.Module.Member(t, i)
		if v := p.load(first+uint32(offset), member); v != 0 {
			whole = p.emit(ir.MakeInsertMember(t, whole, v, int(i)))
		}
	}
	return whole
}

// store puts a value of any type at a byte.
func (p *Promoter) store(first uint32, v ir.Value) {
	f := p.f
	t := f.TypeOf(v)
	if !t.IsAggregate() {
		p.write(first, t, v)
		return
	}
	for i := range f.Module.Aggregate(t).Length {
		member, offset := f.Module.Member(t, i)
		p.store(first+uint32(offset), p.emit(ir.MakeExtractMember(member, v, int(i))))
	}
}

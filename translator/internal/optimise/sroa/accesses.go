package sroa

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// An access is an instruction that reads from a slot, writes to one, or both. An Offset or a LifeEnd has a place in
// to, and no size.
type access struct {
	inst     ir.Value
	from, to pointer
	size     int32
}

// maxMembers bounds the scalars of an aggregate that is loaded or stored whole.
const maxMembers = 32

// findAccesses lists the accesses in the order of the code, and finds the slots that escape.
func (p *Promoter) findAccesses() {
	f := p.f
	p.slots = arena.Remake(p.slots, len(f.Slots))
	p.pointers = arena.Remake(p.pointers, len(f.Insts))
	p.ranges = arena.Remake(p.ranges, len(f.Blocks))
	p.accesses = p.accesses[:0]
	p.choices = p.choices[:0]
	for i := range f.Slots {
		p.pointers[f.Slots[i].Address].slot = uint32(i + 1)
		p.slots[i].escapes = f.Slots[i].Size > maxSlotBytes
	}
	for _, b := range f.Order {
		start := len(p.accesses)
		for _, v := range f.BlockCode(b) {
			// Most arithmetic has nothing to do with slots.
			in := &f.Insts[v]
			if in.Op >= ir.Select || p.pointers[in.A].slot|p.pointers[in.B].slot != 0 {
				p.visit(v, in)
			}
		}
		p.ranges[b] = span{uint32(start), uint32(len(p.accesses))}
	}
	// A phi may come before its operands.
	for _, b := range f.Order {
		for _, v := range f.Phis(b) {
			p.escapeOperands(&f.Insts[v])
		}
	}
}

func (p *Promoter) visit(v ir.Value, in *ir.Inst) {
	f := p.f
	switch in.Op {
	case ir.Phi:
	case ir.Load:
		if from := p.pointers[in.A]; from.slot != 0 {
			p.add(access{inst: v, from: from, size: p.sizeOf(in.Type)}, in.Flags.IsPlain())
		} else if op := f.Insts[in.A].Op; op == ir.Phi || op == ir.Select {
			p.choices = append(p.choices, v)
		}
	case ir.Store:
		p.escape(p.pointers[in.A])
		if to := p.pointers[in.B]; to.slot != 0 {
			p.add(access{inst: v, to: to, size: p.sizeOf(f.TypeOf(in.A))}, in.Flags.IsPlain())
		}
	case ir.Offset:
		p.escape(p.pointers[in.B])
		if base := p.pointers[in.A]; base.slot != 0 {
			step, isConstant := f.ConstantOffset(in)
			base.offset += int32(step)
			p.pointers[v] = base
			p.add(access{inst: v, to: base}, isConstant && step == int64(int16(step)))
		}
	case ir.LifeStart, ir.LifeEnd:
		p.accesses = append(p.accesses, access{inst: v, to: p.pointers[in.A]})
	case ir.Intrinsic:
		p.visitIntrinsic(v, in)
	default:
		p.escapeOperands(in)
	}
}

func (p *Promoter) visitIntrinsic(v ir.Value, in *ir.Inst) {
	f := p.f
	id, args := in.IntrinsicID(), f.List(in)
	if id != ir.MemCopy && id != ir.MemMove && id != ir.MemSet || f.Insts[args[2]].Op != ir.Const {
		p.escapeOperands(in)
		return
	}
	a := access{inst: v, to: p.pointers[args[0]], from: p.pointers[args[1]]}
	a.size = int32(min(f.Insts[args[2]].Bits(), maxSlotBytes+1))
	if a.to.slot != 0 || a.from.slot != 0 {
		p.add(a, in.Flags.IsPlain() && (id != ir.MemSet || f.Insts[args[1]].Op == ir.Const))
	}
}

// sizeOf is the number of bytes that an access of type t spans, or more than any slot has if it cannot be replaced.
func (p *Promoter) sizeOf(t ir.Type) int32 {
	if !t.IsAggregate() {
		return int32(t.Bytes())
	}
	if a := p.f.Module.Aggregate(t); a.Nodes <= maxMembers && a.Size <= maxSlotBytes {
		return int32(a.Size)
	}
	return maxSlotBytes + 1
}

func (p *Promoter) add(a access, isReplaceable bool) {
	for _, at := range [...]pointer{a.from, a.to} {
		if at.slot == 0 {
			continue
		}
		s := &p.slots[at.slot-1]
		s.isUsed = true
		if !isReplaceable || at.offset < 0 || uint64(at.offset)+uint64(a.size) > p.f.Slots[at.slot-1].Size {
			s.escapes = true
		}
	}
	p.accesses = append(p.accesses, a)
}

func (p *Promoter) escape(at pointer) {
	if at.slot != 0 {
		p.slots[at.slot-1].escapes = true
	}
}

func (p *Promoter) escapeOperands(in *ir.Inst) {
	var buffer [3]ir.Value
	fixed, list := p.f.Operands(in, &buffer)
	for _, v := range fixed {
		p.escape(p.pointers[v])
	}
	for _, v := range list {
		p.escape(p.pointers[v])
	}
}

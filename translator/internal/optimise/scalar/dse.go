package scalar

import (
	"slices"

	"example.com/sz/translator/internal/alias"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// A DSE eliminates dead stores, copies and fills. It keeps its buffers between functions.
//
// A store is dead if every path from it overwrites its bytes before anything may read them, or if it is to a stack
// slot that nothing reads again. Both are found backwards.
type DSE struct {
	f       *edit.Func
	aliases alias.Analysis

	// overwritten is what is written after the current point, before it is read.
	overwritten []overwrite
	// atStart holds that for the start of each block.
	atStart []overwrite
	blocks  []storeBlock

	// bits has, by index, a bit for each of the first slots that are written.
	bits    []slotSet
	escaped slotSet
	// uses has the effect on slots of each instruction that has one, block by block.
	uses []slotUse
}

type overwrite struct {
	alias.Location
	// by is the write, or the latest of them.
	by ir.Value
	// isTyped is set once a load has been passed that differs from it only by its type.
	isTyped bool
}

type slotSet uint64

const maxOverwritten = 16

type slotUse struct {
	value               ir.Value
	reads, writes, ends slotSet
}

type storeBlock struct {
	// first and end delimit its part of atStart, and then that of uses.
	first, end uint32
	live       slotSet
}

// Run is the pass.
func (d *DSE) Run(f *edit.Func) {
	if !slices.ContainsFunc(f.Code, func(v ir.Value) bool { return isPlainWrite(&f.Insts[v]) }) {
		return
	}
	d.f = f
	d.aliases.Start(f)
	d.blocks = arena.Remake(d.blocks, len(f.Blocks))
	d.atStart = d.atStart[:0]
	for _, b := range slices.Backward(f.Order) {
		d.removeOverwritten(b)
	}
	if len(f.Slots) > 0 {
		d.removeUnread()
	}
}

func isPlainWrite(in *ir.Inst) bool {
	return (in.Op == ir.Store || alias.IsBlockOperation(in)) && in.Flags.IsPlain()
}

func (d *DSE) removeOverwritten(b ir.Block) {
	f := d.f
	d.meetSuccessors(b)
	for _, v := range slices.Backward(f.BlockCode(b)) {
		in := f.Insts[v]
		if isPlainWrite(&in) {
			l, _ := d.aliases.Accessed(&in)
			if by := d.overwriter(&l); by != 0 {
				f.NoteLostStore(d.aliases.SlotOf(&l), v, by)
				f.Remove(v)
				continue
			}
			if len(d.overwritten) == maxOverwritten {
				d.overwritten = slices.Delete(d.overwritten, 0, 1)
			}
			d.overwritten = append(d.overwritten, overwrite{Location: l, by: v})
		}
		if len(d.overwritten) > 0 && in.Op >= ir.Load && !in.Op.IsTerminator() {
			d.passOver(v, &in)
		}
	}
	d.blocks[b].first = uint32(len(d.atStart))
	d.atStart = append(d.atStart, d.overwritten...)
	d.blocks[b].end = uint32(len(d.atStart))
}

// overwriter is a later write that covers a location, or zero.
func (d *DSE) overwriter(l *alias.Location) ir.Value {
	covers := func(o overwrite) bool { return o.Covers(l) && (!o.isTyped || o.Tag == l.Tag) }
	if at := slices.IndexFunc(d.overwritten, covers); at >= 0 {
		return d.overwritten[at].by
	}
	return 0
}

// meetSuccessors keeps what all successors overwrite. One that a back edge leads to has nothing yet.
func (d *DSE) meetSuccessors(b ir.Block) {
	d.overwritten = d.overwritten[:0]
	for i, s := range d.f.Graph().Succs(b) {
		there := d.atStart[d.blocks[s].first:d.blocks[s].end]
		if i == 0 {
			d.overwritten = append(d.overwritten, there...)
			continue
		}
		kept := d.overwritten[:0]
		for _, o := range d.overwritten {
			at := slices.IndexFunc(there, func(other overwrite) bool { return other.Location == o.Location })
			if at >= 0 {
				o.isTyped = o.isTyped || there[at].isTyped
				if d.f.IndexOf(there[at].by) > d.f.IndexOf(o.by) {
					o.by = there[at].by
				}
				kept = append(kept, o)
			}
		}
		d.overwritten = kept
	}
}

// passOver forgets what an instruction may read, or leave for others to see by not returning.
func (d *DSE) passOver(v ir.Value, in *ir.Inst) {
	mayLeave := d.aliases.MayNotReturn(in)
	var loaded alias.Location
	if in.Op == ir.Load {
		loaded, _ = d.aliases.Accessed(in)
	}
	kept := d.overwritten[:0]
	for _, o := range d.overwritten {
		switch {
		case mayLeave && (d.aliases.SlotOf(&o.Location) == 0 || !d.aliases.IsPrivate(&o.Location)):
			continue
		case in.Op == ir.Load && d.aliases.MayOverlap(&loaded, &o.Location):
			if d.aliases.MayAlias(&loaded, &o.Location) {
				continue
			}
			o.isTyped = true
		case in.Op != ir.Load && d.aliases.MayRead(v, &o.Location):
			continue
		}
		kept = append(kept, o)
	}
	d.overwritten = kept
}

// removeUnread finds where each slot is live, and removes the writes elsewhere.
func (d *DSE) removeUnread() {
	const maxRounds = 8
	f := d.f
	if !d.chooseSlots() {
		return
	}
	d.uses = d.uses[:0]
	for _, b := range f.Order {
		d.blocks[b].first = uint32(len(d.uses))
		for _, v := range f.BlockCode(b) {
			if use := d.useOf(v); use.reads|use.writes|use.ends != 0 {
				d.uses = append(d.uses, use)
			}
		}
		d.blocks[b].end = uint32(len(d.uses))
	}
	for range maxRounds {
		if !d.propagate(false) {
			d.propagate(true)
			return
		}
	}
}

// chooseSlots fills bits, and reports whether any slot is written.
func (d *DSE) chooseSlots() bool {
	f := d.f
	next := slotSet(1)
	d.bits = arena.Remake(d.bits, len(f.Slots))
	d.escaped = 0
	for _, v := range f.Code {
		in := f.Insts[v]
		if !isPlainWrite(&in) || next == 0 {
			continue
		}
		l, _ := d.aliases.Accessed(&in)
		if slot := d.aliases.SlotOf(&l); slot != 0 && d.bitOf(&l) == 0 {
			d.bits[f.Insts[slot].SlotIndex()] = next
			if !d.aliases.IsPrivate(&l) {
				d.escaped |= next
			}
			next <<= 1
		}
	}
	return next != 1
}

func (d *DSE) bitOf(l *alias.Location) slotSet {
	if slot := d.aliases.SlotOf(l); slot != 0 {
		return d.bits[d.f.Insts[slot].SlotIndex()]
	}
	return 0
}

func (d *DSE) useOf(v ir.Value) slotUse {
	f := d.f
	in := f.Insts[v]
	use := slotUse{value: v}
	if in.Op < ir.Load {
		return use
	}
	if in.Op == ir.LifeStart || in.Op == ir.LifeEnd {
		if slot := &f.Insts[in.A]; slot.Op == ir.Slot {
			use.ends = d.bits[slot.SlotIndex()]
		}
		return use
	}
	if isPlainWrite(&in) {
		l, _ := d.aliases.Accessed(&in)
		use.writes = d.bitOf(&l)
	}
	isAtomic := in.Op == ir.Store && in.Flags.IsAtomic()
	switch {
	case f.EffectsOf(&in)&ir.ReadsMemory == 0 && !isAtomic && in.Op != ir.Call:
	case in.Op == ir.Load && !in.Flags.IsAtomic():
		use.reads = d.readThrough(in.A)
	case alias.IsBlockOperation(&in):
		use.reads = d.readThrough(f.List(&in)[1])
	default:
		use.reads = d.escaped
		var buffer [3]ir.Value
		fixed, list := f.Operands(&in, &buffer)
		for _, operands := range [...][]ir.Value{fixed, list} {
			for _, operand := range operands {
				if f.TypeOf(operand) == f.Module.Layout.Word {
					use.reads |= d.readThrough(operand)
				}
			}
		}
	}
	return use
}

// readThrough is the slots that an address may be in.
func (d *DSE) readThrough(address ir.Value) slotSet {
	l := d.aliases.Locate(address, alias.Unbounded)
	switch {
	case d.aliases.SlotOf(&l) != 0:
		return d.bitOf(&l)
	case d.aliases.MayBeAnywhere(&l):
		return ^slotSet(0)
	case d.aliases.IsIdentified(&l):
		return 0
	}
	return d.escaped
}

func (d *DSE) removeUnreadWrite(v ir.Value) {
	if d.f.HasVariables() {
		l, _ := d.aliases.Accessed(&d.f.Insts[v])
		d.f.NoteLostStore(d.aliases.SlotOf(&l), v, 0)
	}
	d.f.Remove(v)
}

// propagate makes one round over the blocks, and reports whether any has more live slots than it had.
func (d *DSE) propagate(removes bool) (changed bool) {
	f := d.f
	for _, b := range slices.Backward(f.Order) {
		var live slotSet
		for _, s := range f.Graph().Succs(b) {
			live |= d.blocks[s].live
		}
		for _, use := range slices.Backward(d.uses[d.blocks[b].first:d.blocks[b].end]) {
			if use.writes != 0 && live&use.writes == 0 {
				if removes {
					d.removeUnreadWrite(use.value)
				}
				continue
			}
			live = live&^use.ends | use.reads
		}
		changed = changed || live != d.blocks[b].live
		d.blocks[b].live = live
	}
	return changed
}

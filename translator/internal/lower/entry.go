package lower

import (
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file lowers a function's entry. A target's Enter calls LocateParams, ReceiveParams, FinishParams and
// AllocateSlots, in that order.

// CanarySlot is the slot of the stack protector's canary.
const CanarySlot = 0

// An Entry is what the rest of a function needs to know about its entry.
type Entry struct {
	// SRet holds the sret pointer, or is zero.
	SRet      mir.Reg
	HasCanary bool
	// Unnamed maps each register that may hold an unnamed argument, or holds a word of a parameter that is InWords,
	// to the virtual one with its value on entry.
	Unnamed [mir.FirstVirtual]mir.Reg
	// slotBase is the machine slot of the IR's first slot.
	slotBase mir.SlotID
	// stackArgsImmutable is set if loads of stack arguments can be rematerialized.
	stackArgsImmutable bool
}

// LocateParams has an assigner place the parameters.
func (b *Builder) LocateParams(a Assigner) {
	b.params = b.params[:0]
	b.attrs = b.attrs[:0]
	b.locations = b.locations[:0]
	for _, v := range b.F.BlockCode(0) {
		if len(b.params) == b.F.NumParams {
			break
		}
		if in := &b.F.Insts[v]; in.Op == ir.Param {
			b.params = append(b.params, v)
			b.attrs = append(b.attrs, in.ParamAttr())
		}
	}
	for i, v := range b.params {
		b.locations = append(b.locations, a.Next(b.F.TypeOf(v), b.attrs[i:]))
	}
	b.stackArgsImmutable = b.Optimizes && a.StackBytes() > 0 && !b.Contains(ir.Call, ir.MustTail)
}

// ReceiveParams copies the parameters, and the registers that may hold unnamed arguments, out of their
// registers. Nothing may be emitted before it, since it could clobber one.
func (b *Builder) ReceiveParams(unnamed mir.RegSet) {
	incoming := unnamed
	for _, at := range b.locations {
		incoming |= at.regs()
		if at.InWords {
			unnamed |= at.regs()
		}
	}
	b.EmitConstrained(mir.Inst{Op: mir.LiveIn}, 0, incoming, 0)
	b.Incoming = incoming
	clear(b.Unnamed[:])
	for r := range unnamed.All {
		b.Unnamed[r] = b.CopyFrom(r, b.ClassOfReg(r))
	}
	for i, v := range b.params {
		if at := &b.locations[i]; at.Reg != 0 && !at.InWords {
			b.Regs[v] = b.CopyFrom(at.Reg, ClassOf(b.F.TypeOf(v)))
		}
	}
}

// FinishParams loads the parameters that are on the stack, and applies the attributes of all.
func (b *Builder) FinishParams() {
	b.SRet = 0
	for i, v := range b.params {
		t, attr := b.F.TypeOf(v), b.attrs[i]
		onStack := mir.Address{Mode: mir.AtIncoming, Disp: b.locations[i].Offset}
		switch {
		case b.locations[i].InWords:
			b.Regs[v] = b.target.(WordPasser).ReceiveWords(t, b.F.Module.ByValOf(attr), b.locations[i])
		case b.F.Module.ByValOf(attr) != nil:
			b.Regs[v] = b.target.AddressOf(onStack)
		case b.locations[i].Reg == 0:
			b.Regs[v] = b.target.Load(t, onStack, false)
			if b.stackArgsImmutable {
				b.MarkRematerializable()
			}
		}
		b.Regs[v] = b.NormalizeBool(b.Regs[v], t, attr&ir.AttrZExt != 0)
		if attr&ir.AttrSRet != 0 {
			b.SRet = b.Regs[v]
		}
	}
}

// reserveCanary gives the stack protector its slot, if the function needs one.
func (b *Builder) reserveCanary() {
	isProtected := b.Has(ir.ProtectStack) && !b.Has(ir.Naked)
	b.HasCanary = isProtected && (b.Has(ir.ProtectAlways) || len(b.F.Slots) > 0 || b.Contains(ir.Alloca, 0))
	if b.HasCanary {
		// With the frame's own alignment, no padding comes between it and the array below it.
		b.Out.NewSlot(uint32(b.Word.Bytes()), frame.StackAlign)
		b.Out.Slots[CanarySlot].Exposure = mir.Canary
		b.KeepFramePointer()
	}
}

// SlotAddress is the memory of an ir.Slot that has no register.
func (b *Builder) SlotAddress(in *ir.Inst) mir.Address {
	return mir.InSlot(b.slotBase + mir.SlotID(in.SlotIndex()))
}

// NormalizeBool masks an i1 that comes from other code, where only its lowest bit is defined. It leaves
// other types alone.
func (b *Builder) NormalizeBool(r mir.Reg, t ir.Type, isExtended bool) mir.Reg {
	if t == ir.I1 && !isExtended {
		return b.target.And(4, r, 1)
	}
	return r
}

// AllocateSlots makes a slot for each static alloca. One that needs more alignment than the frame has
// gets padding, and its address is rounded at run time.
func (b *Builder) AllocateSlots() {
	frameAlign := b.incomingAlign()
	b.slotBase = mir.SlotID(len(b.Out.Slots))
	b.Out.AlignsVectors = frameAlign == frame.StackAlign
	total := uint64(0)
	for _, slot := range b.F.Slots {
		total += slot.Size + slot.Align
		if total > frame.MaxUnrolledPages*frame.PageSize {
			b.KeepFramePointer() // for the probe loop
		}
		align := min(slot.Align, frameAlign)
		padding := slot.Align - align
		frame.CheckSize(slot.Size + padding)
		id := b.Out.NewSlot(uint32(max(slot.Size, 1)+padding), uint32(align))
		if b.HasCanary {
			b.Out.Slots[id].Exposure = exposure(&slot)
		}
		if padding > 0 {
			unaligned := b.target.AddressOf(mir.InSlot(id).Plus(int32(padding)))
			b.Regs[slot.Address] = b.target.And(SizeOf(b.Word), unaligned, -int32(slot.Align))
		}
	}
}

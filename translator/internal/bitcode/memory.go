package bitcode

import "example.com/sz/translator/internal/ir"

// singleThread is a synchronization scope.
const singleThread = 0

func (d *Decoder) nextOrdering() ir.Ordering {
	ordering := d.next()
	if ordering == 0 || ordering > uint64(ir.SeqCst) {
		ir.FailMalformed("the unknown atomic ordering %d", ordering)
	}
	return ir.Ordering(ordering)
}

// nextSynchronization consumes an ordering and a scope.
func (d *Decoder) nextSynchronization() (flags ir.Flags) {
	ordering := d.nextOrdering()
	if d.next() == singleThread {
		flags = ir.SingleThread
	}
	return flags.WithOrdering(ordering)
}

func (d *Decoder) nextVolatile() ir.Flags {
	if d.next() != 0 {
		return ir.Volatile
	}
	return 0
}

// fence reads [ordering, scope].
func (d *Decoder) fence() { d.f.Emit(ir.Inst{Op: ir.Fence, Flags: d.nextSynchronization()}) }

// accessFlags reads the end of a load or store: [alignment, volatile, ordering and scope if atomic].
func (d *Decoder) accessFlags(t ir.Type, atomic bool) ir.Flags {
	align := d.next()
	flags := d.nextVolatile()
	if atomic {
		checkAtomic(t)
		return flags | d.nextSynchronization() | atomicAlignment(t, align)
	}
	// Zero, for none, promises nothing. Every writer that we read states it.
	return flags.WithLog2Align(max(align, 1) - 1)
}

// atomicAlignment decodes the alignment of an atomic access, which is its size if none is given.
func atomicAlignment(t ir.Type, encoded uint64) ir.Flags {
	if encoded == 0 {
		return ir.AlignedTo(uint64(t.Bytes()))
	}
	return ir.AlignedTo(alignment(encoded))
}

func checkAtomic(t ir.Type) {
	if !t.IsNumeric() || t.TotalBits() < 8 || t.TotalBits() > 128 || !ir.IsPow2(t.TotalBits()) {
		ir.FailUnsupported("an atomic access of type %v", t)
	}
}

// compareSwap reads a cmpxchg:
// [address, expected, replacement, volatile, ordering, scope, failure ordering, weak, alignment].
func (d *Decoder) compareSwap() {
	address := d.nextAddress()
	expected := d.nextValue()
	t := d.f.TypeOf(expected)
	pair, known := d.pairs[t]
	checkAtomic(t)
	if !known || !t.IsInt() || t.IsVector() {
		badOperands("cmpxchg")
	}
	replacement := d.nextValueOf(t)
	flags := d.nextVolatile()
	flags |= d.nextSynchronization()
	onFailure := d.nextOrdering()
	flags = flags.WithOrdering(flags.Ordering().Join(onFailure)) | atomicAlignment(t, optional(d.rest(), 1))
	old := d.f.Emit(ir.Inst{Op: ir.CompareSwap, Flags: flags, Type: t, A: address, B: expected, C: replacement})
	swapped := d.compare(uint64(ir.EQ), old, expected)
	result := d.f.Emit(ir.MakeInsertMember(pair, d.f.NewZero(pair), old, 0))
	d.define(d.f.Emit(ir.MakeInsertMember(pair, result, swapped, 1)))
}

// atomicRMW reads [address, value, operation, volatile, ordering, scope, alignment].
func (d *Decoder) atomicRMW() {
	address := d.nextAddress()
	v := d.nextValue()
	code := d.next()
	t := d.f.TypeOf(v)
	op := ir.RMW(code)
	onFloats := op >= ir.RMWFAdd && op <= ir.RMWFMin || op >= ir.RMWFMaximum
	checkAtomic(t)
	if code >= uint64(ir.NumRMW) || op != ir.RMWExchange && onFloats != t.IsFloat() {
		badOperands("atomicrmw")
	}
	flags := d.nextVolatile()
	flags |= d.nextSynchronization()
	flags |= atomicAlignment(t, optional(d.rest(), 0))
	d.define(d.f.Emit(ir.MakeAtomicRMW(op, flags, t, address, v)))
}

// largestArray is the size of the largest array within a type, or zero if it has none.
func (d *Decoder) largestArray(t ir.Type) (size uint64) {
	if !t.IsAggregate() {
		return 0
	}
	size, isKnown := d.arraySizes[t]
	if isKnown {
		return size
	}
	aggregate := d.Module.Aggregate(t)
	if aggregate.Element != ir.Void {
		return aggregate.Size
	}
	for _, field := range aggregate.Fields {
		size = max(size, d.largestArray(field))
	}
	if d.arraySizes == nil {
		d.arraySizes = map[ir.Type]uint64{}
	}
	d.arraySizes[t] = size
	return size
}

// alloca reads [type, count's type, count, flags]. In the entry block, one of constant size becomes a stack slot.
func (d *Decoder) alloca() {
	f := d.f
	t := d.nextType()
	countType := d.nextType()
	countID := d.next()
	flags := d.next()
	if !countType.IsInt() || countType.IsVector() {
		badOperands("alloca")
	}
	// Unlike other operands, the count has an absolute id.
	count := d.valueOf(uint32(countID), countType)
	size := d.Module.SizeOf(t)
	// The alignment is split between bits 0 to 4 and bits 8 to 10.
	align := alignment(flags&31 | flags>>8&7<<5)
	if align == 0 {
		align = d.Module.AlignOf(t)
	}
	if in := &f.Insts[count]; d.block == 0 && in.Op == ir.Const {
		isArray := in.Bits() != 1
		d.define(f.NewSlot(saturatingProduct(size, in.Bits()), align))
		if f.Global().FuncAttrs&ir.ProtectStack != 0 {
			slot := &f.Slots[len(f.Slots)-1]
			slot.ArrayBytes = d.largestArray(t)
			if isArray {
				slot.ArrayBytes = slot.Size
			}
		}
		return
	}
	count = d.cast(castIntToPtr, count, d.word)
	bytes := f.Emit(ir.Inst{Op: ir.Mul, Type: d.word, A: count, B: f.NewConst(d.word, size)})
	d.define(f.Emit(ir.MakeAlloca(d.word, bytes, align)))
}

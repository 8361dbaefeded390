package bitcode

import "example.com/sz/translator/internal/ir"

// Values of operands, as records encode them.
const (
	sequentiallyConsistent = 6 // an ordering
	singleThread           = 0 // a synchronization scope
	alignmentOf16          = 5
)

// fence reads [ordering, scope]. x86 needs an instruction only for the strongest one, between threads.
func (d *Decoder) fence() {
	if ordering := d.next(); ordering != sequentiallyConsistent {
		return
	}
	if scope := d.next(); scope != singleThread {
		d.f.Emit(ir.Inst{Op: ir.Fence})
	}
}

// accessFlags reads the end of a load or store: [alignment, volatile, ordering if atomic].
func (d *Decoder) accessFlags(t ir.Type, atomic bool) (flags ir.Flags) {
	align := d.next()
	if volatile := d.next(); volatile != 0 {
		flags = ir.Volatile
	}
	if atomic {
		flags |= ir.Atomic
		if ordering := d.next(); ordering == sequentiallyConsistent {
			flags |= ir.SeqCst
		}
		checkAtomic(t)
		flags |= alignmentFlag(t, align)
	} else if t.IsVector() && t.TotalBits()%128 == 0 && align >= alignmentOf16 {
		flags |= ir.Aligned
	}
	return flags
}

func alignmentFlag(t ir.Type, encoded uint64) ir.Flags {
	if encoded != 0 && alignment(encoded) < uint64(t.Bytes()) {
		return ir.Underaligned
	}
	return 0
}

func checkAtomic(t ir.Type) {
	if !t.IsNumeric() || t.TotalBits() < 8 || t.TotalBits() > 128 || !ir.IsPow2(t.TotalBits()) {
		ir.FailUnsupported("an atomic access of type %v", t)
	}
}

// compareSwap reads a cmpxchg:
// [address, expected, replacement, volatile, ordering, scope, failure ordering, weak, alignment].
func (d *Decoder) compareSwap() {
	const alignmentField = 5 // after the replacement
	address := d.nextAddress()
	expected := d.nextValue()
	t := d.f.TypeOf(expected)
	pair, known := d.pairs[t]
	checkAtomic(t)
	if !known || !t.IsInt() || t.IsVector() {
		badOperands("cmpxchg")
	}
	replacement := d.nextValueOf(t)
	flags := alignmentFlag(t, optional(d.rest(), alignmentField))
	old := d.f.Emit(ir.Inst{Op: ir.CompareSwap, Flags: flags, Type: t, A: address, B: expected, C: replacement})
	swapped := d.compare(uint64(ir.EQ), old, expected)
	result := d.f.Emit(ir.MakeInsertMember(pair, d.f.NewZero(pair), old, 0))
	d.define(d.f.Emit(ir.MakeInsertMember(pair, result, swapped, 1)))
}

// atomicRMW reads [address, value, operation, volatile, ordering, scope, alignment].
func (d *Decoder) atomicRMW() {
	const alignmentField = 3 // after the operation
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
	flags := alignmentFlag(t, optional(d.rest(), alignmentField))
	d.define(d.f.Emit(ir.MakeAtomicRMW(op, flags, t, address, v)))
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
		d.define(f.NewSlot(saturatingProduct(size, in.Bits()), align))
		return
	}
	count = d.cast(castIntToPtr, count, d.word)
	bytes := f.Emit(ir.Inst{Op: ir.Mul, Type: d.word, A: count, B: f.NewConst(d.word, size)})
	d.define(f.Emit(ir.MakeAlloca(d.word, bytes, align)))
}

package legalize

import "example.com/sz/translator/internal/ir"

// This file lowers atomic accesses.
//
// Each is done on an integer, by the first of these that the target can: one instruction, a loop around a
// compare-and-swap of that size, the same around one of a whole word, or a call of libatomic. The ordering goes
// with the instruction that takes effect, unless the target needs fences around it.

// access lowers a Load, Store, AtomicRMW or CompareSwap.
func (l *Legalizer) access(in ir.Inst) (result ir.Value) {
	flags := in.Flags
	ordering := flags.Ordering()
	isFenced := l.needsFences(flags)
	if isFenced {
		flags = flags.WithOrdering(ir.Monotonic)
	}
	if isFenced && ordering.Releases() && in.Op != ir.Load {
		l.fence(in.Flags)
	}
	switch in.Op {
	case ir.Load:
		result = l.load(in.Type, in.A, 0, flags)
	case ir.Store:
		l.store(in.A, in.B, 0, flags)
	case ir.AtomicRMW:
		result = l.atomicRMW(in.RMW(), in.A, in.B, flags)
	default:
		result = l.compareSwap(in.A, in.B, in.C, flags)
	}
	if isFenced && ordering.Acquires() {
		l.fence(in.Flags)
	}
	return result
}

func (l *Legalizer) needsFences(flags ir.Flags) bool {
	return l.target.Atomics.NeedFences && flags.Ordering() > ir.Monotonic
}

// fence emits one with the ordering and the scope of an access.
func (l *Legalizer) fence(access ir.Flags) {
	l.emit(ir.Inst{Op: ir.Fence, Flags: (access & ir.SingleThread).WithOrdering(access.Ordering())})
}

func isUnderaligned(t ir.Type, flags ir.Flags) bool { return flags.Align() < uint64(t.Bytes()) }

// isAtomicInOneAccess reports whether the machine reads or writes an integer all at once.
func (l *Legalizer) isAtomicInOneAccess(t ir.Type, flags ir.Flags) bool {
	return t.Bits() <= l.wordBits && !isUnderaligned(t, flags)
}

func (l *Legalizer) allowsRMW(op ir.RMW, t ir.Type) bool {
	return l.target.rmw>>op&1 != 0 && l.target.Allows(ir.AtomicRMW, t, l.word)
}

func (l *Legalizer) atomicLoad(t ir.Type, address ir.Value, flags ir.Flags) ir.Value {
	bits := ir.Int(t.TotalBits())
	if pair := l.target.Atomics.PairLoad; pair.TotalBits() == bits.Bits() && !isUnderaligned(bits, flags) {
		return l.bitcast(l.load(pair, address, 0, ir.Volatile.WithAlign(flags.Align())), t)
	}
	if l.needsLibrary(bits, flags) {
		slot := l.scratchSlot(uint64(bits.Bytes()))
		l.accessLibcall("__atomic_load", bits, address, slot)
		return l.bitcast(l.load(bits, slot, 0, inSlot), t)
	}
	if !l.isAtomicInOneAccess(bits, flags) {
		// Swapping zero for zero changes nothing, and returns the value.
		old := l.compareSwap(address, l.zero(bits), l.zero(bits), flags)
		return l.bitcast(old, t)
	}
	return l.bitcast(l.emit(ir.Inst{Op: ir.Load, Flags: flags, Type: bits, A: address}), t)
}

func (l *Legalizer) atomicStore(v, address ir.Value, flags ir.Flags) {
	bits := l.toInteger(v)
	switch t := l.typeOf(bits); {
	case l.isAtomicInOneAccess(t, flags):
		l.emit(ir.Inst{Op: ir.Store, Flags: flags, A: bits, B: address})
	case l.needsLibrary(t, flags):
		slot := l.scratchSlot(uint64(t.Bytes()))
		l.store(bits, slot, 0, inSlot)
		l.accessLibcall("__atomic_store", t, address, slot)
	default:
		l.atomicRMW(ir.RMWExchange, address, bits, flags)
	}
}

// needsLibrary reports whether no instruction reaches an integer atomically. One that is not aligned may cross
// cache lines, where even x86's moves tear.
func (l *Legalizer) needsLibrary(t ir.Type, flags ir.Flags) bool {
	isPair := t.Bits() == 2*l.wordBits && l.target.Atomics.SwapsPairs
	return isUnderaligned(t, flags) || t.Bits() > l.wordBits && !isPair
}

// sequentiallyConsistent is libatomic's number for that ordering.
const sequentiallyConsistent = 5

// accessLibcall has libatomic copy a value from or to a slot.
func (l *Legalizer) accessLibcall(name string, t ir.Type, address, slot ir.Value) {
	size, order := l.integer(l.word, uint64(t.Bytes())), l.integer(ir.I32, sequentiallyConsistent)
	l.libcall(ir.Void, "", name, "", size, address, slot, order)
}

// compareSwap lowers a cmpxchg of an integer, and returns the old value.
func (l *Legalizer) compareSwap(address, expected, replacement ir.Value, flags ir.Flags) ir.Value {
	t := l.typeOf(expected)
	switch {
	case l.isAtomicInOneAccess(t, flags) && l.target.Allows(ir.CompareSwap, t, l.word):
		return l.emit(ir.Inst{Op: ir.CompareSwap, Flags: flags, Type: t, A: address, B: expected, C: replacement})
	case isUnderaligned(t, flags):
	case t.Bits() < 32 && l.target.Allows(ir.CompareSwap, ir.I32, l.word):
		return l.compareSwapWithin32(address, expected, replacement, flags)
	case t.Bits() == 2*l.wordBits && l.target.Atomics.SwapsPairs:
		old, fresh := l.parts(expected), l.parts(replacement)
		args := l.f.NewList(address, old[0], old[1], fresh[0], fresh[1])
		swap := ir.MakeIntrinsic(ir.CompareSwapPair, ir.Void, 0, args, 5)
		swap.Flags = flags
		l.emit(swap)
		return l.buildParts(t, l.result)
	}
	return l.compareSwapLibcall(address, expected, replacement)
}

// compareSwapWithin32 swaps an i8 or an i16 by way of the aligned i32 that holds it. It guesses the other bytes,
// and tries again for as long as they are what made it fail.
func (l *Legalizer) compareSwapWithin32(address, expected, replacement ir.Value, flags ir.Flags) ir.Value {
	t := l.typeOf(expected)
	flags = flags.WithAlign(4)
	aligned := l.binary(ir.And, address, l.bitRange(l.word, 2, l.wordBits))
	shift := l.binaryImm(ir.Shl, l.binaryImm(ir.And, l.zextOrTrunc(address, ir.I32), 3), 3)
	place := func(v ir.Value) ir.Value { return l.binary(ir.Shl, l.zextOrTrunc(v, ir.I32), shift) }
	expected, replacement = place(expected), place(replacement)
	others := l.not(place(l.ones(t)))
	state := l.tempList(l.load(ir.I32, aligned, 0, ir.Volatile.WithAlign(4)))
	l.loop(state, func() ir.Value {
		guess := l.binary(ir.And, state[0], others)
		state[0] = l.compareSwap(aligned, l.binary(ir.Or, guess, expected), l.binary(ir.Or, guess, replacement), flags)
		return l.compare(ir.NE, l.binary(ir.And, state[0], others), guess)
	})
	return l.zextOrTrunc(l.binary(ir.LShr, state[0], shift), t)
}

// compareSwapLibcall serves where no instruction will do. llc's code takes libatomic's lock there, so ours must too.
func (l *Legalizer) compareSwapLibcall(address, expected, replacement ir.Value) ir.Value {
	t := l.typeOf(expected)
	size := uint64(t.Bytes())
	order := l.integer(ir.I32, sequentiallyConsistent)
	// The routine takes both values in memory, and overwrites the expected one with the old one.
	slot := l.scratchSlot(2 * size)
	l.store(expected, slot, 0, inSlot)
	l.store(replacement, slot, size, inSlot)
	args := [...]ir.Value{l.integer(l.word, size), address, slot, l.offset(slot, size), order, order}
	l.libcall(ir.Void, "", "__atomic_compare_exchange", "", args[:]...)
	return l.load(t, slot, 0, inSlot)
}

// atomicRMW expands an atomicrmw into a compare-and-swap loop, unless the target has it on integers.
func (l *Legalizer) atomicRMW(op ir.RMW, address, operand ir.Value, flags ir.Flags) ir.Value {
	t := l.typeOf(operand)
	bits := ir.Int(t.TotalBits())
	if (op == ir.RMWExchange || t == bits) && l.allowsRMW(op, bits) && l.isAtomicInOneAccess(bits, flags) {
		return l.bitcast(l.emit(ir.MakeAtomicRMW(op, flags, bits, address, l.toInteger(operand))), t)
	}
	state := l.tempList(l.load(bits, address, 0, ir.Volatile.WithAlign(flags.Align())))
	l.loop(state, func() ir.Value {
		expected := state[0]
		updated := l.toInteger(l.applyRMW(op, l.bitcast(expected, t), operand))
		state[0] = l.compareSwap(address, expected, updated, flags)
		return l.compare(ir.NE, state[0], expected)
	})
	return l.bitcast(state[0], t)
}

var rmwOps = [ir.NumRMW]ir.Op{
	ir.RMWAdd: ir.Add, ir.RMWSub: ir.Sub, ir.RMWAnd: ir.And, ir.RMWOr: ir.Or, ir.RMWXor: ir.Xor,
	ir.RMWMax: ir.SMax, ir.RMWMin: ir.SMin, ir.RMWUMax: ir.UMax, ir.RMWUMin: ir.UMin,
	ir.RMWFAdd: ir.FAdd, ir.RMWFSub: ir.FSub, ir.RMWSubSat: ir.USubSat,
}

// applyRMW is the value that an atomicrmw stores.
func (l *Legalizer) applyRMW(op ir.RMW, old, operand ir.Value) ir.Value {
	switch op {
	case ir.RMWExchange:
		return operand
	case ir.RMWNand:
		return l.not(l.binary(ir.And, old, operand))
	case ir.RMWFMax:
		return l.minMax(ir.MaxNum, old, operand)
	case ir.RMWFMin:
		return l.minMax(ir.MinNum, old, operand)
	case ir.RMWFMaximum:
		return l.minMax(ir.Maximum, old, operand)
	case ir.RMWFMinimum:
		return l.minMax(ir.Minimum, old, operand)
	case ir.RMWIncrementWrap:
		return l.selectValue(l.compare(ir.UGE, old, operand), l.zero(l.typeOf(old)), l.binaryImm(ir.Add, old, 1))
	case ir.RMWDecrementWrap:
		// Zero wraps to the largest number, so one comparison covers both cases.
		lower := l.binaryImm(ir.Sub, old, 1)
		return l.selectValue(l.compare(ir.UGE, lower, operand), operand, lower)
	case ir.RMWSubIfEnough:
		return l.selectValue(l.compare(ir.UGE, old, operand), l.binary(ir.Sub, old, operand), old)
	}
	return l.binary(rmwOps[op], old, operand)
}

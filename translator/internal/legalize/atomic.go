package legalize

import "example.com/sz/translator/internal/ir"

// atomicTypes is the types of a legal atomic load or store. Others are cast to integers.
var atomicTypes = Types(ir.Void, ir.I8, ir.I16, ir.I32, ir.I64)

func (l *Legalizer) atomicLoad(t ir.Type, address ir.Value, flags ir.Flags) ir.Value {
	bits := ir.Int(t.TotalBits())
	if pair := l.target.AtomicPair; pair.Bits() == bits.Bits() && flags&ir.Underaligned == 0 {
		return l.bitcast(l.load(pair, address, 0, ir.Volatile), t)
	}
	if bits.Bits() > l.wordBits {
		// Swapping zero for zero changes nothing, and returns the value.
		old := l.compareSwap(address, l.zero(bits), l.zero(bits), flags)
		return l.bitcast(old, t)
	}
	return l.bitcast(l.emit(ir.Inst{Op: ir.Load, Flags: flags, Type: bits, A: address}), t)
}

func (l *Legalizer) atomicStore(v, address ir.Value, flags ir.Flags) {
	bits := l.toInteger(v)
	if l.typeOf(bits).Bits() > l.wordBits {
		l.atomicRMW(ir.RMWExchange, address, bits, flags)
	} else {
		l.emit(ir.Inst{Op: ir.Store, Flags: flags, A: bits, B: address})
	}
}

// compareSwap lowers a cmpxchg of an integer, and returns the old value.
func (l *Legalizer) compareSwap(address, expected, replacement ir.Value, flags ir.Flags) ir.Value {
	t := l.typeOf(expected)
	switch {
	case t.Bits() <= l.wordBits:
		return l.emit(ir.Inst{Op: ir.CompareSwap, Type: t, A: address, B: expected, C: replacement})
	case flags&ir.Underaligned != 0 || t.Bits() > 2*l.wordBits:
		return l.compareSwapLibcall(address, expected, replacement)
	}
	old, fresh := l.parts(expected), l.parts(replacement)
	args := l.f.NewList(address, old[0], old[1], fresh[0], fresh[1])
	l.emit(ir.MakeIntrinsic(ir.CompareSwapPair, ir.Void, 0, args, 5))
	return l.buildParts(t, l.result)
}

// compareSwapLibcall serves where no instruction will do. llc's code takes libatomic's lock there, so ours must too.
func (l *Legalizer) compareSwapLibcall(address, expected, replacement ir.Value) ir.Value {
	const sequentiallyConsistent = 5
	t := l.typeOf(expected)
	size := uint64(t.Bytes())
	order := l.integer(ir.I32, sequentiallyConsistent)
	// The routine takes both values in memory, and overwrites the expected one with the old one.
	slot := l.scratchSlot(2 * size)
	l.store(expected, slot, 0, 0)
	l.store(replacement, slot, size, 0)
	args := [...]ir.Value{l.integer(l.word, size), address, slot, l.offset(slot, size), order, order}
	l.libcall(ir.Void, "", "__atomic_compare_exchange", "", args[:]...)
	return l.load(t, slot, 0, 0)
}

// atomicRMW expands an atomicrmw into a compare-and-swap loop, unless it is an exchange that the target has.
func (l *Legalizer) atomicRMW(op ir.RMW, address, operand ir.Value, flags ir.Flags) ir.Value {
	t := l.typeOf(operand)
	bits := ir.Int(t.TotalBits())
	if op == ir.RMWExchange && l.target.Allows(ir.AtomicRMW, bits, l.word) {
		return l.bitcast(l.emit(ir.MakeAtomicRMW(op, 0, bits, address, l.toInteger(operand))), t)
	}
	state := l.tempList(l.load(bits, address, 0, ir.Volatile))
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

package legalize

import "example.com/sz/translator/internal/ir"

// atomicTypes is what a legal atomic load or store mentions. Other types go through integers.
var atomicTypes = Types(ir.Void, ir.I8, ir.I16, ir.I32, ir.I64)

func (l *Legalizer) atomicLoad(t ir.Type, address ir.Value, flags ir.Flags) ir.Value {
	bits := ir.Int(t.TotalBits())
	if pair := l.target.AtomicPair; pair.Bits() == bits.Bits() && flags&ir.Underaligned == 0 {
		return l.bitcast(l.load(pair, address, 0, ir.Volatile), t)
	}
	if bits.Bits() > l.wordBits {
		return l.bitcast(l.compareSwap(address, l.zero(bits), l.zero(bits), flags), t)
	}
	return l.bitcast(l.emit(ir.Inst{Op: ir.Load, Flags: flags, Type: bits, A: address}), t)
}

func (l *Legalizer) atomicStore(v, address ir.Value, flags ir.Flags) {
	if bits := l.flatten(v); l.typeOf(bits).Bits() > l.wordBits {
		l.atomicRMW(ir.RMWExchange, address, bits, flags)
	} else {
		l.emit(ir.Inst{Op: ir.Store, Flags: flags, A: bits, B: address})
	}
}

// compareSwap gives what was at the address, for an integer of up to two words.
func (l *Legalizer) compareSwap(address, expected, replacement ir.Value, flags ir.Flags) ir.Value {
	t := l.typeOf(expected)
	switch {
	case t.Bits() <= l.wordBits:
		return l.emit(ir.Inst{Op: ir.CompareSwap, Type: t, A: address, B: expected, C: replacement})
	case flags&ir.Underaligned != 0 || t.Bits() > 2*l.wordBits:
		// No instruction will do, and llc's code takes libatomic's lock, so ours must too.
		const sequentiallyConsistent = 5
		size, order := uint64(t.Bytes()), l.integer(ir.I32, sequentiallyConsistent)
		both := l.scratchSlot(2 * size)
		l.store(expected, both, 0, 0)
		l.store(replacement, both, size, 0)
		l.library(ir.Void, "", "__atomic_compare_exchange", "", l.integer(l.word, size), address, both, l.offset(both, size), order, order)
		return l.load(t, both, 0, 0)
	}
	old, fresh := l.parts(expected), l.parts(replacement)
	args := l.f.NewList(address, old[0], old[1], fresh[0], fresh[1])
	l.emit(ir.MakeIntrinsic(ir.CompareSwapPair, ir.Void, 0, args, 5))
	return l.build(t, l.result)
}

// atomicRMW retries a compare-and-swap until no other thread came between.
func (l *Legalizer) atomicRMW(op ir.RMW, address, operand ir.Value, flags ir.Flags) ir.Value {
	t := l.typeOf(operand)
	bits := ir.Int(t.TotalBits())
	if op == ir.RMWExchange && l.target.Allows(ir.AtomicRMW, bits, l.word) {
		return l.bitcast(l.emit(ir.MakeAtomicRMW(op, 0, bits, address, l.flatten(operand))), t)
	}
	state := l.list(l.load(bits, address, 0, ir.Volatile))
	l.loop(state, func() ir.Value {
		expected := state[0]
		updated := l.flatten(l.modify(op, l.bitcast(expected, t), operand))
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

func (l *Legalizer) modify(op ir.RMW, old, operand ir.Value) ir.Value {
	switch op {
	case ir.RMWExchange:
		return operand
	case ir.RMWNand:
		return l.not(l.binary(ir.And, old, operand))
	case ir.RMWFMax:
		return l.extremum(ir.MaxNum, old, operand)
	case ir.RMWFMin:
		return l.extremum(ir.MinNum, old, operand)
	case ir.RMWFMaximum:
		return l.extremum(ir.Maximum, old, operand)
	case ir.RMWFMinimum:
		return l.extremum(ir.Minimum, old, operand)
	case ir.RMWIncrementWrap:
		return l.choose(l.compare(ir.UGE, old, operand), l.zero(l.typeOf(old)), l.with(ir.Add, old, 1))
	case ir.RMWDecrementWrap:
		// Zero wraps to the largest number, so one comparison covers both cases.
		lower := l.with(ir.Sub, old, 1)
		return l.choose(l.compare(ir.UGE, lower, operand), operand, lower)
	case ir.RMWSubIfEnough:
		return l.choose(l.compare(ir.UGE, old, operand), l.binary(ir.Sub, old, operand), old)
	}
	return l.binary(rmwOps[op], old, operand)
}

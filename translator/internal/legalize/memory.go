package legalize

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// scratchSlot is stack memory for use within one expansion.
func (l *Legalizer) scratchSlot(size uint64) ir.Value {
	if l.scratch == 0 {
		l.scratch = l.f.NewSlot(0, 16)
	}
	slot := &l.f.Slots[l.f.Insts[l.scratch].SlotIndex()]
	slot.Size = max(slot.Size, size)
	return l.scratch
}

func (l *Legalizer) offset(address ir.Value, by uint64) ir.Value {
	if by == 0 || by >= 1<<31 {
		return l.binary(ir.Add, address, l.integer(l.word, by))
	}
	return l.emit(ir.MakeOffset(l.word, address, 0, 0, int32(by)))
}

// partOffset is where a part of a value lies in memory.
func (l *Legalizer) partOffset(t ir.Type, i int) uint64 {
	if t.IsAggregate() {
		_, offset := l.m.Member(t, uint64(i))
		return offset
	}
	return uint64(i * l.partType(t, i).Bytes())
}

// bytesLeft is the number of bytes that a value has in memory from the start of part i on. For a member or
// a scalarized lane, it counts only that part.
func (l *Legalizer) bytesLeft(t ir.Type, i int) int {
	if t.IsAggregate() || l.formOf(t) == asLanes {
		return l.partType(t, i).Bytes()
	}
	return t.Bytes() - int(l.partOffset(t, i))
}

// isStoredAsInteger reports whether a value that the target cannot load or store goes to memory as one integer. Such is
// a float that has only a register, or a vector whose lanes are not whole bytes.
func (l *Legalizer) isStoredAsInteger(t ir.Type) bool {
	return l.formOf(t) == inRegister || t.IsVector() && t.Bits()%8 != 0
}

// isWhole reports whether part i of a value lies in memory in full. The last part of an i72 or a <3 x i32> does not.
func (l *Legalizer) isWhole(t ir.Type, i int) bool {
	return t.IsAggregate() || l.bytesLeft(t, i) >= l.partType(t, i).Bytes()
}

// load lowers a load of any type, at an offset from address. It reads no byte beyond the value.
func (l *Legalizer) load(t ir.Type, address ir.Value, at uint64, flags ir.Flags) ir.Value {
	switch {
	case flags&ir.Atomic != 0:
		return l.atomicLoad(t, address, flags)
	case l.target.Allows(ir.Load, t, l.word):
		return l.emit(ir.Inst{Op: ir.Load, Flags: flags, Type: t, A: l.offset(address, at)})
	case t.IsInt() && !t.IsVector() && t.Bits()%8 != 0:
		return l.zextOrTrunc(l.load(ir.Int(8*t.Bytes()), address, at, flags), t)
	case l.isStoredAsInteger(t):
		return l.bitcast(l.load(ir.Int(t.TotalBits()), address, at, flags), t)
	}
	return l.buildParts(t, func(i int, part ir.Type) ir.Value {
		at := at + l.partOffset(t, i)
		if l.isWhole(t, i) {
			return l.load(part, address, at, flags)
		}
		return l.loadPartial(part, l.bytesLeft(t, i), address, at, flags)
	})
}

// loadPartial loads only the low size bytes of a register of type t.
func (l *Legalizer) loadPartial(t ir.Type, size int, address ir.Value, at uint64, flags ir.Flags) ir.Value {
	if float := floatOfSize(size); t.IsVector() && float != ir.Void {
		zeros := l.zero(chunkType(float))
		return l.bitcast(l.withLane(zeros, 0, l.load(float, address, at, flags)), t)
	}
	if t.IsVector() {
		loaded := l.load(ir.Int(8*size), address, at, flags)
		return l.bitcast(l.zextOrTrunc(loaded, ir.Int(vectorBits)), t)
	}
	word := l.zero(t)
	for done := 0; done < size; done += floorPow2(size - done) {
		piece := l.load(ir.Int(8*floorPow2(size-done)), address, at+uint64(done), flags)
		word = l.binary(ir.Or, word, l.binaryImm(ir.Shl, l.zextOrTrunc(piece, t), 8*done))
	}
	return word
}

// floatOfSize is the type that moves so many bytes straight to or from a vector register, or Void.
func floatOfSize(bytes int) ir.Type {
	switch bytes {
	case 4:
		return ir.F32
	case 8:
		return ir.F64
	}
	return ir.Void
}

func floorPow2(n int) int { return 1 << (bits.Len(uint(n)) - 1) }

// store lowers a store of any type, at an offset from address. It writes no byte beyond the value.
func (l *Legalizer) store(v, address ir.Value, at uint64, flags ir.Flags) {
	t := l.typeOf(v)
	switch {
	case flags&ir.Atomic != 0:
		l.atomicStore(v, address, flags)
		return
	case l.target.Allows(ir.Store, ir.Void, t):
		l.emit(ir.Inst{Op: ir.Store, Flags: flags, A: v, B: l.offset(address, at)})
		return
	case t == ir.I1:
		l.store(l.promote(v, false), address, at, flags)
		return
	case l.isStoredAsInteger(t):
		l.store(l.toInteger(v), address, at, flags)
		return
	}
	for i, part := range l.parts(v) {
		at := at + l.partOffset(t, i)
		if l.isWhole(t, i) {
			l.store(part, address, at, flags)
		} else {
			l.storePartial(part, l.bytesLeft(t, i), address, at, flags)
		}
	}
}

// storePartial stores only the low size bytes of a register.
func (l *Legalizer) storePartial(v ir.Value, size int, address ir.Value, at uint64, flags ir.Flags) {
	isVector := l.typeOf(v).IsVector()
	switch float := floatOfSize(size); {
	case isVector && float != ir.Void:
		l.store(l.lane(l.bitcast(v, chunkType(float)), 0), address, at, flags)
	case isVector:
		l.store(l.registersToInteger(l.tempList(v), ir.Int(8*size)), address, at, flags)
	default:
		for done := 0; done < size; done += floorPow2(size - done) {
			piece := l.zextOrTrunc(l.binaryImm(ir.LShr, v, 8*done), ir.Int(8*floorPow2(size-done)))
			l.store(piece, address, at+uint64(done), flags)
		}
	}
}

// vaArg reads an integer a word at a time, as llc does. Front ends expand the other types themselves.
func (l *Legalizer) vaArg(t ir.Type, list ir.Value) ir.Value {
	if !t.IsInt() || t.IsVector() {
		ir.FailUnsupported("va_arg of type %v", t)
	}
	words := l.buildParts(ir.Int(ir.AlignUp(t.Bits(), l.wordBits)), func(int, ir.Type) ir.Value {
		return l.emit(ir.Inst{Op: ir.VAArg, Type: l.word, A: list})
	})
	return l.zextOrTrunc(words, t)
}

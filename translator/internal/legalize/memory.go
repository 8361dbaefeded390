package legalize

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// inSlot is the flags of an access to a stack slot of the legalizer's own.
var inSlot = ir.AlignedTo(8)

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
	if by == 0 || by >= 1<<31 || !l.target.Allows(ir.Offset, l.word, l.word) {
		return l.binary(ir.Add, address, l.integer(l.word, by))
	}
	return l.emit(ir.MakeOffset(l.word, address, 0, 0, int32(by)))
}

func (l *Legalizer) expandOffset(in ir.Inst) ir.Value {
	address := in.A
	if in.B != 0 {
		address = l.binary(ir.Add, address, l.binaryImm(ir.Shl, in.B, int(in.Scale())))
	}
	return l.binaryImm(ir.Add, address, int(in.Disp()))
}

// isMisaligned reports whether a register cannot be loaded or stored with these flags.
func (l *Legalizer) isMisaligned(t ir.Type, flags ir.Flags) bool {
	return l.needsAlignment.Has(t) && flags.Align() < l.m.AlignOf(t)
}

// partFlags is the flags for the parts of a value. Only those of a vector of whole registers promise more than
// eight bytes' alignment, so an aggregate or an odd vector gets no instruction that faults on less.
func partFlags(t ir.Type, flags ir.Flags) ir.Flags {
	if t.IsVector() && t.TotalBits()%vectorBits == 0 {
		return flags
	}
	return flags.At(8)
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
// a float that has only a register, any register at too odd an address, or a vector whose lanes are not whole bytes.
func (l *Legalizer) isStoredAsInteger(t ir.Type) bool {
	return l.formOf(t) == inRegister || t.IsVector() && t.Bits()%8 != 0
}

// isWhole reports whether part i of a value lies in memory in full. The last part of an i72 or a <3 x i32> does not.
func (l *Legalizer) isWhole(t ir.Type, i int) bool {
	return t.IsAggregate() || l.bytesLeft(t, i) >= l.partType(t, i).Bytes()
}

// load lowers a load of any type, at an offset from address. It reads no byte beyond the value.
// The flags are those of the address.
func (l *Legalizer) load(t ir.Type, address ir.Value, at uint64, flags ir.Flags) ir.Value {
	switch {
	case flags.IsAtomic():
		return l.atomicLoad(t, address, flags)
	case l.isMisaligned(t, flags.At(at)) && t == ir.Int(t.TotalBits()):
		half := ir.Int(t.Bits() / 2)
		low := l.zextOrTrunc(l.load(half, address, at, flags), t)
		high := l.zextOrTrunc(l.load(half, address, at+uint64(half.Bytes()), flags), t)
		return l.binary(ir.Or, low, l.binaryImm(ir.Shl, high, half.Bits()))
	case l.target.Allows(ir.Load, t, l.word) && !l.isMisaligned(t, flags.At(at)):
		return l.emit(ir.Inst{Op: ir.Load, Flags: flags.At(at), Type: t, A: l.offset(address, at)})
	case t.IsInt() && !t.IsVector() && t.Bits()%8 != 0:
		return l.zextOrTrunc(l.load(ir.Int(8*t.Bytes()), address, at, flags), t)
	case l.convertsAsBits(t):
		return l.bitcast(l.load(t.AsInt(), address, at, flags), t)
	case l.isStoredAsInteger(t):
		return l.bitcast(l.load(ir.Int(t.TotalBits()), address, at, flags), t)
	}
	flags = partFlags(t, flags)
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
	if isWide(t) {
		return l.fromNarrowRegisters(t, func(h int, narrow ir.Type) ir.Value {
			if h*halfBytes >= size {
				return l.zero(narrow)
			}
			return l.parts(l.load(halfOfSize(t, size, h), address, at+uint64(h*halfBytes), flags))[0]
		})
	}
	if float := floatOfSize(size); t.IsVector() && float != ir.Void {
		zeros := l.zero(l.chunkType(float))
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

const halfBytes = vectorBits / 8

// halfOfSize is the vector that a half of a wide register holds, if only the register's low size bytes count.
func halfOfSize(wide ir.Type, size, h int) ir.Type {
	return ir.Vector(min(size-h*halfBytes, halfBytes)/wide.Element().Bytes(), wide.Element())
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
	case flags.IsAtomic():
		l.atomicStore(v, address, flags)
		return
	case l.isMisaligned(t, flags.At(at)) && t == ir.Int(t.TotalBits()):
		half := ir.Int(t.Bits() / 2)
		l.store(l.zextOrTrunc(v, half), address, at, flags)
		l.store(l.highHalf(v), address, at+uint64(half.Bytes()), flags)
		return
	case l.target.Allows(ir.Store, ir.Void, t) && !l.isMisaligned(t, flags.At(at)):
		l.emit(ir.Inst{Op: ir.Store, Flags: flags.At(at), A: v, B: l.offset(address, at)})
		return
	case t == ir.I1:
		l.store(l.promote(v, false), address, at, flags)
		return
	case l.convertsAsBits(t):
		l.store(l.bitsOf(v), address, at, flags)
		return
	case l.isStoredAsInteger(t):
		l.store(l.toInteger(v), address, at, flags)
		return
	}
	flags = partFlags(t, flags)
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
	t := l.typeOf(v)
	isVector := t.IsVector()
	switch float := floatOfSize(size); {
	case isWide(t):
		for h := 0; h*halfBytes < size; h++ {
			l.store(l.fromParts(halfOfSize(t, size, h), l.half(v, h)), address, at+uint64(h*halfBytes), flags)
		}
	case isVector && float != ir.Void:
		l.store(l.lane(l.bitcast(v, l.chunkType(float)), 0), address, at, flags)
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
	if !t.IsVector() && l.isPassedAsInteger(t) {
		return l.bitcast(l.vaArg(t.AsInt(), list), t)
	}
	if !t.IsInt() || t.IsVector() {
		ir.FailUnsupported("va_arg of type %v", t)
	}
	if align := int(l.splitAlign(t)); align > l.word.Bytes() {
		// On such a machine, the list is a pointer to the next argument.
		flags := ir.AlignedTo(uint64(l.word.Bytes()))
		next := l.binaryImm(ir.Add, l.load(l.word, list, 0, flags), align-1)
		l.store(l.binaryImm(ir.And, next, -align), list, 0, flags)
	}
	words := l.buildParts(ir.Int(ir.AlignUp(t.Bits(), l.wordBits)), func(int, ir.Type) ir.Value {
		return l.emit(ir.Inst{Op: ir.VAArg, Type: l.word, A: list})
	})
	return l.zextOrTrunc(words, t)
}

package legalize

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// maxInlineBytes is the longest memcpy or memset that is written out.
const maxInlineBytes = 128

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

// bytesLeft is how much memory a value has from one of its registers on.
func (l *Legalizer) bytesLeft(t ir.Type, i int) int {
	if t.IsAggregate() || l.formOf(t) == asLanes {
		return l.partType(t, i).Bytes()
	}
	return t.Bytes() - int(l.partOffset(t, i))
}

// isPacked reports whether a value goes to memory as one integer: it is a float that the target
// only carries, or a vector whose lanes don't start at bytes.
func (l *Legalizer) isPacked(t ir.Type) bool {
	return l.formOf(t) == inRegister || t.IsVector() && t.Bits()%8 != 0
}

// isWhole reports whether part i of a value has as many bytes in memory as it has itself.
func (l *Legalizer) isWhole(t ir.Type, i int) bool {
	return t.IsAggregate() || l.bytesLeft(t, i) >= l.partType(t, i).Bytes()
}

// load reads any type, and no byte beyond it.
func (l *Legalizer) load(t ir.Type, address ir.Value, at uint64, flags ir.Flags) ir.Value {
	switch {
	case flags&ir.Atomic != 0:
		return l.atomicLoad(t, address, flags)
	case l.target.Allows(ir.Load, t, l.word):
		return l.emit(ir.Inst{Op: ir.Load, Flags: flags, Type: t, A: l.offset(address, at)})
	case t.IsInt() && !t.IsVector() && t.Bits()%8 != 0:
		return l.resize(l.load(ir.Int(8*t.Bytes()), address, at, flags), t, false)
	case l.isPacked(t):
		return l.bitcast(l.load(ir.Int(t.TotalBits()), address, at, flags), t)
	}
	return l.build(t, func(i int, part ir.Type) ir.Value {
		at := at + l.partOffset(t, i)
		if l.isWhole(t, i) {
			return l.load(part, address, at, flags)
		}
		size := l.bytesLeft(t, i)
		if float := floatOfSize(size); part.IsVector() && float != ir.Void {
			return l.bitcast(l.withLane(l.zero(chunkType(float)), 0, l.load(float, address, at, flags)), part)
		} else if part.IsVector() {
			return l.bitcast(l.resize(l.load(ir.Int(8*size), address, at, flags), ir.Int(vectorBits), false), part)
		}
		word := l.zero(part)
		for done := 0; done < size; done += floorPow2(size - done) {
			piece := l.load(ir.Int(8*floorPow2(size-done)), address, at+uint64(done), flags)
			word = l.binary(ir.Or, word, l.with(ir.Shl, l.resize(piece, part, false), 8*done))
		}
		return word
	})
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

// store writes any type, and no byte beyond it.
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
		l.store(l.pad(v, false), address, at, flags)
		return
	case l.isPacked(t):
		l.store(l.flatten(v), address, at, flags)
		return
	}
	for i, part := range l.parts(v) {
		at := at + l.partOffset(t, i)
		if l.isWhole(t, i) {
			l.store(part, address, at, flags)
			continue
		}
		size := l.bytesLeft(t, i)
		if float := floatOfSize(size); t.IsVector() && float != ir.Void {
			l.store(l.lane(l.bitcast(part, chunkType(float)), 0), address, at, flags)
			continue
		} else if t.IsVector() {
			l.store(l.lowBits(l.list(part), ir.Int(8*size)), address, at, flags)
			continue
		}
		for done := 0; done < size; done += floorPow2(size - done) {
			piece := l.resize(l.with(ir.LShr, part, 8*done), ir.Int(8*floorPow2(size-done)), false)
			l.store(piece, address, at+uint64(done), flags)
		}
	}
}

// pieceType is the widest register that fits within a block of memory.
func (l *Legalizer) pieceType(size uint64) ir.Type {
	if size >= vectorBits/8 {
		return l.wordVector()
	}
	return min(ir.Int(8*floorPow2(int(size))), l.word)
}

// pieces visits equal pieces that cover a block; the last may overlap the one before.
func (l *Legalizer) pieces(size uint64, visit func(t ir.Type, at uint64)) {
	if size == 0 {
		return
	}
	t := l.pieceType(size)
	step := uint64(t.Bytes())
	l.reserve(size / step)
	for at := uint64(0); at < size; at += step {
		visit(t, min(at, size-step))
	}
}

// inlineLength is the length of a memory intrinsic, if its code should be written out.
func (l *Legalizer) inlineLength(length ir.Value, mustInline bool) (size uint64, inline bool) {
	size, known := l.known(length)
	return size, known && (size <= maxInlineBytes || mustInline)
}

func (l *Legalizer) copyMemory(name string, to, from, length ir.Value, mustInline bool) {
	size, inline := l.inlineLength(length, mustInline)
	if !inline {
		l.library(ir.Void, "", name, "", to, from, l.resize(length, l.word, false))
		return
	}
	// All is read before any is written, in case the two overlap.
	l.reserve(size)
	loaded := l.temp(int(size))[:0]
	l.pieces(size, func(t ir.Type, at uint64) { loaded = append(loaded, l.load(t, from, at, ir.Volatile)) })
	l.pieces(size, func(_ ir.Type, at uint64) {
		l.store(loaded[0], to, at, 0)
		loaded = loaded[1:]
	})
}

func (l *Legalizer) fillMemory(to, value, length ir.Value, mustInline bool) {
	size, inline := l.inlineLength(length, mustInline)
	if !inline {
		l.library(ir.Void, "", "memset", "", to, l.resize(value, ir.I32, false), l.resize(length, l.word, false))
		return
	}
	const everyByte = 0x0101010101010101
	var filler ir.Value
	l.pieces(size, func(t ir.Type, at uint64) {
		if b, known := l.known(value); filler == 0 && known {
			filler = l.zero(t)
			if b != 0 {
				filler = l.integer(t, b&0xff*everyByte)
			}
		} else if filler == 0 {
			word := l.binary(ir.Mul, l.resize(value, t.Element(), false), l.integer(t.Element(), everyByte))
			filler = word
			if t.IsVector() {
				filler = l.lanewise(t, func(int) ir.Value { return word })
			}
		}
		l.store(filler, to, at, 0)
	})
}

// maskedAddress needs no branch: a lane that is switched off goes to a scratch slot.
func (l *Legalizer) maskedAddress(id ir.IntrinsicID, t ir.Type, addresses, mask ir.Value) func(lane int) ir.Value {
	if t.Bits()%8 != 0 {
		ir.FailUnsupported("a masked access to %v", t)
	}
	size := t.Element().Bytes()
	dummy := l.scratchSlot(uint64(size))
	return func(lane int) ir.Value {
		enabled, address := l.lane(mask, lane), addresses
		switch id {
		case ir.MaskedGather, ir.MaskedScatter:
			address = l.lane(addresses, lane)
		case ir.ExpandLoad, ir.CompressStore:
			addresses = l.choose(enabled, l.offset(address, uint64(size)), address)
		default:
			address = l.offset(address, uint64(lane*size))
		}
		return l.choose(enabled, address, dummy)
	}
}

func (l *Legalizer) maskedLoad(id ir.IntrinsicID, addresses, mask, otherwise ir.Value) ir.Value {
	t := l.typeOf(otherwise)
	address := l.maskedAddress(id, t, addresses, mask)
	return l.choose(mask, l.lanewise(t, func(i int) ir.Value { return l.load(t.Element(), address(i), 0, 0) }), otherwise)
}

func (l *Legalizer) maskedStore(id ir.IntrinsicID, vector, addresses, mask ir.Value) {
	t := l.typeOf(vector)
	address := l.maskedAddress(id, t, addresses, mask)
	for i := range t.Lanes() {
		l.store(l.lane(vector, i), address(i), 0, 0)
	}
}

// vaArg reads an integer a word at a time, as llc does. Front ends write out the rest themselves.
func (l *Legalizer) vaArg(t ir.Type, list ir.Value) ir.Value {
	if !t.IsInt() || t.IsVector() {
		ir.FailUnsupported("va_arg of type %v", t)
	}
	words := l.build(ir.Int(ir.AlignUp(t.Bits(), l.wordBits)), func(int, ir.Type) ir.Value {
		return l.emit(ir.Inst{Op: ir.VAArg, Type: l.word, A: list})
	})
	return l.resize(words, t, false)
}

package legalize

import "example.com/sz/translator/internal/ir"

// The longest memcpy, memmove or memset that is expanded inline.
const (
	maxInlineBytes   = 128
	maxInlineVectors = 8
	maxInlinePieces  = 16
)

// pieceType is the widest register of at most size bytes that can be accessed with these flags.
func (l *Legalizer) pieceType(size uint64, flags ir.Flags) ir.Type {
	if l.f.Global().FuncAttrs&ir.NoImplicitFloat != 0 {
		size = min(size, uint64(l.word.Bytes()))
	}
	if size >= wideBits/8 && l.hasWideVectors && !l.isMisaligned(ir.V8I32, flags) {
		return ir.V8I32
	}
	if size >= vectorBits/8 && l.hasVectors && !l.isMisaligned(l.wordVector(), flags) {
		return l.wordVector()
	}
	t := min(ir.Int(8*floorPow2(int(size))), l.word)
	for l.isMisaligned(t, flags) {
		t = ir.Int(t.Bits() / 2)
	}
	return t
}

// eachPiece covers size bytes with pieces of one type. The last overlaps the one before if the target can access
// it there. If not, smaller ones take its place.
func (l *Legalizer) eachPiece(size uint64, flags ir.Flags, visit func(t ir.Type, at uint64)) {
	if size == 0 {
		return
	}
	t := l.pieceType(size, flags)
	l.checkGrowth(size / uint64(t.Bytes()))
	for at := uint64(0); at < size; at += uint64(t.Bytes()) {
		if last := size - uint64(t.Bytes()); at > last && l.isMisaligned(t, flags.At(last)) {
			t = l.pieceType(size-at, flags.At(at))
		}
		visit(t, min(at, size-uint64(t.Bytes())))
	}
}

// inlineLength is the length of a memory intrinsic, and whether to expand it inline.
func (l *Legalizer) inlineLength(length ir.Value, flags ir.Flags, mustInline bool) (size uint64, inline bool) {
	size, known := l.constantValue(length)
	piece := l.pieceType(maxInlineBytes, flags).Bytes()
	limit := min(max(maxInlineBytes, maxInlineVectors*piece), maxInlinePieces*piece)
	return size, known && (size <= uint64(limit) || mustInline)
}

// copyMemory lowers memcpy or memmove, which name tells apart.
func (l *Legalizer) copyMemory(name string, to, from, length ir.Value, flags ir.Flags, mustInline bool) {
	size, inline := l.inlineLength(length, flags, mustInline)
	if !inline {
		l.libcall(ir.Void, "", name, "", to, from, l.zextOrTrunc(length, l.word))
		return
	}
	// All loads come before any store, in case the source and the destination overlap.
	l.checkGrowth(size)
	loaded := l.tempValues(int(size))[:0]
	l.eachPiece(size, flags, func(t ir.Type, at uint64) {
		loaded = append(loaded, l.load(t, from, at, flags|ir.Volatile))
	})
	l.eachPiece(size, flags, func(_ ir.Type, at uint64) {
		l.store(loaded[0], to, at, flags)
		loaded = loaded[1:]
	})
}

// fillMemory lowers memset.
func (l *Legalizer) fillMemory(to, value, length ir.Value, flags ir.Flags, mustInline bool) {
	size, inline := l.inlineLength(length, flags, mustInline)
	if !inline {
		l.libcall(ir.Void, "", "memset", "", to, l.zextOrTrunc(value, ir.I32), l.zextOrTrunc(length, l.word))
		return
	}
	var filler ir.Value
	l.eachPiece(size, flags, func(t ir.Type, at uint64) {
		if filler == 0 || l.typeOf(filler) != t {
			filler = l.splatByte(t, value)
		}
		l.store(filler, to, at, flags)
	})
}

// splatByte repeats a byte throughout a register of type t.
func (l *Legalizer) splatByte(t ir.Type, value ir.Value) ir.Value {
	const everyByte = 0x0101010101010101
	if b, ok := l.constantValue(value); ok {
		splat := l.zero(t)
		if b != 0 {
			splat = l.integer(t, b&0xff*everyByte)
		}
		return splat
	}
	if bytes := ir.Vector(t.Bytes(), ir.I8); t.IsVector() && l.target.ByteShuffles == AnyOrder {
		first := l.withLane(l.zero(ir.V16I8), 0, value)
		return l.bitcast(l.emitShuffle(bytes, first, first, func(int) int { return 0 }), t)
	}
	word := l.binary(ir.Mul, l.zextOrTrunc(value, t.Element()), l.integer(t.Element(), everyByte))
	if t.IsVector() {
		return l.scalarize(t, func(int) ir.Value { return word })
	}
	return word
}

// maskedAddress returns a function that computes the address of each lane of a masked access, in order.
// A disabled lane gets a scratch slot, so the access needs no branch.
func (l *Legalizer) maskedAddress(id ir.IntrinsicID, t ir.Type, addresses, mask ir.Value) func(lane int) ir.Value {
	if t.Bits()%8 != 0 {
		ir.FailUnsupported("a masked access to %v", t)
	}
	size := t.Element().Bytes()
	dummy := l.scratchSlot(uint64(size))
	return func(lane int) ir.Value {
		enabled := l.lane(mask, lane)
		address := addresses
		switch id {
		case ir.MaskedGather, ir.MaskedScatter:
			address = l.lane(addresses, lane)
		case ir.ExpandLoad, ir.CompressStore:
			addresses = l.selectValue(enabled, l.offset(address, uint64(size)), address)
		default:
			address = l.offset(address, uint64(lane*size))
		}
		return l.selectValue(enabled, address, dummy)
	}
}

func (l *Legalizer) hasMaskedAccess(t ir.Type) bool {
	return l.isChunked(t) && l.target.Masked.Has(l.chunkType(t))
}

// accessLanes loads a vector of type t, or stores its chunks, with the target's masked accesses.
func (l *Legalizer) accessLanes(id ir.IntrinsicID, t ir.Type, address, mask ir.Value, stored []ir.Value) ir.Value {
	// The spare lanes must not be accessed.
	allLanes := ir.AlignUp(t.Lanes(), l.chunkType(t).Lanes())
	masks := l.parts(l.padWithZeros(l.maskAs(mask, t.AsInt()), allLanes))
	return l.buildParts(t, func(i int, register ir.Type) ir.Value {
		at := l.offset(address, l.partOffset(t, i))
		if id == ir.StoreLanes {
			return l.emit(ir.MakeIntrinsic(id, ir.Void, 0, l.f.NewList(at, masks[i], stored[i]), 3))
		}
		return l.emit(ir.MakeIntrinsic(id, register, 0, l.f.NewList(at, masks[i]), 2))
	})
}

func (l *Legalizer) maskedLoad(id ir.IntrinsicID, addresses, mask, otherwise ir.Value) ir.Value {
	t := l.typeOf(otherwise)
	if id == ir.MaskedGather && l.canGather(t, l.wordBits) {
		return l.gather(gatherAddresses{base: l.zero(l.word), indices: addresses, scale: 1}, mask, otherwise)
	}
	if id == ir.MaskedLoad && l.hasMaskedAccess(t) {
		loaded := l.accessLanes(ir.LoadLanes, t, addresses, mask, nil)
		if bits, isConstant := l.constantValue(otherwise); isConstant && bits == 0 {
			return loaded
		}
		return l.selectValue(mask, loaded, otherwise)
	}
	address := l.maskedAddress(id, t, addresses, mask)
	loaded := l.scalarize(t, func(i int) ir.Value { return l.load(t.Element(), address(i), 0, 0) })
	return l.selectValue(mask, loaded, otherwise)
}

func (l *Legalizer) maskedStore(id ir.IntrinsicID, vector, addresses, mask ir.Value) {
	t := l.typeOf(vector)
	if id == ir.MaskedStore && l.hasMaskedAccess(t) {
		l.accessLanes(ir.StoreLanes, t, addresses, mask, l.parts(vector))
		return
	}
	address := l.maskedAddress(id, t, addresses, mask)
	for i := range t.Lanes() {
		l.store(l.lane(vector, i), address(i), 0, 0)
	}
}

package legalize

import "example.com/sz/translator/internal/ir"

// scalarize builds a vector one lane at a time.
func (l *Legalizer) scalarize(t ir.Type, lane func(i int) ir.Value) ir.Value {
	return l.fromLanes(t, l.makeValues(t.Lanes(), lane))
}

// fromLanes builds a vector from scalars.
func (l *Legalizer) fromLanes(t ir.Type, lanes []ir.Value) ir.Value {
	switch l.formOf(t) {
	case asLanes:
		return l.fromParts(t, lanes...)
	case asMask:
		promotedType := promotedMaskType(t)
		extended := func(i int) ir.Value { return l.sextOrTrunc(lanes[i], promotedType.Element()) }
		return l.fromParts(t, l.scalarize(promotedType, extended))
	}
	if t.Element() == ir.I8 && len(lanes) > 1 && l.target.ByteShuffles != AnyOrder {
		return l.fromBytes(t, lanes)
	}
	return l.fromNarrowRegisters(t, func(chunk int, register ir.Type) ir.Value {
		own := lanes[chunk*register.Lanes():]
		return l.registerFromLanes(register, own[:min(len(own), register.Lanes())])
	})
}

// registerFromLanes starts with a constant that has the constant lanes, and inserts the others.
func (l *Legalizer) registerFromLanes(t ir.Type, lanes []ir.Value) ir.Value {
	if source := l.commonSource(t, lanes); source != 0 && l.target.ByteShuffles == AnyOrder {
		return l.shuffleRegisters(source, source, func(i int) int {
			if i >= len(lanes) {
				return undefinedPick
			}
			return int(l.f.Insts[l.f.Insts[lanes[i]].B].Bits())
		})
	}
	constantBits := func(i int) uint64 {
		if i < len(lanes) && l.f.Insts[lanes[i]].Op == ir.Const {
			return l.f.Insts[lanes[i]].Bits()
		}
		return 0
	}
	hasConstants := false
	for i := range lanes {
		hasConstants = hasConstants || constantBits(i) != 0
	}
	whole := l.zero(t)
	if hasConstants {
		whole = l.constantVector(t, constantBits)
	}
	for i, lane := range lanes {
		if l.f.Insts[lane].Op != ir.Const {
			whole = l.withLane(whole, i, lane)
		}
	}
	return whole
}

// commonSource is the register of type t that all the lanes were extracted from, or zero.
func (l *Legalizer) commonSource(t ir.Type, lanes []ir.Value) ir.Value {
	source := l.f.Insts[lanes[0]].A
	for _, lane := range lanes {
		if in := &l.f.Insts[lane]; in.Op != ir.ExtractLane || in.A != source || l.typeOf(source) != t {
			return 0
		}
	}
	return l.f.Resolve(source)
}

// fromBytes inserts bytes in pairs, since inserting a single one means merging it with its neighbour.
func (l *Legalizer) fromBytes(t ir.Type, bytes []ir.Value) ir.Value {
	pairs := l.scalarize(ir.Vector((len(bytes)+1)/2, ir.I16), func(i int) ir.Value {
		low := l.zextOrTrunc(bytes[2*i], ir.I16)
		high := l.zextOrTrunc(bytes[min(2*i+1, len(bytes)-1)], ir.I16)
		return l.binary(ir.Or, low, l.binaryImm(ir.Shl, high, 8))
	})
	chunks := l.parts(pairs)
	return l.buildParts(t, func(i int, register ir.Type) ir.Value { return l.bitcast(chunks[i], register) })
}

// lane extracts a lane at a constant index.
func (l *Legalizer) lane(vector ir.Value, i int) ir.Value {
	t := l.typeOf(vector)
	switch l.formOf(t) {
	case asLanes:
		return l.part(vector, i)
	case asMask:
		return l.zextOrTrunc(l.lane(l.wideMask(vector), i), ir.I1)
	case asChunks:
		n := l.chunkType(t).Lanes()
		return l.lane(l.part(vector, i/n), i%n)
	}
	if n := t.Lanes() / 2; isWide(t) {
		return l.lane(l.half(vector, i/n), i%n)
	}
	switch in := &l.f.Insts[vector]; in.Op {
	case ir.Zero:
		return l.zero(t.Element())
	case ir.Data:
		return l.integer(t.Element(), readElement(l.f.Image(in), i, t.Element().Bytes()))
	}
	if element := t.Element(); l.formOf(element) == asWords {
		words := l.bitcast(vector, l.wordVector())
		n := l.partCount(element)
		return l.buildParts(element, func(word int, _ ir.Type) ir.Value { return l.lane(words, i*n+word) })
	}
	return l.emit(ir.Inst{Op: ir.ExtractLane, Type: t.Element(), A: vector, B: l.integer(ir.I32, uint64(i))})
}

// withLane inserts a lane at a constant index.
func (l *Legalizer) withLane(vector ir.Value, i int, lane ir.Value) ir.Value {
	t := l.typeOf(vector)
	switch l.formOf(t) {
	case asLanes:
		return l.withPart(vector, i, lane)
	case asMask:
		return l.fromParts(t, l.withLane(l.parts(vector)[0], i, l.sextOrTrunc(lane, promotedMaskType(t).Element())))
	case asChunks:
		n := l.chunkType(t).Lanes()
		return l.withPart(vector, i/n, l.withLane(l.part(vector, i/n), i%n, lane))
	}
	if n := t.Lanes() / 2; isWide(t) {
		halves := l.narrowRegisters(vector)
		halves[i/n] = l.withLane(halves[i/n], i%n, lane)
		return l.concatenate(halves[0], halves[1])
	}
	if l.formOf(t.Element()) == asWords {
		words := l.bitcast(vector, l.wordVector())
		parts := l.parts(lane)
		for word, part := range parts {
			words = l.withLane(words, i*len(parts)+word, part)
		}
		return l.bitcast(words, t)
	}
	return l.emit(ir.Inst{Op: ir.InsertLane, Type: t, A: vector, B: lane, C: l.integer(ir.I32, uint64(i))})
}

// extractLane lowers an extractelement. An index that is out of range gives poison, so any lane will do.
func (l *Legalizer) extractLane(vector, index ir.Value) ir.Value {
	t := l.typeOf(vector)
	if i, ok := l.constantValue(index); ok {
		return l.lane(vector, int(i%uint64(t.Lanes())))
	}
	if l.isChunked(t) {
		_, address := l.spillLanes(vector, index)
		return l.load(t.Element(), address, 0, inSlot.At(uint64(t.Element().Bytes())))
	}
	index = l.zextOrTrunc(index, l.word)
	result := l.lane(vector, 0)
	for i := 1; i < t.Lanes(); i++ {
		result = l.selectValue(l.isIndex(index, i), l.lane(vector, i), result)
	}
	return result
}

// insertLane lowers an insertelement.
func (l *Legalizer) insertLane(vector, lane, index ir.Value) ir.Value {
	t := l.typeOf(vector)
	if i, ok := l.constantValue(index); ok {
		return l.withLane(vector, int(i%uint64(t.Lanes())), lane)
	}
	if l.isChunked(t) {
		slot, address := l.spillLanes(vector, index)
		l.store(lane, address, 0, inSlot.At(uint64(t.Element().Bytes())))
		return l.load(t, slot, 0, inSlot)
	}
	index = l.zextOrTrunc(index, l.word)
	return l.scalarize(t, func(i int) ir.Value { return l.selectValue(l.isIndex(index, i), lane, l.lane(vector, i)) })
}

func (l *Legalizer) isIndex(index ir.Value, i int) ir.Value {
	return l.compare(ir.EQ, index, l.integer(l.word, uint64(i)))
}

// spillLanes stores a vector on the stack, and returns its address and that of a lane within it.
func (l *Legalizer) spillLanes(vector, index ir.Value) (slot, lane ir.Value) {
	t := l.typeOf(vector)
	slot = l.scratchSlot(uint64(t.Bytes()))
	l.store(vector, slot, 0, inSlot)
	index = l.binaryImm(ir.UMin, l.zextOrTrunc(index, l.word), t.Lanes()-1)
	return slot, l.binary(ir.Add, slot, l.binaryImm(ir.Mul, index, t.Element().Bytes()))
}

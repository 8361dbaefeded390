package legalize

import "example.com/sz/translator/internal/ir"

// lanewise builds a vector one lane at a time.
func (l *Legalizer) lanewise(t ir.Type, lane func(i int) ir.Value) ir.Value {
	return l.fromLanes(t, l.each(t.Lanes(), lane))
}

func (l *Legalizer) fromLanes(t ir.Type, lanes []ir.Value) ir.Value {
	switch l.formOf(t) {
	case asLanes:
		return l.join(t, lanes...)
	case asMask:
		carrier := maskCarrier(t)
		return l.join(t, l.lanewise(carrier, func(i int) ir.Value { return l.resize(lanes[i], carrier.Element(), true) }))
	}
	if t.Element() == ir.I8 && len(lanes) > 1 {
		return l.fromBytes(t, lanes)
	}
	return l.build(t, func(chunk int, register ir.Type) ir.Value {
		own := lanes[chunk*register.Lanes():]
		own = own[:min(len(own), register.Lanes())]
		// The constant lanes come from memory, and the others go in after.
		whole, hasConstants := ir.Value(0), false
		constantBits := func(i int) uint64 {
			if i < len(own) && l.f.Insts[own[i]].Op == ir.Const {
				return l.f.Insts[own[i]].Bits()
			}
			return 0
		}
		for i := range own {
			hasConstants = hasConstants || constantBits(i) != 0
		}
		whole = l.zero(register)
		if hasConstants {
			whole = l.constantVector(register, constantBits)
		}
		for i, lane := range own {
			if l.f.Insts[lane].Op != ir.Const {
				whole = l.withLane(whole, i, lane)
			}
		}
		return whole
	})
}

// fromBytes puts them in two at a time, since one alone has to be merged with its neighbour.
func (l *Legalizer) fromBytes(t ir.Type, bytes []ir.Value) ir.Value {
	pairs := l.parts(l.lanewise(ir.Vector((len(bytes)+1)/2, ir.I16), func(i int) ir.Value {
		low, high := l.resize(bytes[2*i], ir.I16, false), l.resize(bytes[min(2*i+1, len(bytes)-1)], ir.I16, false)
		return l.binary(ir.Or, low, l.with(ir.Shl, high, 8))
	}))
	return l.build(t, func(i int, register ir.Type) ir.Value { return l.bitcast(pairs[i], register) })
}

func (l *Legalizer) lane(vector ir.Value, i int) ir.Value {
	t := l.typeOf(vector)
	switch l.formOf(t) {
	case asLanes:
		return l.parts(vector)[i]
	case asMask:
		return l.resize(l.lane(l.nativeMask(vector), i), ir.I1, false)
	case asChunks:
		n := chunkType(t).Lanes()
		return l.lane(l.parts(vector)[i/n], i%n)
	}
	switch in := &l.f.Insts[vector]; in.Op {
	case ir.Zero:
		return l.zero(t.Element())
	case ir.Data:
		return l.integer(t.Element(), field(l.f.Image(in), i, t.Element().Bytes()))
	}
	if element := t.Element(); l.formOf(element) == asWords {
		words, n := l.bitcast(vector, l.wordVector()), l.partCount(element)
		return l.build(element, func(word int, _ ir.Type) ir.Value { return l.lane(words, i*n+word) })
	}
	return l.emit(ir.Inst{Op: ir.ExtractLane, Type: t.Element(), A: vector, B: l.integer(ir.I32, uint64(i))})
}

func (l *Legalizer) withLane(vector ir.Value, i int, lane ir.Value) ir.Value {
	t := l.typeOf(vector)
	switch l.formOf(t) {
	case asLanes:
		return l.withPart(vector, i, lane)
	case asMask:
		return l.join(t, l.withLane(l.parts(vector)[0], i, l.resize(lane, maskCarrier(t).Element(), true)))
	case asChunks:
		n := chunkType(t).Lanes()
		return l.withPart(vector, i/n, l.withLane(l.parts(vector)[i/n], i%n, lane))
	}
	if l.formOf(t.Element()) == asWords {
		words, parts := l.bitcast(vector, l.wordVector()), l.parts(lane)
		for word, part := range parts {
			words = l.withLane(words, i*len(parts)+word, part)
		}
		return l.bitcast(words, t)
	}
	return l.emit(ir.Inst{Op: ir.InsertLane, Type: t, A: vector, B: lane, C: l.integer(ir.I32, uint64(i))})
}

// extractLane takes any index. One that is out of range gives poison, so any lane will do.
func (l *Legalizer) extractLane(vector, index ir.Value) ir.Value {
	t := l.typeOf(vector)
	if i, ok := l.known(index); ok {
		return l.lane(vector, int(i%uint64(t.Lanes())))
	}
	if l.isChunked(t) {
		_, address := l.spillLanes(vector, index)
		return l.load(t.Element(), address, 0, 0)
	}
	index, result := l.resize(index, l.word, false), l.lane(vector, 0)
	for i := 1; i < t.Lanes(); i++ {
		result = l.choose(l.isIndex(index, i), l.lane(vector, i), result)
	}
	return result
}

func (l *Legalizer) insertLane(vector, lane, index ir.Value) ir.Value {
	t := l.typeOf(vector)
	if i, ok := l.known(index); ok {
		return l.withLane(vector, int(i%uint64(t.Lanes())), lane)
	}
	if l.isChunked(t) {
		slot, address := l.spillLanes(vector, index)
		l.store(lane, address, 0, 0)
		return l.load(t, slot, 0, 0)
	}
	index = l.resize(index, l.word, false)
	return l.lanewise(t, func(i int) ir.Value { return l.choose(l.isIndex(index, i), lane, l.lane(vector, i)) })
}

func (l *Legalizer) isIndex(index ir.Value, i int) ir.Value {
	return l.compare(ir.EQ, index, l.integer(l.word, uint64(i)))
}

// spillLanes puts a vector on the stack, and gives its address and that of a lane within it.
func (l *Legalizer) spillLanes(vector, index ir.Value) (slot, lane ir.Value) {
	t := l.typeOf(vector)
	slot = l.scratchSlot(uint64(t.Bytes()))
	l.store(vector, slot, 0, 0)
	index = l.with(ir.UMin, l.resize(index, l.word, false), t.Lanes()-1)
	return slot, l.binary(ir.Add, slot, l.with(ir.Mul, index, t.Element().Bytes()))
}

func (l *Legalizer) vectorBinary(op ir.Op, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	if t.Element() == ir.I1 {
		if logic := maskLogic(op); logic != ir.Nop {
			x := l.nativeMask(a)
			return l.newMask(l.binary(logic, x, l.maskAs(b, l.typeOf(x))))
		}
	} else if l.isChunked(t) {
		switch register := chunkType(t); {
		case l.target.Allows(op, register, register):
			return l.pairwise(a, b, func(a, b ir.Value) ir.Value { return l.binary(op, a, b) })
		case op >= ir.Shl && op <= ir.AShr:
			if shifted := l.vectorShift(op, a, b); shifted != 0 {
				return shifted
			}
		case op == ir.Mul && t.Bits() == 8:
			wide := t.With(ir.I16)
			return l.resize(l.with(ir.And, l.binary(op, l.resize(a, wide, false), l.resize(b, wide, false)), 0xff), t, false)
		case op >= ir.SMin && op <= ir.SSubSat && l.target.Allows(ir.ICmp, register, register):
			return l.expandBinary(op, a, b)
		}
	}
	return l.lanewise(t, func(i int) ir.Value {
		if isDivision(op) {
			return l.divide(op, l.lane(a, i), l.lane(b, i), false)
		}
		return l.binary(op, l.lane(a, i), l.lane(b, i))
	})
}

func (l *Legalizer) vectorCompare(p ir.Pred, a, b ir.Value) ir.Value {
	t, op := l.typeOf(a), compareOp(p)
	if !l.isChunked(t) || !l.target.Allows(op, chunkType(t).AsInt(), chunkType(t)) {
		return l.lanewise(t.With(ir.I1), func(i int) ir.Value { return l.compare(p, l.lane(a, i), l.lane(b, i)) })
	}
	as, bs := l.parts(a), l.parts(b)
	return l.newMask(l.build(t.AsInt(), func(i int, register ir.Type) ir.Value {
		return l.emit(ir.MakeCompare(op, p, register, as[i], bs[i]))
	}))
}

// reduce combines the lanes of a vector. Unless their order matters it halves the vector, so
// that whole registers do the work.
func (l *Legalizer) reduce(vector ir.Value, combine func(a, b ir.Value) ir.Value) ir.Value {
	for t := l.typeOf(vector); l.isChunked(t) && t.Lanes()%2 == 0 && t.Lanes() > 2; t = l.typeOf(vector) {
		half := t.Lanes() / 2
		vector = combine(l.slice(vector, 0, half), l.slice(vector, half, half))
	}
	return l.reduceInOrder(l.lane(vector, 0), vector, 1, combine)
}

func (l *Legalizer) reduceInOrder(total, vector ir.Value, first int, combine func(a, b ir.Value) ir.Value) ir.Value {
	for i := first; i < l.typeOf(vector).Lanes(); i++ {
		total = combine(total, l.lane(vector, i))
	}
	return total
}

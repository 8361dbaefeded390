package legalize

import "example.com/sz/translator/internal/ir"

// convert lowers any conversion, between any types.
func (l *Legalizer) convert(op ir.Op, a ir.Value, to ir.Type) ir.Value {
	switch from := l.typeOf(a); {
	case op == ir.Bitcast:
		return l.bitcast(a, to)
	case op <= ir.SExt:
		return l.resize(a, to, op == ir.SExt)
	case from.IsVector():
		return l.vectorConvert(op, a, to)
	case l.target.Allows(op, to, from):
		return l.emit(ir.Inst{Op: op, Type: to, A: a})
	case op == ir.FPToUI || op == ir.FPToSI:
		return l.floatToInt(a, to, op == ir.FPToSI)
	case op == ir.UIToFP || op == ir.SIToFP:
		return l.intToFloat(a, to, op == ir.SIToFP)
	}
	return l.lowerFloatConversion(a, to)
}

// zextOrTrunc is resize for unsigned integers.
func (l *Legalizer) zextOrTrunc(a ir.Value, to ir.Type) ir.Value { return l.resize(a, to, false) }

// sextOrTrunc is resize for signed integers.
func (l *Legalizer) sextOrTrunc(a ir.Value, to ir.Type) ir.Value { return l.resize(a, to, true) }

// resize truncates or extends an integer, or the lanes of a vector.
func (l *Legalizer) resize(a ir.Value, to ir.Type, signed bool) ir.Value {
	from := l.typeOf(a)
	switch {
	case from == to:
		return a
	case from.IsVector():
		return l.vectorResize(a, to, signed)
	case l.target.Registers.Has(from) && l.target.Registers.Has(to):
		return l.resizeRegister(a, to, signed)
	}
	signed = signed && to.Bits() > from.Bits()
	words := l.parts(l.promote(a, signed))
	var fill ir.Value // the words above those of a
	return l.buildParts(to, func(i int, part ir.Type) ir.Value {
		if i >= len(words) && fill == 0 {
			fill = l.zero(l.word)
			if signed {
				fill = l.signOf(l.sextOrTrunc(words[len(words)-1], l.word))
			}
		}
		word := fill
		if i < len(words) {
			word = l.resize(words[i], part, signed)
		}
		// The bits above the width must be zero.
		if kept := to.Bits() - i*l.wordBits; kept < part.Bits() && (signed || to.Bits() < from.Bits()) {
			word = l.binary(ir.And, word, l.bitRange(part, 0, kept))
		}
		return word
	})
}

func (l *Legalizer) resizeRegister(a ir.Value, to ir.Type, signed bool) ir.Value {
	in := &l.f.Insts[a]
	op := ir.ZExt
	switch {
	case in.Op == ir.Const && signed:
		return l.integer(to, uint64(in.Signed()))
	case in.Op == ir.Const:
		return l.integer(to, in.Bits())
	case to.Bits() < in.Type.Bits():
		op = ir.Trunc
	case signed:
		op = ir.SExt
	}
	return l.emit(ir.Inst{Op: op, Type: to, A: a})
}

// promote extends an integer to its promoted type, which has all the bits of its registers.
func (l *Legalizer) promote(a ir.Value, signed bool) ir.Value {
	from := l.typeOf(a)
	to := l.promotedType(from)
	switch from {
	case to:
		return a
	case ir.I1:
		return l.resizeRegister(a, to, signed)
	}
	words := l.tempList(l.parts(a)...)
	if signed {
		top := len(words) - 1
		spare := to.Bits() - from.Bits()
		words[top] = l.binaryImm(ir.AShr, l.binaryImm(ir.Shl, words[top], spare), spare)
	}
	return l.fromParts(to, words...)
}

// bitsOf casts a number or a vector to integers of the same shape.
func (l *Legalizer) bitsOf(a ir.Value) ir.Value { return l.bitcast(a, l.typeOf(a).AsInt()) }

// bitcast lowers any bitcast. Unless the parts of the two types correspond, it goes through one wide integer.
func (l *Legalizer) bitcast(a ir.Value, to ir.Type) ir.Value {
	in := l.f.Insts[a]
	switch from := in.Type; {
	case from == to:
		return a
	case in.Op == ir.Const && !to.IsVector():
		return l.integer(to, in.Bits())
	case in.Op == ir.Bitcast && l.typeOf(in.A) == to && from.TotalBits() == to.TotalBits():
		return l.f.Resolve(in.A)
	case l.target.Allows(ir.Bitcast, to, from):
		if in.Op == ir.Zero || in.Op == ir.Data && from.Bytes() == to.Bytes() {
			in.Type = to
			return l.f.New(in)
		}
		return l.emit(ir.Inst{Op: ir.Bitcast, Type: to, A: a})
	case l.isChunked(from) && l.isChunked(to):
		chunks := l.parts(a)
		return l.buildParts(to, func(i int, chunk ir.Type) ir.Value { return l.bitcast(chunks[i], chunk) })
	case from.IsVector() && from.SameShape(to):
		return l.scalarize(to, func(i int) ir.Value { return l.bitcast(l.lane(a, i), to.Element()) })
	}
	return l.fromInteger(l.toInteger(a), to)
}

// wordVector is the vector register whose lanes are words.
func (l *Legalizer) wordVector() ir.Type { return l.chunkType(l.word) }

// toInteger casts a value to one integer, with the first lane lowest.
func (l *Legalizer) toInteger(a ir.Value) ir.Value {
	from := l.typeOf(a)
	if from.TotalBits() > ir.MaxIntBits {
		ir.FailUnsupported("the bits of %v as one integer", from)
	}
	to := ir.Int(from.TotalBits())
	switch form := l.formOf(from); {
	case from == to || l.target.Allows(ir.Bitcast, to, from):
		return l.bitcast(a, to)
	case form == asMask:
		return l.maskBits(a)
	case form == asLanes:
		whole := l.zero(to)
		for i, lane := range l.parts(a) {
			bits := l.zextOrTrunc(l.toInteger(lane), to)
			whole = l.binary(ir.Or, whole, l.binaryImm(ir.Shl, bits, i*from.Bits()))
		}
		return whole
	case form == asWords:
		return l.fromParts(to, l.parts(a)...)
	case from == ir.F64 && l.target.MovesWords:
		return l.buildParts(to, func(i int, word ir.Type) ir.Value {
			return l.emit(ir.MakeIntrinsic(ir.WordOf, word, 0, l.f.NewList(a, l.integer(word, uint64(i))), 2))
		})
	case !l.isChunked(from) && !l.target.Allows(ir.Bitcast, l.wordVector(), from):
		return l.castInMemory(a, to)
	}
	return l.registersToInteger(l.narrowRegisters(a), to)
}

// castInMemory is the bitcast between a float and an integer, for a target that cannot move between their registers.
func (l *Legalizer) castInMemory(a ir.Value, to ir.Type) ir.Value {
	const size = 16
	if l.castSlot == 0 {
		l.castSlot = l.f.NewSlot(size, size)
	}
	l.store(a, l.castSlot, 0, ir.AlignedTo(size))
	return l.load(to, l.castSlot, 0, ir.AlignedTo(size))
}

// joinWords makes a double of its two words.
func (l *Legalizer) joinWords(low, high ir.Value) ir.Value {
	if x, y := &l.f.Insts[low], &l.f.Insts[high]; x.Op == ir.Const && y.Op == ir.Const {
		return l.integer(ir.F64, x.Bits()|y.Bits()<<32)
	}
	return l.emit(ir.MakeIntrinsic(ir.JoinWords, ir.F64, 0, l.f.NewList(low, high), 2))
}

// registersToInteger is the low bits of a sequence of vector registers, as an integer.
func (l *Legalizer) registersToInteger(registers []ir.Value, to ir.Type) ir.Value {
	perRegister := l.wordVector().Lanes()
	words := l.buildParts(ir.Int(ir.AlignUp(to.Bits(), l.wordBits)), func(i int, _ ir.Type) ir.Value {
		return l.lane(l.bitcast(registers[i/perRegister], l.wordVector()), i%perRegister)
	})
	return l.zextOrTrunc(words, to)
}

// fromInteger casts an integer to any type of its size.
func (l *Legalizer) fromInteger(a ir.Value, to ir.Type) ir.Value {
	from := l.typeOf(a)
	switch form := l.formOf(to); {
	case from == to || l.target.Allows(ir.Bitcast, to, from):
		return l.bitcast(a, to)
	case form == asMask || form == asLanes:
		return l.scalarize(to, func(i int) ir.Value {
			bits := l.zextOrTrunc(l.binaryImm(ir.LShr, a, i*to.Bits()), ir.Int(to.Bits()))
			return l.bitcast(bits, to.Element())
		})
	case form == asWords:
		return l.fromParts(to, l.parts(a)...)
	case to == ir.F64 && l.target.MovesWords:
		return l.joinWords(l.parts(a)[0], l.parts(a)[1])
	case !l.isChunked(to) && !l.target.Allows(ir.Bitcast, to, l.wordVector()):
		return l.castInMemory(a, to)
	}
	words := l.parts(l.zextOrTrunc(a, ir.Int(ir.AlignUp(from.Bits(), l.wordBits))))
	registers := l.parts(l.fromLanes(ir.Vector(len(words), l.word), words))
	return l.buildParts(to, func(i int, register ir.Type) ir.Value { return l.bitcast(registers[i], register) })
}

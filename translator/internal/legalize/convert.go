package legalize

import "example.com/sz/translator/internal/ir"

// convert is any conversion, between any types.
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
	return l.resizeFloat(a, to)
}

// resize truncates or extends integers.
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
	words := l.parts(l.pad(a, signed))
	var fill ir.Value
	return l.build(to, func(i int, part ir.Type) ir.Value {
		if i >= len(words) && fill == 0 {
			fill = l.zero(l.word)
			if signed {
				fill = l.signOf(l.resize(words[len(words)-1], l.word, true))
			}
		}
		word := fill
		if i < len(words) {
			word = l.resize(words[i], part, signed)
		}
		if kept := to.Bits() - i*l.wordBits; kept < part.Bits() && (signed || to.Bits() < from.Bits()) {
			word = l.binary(ir.And, word, l.bitRange(part, 0, kept))
		}
		return word
	})
}

func (l *Legalizer) resizeRegister(a ir.Value, to ir.Type, signed bool) ir.Value {
	in, op := &l.f.Insts[a], ir.ZExt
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

// pad extends an integer to all the bits of its registers.
func (l *Legalizer) pad(a ir.Value, signed bool) ir.Value {
	from := l.typeOf(a)
	to := l.padded(from)
	switch from {
	case to:
		return a
	case ir.I1:
		return l.resizeRegister(a, to, signed)
	}
	words := l.list(l.parts(a)...)
	if top, spare := &words[len(words)-1], to.Bits()-from.Bits(); signed {
		*top = l.with(ir.AShr, l.with(ir.Shl, *top, spare), spare)
	}
	return l.join(to, words...)
}

// bitsOf is a number or a vector as integers of the same shape.
func (l *Legalizer) bitsOf(a ir.Value) ir.Value { return l.bitcast(a, l.typeOf(a).AsInt()) }

// bitcast goes through one long integer, unless the registers can stay as they are.
func (l *Legalizer) bitcast(a ir.Value, to ir.Type) ir.Value {
	in := l.f.Insts[a]
	switch from := in.Type; {
	case from == to:
		return a
	case in.Op == ir.Const && !to.IsVector():
		return l.integer(to, in.Bits())
	case l.target.Allows(ir.Bitcast, to, from):
		if in.Op == ir.Zero || in.Op == ir.Data && from.Bytes() == to.Bytes() {
			in.Type = to
			return l.f.New(in)
		}
		return l.emit(ir.Inst{Op: ir.Bitcast, Type: to, A: a})
	case l.isChunked(from) && l.isChunked(to):
		chunks := l.parts(a)
		return l.build(to, func(i int, chunk ir.Type) ir.Value { return l.bitcast(chunks[i], chunk) })
	case from.IsVector() && from.SameShape(to):
		return l.lanewise(to, func(i int) ir.Value { return l.bitcast(l.lane(a, i), to.Element()) })
	}
	return l.unflatten(l.flatten(a), to)
}

// wordVector is the vector register whose lanes are words.
func (l *Legalizer) wordVector() ir.Type { return chunkType(l.word) }

// flatten is all the bits of a value as one integer, the first lane lowest.
func (l *Legalizer) flatten(a ir.Value) ir.Value {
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
			whole = l.binary(ir.Or, whole, l.with(ir.Shl, l.resize(l.flatten(lane), to, false), i*from.Bits()))
		}
		return whole
	}
	return l.lowBits(l.parts(a), to)
}

// lowBits is the start of what some vector registers hold, as an integer.
func (l *Legalizer) lowBits(registers []ir.Value, to ir.Type) ir.Value {
	perRegister := l.wordVector().Lanes()
	words := l.build(ir.Int(ir.AlignUp(to.Bits(), l.wordBits)), func(i int, _ ir.Type) ir.Value {
		return l.lane(l.bitcast(registers[i/perRegister], l.wordVector()), i%perRegister)
	})
	return l.resize(words, to, false)
}

// unflatten is the value whose bits are those of an integer.
func (l *Legalizer) unflatten(a ir.Value, to ir.Type) ir.Value {
	from := l.typeOf(a)
	switch form := l.formOf(to); {
	case from == to || l.target.Allows(ir.Bitcast, to, from):
		return l.bitcast(a, to)
	case form == asMask || form == asLanes:
		return l.lanewise(to, func(i int) ir.Value {
			return l.bitcast(l.resize(l.with(ir.LShr, a, i*to.Bits()), ir.Int(to.Bits()), false), to.Element())
		})
	}
	words := l.parts(l.resize(a, ir.Int(ir.AlignUp(from.Bits(), l.wordBits)), false))
	registers := l.parts(l.fromLanes(ir.Vector(len(words), l.word), words))
	return l.build(to, func(i int, register ir.Type) ir.Value { return l.bitcast(registers[i], register) })
}

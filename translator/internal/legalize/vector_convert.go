package legalize

import "example.com/sz/translator/internal/ir"

func (l *Legalizer) vectorResize(a ir.Value, to ir.Type, signed bool) ir.Value {
	switch from := l.typeOf(a); {
	case from.Element() == ir.I1 && l.isChunked(to):
		if signed {
			return l.maskAs(a, to)
		}
		return l.with(ir.And, l.maskAs(a, to), 1)
	case to.Element() == ir.I1 && l.isChunked(from):
		return l.newMask(l.negate(l.with(ir.And, a, 1)))
	case !l.isChunked(from) || !l.isChunked(to):
		return l.lanewise(to, func(i int) ir.Value { return l.resize(l.lane(a, i), to.Element(), signed) })
	case to.Bits() < from.Bits():
		return l.resize(l.halveLanes(a), to, signed)
	case signed:
		return l.resize(l.doubleLanes(a, l.nativeMask(l.isNegative(a))), to, signed)
	default:
		return l.resize(l.doubleLanes(a, l.zero(from)), to, signed)
	}
}

func (l *Legalizer) vectorConvert(op ir.Op, a ir.Value, to ir.Type) ir.Value {
	from := l.typeOf(a)
	switch {
	case !l.isChunked(from) || !l.isChunked(to):
	case from.IsInt() && from.Bits() < 32:
		return l.convert(ir.SIToFP, l.resize(a, from.With(ir.I32), op == ir.SIToFP), to)
	case to.IsInt() && to.Bits() < 32:
		return l.resize(l.convert(ir.FPToSI, a, to.With(ir.I32)), to, false)
	case l.target.Allows(op, chunkType(to), chunkType(from)):
		return l.convertChunks(op, a, to)
	case op == ir.UIToFP && from.Bits() == 32:
		return l.halvesToFloat(a, to)
	case op == ir.UIToFP && to.Bits() == 64:
		// Each half becomes the significand of a large power of two, which is then taken away.
		under := func(half ir.Value, power int) ir.Value {
			return l.bitcast(l.binary(ir.Or, half, l.bitsOf(l.twoToThe(to, power))), to)
		}
		high := l.binary(ir.FSub, l.binary(ir.FSub, under(l.with(ir.LShr, a, 32), 84), l.twoToThe(to, 84)), l.twoToThe(to, 52))
		return l.unary(ir.FAbs, l.binary(ir.FAdd, high, under(l.binary(ir.And, a, l.bitRange(from, 0, 32)), 52)))
	case op == ir.FPToUI && to.Bits() == 32:
		return l.floatToUnsigned(a, to)
	}
	return l.lanewise(to, func(i int) ir.Value { return l.convert(op, l.lane(a, i), to.Element()) })
}

// convertChunks uses the target's conversions, which work on the low half of the register with
// more lanes when the widths differ.
func (l *Legalizer) convertChunks(op ir.Op, a ir.Value, to ir.Type) ir.Value {
	from, chunks := l.typeOf(a), l.parts(a)
	return l.build(to, func(i int, register ir.Type) ir.Value {
		converted := func(chunk ir.Value) ir.Value { return l.emit(ir.Inst{Op: op, Type: register, A: chunk}) }
		n := register.Lanes()
		switch {
		case to.Bits() == from.Bits():
			return converted(chunks[i])
		case to.Bits() > from.Bits():
			return converted(l.permute(chunks[i/2], chunks[i/2], func(lane int) int { return (lane + i%2*n) % (2 * n) }))
		case 2*i+1 == len(chunks):
			return converted(chunks[2*i])
		}
		return l.permute(converted(chunks[2*i]), converted(chunks[2*i+1]), func(lane int) int { return lane/(n/2)*n + lane%(n/2) })
	})
}

package legalize

import "example.com/sz/translator/internal/ir"

// This file splits values into the registers that LLVM's type legalizer would pass, since any of
// our functions may call or be called by one of llc's. No ABI document covers most of it: the
// rules are llc's, and the proofs compare them.

// passedValues is the arguments or results of a call, in their legal types.
type passedValues struct {
	values []ir.Value
	attrs  []ir.Attr
}

func (p *passedValues) add(v ir.Value, attr ir.Attr) {
	p.values, p.attrs = append(p.values, v), append(p.attrs, attr)
}

func (p *passedValues) truncate(n int) { p.values, p.attrs = p.values[:n], p.attrs[:n] }

// passedVector is the vector in whose registers t travels, or Void if each lane goes alone.
func (l *Legalizer) passedVector(t ir.Type) ir.Type {
	lanes, funcAttrs := t.Lanes(), l.f.Global().FuncAttrs
	if funcAttrs&ir.WideVectors != 0 && lanes > 1 && (ir.CeilPow2(lanes)*max(t.Bits(), 8) > vectorBits || !ir.IsPow2(t.Bits())) ||
		funcAttrs&ir.MaskRegisters != 0 && t.Element() == ir.I1 {
		ir.FailUnsupported("passing %v in a function built for AVX, whose registers the translator does not use", t)
	}
	fillsRegister := ir.IsPow2(lanes) || ir.CeilPow2(lanes)*t.Bits() == vectorBits
	switch {
	case isHalf(t):
		if l.halfInVectorRegister() && (lanes < 8 || fillsRegister) {
			return t.AsInt()
		}
	case lanes == 1:
	case l.isChunked(t):
		if fillsRegister {
			return t
		}
	case t.IsInt() && ir.IsPow2(lanes) && lanes <= vectorBits/8 && t.Bits() < vectorBits/lanes:
		return t.With(ir.Int(vectorBits / lanes))
	}
	return ir.Void
}

// halfInVectorRegister tells the convention since LLVM 15 from the one before, which used integers.
func (l *Legalizer) halfInVectorRegister() bool { return l.m.LLVMVersion >= 15 || l.direct.Has(ir.F16) }

func (l *Legalizer) isPassedAsInteger(t ir.Type) bool {
	return isHalf(t) && !l.halfInVectorRegister() || l.target.PassedAsWords.Has(t)
}

// passedLane is the type that a lane of a vector is widened to, when it goes alone.
func (l *Legalizer) passedLane(t ir.Type) ir.Type {
	if t.IsInt() && t.Bits() > l.wordBits {
		return ir.Int(ir.CeilPow2(t.Bits()))
	}
	return t.Element()
}

// pass appends the registers of a value to l.passed.
func (l *Legalizer) pass(v ir.Value, attr ir.Attr) {
	first := len(l.passed.values)
	l.passMember(v, attr)
	if l.typeOf(v) == ir.I128 || l.typeOf(v) == ir.F128 {
		l.passed.attrs[first] |= ir.AttrQuad
	}
}

func (l *Legalizer) passMember(v ir.Value, attr ir.Attr) {
	t := l.typeOf(v)
	if t.IsAggregate() {
		for _, member := range l.parts(v) {
			l.passMember(member, attr)
		}
		return
	}
	if !t.IsInt() || t.IsVector() {
		l.refuseSoftFloat(t)
	}
	first := len(l.passed.values)
	l.passRegisters(v, attr)
	if len(l.passed.values) > first+1 {
		l.passed.attrs[first] |= ir.AttrSplit
	}
}

func (l *Legalizer) refuseSoftFloat(t ir.Type) {
	if l.f.Global().FuncAttrs&ir.SoftFloat != 0 {
		ir.FailUnsupported("passing %v in a function built without SSE2", t)
	}
}

func (l *Legalizer) passRegisters(v ir.Value, attr ir.Attr) {
	t, signed := l.typeOf(v), attr&ir.AttrSExt != 0
	switch {
	case t.IsVector():
		carrier := l.passedVector(t)
		if carrier == ir.Void {
			for i := range t.Lanes() {
				lane := l.lane(v, i)
				if t.IsInt() {
					lane = l.resize(lane, l.passedLane(t), signed)
				}
				l.passRegisters(lane, attr)
			}
			return
		}
		if t.IsInt() {
			v = l.resize(v, carrier, true)
		} else {
			v = l.bitcast(v, carrier)
		}
	case l.isPassedAsInteger(t):
		v = l.bitsOf(v)
	case l.formOf(t) == asWords:
		v = l.pad(v, signed)
	}
	for _, register := range l.parts(v) {
		l.passed.add(register, attr)
	}
}

// receive puts a value together from the first of some registers, and drops those.
func (l *Legalizer) receive(t ir.Type, registers *[]ir.Value) ir.Value {
	switch {
	case t.IsAggregate():
		return l.build(t, func(_ int, member ir.Type) ir.Value { return l.receive(member, registers) })
	case t.IsVector():
		carrier := l.passedVector(t)
		switch {
		case carrier == ir.Void && t.IsInt():
			return l.lanewise(t, func(int) ir.Value { return l.resize(l.receive(l.passedLane(t), registers), t.Element(), false) })
		case carrier == ir.Void:
			return l.lanewise(t, func(int) ir.Value { return l.receive(t.Element(), registers) })
		case t.IsInt():
			return l.resize(l.take(carrier, registers), t, false)
		}
		return l.bitcast(l.take(carrier, registers), t)
	case l.isPassedAsInteger(t):
		return l.bitcast(l.take(t.AsInt(), registers), t)
	case l.formOf(t) == asWords:
		return l.resize(l.take(l.padded(t), registers), t, false)
	}
	return l.take(t, registers)
}

func (l *Legalizer) take(t ir.Type, registers *[]ir.Value) ir.Value {
	n := l.partCount(t)
	v := l.join(t, (*registers)[:n]...)
	*registers = (*registers)[n:]
	return v
}

// passedTypes is the types of the registers that a value of t takes. It lasts until the next call.
func (l *Legalizer) passedTypes(t ir.Type) []ir.Type {
	first := len(l.passed.values)
	l.pass(l.zero(t), 0)
	l.types = l.types[:0]
	for _, v := range l.passed.values[first:] {
		l.types = append(l.types, l.typeOf(v))
	}
	l.passed.truncate(first)
	return l.types
}

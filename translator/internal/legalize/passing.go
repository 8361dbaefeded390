package legalize

import "example.com/sz/translator/internal/ir"

// This file splits arguments and results into registers.
//
// Any of our functions may call or be called by one of llc's, so a value of an illegal type must travel just as
// LLVM's type legalizer would pass it. No ABI document covers most of that: the rules are llc's, and the proofs
// compare them. They often differ from our own parts:
//
//	i24          one i32, extended as its attribute says
//	<2 x i8>     widened to one <16 x i8>
//	<4 x i24>    promoted to one <4 x i32>, although we scalarize it
//	<5 x i32>    five i32, although we hold it in two vectors
//
// pass converts a value into a list of legal values, and receive is its inverse. The target's ABI then assigns
// those to registers or to the stack.

// passedValues is a stack of arguments or results, in their legal types. A libcall may push its own above them.
type passedValues struct {
	values []ir.Value
	attrs  []ir.Attr
}

func (p *passedValues) add(v ir.Value, attr ir.Attr) {
	p.values = append(p.values, v)
	p.attrs = append(p.attrs, attr)
}

func (p *passedValues) truncate(n int) {
	p.values = p.values[:n]
	p.attrs = p.attrs[:n]
}

// checkNotAVX fails if the function's target features change how llc passes the vector t.
func (l *Legalizer) checkNotAVX(t ir.Type) {
	funcAttrs := l.f.Global().FuncAttrs
	mayExceedRegister := ir.CeilPow2(t.Lanes())*max(t.Bits(), 8) > vectorBits || !ir.IsPow2(t.Bits())
	inWideRegister := funcAttrs&ir.WideVectors != 0 && t.Lanes() > 1 && mayExceedRegister
	inMaskRegister := funcAttrs&ir.MaskRegisters != 0 && t.Element() == ir.I1
	if inWideRegister || inMaskRegister {
		ir.FailUnsupported("passing %v in a function built for AVX, whose registers the translator does not use", t)
	}
}

// passedVector is the vector type that t is passed as, or Void if it is scalarized.
func (l *Legalizer) passedVector(t ir.Type) ir.Type {
	l.checkNotAVX(t)
	lanes := t.Lanes()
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

// halfInVectorRegister reports whether 16-bit floats are passed as since LLVM 15. Earlier versions use integers.
func (l *Legalizer) halfInVectorRegister() bool { return l.m.LLVMVersion >= 15 || l.direct.Has(ir.F16) }

func (l *Legalizer) isPassedAsInteger(t ir.Type) bool {
	return isHalf(t) && !l.halfInVectorRegister() || l.target.PassedAsWords.Has(t)
}

// passedLane is the type that a lane of a scalarized vector is promoted to.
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
		l.checkNotSoftFloat(t)
	}
	first := len(l.passed.values)
	l.passRegisters(v, attr)
	if len(l.passed.values) > first+1 {
		l.passed.attrs[first] |= ir.AttrSplit
	}
}

func (l *Legalizer) checkNotSoftFloat(t ir.Type) {
	if l.f.Global().FuncAttrs&ir.SoftFloat != 0 {
		ir.FailUnsupported("passing %v in a function built without SSE2", t)
	}
}

func (l *Legalizer) passRegisters(v ir.Value, attr ir.Attr) {
	t, signed := l.typeOf(v), attr&ir.AttrSExt != 0
	switch {
	case t.IsVector():
		passed := l.passedVector(t)
		if passed == ir.Void {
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
			v = l.sextOrTrunc(v, passed)
		} else {
			v = l.bitcast(v, passed)
		}
	case l.isPassedAsInteger(t):
		v = l.bitsOf(v)
	case l.formOf(t) == asWords:
		v = l.promote(v, signed)
	}
	for _, register := range l.parts(v) {
		l.passed.add(register, attr)
	}
}

// receive assembles a value of type t from the front of registers, and consumes those that it uses.
func (l *Legalizer) receive(t ir.Type, registers *[]ir.Value) ir.Value {
	switch {
	case t.IsAggregate():
		return l.buildParts(t, func(_ int, member ir.Type) ir.Value { return l.receive(member, registers) })
	case t.IsVector():
		passed := l.passedVector(t)
		switch {
		case passed == ir.Void && t.IsInt():
			return l.scalarize(t, func(int) ir.Value {
				return l.zextOrTrunc(l.receive(l.passedLane(t), registers), t.Element())
			})
		case passed == ir.Void:
			return l.scalarize(t, func(int) ir.Value { return l.receive(t.Element(), registers) })
		case t.IsInt():
			return l.zextOrTrunc(l.takeParts(passed, registers), t)
		}
		return l.bitcast(l.takeParts(passed, registers), t)
	case l.isPassedAsInteger(t):
		return l.bitcast(l.takeParts(t.AsInt(), registers), t)
	case l.formOf(t) == asWords:
		return l.zextOrTrunc(l.takeParts(l.promotedType(t), registers), t)
	}
	return l.takeParts(t, registers)
}

// takeParts consumes the parts of a value of type t from the front of registers.
func (l *Legalizer) takeParts(t ir.Type, registers *[]ir.Value) ir.Value {
	n := l.partCount(t)
	v := l.fromParts(t, (*registers)[:n]...)
	*registers = (*registers)[n:]
	return v
}

// passedTypes is the types of the registers that a value of t is passed in. The next call overwrites the result.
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

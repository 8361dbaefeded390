package legalize

import "example.com/sz/translator/internal/ir"

// This file splits arguments and results into registers.
//
// Any of our functions may call or be called by one of llc's, so a value of an illegal type must travel just as
// LLVM's type legalizer would pass it. No ABI document covers most of that: the rules are llc's, and the proofs
// compare them. They often differ from our own parts. On x86:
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

// Passing is how a target's calls take values apart.
type Passing struct {
	// CanReturn reports whether values of these types are returned in registers.
	CanReturn func(conv ir.CallConv, types []ir.Type) bool
	// VariadicConv, if set, is the convention that CanReturn is asked about for a variadic function.
	VariadicConv ir.CallConv
	// AsWords is the floats that have registers, but are passed as integers.
	AsWords TypeSet
	// HalvesInRegistersSince is the first version of LLVM that does not pass 16-bit floats as integers.
	HalvesInRegistersSince int
	// HalvesPromotedBefore is the first version that does not pass a half as the f32 of its value.
	HalvesPromotedBefore int
	// PadsHalves is set if that f32 has just the bits of the half, which may then be of either kind.
	PadsHalves bool
	// Vector is the vector that f passes t as, with as many lanes. If that is Void, each lane goes alone, as a
	// lane. Without this function, all do. It may also be an integer with all of t's bits.
	Vector func(f *ir.Func, t ir.Type) (whole, lane ir.Type)
	// HasShortVectors is set if there are registers for vectors of 64 bits. Calls pass those as an f64.
	HasShortVectors bool
	// IsGroup, if set, reports whether the parts of an aggregate or a vector get ir.AttrGrouped.
	IsGroup func(m *ir.Module, t ir.Type) bool
	// LeavesPointersUngrouped is set if no argument with ir.AttrPointers is a group, whatever IsGroup says.
	LeavesPointersUngrouped bool
	// SplitAlign is set if the registers or the stack slots of a value that is split are aligned by its type. The
	// first part's StackAlign then has that alignment. Such a convention ignores alignstack.
	SplitAlign func(m *ir.Module, t ir.Type) uint64
	// ReturnsInMemory, if set, picks the results that go through memory though CanReturn would take their parts.
	ReturnsInMemory func(m *ir.Module, t ir.Type) bool
}

// passedVector is Passing.Vector, for any target.
func (l *Legalizer) passedVector(t ir.Type) (whole, lane ir.Type) {
	if rule := l.target.Passing.Vector; rule != nil {
		return rule(l.f, t)
	}
	return ir.Void, PassedLane(t, l.word)
}

// PassedLane is the type that LLVM promotes a lane of a scalarized vector to.
func PassedLane(t, word ir.Type) ir.Type {
	if t.IsInt() && t.Bits() > word.Bits() {
		return ir.Int(ir.CeilPow2(t.Bits()))
	}
	return t.Element()
}

func (l *Legalizer) isPassedAsInteger(t ir.Type) bool {
	return t.IsFloat() && (l.asWords.Has(t) || !l.target.Registers.Has(t))
}

func (l *Legalizer) isPaddedHalf(t ir.Type) bool {
	return l.promotesHalves && l.target.Passing.PadsHalves && isHalf(t)
}

func (l *Legalizer) isShortVector(t ir.Type) bool {
	return l.target.Passing.HasShortVectors && t.IsVector() && t.TotalBits() <= 64
}

// convertPassed changes a vector or a lane to or from the type that it is passed as.
func (l *Legalizer) convertPassed(v ir.Value, to ir.Type, signed bool) ir.Value {
	if l.typeOf(v).IsInt() && to.IsInt() {
		return l.resize(v, to, signed)
	}
	return l.bitcast(v, to)
}

// pass appends the registers of a value to l.passed.
func (l *Legalizer) pass(v ir.Value, attr ir.Attr) {
	first := len(l.passed.values)
	if l.target.Passing.SplitAlign != nil {
		attr = attr.WithoutStackAlign()
	}
	l.passMember(v, attr)
	if l.typeOf(v) == ir.I128 || l.typeOf(v) == ir.F128 {
		l.passed.attrs[first] |= ir.AttrQuad
	}
	if l.isGroup(l.typeOf(v), attr) {
		l.markGroup(l.passed.attrs[first:], l.typeOf(v))
	}
}

func (l *Legalizer) isGroup(t ir.Type, attr ir.Attr) bool {
	rules := &l.target.Passing
	if rules.IsGroup == nil || rules.LeavesPointersUngrouped && attr&ir.AttrPointers != 0 {
		return false
	}
	return (t.IsAggregate() || t.IsVector()) && rules.IsGroup(l.m, t)
}

// markGroup marks the parts of an aggregate. The first says how many there are, and how they align on the stack.
func (l *Legalizer) markGroup(attrs []ir.Attr, t ir.Type) {
	for i := range attrs {
		attrs[i] |= ir.AttrGrouped
	}
	if len(attrs) == 0 {
		return
	}
	attrs[0] = attrs[0].WithGroupLength(len(attrs))
	if attrs[0].StackAlign() == 0 {
		attrs[0] = attrs[0].WithStackAlign(l.m.AlignOf(t))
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
		if align := l.splitAlign(t); align != 0 {
			l.passed.attrs[first] = l.passed.attrs[first].WithStackAlign(align)
		}
	}
}

func (l *Legalizer) splitAlign(t ir.Type) uint64 {
	if rule := l.target.Passing.SplitAlign; rule != nil {
		return rule(l.m, t)
	}
	return 0
}

func (l *Legalizer) checkNotSoftFloat(t ir.Type) {
	if l.f.Global().FuncAttrs&ir.SoftFloat != 0 {
		ir.FailUnsupported("passing %v, or computing with it, in a function built for soft float, "+
			"or without SSE2 or NEON", t)
	}
}

func (l *Legalizer) passRegisters(v ir.Value, attr ir.Attr) {
	t, signed := l.typeOf(v), attr&ir.AttrSExt != 0
	switch {
	case t.IsVector():
		whole, lane := l.passedVector(t)
		if whole == ir.Void {
			for i := range t.Lanes() {
				l.passRegisters(l.convertPassed(l.lane(v, i), lane, signed), attr)
			}
			return
		}
		if !whole.IsVector() {
			l.passRegisters(l.bitcast(v, whole), attr)
			return
		}
		v = l.convertPassed(v, whole, true)
		if l.isShortVector(whole) {
			v = l.shortToDouble(v)
		}
	case l.isPaddedHalf(t):
		v = l.bitcast(l.zextOrTrunc(l.bitsOf(v), ir.I32), ir.F32)
	case t == ir.F16 && l.promotesHalves && l.f.Insts[v].Op == ir.Const && l.f.Insts[v].Bits() == 0:
		v = l.zero(ir.F32) // a dummy must emit no code
	case t == ir.F16 && l.promotesHalves:
		v = l.promoteHalf(v)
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
		whole, lane := l.passedVector(t)
		switch {
		case whole == ir.Void:
			return l.scalarize(t, func(int) ir.Value {
				return l.convertPassed(l.receive(lane, registers), t.Element(), false)
			})
		case !whole.IsVector():
			return l.bitcast(l.receive(whole, registers), t)
		case l.isShortVector(whole):
			return l.convertPassed(l.doubleToShort(l.takeParts(ir.F64, registers), whole), t, false)
		}
		return l.convertPassed(l.takeParts(whole, registers), t, false)
	case l.isPaddedHalf(t):
		return l.bitcast(l.zextOrTrunc(l.bitsOf(l.takeParts(ir.F32, registers)), ir.I16), t)
	case t == ir.F16 && l.promotesHalves:
		return l.convertFloat(l.takeParts(ir.F32, registers), t)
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

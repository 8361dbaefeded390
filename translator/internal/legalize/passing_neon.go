package legalize

import "example.com/sz/translator/internal/ir"

// This file has rules for Passing that follow LLVM on Arm's machines.

// HasRegisterLanes reports whether vector registers can have lanes as wide as t's.
func HasRegisterLanes(t ir.Type) bool { return t.Bits() >= 8 && t.Bits() <= 64 && ir.IsPow2(t.Bits()) }

// PassNEON is Passing.Vector for registers of 64 and 128 bits. Narrow integers are promoted until they fill one:
//
//	<2 x i8>     as <2 x i32>
//	<3 x i16>    widened to <4 x i16>
//	<3 x i8>     three i8, since no register holds a <4 x i8>
//	<3 x i64>    three f64, which stand for the <1 x i64> that they are split into
func PassNEON(f *ir.Func, t ir.Type) (whole, lane ir.Type) {
	lanes := t.Lanes()
	lane = PassedLane(t, f.Module.Layout.Word)
	promotedBits := max(ir.CeilPow2(t.Bits()), 8, 64/lanes)
	switch widenedBits := ir.CeilPow2(lanes) * t.Bits(); {
	case t.IsInt() && lanes > 1 && ir.IsPow2(lanes) && lanes*promotedBits <= vectorBits:
		return t.With(ir.Int(promotedBits)), lane
	case !HasRegisterLanes(t), lanes == 1 && isHalf(t):
		return ir.Void, lane
	case ir.IsPow2(lanes), widenedBits == 64, widenedBits == vectorBits:
		if isHalf(t) {
			return t.AsInt(), lane
		}
		return t, lane
	case t.Bits() == 64:
		return ir.Void, ir.F64
	}
	return ir.Void, lane
}

// shortToDouble is the f64 that has the bits of a vector of at most 64.
func (l *Legalizer) shortToDouble(v ir.Value) ir.Value {
	return l.lane(l.bitcast(l.parts(v)[0], ir.V2F64), 0)
}

// doubleToShort is its inverse.
func (l *Legalizer) doubleToShort(v ir.Value, t ir.Type) ir.Value {
	return l.fromParts(t, l.bitcast(l.withLane(l.zero(ir.V2F64), 0, v), l.chunkType(t)))
}

// IsUniformArray is Passing.IsGroup for AArch64: an array whose scalars and vectors, at any depth, all have one type.
// Front ends pass homogeneous aggregates and small structs as such arrays.
func IsUniformArray(m *ir.Module, t ir.Type) bool {
	var leaf ir.Type
	return t.IsAggregate() && m.Aggregate(t).Element != ir.Void && hasOnlyLeaf(m, t, &leaf)
}

// hasOnlyLeaf reports whether all scalars and vectors in t have the type *leaf, which the first of them sets.
func hasOnlyLeaf(m *ir.Module, t ir.Type, leaf *ir.Type) bool {
	if !t.IsAggregate() {
		if *leaf == ir.Void {
			*leaf = t
		}
		return *leaf == t
	}
	a := m.Aggregate(t)
	for _, field := range a.Fields {
		if !hasOnlyLeaf(m, field, leaf) {
			return false
		}
	}
	return a.Element == ir.Void || a.Length == 0 || hasOnlyLeaf(m, a.Element, leaf)
}

package jit

import "example.com/sz/internal/jit/code"

// Splat is the vector with the scalar x in each of so many lanes.
func (f *Function) Splat(x Value, lanes int) Value {
	if !f.use(x) {
		return Value{}
	}
	t := code.Vector(lanes, x.typ)
	bits, isKnown := f.constantBits(x)
	switch {
	case t == code.Invalid:
		return f.fail("there is no vector with %d lanes of %v", lanes, x.typ)
	case lanes == 1:
		return x
	case isKnown:
		return f.constant(t, bits)
	}
	return f.emit(code.Splat, t, x.id, 0, 0)
}

func (f *Function) hasLane(t code.Type, lane, lanes int) bool {
	if lane < 0 || lane >= lanes {
		f.fail("there is no lane %d for the type %v", lane, t)
		return false
	}
	return true
}

// Extract is one lane of a vector. Here and below, a scalar counts as a vector of one lane.
func (f *Function) Extract(vector Value, lane int) Value {
	switch {
	case !f.use(vector) || !f.hasLane(vector.typ, lane, vector.typ.Lanes()):
		return Value{}
	case !vector.typ.IsVector():
		return vector
	}
	return f.emit(code.Extract, vector.typ.Element(), vector.id, 0, code.Value(lane))
}

// Insert is the vector with x in place of one lane.
func (f *Function) Insert(vector Value, lane int, x Value) Value {
	t := vector.typ
	switch {
	case !f.use(vector) || !f.useAs(x, t.Element(), "lane") || !f.hasLane(t, lane, t.Lanes()):
		return Value{}
	case !t.IsVector():
		return x
	}
	return f.emit(code.Insert, t, vector.id, x.id, code.Value(lane))
}

// Shuffle picks lanes from two vectors of one type, with those of y numbered after those of x. The result has as many
// lanes as are picked.
func (f *Function) Shuffle(x, y Value, lanes ...int) Value {
	if !f.usePair(x, y) {
		return Value{}
	}
	n := x.typ.Lanes()
	t := code.Vector(len(lanes), x.typ.Element())
	if t == code.Invalid {
		return f.fail("there is no vector with %d lanes of %v", len(lanes), x.typ.Element())
	}
	for _, lane := range lanes {
		if !f.hasLane(x.typ, lane, 2*n) {
			return Value{}
		}
	}
	switch {
	case n == 1:
		x = f.Insert(f.Splat(x, 2), 1, y)
		return f.Shuffle(x, x, lanes...)
	case len(lanes) == 1:
		return f.Extract([]Value{x, y}[lanes[0]/n], lanes[0]%n)
	}
	start := len(f.draft.Pool)
	for _, lane := range lanes {
		f.draft.Pool = append(f.draft.Pool, code.Value(lane))
	}
	return f.emit(code.Shuffle, t, x.id, y.id, code.Value(start))
}

// Reduce combines all lanes of a vector into a scalar, as in f.Reduce(v, f.Add). It combines the lower half of the
// lanes with the upper until one is left, so the operation must not depend on the order. Of an odd number, the last
// lane is combined with the result of the others.
func (f *Function) Reduce(vector Value, combine func(x, y Value) Value) Value {
	n := vector.typ.Lanes()
	switch {
	case !f.use(vector):
		return Value{}
	case combine == nil:
		return f.fail("the operation is nil")
	case n == 1:
		return vector
	}
	var lanes [code.MaxLanes]int
	for i := range n {
		lanes[i] = i
	}
	half := n / 2
	lower, upper := f.Shuffle(vector, vector, lanes[:half]...), f.Shuffle(vector, vector, lanes[half:2*half]...)
	combined := combine(lower, upper)
	if !f.useAs(combined, lower.typ, "operation's result") {
		return Value{}
	}
	result := f.Reduce(combined, combine)
	if n%2 == 1 {
		return combine(result, f.Extract(vector, n-1))
	}
	return result
}

// SignBits is a Uint64 whose bit i says whether lane i is true or, for a number, has its highest bit set.
func (f *Function) SignBits(vector Value) Value {
	t := vector.typ
	switch {
	case !f.use(vector):
		return Value{}
	case t == code.Pointer:
		return f.unfit(vector)
	case t.Element() != code.Bool:
		signed := Type(t.With(code.Integer(t.Bits(), true)))
		return f.SignBits(f.Lt(f.Bitcast(vector, signed), f.Zero(signed)))
	case !t.IsVector():
		return f.Convert(vector, Uint64)
	}
	return f.emit(code.MaskBits, code.Uint64, vector.id, 0, 0)
}

// Any reports whether some lane of a mask is true.
func (f *Function) Any(mask Value) Value { return f.testMask(mask, Above|Below, 0) }

// All reports whether every lane of a mask is true.
func (f *Function) All(mask Value) Value { return f.testMask(mask, Equal, 1<<mask.typ.Lanes()-1) }

func (f *Function) testMask(mask Value, r Relation, bits uint64) Value {
	switch {
	case !f.use(mask):
		return Value{}
	case mask.typ == code.Bool:
		return mask
	case mask.typ.Element() != code.Bool:
		return f.unfit(mask)
	}
	return f.Compare(f.SignBits(mask), r, f.constant(code.Uint64, bits))
}

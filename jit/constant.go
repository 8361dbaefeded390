package jit

import (
	"math"
	"slices"

	"example.com/sz/internal/jit/code"
)

// constant has the same bits in each lane.
func (f *Function) constant(t code.Type, bits uint64) Value {
	return Value{f: f, id: f.draft.Const(t, bits), typ: t}
}

// constantBits is the bits in each lane of x, if they are known and all the same.
func (f *Function) constantBits(x Value) (bits uint64, isKnown bool) {
	in := &f.draft.Insts[x.id]
	return in.Bits(), in.Op == code.Const
}

// lanes makes a constant from the bits of one lane or of all.
func (f *Function) lanes(t code.Type, bits []uint64) Value {
	switch {
	case len(bits) != 1 && len(bits) != t.Lanes():
		return f.fail("%d values are given for the type %v", len(bits), t)
	case len(bits) == 1 || slices.Min(bits) == slices.Max(bits):
		return f.constant(t, bits[0])
	}
	d := f.draft
	start := len(d.Pool)
	for _, lane := range bits {
		lane &= t.LaneMask()
		d.Pool = append(d.Pool, code.Value(lane), code.Value(lane>>32))
	}
	return Value{f: f, id: d.AddConstant(code.Lanes, t, start), typ: t}
}

// usualLanes is how many a constant can have without an allocation.
const usualLanes = 8

func (f *Function) fits(x int64, t code.Type) bool {
	fits := x >= 0 && uint64(x) <= t.LaneMask()
	if t.IsSigned() {
		fits = t.Signed(uint64(x)) == x
	}
	if !fits {
		f.fail("%d overflows %v", x, t.Element())
	}
	return fits
}

func (f *Function) hasConstants(t Type, isOfKind bool) bool {
	if f.draft != nil && t.code().IsValue() && isOfKind {
		return true
	}
	if f.isBuilding() && f.isType(t) {
		f.fail("it makes no constant of the type %v", t)
	}
	return false
}

// Int is a constant of an integer type. A vector takes a value for each lane, or one for all. Like all constants, it
// can be used in any block.
func (f *Function) Int(t Type, values ...int64) Value {
	// Whatever a lane's sign, it holds the numbers that leave its top bit clear.
	if len(values) == 1 && f.draft != nil && t >= Int8 && t <= Uint64 && uint64(values[0]) <= t.code().LaneMask()>>1 {
		return f.constant(t.code(), uint64(values[0]))
	}
	if !f.hasConstants(t, t.IsInteger()) {
		return Value{}
	}
	if len(values) == 1 && f.fits(values[0], t.code()) {
		return f.constant(t.code(), uint64(values[0]))
	}
	bits := make([]uint64, 0, usualLanes)
	for _, x := range values {
		if !f.fits(x, t.code()) {
			return Value{}
		}
		bits = append(bits, uint64(x))
	}
	return f.lanes(t.code(), bits)
}

// Uint is like [Function.Int], but gives the bits. So it can also set a signed type's sign, and make a Pointer to
// memory that Go does not manage.
func (f *Function) Uint(t Type, bits ...uint64) Value {
	if !f.hasConstants(t, t.IsInteger() || t == Pointer) {
		return Value{}
	}
	for _, x := range bits {
		if x > t.code().LaneMask() {
			return f.fail("%d overflows %v", x, t.Element())
		}
	}
	return f.lanes(t.code(), bits)
}

// Float is like [Function.Int], for floats. It rounds to the nearest Float32, but not to an infinity.
func (f *Function) Float(t Type, values ...float64) Value {
	if !f.hasConstants(t, t.IsFloat()) {
		return Value{}
	}
	bits := make([]uint64, 0, usualLanes)
	for _, x := range values {
		if t.Element() == Float32 && math.IsInf(float64(float32(x)), 0) && !math.IsInf(x, 0) {
			return f.fail("%v overflows %v", x, t.Element())
		}
		bits = append(bits, floatBits(t.code(), x))
	}
	return f.lanes(t.code(), bits)
}

func floatBits(t code.Type, x float64) uint64 {
	if t.Element() == code.Float32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// Bool is a constant Bool, or with several values a mask.
func (f *Function) Bool(values ...bool) Value {
	t := Vector(len(values), Bool)
	if !f.hasConstants(t, true) {
		return Value{}
	}
	bits := make([]uint64, 0, usualLanes)
	for _, x := range values {
		var bit uint64
		if x {
			bit = 1
		}
		bits = append(bits, bit)
	}
	return f.lanes(t.code(), bits)
}

// Zero is the constant of any type whose bits are all clear: false, 0 or nil.
func (f *Function) Zero(t Type) Value {
	if !f.hasConstants(t, true) {
		return Value{}
	}
	return f.constant(t.code(), 0)
}

// CString is a Pointer to a copy of s in read-only memory. A zero byte follows it.
func (f *Function) CString(s string) Value { return f.data(s+"\x00", 1) }

// Data is a Pointer to a copy of the bytes in read-only memory, at a multiple of 32. [Table] is its typed form.
func (f *Function) Data(bytes []byte) Value {
	const vectorAlign = 32
	return f.data(string(bytes), vectorAlign)
}

func (f *Function) data(bytes string, align int) Value {
	if !f.isBuilding() {
		return Value{}
	}
	m := f.module
	index, isKnown := m.data[bytes]
	if !isKnown {
		if m.data == nil {
			m.data = map[string]int{}
		}
		index = m.add(code.Global{Name: m.privateName("data"), Data: []byte(bytes)})
		m.data[bytes] = index
	}
	g := &m.module.Globals[index]
	g.Align = max(g.Align, align)
	return f.address(index)
}

func (f *Function) address(global int) Value {
	return Value{f: f, id: f.draft.AddConstant(code.Address, code.Pointer, global), typ: code.Pointer}
}

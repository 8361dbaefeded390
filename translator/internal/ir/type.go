package ir

import (
	"fmt"
)

// A Type is encoded whole in its 32 bits, so that workers derive types without a shared table.
// Pointers are integers of the target's word size.
//
//	scalar:    0 | width:27 | kind:4
//	vector:    1 | lanes:17 | element width:10 | element kind:4
//	aggregate: 0 | index in Module.Aggregates:27 | kind:4
type Type uint32

// Kind is the family of a type, or of a vector's elements.
type Kind uint8

// The kinds.
const (
	KindVoid Kind = iota
	KindInt
	KindFloat
	KindBrainFloat
	KindAggregate
	// KindOpaque is a type that has no run-time values here. Its payload indexes Module.OpaqueNames.
	KindOpaque
)

// Limits that follow from the encoding.
const (
	MaxIntBits     = 1 << 23
	MaxLanes       = 1<<17 - 1
	MaxElementBits = 1<<10 - 1
)

const (
	kindBits   = 4
	laneShift  = 14
	vectorFlag = 1 << 31
)

// Common types.
const (
	Void = Type(KindVoid)
	I1   = 1<<kindBits | Type(KindInt)
	I8   = 8<<kindBits | Type(KindInt)
	I16  = 16<<kindBits | Type(KindInt)
	I32  = 32<<kindBits | Type(KindInt)
	I64  = 64<<kindBits | Type(KindInt)
	I128 = 128<<kindBits | Type(KindInt)
	BF16 = 16<<kindBits | Type(KindBrainFloat)
	F16  = 16<<kindBits | Type(KindFloat)
	F32  = 32<<kindBits | Type(KindFloat)
	F64  = 64<<kindBits | Type(KindFloat)
	F80  = 80<<kindBits | Type(KindFloat)
	F128 = 128<<kindBits | Type(KindFloat)

	V16I8 = vectorFlag | 16<<laneShift | I8
	V8I16 = vectorFlag | 8<<laneShift | I16
	V4I32 = vectorFlag | 4<<laneShift | I32
	V2I64 = vectorFlag | 2<<laneShift | I64
	V4F32 = vectorFlag | 4<<laneShift | F32
	V2F64 = vectorFlag | 2<<laneShift | F64

	V32I8  = vectorFlag | 32<<laneShift | I8
	V16I16 = vectorFlag | 16<<laneShift | I16
	V8I32  = vectorFlag | 8<<laneShift | I32
	V4I64  = vectorFlag | 4<<laneShift | I64
	V8F32  = vectorFlag | 8<<laneShift | F32
	V4F64  = vectorFlag | 4<<laneShift | F64
)

// Int is the integer type of a width.
func Int(width int) Type { return Type(width)<<kindBits | Type(KindInt) }

// Vector is the type of so many lanes of a scalar.
func Vector(lanes int, element Type) Type { return vectorFlag | Type(lanes)<<laneShift | element }

// Indexed is the aggregate or opaque type at an index of its table.
func Indexed(kind Kind, index int) Type { return Type(index)<<kindBits | Type(kind) }

// Kind is that of the type or of its lanes.
func (t Type) Kind() Kind { return Kind(t & (1<<kindBits - 1)) }

// IsVector reports whether t has lanes.
func (t Type) IsVector() bool { return t&vectorFlag != 0 }

// IsInt reports whether t or its lanes are integers.
func (t Type) IsInt() bool { return t.Kind() == KindInt }

// IsFloat reports whether t or its lanes are floating-point numbers.
func (t Type) IsFloat() bool { return t.Kind() == KindFloat || t.Kind() == KindBrainFloat }

// IsNumeric reports whether t is a number or a vector.
func (t Type) IsNumeric() bool { return t.Kind()-KindInt <= KindBrainFloat-KindInt }

// IsAggregate reports whether t is a struct or an array.
func (t Type) IsAggregate() bool { return t.Kind() == KindAggregate }

// Element is the type of a lane; a scalar is its own.
func (t Type) Element() Type {
	if t.IsVector() {
		return t & (1<<laneShift - 1)
	}
	return t
}

// Lanes is the length of a vector, and 1 for a scalar.
func (t Type) Lanes() int {
	if t.IsVector() {
		return int(t &^ vectorFlag >> laneShift)
	}
	return 1
}

// Bits is the width of a scalar or of one lane.
func (t Type) Bits() int { return int(t.Element() >> kindBits) }

// TotalBits is the width of a scalar or of all lanes.
func (t Type) TotalBits() int { return t.Bits() * t.Lanes() }

// Bytes is the number of bytes that a store of a numeric type writes.
func (t Type) Bytes() int { return (t.TotalBits() + 7) / 8 }

// With is t with another element type: a vector keeps its number of lanes.
func (t Type) With(element Type) Type {
	if t.IsVector() {
		return Vector(t.Lanes(), element)
	}
	return element
}

// AsInt is the integer type of t's shape and widths.
func (t Type) AsInt() Type { return t.With(Int(t.Bits())) }

// SameShape reports whether both are scalars or both are vectors of one length.
func (t Type) SameShape(u Type) bool { return t.IsVector() == u.IsVector() && t.Lanes() == u.Lanes() }

func (t Type) index() int { return int(t >> kindBits) }

func (t Type) String() string {
	if t.IsVector() {
		return fmt.Sprintf("<%d x %v>", t.Lanes(), t.Element())
	}
	if t == Void {
		return "void"
	}
	return fmt.Sprint(kindPrefixes[t.Kind()], t.Bits())
}

var kindPrefixes = [...]string{
	KindInt:        "i",
	KindFloat:      "f",
	KindBrainFloat: "bf",
	KindAggregate:  "agg",
	KindOpaque:     "opaque",
}

// TypeName is the name of a type, for an error message.
func (m *Module) TypeName(t Type) string {
	if t.Kind() == KindOpaque {
		return m.OpaqueNames[t.index()]
	}
	return t.String()
}

package jit

import (
	"reflect"

	"example.com/sz/internal/jit/code"
)

// A Type is the type of a value: one of the constants, or a [Vector]. Types can be compared with ==.
type Type uint16

// The scalar types. Go's int is Int64, and its uint and uintptr are Uint64.
const (
	// Void is the result of a function that has none.
	Void    = Type(code.Void)
	Bool    = Type(code.Bool)
	Int8    = Type(code.Int8)
	Int16   = Type(code.Int16)
	Int32   = Type(code.Int32)
	Int64   = Type(code.Int64)
	Uint8   = Type(code.Uint8)
	Uint16  = Type(code.Uint16)
	Uint32  = Type(code.Uint32)
	Uint64  = Type(code.Uint64)
	Float32 = Type(code.Float32)
	Float64 = Type(code.Float64)
	// Pointer is an address. Each access says what is there.
	Pointer = Type(code.Pointer)
)

// Vector is the type of 2 to 64 lanes of Bool or a number. A vector of Bool is called a mask. One that is wider than
// the host's registers takes several. With one lane the result is the element, so that the same code can build a
// loop and its remainder. For other arguments it is a type whose use is an error.
func Vector(lanes int, element Type) Type { return Type(code.Vector(lanes, element.code())) }

// Scalar is the types of Go that have a [Type].
type Scalar interface{ ~bool | Number }

// Number is Go's integers and floats.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// TypeFor is the type that stands for T.
func TypeFor[T Scalar]() Type { return Type(code.TypeOfKind(reflect.TypeFor[T]().Kind())) }

func (t Type) code() code.Type { return code.Type(t) }

// Lanes is the length of a vector, and 1 for a scalar.
func (t Type) Lanes() int { return t.code().Lanes() }

// Element is the type of a vector's lanes. A scalar is its own.
func (t Type) Element() Type { return Type(t.code().Element()) }

// Size is the number of bytes that a value takes in memory, where a vector is laid out as Go's array is.
func (t Type) Size() int { return t.code().Size() }

// IsInteger reports whether t or its lanes are integers.
func (t Type) IsInteger() bool { return t.code().IsInteger() }

// IsSigned reports whether t or its lanes are signed integers.
func (t Type) IsSigned() bool { return t.code().IsSigned() }

// IsFloat reports whether t or its lanes are floats.
func (t Type) IsFloat() bool { return t.code().IsFloat() }

// String spells the type as Go would, as in "int32" or "[4]float32".
func (t Type) String() string { return t.code().String() }

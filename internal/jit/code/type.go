package code

import (
	"fmt"
	"reflect"
)

// A Type is a scalar in its low byte and, for a vector, the number of lanes above that. Integers are signed or
// unsigned, as in Go. That matters only in signatures: an instruction takes either, and its Op says how it reads them.
type Type uint16

// The scalars.
const (
	Void Type = iota
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Pointer
	// Invalid stands for a vector that cannot exist.
	Invalid
)

// MaxLanes is the most lanes of a vector, so that a mask fits in a word.
const MaxLanes = 64

const laneShift = 8

var scalars = [1 << laneShift]struct {
	name, llvm string
	bits       uint8
}{
	Void:    {"void", "void", 0},
	Bool:    {"bool", "i1", 1},
	Int8:    {"int8", "i8", 8},
	Int16:   {"int16", "i16", 16},
	Int32:   {"int32", "i32", 32},
	Int64:   {"int64", "i64", 64},
	Uint8:   {"uint8", "i8", 8},
	Uint16:  {"uint16", "i16", 16},
	Uint32:  {"uint32", "i32", 32},
	Uint64:  {"uint64", "i64", 64},
	Float32: {"float32", "float", 32},
	Float64: {"float64", "double", 64},
	Pointer: {"pointer", "ptr", 64},
}

// Vector is the type of so many lanes of a bool or a number. One lane is the scalar itself.
func Vector(lanes int, element Type) Type {
	switch {
	case lanes < 1 || lanes > MaxLanes || element < Bool || element > Float64:
		return Invalid
	case lanes == 1:
		return element
	}
	return Type(lanes)<<laneShift | element
}

// Integer is the scalar of a width, which is 8, 16, 32 or 64.
func Integer(bits int, signed bool) Type {
	t := Uint8
	if signed {
		t = Int8
	}
	for t.Bits() < bits {
		t++
	}
	return t
}

var typesByKind = [...]Type{
	reflect.Bool: Bool, reflect.Float32: Float32, reflect.Float64: Float64,
	reflect.Int: Int64, reflect.Int8: Int8, reflect.Int16: Int16, reflect.Int32: Int32, reflect.Int64: Int64,
	reflect.Uint: Uint64, reflect.Uint8: Uint8, reflect.Uint16: Uint16, reflect.Uint32: Uint32, reflect.Uint64: Uint64,
	reflect.Uintptr: Uint64, reflect.Pointer: Pointer, reflect.UnsafePointer: Pointer,
}

// TypeFor is the scalar that stands for a type of Go, if one does.
func TypeFor(t reflect.Type) (Type, bool) {
	scalar := TypeOfKind(t.Kind())
	return scalar, scalar != Void
}

// TypeOfKind is Void for a kind that no scalar stands for.
func TypeOfKind(k reflect.Kind) Type { return typesByKind[k] }

// IsValue reports whether there are values of the type.
func (t Type) IsValue() bool {
	return t-Bool <= Pointer-Bool || t>>laneShift-2 <= MaxLanes-2 && t.Element()-Bool <= Float64-Bool
}

// IsVector reports whether t has several lanes.
func (t Type) IsVector() bool { return t>>laneShift != 0 }

// Lanes is the length of a vector, and 1 for a scalar.
func (t Type) Lanes() int { return max(int(t>>laneShift), 1) }

// Element is the type of a lane. A scalar is its own.
func (t Type) Element() Type { return t & (1<<laneShift - 1) }

// With is t with another element.
func (t Type) With(element Type) Type { return t>>laneShift<<laneShift | element }

// Bits is the width of a scalar or of one lane.
func (t Type) Bits() int { return int(scalars[t.Element()].bits) }

// Size is the number of bytes that the type takes in memory. A bool takes one.
func (t Type) Size() int { return (t.Bits() + 7) / 8 * t.Lanes() }

// IsInteger reports whether t or its lanes are integers.
func (t Type) IsInteger() bool { return t.Element()-Int8 <= Uint64-Int8 }

// IsSigned reports whether t or its lanes are signed integers.
func (t Type) IsSigned() bool { return t.Element()-Int8 <= Int64-Int8 }

// IsFloat reports whether t or its lanes are floating-point numbers.
func (t Type) IsFloat() bool { return t.Element()-Float32 <= Float64-Float32 }

// LaneMask has the bits of one lane set.
func (t Type) LaneMask() uint64 { return laneMasks[t.Element()] }

var laneMasks = func() (masks [len(scalars)]uint64) {
	for t := range masks {
		masks[t] = 1<<scalars[t].bits - 1
	}
	return masks
}()

// Signed is the number that the bits of a lane stand for, if it is signed.
func (t Type) Signed(bits uint64) int64 {
	unused := 64 - t.Bits()
	return int64(bits<<unused) >> unused
}

func (t Type) String() string {
	switch {
	case t != Void && !t.IsValue():
		return "invalid type"
	case t.IsVector():
		return fmt.Sprintf("[%d]%v", t.Lanes(), t.Element())
	}
	return scalars[t].name
}

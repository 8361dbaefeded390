package cross

import (
	"fmt"
	"math/bits"
	"slices"
)

// Kind is the class of a type's elements.
type Kind int

// The kinds.
const (
	Integer Kind = iota
	Floating
	Pointer
)

// Type is a scalar, or with Lanes a vector.
type Type struct {
	Kind        Kind
	Bits, Lanes int
}

// Int is the integer type of a width.
func Int(bits int) Type { return Type{Kind: Integer, Bits: bits} }

// Float is the floating-point type of a width.
func Float(bits int) Type { return Type{Kind: Floating, Bits: bits} }

// Times is the vector of t's element; 0 lanes give the element.
func (t Type) Times(lanes int) Type { return Type{t.Kind, t.Bits, lanes} }

func (t Type) elem() Type          { return t.Times(0) }
func (t Type) count() int          { return max(t.Lanes, 1) }
func (t Type) asInt(bits int) Type { return Int(bits).Times(t.Lanes) }
func (t Type) totalBits() int      { return t.Bits * t.count() }
func (t Type) size() int           { return (t.totalBits() + 7) / 8 }

// String is the type as LLVM writes it.
func (t Type) String() string {
	switch {
	case t.Lanes > 0:
		return fmt.Sprintf("<%d x %s>", t.Lanes, t.elem())
	case t.Kind == Floating:
		return floatFormats[t.Bits].name
	case t.Kind == Pointer:
		return "ptr"
	}
	return fmt.Sprint("i", t.Bits)
}

// Short is the type in a case's name: i32, f80, v4f32.
func (t Type) Short() string {
	name := fmt.Sprintf("%c%d", "ifp"[t.Kind], t.Bits)
	if t.Lanes > 0 {
		return fmt.Sprint("v", t.Lanes, name)
	}
	return name
}

// container is the type that carries t through memory, so that a fault in loading
// or storing odd integers does not show up in every other case.
func (t Type) container() Type {
	switch {
	case t.Kind != Integer:
		return t
	case t.Bits > 64:
		return t.asInt((t.Bits + 63) &^ 63)
	}
	return t.asInt(max(8, CeilPow2(t.Bits)))
}

// CeilPow2 rounds up to a power of two.
func CeilPow2(n int) int { return 1 << bits.Len(uint(n-1)) }

func shapes(elem Type, lanes ...int) []Type {
	types := make([]Type, len(lanes))
	for i, n := range lanes {
		types[i] = elem.Times(n)
	}
	return types
}

// The types under proof.
var (
	Ints = []Type{
		Int(1), Int(3), Int(7), Int(8), Int(16), Int(24), Int(32), Int(33), Int(63), Int(64),
		Int(65), Int(96), Int(128), Int(129), Int(192), Int(256), Int(1000),
	}
	Floats     = []Type{Float(16), Float(32), Float(64), Float(80), Float(128)}
	IntVectors = slices.Concat(
		shapes(Int(1), 1, 2, 3, 4, 8, 16, 32, 64),
		shapes(Int(8), 2, 3, 4, 8, 16, 17, 32),
		shapes(Int(16), 2, 4, 5, 8, 16),
		shapes(Int(32), 1, 2, 3, 4, 7, 8, 16),
		shapes(Int(64), 1, 2, 3, 4, 8),
		[]Type{Int(3).Times(8), Int(7).Times(4), Int(24).Times(3), Int(33).Times(2), Int(65).Times(3)},
		shapes(Int(128), 1, 2),
	)
	FloatVectors = slices.Concat(
		shapes(Float(16), 2, 3, 4, 8, 16),
		shapes(Float(32), 1, 2, 3, 4, 5, 8, 16),
		shapes(Float(64), 1, 2, 3, 4, 8),
		[]Type{Float(80).Times(2), Float(128).Times(2)},
	)

	allInts    = slices.Concat(Ints, IntVectors)
	allFloats  = slices.Concat(Floats, FloatVectors)
	allVectors = slices.Concat(IntVectors, FloatVectors)
	allTypes   = slices.Concat(allInts, allFloats)
)

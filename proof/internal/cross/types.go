package cross

import (
	"fmt"
	"math/bits"
	"slices"

	"example.com/sz/proof/internal/rig"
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
func Int(width int) Type { return Type{Kind: Integer, Bits: width} }

// Float is the floating-point type of a width.
func Float(width int) Type { return Type{Kind: Floating, Bits: width} }

// Times is the vector of t's element; 0 lanes give the element.
func (t Type) Times(lanes int) Type { return Type{Kind: t.Kind, Bits: t.Bits, Lanes: lanes} }

func (t Type) elem() Type           { return t.Times(0) }
func (t Type) count() int           { return max(t.Lanes, 1) }
func (t Type) asInt(width int) Type { return Int(width).Times(t.Lanes) }
func (t Type) totalBits() int       { return t.Bits * t.count() }
func (t Type) size() int            { return (t.totalBits() + 7) / 8 }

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
		return t.asInt(roundUp(t.Bits, 64))
	}
	return t.asInt(max(8, CeilPow2(t.Bits)))
}

// CeilPow2 rounds up to a power of two.
func CeilPow2(n int) int { return 1 << bits.Len(uint(n-1)) }

// vectorsOf returns the vectors of an element with each number of lanes.
func vectorsOf(elem Type, lanes ...int) []Type {
	types := make([]Type, len(lanes))
	for i, n := range lanes {
		types[i] = elem.Times(n)
	}
	return types
}

// ints returns the integer type of each width.
func ints(widths ...int) []Type {
	types := make([]Type, len(widths))
	for i, width := range widths {
		types[i] = Int(width)
	}
	return types
}

// The types under proof.
var (
	Ints       = ints(1, 3, 7, 8, 16, 24, 32, 33, 63, 64, 65, 96, 128, 129, 192, 256, 1000)
	Floats     = []Type{Float(16), Float(32), Float(64), Float(80), Float(128)}
	IntVectors = slices.Concat(
		vectorsOf(Int(1), 1, 2, 3, 4, 8, 16, 32, 64),
		vectorsOf(Int(8), 2, 3, 4, 8, 16, 17, 32),
		vectorsOf(Int(16), 2, 4, 5, 8, 16),
		vectorsOf(Int(32), 1, 2, 3, 4, 7, 8, 16),
		vectorsOf(Int(64), 1, 2, 3, 4, 8),
		[]Type{Int(3).Times(8), Int(7).Times(4), Int(24).Times(3), Int(33).Times(2), Int(65).Times(3)},
		vectorsOf(Int(128), 1, 2),
	)
	FloatVectors = slices.Concat(
		vectorsOf(Float(16), 2, 3, 4, 8, 16),
		vectorsOf(Float(32), 1, 2, 3, 4, 5, 8, 16),
		vectorsOf(Float(64), 1, 2, 3, 4, 8),
		[]Type{Float(80).Times(2), Float(128).Times(2)},
	)

	allInts    = slices.Concat(Ints, IntVectors)
	allFloats  = slices.Concat(Floats, FloatVectors)
	allVectors = slices.Concat(IntVectors, FloatVectors)
	allTypes   = slices.Concat(allInts, allFloats)
)

// TypesOf is those of the types that a target can pass: only x86 has x86_fp80, and on MIPS floats of
// 16 bits are refused.
func TypesOf(target rig.Target, types []Type) []Type {
	return slices.DeleteFunc(slices.Clone(types), func(t Type) bool {
		return t.elem() == Float(80) && !target.IsX86() || t.Kind == Floating && t.Bits == 16 && target.IsMIPS()
	})
}

// Package raster builds the parts of a pipeline that are not written in SkSL: the loop over pixels, their formats,
// sampling and blending. It also defines the Frame, through which Go and the compiled code talk.
package raster

import (
	"unsafe"

	"example.com/sz/sksl/internal/mathlib"
	"example.com/sz/sksl/internal/spmd"
)

// A Frame is the one argument of compiled code. Each thread has its own.
type Frame struct {
	Uniforms *uint32  // those of every effect, and the sizes of images
	Tables   *uint32  // constant arrays
	Scratch  *uint32  // private memory: a word for each lane of each slot
	Cancel   *uint32  // not zero if the code should return
	Images   **uint32 // the texels of each image
	Pixels   *byte    // the top left of the tile in the destination
	Colors   *float32 // planes that carry the colours to and from Go

	Stride int32 // of Pixels, in bytes
	Left   int32
	Top    int32
	Width  int32 // in pixels; the code rounds it up to whole vectors
	Height int32

	// Owner is for the host function, which gets nothing but the Frame.
	Owner any
}

// A Color is red, green, blue and alpha, as Floats.
type Color = []spmd.Value

// A Builder adds these parts to a function whose parameter is a Frame.
type Builder struct{ mathlib.Math }

// NewBuilder starts a function.
func NewBuilder(name string) Builder { return Builder{mathlib.Math{Builder: spmd.NewBuilder(name)}} }

func (b Builder) field(t spmd.Type, offset uintptr) spmd.Value {
	return b.Read(t, b.Offset(b.Frame(), b.Int(int(offset))), b.Int(0))
}

// Uniforms returns that field of the Frame.
func (b Builder) Uniforms() spmd.Value {
	return b.field(spmd.Pointer, unsafe.Offsetof(Frame{}.Uniforms))
}

// Tables returns that field of the Frame.
func (b Builder) Tables() spmd.Value { return b.field(spmd.Pointer, unsafe.Offsetof(Frame{}.Tables)) }

// Scratch returns that field of the Frame.
func (b Builder) Scratch() spmd.Value { return b.field(spmd.Pointer, unsafe.Offsetof(Frame{}.Scratch)) }

// PollCancel returns from the function if the work has been cancelled.
func (b Builder) PollCancel() { b.Poll(b.field(spmd.Pointer, unsafe.Offsetof(Frame{}.Cancel))) }

// Count builds a loop whose body runs for i = 0, step, 2*step... while i < n. The body sets no outer variable.
func (b Builder) Count(n spmd.Value, step int, body func(i spmd.Value)) {
	counter := b.NewVars(b.Int(0))
	b.Loop([]spmd.Var{counter}, func(end *spmd.Label) {
		i := b.Get(counter)
		b.If(b.Binary(spmd.LessEqual, n, i), func() { b.Jump(end) }, nil)
		body(i)
		b.Set(counter, b.Add(i, b.Int(step)))
	})
}

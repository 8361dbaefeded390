package raster

import (
	"unsafe"

	"example.com/sz/sksl/internal/spmd"
)

// TilePixels is the most pixels in a tile, with each row rounded up to whole vectors. It is also the distance between
// planes.
const TilePixels = 8192

// Format is how the destination holds its pixels.
type Format uint8

// The formats.
const (
	RGBA   Format = iota // four bytes, premultiplied
	NRGBA                // four bytes, not premultiplied
	Planes               // four planes of floats, premultiplied
)

// A Run is the pixels that the lanes work on in one round of the loop.
type Run struct {
	X, Y   spmd.Value // Ints
	b      Builder
	format Format
	pixels spmd.Value
	colors spmd.Value
}

// EachRun builds the loop over the Frame's tile. There is no mask for the end of a row: the caller of the code pads the
// row, and the lanes beyond it repeat its last pixel.
func (b Builder) EachRun(format Format, lanes int, body func(Run)) {
	var frame Frame
	left, top := b.field(spmd.Int, unsafe.Offsetof(frame.Left)), b.field(spmd.Int, unsafe.Offsetof(frame.Top))
	width := b.field(spmd.Int, unsafe.Offsetof(frame.Width))
	paddedWidth := b.Binary(spmd.And, b.Add(width, b.Int(lanes-1)), b.Int(-lanes))
	b.Count(b.field(spmd.Int, unsafe.Offsetof(frame.Height)), 1, func(row spmd.Value) {
		stride := b.field(spmd.Int, unsafe.Offsetof(frame.Stride))
		pixels := b.Offset(b.field(spmd.Pointer, unsafe.Offsetof(frame.Pixels)), b.Mul(row, stride))
		colors := b.words(b.field(spmd.Pointer, unsafe.Offsetof(frame.Colors)), b.Mul(row, paddedWidth))
		b.Count(width, lanes, func(column spmd.Value) {
			x := b.Add(left, column)
			if lanes > 1 {
				x = b.Min(b.Add(b.Add(left, b.Lane()), column), b.Add(left, b.Sub(width, b.Int(1))))
			}
			body(Run{x, b.Add(top, row), b, format, b.words(pixels, column), b.words(colors, column)})
		})
	})
}

func (b Builder) words(p, n spmd.Value) spmd.Value {
	return b.Offset(p, b.Mul(n, b.Int(spmd.WordBytes)))
}

// Load returns the colours in the destination.
func (r Run) Load() Color {
	b := r.b
	if r.format == Planes {
		return b.loadPlanes(r.pixels)
	}
	color := b.Times(b.unpackBytes(b.LoadRun(spmd.Int, r.pixels)), b.Float(1.0/0xff))
	if r.format == NRGBA {
		return b.Premultiply(color)
	}
	return color
}

// Store sets the colours in the destination, clamped to [0, 1].
func (r Run) Store(color Color) {
	b := r.b
	switch r.format {
	case Planes:
		b.storePlanes(r.pixels, b.Clamp(color))
		return
	case NRGBA:
		color = b.Unpremultiply(b.Clamp(color))
	}
	word := b.Int(0)
	for i, channel := range color {
		word = b.Binary(spmd.Or, word, b.Binary(spmd.Shl, b.ToUnorm(channel, 0xff), b.Int(8*i)))
	}
	b.StoreRun(r.pixels, word)
}

// Resume returns the colours that Go has left in the Frame.
func (r Run) Resume() Color { return r.b.loadPlanes(r.colors) }

// Suspend leaves the colours in the Frame, for Go.
func (r Run) Suspend(color Color) { r.b.storePlanes(r.colors, color) }

func (b Builder) unpackBytes(word spmd.Value) Color {
	return Color{b.Field(word, 0, 8), b.Field(word, 8, 8), b.Field(word, 16, 8), b.Field(word, 24, 8)}
}

func (b Builder) loadPlanes(p spmd.Value) Color {
	color := make(Color, 4)
	for i := range color {
		color[i] = b.LoadRun(spmd.Float, b.words(p, b.Int(i*TilePixels)))
	}
	return color
}

func (b Builder) storePlanes(p spmd.Value, color Color) {
	for i, channel := range color {
		b.StoreRun(b.words(p, b.Int(i*TilePixels)), channel)
	}
}

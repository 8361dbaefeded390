package raster

import (
	"unsafe"

	"example.com/sz/sksl/internal/mathlib"
	"example.com/sz/sksl/internal/spmd"
)

// TileMode says what is beyond the edge of an image.
type TileMode uint8

// The tile modes, in Skia's order.
const (
	TileClamp TileMode = iota
	TileRepeat
	TileMirror
	TileDecal
)

// A Sampler is all that the code knows of an image. The rest is in the Frame, so another image needs no new code.
type Sampler struct {
	Image  int  // its place in the Frame's Images, whose rows have no padding
	Bounds int  // where the Frame's Uniforms have its left, top, width and height, as floats
	Deep   bool // a texel is two words with 16 bits for each channel, not one word with 8. Both are premultiplied
	Linear bool
	Tile   [2]TileMode
}

// A texel is a place along one axis.
type texel struct {
	index  spmd.Value // an Int, always in range
	inside spmd.Value // false where the image is transparent
}

// Sample returns the colour of an image at a point. The centre of a texel is half a unit from its corner.
func (b Builder) Sample(s Sampler, point []spmd.Value) Color {
	x, y := b.Sub(point[0], b.bound(s, 0)), b.Sub(point[1], b.bound(s, 1))
	scale := b.Float(1.0 / 0xff)
	if s.Deep {
		scale = b.Float(1.0 / 0xffff)
	}
	if !s.Linear {
		// As in Skia, a point on the border between two texels belongs to the first.
		nearest := func(v spmd.Value) spmd.Value { return b.Sub(b.Unary(spmd.Ceil, v), b.Float(1)) }
		return b.Times(b.fetch(s, b.tile(s, 0, nearest(x)), b.tile(s, 1, nearest(y))), scale)
	}
	return b.Times(b.between(s, 1, y, func(row texel) Color {
		return b.between(s, 0, x, func(column texel) Color { return b.fetch(s, column, row) })
	}), scale)
}

func (b Builder) bound(s Sampler, i int) spmd.Value {
	return b.Read(spmd.Float, b.Uniforms(), b.Int(s.Bounds+i))
}

// between interpolates the colours of the two texels whose centres are on either side of v.
func (b Builder) between(s Sampler, axis int, v spmd.Value, color func(texel) Color) Color {
	v = b.Sub(v, b.Float(0.5))
	first := b.Floor(v)
	weight := b.Sub(v, first)
	before, after := color(b.tile(s, axis, first)), color(b.tile(s, axis, b.Add(first, b.Float(1))))
	return mathlib.Zip(before, after, func(x, y spmd.Value) spmd.Value { return b.MulAdd(b.Sub(y, x), weight, x) })
}

// tile finds the texel for a whole number, which is a Float.
func (b Builder) tile(s Sampler, axis int, i spmd.Value) texel {
	size := b.bound(s, 2+axis)
	last := b.Sub(size, b.Float(1))
	inside := b.Bool(true)
	switch s.Tile[axis] {
	case TileRepeat:
		i = b.Mod(i, size)
	case TileMirror:
		i = b.Mod(i, b.Add(size, size))
		i = b.Min(i, b.Sub(b.Add(size, last), i))
	case TileDecal:
		inside = b.Binary(spmd.And, b.Less(b.Float(-1), i), b.Less(i, size))
	}
	return texel{b.Unary(spmd.FloatToInt, b.Min(b.Max(i, b.Float(0)), last)), inside}
}

// fetch returns the channels of a texel as whole numbers.
func (b Builder) fetch(s Sampler, column, row texel) Color {
	texels := b.Read(spmd.Pointer, b.field(spmd.Pointer, unsafe.Offsetof(Frame{}.Images)), b.Int(s.Image))
	index := b.Add(b.Mul(row.index, b.Unary(spmd.FloatToInt, b.bound(s, 2))), column.index)
	word := func(i spmd.Value) spmd.Value {
		return b.Select(b.Binary(spmd.And, column.inside, row.inside), b.Read(spmd.Int, texels, i), b.Int(0))
	}
	if !s.Deep {
		return b.unpackBytes(word(index))
	}
	index = b.Add(index, index)
	low, high := word(index), word(b.Add(index, b.Int(1)))
	return Color{b.Field(low, 0, 16), b.Field(low, 16, 16), b.Field(high, 0, 16), b.Field(high, 16, 16)}
}

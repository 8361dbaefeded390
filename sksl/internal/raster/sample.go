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
//
// The texels have a border of one on each side, which holds what the tile mode shows there, and are followed by one
// more row and texel. So the four texels around any point are in memory, at fixed distances from each other.
type Sampler struct {
	Image  int  // its place in the Frame's Images
	Bounds int  // where the Frame's Uniforms have its left, top, width and height, as floats
	Deep   bool // a texel is two words with 16 bits for each channel, not one word with 8. Both are premultiplied
	Linear bool
	Tile   [2]TileMode
}

// Sample returns the colour of an image at a point. The centre of a texel is half a unit from its corner.
func (b Builder) Sample(s Sampler, point []spmd.Value) Color {
	x, y := b.coordinate(s, 0, point[0]), b.coordinate(s, 1, point[1])
	stride := b.Add(b.Unary(spmd.FloatToInt, b.bound(s, 2)), b.Int(2))
	index := b.Add(b.Mul(b.Unary(spmd.FloatToInt, y), stride), b.Unary(spmd.FloatToInt, x))
	top := b.Read(spmd.Pointer, b.field(spmd.Pointer, unsafe.Offsetof(Frame{}.Images)), b.Int(s.Image))
	scale := b.Float(1.0 / 0xff)
	if s.Deep {
		scale = b.Float(1.0 / 0xffff)
		index, stride = b.Add(index, index), b.Add(stride, stride)
	}
	if !s.Linear {
		return b.Times(b.texel(s, top, index), scale)
	}
	across, down := b.Fract(x), b.Fract(y)
	upper := b.interpolate(b.neighbours(s, top, index), across)
	lower := b.interpolate(b.neighbours(s, b.words(top, stride), index), across)
	return b.Times(b.interpolate([2]Color{upper, lower}, down), scale)
}

func (b Builder) bound(s Sampler, i int) spmd.Value {
	return b.Read(spmd.Float, b.Uniforms(), b.Int(s.Bounds+i))
}

// coordinate returns a place along one axis, counted from the border. Its whole part is the texel, or the first of the
// two that are interpolated. It is in range even for a NaN.
func (b Builder) coordinate(s Sampler, axis int, v spmd.Value) spmd.Value {
	size := b.bound(s, 2+axis)
	v = b.Sub(v, b.bound(s, axis))
	switch s.Tile[axis] {
	case TileRepeat:
		v = b.Mod(v, size)
	case TileMirror:
		period := b.Add(size, size)
		v = b.Mod(v, period)
		v = b.Min(v, b.Sub(period, v))
	}
	if s.Linear {
		v = b.Add(v, b.Float(0.5))
	} else {
		// As in Skia, a point on the line between two texels belongs to the first.
		v = b.Unary(spmd.Ceil, v)
	}
	return b.Min(b.Max(v, b.Float(0)), b.Add(size, b.Float(1)))
}

func (b Builder) interpolate(ends [2]Color, weight spmd.Value) Color {
	return mathlib.Zip(ends[0], ends[1], func(x, y spmd.Value) spmd.Value { return b.MulAdd(b.Sub(y, x), weight, x) })
}

// texel returns the channels, as whole numbers, from a word's index on.
func (b Builder) texel(s Sampler, texels, index spmd.Value) Color {
	if !s.Deep {
		return b.unpackBytes(b.Read(spmd.Int, texels, index))
	}
	low, high := b.ReadPair(texels, index)
	return Color{b.Field(low, 0, 16), b.Field(low, 16, 16), b.Field(high, 0, 16), b.Field(high, 16, 16)}
}

// neighbours returns a texel and the one to its right.
func (b Builder) neighbours(s Sampler, texels, index spmd.Value) [2]Color {
	if s.Deep {
		return [2]Color{b.texel(s, texels, index), b.texel(s, b.words(texels, b.Int(2)), index)}
	}
	left, right := b.ReadPair(texels, index)
	return [2]Color{b.unpackBytes(left), b.unpackBytes(right)}
}

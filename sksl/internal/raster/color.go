package raster

import (
	"example.com/sz/sksl/internal/mathlib"
	"example.com/sz/sksl/internal/spmd"
)

// Transparent returns zeros.
func (b Builder) Transparent() Color {
	zero := b.Float(0)
	return Color{zero, zero, zero, zero}
}

// Premultiply multiplies the colour channels by alpha.
func (b Builder) Premultiply(c Color) Color { return append(b.Times(c[:3], c[3]), c[3]) }

// Unpremultiply divides the colour channels by alpha, and gives black where that is not positive.
func (b Builder) Unpremultiply(c Color) Color {
	const smallestNormal = 0x1p-126
	scale := b.Select(b.Less(b.Float(smallestNormal), c[3]), b.Div(b.Float(1), c[3]), b.Float(0))
	return append(b.Times(c[:3], scale), c[3])
}

// Clamp limits each channel to [0, 1].
func (b Builder) Clamp(c Color) Color { return mathlib.Each(c, b.Saturate) }

// ClampToAlpha makes a valid premultiplied colour.
func (b Builder) ClampToAlpha(c Color) Color {
	c = b.Clamp(c)
	return append(mathlib.Each(c[:3], func(channel spmd.Value) spmd.Value { return b.Min(channel, c[3]) }), c[3])
}

package raster

import (
	"example.com/sz/sksl/internal/mathlib"
	"example.com/sz/sksl/internal/spmd"
)

// This file has the modes of the W3C's "Compositing and Blending", and Skia's Plus and Modulate.

// BlendMode is an index in BlendModes.
type BlendMode uint8

// SrcOver is the mode of a blender that has not been set.
const SrcOver BlendMode = 3

type blendFunc func(b Builder, src, dst Color) Color

// BlendModes lists the modes in the order of Skia's SkBlendMode, by the names of its stages.
var BlendModes = [...]struct {
	Name  string
	blend blendFunc
}{
	{"clear", porterDuff(none, none)},
	{"src", porterDuff(whole, none)},
	{"dst", porterDuff(none, whole)},
	{"srcover", porterDuff(whole, outside)},
	{"dstover", porterDuff(outside, whole)},
	{"srcin", porterDuff(inside, none)},
	{"dstin", porterDuff(none, inside)},
	{"srcout", porterDuff(outside, none)},
	{"dstout", porterDuff(none, outside)},
	{"srcatop", porterDuff(inside, outside)},
	{"dstatop", porterDuff(outside, inside)},
	{"xor", porterDuff(outside, outside)},
	{"plus", func(b Builder, src, dst Color) Color { return b.Clamp(mathlib.Zip(src, dst, b.Add)) }},
	{"modulate", func(b Builder, src, dst Color) Color { return mathlib.Zip(src, dst, b.Mul) }},
	{"screen", func(b Builder, src, dst Color) Color { return mathlib.Zip(src, dst, b.screen) }},
	{"overlay", separable(func(b Builder, s, d spmd.Value) spmd.Value { return b.hardLight(d, s) })},
	{"darken", separable(Builder.Min)},
	{"lighten", separable(Builder.Max)},
	{"colordodge", separable(Builder.dodge)},
	{"colorburn", separable(Builder.burn)},
	{"hardlight", separable(Builder.hardLight)},
	{"softlight", separable(Builder.softLight)},
	{"difference", separable(func(b Builder, s, d spmd.Value) spmd.Value { return b.Abs(b.Sub(s, d)) })},
	{"exclusion", separable(func(b Builder, s, d spmd.Value) spmd.Value { return b.Sub(b.screen(s, d), b.Mul(s, d)) })},
	{"multiply", separable(Builder.Mul)},
	{"hue", mixing(func(b Builder, s, d Color) Color { return b.withLuminosity(b.withSaturation(s, d), d) })},
	{"saturation", mixing(func(b Builder, s, d Color) Color { return b.withLuminosity(b.withSaturation(d, s), d) })},
	{"color", mixing(Builder.withLuminosity)},
	{"luminosity", mixing(func(b Builder, s, d Color) Color { return b.withLuminosity(d, s) })},
}

// Blend puts one premultiplied colour on another.
func (b Builder) Blend(mode BlendMode, src, dst Color) Color {
	return BlendModes[mode].blend(b, src, dst)
}

// A share is how much of a colour a Porter-Duff operator keeps, given the other's alpha.
type share func(b Builder, otherAlpha spmd.Value) spmd.Value

func none(b Builder, _ spmd.Value) spmd.Value        { return b.Float(0) }
func whole(b Builder, _ spmd.Value) spmd.Value       { return b.Float(1) }
func inside(_ Builder, alpha spmd.Value) spmd.Value  { return alpha }
func outside(b Builder, alpha spmd.Value) spmd.Value { return b.Complement(alpha) }

func porterDuff(ofSrc, ofDst share) blendFunc {
	return func(b Builder, src, dst Color) Color {
		shares := []spmd.Value{ofSrc(b, dst[3]), ofDst(b, src[3])}
		return mathlib.Zip(src, dst, func(s, d spmd.Value) spmd.Value { return b.Dot([]spmd.Value{s, d}, shares) })
	}
}

// mixing makes a mode in which each colour shows where it is alone, and mix gives the colour where they overlap. mix
// takes and gives three channels that are not premultiplied.
func mixing(mix blendFunc) blendFunc {
	return func(b Builder, src, dst Color) Color {
		overlap := append(mix(b, b.straight(src), b.straight(dst)), b.Float(1))
		alone := porterDuff(outside, outside)(b, src, dst)
		return mathlib.Zip(alone, b.Times(overlap, b.Mul(src[3], dst[3])), b.Add)
	}
}

// straight divides by alpha, where Unpremultiply multiplies, so that a full channel is exactly 1.
func (b Builder) straight(c Color) Color {
	return mathlib.Each(c[:3], func(channel spmd.Value) spmd.Value { return b.ratio(channel, c[3]) })
}

// ratio is zero unless y is positive.
func (b Builder) ratio(x, y spmd.Value) spmd.Value {
	return b.Select(b.Less(b.Float(0), y), b.Div(x, y), b.Float(0))
}

func separable(mix func(b Builder, s, d spmd.Value) spmd.Value) blendFunc {
	return mixing(func(b Builder, src, dst Color) Color {
		return mathlib.Zip(src, dst, func(s, d spmd.Value) spmd.Value { return mix(b, s, d) })
	})
}

func (b Builder) screen(s, d spmd.Value) spmd.Value { return b.Sub(b.Add(s, d), b.Mul(s, d)) }

func (b Builder) hardLight(s, d spmd.Value) spmd.Value {
	twice := b.Add(s, s)
	return b.Select(b.Less(b.Float(0.5), s), b.screen(b.Sub(twice, b.Float(1)), d), b.Mul(twice, d))
}

func (b Builder) dodge(s, d spmd.Value) spmd.Value {
	return b.Saturate(b.Div(d, b.Abs(b.Complement(s))))
}

func (b Builder) burn(s, d spmd.Value) spmd.Value {
	return b.Complement(b.Saturate(b.Div(b.Complement(d), s)))
}

func (b Builder) softLight(s, d spmd.Value) spmd.Value {
	cubic := b.Mul(b.Add(b.Mul(b.Sub(b.Scale(d, 16), b.Float(12)), d), b.Float(4)), d)
	lighter := b.Select(b.Less(b.Float(0.25), d), b.Sqrt(d), cubic)
	change := b.Select(b.Less(b.Float(0.5), s), b.Sub(lighter, d), b.Mul(d, b.Complement(d)))
	return b.Add(d, b.Mul(b.Sub(b.Add(s, s), b.Float(1)), change))
}

func (b Builder) extremes(c Color) (least, most spmd.Value) {
	return b.Min(b.Min(c[0], c[1]), c[2]), b.Max(b.Max(c[0], c[1]), c[2])
}

func (b Builder) luminosity(c Color) spmd.Value {
	return b.Dot(c, Color{b.Float(0.3), b.Float(0.59), b.Float(0.11)})
}

// withSaturation gives c the saturation of model.
func (b Builder) withSaturation(c, model Color) Color {
	least, most := b.extremes(c)
	modelLeast, modelMost := b.extremes(model)
	scale := b.ratio(b.Sub(modelMost, modelLeast), b.Sub(most, least))
	return mathlib.Each(c, func(channel spmd.Value) spmd.Value { return b.Mul(b.Sub(channel, least), scale) })
}

// withLuminosity gives c the luminosity of model, and moves it towards grey as far as it must to stay in range.
func (b Builder) withLuminosity(c, model Color) Color {
	grey, own := b.luminosity(model), b.luminosity(c)
	tint := mathlib.Each(c, func(channel spmd.Value) spmd.Value { return b.Sub(channel, own) })
	least, most := b.extremes(tint)
	scale := b.Min(b.Div(grey, b.Abs(least)), b.Min(b.Div(b.Complement(grey), b.Abs(most)), b.Float(1)))
	return mathlib.Each(tint, func(channel spmd.Value) spmd.Value { return b.Add(grey, b.Mul(channel, scale)) })
}

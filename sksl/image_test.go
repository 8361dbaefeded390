package sksl_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"example.com/sz/sksl"
)

func TestSampling(t *testing.T) {
	// The picture is one row, from x = 10, and a column, from y = 10, whose greys are 1, 2 and 4.
	row := &image.Gray{Pix: []byte{1, 2, 4}, Stride: 3, Rect: image.Rect(10, 0, 13, 1)}
	column := &image.Gray16{Pix: []byte{1, 1, 2, 2, 4, 4}, Stride: 2, Rect: image.Rect(0, 10, 1, 13)}
	sampler := compile(t, `
		uniform shader picture;
		uniform float2 axis, start;
		half4 main(float2 p) { return 255 * picture.eval(start + axis * floor(p.x)); }`)
	for _, c := range []struct {
		tile   sksl.TileMode
		linear bool
		start  float64
		want   []float32
	}{
		{sksl.TileClamp, false, 7.5, []float32{1, 1, 1, 1, 2, 4, 4, 4, 4}},
		{sksl.TileClamp, false, 10, []float32{1, 1, 2, 4, 4}},
		{sksl.TileRepeat, false, 7.5, []float32{1, 2, 4, 1, 2, 4, 1, 2, 4}},
		{sksl.TileMirror, false, 6.5, []float32{4, 4, 2, 1, 1, 2, 4, 4, 2, 1, 1}},
		{sksl.TileDecal, false, 8.5, []float32{0, 0, 1, 2, 4, 0, 0}},
		{sksl.TileClamp, true, 8.75, []float32{1, 1, 1.25, 2.5, 4, 4}},
		{sksl.TileRepeat, true, 10, []float32{2.5, 1.5, 3, 2.5}},
		{sksl.TileMirror, true, 10, []float32{1, 1.5, 3, 4, 3}},
		{sksl.TileDecal, true, 9, []float32{0, 0.5, 1.5, 3, 2, 0}},
		{sksl.TileRepeat, false, math.NaN(), []float32{1}},
		{sksl.TileClamp, false, math.Inf(1), []float32{4}},
		{sksl.TileClamp, true, -1e30, []float32{1}},
	} {
		for axis, picture := range []image.Image{row, column} {
			sampling := sksl.Sampling{Linear: c.linear, TileX: c.tile}
			if axis == 1 {
				sampling = sksl.Sampling{Linear: c.linear, TileY: c.tile}
			}
			start := []float64{0.5, 0.5}
			start[axis] = c.start
			check(t, sampler.SetUniform("start", start))
			check(t, sampler.SetUniform("axis", 1-axis, axis))
			check(t, sampler.SetChild("picture", sksl.NewImage(picture, sampling)))
			for _, lanes := range laneCounts {
				for x, got := range colors(t, len(c.want), lanes, sampler) {
					if !isNear(sksl.Color{G: got.G}, sksl.Color{G: c.want[x]}, 1e-4) {
						t.Errorf("%+v from %v, %d lanes: step %d is %v, want %v",
							sampling, start, lanes, x, got.G, c.want[x])
					}
				}
			}
		}
	}
}

func TestImageIsPremultiplied(t *testing.T) {
	translucent := color.NRGBA{255, 102, 0, 51}
	picture := image.NewNRGBA(image.Rect(0, 0, 1, 1))
	picture.Set(0, 0, translucent)
	for img, want := range map[image.Image]sksl.Color{
		picture:                       {0.2, 0.08, 0, 0.2},
		image.NewUniform(translucent): {0.2, 0.08, 0, 0.2},
		&image.RGBA{}:                 {},
	} {
		if got := colors(t, 3, 0, sksl.NewImage(img, sksl.Sampling{}))[2]; !isNear(got, want, 1e-4) {
			t.Errorf("%T: got %v, want %v", img, got, want)
		}
	}
}

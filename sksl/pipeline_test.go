package sksl_test

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/sz/sksl"
)

// plainImage hides all but the methods of draw.Image.
type plainImage struct{ draw.Image }

// Each pixel must be read, changed and written once, and none outside the bounds.
func TestDrawCoversTheBounds(t *testing.T) {
	stage := stageOf(t, compile(t, `
		void f(int x, int y, inout half4 c) { c.rg = half2(int2(x, y) & 255) / 255; c.b += 1.0 / 255; }`), "f")
	background := color.RGBA{B: 100, A: 255}
	for _, lanes := range laneCounts {
		p := sksl.NewPipeline(sksl.Load, stage)
		p.Lanes, p.Threads = lanes, 3
		for _, size := range []image.Point{{0, 3}, {1, 1}, {3, 2}, {8, 1}, {9, 70}, {31, 5}, {200001, 1}} {
			bounds := image.Rectangle{Max: size}.Add(image.Pt(-5, 300))
			outer := bounds.Inset(-1)
			rgba := image.NewRGBA(outer)
			parts := map[draw.Image]image.Image{rgba: rgba.SubImage(bounds)}
			if size.X < 100 {
				nrgba, deep := image.NewNRGBA(outer), image.NewRGBA64(outer)
				parts[nrgba] = nrgba.SubImage(bounds)
				parts[deep] = plainImage{deep.SubImage(bounds).(draw.Image)}
			}
			for whole, part := range parts {
				draw.Draw(whole, outer, image.NewUniform(background), image.Point{}, draw.Src)
				check(t, p.Draw(t.Context(), part.(draw.Image)))
				for i := range outer.Dx() * outer.Dy() {
					at := outer.Min.Add(image.Pt(i%outer.Dx(), i/outer.Dx()))
					want := background
					if at.In(bounds) {
						want = color.RGBA{uint8(at.X), uint8(at.Y), 101, 255}
					}
					if got := color.RGBAModel.Convert(whole.At(at.X, at.Y)); got != want {
						t.Fatalf("%d lanes, %T of %v: %v is %v, want %v", lanes, whole, size, at, got, want)
					}
				}
			}
		}
		check(t, p.Close())
	}
}

// The spare lanes at the end of a row must not run the shader where it never ends.
func TestSpareLanesStayInTheImage(t *testing.T) {
	effect := compile(t, "half4 main(float2 p) { while (p.x > 3) {} return half4(1); }")
	if got := colors(t, 3, 8, effect); got[2].A != 1 {
		t.Errorf("got %v", got)
	}
}

func TestStoreConverts(t *testing.T) {
	bounds := image.Rect(0, 0, 1, 1)
	translucent, wild := fill(sksl.Color{0.1, 0.2, 0.4, 0.4}), fill(sksl.Color{-1, 0.5, 7, 2})
	for _, c := range []struct {
		dst   draw.Image
		stage sksl.Stage
		want  color.Color
	}{
		{image.NewRGBA(bounds), translucent, color.RGBA{26, 51, 102, 102}},
		{image.NewNRGBA(bounds), translucent, color.NRGBA{64, 128, 255, 102}},
		{image.NewRGBA64(bounds), translucent, color.RGBA64{6554, 13107, 26214, 26214}},
		{image.NewAlpha(bounds), translucent, color.Alpha{102}},
		{image.NewRGBA(bounds), wild, color.RGBA{0, 128, 255, 255}},
		{image.NewRGBA64(bounds), wild, color.RGBA64{0, 32768, 65535, 65535}},
		{image.NewNRGBA(bounds), fill(sksl.Color{R: 1}), color.NRGBA{}},
	} {
		paint(t, c.dst, 0, c.stage)
		paint(t, c.dst, 0, sksl.Load)
		if got := c.dst.At(0, 0); got != c.want {
			t.Errorf("got %#v, want %#v", got, c.want)
		}
	}
}

func TestBuiltinStages(t *testing.T) {
	for stage, want := range map[sksl.Builtin]sksl.Color{
		sksl.Load:          {},
		sksl.Store:         {-1, 0.75, 2, 0.5},
		sksl.Premultiply:   {-0.5, 0.375, 1, 0.5},
		sksl.Unpremultiply: {-2, 1.5, 4, 0.5},
		sksl.Clamp:         {0, 0.75, 1, 0.5},
		sksl.ClampToAlpha:  {0, 0.5, 0.5, 0.5},
		sksl.SwapRedBlue:   {2, 0.75, -1, 0.5},
	} {
		if got := colors(t, 1, 0, fill(sksl.Color{-1, 0.75, 2, 0.5}), stage)[0]; got != want {
			t.Errorf("%v: got %v, want %v", stage, got, want)
		}
	}
}

func TestChildren(t *testing.T) {
	parent := compile(t, `
		uniform shader a, b;
		uniform colorFilter tint;
		uniform blender mixer;
		half4 main(float2 p) { return p.x > 1 ? mixer.eval(a.eval(p * 2), tint.eval(b.eval(p))) : a.eval(p); }`)
	child := compile(t, "uniform half g; int n; half4 main(float2 p) { return half4(p.x, g, ++n, 0.5); }")
	other := child.Clone()
	check(t, child.SetUniform("g", 1))
	check(t, other.SetUniform("g", 10))

	for _, step := range []struct {
		name  string
		child sksl.Stage
		want  sksl.Color
	}{
		{"b", nil, sksl.Color{}},
		{"a", child, sksl.Color{3, 1, 1, 0.5}},
		{"b", child, sksl.Color{3.75, 1.5, 1.5, 0.75}},
		{"b", other, sksl.Color{3.75, 6, 1.5, 0.75}},
		{"mixer", sksl.BlendModulate, sksl.Color{4.5, 10, 1, 0.25}},
		{"tint", compile(t, "half4 main(half4 c) { return c.grba; }"), sksl.Color{30, 1.5, 1, 0.25}},
		{"mixer", compile(t, "half4 main(half4 s, half4 d) { return s - d; }"), sksl.Color{-7, -0.5, 0, 0}},
	} {
		check(t, parent.SetChild(step.name, step.child))
		for _, lanes := range laneCounts {
			if got := colors(t, 2, lanes, parent)[1]; got != step.want {
				t.Errorf("after setting %s, %d lanes: got %v, want %v", step.name, lanes, got, step.want)
			}
		}
	}
}

// Thirty effects that each sample the next twice would inline to 2^30 copies.
func TestNestedChildrenStaySmall(t *testing.T) {
	effect := compile(t, "half4 main(float2 p) { return half4(p, sk_FragCoord.xw); }")
	step := compile(t, `
		uniform shader next;
		half4 main(float2 p) { return p.x < 10 ? next.eval(p + float2(1, 0)) : next.eval(p + float2(0, 1)); }`)
	for range 30 {
		parent := step.Clone()
		check(t, parent.SetChild("next", effect))
		effect = parent
	}
	for x, got := range colors(t, 9, 0, effect) {
		if want := (sksl.Color{10.5, 20.5 + float32(x), 0.5 + float32(x), 1}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// One pipeline must notice each change, also while other draws are running.
func TestRedraw(t *testing.T) {
	effect := compile(t, `
		uniform half r;
		uniform shader s;
		half4 main(float2 p) { return s.eval(p) + half4(r, 0, 0, 0); }`)
	p := sksl.NewPipeline(effect)
	defer p.Close()
	for i := range uint8(4) {
		check(t, effect.SetUniform("r", float64(i)/255))
		var picture draw.Image = image.NewRGBA(image.Rect(0, 0, 1+int(i), 1))
		if i == 2 {
			picture = image.NewRGBA64(picture.Bounds())
		}
		picture.Set(int(i), 0, color.RGBA{G: i, A: 255})
		check(t, effect.SetChild("s", sksl.NewImage(picture, sksl.Sampling{})))
		var draws sync.WaitGroup
		for range 3 {
			draws.Go(func() {
				dst := image.NewRGBA(image.Rect(0, 0, 9, 9))
				if err := p.Draw(t.Context(), dst); err != nil || dst.RGBAAt(8, 8) != (color.RGBA{i, i, 0, 255}) {
					t.Errorf("draw %d gave %v and %v", i, dst.At(8, 8), err)
				}
			})
		}
		draws.Wait()
	}
}

func TestAppendInSkSL(t *testing.T) {
	var calls atomic.Int32
	count := sksl.Callback(func(int, int, *sksl.Color) { calls.Add(1) })
	effect := compile(t, `
		uniform half step;
		uniform colorFilter unset, swap;
		half4 main(float2 p) { return half4(0, 0, 1, 0.5); }
		void redden(int x, int y, inout half4 color) { color.r += step; }
		void repeat(SkRasterPipeline p, int n) { for (int i = 0; i < n; i++) { append(p, redden); append(p, count); } }
		void build(SkRasterPipeline unused, SkRasterPipeline p, int n) {
			append(p, main);
			repeat(p, n);
			append(p, premul);
			append(p, unset);
			append(p, swap);
			append(p, srcover);
		}`, sksl.WithStage("count", count))
	var unused, p sksl.Pipeline
	defer p.Close()
	check(t, effect.SetChild("swap", compile(t, "half4 main(half4 c) { return c.bgra; }")))
	check(t, effect.Call(t.Context(), "build", nil, &unused, &p, 3))
	check(t, effect.SetUniform("step", 0.2))
	dst := image.NewRGBA(image.Rect(0, 0, 5, 2))
	dst.Set(4, 1, color.RGBA{G: 200, A: 255})
	check(t, p.Draw(t.Context(), dst))
	if got := dst.RGBAAt(4, 1); got != (color.RGBA{128, 100, 77, 255}) || calls.Load() != 30 {
		t.Errorf("got %v after %d calls", got, calls.Load())
	}
}

func TestPrintGoesRowByRow(t *testing.T) {
	effect := compile(t, "void f(int x, int y, inout half4 c) { if (x % 9 == 1) { print(x); print(y); } }")
	var output strings.Builder
	effect.SetOutput(&output)
	paint(t, image.NewRGBA(image.Rect(0, 0, 11, 2)), 0, stageOf(t, effect, "f"))
	if got := strings.Fields(output.String()); !slices.Equal(got, strings.Fields("1 0 10 0 1 1 10 1")) {
		t.Errorf("got %v", got)
	}
}

func TestCancelDraw(t *testing.T) {
	effect := compile(t, "half4 main(float2 p) { while (p.x > 5) { do {} while (p.y > 0); } return half4(1); }")
	for _, lanes := range laneCounts {
		p := sksl.NewPipeline(effect)
		p.Lanes = lanes
		if err := p.Draw(soon(t), image.NewRGBA(image.Rect(0, 0, 64, 64))); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%d lanes: got %v", lanes, err)
		}
		check(t, p.Draw(t.Context(), image.NewRGBA(image.Rect(0, 0, 2, 2))))
		check(t, p.Close())
	}
}

func TestCallbackPanicsInTheCaller(t *testing.T) {
	p := sksl.NewPipeline(sksl.Callback(func(int, int, *sksl.Color) { panic("oops") }))
	p.Threads = 4
	defer p.Close()
	defer func() {
		if got := recover(); got != "oops" {
			t.Errorf("got %v", got)
		}
	}()
	t.Error(p.Draw(t.Context(), image.NewRGBA(image.Rect(0, 0, 64, 64))))
}

func TestCloseDuringDraw(t *testing.T) {
	p := new(sksl.Pipeline)
	p.Append(sksl.Callback(func(_, _ int, c *sksl.Color) {
		c.A = 1
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	}))
	dst := image.NewRGBA(image.Rect(0, 0, 9, 9))
	check(t, p.Draw(t.Context(), dst))
	if err := p.Draw(t.Context(), dst); !errors.Is(err, sksl.ErrClosed) || !dst.Opaque() {
		t.Errorf("got %v", err)
	}
}

func TestMisuseOfAPipeline(t *testing.T) {
	dst := image.NewRGBA(image.Rect(0, 0, 4, 4))
	with := func(stage sksl.Stage) error { return sksl.NewPipeline(stage).Draw(t.Context(), dst) }
	into := func(dst draw.Image) error { return sksl.NewPipeline().Draw(t.Context(), dst) }
	loop := compile(t, "uniform shader s; half4 main(float2 p) { return s.eval(p); }")
	check(t, loop.SetChild("s", loop))
	for text, err := range map[string]error{
		"a stage is nil":              with((*sksl.Effect)(nil)),
		"sksl: the image is nil":      with(sksl.NewImage((*image.RGBA)(nil), sksl.Sampling{})),
		"a callback is nil":           with(sksl.Callback(nil)),
		"the image is nil":            with(sksl.NewImage(nil, sksl.Sampling{})),
		"unknown tile mode":           with(sksl.NewImage(dst, sksl.Sampling{TileY: 9})),
		"is too large":                with(sksl.NewImage(image.Rect(0, 0, 1<<20, 1<<20), sksl.Sampling{})),
		"unknown stage BlendMode(99)": with(sksl.BlendMode(99)),
		"without a main":              with(compile(t, "void f() {}")),
		"among its own children":      with(loop),
		"lanes, not 3":                (&sksl.Pipeline{Lanes: 3}).Draw(t.Context(), dst),
		"-1 threads":                  (&sksl.Pipeline{Threads: -1}).Draw(t.Context(), dst),
		"the destination is nil":      into((*image.RGBA)(nil)),
		"do not cover its bounds":     into(&image.RGBA{Pix: dst.Pix[:63], Stride: 16, Rect: dst.Rect}),
		"too far from the origin":     into(image.NewRGBA(dst.Rect.Add(image.Pt(1<<31, 0)))),
	} {
		wantError(t, err, text)
	}
}

// What is the same for all pixels stays scalar, and the scalar form has no vectors at all.
func TestUniformWorkStaysScalar(t *testing.T) {
	p := sksl.NewPipeline(compile(t, `
		uniform float time;
		half4 main(float2 p) {
			for (int i = 0; i < 9; i++) { if (p.x > 50) break; p.x *= sqrt(time + float(i)); }
			return half4(p.x);
		}`))
	p.Lanes = 8
	vector, err := p.IR()
	check(t, err)
	p.Lanes = 1
	scalar, err := p.IR()
	check(t, err)
	if !strings.Contains(vector, "fmul <8 x float>") || !strings.Contains(vector, "llvm.sqrt.f32") {
		t.Errorf("the vector form is\n%s", vector)
	}
	if strings.Contains(scalar, " x float>") {
		t.Errorf("the scalar form is\n%s", scalar)
	}
}

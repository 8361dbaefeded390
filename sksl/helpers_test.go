package sksl_test

import (
	"image"
	"image/draw"
	"strings"
	"testing"

	"example.com/sz/sksl"
)

// laneCounts has the scalar form first.
var laneCounts = []int{1, 4, 8}

func compile(t testing.TB, source string, options ...sksl.Option) *sksl.Effect {
	t.Helper()
	effect, err := sksl.Compile("test.sksl", source, options...)
	check(t, err)
	t.Cleanup(func() { check(t, effect.Close()) })
	return effect
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func stageOf(t testing.TB, effect *sksl.Effect, function string) sksl.Stage {
	t.Helper()
	stage, err := effect.Stage(function)
	check(t, err)
	return stage
}

func paint(t testing.TB, dst draw.Image, lanes int, stages ...sksl.Stage) {
	t.Helper()
	p := sksl.NewPipeline(stages...)
	p.Lanes = lanes
	check(t, p.Draw(t.Context(), dst))
	check(t, p.Close())
}

// colors returns what the stages give for one row of pixels, without clamping or rounding.
func colors(t testing.TB, width, lanes int, stages ...sksl.Stage) []sksl.Color {
	t.Helper()
	row := make([]sksl.Color, width)
	capture := sksl.Callback(func(x, _ int, c *sksl.Color) { row[x] = *c })
	paint(t, image.NewRGBA(image.Rect(0, 0, width, 1)), lanes, append(stages, capture)...)
	return row
}

func fill(c sksl.Color) sksl.Callback { return func(_, _ int, out *sksl.Color) { *out = c } }

func isNear(a, b sksl.Color, tolerance float32) bool {
	near := func(x, y float32) bool { return x-y <= tolerance && y-x <= tolerance }
	return near(a.R, b.R) && near(a.G, b.G) && near(a.B, b.B) && near(a.A, b.A)
}

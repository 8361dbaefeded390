package main

import (
	"image"
	"image/color"
	"image/gif"
	"os"
	"slices"
	"testing"

	"example.com/sz/internal/testutil/cmdtest"
)

func TestScripts(t *testing.T) { cmdtest.RunScripts(t, "./cmd/szsl") }

func renderGIF(t *testing.T, text string, flags ...string) *gif.GIF {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a.sksl", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := run(t.Context(), append(flags, "-o", "a.gif", "a.sksl")); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open("a.gif")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	animation, err := gif.DecodeAll(file)
	if err != nil {
		t.Fatal(err)
	}
	return animation
}

func TestFramesFollowTheClock(t *testing.T) {
	animation := renderGIF(t,
		"uniform float t; half4 main(float2 p) { return p.x < 1 ? half4(t * 30 / 255, 0, 1, 1) : half4(0); }",
		"-size", "2x1", "-frames", "3", "-fps", "30", "-time", "2", "-clock", "t")
	if want := []int{3, 4, 3}; !slices.Equal(animation.Delay, want) {
		t.Fatalf("the delays are %v, want %v", animation.Delay, want)
	}
	for i, frame := range animation.Image {
		got := [2]color.Color{frame.At(0, 0), frame.At(1, 0)}
		if want := [2]color.Color{color.RGBA{uint8(60 + i), 0, 255, 255}, color.RGBA{}}; got != want {
			t.Errorf("frame %d is %v, want %v", i, got, want)
		}
	}
}

func TestManyColorsStayClose(t *testing.T) {
	const side = 64
	frame := renderGIF(t, "half4 main(float2 p) { return half4(floor(p) * 4 / 255, 0, 1); }",
		"-size", "64x64", "-frames", "1").Image[0]
	for i := range side * side {
		at := image.Pt(i%side, i/side)
		got := frame.At(at.X, at.Y).(color.RGBA)
		if dx, dy := int(got.R)-4*at.X, int(got.G)-4*at.Y; max(dx, -dx, dy, -dy) > 24 {
			t.Fatalf("the pixel at %v is %v", at, got)
		}
	}
}

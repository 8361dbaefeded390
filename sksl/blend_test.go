package sksl_test

import (
	"encoding/hex"
	"image"
	"os"
	"strings"
	"testing"

	"example.com/sz/sksl"
)

func TestBlendModes(t *testing.T) {
	text, err := os.ReadFile("testdata/blend.txt")
	check(t, err)
	rows := map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, pixels, _ := strings.Cut(line, " ")
		rows[name] = strings.Join(strings.Fields(pixels), "")
	}
	picture := func(name string) *image.RGBA {
		pix, err := hex.DecodeString(rows[name])
		if err != nil || len(pix) == 0 {
			t.Fatalf("no pixels for %s: %v", name, err)
		}
		return &image.RGBA{Pix: pix, Stride: len(pix), Rect: image.Rect(0, 0, len(pix)/4, 1)}
	}

	sources := sksl.NewImage(picture("sources"), sksl.Sampling{})
	for mode := sksl.BlendClear; mode <= sksl.BlendLuminosity; mode++ {
		for _, lanes := range laneCounts {
			got, want := picture("destinations"), picture(mode.String())
			paint(t, got, lanes, sources, mode)
			for i := range want.Pix {
				if difference := int(got.Pix[i]) - int(want.Pix[i]); difference < -1 || difference > 1 {
					t.Errorf("%v, %d lanes: pixel %d is %v, want %v", mode, lanes, i/4, got.At(i/4, 0), want.At(i/4, 0))
					break
				}
			}
		}
	}
}

package scene

import (
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"strings"

	"example.com/sz/sksl"
)

// Examples returns the shaders of examples/shaders, from the simplest, at a size and a time.
func Examples(width, height int, seconds float64) ([]Scene, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	var scenes []Scene
	for _, name := range []string{"gradient", "plasma", "ripple", "clouds", "julia", "raymarch"} {
		text, err := os.ReadFile(filepath.Join(root, "examples/shaders", name+".sksl"))
		if err != nil {
			return nil, err
		}
		node := Node{
			Source:   string(text),
			Uniforms: map[string][]float64{"iResolution": {float64(width), float64(height)}, "iTime": {seconds}},
		}
		if strings.Contains(node.Source, "uniform shader") {
			node.Children = []Node{{Image: Waves(width, height), Sampling: sksl.Sampling{Linear: true}}}
		}
		scenes = append(scenes, Scene{Name: name, Width: width, Height: height, Root: node})
	}
	return scenes, nil
}

// Waves returns an opaque picture in which each channel varies in its own way.
func Waves(width, height int) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	wave := func(phase int) uint8 { return uint8(128 + 127*math.Sin(float64(phase)/8)) }
	for y := range height {
		for x := range width {
			picture.SetRGBA(x, y, color.RGBA{wave(x), wave(2*y + 9), wave(x - y), 0xff})
		}
	}
	return picture
}

// Package shaders holds package sksl to Skia, which CanvasKit runs under node. See docs/internals/shader-proofs.md.
package shaders

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sz/proof/shaders/internal/random"
	"example.com/sz/proof/shaders/internal/scene"
	"example.com/sz/sksl"
)

var (
	first = flag.Uint64("seed", 1, "the seed of the first random shader")
	count = flag.Int("shaders", 30, "how many random shaders to draw")
	keep  = flag.String("keep", "", "write the random shaders that fail to this `directory`")
)

// check wants Skia's pixels from each form of the code, and the same from all of them.
func check(t *testing.T, s scene.Scene, skia scene.Result) {
	t.Helper()
	if skia.Error != "" {
		t.Fatalf("Skia refuses it: %s", skia.Error)
	}
	scalar, err := s.Draw(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Compare(scalar, skia.Pixels, scene.Tolerance); err != nil {
		t.Errorf("against Skia: %v", err)
	}
	for _, lanes := range []int{4, 8} {
		vector, err := s.Draw(t.Context(), lanes)
		if err == nil {
			err = s.Compare(vector, scalar, 0)
		}
		if err != nil {
			t.Errorf("%d lanes against one: %v", lanes, err)
		}
	}
}

func drawWithSkia(t *testing.T, scenes []scene.Scene) []scene.Result {
	t.Helper()
	results, err := scene.DrawWithSkia(scenes)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func checkAll(t *testing.T, scenes []scene.Scene) {
	for i, result := range drawWithSkia(t, scenes) {
		t.Run(scenes[i].Name, func(t *testing.T) { check(t, scenes[i], result) })
	}
}

func TestExamples(t *testing.T) {
	for _, seconds := range []float64{0, 1.5} {
		scenes, err := scene.Examples(101, 67, seconds)
		if err != nil {
			t.Fatal(err)
		}
		checkAll(t, scenes)
	}
}

// speckles returns a small picture of random premultiplied colours.
func speckles(seed uint64) *image.RGBA {
	r := rand.New(rand.NewPCG(seed, 0))
	picture := image.NewRGBA(image.Rect(0, 0, 7, 5))
	for i := 0; i < len(picture.Pix); i += 4 {
		alpha := r.IntN(256)
		channel := func() byte { return byte(r.IntN(alpha + 1)) }
		copy(picture.Pix[i:], []byte{channel(), channel(), channel(), byte(alpha)})
	}
	return picture
}

// TestDetails has sampling, children, a blender, and what Skia rewrites before it runs a shader.
func TestDetails(t *testing.T) {
	const child = "uniform shader c; "
	var scenes []scene.Scene
	add := func(name string, root scene.Node) {
		scenes = append(scenes, scene.Scene{Name: name, Width: 37, Height: 29, Root: root})
	}
	for _, tile := range []sksl.TileMode{sksl.TileClamp, sksl.TileRepeat, sksl.TileMirror, sksl.TileDecal} {
		for _, linear := range []bool{false, true} {
			picture := scene.Node{Image: speckles(1), Sampling: sksl.Sampling{Linear: linear, TileX: tile, TileY: tile}}
			add(fmt.Sprintf("tile=%d,linear=%t", tile, linear), scene.Node{
				Source:   child + "half4 main(float2 p) { return c.eval(p * 0.75 - 9.0625); }",
				Children: []scene.Node{picture},
			})
		}
	}
	picture := scene.Node{Image: speckles(2)}
	add("between texels", scene.Node{
		Source:   child + "half4 main(float2 p) { return c.eval(floor(p) - 1); }",
		Children: []scene.Node{picture},
	})
	add("nested", scene.Node{
		Source: child + "half4 main(float2 p) { return p.x < p.y ? c.eval(p.yx / 4) : c.eval(p / 8).bgra / 2; }",
		Children: []scene.Node{{
			Source:   child + "uniform half k; half4 main(float2 p) { return k * c.eval(p) + half4(0, 0, 0, 0.25); }",
			Uniforms: map[string][]float64{"k": {1.5}},
			Children: []scene.Node{picture},
		}},
	})
	add("division", scene.Node{Source: "half4 main(float2 p) { p = floor(p) * 41; return fract(p / 41).xy01; }"})
	add("out of range", scene.Node{Source: "half4 main(float2 p) { return half4(p / 16 - 0.5, 0.5, p.x / 20); }"})
	add("blender", scene.Node{
		Source:  "half4 main(half4 src, half4 dst) { return src.gbra * (1 - dst.a) + dst * 0.75; }",
		Blender: true,
	})
	blender := &scenes[len(scenes)-1]
	blender.Input, blender.Destination = &picture, &scene.Node{Image: speckles(3)}
	checkAll(t, scenes)
}

// TestColorFilters has the filters of testdata, each on a picture and on colours beyond [0, 1].
func TestColorFilters(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.rtcf")
	if paths == nil {
		t.Fatal("there are no filters")
	}
	inputs := map[string]*scene.Node{
		"picture": {Image: speckles(4), Sampling: sksl.Sampling{TileX: sksl.TileRepeat, TileY: sksl.TileDecal}},
		"wide":    {Source: "half4 main(float2 p) { return half4(p / 8 - 0.25, 1.5 - p.x / 16, p.y / 8); }"},
	}
	uniforms := map[string][]float64{
		"weights": {0.4, 0.3, 0.2, 0, 0.7, 0.6, 0.5, 0, 0.2, 0.1, 0.1, 0, 0, 0, 0.1, 0.9},
		"offset":  {0.1, 0, -0.1, 0.05},
		"levels":  {4},
		"stops":   {0, 0, 0.5, 1, 0.25, 0, 1, 1, 0.75},
	}
	var scenes []scene.Scene
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		root := scene.Node{Source: string(text), Uniforms: uniforms}
		if strings.Contains(root.Source, "uniform shader") {
			root.Children = []scene.Node{{Image: scene.Waves(16, 16), Sampling: sksl.Sampling{Linear: true}}}
		}
		for name, input := range inputs {
			s := scene.Scene{Name: path + "/" + name, Width: 19, Height: 9, Root: root, Input: input}
			scenes = append(scenes, s)
		}
	}
	checkAll(t, scenes)
}

func randomScene(seed uint64, es2 bool) scene.Scene {
	return scene.Scene{Name: fmt.Sprint(seed), Width: 13, Height: 7, Root: scene.Node{
		Source:   random.Shader(seed, es2),
		Uniforms: random.Uniforms(),
		Children: []scene.Node{{Image: speckles(seed)}},
	}}
}

func TestRandom(t *testing.T) {
	const batch = 250
	for done := 0; done < *count; done += batch {
		var twins []scene.Scene
		for i := range min(batch, *count-done) {
			twins = append(twins, randomScene(*first+uint64(done+i), true))
		}
		for i, result := range drawWithSkia(t, twins) {
			s := randomScene(*first+uint64(done+i), false)
			if passed := t.Run(s.Name, func(t *testing.T) { check(t, s, result) }); !passed && *keep != "" {
				path := filepath.Join(*keep, s.Name)
				err := errors.Join(os.WriteFile(path+".sksl", []byte(s.Root.Source), 0o666),
					os.WriteFile(path+"-es2.sksl", []byte(twins[i].Root.Source), 0o666))
				if err != nil {
					t.Error(err)
				}
			}
		}
	}
}

// Skiatests runs Skia's own tests of SkSL, from a copy of Skia's sources that the user has.
// See docs/internals/shader-proofs.md.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/sz/proof/shaders/internal/scene"
	"example.com/sz/sksl"
)

// wanted is the share of those that Skia accepts which must be right.
const wanted = 0.98

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: skiatests SKIA")
		os.Exit(2)
	}
	if err := errors.Join(drawAll(os.Args[1]), refuseAll(os.Args[1])); err != nil {
		fmt.Fprintln(os.Stderr, "skiatests:", err)
		os.Exit(1)
	}
}

func sequence(n int, step float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i+1) * step
	}
	return values
}

// uniforms has the values that the tests expect.
var uniforms = map[string][]float64{
	"colorBlack": {0, 0, 0, 1}, "colorRed": {1, 0, 0, 1}, "colorGreen": {0, 1, 0, 1}, "colorBlue": {0, 0, 1, 1},
	"colorWhite": {1, 1, 1, 1}, "testInputs": {-1.25, 0, 0.75, 2.25}, "unknownInput": {1},
	"testMatrix2x2": sequence(4, 1), "testMatrix3x3": sequence(9, 1), "testMatrix4x4": sequence(16, 1),
	"testArray": sequence(5, 1), "testArrayNegative": sequence(5, -1), "testMatrixArray": {0: 1, 13: 1, 26: 1},
}

func solid(color string) *scene.Node {
	return &scene.Node{Source: "half4 main(float2 p) { return half4(" + color + "); }"}
}

// read returns a scene for each test in the folders, but for those that came from fuzzers.
func read(dir string, folders ...string) ([]scene.Scene, error) {
	dir = filepath.Join(dir, "resources/sksl")
	var scenes []scene.Scene
	for _, folder := range folders {
		entries, err := os.ReadDir(filepath.Join(dir, folder))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if strings.Contains(strings.ToLower(entry.Name()), "fuzz") {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			scenes = append(scenes, newScene(folder+"/"+entry.Name(), string(text)))
		}
	}
	return scenes, nil
}

func newScene(name, text string) scene.Scene {
	s := scene.Scene{Name: name, Width: 2, Height: 2, Root: scene.Node{Source: text, Uniforms: uniforms}}
	if own := hyperbolicInputs[name]; own != nil {
		s.Root.Uniforms = maps.Clone(uniforms)
		maps.Copy(s.Root.Uniforms, own)
	}
	if filepath.Ext(name) == ".rtb" {
		s.Root.Blender = true
		s.Input, s.Destination = solid("0.5, 0.25, 0, 0.5"), solid("0, 0.5, 0.75, 1")
	}
	if effect, err := sksl.Compile(name, text); err == nil {
		for _, child := range effect.Children() {
			if child.Kind != sksl.Shader {
				break
			}
			color := "0, 1, 0, 1"
			if child.Name == "shaderRed" {
				color = "1, 0, 0, 1"
			}
			s.Root.Children = append(s.Root.Children, *solid(color))
		}
	}
	return s
}

func drawAll(dir string) error {
	scenes, err := read(dir, "shared", "intrinsics", "folding", "runtime")
	if err != nil {
		return err
	}
	// It names the tests that Skia draws. The others Skia only compiles.
	harness, err := os.ReadFile(filepath.Join(dir, "tests/SkSLTest.cpp"))
	if err != nil {
		return err
	}
	asES3 := slices.Clone(scenes)
	for i := range asES3 {
		if root := &asES3[i].Root; !strings.Contains(root.Source, "#version") {
			root.Source = "#version 300\n" + root.Source
		}
	}
	twins := slices.Clone(scenes)
	for i := range twins {
		twins[i].Root.Source = es2Twin(twins[i].Root.Source)
	}
	results, err := scene.DrawWithSkia(slices.Concat(scenes, asES3, twins))
	if err != nil {
		return err
	}
	tally := map[verdict]int{}
	accepted := 0
	for i, s := range scenes {
		if results[i].Error != "" && results[len(scenes)+i].Error != "" {
			continue
		}
		accepted++
		mustBeGreen := bytes.Contains(harness, []byte(`"`+s.Name+`"`))
		skia := results[i].Pixels
		if skia == nil || strings.Contains(s.Root.Source, "#version 300") {
			skia = nil // CanvasKit accepts ES 3.0, but draws nothing for it.
			if !mustBeGreen {
				skia = results[2*len(scenes)+i].Pixels
			}
		}
		v, err := judge(s, skia, mustBeGreen)
		tally[v]++
		if err != nil {
			fmt.Printf("%s: %s: %s\n", v, s.Name, strings.SplitN(err.Error(), "\n", 2)[0])
		}
	}
	fmt.Printf("Of %d tests, Skia accepts %d as runtime effects:\n", len(scenes), accepted)
	for _, v := range []verdict{green, asSkia, unproven, wrong} {
		fmt.Printf("%5d %s\n", tally[v], v)
	}
	if accepted == 0 || float64(tally[green]+tally[asSkia]) < wanted*float64(accepted) {
		return fmt.Errorf("fewer than %.0f%% are right", 100*wanted)
	}
	return nil
}

type verdict string

const (
	green    verdict = "green"
	asSkia   verdict = "not green, as in Skia"
	unproven verdict = "no reference"
	wrong    verdict = "wrong"
)

// judge draws a test in each form. skia is CanvasKit's picture, if it has one. The error explains the verdict.
func judge(s scene.Scene, skia []byte, mustBeGreen bool) (verdict, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	scalar, err := s.Draw(ctx, 1)
	if err != nil {
		return wrong, err
	}
	for _, lanes := range []int{4, 8} {
		vector, err := s.Draw(ctx, lanes)
		if err == nil {
			err = s.Compare(vector, scalar, 0)
		}
		if err != nil {
			return wrong, fmt.Errorf("%d lanes: %w", lanes, err)
		}
	}
	notGreen := s.Compare(scalar, bytes.Repeat([]byte{0, 255, 0, 255}, 4), 0)
	switch {
	case notGreen == nil && skia != nil:
		return green, s.Compare(scalar, skia, scene.Tolerance)
	case notGreen == nil:
		return green, nil
	case mustBeGreen:
		return wrong, notGreen
	case skia == nil:
		return unproven, errors.New("it is only compiled by Skia, and CanvasKit cannot draw it")
	}
	if err := s.Compare(scalar, skia, scene.Tolerance); err != nil {
		return wrong, err
	}
	return asSkia, nil
}

func refuseAll(dir string) error {
	scenes, err := read(dir, "errors")
	if err != nil {
		return err
	}
	refused := 0
	for _, s := range scenes {
		if _, err := sksl.Compile(s.Name, s.Root.Source); err == nil {
			fmt.Println("accepted:", s.Name)
			continue
		}
		refused++
	}
	fmt.Printf("%d tests of errors; %d are refused\n", len(scenes), refused)
	return nil
}

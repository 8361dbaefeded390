package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // PNG and GIF are registered by their use as outputs.
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"example.com/sz/sksl"
)

var defaultSize = image.Pt(512, 512)

// A scene is the shader with all that the flags give it.
type scene struct {
	*options
	// effects has the shader and the children that are programs, by the prefix of their names: "", "a." and "a.b.".
	effects    map[string]*sksl.Effect
	given      map[string]bool // the uniforms and children that have values
	clocks     []string        // the uniforms that get the time
	background image.Image
	pipeline   *sksl.Pipeline
}

func newScene(ctx context.Context, o *options) (*scene, error) {
	root, err := readEffect(o.file)
	if err != nil {
		return nil, err
	}
	s := &scene{options: o, effects: map[string]*sksl.Effect{"": root}, given: map[string]bool{}}
	s.pipeline = &sksl.Pipeline{Lanes: o.lanes, Threads: o.threads}
	if o.input != "" {
		if err := s.setInput(root); err != nil {
			return nil, err
		}
	}
	if o.background != "" {
		s.background, err = s.readImage(o.background)
		if err != nil {
			return nil, err
		}
	}
	// A child must be set before its own children are.
	slices.SortStableFunc(o.children, func(a, b setting) int {
		return strings.Count(a.name, ".") - strings.Count(b.name, ".")
	})
	for _, child := range o.children {
		if err := s.setChild(child); err != nil {
			return nil, err
		}
	}
	s.size = cmp.Or(s.size, defaultSize)
	if o.output == "-" {
		for _, effect := range s.effects {
			effect.SetOutput(os.Stderr)
		}
	}
	if err := s.setUniforms(); err != nil {
		return nil, err
	}
	return s, s.appendEntry(ctx, root)
}

func readEffect(path string) (*sksl.Effect, error) {
	input := os.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	text, err := io.ReadAll(io.LimitReader(input, 16<<20)) // far more than Compile accepts
	if err != nil {
		return nil, err
	}
	return sksl.Compile(path, string(text))
}

// readImage also takes the image's size for the output's, if that has none yet.
func (s *scene) readImage(path string) (image.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, fmt.Errorf("%s is not a PNG, a JPEG or a GIF", path)
	}
	size := image.Pt(config.Width, config.Height)
	if err := cmp.Or(err, checkSize(size)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	s.size = cmp.Or(s.size, size)
	return decoded, nil
}

// setInput starts the pipeline with -input. A shader takes no colour, so there it is the first child that is left.
func (s *scene) setInput(root *sksl.Effect) error {
	if root.Kind() != sksl.Shader || !s.runsMain() {
		input, err := s.readImage(s.input)
		if err == nil {
			s.pipeline.Append(sksl.NewImage(input, s.sampling))
		}
		return err
	}
	for _, child := range root.Children() {
		setsIt := func(given setting) bool { return given.name == child.Name }
		if child.Kind == sksl.Shader && !slices.ContainsFunc(s.children, setsIt) {
			return s.setChild(setting{child.Name, s.input})
		}
	}
	return fmt.Errorf("%s is a shader with no child left for -input; -background draws it over an image", s.file)
}

// owner splits a name such as a.b into the effect a, and b.
func (s *scene) owner(path string) (*sksl.Effect, string, error) {
	split := strings.LastIndex(path, ".") + 1
	effect := s.effects[path[:split]]
	if effect == nil {
		return nil, "", fmt.Errorf("cannot set %s: no -child makes %q a program", path, path[:split-1])
	}
	return effect, path[split:], nil
}

func (s *scene) setChild(child setting) error {
	effect, name, err := s.owner(child.name)
	if err != nil {
		return err
	}
	s.given[child.name] = true
	if slices.Contains(programFormats, extension(child.value)) {
		program, err := readEffect(child.value)
		if err != nil {
			return err
		}
		s.effects[child.name+"."] = program
		return effect.SetChild(name, program)
	}
	picture, err := s.readImage(child.value)
	if err != nil {
		return err
	}
	return effect.SetChild(name, sksl.NewImage(picture, s.sampling))
}

// unset lists the uniforms and children that nothing has set.
func (s *scene) unset() []string {
	var list []string
	for _, prefix := range slices.Sorted(maps.Keys(s.effects)) {
		for _, u := range s.effects[prefix].Uniforms() {
			if !s.given[prefix+u.Name] {
				list = append(list, "the uniform "+prefix+u.Name)
			}
		}
		for _, child := range s.effects[prefix].Children() {
			if !s.given[prefix+child.Name] {
				list = append(list, "the child "+prefix+child.Name)
			}
		}
	}
	return list
}

func (s *scene) appendEntry(ctx context.Context, root *sksl.Effect) error {
	switch {
	case !s.runsMain():
		stage, notStage := root.Stage(s.entry)
		if notStage != nil {
			if err := root.Call(ctx, s.entry, nil, s.pipeline); err != nil {
				const forms = "void f(int x, int y, inout half4 color) or void f(SkRasterPipeline p)"
				return fmt.Errorf("%w\n-entry takes a function like %s", err, forms)
			}
			return nil
		}
		s.pipeline.Append(stage)
	case root.Kind() == sksl.Library:
		return fmt.Errorf("%s has no main: write half4 main(float2 coords), or name a function with -entry", s.file)
	case root.Kind() != sksl.Shader && s.input == "" && s.output != "":
		return fmt.Errorf("%s is a %s, so it needs -input IMAGE", s.file, root.Kind())
	case root.Kind() == sksl.Shader && s.background != nil:
		s.pipeline.Append(root, sksl.BlendSrcOver)
	default:
		s.pipeline.Append(root)
	}
	return nil
}

// frame renders the scene at one time.
func (s *scene) frame(ctx context.Context, seconds float64) (*image.NRGBA, error) {
	if err := s.setTime(seconds); err != nil {
		return nil, err
	}
	frame := image.NewNRGBA(image.Rectangle{Max: s.size})
	if s.background != nil {
		draw.Draw(frame, frame.Rect, s.background, s.background.Bounds().Min, draw.Src)
	}
	return frame, s.pipeline.Draw(ctx, frame)
}

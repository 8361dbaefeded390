// Package scene describes a picture once, and has either package sksl or Skia draw it.
package scene

import (
	"context"
	"fmt"
	"image"
	"io"

	"example.com/sz/sksl"
)

// Tolerance is how far a channel may be from Skia's, in 255ths.
const Tolerance = 2

// A Scene is a shader that fills a picture, a colour filter that changes a shader, or a blender that combines two.
type Scene struct {
	Name          string
	Width, Height int
	Root          Node
	Input         *Node // of a colour filter or a blender
	Destination   *Node // of a blender
}

// A Node is a program, or an image.
type Node struct {
	Source   string
	Blender  bool
	Uniforms map[string][]float64 // Those that the program lacks are ignored.
	Children []Node               // in the order of their declarations

	Image    *image.RGBA
	Sampling sksl.Sampling
	loaded   *sksl.Image
}

// LoadImages copies the images in and under n into package sksl now, rather than when the scene is compiled.
func (n *Node) LoadImages() {
	if n.Image != nil && n.loaded == nil {
		n.loaded = sksl.NewImage(n.Image, n.Sampling)
	}
	for i := range n.Children {
		n.Children[i].LoadImages()
	}
}

// Pipeline compiles the scene for one thread.
func (s *Scene) Pipeline(lanes int) (*sksl.Pipeline, error) {
	pipeline := &sksl.Pipeline{Lanes: lanes, Threads: 1}
	for _, node := range []*Node{s.Destination, s.Input, &s.Root} {
		if node == nil {
			continue
		}
		stage, err := node.stage(s.Name)
		if err != nil {
			return nil, err
		}
		pipeline.Append(stage)
		if node != s.Input {
			pipeline.Append(sksl.Store)
		}
	}
	return pipeline, nil
}

func (n *Node) stage(name string) (sksl.Stage, error) {
	if n.Image != nil {
		n.LoadImages()
		return n.loaded, nil
	}
	effect, err := sksl.Compile(name, n.Source)
	if err != nil {
		return nil, err
	}
	effect.SetOutput(io.Discard)
	for _, u := range effect.Uniforms() {
		if values, ok := n.Uniforms[u.Name]; ok {
			if err := effect.SetUniform(u.Name, values); err != nil {
				return nil, err
			}
		}
	}
	for i, declared := range effect.Children()[:len(n.Children)] {
		child, err := n.Children[i].stage(declared.Name)
		if err != nil {
			return nil, err
		}
		if err := effect.SetChild(declared.Name, child); err != nil {
			return nil, err
		}
	}
	return effect, nil
}

// Draw returns the premultiplied pixels that package sksl gives.
func (s *Scene) Draw(ctx context.Context, lanes int) ([]byte, error) {
	pipeline, err := s.Pipeline(lanes)
	if err != nil {
		return nil, err
	}
	defer pipeline.Close()
	picture := image.NewRGBA(image.Rect(0, 0, s.Width, s.Height))
	return picture.Pix, pipeline.Draw(ctx, picture)
}

// Compare returns an error if a channel of two pictures of the scene differs by more than the tolerance.
func (s *Scene) Compare(got, want []byte, tolerance int) error {
	wrong := Differing(got, want, tolerance)
	if wrong == nil {
		return nil
	}
	i := wrong[0]
	return fmt.Errorf("%d of %d pixels differ; (%d, %d) is %v, not %v",
		len(wrong), s.Width*s.Height, i%s.Width, i/s.Width, got[4*i:][:4], want[4*i:][:4])
}

// Differing returns the numbers of the pixels in which a channel differs by more than the tolerance.
func Differing(got, want []byte, tolerance int) []int {
	var pixels []int
	for i := 0; i < len(want); i += 4 {
		for j := i; j < i+4; j++ {
			if int(max(got[j], want[j])-min(got[j], want[j])) > tolerance {
				pixels = append(pixels, i/4)
				break
			}
		}
	}
	return pixels
}

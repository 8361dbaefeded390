package sksl

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"example.com/sz/sksl/internal/codegen"
	"example.com/sz/sksl/internal/raster"
)

// maxChildDepth is how deep effects may nest as children.
const maxChildDepth = 64

// A scene is a copy of the settings of all the effects that one call or draw uses. It separates what shapes the code,
// which makes the key, from the data that the code reads.
type scene struct {
	key      []byte
	uniforms []uint32
	images   []*uint32

	effects []settings // by the ID of their nodes
	nodes   map[*Effect]*codegen.Effect
	parents []*Effect
}

type settings struct {
	effect   *Effect
	children []Stage
	output   io.Writer
}

func (s *scene) addKey(format string, args ...any) { s.key = fmt.Appendf(s.key, format+";", args...) }

// add returns the node for a stage or a child other than a Callback.
func (s *scene) add(stage Stage) (codegen.Node, error) {
	switch stage := stage.(type) {
	case *Effect:
		if stage != nil && stage.Kind() == Library {
			return nil, stage.errorf("a program without a main cannot be a stage")
		}
		if stage != nil {
			return s.addEffect(stage)
		}
	case functionStage:
		s.addKey("function %d", stage.function.Pos)
		effect, err := s.addEffect(stage.effect)
		return codegen.Function{Effect: effect, Func: stage.function}, err
	case *Image:
		if stage != nil && (stage.texels != nil || stage.err != nil) {
			return s.addImage(stage)
		}
	case Builtin:
		if !stage.isValid() {
			return nil, fmt.Errorf("sksl: unknown stage %s", stage)
		}
		s.addKey("%s", stage)
		return codegen.Fixed(stage), nil
	case BlendMode:
		if !stage.isValid() {
			return nil, fmt.Errorf("sksl: unknown stage %s", stage)
		}
		s.addKey("%s", stage)
		return raster.BlendMode(stage), nil
	}
	return nil, errors.New("sksl: a stage is nil")
}

func (s *scene) addEffect(e *Effect) (*codegen.Effect, error) {
	switch {
	case slices.Contains(s.parents, e):
		return nil, e.errorf("the effect is among its own children")
	case len(s.parents) > maxChildDepth:
		return nil, e.errorf("children nest over %d deep", maxChildDepth)
	case s.nodes[e] != nil:
		s.addKey("again %d", s.nodes[e].ID)
		return s.nodes[e], nil
	case s.nodes == nil:
		s.nodes = map[*Effect]*codegen.Effect{}
	}
	node := &codegen.Effect{Program: e.program, ID: len(s.effects), Uniforms: len(s.uniforms)}
	s.nodes[e] = node

	// Cached code keeps its nodes, and so no other program can get this address.
	s.addKey("program %p", e.program)

	e.mu.Lock()
	s.uniforms = append(s.uniforms, e.uniforms...)
	children := slices.Clone(e.children)
	s.effects = append(s.effects, settings{e, children, e.output})
	e.mu.Unlock()

	s.parents = append(s.parents, e)
	node.Children = make([]codegen.Node, len(children))
	for i, child := range children {
		if child == nil {
			s.addKey("none")
			continue
		}
		var err error
		node.Children[i], err = s.add(child)
		if err != nil {
			return nil, err
		}
	}
	s.parents = s.parents[:len(s.parents)-1]
	return node, nil
}

func (s *scene) addImage(m *Image) (codegen.Node, error) {
	if m.err != nil {
		return nil, m.err
	}
	sampler := raster.Sampler{
		Image:  len(s.images),
		Bounds: len(s.uniforms),
		Deep:   m.deep,
		Linear: m.sampling.Linear,
		Tile:   [2]raster.TileMode{raster.TileMode(m.sampling.TileX), raster.TileMode(m.sampling.TileY)},
	}
	s.addKey("image %v", sampler)
	s.images = append(s.images, &m.texels[0])
	for _, n := range [...]int{m.bounds.Min.X, m.bounds.Min.Y, m.bounds.Dx(), m.bounds.Dy()} {
		s.uniforms = append(s.uniforms, math.Float32bits(float32(n)))
	}
	return sampler, nil
}

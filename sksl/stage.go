package sksl

import (
	"fmt"

	"example.com/sz/sksl/internal/codegen"
	"example.com/sz/sksl/internal/raster"
	"example.com/sz/sksl/internal/tree"
)

// A Stage is one step of a Pipeline. It is an *Effect, an *Image, a Builtin, a BlendMode, a Callback, or what
// Effect.Stage returns.
type Stage interface{ stage() }

// A Builtin is a stage that moves or adjusts the pipeline's colour.
type Builtin int

// The built-in stages. After each is the name by which a program appends it.
const (
	Load          Builtin = iota // load: takes the destination's pixel as the colour
	Store                        // store: writes the colour to the destination, clamped to [0, 1]
	Premultiply                  // premul: multiplies red, green and blue by alpha
	Unpremultiply                // unpremul: divides them by alpha, or makes them zero if that is
	Clamp                        // clamp_01: limits each channel to [0, 1]
	ClampToAlpha                 // clamp_a: also limits red, green and blue to alpha
	SwapRedBlue                  // swap_rb
)

// String returns the name by which a program appends b.
func (b Builtin) String() string {
	if !b.isValid() {
		return fmt.Sprintf("Builtin(%d)", int(b))
	}
	return codegen.FixedNames[b]
}

func (b Builtin) isValid() bool { return b >= 0 && int(b) < len(codegen.FixedNames) }

// A BlendMode is a blender. As a stage, it blends the pipeline's colour onto the destination's pixel, and the result
// becomes the colour. A program appends one by the rest of its name in lower case, such as srcover.
type BlendMode int

// The blend modes, as in Skia and in the W3C's "Compositing and Blending".
const (
	BlendClear BlendMode = iota
	BlendSrc
	BlendDst
	BlendSrcOver
	BlendDstOver
	BlendSrcIn
	BlendDstIn
	BlendSrcOut
	BlendDstOut
	BlendSrcATop
	BlendDstATop
	BlendXor
	BlendPlus
	BlendModulate
	BlendScreen
	BlendOverlay
	BlendDarken
	BlendLighten
	BlendColorDodge
	BlendColorBurn
	BlendHardLight
	BlendSoftLight
	BlendDifference
	BlendExclusion
	BlendMultiply
	BlendHue
	BlendSaturation
	BlendColor
	BlendLuminosity
)

// String returns the name by which a program appends m.
func (m BlendMode) String() string {
	if !m.isValid() {
		return fmt.Sprintf("BlendMode(%d)", int(m))
	}
	return raster.BlendModes[m].Name
}

func (m BlendMode) isValid() bool { return m >= 0 && int(m) < len(raster.BlendModes) }

// A Color is what passes from stage to stage. It is not clamped, and the built-in stages take it to be premultiplied.
type Color struct{ R, G, B, A float32 }

// A Callback is a stage in Go. It is called once for each pixel, in no fixed order, and from as many goroutines as the
// pipeline has threads. It must not keep c.
type Callback func(x, y int, c *Color)

type functionStage struct {
	effect   *Effect
	function *tree.Function
}

func (*Effect) stage()       {}
func (*Image) stage()        {}
func (Builtin) stage()       {}
func (BlendMode) stage()     {}
func (Callback) stage()      {}
func (functionStage) stage() {}

func builtinStages() map[string]Stage {
	named := make(map[string]Stage, len(codegen.FixedNames)+len(raster.BlendModes))
	for i, name := range codegen.FixedNames {
		named[name] = Builtin(i)
	}
	for i, mode := range raster.BlendModes {
		named[mode.Name] = BlendMode(i)
	}
	return named
}

// kindOf returns the kind of child that a stage can be, or Library if it can be none.
func kindOf(s Stage) Kind {
	switch s := s.(type) {
	case *Effect:
		if s != nil {
			return s.Kind()
		}
	case *Image:
		return Shader
	case BlendMode:
		return Blender
	}
	return Library
}

func describe(s Stage) string {
	switch s := s.(type) {
	case *Effect:
		if s == nil {
			return "a nil *sksl.Effect"
		}
		return fmt.Sprintf("the %s %s", s.Kind(), s.program.File.Name)
	case *Image:
		return "an image"
	case functionStage:
		return "the stage " + s.function.Name
	}
	return fmt.Sprintf("a %T", s)
}

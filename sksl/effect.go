package sksl

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"example.com/sz/sksl/internal/check"
	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// An Error is a fault at one place in a program. It has the fields File, Line, Column, Message and Excerpt, and its
// text shows the line with a caret.
type Error = source.Error

// An ErrorList is the faults in a program, in the order of their places. It is a slice of *Error.
type ErrorList = source.Errors

// ErrClosed is the error of using an Effect or a Pipeline after Close.
var ErrClosed = errors.New("sksl: use after Close")

// Kind is the sort of effect that a program is, which follows from the parameters of its main.
type Kind int

// The kinds of effect.
const (
	Library     Kind = iota // has no main, only functions to call or to use as stages
	Shader                  // half4 main(float2 coords)
	ColorFilter             // half4 main(half4 color)
	Blender                 // half4 main(half4 src, half4 dst)
)

// String returns the name of the type that a child of this kind has in SkSL, or "library".
func (k Kind) String() string {
	if k < Library || k > Blender {
		return fmt.Sprintf("Kind(%d)", int(k))
	}
	return [...]string{"library", "shader", "colorFilter", "blender"}[k]
}

// A Uniform describes a variable that Go sets.
type Uniform struct {
	Name  string
	Type  string // as SkSL writes it, such as "float3x3" or "int[4]"
	Size  int    // the number of scalars in it
	Color bool   // it has layout(color)
}

// A Child describes a uniform shader, colorFilter or blender.
type Child struct {
	Name string
	Kind Kind
}

// An Effect is a checked program, with the values of its uniforms and children. As a Stage it runs main: a shader at
// the centre of the pixel, a colour filter on the pipeline's colour, and a blender on that and the destination's.
//
// Its methods may be called concurrently. A call or a draw uses the values that were set when it began.
type Effect struct {
	program *tree.Program
	named   map[string]Stage // what append can name, apart from the program's functions
	code    codeCache        // for Call

	mu       sync.Mutex
	uniforms []uint32
	children []Stage
	output   io.Writer
}

// An Option changes how Compile reads a program.
type Option func(*Effect)

// WithStage lets the program append a stage from Go, such as a Callback, by a name.
func WithStage(name string, stage Stage) Option {
	return func(e *Effect) { e.named[name] = stage }
}

// Compile parses and checks a program. The name stands for its file in errors, which are an ErrorList. Machine code is
// made when a call or a draw first needs it.
func Compile(name, text string, options ...Option) (*Effect, error) {
	e := &Effect{named: builtinStages(), output: os.Stdout}
	for _, apply := range options {
		apply(e)
	}
	program, err := check.Check(source.NewFile(name, text), slices.Collect(maps.Keys(e.named)))
	if err != nil {
		return nil, err
	}
	e.program = program
	e.uniforms = make([]uint32, program.UniformSlots)
	e.children = make([]Stage, len(program.Children))
	return e, nil
}

// Kind returns the sort of effect that e is.
func (e *Effect) Kind() Kind { return Kind(e.program.Kind) }

// Uniforms lists the uniforms other than children, in the order of their declarations.
func (e *Effect) Uniforms() []Uniform {
	var list []Uniform
	for _, v := range e.program.Uniforms {
		list = append(list, Uniform{Name: v.Name, Type: v.Type.Name, Size: v.Type.Slots, Color: v.Color})
	}
	return list
}

// Children lists the children, in the order of their declarations.
func (e *Effect) Children() []Child {
	kinds := map[*types.Type]Kind{types.Shader: Shader, types.ColorFilter: ColorFilter, types.Blender: Blender}
	var list []Child
	for _, v := range e.program.Children {
		list = append(list, Child{Name: v.Name, Kind: kinds[v.Type]})
	}
	return list
}

// SetUniform sets a uniform, which is zero until then. The values may be numbers, or arrays, slices or structs of
// them, and together they must have as many numbers as the uniform. A matrix goes column by column.
func (e *Effect) SetUniform(name string, values ...any) error {
	i := slices.IndexFunc(e.program.Uniforms, func(v *tree.Variable) bool { return v.Name == name })
	if i < 0 {
		return e.errorf("there is no uniform %q; %s", name, e.settable())
	}
	uniform := e.program.Uniforms[i]
	scalars, err := flatten(values, uniform.Type)
	if err != nil {
		return e.errorf("uniform %s: %w", name, err)
	}
	words, err := encode(scalars, uniform.Type)
	if err != nil {
		return e.errorf("uniform %s: %w", name, err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	copy(e.uniforms[uniform.Index:], words)
	return nil
}

// SetChild sets a child to an *Effect of its kind, a shader also to an *Image, and a blender also to a BlendMode. With
// nil, as at first, a shader is transparent, a colour filter changes nothing, and a blender is BlendSrcOver.
func (e *Effect) SetChild(name string, child Stage) error {
	children := e.Children()
	i := slices.IndexFunc(children, func(c Child) bool { return c.Name == name })
	switch {
	case i < 0:
		return e.errorf("there is no child %q; %s", name, e.settable())
	case child != nil && kindOf(child) != children[i].Kind:
		return e.errorf("child %s is a %s, and cannot be set to %s", name, children[i].Kind, describe(child))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.children[i] = child
	return nil
}

// settable names the uniforms and the children, for someone who has asked for another.
func (e *Effect) settable() string {
	list := func(what string, variables []*tree.Variable) string {
		if len(variables) == 0 {
			return "no " + what
		}
		names := make([]string, len(variables))
		for i, v := range variables {
			names[i] = v.Name
		}
		return what + " (" + strings.Join(names, ", ") + ")"
	}
	return "it has " + list("uniforms", e.program.Uniforms) + " and " + list("children", e.program.Children)
}

// SetOutput says where print writes. At first that is the standard output.
func (e *Effect) SetOutput(w io.Writer) {
	if w == nil {
		w = io.Discard
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.output = w
}

// Clone returns an effect with the same program and settings, which can then be set apart from e's.
func (e *Effect) Clone() *Effect {
	e.mu.Lock()
	defer e.mu.Unlock()
	return &Effect{
		program:  e.program,
		named:    e.named,
		uniforms: slices.Clone(e.uniforms),
		children: slices.Clone(e.children),
		output:   e.output,
	}
}

// Stage returns a function of the form void f(int x, int y, inout half4 color) as a stage. It uses e's uniforms and
// children.
func (e *Effect) Stage(function string) (Stage, error) {
	overloads, err := e.overloads(function)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(overloads, (*tree.Function).IsStage)
	if i < 0 {
		return nil, e.errorf("%s does not have the form void f(int x, int y, inout half4 color)", function)
	}
	return functionStage{e, overloads[i]}, nil
}

// Close frees the machine code that Call has made, once the calls that are running have ended. Pipelines have code of
// their own, and can go on using e.
func (e *Effect) Close() error { return e.code.close() }

func (e *Effect) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", e.program.File.Name, fmt.Errorf(format, args...))
}

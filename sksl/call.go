package sksl

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"example.com/sz/sksl/internal/codegen"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// Call runs a function once, with fresh globals, and stores what it returns in *result unless result is nil.
//
// An argument is a number or a bool, or an array, slice or struct of them, with as many as its parameter has. A matrix
// goes column by column. For the result and for an out or inout parameter, pass a pointer to such a value, or a slice
// of the right length. For an SkRasterPipeline, pass a *Pipeline, to which append then adds at most 4,096 stages.
//
// Among overloads, the one that needs the fewest conversions is called. Where that is not clear, name it with the types
// of its parameters, as in "blur(half4, int)".
//
// If ctx ends first, Call returns its error, and leaves the result and the arguments as they were.
func (e *Effect) Call(ctx context.Context, function string, result any, args ...any) error {
	c, err := e.resolve(function, result, args)
	if err != nil {
		return err
	}
	s := new(scene)
	s.addKey("call %d", c.function.Pos)
	node, err := s.addEffect(e)
	if err != nil {
		return err
	}
	compile := func() (*code, error) {
		unit, signature, err := codegen.ForCall(node, c.function)
		if err != nil {
			return nil, err
		}
		loaded, err := load(unit)
		if err == nil {
			loaded.signature = signature
		}
		return loaded, err
	}
	return e.code.use(s.key, compile, func(loaded *code) error { return c.run(ctx, loaded, s) })
}

// A call is a function with arguments that suit it.
type call struct {
	function    *tree.Function
	inputs      [][]uint32        // for each parameter
	outputs     [][]reflect.Value // likewise
	result      []reflect.Value
	pipelines   []*Pipeline
	conversions int
}

func (c *call) run(ctx context.Context, loaded *code, s *scene) error {
	r := &run{code: loaded, scene: s}
	for range c.pipelines {
		r.pipelines = append(r.pipelines, new(Pipeline))
	}
	t := r.newThread()
	for i, words := range c.inputs {
		copy(t.scratch[loaded.signature.Params[i]:], words)
	}
	if err := r.during(ctx, func() { t.enter(0) }); err != nil {
		return err
	}
	for i, scalars := range c.outputs {
		decode(scalars, c.function.Params[i].Type, t.scratch[loaded.signature.Params[i]:])
	}
	decode(c.result, c.function.Result, t.scratch[loaded.signature.Result:])
	for i, p := range c.pipelines {
		p.Append(r.pipelines[i].stages...)
	}
	return nil
}

// spelling is a function's name with the types of its parameters.
func spelling(f *tree.Function) string {
	names := make([]string, len(f.Params))
	for i, param := range f.Params {
		names[i] = param.Type.Name
	}
	return f.Name + "(" + strings.Join(names, ", ") + ")"
}

// overloads returns the functions with a name, or the one with a spelling.
func (e *Effect) overloads(name string) ([]*tree.Function, error) {
	withoutSpaces := func(s string) string { return strings.ReplaceAll(s, " ", "") }
	hasTypes := strings.Contains(name, "(")
	var list []*tree.Function
	for _, f := range e.program.Functions {
		if f.Name == name || hasTypes && withoutSpaces(spelling(f)) == withoutSpaces(name) {
			list = append(list, f)
		}
	}
	if list == nil {
		return nil, e.errorf("there is no function %q", name)
	}
	return list, nil
}

func (e *Effect) resolve(name string, result any, args []any) (*call, error) {
	overloads, err := e.overloads(name)
	if err != nil {
		return nil, err
	}
	var best, rival *call
	var reasons []error
	for _, f := range overloads {
		switch c, err := bind(f, result, args); {
		case err != nil:
			reasons = append(reasons, e.errorf("cannot call %s: %w", spelling(f), err))
		case best == nil || c.conversions < best.conversions:
			best, rival = c, nil
		case c.conversions == best.conversions:
			rival = c
		}
	}
	switch {
	case best == nil:
		return nil, errors.Join(reasons...)
	case rival != nil:
		first, second := spelling(best.function), spelling(rival.function)
		return nil, e.errorf("the call suits both %q and %q: name one", first, second)
	}
	return best, nil
}

func bind(f *tree.Function, result any, args []any) (*call, error) {
	if len(args) != len(f.Params) {
		return nil, fmt.Errorf("the number of arguments must be %d, not %d", len(f.Params), len(args))
	}
	c := &call{function: f, inputs: make([][]uint32, len(args)), outputs: make([][]reflect.Value, len(args))}
	for i, param := range f.Params {
		if err := c.bindArgument(i, param, args[i]); err != nil {
			return nil, fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	if result == nil {
		return c, nil
	}
	if f.Result == types.Void {
		return nil, errors.New("it returns nothing, so the result must be nil")
	}
	var err error
	c.result, err = flatten(result, f.Result)
	if err == nil {
		err = checkReceives(c.result, f.Result)
	}
	if err != nil {
		return nil, fmt.Errorf("the result: %w", err)
	}
	return c, nil
}

func (c *call) bindArgument(i int, param *tree.Variable, arg any) error {
	if param.Type == types.Pipeline {
		return c.bindPipeline(i, arg)
	}
	scalars, err := flatten(arg, param.Type)
	if err != nil {
		return err
	}
	for slot, v := range scalars {
		if numberOf(v) != param.Type.SlotNumber(slot) {
			c.conversions++
		}
	}
	if param.Mode&tree.Out != 0 {
		c.outputs[i] = scalars
		err = checkReceives(scalars, param.Type)
	}
	if err == nil && param.Mode&tree.In != 0 {
		c.inputs[i], err = encode(scalars, param.Type)
	}
	return err
}

func (c *call) bindPipeline(i int, arg any) error {
	p, _ := arg.(*Pipeline)
	if p == nil {
		return fmt.Errorf("an SkRasterPipeline needs a *sksl.Pipeline, not %#v", arg)
	}
	if !slices.Contains(c.pipelines, p) {
		c.pipelines = append(c.pipelines, p)
	}
	c.inputs[i] = []uint32{uint32(slices.Index(c.pipelines, p))}
	return nil
}

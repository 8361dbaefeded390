package bisecting

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/sz/internal/cli/szflags"
	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/loader"
	"example.com/sz/internal/jit/plan"
	"example.com/sz/translator"
)

// A compiled module is what one side has made of it.
type compiled struct {
	image  *backend.Image
	object []byte
}

func (f *Follower) compileBy(side plan.Side, m *module) (c compiled, err error) {
	if side.Command == nil {
		configured, options, err := configure(m.Module, side.Flags)
		if err == nil {
			c.object, c.image, err = backend.Object(configured.WithSymbols(), options)
		}
		if err == nil {
			loader.RestoreNames(c.image)
		}
		return c, err
	}
	c.object, _, err = side.Generate(context.Background(), m.text(), f.plan.Cache)
	if err != nil {
		return c, err
	}
	read, err := loader.ReadObject(c.object, m.Module)
	if err != nil {
		return c, err
	}
	c.image = &read.Image
	return c, nil
}

// configure applies the translator's flags to a copy of a module. -O2 without -passes leaves each routine its own,
// since a fault that the program shows may be in one of those.
func configure(m *code.Module, flags []string) (*code.Module, backend.Options, error) {
	o, err := szflags.ParseOptions(flags)
	if err != nil {
		return nil, backend.Options{}, err
	}
	supported := translator.Options{
		Level: o.Level, Passes: o.Passes, DisabledPasses: o.DisabledPasses, Features: o.Features, Verify: o.Verify,
	}
	if o != supported {
		return nil, backend.Options{}, errors.New("routines take only -O, -passes, -disable-pass, -mattr and -verify")
	}
	configured := *m
	configured.Features += "," + o.Features
	configured.Globals = slices.Clone(m.Globals)
	for i, g := range configured.Globals {
		if g.Body == nil {
			continue
		}
		recipe := &code.Recipe{Optimize: o.Level == translator.O2, Passes: splitList(o.Passes)}
		if recipe.Optimize && o.Passes == "" {
			recipe.Passes = g.Recipe.Passes
		}
		configured.Globals[i].Recipe = recipe
	}
	return &configured, backend.Options{DisabledPasses: splitList(o.DisabledPasses), Verify: o.Verify}, nil
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(c rune) bool { return c == ',' })
}

// listPasses fills in those that a side runs on a routine.
func listPasses(r *plan.Routine, m *code.Module, side plan.Side) error {
	if side.Command != nil {
		return nil
	}
	configured, options, err := configure(m, side.Flags)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(m.Globals, func(g code.Global) bool { return g.Name == r.Name })
	r.OptimiserPasses, r.BackEndPasses, err = backend.OptionalPasses(configured.Globals[i].Recipe, options)
	return err
}

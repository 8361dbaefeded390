// Package bisecting is the half of szbisect -jit that runs inside the program: it compiles each module as a plan says.
//
// Each side compiles the whole module, and the two images are then joined, so that a routine's code is just what it is
// in that side's unmixed build. A side that is the translator is the one in this very program.
package bisecting

import (
	"fmt"
	"slices"
	"sync"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/loader"
	"example.com/sz/internal/jit/plan"
	"example.com/sz/internal/support/platform"
)

// A Follower follows one plan. It is safe for concurrent use.
type Follower struct {
	plan *plan.Plan
	// broken is why the plan cannot be followed.
	broken error
	// logged has the routines that are in the log, by their ids under plan.ByNameAndCode.
	logged sync.Map
}

// Follow reads a plan. If that fails, so does each compilation.
func Follow(path string) *Follower {
	p, err := plan.Read(path)
	if err == nil && p.Log != "" {
		err = plan.AppendLog(p.Log, nil)
	}
	f := &Follower{plan: p}
	f.broken = f.report(err)
	return f
}

// report tells the search of an error, which the program may well hide.
func (f *Follower) report(err error) error {
	if err == nil {
		return nil
	}
	if f.plan != nil && f.plan.Errors != "" {
		_ = plan.Append(f.plan.Errors, []byte(err.Error()+"\n")) // the program gets the error in any case
	}
	return fmt.Errorf("jit: %s: %w", plan.Variable, err)
}

// A module is one that is being compiled.
type module struct {
	*code.Module
	// text is for a code generator that knows nothing of the host.
	text func() []byte
	// bySide has what has been compiled so far.
	bySide map[int]compiled
}

// Compile is backend.Compile, for a module that the program compiles at a line of its source.
func (f *Follower) Compile(source *code.Module, file string, line int) (*backend.Image, error) {
	if f.broken != nil {
		return nil, f.broken
	}
	m := &module{Module: source, bySide: map[int]compiled{}}
	m.text = sync.OnceValue(func() []byte {
		features, _ := backend.Features(m.Features) // the builder has checked the list
		return m.AppendTextFor(nil, platform.Host().Triple, features)
	})
	routines := identify(source)
	for i := range routines {
		routines[i].Source, routines[i].Line = file, line
	}
	if err := f.log(m, routines); err != nil {
		return nil, f.report(err)
	}
	image, err := f.mix(m, routines)
	return image, f.report(err)
}

func (f *Follower) sideOf(r *plan.Routine) (side int, isChosen bool) {
	side, isChosen = f.plan.Chosen[r.IDs[f.plan.Key]]
	if !isChosen {
		side = f.plan.Default
	}
	return side, isChosen
}

func (f *Follower) mix(m *module, routines []plan.Routine) (image *backend.Image, err error) {
	if len(routines) == 0 {
		return backend.Compile(m.Module, backend.Options{})
	}
	sides := map[string]int{}
	for i := range routines {
		sides[routines[i].Name], _ = f.sideOf(&routines[i])
	}
	for side := range f.plan.Sides {
		takes := func(routine string) bool { return sides[routine] == side }
		isUsed := slices.ContainsFunc(routines, func(r plan.Routine) bool { return takes(r.Name) })
		if !isUsed && !f.plan.CompilesBoth {
			continue
		}
		switch c, err := f.compile(m, side); {
		case err != nil:
			return nil, err
		case !isUsed:
		case image == nil:
			image = c.image
		default:
			image = loader.Mix(image, c.image, takes)
		}
	}
	return image, nil
}

func (f *Follower) compile(m *module, side int) (compiled, error) {
	if c, isCompiled := m.bySide[side]; isCompiled {
		return c, nil
	}
	c, err := f.compileBy(f.plan.Sides[side], m)
	if err != nil {
		return c, fmt.Errorf("%s cannot compile the module %q: %w", f.plan.Sides[side].Title, m.Name, err)
	}
	m.bySide[side] = c
	return c, nil
}

// log records the routines that are new, after the files that they refer to.
func (f *Follower) log(m *module, all []plan.Routine) error {
	p := f.plan
	var routines []plan.Routine
	var ids []byte
	for _, r := range all {
		ids = append(ids, r.IDs[plan.ByNameAndCode]...)
		if _, isChosen := f.sideOf(&r); p.Log == "" || p.KeepsObjects && !isChosen {
			continue
		}
		if _, isLogged := f.logged.LoadOrStore(r.IDs[plan.ByNameAndCode], true); !isLogged {
			routines = append(routines, r)
		}
	}
	if len(routines) == 0 {
		return nil
	}
	files := plan.Sum(append(ids, m.text()...))
	for i := range routines {
		routines[i].Files = files
	}
	if err := plan.WriteFile(routines[0].TextFile(p.Modules), m.text()); err != nil {
		return err
	}
	if p.KeepsObjects {
		if err := f.keepObjects(m, routines); err != nil {
			return err
		}
	}
	return plan.AppendLog(p.Log, routines)
}

func (f *Follower) keepObjects(m *module, routines []plan.Routine) error {
	for _, side := range []int{plan.Good, plan.Bad} {
		c, err := f.compile(m, side)
		if err == nil {
			err = plan.WriteFile(routines[0].ObjectFile(f.plan.Modules, side), c.object)
		}
		if err != nil {
			return err
		}
	}
	for i := range routines {
		if err := listPasses(&routines[i], m.Module, f.plan.Sides[plan.Bad]); err != nil {
			return err
		}
	}
	return nil
}

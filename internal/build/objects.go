package build

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/shell"
)

// An objectMaker has the sides compile the program's modules, on all cores.
type objectMaker struct {
	env         *environment
	good, bad   *Side
	fillSkipped bool
	runsInvalid bool
	// plain holds, by role and module, the objects as the user asked for them, once they are compiled.
	plain [len(program.Roles)][]object
	// prepared holds those that have been compiled for a scope of some files, which may then be widened.
	prepared map[preparedKey][len(program.Roles)]object
}

type preparedKey struct {
	module *program.Module
	split  hybrid.Split
}

// A batch is the modules that make up the program, with the objects of those sides that were asked for.
type batch struct {
	modules []*program.Module
	objects [len(program.Roles)][]object
}

// compileScope returns both sides' objects: prepared for the split where they are in scope, and else plain.
func (k *objectMaker) compileScope(ctx context.Context, scope Scope) (batch, error) {
	if len(scope.Within) == 0 || scope.Split == hybrid.Files {
		return k.compile(ctx, scope.Split, k.good, k.bad)
	}
	mixed, err := k.compile(ctx, asGiven, k.good, k.bad)
	if err != nil {
		return batch{}, err
	}
	missing := Scope{Split: scope.Split}
	for _, m := range mixed.modules {
		if _, ok := k.prepared[preparedKey{m, scope.Split}]; scope.includes(m) && !ok {
			missing.Within = append(missing.Within, m.Name)
		}
	}
	if len(missing.Within) > 0 {
		if err := k.fill(ctx, mixed, missing, []*Side{k.good, k.bad}); err != nil {
			return batch{}, err
		}
	}
	for i, m := range mixed.modules {
		key := preparedKey{m, scope.Split}
		good, bad := &mixed.objects[program.Good][i], &mixed.objects[program.Bad][i]
		if known, ok := k.prepared[key]; ok && scope.includes(m) {
			*good, *bad = known[program.Good], known[program.Bad]
		} else if scope.includes(m) {
			k.prepared[key] = [...]object{program.Good: *good, program.Bad: *bad}
		}
	}
	return mixed, nil
}

// compile returns the sides' objects, prepared for a split. The good side must come first.
func (k *objectMaker) compile(ctx context.Context, split hybrid.Split, sides ...*Side) (batch, error) {
	p := k.env.program
	if len(sides) > 1 && p.MayExclude() {
		// One side is enough to tell which modules the other need not compile.
		if _, err := k.compile(ctx, split, sides[0]); err != nil {
			return batch{}, err
		}
	}
	all := batch{modules: p.Modules}
	var pending []*Side
	for _, side := range sides {
		if split == asGiven && k.plain[side.role] != nil {
			all.objects[side.role] = k.plain[side.role]
		} else {
			all.objects[side.role] = make([]object, len(p.Modules))
			pending = append(pending, side)
		}
	}
	if err := k.fill(ctx, all, Scope{Split: split}, pending); err != nil {
		return batch{}, err
	}
	for _, side := range sides {
		if err := k.addNativeTwins(ctx, all, side); err != nil {
			return batch{}, err
		}
	}
	wanted, err := k.choose(all)
	if err != nil {
		return batch{}, err
	}
	chosen := batch{modules: program.Marked(all.modules, wanted)}
	for _, side := range sides {
		if split == asGiven {
			k.plain[side.role] = all.objects[side.role]
		}
		chosen.objects[side.role] = program.Marked(all.objects[side.role], wanted)
	}
	return chosen, nil
}

// fill compiles the batch's modules that are in scope, for some sides.
func (k *objectMaker) fill(ctx context.Context, into batch, scope Scope, sides []*Side) error {
	for _, side := range sides {
		if err := side.open(ctx); err != nil {
			return fmt.Errorf("-%v %s: %w", side.role, shell.Join(side.text), err)
		}
	}
	type job struct {
		side         *Side
		module, work int
	}
	var jobs []job
	total := 0
	for i, m := range into.modules {
		for _, side := range sides {
			if scope.includes(m) && !k.env.program.Excludes(m) {
				jobs = append(jobs, job{side, i, workOf(m)})
				total += jobs[len(jobs)-1].work
			}
		}
	}
	if len(jobs) == 0 {
		return nil
	}
	task := k.env.events.Begin("compiling", total)
	defer task.End()
	return inParallel(ctx, len(jobs), func(ctx context.Context, i int) (err error) {
		j := jobs[i]
		into.objects[j.side.role][j.module], err = k.object(ctx, j.side, into.modules[j.module], scope.Split)
		task.Add(j.work)
		return err
	})
}

// addNativeTwins finds machine code for each of a side's objects that holds IR for link-time optimisation.
// The good side must come first, since the bad side borrows its code.
func (k *objectMaker) addNativeTwins(ctx context.Context, all batch, side *Side) error {
	objects, good := all.objects[side.role], all.objects[program.Good]
	return inParallel(ctx, len(objects), func(ctx context.Context, i int) (err error) {
		o := &objects[i]
		if o.isInspected || o.data == nil {
			return nil
		}
		o.isInspected = true
		switch {
		case !hybrid.IsLTO(o.data):
		case side.role == program.Bad && good != nil && good[i].data != nil:
			o.native = good[i].machineCode()
		default:
			o.native, err = nativeTwin(ctx, side, all.modules[i], o.data)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", all.modules[i].Name, err)
		}
		return nil
	})
}

// workOf estimates the cost of compiling a module, in bytes of source. Even an empty one has headers to read.
func workOf(m *program.Module) int {
	const overhead = 8 << 10
	info, err := os.Stat(m.Location())
	if err != nil {
		return overhead
	}
	return overhead + int(info.Size())
}

// object compiles one module by a side that is open.
func (k *objectMaker) object(ctx context.Context, side *Side, m *program.Module, split hybrid.Split) (object, error) {
	if premade := m.Premade[side.role].Plain; premade != nil && split == asGiven && m.Binaries != nil {
		return object{data: premade}, nil // the user's own build has just made it
	}
	if m.Is(program.Assembly) && split != asGiven {
		side = k.good // two assemblers' objects always differ, and no switchboard can switch a file
	}
	o, err := side.producer.compile(ctx, m, preparedFor(split, side.role))
	if err == nil {
		err = k.env.tools.CheckMachine(o.data)
	}
	if err == nil && side.isSandboxed() {
		err = k.validate(side, m, o.data)
	}
	if err != nil {
		return o, fmt.Errorf("%s: %s: %w", m.Name, side.title(), k.env.tools.WithCrossCure(err))
	}
	for _, skipped := range o.skipped {
		cure := ""
		if side.role == program.Bad && k.fillSkipped {
			cure = ", so it comes from the good side"
		}
		k.env.events.Notef("%s: the %v side left out %s%s: %s", m.Name, side.role, skipped.Symbol, cure, skipped.Reason)
	}
	return o, nil
}

// choose marks the modules to link.
func (k *objectMaker) choose(all batch) ([]bool, error) {
	p := k.env.program
	if !p.HasExtras {
		return slices.Repeat([]bool{true}, len(all.modules)), nil
	}
	globals := make([]hybrid.Globals, len(all.modules))
	for i, m := range all.modules {
		var bySide []hybrid.Globals
		for _, objects := range all.objects {
			if objects == nil || p.Excludes(m) {
				continue
			}
			if err := objects[i].readGlobals(); err != nil {
				return nil, fmt.Errorf("%s: %w", m.Name, err)
			}
			bySide = append(bySide, *objects[i].globals)
		}
		globals[i] = program.MergeGlobals(bySide...)
	}
	return p.Choose(globals)
}

func (o *object) readGlobals() error {
	if o.globals != nil {
		return nil
	}
	globals, err := hybrid.ReadGlobals(o.machineCode())
	o.globals = &globals
	return err
}

// inParallel runs n jobs on all cores, and stops at the first error.
func inParallel(ctx context.Context, n int, job func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return job(ctx, i)
		})
	}
	return group.Wait()
}

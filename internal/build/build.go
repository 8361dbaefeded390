// Package build gets a program's objects from both sides: it compiles sources and modules through
// the cache, or reads two finished build trees.
package build

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program/platform"
	"example.com/sz/plugin"
)

// Build is a program and its two sides. It compiles only what it is asked for.
type Build struct {
	Good, Bad *Side
	// Driver links the hybrids.
	Driver hybrid.Driver
	LLVM   *llvm.Tools
	Target *platform.Target

	settings *config.Settings
	cache    *cache.Cache
	cflags   []string
	modules  []*module
	// chosen is set once the modules of other programs are excluded.
	chosen bool
	// splits are the ways of mixing that remain, the current one first.
	splits  []Split
	plugins map[string]*plugin.Client
	// paired and units are what Pair last matched.
	paired []*module
	units  []hybrid.Unit
	// planned holds the units that another build system has made.
	planned map[Split][]hybrid.Unit
	// compilers remembers what has been learnt about each, by its command.
	compilers sync.Map
	// said holds the notes that have been logged.
	said sync.Map
}

// New checks the settings, and runs no side. The caller must call Close.
func New(ctx context.Context, s *config.Settings) (*Build, error) {
	return newBuild(ctx, s, (*Build).findModules)
}

func newBuild(ctx context.Context, s *config.Settings, findModules func(*Build) ([]*module, error)) (*Build, error) {
	b := &Build{settings: s, plugins: map[string]*plugin.Client{}}
	var err error
	b.Good, err = parseSide("good", s.Good, s.GoodObjects)
	if err != nil {
		return nil, err
	}
	b.Bad, err = parseSide("bad", s.Bad, s.BadObjects)
	if err != nil {
		return nil, err
	}
	b.cflags, err = cli.Split("cflags", s.CFlags)
	if err != nil {
		return nil, err
	}
	b.splits, err = b.chooseSplits(s.Split)
	if err != nil {
		return nil, err
	}
	b.modules, err = findModules(b)
	if err != nil {
		return nil, err
	}
	b.Target, err = b.chooseTarget()
	if err != nil {
		return nil, err
	}
	b.LLVM, err = llvm.Choose(ctx, s.LLVM, append(b.Good.Words(), b.Bad.Words()...))
	if err != nil {
		return nil, err
	}
	b.Driver, err = b.driver(b.Bad)
	if err != nil {
		return nil, err
	}
	b.cache, err = cache.Open(s.Cache)
	if err != nil {
		return nil, err
	}
	return b, b.addPexeRuntime(ctx)
}

func (b *Build) findModules() ([]*module, error) {
	switch s := b.settings; {
	case (s.GoodObjects == "") != (s.BadObjects == ""):
		return nil, errors.New("-good-objects and -bad-objects go together: give both")
	case s.GoodObjects != "" && s.CompDB != "":
		return nil, errors.New("-compdb and -good-objects exclude each other")
	case s.GoodObjects != "":
		return b.readTrees()
	case s.CompDB != "":
		return b.readDatabase()
	default:
		return checkInputs(s.Inputs)
	}
}

// Close stops the plugins. What has been compiled stays usable, and they start again if needed.
func (b *Build) Close() {
	for _, client := range b.plugins {
		client.Close()
	}
	clear(b.plugins)
}

// Settings returns the flags, but for the inputs, with which szbuild makes the same objects.
func (b *Build) Settings() []string {
	s := b.settings
	flags := [][2]string{{"-good", s.Good}, {"-bad", s.Bad}, {"-llvm", b.LLVM.Name()}}
	if b.Bad.kind == tree {
		flags = [][2]string{{"-good-objects", s.GoodObjects}, {"-bad-objects", s.BadObjects}}
	}
	flags = append(flags, [][2]string{
		{"-target", s.Target}, {"-szplugin", s.Plugin}, {"-compdb", s.CompDB}, {"-main", s.Main},
		{"-cflags", s.CFlags}, {"-ldflags", s.LDFlags}, {"-link", s.Link},
	}...)
	var words []string
	for _, flag := range flags {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	if b.Split() != Functions {
		words = append(words, "-split", string(b.Split()))
	}
	if s.FillSkipped {
		words = append(words, "-fill-skipped")
	}
	return words
}

// LinkBoth writes the two unmixed executables.
func (b *Build) LinkBoth(ctx context.Context, good, bad string) error {
	if _, _, err := b.compile(ctx, asGiven, b.Good, b.Bad); err != nil { // side by side
		return err
	}
	if err := b.Link(ctx, b.Good, good); err != nil {
		return err
	}
	return b.Link(ctx, b.Bad, bad)
}

// Link writes one side's unmixed executable, from objects compiled as the user asked.
func (b *Build) Link(ctx context.Context, side *Side, output string) error {
	modules, compiled, err := b.compile(ctx, asGiven, side)
	if err != nil {
		return err
	}
	objects, skips := make([]hybrid.Object, len(modules)), false
	for i, m := range modules {
		objects[i] = hybrid.Object{Name: m.name, Data: compiled[0][i].data}
		skips = skips || len(compiled[0][i].skipped) > 0
	}
	if skips && side == b.Bad && b.settings.FillSkipped {
		return b.linkFilled(ctx, output)
	}
	driver, err := b.driver(side)
	if err != nil {
		return err
	}
	if err := driver.Link(ctx, objects, output); err != nil {
		if skips && side == b.Bad {
			err = fmt.Errorf("%w\n%w", err, errSkipped)
		}
		return fmt.Errorf("the %s build: %w", side.name, b.crossCure(err))
	}
	return nil
}

var errSkipped = errors.New("the bad side left functions out; -fill-skipped takes them from the good side")

// linkFilled links all that the bad side has.
func (b *Build) linkFilled(ctx context.Context, output string) error {
	program, err := b.Pair(ctx)
	if err != nil {
		return err
	}
	all := make([]int, len(program.Items()))
	for i := range all {
		all[i] = i
	}
	return program.Link(ctx, b.Driver, all, output)
}

// Pair compiles both sides for the current [Split], and matches their functions.
func (b *Build) Pair(ctx context.Context) (*hybrid.Program, error) {
	if units := b.planned[b.Split()]; units != nil {
		b.paired, b.units = b.modules, units
		return hybrid.Pair(units)
	}
	modules, compiled, err := b.compile(ctx, b.isolation(), b.Good, b.Bad)
	if err != nil {
		return nil, err
	}
	units := make([]hybrid.Unit, len(modules))
	err = each(ctx, len(units), func(ctx context.Context, i int) (err error) {
		m, good, bad := modules[i], compiled[0][i], compiled[1][i]
		units[i] = hybrid.Unit{Name: m.name, Good: good.data, Bad: bad.data, Cut: b.cut(m), Private: slices.Concat(good.private, bad.private)}
		for _, skipped := range bad.skipped {
			if !b.settings.FillSkipped {
				return errSkipped
			}
			units[i].Missing = append(units[i].Missing, skipped.Symbol)
		}
		units[i].Ties, err = b.tiesFor(ctx, m, units[i].Cut)
		return err
	})
	if err != nil {
		return nil, err
	}
	b.paired, b.units = modules, units
	program, err := hybrid.Pair(units)
	if err == nil {
		b.noteWholeFiles(program)
	}
	return program, err
}

func (b *Build) tiesFor(ctx context.Context, m *module, cut hybrid.Cut) (map[string][]string, error) {
	switch cut {
	case hybrid.SameIR:
		return b.ties(ctx, m)
	case hybrid.ByFunction:
		return b.compilerTies(ctx, m)
	default:
		return nil, nil
	}
}

// object is one side's code for a module.
type object struct {
	data    []byte
	skipped []plugin.Skipped
	private []string       // functions with a calling convention of their own
	globals hybrid.Globals // read only if there is a program to choose
}

// compile returns the modules that make up the program, and by side their objects.
func (b *Build) compile(ctx context.Context, how isolation, sides ...*Side) ([]*module, [][]object, error) {
	if len(sides) > 1 && b.mayExclude() {
		// One side is enough to tell what need not be compiled again.
		if _, _, err := b.compile(ctx, how, b.Bad); err != nil {
			return nil, nil, err
		}
	}
	objects := make([][]object, len(sides))
	reuse := func(side *Side) bool { return how == asGiven && side.given != nil }
	for i, side := range sides {
		if reuse(side) {
			objects[i] = side.given
			continue
		}
		if err := b.open(ctx, side); err != nil {
			return nil, nil, fmt.Errorf("-%s %s: %w", side.name, cli.Join(side.spec), err)
		}
		objects[i] = make([]object, len(b.modules))
	}
	err := each(ctx, len(sides)*len(b.modules), func(ctx context.Context, job int) (err error) {
		s, i := job%len(sides), job/len(sides)
		if !reuse(sides[s]) && !b.modules[i].excluded {
			objects[s][i], err = b.object(ctx, sides[s], b.modules[i], how)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	wanted, err := b.chooseProgram(objects)
	if err != nil {
		return nil, nil, err
	}
	for i, side := range sides {
		if how == asGiven {
			side.given = objects[i]
		}
		objects[i] = only(objects[i], wanted)
	}
	return only(b.modules, wanted), objects, nil
}

func only[T any](all []T, wanted []bool) []T {
	var kept []T
	for i, x := range all {
		if wanted[i] {
			kept = append(kept, x)
		}
	}
	return kept
}

func (b *Build) object(ctx context.Context, side *Side, m *module, how isolation) (object, error) {
	if side.kind == tree {
		return object{data: m.finished[side.name]}, nil
	}
	if m.language == assembly && how != asGiven {
		side = b.Good // two assemblers' objects always differ, and no switchboard can switch a file
	}
	if side == b.Good {
		how = min(how, sealed) // so that each call reaches the bad side's function
	}
	job := job{side, m, how}
	o, err := b.compileModule(ctx, job)
	if err == nil {
		err = b.checkMachine(o.data)
	}
	if err != nil {
		return o, fmt.Errorf("%s: the %s side (%s): %w", m.name, side.name, side.spec, b.crossCure(err))
	}
	for _, skipped := range o.skipped {
		cure := ""
		if side == b.Bad && b.settings.FillSkipped {
			cure = ", so it comes from the good side"
		}
		b.note("%s: the %s side left out %s%s: %s", m.name, side.name, skipped.Symbol, cure, skipped.Reason)
	}
	return o, nil
}

// note logs a message once.
func (b *Build) note(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if _, said := b.said.LoadOrStore(message, true); !said {
		log.Print(message)
	}
}

func (b *Build) warn(file, diagnostics string) {
	diagnostics = strings.TrimSpace(diagnostics)
	if diagnostics != "" {
		b.note("%s:\n%s", file, diagnostics)
	}
}

// some lists the first few names.
func some(names []string) string {
	const most = 8
	if len(names) > most {
		names = append(slices.Clone(names[:most]), fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}

// each runs n jobs on all cores, and stops at the first error.
func each(ctx context.Context, n int, job func(context.Context, int) error) error {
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

package build

// With -build, a rustc side repeats the build's calls of rustc in a directory of its own.
//
// Crates do not mix as the files of C do. Which functions a library exports, and which its users instantiate for
// themselves, depends on its flags. So each side compiles all crates for a split, each against that side's
// libraries for that split, and there is no search of whole files beforehand. The prepared splits make both
// sides put each function in the same crate.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/mangled"
)

// forDebugging stands for a split where a crate is compiled for its debug information alone.
const forDebugging hybrid.Split = "debugging"

type cratesSide struct {
	*environment
	spec
	// byOutput gives the crate that made each of the build's libraries.
	byOutput map[string]*program.Crate
	// replays holds a *memo[toolchain.Replayed] for each replayKey, and mirrors a *memo[string] for each mirrorKey.
	replays, mirrors sync.Map
}

type replayKey struct {
	crate *program.Crate
	split hybrid.Split
}

type mirrorKey struct {
	dir   string
	split hybrid.Split
}

// A memo keeps no error, since that may be only the cancelling of one batch.
type memo[T any] struct {
	mu     sync.Mutex
	isDone bool
	value  T
}

func memoized[T any](all *sync.Map, key any, create func() (T, error)) (_ T, err error) {
	stored, _ := all.LoadOrStore(key, &memo[T]{})
	m := stored.(*memo[T])
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.isDone {
		m.value, err = create()
		m.isDone = err == nil
	}
	return m.value, err
}

func newCratesSide(env *environment, s spec) *cratesSide {
	side := &cratesSide{environment: env, spec: s, byOutput: map[string]*program.Crate{}}
	for _, c := range env.program.Crates {
		for _, path := range append([]string{c.Metadata()}, c.Outputs...) {
			side.byOutput[path] = c
		}
	}
	delete(side.byOutput, "")
	env.crateSides[s.role] = side
	return side
}

func (s *cratesSide) open(ctx context.Context) (traits, error) {
	_, err := s.compiler(ctx)
	return traits{}, err
}

func (s *cratesSide) compiler(ctx context.Context) (*toolchain.Compiler, error) {
	command, _ := s.rustcCommand()
	return s.tools.Find(ctx, program.Rust, command...)
}

// areVersions reports whether the sides are two versions of rustc.
func (e *environment) areVersions(ctx context.Context) (bool, error) {
	good, goodErr := e.crateSides[program.Good].compiler(ctx)
	bad, badErr := e.crateSides[program.Bad].compiler(ctx)
	if err := errors.Join(goodErr, badErr); err != nil {
		return false, err
	}
	return good.Banner != bad.Banner, nil
}

func (s *cratesSide) compile(ctx context.Context, m *program.Module, split hybrid.Split) (o object, err error) {
	replayed, err := s.replay(ctx, m.Crate, split)
	if err != nil {
		return o, err
	}
	return objectOfReplay(ctx, replayed, m, split)
}

// compileTweaked compiles one crate again, against the libraries that the side has made already.
func (s *cratesSide) compileTweaked(
	ctx context.Context, m *program.Module, split hybrid.Split, tweak *toolchain.Tweak,
) (object, error) {
	r, err := s.newReplay(ctx, m.Crate, split)
	if err != nil {
		return object{}, err
	}
	r.Tweak = tweak
	r.Dir += "-tweak"
	defer func() { _ = os.RemoveAll(r.Dir) }()
	replayed, err := r.Run(ctx)
	if err != nil {
		return object{}, err
	}
	return objectOfReplay(ctx, replayed, m, split)
}

func (s *cratesSide) describe(ctx context.Context, m *program.Module) (Compiler, error) {
	compiler, err := s.compiler(ctx)
	if err != nil {
		return Compiler{}, err
	}
	return Compiler{Rustc: true, Path: compiler.Path(), Flags: s.optionsOf(m.Crate, asGiven).Args()}, nil
}

func objectOfReplay(
	ctx context.Context, replayed toolchain.Replayed, m *program.Module, split hybrid.Split,
) (o object, err error) {
	o.data, err = replayed.Object(ctx, m.Crate)
	if err != nil {
		return o, err
	}
	o.private, err = localFunctionsOf(o.data)
	if split == asGiven { // most are local then, so the build's own are tried, as those of C are
		names := crateNames(m.Crate)
		isOwn := func(crate string) bool { return slices.Contains(names, crate) }
		o.private = slices.DeleteFunc(o.private, func(symbol string) bool {
			return ownerOf(mangled.Demangle(symbol), isOwn) != ""
		})
	}
	return o, err
}

func (s *cratesSide) compileForDebugging(ctx context.Context, m *program.Module) ([]byte, error) {
	o, err := s.compile(ctx, m, forDebugging)
	return o.data, err
}

// replay compiles a crate, after those that it uses.
func (s *cratesSide) replay(ctx context.Context, c *program.Crate, split hybrid.Split) (toolchain.Replayed, error) {
	return memoized(&s.replays, replayKey{c, split}, func() (done toolchain.Replayed, err error) {
		r, err := s.newReplay(ctx, c, split)
		if err != nil {
			return done, err
		}
		done, err = r.Run(ctx)
		if err != nil {
			return done, fmt.Errorf("the crate %s: %w", c.Name, err)
		}
		return done, nil
	})
}

func (s *cratesSide) newReplay(ctx context.Context, c *program.Crate, split hybrid.Split) (toolchain.Replay, error) {
	r := toolchain.Replay{Crate: c, Dir: s.dirOf(c, split), Links: split == asGiven}
	compiler, err := s.compiler(ctx)
	if err != nil {
		return r, err
	}
	libraries := cratesLibraries{side: s, compiler: compiler, split: split}
	if split == forDebugging {
		libraries.split = hybrid.Functions
	}
	r.Key, err = libraries.compile(ctx, c.Uses)
	if err != nil {
		return r, err
	}
	areVersions, err := s.areVersions(ctx)
	if err != nil {
		return r, err
	}
	options := s.optionsOf(c, split)
	if areVersions && split != asGiven { // they pair by their paths, and only these tell a generic's instances apart
		options = append(options, program.RustOption{Name: "-C", Value: "symbol-mangling-version=v0"})
	}
	options, err = libraries.redirect(options, c.Dir)
	module := &program.Module{Name: c.Root, Dir: c.Dir, Path: c.Root}
	r.RustCompilation = toolchain.RustCompilation{
		Toolchain: s.tools, Compiler: compiler, Module: module, Flags: options.Args(), Env: c.Env,
	}
	if split != asGiven {
		r.Prepare = func(ctx context.Context) ([]string, error) { return s.addedFlags(ctx, r, split) }
	}
	return r, err
}

func (s *cratesSide) dirOf(c *program.Crate, split hybrid.Split) string {
	return s.pathFor(split, c.Name, c.Outputs...)
}

// pathFor returns a directory that is the same in each command, so that its results serve the next.
func (s *cratesSide) pathFor(split hybrid.Split, name string, identity ...string) string {
	const keyLength = 16
	name += "-" + cache.Key(identity...)[:keyLength]
	return filepath.Join(s.environment.program.Replays, s.role.String(), string(split), name)
}

func (s *cratesSide) ownOptions() program.RustOptions {
	_, flags := s.rustcCommand()
	return program.ParseRustOptions(flags)
}

// optionsOf returns the build's and the side's, less those that say what to write and where.
func (s *cratesSide) optionsOf(c *program.Crate, split hybrid.Split) program.RustOptions {
	// Link-time optimisation puts the standard library in the objects, so both sides must have it or neither.
	lto := s.crateSides[program.Bad].ownOptions().Only("-Clto")
	options := c.Options.Followed(slices.Concat(s.ownOptions().Without("-Clto"), lto))
	isIncremental := options.Has("-Cincremental")
	options = options.Without("-o", "--out-dir", "--emit", "--print", "--error-format", "--json", "--color",
		"--cap-lints", "-Cincremental", "-Csplit-debuginfo")
	var more []string
	switch {
	case split == asGiven && isIncremental: // which changes the code
		state := filepath.Join(s.dirOf(c, split), toolchain.IncrementalName)
		more = []string{"--cap-lints=allow", "-Cincremental=" + state}
	case split == asGiven:
		more = []string{"--cap-lints=allow"}
	case split == forDebugging:
		options = options.Without("-Cdebuginfo", "-Cstrip")
		more = []string{"-Cdebuginfo=2"}
	default:
		options = options.Without("-Cdebuginfo") // it would only make pairing and each link slower
	}
	if split != asGiven {
		options = options.Without("-Clto", "-Clinker-plugin-lto")
		more = append(more, "-Cembed-bitcode=no")
	}
	return slices.Concat(options, program.ParseRustOptions(more))
}

// addedFlags prepare a crate for a split.
func (s *cratesSide) addedFlags(ctx context.Context, r toolchain.Replay, split hybrid.Split) ([]string, error) {
	// Otherwise an unoptimised crate takes instances from its libraries, where an optimised one makes its own.
	const ownInstances = "-Zshare-generics=no"
	if split == forDebugging {
		return append(rustcPreparationFor(r.Compiler, hybrid.Functions), ownInstances, "-Cno-prepopulate-passes"), nil
	}
	c := r.RustCompilation
	c.Added = []string{ownInstances}
	if r.Crate.Options.Has("-Cincremental") { // which has kept the bad build from inlining MIR
		c.Added = append(c.Added, "-Zinline-mir=no")
	}
	return rustcFlagsFor(ctx, c, split, crateNames(r.Crate))
}

// crateNames lists the build's crates whose functions a crate may hold.
func crateNames(c *program.Crate) (names []string) {
	for _, used := range program.Reachable([]*program.Crate{c}, false) {
		names = append(names, used.Name)
	}
	return names
}

package build

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// rustcKind is rustc. It has the system's compiler compile any other file.
var rustcKind = &sideKind{
	recognises:  regexp.MustCompile(`(?:^|/)rustc(?:-[\w.]+)?$`).MatchString,
	splits:      preparedSplits,
	newProducer: newRustcSide,
}

type rustcSide struct {
	*environment
	spec
	others *compilerSide

	mu sync.Mutex
	// linker and flags are those of the crate's link, once it has been compiled.
	linker string
	flags  []string
}

func newRustcSide(env *environment, s spec) producer {
	if env.program.Crates != nil {
		return newCratesSide(env, s)
	}
	cc := spec{role: s.role, text: s.text, kind: compilerKind, command: []string{"cc"}}
	side := &rustcSide{environment: env, spec: s, others: &compilerSide{env, cc}}
	env.ownLinks[s.role] = side
	return side
}

func (s *rustcSide) open(ctx context.Context) (traits, error) {
	var crates []string
	for _, m := range s.environment.program.Modules {
		if m.Language == program.Rust {
			crates = append(crates, m.Name)
		}
	}
	if len(crates) != 1 {
		return traits{}, fmt.Errorf("%d of the inputs are .rs files: give just the crate's root, "+
			"from which rustc finds its modules", len(crates))
	}
	_, err := s.compilation(ctx, nil)
	return traits{}, err
}

// rustcCommand counts rustup's choice of a toolchain as a part of the command.
func (s spec) rustcCommand() (command, flags []string) {
	if len(s.args) > 0 && strings.HasPrefix(s.args[0], "+") {
		return s.words()[:2], s.args[1:]
	}
	return s.command, s.args
}

func (s *rustcSide) compilation(ctx context.Context, m *program.Module) (c toolchain.RustCompilation, err error) {
	command, flags := s.rustcCommand()
	c = toolchain.RustCompilation{Toolchain: s.tools, Module: m, Flags: flags, Tweak: s.tweak}
	c.Compiler, err = s.tools.Find(ctx, program.Rust, command...)
	return c, err
}

func (s *rustcSide) compile(ctx context.Context, m *program.Module, split hybrid.Split) (o object, err error) {
	if m.Language != program.Rust {
		return s.others.compile(ctx, m, split)
	}
	c, err := s.compilation(ctx, m)
	if err != nil {
		return o, err
	}
	var crate toolchain.Crate
	if split == asGiven {
		crate, err = c.Crate(ctx)
	} else {
		crate, err = compilePreparedByRustc(ctx, c, split)
	}
	if err != nil {
		return o, err
	}
	s.noteLink(crate)
	o.data = crate.Object
	if split != asGiven {
		o.private, err = localFunctionsOf(o.data)
	}
	return o, err
}

func (s *rustcSide) describe(ctx context.Context, m *program.Module) (Compiler, error) {
	if m.Language != program.Rust {
		return s.others.describe(ctx, m)
	}
	c, err := s.compilation(ctx, m)
	if err != nil {
		return Compiler{}, err
	}
	return Compiler{Rustc: true, Path: c.Compiler.Path(), Flags: c.Flags}, nil
}

func (s *rustcSide) compileForDebugging(ctx context.Context, m *program.Module) ([]byte, error) {
	c, err := s.compilation(ctx, m)
	if err != nil {
		return nil, err
	}
	c.Added = append(rustcPreparationFor(c.Compiler, hybrid.Functions), "-Cno-prepopulate-passes", "-Cdebuginfo=1")
	c.Flags = slices.DeleteFunc(slices.Clone(c.Flags), func(flag string) bool { return flag == "-g" })
	crate, err := c.Crate(ctx)
	return crate.Object, err
}

// noteLink keeps the first link that rustc has given, and the archives of later ones: without link-time
// optimisation it needs more of them.
func (s *rustcSide) noteLink(crate toolchain.Crate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.linker == "" {
		s.linker, s.flags = crate.Linker, crate.LinkFlags
	}
	for _, flag := range crate.LinkFlags {
		if isRustArchive(flag) && !slices.Contains(s.flags, flag) {
			s.flags = append(s.flags, flag)
		}
	}
}

func isRustArchive(word string) bool { return filepath.Ext(word) == ".rlib" }

func (s *rustcSide) linkFlags() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.flags)
}

// linkDriver puts the archives first and in a group, since a hybrid has those of both sides in no useful order.
func (s *rustcSide) linkDriver(flags []string) hybrid.Driver {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := hybrid.Driver{C: s.linker, CXX: s.linker, CXXFlags: []string{"-lstdc++"}, Flags: []string{"-Wl,--start-group"}}
	standardLibraries := 0
	for _, flag := range flags {
		if isRustArchive(flag) {
			d.Flags = append(d.Flags, flag)
		}
		if isRustArchive(flag) && strings.HasPrefix(filepath.Base(flag), "libstd-") {
			standardLibraries++
		}
	}
	d.Flags = slices.Concat(d.Flags, []string{"-Wl,--end-group"}, slices.DeleteFunc(slices.Clone(flags), isRustArchive))
	if standardLibraries > 1 { // two versions share a few names, such as that of the personality routine
		d.Flags = append(d.Flags, "-Wl,--allow-multiple-definition")
	}
	return d
}

package build

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/recording"
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/progress"
	"example.com/sz/internal/support/shell"
)

// Record returns what runs the user's own build with the good side as its compilers. The caller must close it.
func Record(ctx context.Context, o Options, events progress.Sink) (*recording.Recorder, error) {
	compilers, err := goodCompilers(ctx, o, events)
	if err != nil {
		return nil, err
	}
	return recording.Open(compilers, events)
}

// goodCompilers returns what stands for the good side in a build. For a backend, that is clang.
func goodCompilers(ctx context.Context, o Options, events progress.Sink) (c recording.Compilers, err error) {
	var specs [len(program.Roles)]spec
	for _, role := range program.Roles {
		specs[role], err = specOf(o, role)
		if err != nil {
			return c, err
		}
	}
	isRust := specs[program.Good].kind == rustcKind
	if isRust != (specs[program.Bad].kind == rustcKind) {
		return c, errors.New("-build searches one language: both -good and -bad must be a rustc, or neither")
	}
	if isRust && o.CFlags+o.Link.Flags+o.Link.GoodFlags+o.Link.BadFlags != "" {
		return c, errors.New("with -build, rustc takes no -cflags or -ldflags: put -Clink-arg=FLAG in the SPECs")
	}
	o.Tools.Cache = "off"
	flags, err := shell.Split("cflags", o.CFlags)
	if err != nil {
		return c, err
	}
	tools, err := openToolchain(ctx, o, claimsOf(flags, specs), specs, events)
	if err != nil {
		return c, err
	}
	if isRust && o.Target != "" {
		return c, errors.New("with -build, rustc takes no -target: cargo builds as -build says")
	}
	if isRust {
		return goodRustc(ctx, tools, specs[program.Good])
	}
	ldflags, err := shell.Split("ldflags", o.Link.Flags+" "+o.Link.GoodFlags)
	if err != nil {
		return c, err
	}
	command := []string{"clang"}
	if good := specs[program.Good]; good.kind.takesSource {
		command = good.command
		flags = append(flags, good.args...)
	}
	c.Flags = notMatching(flags, onlyForLink...)
	c.LinkFlags = slices.Concat(matching(flags, onlyForLink...), ldflags)
	if tools.Target.Cross() {
		c.Triple = tools.Target.Triple
		c.LeavesHosts = o.Target != "" && tools.Target != platform.X8632 // whose programs the host can run
	}
	c.Commands = map[program.Driver][]string{}
	c.OtherNames = map[program.Driver]string{}
	languages := map[program.Driver]*program.Language{program.CDriver: program.C, program.CXXDriver: program.CXX}
	if hasFortran(tools, specs[program.Good]) && hasFortran(tools, specs[program.Bad]) {
		languages[program.FortranDriver] = program.Fortran
	}
	for driver, language := range languages {
		compiler, err := tools.Find(ctx, language, command...)
		if err != nil {
			return c, err
		}
		c.Commands[driver] = compiler.Command
		const mayBeShared = true
		c.TargetFlags = append(tools.TargetFlags(compiler.Family),
			tools.HexagonClangFlags(compiler.Family, flags, mayBeShared)...)
		// A makefile may name the very compiler that fails.
		if bad := specs[program.Bad]; bad.kind.takesSource {
			path, _ := tools.Path(bad.program(), language) // the bad side reports that it is missing
			c.OtherNames[driver] = filepath.Base(path)
		}
	}
	return c, nil
}

func goodRustc(ctx context.Context, tools *toolchain.Toolchain, good spec) (c recording.Compilers, err error) {
	command, flags := good.rustcCommand()
	compiler, err := tools.Find(ctx, program.Rust, command...)
	if err != nil {
		return c, err
	}
	commands := map[program.Driver][]string{program.RustDriver: compiler.Command}
	return recording.Compilers{Commands: commands, Flags: flags, Rust: &recording.Rust{}}, nil
}

func hasFortran(tools *toolchain.Toolchain, s spec) bool {
	path, err := tools.Path(s.program(), program.Fortran)
	return s.kind.takesSource && err == nil && strings.Contains(filepath.Base(path), "gfortran")
}

// Recorded is [New] for the binaries of a build that [Record] has watched.
func Recorded(ctx context.Context, o Options, found program.Recording, events progress.Sink) (*Build, error) {
	good, err := specOf(o, program.Good)
	if err != nil {
		return nil, err
	}
	events = events.Distinct()
	read := func() (*program.Program, error) { return found.Read(good.kind.takesSource, events) }
	return newBuild(ctx, o, read, &Plugins{}, events)
}

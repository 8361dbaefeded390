package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/shell"
)

// Package returns the tree of the program's Debian package.
func (p *Program) Package(ctx context.Context) (string, error) {
	if p.Debian == nil {
		return "", errors.New("${PACKAGE} needs the key debian")
	}
	return p.store.unpack(ctx, *p.Debian)
}

// Options returns base, changed into the options with which szbuild builds the program's sources.
func (p *Program) Options(ctx context.Context, base build.Options) (build.Options, error) {
	e := expander{ctx: ctx, Program: p}
	base.Inputs.Files = slices.DeleteFunc(e.paths("sources", p.Sources), func(path string) bool {
		return slices.Contains(p.Omit, filepath.Base(path))
	})
	includes := e.includeFlags()
	machine := cmp.Or(base.Target, cmp.Or(platform.Host(), platform.X8664).Name)
	flags := slices.Concat(includes, e.words("cflags", p.CFlags), e.words("target-cflags", p.TargetCFlags[machine]))
	base.CFlags = strings.TrimSpace(shell.Join(flags...) + " " + base.CFlags)
	base.Link.Flags = strings.TrimSpace(shell.Join(e.words("ldflags", p.LDFlags)...) + " " + base.Link.Flags)
	if e.err == nil && len(base.Inputs.Files) == 0 {
		return base, errors.New("omit leaves no sources")
	}
	return base, e.err
}

// Module compiles the program to one module of bitcode. It returns base, made into the options
// with which szbuild builds that module: their only input.
func (p *Program) Module(ctx context.Context, base build.Options) (build.Options, error) {
	sources, err := p.Options(ctx, base)
	if err != nil {
		return base, err
	}
	b, err := build.New(ctx, sources, p.store.events)
	if err != nil {
		return base, err
	}
	defer b.Close()
	merged, err := build.Merge(ctx, b, p.dir)
	if err != nil {
		return base, err
	}
	path, err := p.store.Keep(p.Name+".bc", merged.Bitcode)
	base.Inputs.Files = []string{path}
	base.Tools.LLVM = b.LLVM().Name()
	base.CFlags = merged.CFlags
	base.Link.Flags = sources.Link.Flags
	return base, err
}

// HasVerdict reports whether the manifest says how to tell a right run from a wrong one.
func (p *Program) HasVerdict() bool { return p.Test+p.Expected != "" }

// Check returns a shell command, for szbisect -test, that runs {} and succeeds if it is right.
// Without a verdict of its own, the program must print what is in the file reference.
func (p *Program) Check(ctx context.Context, reference string) (string, error) {
	e := expander{ctx: ctx, Program: p}
	if p.Test != "" {
		command := e.exports() + e.setup() + "{ " + strings.TrimSpace(p.Test) + "\n}"
		return command, e.err
	}
	if p.Expected != "" {
		reference = e.file("expected", p.Expected)
	}
	// A pipe stops a wrong program that would print for ever. Its status has to go through the pipe too.
	const format = `%s(%s || echo "exit status $?" | tee /dev/stderr) | cmp - %s`
	command := fmt.Sprintf(format, e.setup(), e.invocation(), runner.Quote(reference))
	return command, e.err
}

// Record returns a shell command that runs {}, and leaves what it prints in the file reference.
func (p *Program) Record(ctx context.Context, reference string) (string, error) {
	e := expander{ctx: ctx, Program: p}
	command := e.setup() + e.invocation() + " >" + runner.Quote(reference)
	return command, e.err
}

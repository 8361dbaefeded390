package build

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/support/words"
)

// A linker works out the command that links a side's objects.
type linker struct {
	tools   *toolchain.Toolchain
	command string
	// implied are the compilers' flags that a link needs too, and ldflags the user's own.
	implied, ldflags []string
	// runtime belongs to neither side, and so is never a suspect.
	runtime []hybrid.Object
}

func newLinker(ctx context.Context, env *environment, o LinkOptions, sides ...*Side) (*linker, error) {
	ldflags, err := shell.Split("ldflags", o.Flags)
	if err != nil {
		return nil, err
	}
	if o.Command != "" {
		if !strings.Contains(o.Command, "{objects}") || !strings.Contains(o.Command, "{output}") {
			return nil, errors.New("-link needs both {objects} and {output}, as in 'cc {objects} -o {output}'")
		}
		if len(ldflags) > 0 {
			return nil, errors.New("-link and -ldflags exclude each other: put the flags in the command")
		}
	}
	l := &linker{tools: env.tools, command: o.Command, implied: impliedFlags(env, sides), ldflags: ldflags}
	l.runtime, err = compileRuntime(ctx, env)
	return l, err
}

// impliedFlags returns the compilers' flags that a link needs too, for the libraries that they imply.
func impliedFlags(env *environment, sides []*Side) []string {
	all := slices.Clone(env.frontEnd.cflags)
	for _, m := range env.program.Modules {
		all = append(all, m.Flags...)
	}
	for _, side := range sides {
		if side.kind.takesSource {
			all = append(all, side.args...)
		}
	}
	var implied []string
	for _, flag := range all {
		isForLink := words.HasAnyPrefix(flag, "-pthread", "-fopenmp", "-fsanitize=", "-stdlib=", "--coverage",
			"--sysroot=", "--target=", "-no-pie", "-fuse-ld=")
		if isForLink && !slices.Contains(implied, flag) {
			implied = append(implied, flag)
		}
	}
	return implied
}

// compileRuntime returns the object that a program in foreign IR needs, if it is one.
func compileRuntime(ctx context.Context, env *environment) ([]hybrid.Object, error) {
	var foreign []*program.Module
	for _, m := range env.program.Modules {
		if m.Language.Foreign != nil {
			foreign = append(foreign, m)
		}
	}
	if len(foreign) == 0 {
		return nil, nil
	}
	m := foreign[0]
	format := m.Language.Foreign
	if len(foreign) > 1 {
		return nil, fmt.Errorf("%s and %s are each a whole program: give one %s", m.Name, foreign[1].Name, format.Name)
	}
	if m.Triple == "" {
		_, err := m.ForeignText() // which says what is wrong
		return nil, fmt.Errorf("%s: %w", m.Name, err)
	}
	cc, err := env.tools.Find(ctx, program.C, "clang")
	if err != nil {
		return nil, err
	}
	c := toolchain.Compilation{
		Toolchain: env.tools,
		Compiler:  cc,
		Module:    &program.Module{Name: "the " + format.Name + " runtime", Language: program.C},
		Flags:     append(env.tools.TargetFlags(toolchain.Clang), "-O2", "-fPIE"),
	}
	data, err := c.RunOn(ctx, format.Runtime(), "-c", "-x", "c")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Module.Name, env.tools.WithCrossCure(err))
	}
	return []hybrid.Object{{Name: c.Module.Name, Data: data}}, nil
}

// driver links with a side's own compiler, which knows its run-time libraries, or else with the clang
// that made the IR, or else with the system's compiler.
func (l *linker) driver(s spec, extraFlags ...string) hybrid.Driver {
	d := hybrid.Driver{C: "cc", CXX: "c++", Command: l.command, Objects: l.runtime}
	d.Flags = slices.Concat(l.implied, l.ldflags, extraFlags)
	var name string
	switch {
	case s.kind.takesSource && program.DriverName.MatchString(s.program()):
		name = s.program()
	case s.kind.takesIR || l.tools.Target.Cross():
		name = "clang"
	default:
		return d
	}
	family := toolchain.Clang
	if !strings.Contains(filepath.Base(name), "clang") {
		family = toolchain.GCC
		d.Flags = slices.DeleteFunc(d.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--target=") })
	}
	d.Flags = append(l.tools.CrossLinkFlags(family, d.Flags), d.Flags...)
	if path, err := l.tools.Path(name, program.C); err == nil {
		d.C = path
	}
	if path, err := l.tools.Path(name, program.CXX); err == nil && path != d.C {
		d.CXX = path
	}
	d.Flags = slices.DeleteFunc(d.Flags, func(flag string) bool {
		return l.tools.HasRefused(d.C, flag) || l.tools.HasRefused(d.CXX, flag)
	})
	return d
}

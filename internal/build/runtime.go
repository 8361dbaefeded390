package build

import (
	"context"
	"fmt"
	"strings"

	"example.com/sz/internal/build/freestanding"
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// bringsLibraries reports whether the user's own build links the program, or any flags say where its libraries are.
func bringsLibraries(o Options, p *program.Program) bool {
	given := []string{o.Good, o.Bad, o.CFlags, o.Link.Command, o.Link.Flags, o.Link.GoodFlags, o.Link.BadFlags}
	given = append(given, p.Modules[0].Flags...)
	return p.Binaries != nil || strings.Contains(strings.Join(given, " "), "--sysroot")
}

// compileRuntime returns the object that a program needs if it has no C library, or is in foreign IR.
func compileRuntime(ctx context.Context, env *environment) ([]hybrid.Object, error) {
	if env.tools.IsFreestanding {
		return compileSupport(ctx, env, "the freestanding runtime", freestanding.Source(), freestanding.Flags...)
	}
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
	return compileSupport(ctx, env, "the "+format.Name+" runtime", format.Runtime(), "-O2", "-fPIE", format.RuntimeFlag)
}

// compileSupport compiles C of our own, with clang.
func compileSupport(
	ctx context.Context, env *environment, name string, source []byte, flags ...string,
) ([]hybrid.Object, error) {
	cc, err := env.tools.Find(ctx, program.C, "clang")
	if err != nil {
		return nil, err
	}
	c := toolchain.Compilation{
		Toolchain: env.tools,
		Compiler:  cc,
		Module:    &program.Module{Name: name, Language: program.C},
		Flags:     append(env.tools.TargetFlags(toolchain.Clang), flags...),
	}
	data, err := c.RunOn(ctx, source, "-c", "-x", "c")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Module.Name, env.tools.WithCrossCure(err))
	}
	return []hybrid.Object{{Name: c.Module.Name, Data: data}}, nil
}

package build

import (
	"context"
	"fmt"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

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

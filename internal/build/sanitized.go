package build

import (
	"context"
	"errors"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// lenientFlags give a meaning to what the language leaves undefined, and so blind a sanitizer.
var lenientFlags = []string{
	"-fwrapv", "-fwrapv-pointer", "-fno-strict-overflow", "-fno-delete-null-pointer-checks", "-fno-strict-aliasing",
	"-fno-strict-float-cast-overflow",
}

// A Sanitizing says which compiler makes a sanitized build.
type Sanitizing uint8

// The newest clang, or the target's gcc, may stand in for the good side's compiler.
const (
	ByGoodSide Sanitizing = iota
	ByNewestClang
	ByCrossGCC
)

// LinkSanitized writes the good build with a flag such as -fsanitize=address, under the bad side's rules of the
// language.
func (p *Pairing) LinkSanitized(ctx context.Context, flag string, by Sanitizing, output string) error {
	b := p.build
	if !slices.ContainsFunc(p.modules, func(m *program.Module) bool { return m.Is(program.Source) }) {
		return errors.New("it needs the program's C or C++ source")
	}
	if b.Good.kind == rustcKind {
		return errors.New("it needs C, C++ or Fortran; for Rust, try Miri")
	}
	side := b.Good.spec
	if by != ByGoodSide {
		compiler, err := b.standIn(by)
		if err != nil {
			return err
		}
		side = side.portedTo(compiler)
		side.args = append(side.args, "-O0") // it may be the very compiler whose optimiser is under suspicion
	}
	side.args = slices.DeleteFunc(slices.Clone(side.args), func(arg string) bool {
		return flag != "-fsanitize=address" && slices.Contains(lenientFlags, arg) && !slices.Contains(b.Bad.args, arg)
	})
	compile := func(ctx context.Context, m *program.Module) ([]byte, error) {
		if !m.Is(program.Source) {
			o, err := b.objects.object(ctx, b.Good, m, asGiven)
			return o.data, err
		}
		if by == ByNewestClang && m.Language.OnlyBy != "" {
			return nil, errors.New("clang cannot compile " + m.Language.Name)
		}
		c, err := b.env.frontEnd.compilation(ctx, side, m)
		if err != nil {
			return nil, err
		}
		return c.Run(ctx, flag, "-g", "-w", "-c")
	}
	objects := make([]hybrid.Object, len(p.modules))
	err := inParallel(ctx, len(objects), func(ctx context.Context, i int) error {
		data, err := compile(ctx, p.modules[i])
		objects[i] = hybrid.Object{Name: p.modules[i].Name, Data: data}
		return err
	})
	if err != nil {
		return err
	}
	line := b.linker.lineOf(side)
	line.flags = append(line.flags, flag) // so that a link for another machine is not static, if it cannot be
	return b.linker.linkModules(ctx, line, p.modules, objects, output, flag)
}

func (b *Build) standIn(by Sanitizing) (string, error) {
	if by == ByCrossGCC {
		return b.env.tools.CrossGCC()
	}
	return b.LLVM().FindNewest("clang")
}

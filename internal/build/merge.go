package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/shell"
)

// Merged is a whole program as one module.
type Merged struct {
	Bitcode []byte
	// CFlags are those of the build's that still matter for the module.
	CFlags string
}

// Merge links a build's modules into one of bitcode. Clang runs in dir, and the inputs' paths must be absolute.
func Merge(ctx context.Context, b *Build, dir string) (Merged, error) {
	modules := b.env.program.Modules
	parts := make([][]byte, len(modules))
	err := inParallel(ctx, len(parts), func(ctx context.Context, i int) error {
		m := *modules[i]
		m.Dir = dir
		if m.Is(program.Assembly) {
			return fmt.Errorf("%s: assembly cannot go into a module of bitcode", m.Name)
		}
		if format := m.Language.Foreign; format != nil {
			return fmt.Errorf("%s: a %s is a whole program, and cannot go into a module of bitcode; "+
				"szbuild and szbisect take it", m.Name, format.Name)
		}
		ir, err := b.env.frontEnd.bitcode(ctx, &m, hybrid.Files)
		if err != nil {
			return fmt.Errorf("%s: %w", m.Name, err)
		}
		parts[i] = ir.data
		return nil
	})
	if err != nil {
		return Merged{}, err
	}
	flags := slices.Concat(matching(b.linker.shared, bringsRuntime...), matching(b.linker.shared, "-fuse-ld="))
	if wantsFixedAddress(b.env.frontEnd.cflags) {
		flags = append(flags, "-fno-pie")
	}
	merged := Merged{Bitcode: parts[0], CFlags: shell.Join(flags...)}
	if len(parts) > 1 {
		merged.Bitcode, err = linkBitcode(ctx, b.env.tools, modules, parts)
	}
	return merged, err
}

func linkBitcode(
	ctx context.Context, tools *toolchain.Toolchain, modules []*program.Module, parts [][]byte,
) ([]byte, error) {
	link, err := tools.Tool(ctx, "llvm-link")
	if err != nil {
		return nil, err
	}
	var sums []string
	for _, part := range parts {
		sums = append(sums, cache.Sum(part))
	}
	return tools.Cache.Do(cache.Key(append(sums, "merge", link.Key)...), func() ([]byte, error) {
		scratch, err := os.MkdirTemp("", "sz-merge-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		args := []string{"-o", "-"}
		for i, part := range parts {
			name := fmt.Sprint(i, "-", filepath.Base(modules[i].Name))
			if err := os.WriteFile(filepath.Join(scratch, name), part, 0o666); err != nil {
				return nil, err
			}
			args = append(args, name)
		}
		merged, _, err := link.Run(ctx, scratch, nil, args...)
		return merged, err
	})
}

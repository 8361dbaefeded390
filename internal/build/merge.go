package build

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/cli"
)

// Merge returns the program as one module of bitcode. Clang runs in dir, and the inputs' paths must
// be absolute.
func (b *Build) Merge(ctx context.Context, dir string) ([]byte, error) {
	parts, sums := make([][]byte, len(b.modules)), make([]string, len(b.modules))
	err := each(ctx, len(parts), func(ctx context.Context, i int) error {
		m := b.modules[i]
		m.dir = dir
		if m.language == assembly {
			return fmt.Errorf("%s: assembly cannot go into a module of bitcode", m.name)
		}
		if m.language == pexe {
			return fmt.Errorf("%s: a pexe is a whole program, and cannot go into a module of bitcode; szbuild and szbisect take it", m.name)
		}
		ir, err := b.bitcode(ctx, m, asGiven)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		parts[i], sums[i] = ir.data, cache.Sum(ir.data)
		return nil
	})
	if err != nil || len(parts) == 1 {
		return parts[0], err
	}
	link, err := b.compiler(ctx, []string{"llvm-link"}, bitcode)
	if err != nil {
		return nil, err
	}
	return b.cache.Do(cache.Key(append(sums, "merge", link.key)...), func() ([]byte, error) {
		scratch, err := os.MkdirTemp("", "sz-merge-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		args := []string{"-o", "-"}
		for i, part := range parts {
			args = append(args, fmt.Sprint(i, "-", filepath.Base(b.modules[i].name)))
			err = cmp.Or(err, os.WriteFile(filepath.Join(scratch, args[len(args)-1]), part, 0o666))
		}
		if err != nil {
			return nil, err
		}
		merged, _, err := link.run(ctx, scratch, nil, args...)
		return merged, err
	})
}

// ModuleFlags returns the -cflags that still matter once the sources are a module.
func (b *Build) ModuleFlags() string {
	flags := slices.Clone(b.runtimeFlags())
	if wantsFixedAddress(b.cflags) {
		flags = append(flags, "-fno-pie")
	}
	return cli.Join(flags...)
}

package build

// This file has a crate of a recorded build find its side's libraries in the place of the build's.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// cratesLibraries are those that one side's crates use at one split.
type cratesLibraries struct {
	side     *cratesSide
	compiler *toolchain.Compiler
	split    hybrid.Split
}

// splitOf says how a crate is compiled. It is false for a macro that the build's own compiler can load.
func (l cratesLibraries) splitOf(c *program.Crate) (_ hybrid.Split, isReplayed bool) {
	if !c.Options.IsProcMacro() {
		return l.split, true
	}
	_, err := os.Stat(c.Linked())
	return asGiven, err != nil || !slices.Equal(c.Compiler, l.compiler.Command)
}

// compile returns a key that changes whenever one of the crates does.
func (l cratesLibraries) compile(ctx context.Context, crates []*program.Crate) (string, error) {
	var keys []string
	for _, c := range crates {
		if split, isReplayed := l.splitOf(c); isReplayed {
			done, err := l.side.replay(ctx, c, split)
			if err != nil {
				return "", err
			}
			keys = append(keys, done.Key)
		}
	}
	return cache.Key(keys...), nil
}

// pathOf returns what stands for one of the build's files.
func (l cratesLibraries) pathOf(path string) string {
	if c := l.side.byOutput[path]; c != nil {
		if split, isReplayed := l.splitOf(c); isReplayed {
			return filepath.Join(l.side.dirOf(c, split), filepath.Base(path))
		}
	}
	return path
}

// redirect points --extern and -L at the side's libraries.
func (l cratesLibraries) redirect(options program.RustOptions, dir string) (changed program.RustOptions, err error) {
	for _, o := range options {
		name, path, hasPath := strings.Cut(o.Value, "=")
		kind, searched := program.SplitSearchPath(o.Value)
		switch {
		case o.Name == "--extern" && hasPath:
			o.Value = name + "=" + l.pathOf(program.Within(dir, path))
		case o.Name == "-L" && kind != "native":
			if kind == "all" {
				changed = append(changed, program.RustOption{Name: "-L", Value: "native=" + searched})
			}
			mirror, err := l.mirror(program.Within(dir, searched))
			if err != nil {
				return nil, err
			}
			o.Value = kind + "=" + mirror
		}
		changed = append(changed, o)
	}
	return changed, nil
}

// mirror returns a directory of links to what stands for each library in one of the build's. Given both
// directories, rustc could take the build's own for the side's.
func (l cratesLibraries) mirror(dir string) (string, error) {
	return memoized(&l.side.mirrors, mirrorKey{dir, l.split}, func() (string, error) {
		mirror := l.side.pathFor(l.split, "libraries", dir)
		if err := errors.Join(os.RemoveAll(mirror), os.MkdirAll(mirror, 0o700)); err != nil {
			return "", err
		}
		var paths []string
		entries, _ := os.ReadDir(dir) // the build may have removed it
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
		for path := range l.side.byOutput {
			if filepath.Dir(path) == dir {
				paths = append(paths, path)
			}
		}
		slices.Sort(paths)
		for _, path := range slices.Compact(paths) {
			if !slices.Contains([]string{".rlib", ".rmeta", ".so"}, filepath.Ext(path)) {
				continue
			}
			if err := os.Symlink(l.pathOf(path), filepath.Join(mirror, filepath.Base(path))); err != nil {
				return "", err
			}
		}
		return mirror, nil
	})
}

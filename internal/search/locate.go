package search

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid/inspect"
)

// locate finds where the culprits' members are defined, as far as debug information can be had.
func (h *hunt) locate(ctx context.Context, culprits []bisect.Culprit) {
	byFile := map[string][]*bisect.Function{}
	for _, c := range culprits {
		for i := range c.Functions {
			f := &c.Functions[i]
			byFile[f.File] = append(byFile[f.File], f)
		}
	}
	for file, wanted := range byFile {
		bench, err := h.build.Workbench(file)
		if err != nil {
			continue
		}
		for object := range bench.DebugObjects(ctx) {
			places := inspect.Places(object)
			for _, f := range wanted {
				place := inspect.Find(places, f.Symbol)
				f.Source, f.Line = shorten(place.File, file), place.Line
			}
			if slices.ContainsFunc(wanted, func(f *bisect.Function) bool { return f.Line != 0 }) {
				break
			}
		}
	}
}

// shorten names a source as the user named the input, or else from the working directory.
func shorten(source, input string) string {
	source = strings.TrimPrefix(source, "/proc/self/cwd/") // as Bazel has compilers record it
	if absolute, err := filepath.Abs(input); err == nil && absolute == source {
		return input
	}
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, source); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return source
}

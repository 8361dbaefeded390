package search

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid/inspect"
	"example.com/sz/internal/program"
)

// findSources fills in where the culprits' members are defined, as far as debug information can be had.
func findSources(ctx context.Context, pairing *build.Pairing, culprits []bisect.Culprit) {
	byFile := map[string][]*bisect.Function{}
	for _, c := range culprits {
		for i := range c.Functions {
			f := &c.Functions[i]
			byFile[f.File] = append(byFile[f.File], f)
		}
	}
	for file, wanted := range byFile {
		bench, err := pairing.Workbench(file)
		if err != nil {
			continue
		}
		for object := range bench.DebugObjects(ctx) {
			places := inspect.Places(object)
			for _, f := range wanted {
				place := inspect.Find(places, f.Symbol)
				f.Source = sourceName(place.File, file)
				f.Line = place.Line
			}
			if slices.ContainsFunc(wanted, func(f *bisect.Function) bool { return f.Line != 0 }) {
				break
			}
		}
	}
}

// sourceName names a source as the user named the input, or else from the working directory.
func sourceName(source, input string) string {
	source = strings.TrimPrefix(source, "/proc/self/cwd/") // as Bazel has compilers record it
	if absolute, err := filepath.Abs(input); err == nil && absolute == source {
		return input
	}
	return program.Shorten(source)
}

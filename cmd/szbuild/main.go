// Szbuild builds an executable with one code generator, or a hybrid of two.
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"

	"example.com/sz/internal/bazel"
	"example.com/sz/internal/build"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/support/mangled"
	"example.com/sz/internal/support/progress"
)

const help = `
Builds an executable from .c, .cpp, .f90, .rs, .ll, .bc and .pexe files. The
selected functions come from the bad side and the rest from the good; with no
selection, it is the plain bad build.

A SPEC is 'sz FLAGS', 'plugin:PATH FLAGS', or an llc, a rustc, or a C, C++ or
Fortran compiler with its flags. A PAT is an index from -list, a range A:B of
them, or a name or regular expression that matches a whole symbol, demangled
name or FILE:symbol.
With -compdb or two build trees, inputs are optional and pick among their files.
With -build, the hybrid takes the place of all that the project's build links.`

const exitFailed = 1

func main() {
	if len(os.Args) > 1 {
		if job := bazel.Internal(os.Args[1]); job != nil {
			if err := job(context.Background(), os.Args[2:]); err != nil {
				fmt.Fprintln(os.Stderr, err)
				os.Exit(exitFailed)
			}
			return
		}
	}
	cli.Command[*config.Build]{Defaults: config.NewBuild, Help: help, Run: run}.Main()
}

// open returns the build and its selection: the user's own, or a Bazel target's.
func open(ctx context.Context, s *config.Build, events progress.Sink) (*build.Build, selection.Patterns, error) {
	if s.Manifest == "" {
		b, err := build.New(ctx, s.Build, events)
		return b, s.Patterns, err
	}
	manifest, err := bazel.ReadManifest(s.Manifest, s.Build)
	if err == nil && !s.List {
		err = manifest.CheckOutput(s.Output)
	}
	if err != nil {
		return nil, s.Patterns, err
	}
	b, err := manifest.Build(ctx, manifest.BuildOptions(s.Build), events)
	return b, manifest.Patterns(s.Patterns), err
}

func run(ctx context.Context, s *config.Build, events progress.Sink) (int, error) {
	if s.Build.Inputs.Build != "" {
		return runRecorded(ctx, s, events)
	}
	if !s.List {
		if err := s.Build.Inputs.CheckOutput(s.Output); err != nil {
			return cli.ExitUsage, err
		}
	}
	b, patterns, err := open(ctx, s, events)
	if err != nil {
		return cli.ExitUsage, err
	}
	defer b.Close()
	return write(ctx, s, b, patterns, s.Output, events)
}

// write links the selected hybrid to output, or lists the functions.
func write(
	ctx context.Context, s *config.Build, b *build.Build, patterns selection.Patterns, output string,
	events progress.Sink,
) (int, error) {
	if !s.List && patterns.IsEmpty() {
		return status(b.Link(ctx, b.Bad, output))
	}
	pairing, err := b.Pair(ctx, build.Scope{Split: b.Splits[0], Within: s.Within})
	if err != nil {
		return exitFailed, err
	}
	b.Close()
	bad, err := patterns.Functions(pairing.Items(), events)
	if err != nil {
		return cli.ExitUsage, err
	}
	badData, err := patterns.Data(pairing.Items())
	if err != nil {
		return cli.ExitUsage, err
	}
	if s.List {
		functions, _ := selection.Partition(pairing.Items())
		return status(list(functions, bad))
	}
	return status(pairing.Link(ctx, append(bad, badData...), output))
}

func status(err error) (int, error) {
	if err != nil {
		return exitFailed, err
	}
	return 0, nil
}

func list(functions []hybrid.Item, bad []int) error {
	out := bufio.NewWriter(os.Stdout)
	for i, f := range functions {
		side := "good"
		if _, isBad := slices.BinarySearch(bad, i); isBad {
			side = "bad"
		}
		_, _ = fmt.Fprintf(out, "%d\t%s\t%s\t%s", i, side, f.Symbol, f.File) // Flush reports errors
		// Scripts count on four fields for C++.
		if name := selection.Name(f); name != f.Symbol && !mangled.IsCXX(f.Symbol) {
			_, _ = fmt.Fprint(out, "\t", name)
		}
		_, _ = fmt.Fprintln(out)
	}
	return out.Flush()
}

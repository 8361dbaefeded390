// Szbuild builds an executable with one code generator, or a hybrid of two.
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"

	"example.com/sz/internal/bazel"
	"example.com/sz/internal/build"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
)

const help = `
Builds an executable from .c, .cpp, .ll, .bc and .pexe files. The selected
functions come from the bad side and the rest from the good; with no selection,
it is the plain bad build.

A SPEC is 'sz FLAGS', 'plugin:PATH FLAGS', or an llc or a C or C++ compiler with
its flags. A PAT is an index from -list, a range A:B of them, or a name or
regular expression that matches a whole symbol, demangled name or FILE:symbol.
With -compdb or two build trees, inputs are optional and pick among their files.`

const exitFailed = 1

func main() {
	bazel.Intercept()
	cli.Program{Name: "szbuild", Command: config.Build, Help: help, Run: run}.Main()
}

func open(ctx context.Context, s *config.Settings) (*build.Build, error) {
	if s.Manifest == "" {
		return build.New(ctx, s)
	}
	manifest, err := bazel.ReadManifest(s.Manifest, s)
	if err != nil {
		return nil, err
	}
	return manifest.Build(ctx, s)
}

func run(ctx context.Context, s *config.Settings) (int, error) {
	if !s.List {
		if err := cli.CheckOutput(s.Output, s.Inputs); err != nil {
			return cli.ExitUsage, err
		}
	}
	b, err := open(ctx, s)
	if err != nil {
		return cli.ExitUsage, err
	}
	defer b.Close()
	if !s.List && len(s.Include)+len(s.Exclude)+len(s.IncludeData) == 0 {
		return status(b.Link(ctx, b.Bad, s.Output))
	}
	program, err := b.Pair(ctx)
	if err != nil {
		return exitFailed, err
	}
	b.Close()
	functions, _ := selection.Split(program.Items())
	bad, err := selection.Functions(functions, s.Include, s.Exclude)
	if err != nil {
		return cli.ExitUsage, err
	}
	badData, err := selection.Data(program.Items(), s.IncludeData)
	if err != nil {
		return cli.ExitUsage, err
	}
	if s.List {
		return status(list(functions, bad))
	}
	return status(program.Link(ctx, b.Driver, append(bad, badData...), s.Output))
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
		if len(bad) > 0 && bad[0] == i {
			side, bad = "bad", bad[1:]
		}
		_, _ = fmt.Fprintf(out, "%d\t%s\t%s\t%s\n", i, side, f.Symbol, f.File) // Flush reports errors
	}
	return out.Flush()
}

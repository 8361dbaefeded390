// Szbisect names the function that one code generator compiles wrongly and another does not.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/search"
	"example.com/sz/internal/search/calls"
	"example.com/sz/internal/search/reduce"
	"example.com/sz/internal/search/report"
	"example.com/sz/internal/support/outfile"
	"example.com/sz/internal/support/progress"
)

const help = `
Finds the function that makes the bad build of a program fail, by testing
hybrids of it and the good build. Inputs are .c, .cpp, .f90, .rs, .ll, .bc and
.pexe files. SPEC and PAT are as for szbuild; the selected functions are the
suspects.
With -build the program is all that the project's own build links, as in:
  szbisect -good 'gcc -O1' -bad 'clang -O3' -build make -test 'make check'
With -metric it ranks functions by their share of a slowdown, or of a drift:
  szbisect -good 'gcc-12 -O2' -bad 'gcc-13 -O2' -metric time -args input *.c
With -jit it searches the routines that a Go program compiles with package jit:
  szbisect -jit -good 'sz -Om1' -bad 'sz -O2' -test ./app
With -bazel the program is a cc_test or an sz_test, and flags for Bazel follow --.

It exits 0 with a culprit, 1 if the bad build passes, 2 for a wrong call, a
build error or a good build that fails, and 3 if it cannot conclude.`

var exitStatus = map[bisect.Outcome]int{
	bisect.Found:        0,
	bisect.NoFailure:    1,
	bisect.GoodFails:    2,
	bisect.Inconclusive: 3,
}

// services are what the scripts in -out ask of this command, by its first argument.
var services = map[string]func(ctx context.Context, args []string) error{
	build.GenerateFlag: build.Generate,
	reduce.GuardFlag:   reduce.Guard,
	reduce.JudgeFlag:   reduce.Judge,
	build.FilterFlag: func(ctx context.Context, args []string) error {
		return build.Filter(ctx, args, os.Stdin, os.Stdout)
	},
	calls.StopFlag: func(ctx context.Context, args []string) error {
		return calls.Stop(ctx, calls.Dir(args[0]), os.Stdout)
	},
}

func main() {
	if len(os.Args) > 2 && services[os.Args[1]] != nil {
		if err := services[os.Args[1]](context.Background(), os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, "szbisect:", err)
			os.Exit(1)
		}
		return
	}
	cli.Command[*config.Bisect]{Defaults: config.NewBisect, Help: help, Run: run}.Main()
}

func run(ctx context.Context, s *config.Bisect, events progress.Sink) (int, error) {
	if s.Out != "" { // the report may go there
		if err := os.MkdirAll(s.Out, 0o777); err != nil {
			return cli.ExitUsage, fmt.Errorf("-out: %w", err)
		}
	}
	if s.JSON != "" {
		if err := s.Build.Inputs.CheckOutput(s.JSON); err != nil {
			return cli.ExitUsage, err
		}
		s.Bazel.Report = s.JSON
	}
	if s.Test.Install != "" {
		if err := s.Build.Inputs.CheckOutput(s.Test.Install); err != nil {
			return cli.ExitUsage, fmt.Errorf("-install: %w", err)
		}
	}
	result, err := search.Run(ctx, s.Options, events)
	if err != nil {
		return cli.ExitUsage, err
	}
	summary := report.Summary{Report: result, ShowsSizes: s.Strategy.All, IsJIT: s.JIT}
	if s.Out != "" {
		summary.Page = filepath.Join(s.Out, search.PageName)
	}
	summary.Write(os.Stdout)
	if s.JSON != "" {
		if err := outfile.WriteJSON(s.JSON, result); err != nil {
			return cli.ExitUsage, err
		}
	}
	switch result.Outcome {
	case bisect.Found:
	case bisect.Inconclusive:
		err = errors.New("inconclusive: " + result.Reason)
	default:
		err = errors.New(result.Reason)
	}
	return exitStatus[result.Outcome], err
}

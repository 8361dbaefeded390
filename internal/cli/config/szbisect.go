package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"example.com/sz/internal/build"
	"example.com/sz/internal/search"
)

// Bisect holds szbisect's settings.
type Bisect struct {
	search.Options
	// JSON is the path of the report.
	JSON string
}

// NewBisect returns the defaults.
func NewBisect() *Bisect {
	return &Bisect{Options: search.Options{
		Build:      build.Options{Good: defaultGood, Bad: defaultBad},
		ReduceTime: 3 * time.Minute,
		Strategy:   search.Strategy{Jobs: 1},
	}}
}

// Command implements [Settings].
func (*Bisect) Command() string { return "szbisect" }

func (s *Bisect) table() []setting {
	return slices.Concat(
		sideSettings(&s.Build, &s.Test.Runner),
		programSettings(&s.Build, &s.Bazel.Manifest),
		patternSettings(&s.Patterns),
		[]setting{
			option("bazel", &s.Bazel.Label,
				"search the cc_test or sz_test `LABEL`, with Bazel running the probes; flags for Bazel follow --"),
			option("bazel-command", &s.Bazel.Command,
				"the `COMMAND` that starts Bazel, with any startup options (default bazel)"),
			option("jit", &s.JIT, "search the routines that the program of -test compiles with package jit"),
			option("test", &s.Test.Command,
				"a shell `COMMAND` that exits 0 if the hybrid {} works, or 125 if it cannot tell"),
			option("args", &s.Test.Args,
				"without -test: run the hybrid with `ARGS`, and compare it with the good build"),
			option("metric", &s.Metric.Name,
				"rank functions by their effect on a shell `COMMAND`'s last line, or with 'time' on processor time"),
			option("metric-runs", &s.Metric.Runs, "with -metric: measure at most `N` runs (default 1000)"),
			option("stdin", &s.Test.Stdin, "give each run `FILE` as its standard input"),
			option("timeout", &s.Test.Timeout,
				"fail a run after this `DURATION` (default: from the builds' own times)"),
			option("install", &s.Test.Install,
				"put each hybrid at `PATH` while it is tested, and then restore what was there"),
			option("all", &s.Strategy.All, "find every culprit, not just the first"),
			option("flaky", &s.Strategy.Flaky,
				"the failure shows only in some runs: repeat them as the evidence requires"),
			option("no-trace", &s.Strategy.NoTrace, "do not trace the test to search first the suspects that it runs"),
			option("jobs", &s.Strategy.Jobs, "run `N` probes at once (default 1)").or("j"),
			option("explain", &s.Explain, "go on to name the pass, try the sanitizers and write a reproducer"),
			option("reduce", &s.Reduce, "explain, and then shrink the reproducer with llvm-reduce or C-Vise"),
			option("reduce-time", &s.ReduceTime, "stop reducing each reproducer after this `DURATION` (default 3m)"),
			option("out", &s.Out,
				"keep the journal, the executables and the HTML report in `DIR` (default with -explain: szbisect-out)"),
			option("json", &s.JSON, "write the report to `FILE`"),
		})
}

const defaultOut = "szbisect-out"

func (s *Bisect) finish(origins map[string]origin) error {
	if s.JIT {
		return s.finishJIT(origins)
	}
	if err := s.checkReduce(origins); err != nil {
		return err
	}
	if s.Explain && s.Out == "" {
		s.Out = defaultOut
	}
	if err := finishProgram(&s.Build, s.Bazel.IsGiven(), origins); err != nil {
		return err
	}
	s.Build.RunsInvalid = true // a search is for wrong code
	test, err := s.chooseMetric(origins)
	if err != nil {
		return err
	}
	if s.Bazel.IsGiven() {
		return s.makePathsAbsolute()
	}
	if err := s.chooseTest(test, origins["args"]); err != nil {
		return err
	}
	if s.Build.Inputs.Build != "" && s.Test.Command == "" {
		return errors.New("-build needs -test, such as -test 'make check'")
	}
	if s.Build.Inputs.Build != "" && s.Test.Runner != "" {
		return errors.New("-build and -runner exclude each other: have -test start the emulator, " +
			"as in -test 'qemu-arm -L /usr/arm-linux-gnueabihf ./check'")
	}
	return refuseBesideBuild(s.Build.Inputs.Build, map[string]string{"-install": s.Test.Install})
}

// checkReduce also turns on -explain, which -reduce starts from.
func (s *Bisect) checkReduce(origins map[string]origin) error {
	switch {
	case !s.Reduce && origins["reduce-time"].source == fromFlag:
		return errors.New("-reduce-time needs -reduce")
	case !s.Reduce:
		return nil
	case s.ReduceTime <= 0:
		return fmt.Errorf("%s must be more than 0", origins["reduce-time"].name)
	}
	s.Explain = true
	return nil
}

// makePathsAbsolute keeps the outputs in place when the search moves to Bazel's execution root.
func (s *Bisect) makePathsAbsolute() (err error) {
	paths := []*string{&s.Out, &s.JSON}
	if s.Build.Tools.Cache != "off" {
		paths = append(paths, &s.Build.Tools.Cache)
	}
	for _, path := range paths {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	return err
}

// chooseTest lets either way of testing override the other, as a value overrides a weaker one.
func (s *Bisect) chooseTest(test, args origin) error {
	switch {
	case s.Test.Command == "" || s.Test.Args == "":
	case test.source > args.source:
		s.Test.Args = ""
	case test.source < args.source:
		s.Test.Command = ""
	default:
		return fmt.Errorf("%s and %s exclude each other: put the arguments in the test, after {}", test.name, args.name)
	}
	return nil
}

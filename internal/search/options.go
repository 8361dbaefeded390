package search

import (
	"time"

	"cmp"

	"example.com/sz/bisect"
	"example.com/sz/internal/bazel"
	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/search/runner"
)

// Options describe a search. Each stage gets only its own part, and none changes during the search.
type Options struct {
	Build build.Options
	// Bazel, if it is given, names a target that stands for the program and its test.
	Bazel bazel.Options
	// JIT searches the routines that the test compiles while it runs. Of Build, only the sides and tools count.
	JIT bool
	// Patterns pick the suspects.
	Patterns selection.Patterns
	Test     runner.Settings
	Strategy Strategy
	Metric   Metric
	// Explain goes on from each culprit to its cause. It needs Out.
	Explain bool
	// Reduce then shrinks each reproducer, for up to ReduceTime. It needs Explain.
	Reduce     bool
	ReduceTime time.Duration
	// Out is an existing directory for the journal and the evidence, or empty.
	Out string
}

// Strategy says how to bisect.
type Strategy struct {
	// All finds every culprit, and Flaky allows for a failure that shows only in some runs.
	All, Flaky bool
	// Jobs is how many probes may run at once.
	Jobs int
	// NoTrace keeps the search from finding out which suspects the test runs.
	NoTrace bool
}

// Metric asks for a ranking of what moves a number, in place of a search for what fails.
type Metric struct {
	// Name is "time", or else the test's command, or empty.
	Name string
	// Runs bounds the effort, or is 0 for the default.
	Runs int64
}

func (m Metric) kind() runner.Metric {
	switch m.Name {
	case "":
		return runner.NoMetric
	case bisect.MetricTime:
		return runner.ProcessorTime
	}
	return runner.LastLine
}

func (m Metric) budget() int {
	const defaultRuns = 1000
	return int(cmp.Or(m.Runs, defaultRuns))
}

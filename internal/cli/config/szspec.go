package config

import (
	"slices"

	"example.com/sz/internal/bench"
	"example.com/sz/internal/build"
)

// Spec holds szspec's settings.
type Spec struct {
	bench.Options
	// Programs are names from Manifests.
	Programs, Manifests []string
	Store               string
	// List, Modules and Check each do one job in place of measuring.
	List           bool
	Modules, Check string
	// JSON and Chart are the paths of the reports.
	JSON, Chart string
}

// NewSpec returns the defaults.
func NewSpec() *Spec {
	return &Spec{Options: bench.Options{Build: build.Options{Good: defaultGood, Bad: defaultBad}, Repeat: 3}}
}

// Command implements [Settings].
func (*Spec) Command() string { return "szspec" }

func (s *Spec) table() []setting {
	return slices.Concat(
		sideSettings(&s.Build, &s.Runner),
		patternSettings(&s.Patterns),
		[]setting{
			option("suite", &s.Manifests,
				"take the programs from the manifest `FILE`, or from 'builtin' (the default); may be repeated"),
			option("list", &s.List, "list the programs, and build nothing"),
			option("run", &s.Run, "also run the programs, check their output and time them"),
			option("peer", &s.Peers,
				"compare with this `SPEC`, or with 'none'; may be repeated (default 'llc -O0' and 'llc -O2')"),
			option("repeat", &s.Repeat, "measure in `N` rounds (default 3)"),
			option("figures", &s.Figures,
				"take all the translator's figures: both levels, two threads, memory and scaling"),
			option("scaling", &s.Scaling,
				"time generated modules against others a tenth their size, and only the programs named"),
			option("timeout", &s.Timeout, "fail a run after this `DURATION` (default: from the runs that passed)"),
			option("json", &s.JSON, "write the report to `FILE`"),
			option("chart", &s.Chart, "write a chart of the ratios to the SVG `FILE`"),
			option("out", &s.Out, "keep each program's executable as `DIR`/NAME"),
			option("modules", &s.Modules, "only write each program's bitcode to `DIR`/NAME.bc"),
			option("check", &s.Check, "only run `EXE`, which was built elsewhere, as the named program, and check it"),
			option("store", &s.Store,
				"keep sources and modules in `DIR` (default: sz-suite in the user's cache directory)"),
			{key: "programs", target: &s.Programs, role: operands},
		})
}

func (*Spec) finish(map[string]origin) error { return nil }

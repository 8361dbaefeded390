package config

import (
	"errors"
	"slices"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid/selection"
)

// Build holds szbuild's settings.
type Build struct {
	Build    build.Options
	Patterns selection.Patterns
	// Manifest describes the program, if the Bazel rules have started the command.
	Manifest string
	// Within names the files to take apart, or is empty for all.
	Within []string
	List   bool
	Output string
}

// NewBuild returns the defaults.
func NewBuild() *Build {
	return &Build{Build: build.Options{Good: defaultGood, Bad: defaultBad}, Output: "a.out"}
}

// Command implements [Settings].
func (*Build) Command() string { return "szbuild" }

func (s *Build) table() []setting {
	unusedRunner := new(string)
	return slices.Concat(
		sideSettings(&s.Build, unusedRunner),
		programSettings(&s.Build, &s.Manifest),
		patternSettings(&s.Patterns),
		[]setting{
			option("include-data", &s.Patterns.IncludeData,
				"take the data that match `PAT` from the bad side; may be repeated"),
			option("within", &s.Within, "take apart only the `FILE`, and link the others whole; may be repeated"),
			option("list", &s.List, "list the functions and their sides, and link nothing"),
			option("output", &s.Output, "write the executable to `EXE` (default a.out)").or("o"),
		})
}

func (s *Build) finish(origins map[string]origin) error {
	if s.Build.Inputs.Build != "" && origins["output"].source != fromDefault {
		return errors.New("-build and -o exclude each other: the hybrid is left where the build puts its binaries")
	}
	return finishProgram(&s.Build, s.Manifest != "", origins)
}

package config

import (
	"errors"
	"fmt"
	"slices"

	"example.com/sz/internal/build"
	"example.com/sz/internal/search"
	"example.com/sz/internal/search/runner"
)

// jitKeys are the settings that bear on a search among routines.
var jitKeys = []string{
	"jit", "good", "bad", "llvm", "plugin-timeout", "cache", "cache-size", "include", "exclude",
	"test", "metric", "metric-runs", "stdin", "timeout", "all", "flaky", "no-trace", "jobs", "explain", "out", "json",
}

// finishJIT refuses the flags that describe a build. A file or a variable may have such settings for other searches.
func (s *Bisect) finishJIT(origins map[string]origin) error {
	for _, setting := range s.table() {
		switch {
		case origins[setting.key].source != fromFlag || slices.Contains(jitKeys, setting.key):
		case setting.role == operands:
			return errors.New("-jit takes no input files: give the command that runs the program as -test")
		default:
			return fmt.Errorf("-jit and -%s exclude each other: the program is run as it is, by -test", setting.key)
		}
	}
	if _, err := s.chooseMetric(origins); err != nil {
		return err
	}
	if s.Test.Command == "" {
		return errors.New("-jit needs -test, such as -test ./app")
	}
	if s.Explain && s.Out == "" {
		s.Out = defaultOut
	}
	s.Options = search.Options{
		JIT:      true,
		Build:    build.Options{Good: s.Build.Good, Bad: s.Build.Bad, Tools: s.Build.Tools},
		Patterns: s.Patterns,
		Test:     runner.Settings{Command: s.Test.Command, Stdin: s.Test.Stdin, Timeout: s.Test.Timeout},
		Metric:   s.Metric,
		Strategy: s.Strategy,
		Explain:  s.Explain,
		Out:      s.Out,
	}
	return nil
}

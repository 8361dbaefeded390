package search

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"example.com/sz/internal/build"
	"example.com/sz/internal/build/recording"
	"example.com/sz/internal/build/toolpath"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/progress"
	"example.com/sz/internal/support/shell"
)

// A subject is the program and its test, however the user has described them.
type subject struct {
	// options are the search's, with all that a Bazel target decides filled in.
	options  Options
	build    *build.Build
	test     runner.Test
	executor executor
	// testHere is set if the executor runs the test elsewhere. It gives the test for this machine, with its files
	// in a directory.
	testHere func(dir string) (runner.Test, error)
	// width is how many probes may run at once.
	width int
	// firstLimit is the time-out of the good build, or 0.
	firstLimit time.Duration
	// testIdentity, if set, stands for the test in the journal. testFiles are those that the test may read.
	testIdentity string
	testFiles    []string
	// recorder is set for the user's own build. binaries are those that the test uses, as earlyRuns have shown.
	recorder  *recording.Recorder
	binaries  []string
	earlyRuns int
	// reproduction returns the command that makes the hybrid which szbuild's flags select.
	reproduction func(scope build.Scope, selection []string) string
}

func (s *subject) close() {
	s.executor.close()
	s.build.Close()
	if s.recorder != nil {
		s.recorder.Close()
	}
}

// openLocalSubject is for a program that we compile and test on this machine.
func openLocalSubject(ctx context.Context, o Options, work *workspace, events progress.Sink) (*subject, error) {
	test, err := o.Test.Test(o.Build.Inputs.Files)
	if err != nil {
		return nil, err
	}
	s := &subject{options: o, test: test, width: o.Strategy.Jobs, testFiles: guessTestFiles(test, o.Test.Args)}
	if test.Install == "" && test.Command != "" && !strings.Contains(test.Command, "{}") {
		events.Notef("warning: the test has no {} and there is no -install, so it is not told where the hybrid is")
	}
	if test.Install != "" && s.width > 1 {
		events.Notef("-install has one path for all hybrids, so they run one at a time")
		s.width = 1
	}
	if err := runner.Restore(test.Install); err != nil { // after a search that was killed along with its keeper
		return nil, err
	}
	s.executor = &local{test: test, dir: work.dir}
	s.reproduction = s.szbuildCommand
	s.build, err = build.New(ctx, o.Build, events)
	return s, err
}

// szbuildCommand spells out every setting that shapes the hybrid, wherever it came from.
func (s *subject) szbuildCommand(scope build.Scope, selection []string) string {
	inputs := s.options.Build.Inputs.Files
	line := slices.Concat([]string{szbuild()}, s.build.Flags(scope.Split), selection)
	for _, file := range scope.Within {
		line = append(line, "-within", file)
	}
	if s.recorder == nil {
		line = append(line, "-o", "hybrid")
	}
	if slices.ContainsFunc(inputs, func(path string) bool { return strings.HasPrefix(path, "-") }) {
		line = append(line, "--")
	}
	return shell.Join(append(line, inputs...)...)
}

// szbuild returns a name that runs it: its path, if it is beside this command and not on PATH.
func szbuild() string {
	const name = "szbuild"
	if _, err := exec.LookPath(name); err != nil {
		if path, err := toolpath.Plugin(name); err == nil {
			return path
		}
	}
	return name
}

// guessTestFiles returns whatever the test may read: any of its words may be a file, or a command on PATH.
func guessTestFiles(test runner.Test, args string) []string {
	quoted, _ := shellquote.Split(test.Command) // the shell may accept more; this gives the words up to there
	isSyntax := func(r rune) bool { return strings.ContainsRune(" \t\n'\"`;&|<>()=", r) }
	bare := strings.FieldsFunc(test.Command+" "+args, isSyntax)
	paths := slices.Concat(quoted, bare, test.Runner, test.Args, []string{test.Stdin})
	if len(quoted) > 0 {
		if path, err := exec.LookPath(quoted[0]); err == nil {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		absolute, _ := filepath.Abs(path)
		return absolute == test.Install
	})
}

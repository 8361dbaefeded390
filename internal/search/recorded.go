package search

// With -build, the subject is the user's own build and its test. The first run of the test shows which of
// the build's binaries matter, and builds those that only the test needs, as `make check` does.

import (
	"context"
	"fmt"
	"os"
	"slices"

	"example.com/sz/internal/build"
	"example.com/sz/internal/build/recording"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/progress"
	"example.com/sz/internal/support/words"
)

func openRecordedSubject(
	ctx context.Context, o Options, work *workspace, events progress.Sink,
) (_ *subject, err error) {
	test, err := o.Test.Test(nil)
	if err != nil {
		return nil, err
	}
	s := &subject{options: o, test: test, width: 1}
	s.reproduction = s.szbuildCommand
	s.recorder, err = RunBuild(ctx, o.Build, events)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.recorder.Close()
		}
	}()
	s.test.Variables = s.recorder.Env
	s.recorder.Mention(test.Command)
	early, err := s.observeTest(ctx, work, events)
	if err != nil {
		return nil, err
	}
	used := early.Used
	if len(early.Linked) > 0 {
		s.test.Variables = append(slices.Clone(s.test.Variables), recording.Substituting(early.Linked))
	}
	s.test.Places = PlacesOf(used)
	s.binaries = namesOf(used.Binaries)
	s.testFiles = guessTestFiles(s.test, "")
	s.runInTree(ctx, early, work, events)
	s.build, err = build.Recorded(ctx, o.Build, used, events)
	return s, err
}

// RunBuild takes any hybrid out of the tree, and runs the user's build. The caller must close the recorder.
func RunBuild(ctx context.Context, o build.Options, events progress.Sink) (*recording.Recorder, error) {
	recorder, err := build.Record(ctx, o, events)
	if err != nil {
		return nil, err
	}
	err = runner.RestoreTree(recorder.Outside())
	if err == nil && o.Inputs.Clean != "" {
		err = recorder.Clean(ctx, o.Inputs.Clean)
	}
	if err == nil {
		err = recorder.Build(ctx, o.Inputs.Build)
	}
	if err != nil {
		recorder.Close()
		return nil, err
	}
	return recorder, nil
}

// PlacesOf says where the files of a recording's bundles go.
func PlacesOf(found program.Recording) runner.Places {
	places := runner.Places{}
	for _, binary := range found.Binaries {
		places[binary.File] = binary.Paths
	}
	return places
}

// An earlyResult is the last run of the test on the tree as it is, and what that has shown.
type earlyResult struct {
	recording.Observation
	last *runner.Run
}

// observeTest runs the test on the tree as it is. If that changes the tree, a second run shows what every run does.
func (s *subject) observeTest(ctx context.Context, work *workspace, events progress.Sink) (e earlyResult, err error) {
	dir := work.path("first")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return e, err
	}
	tests, err := runner.Start(s.test, dir)
	if err != nil {
		return e, err
	}
	defer tests.Close()
	runTest := func() (err error) {
		events.Notef("running the test, to see which executables and libraries it uses")
		s.earlyRuns++
		e.last, err = tests.Run(ctx, dir, runner.Options{Limit: s.options.Test.Timeout})
		return err
	}
	e.All, err = s.recorder.Find()
	const mostRuns = 2
	for isSettled := false; err == nil && !isSettled && s.earlyRuns < mostRuns; {
		e.Observation, err = s.recorder.Observe(e.All, work.dir, runTest)
		isSettled = !e.HasMoved && len(e.Linked) == 0 && (e.Rewritten == "" || s.options.Strategy.Jobs == 1)
	}
	if err != nil {
		return e, err
	}
	// If the test uses only strangers, Check has the cure.
	if len(e.All.Binaries) > 0 && len(e.Used.Binaries)+len(e.Strangers) == 0 {
		return e, fmt.Errorf("the test uses none of %s. It must run them, or copies in a directory that -build or "+
			"-test names. It ended with %s%s",
			words.FirstFew(namesOf(e.All.Binaries)), e.last.Ending(), result{Run: e.last}.output())
	}
	if err := s.recorder.Check(e.Used, e.Strangers...); err != nil {
		return e, err
	}
	events.Notef("the test uses %s", words.FirstFew(namesOf(e.Used.Binaries)))
	return e, nil
}

func namesOf(binaries []*program.Binary) (names []string) {
	for _, binary := range binaries {
		names = append(names, binary.Name)
	}
	return names
}

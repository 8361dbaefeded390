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
	if o.Strategy.Jobs > 1 {
		events.Notef("the build's tree holds one hybrid at a time, so they run one at a time")
	}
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
	used, err := s.findUsedBinaries(ctx, work, events)
	if err != nil {
		return nil, err
	}
	s.test.Places = PlacesOf(used)
	s.binaries = namesOf(used.Binaries)
	s.testFiles = guessTestFiles(s.test, "")
	s.executor = &local{test: s.test, dir: work.dir}
	s.build, err = build.Recorded(ctx, o.Build, used, events)
	return s, err
}

// RunBuild takes any hybrid out of the tree, and runs the user's build. The caller must close the recorder.
func RunBuild(ctx context.Context, o build.Options, events progress.Sink) (*recording.Recorder, error) {
	recorder, err := build.Record(ctx, o, events)
	if err != nil {
		return nil, err
	}
	err = runner.RestoreTree()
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

// findUsedBinaries runs the test on the tree as it is. If that builds more, it does so once again.
func (s *subject) findUsedBinaries(
	ctx context.Context, work *workspace, events progress.Sink,
) (found program.Recording, err error) {
	dir := work.path("first")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return found, err
	}
	tests, err := runner.Start(s.test, dir)
	if err != nil {
		return found, err
	}
	defer tests.Close()
	var last *runner.Run
	runTest := func() (err error) {
		events.Notef("running the test, to see which executables and libraries it uses")
		s.earlyRuns++
		last, err = tests.Run(ctx, dir, runner.Options{Limit: s.options.Test.Timeout})
		return err
	}
	found, err = s.recorder.Find()
	if err != nil {
		return found, err
	}
	const mostRuns = 2
	var used []*program.Binary
	for isSettled := false; !isSettled && s.earlyRuns < mostRuns; {
		before := found
		used, err = recording.Opened(before.Binaries, runTest)
		if err == nil {
			found, err = s.recorder.Find()
		}
		if err != nil {
			return found, err
		}
		isSettled = slices.EqualFunc(before.Binaries, found.Binaries, haveSamePaths)
	}
	if len(found.Binaries) > 0 && len(used) == 0 {
		return found, fmt.Errorf("the test uses none of %s. It must run them, or copies below this directory. "+
			"It ended with %s%s", words.FirstFew(namesOf(found.Binaries)), last.Ending(), result{Run: last}.output())
	}
	found.Binaries = used
	if err := s.recorder.Check(found); err != nil {
		return found, err
	}
	events.Notef("the test uses %s", words.FirstFew(namesOf(used)))
	return found, nil
}

func haveSamePaths(a, b *program.Binary) bool { return slices.Equal(a.Paths, b.Paths) }

func namesOf(binaries []*program.Binary) (names []string) {
	for _, binary := range binaries {
		names = append(names, binary.Name)
	}
	return names
}

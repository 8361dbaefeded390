package search

import (
	"context"
	"slices"
	"time"

	"example.com/sz/internal/build/recording"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/progress"
)

// A treeView is a view of the user's tree, and whether several runs can have it at once.
type treeView struct {
	runner.View
	isParallel bool
}

// possibleViews returns those that suit the test and that this system allows, the best first. The last is the
// tree itself.
func possibleViews(ctx context.Context, seen recording.Observation, jobs int, scratch string) (views []treeView) {
	mounts := len(seen.Linked) == 0
	isShareable := mounts && seen.Rewritten == ""
	if jobs > 1 && !isShareable && (mounts || areAllInTree(seen)) {
		views = append(views, treeView{runner.View{Mounts: mounts, Overlays: seen.Dirs, Shared: scratch}, true})
	}
	if mounts {
		views = append(views, treeView{runner.View{Mounts: true}, isShareable})
	}
	views = slices.DeleteFunc(views, func(v treeView) bool { return v.Try(ctx, scratch) != nil })
	return append(views, treeView{})
}

func areAllInTree(seen recording.Observation) bool {
	tree, err := recording.Tree()
	for _, binary := range seen.Used.Binaries {
		if slices.ContainsFunc(binary.Paths, func(path string) bool { return !recording.IsBelow(tree, path) }) {
			return false
		}
	}
	return err == nil
}

// inTree is the executor for the user's own build. A test may be unable to work in a private view, as one
// is that moves a binary or runs sudo. So it takes the first view in which the good build passes.
type inTree struct {
	*local
	views []treeView
	// good is the good build's bundle, until the view is settled.
	good   string
	events progress.Sink
}

func (t *inTree) execute(ctx context.Context, round []probe, limit time.Duration, finished finishFunc) error {
	if t.good != "" && len(round) > 0 {
		isGoodBuild := len(round) == 1 && round[0].path == t.good
		good := probe{method: prebuilt, path: t.good}
		if isGoodBuild {
			good = round[0]
		}
		run, err := t.settle(ctx, good, limit)
		if err != nil {
			return err
		}
		if run != nil && isGoodBuild {
			return finished(0, run)
		}
	}
	if t.views[0].isParallel {
		return t.local.execute(ctx, round, limit, finished)
	}
	for i := range round {
		err := t.local.execute(ctx, round[i:i+1], limit, func(_ int, run *runner.Run) error { return finished(i, run) })
		if err != nil {
			return err
		}
	}
	return nil
}

// settle returns the run that has passed, or nil if only the tree itself is left.
func (t *inTree) settle(ctx context.Context, good probe, limit time.Duration) (*runner.Run, error) {
	t.good = ""
	for len(t.views) > 1 {
		var last *runner.Run
		err := t.local.execute(ctx, []probe{good}, limit, func(_ int, run *runner.Run) error {
			last = run
			return nil
		})
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err == nil && last.Succeeded() {
			return last, nil
		}
		t.close()
		for _, j := range t.jobs {
			runner.RemoveTree(j.dir)
		}
		t.jobs = nil
		t.views = t.views[1:]
		t.test.View = t.views[0].View
		t.events.Notef("the test fails in a private view of the tree, so its runs go one at a time in a plainer one")
	}
	return nil, nil
}

// runInTree gives the subject its executor, and its width.
func (s *subject) runInTree(ctx context.Context, early earlyResult, work *workspace, events progress.Sink) {
	jobs := s.options.Strategy.Jobs
	views := []treeView{{}}
	if early.last.Succeeded() { // or else no view can be told to work
		views = possibleViews(ctx, early.Observation, jobs, work.dir)
	}
	s.test.View = views[0].View
	here := &local{test: s.test, dir: work.dir}
	s.executor = &inTree{local: here, views: views, good: work.path("good"), events: events}
	switch {
	case jobs == 1 || !early.last.Succeeded():
	case !views[0].isParallel:
		events.Notef("runs cannot be given private views of the tree here, so they go one at a time")
	case views[0].Overlays != nil:
		events.Notef("the test changes %s, so each run gets a private copy of the tree", early.Rewritten)
		s.width = jobs
	default:
		s.width = jobs
	}
}

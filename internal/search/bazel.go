package search

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/sz/internal/bazel"
	"example.com/sz/internal/build"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/progress"
)

// openBazelSubject is for a cc_test or an sz_test. The working directory becomes Bazel's execution root.
func openBazelSubject(ctx context.Context, o Options, work *workspace, events progress.Sink) (*subject, error) {
	target, err := bazel.OpenTarget(ctx, o.Bazel, o.Build, o.Test, events)
	if err != nil {
		return nil, err
	}
	o.Build = target.BuildOptions(o.Build)
	o.Patterns = target.Patterns(o.Patterns)
	o.Test.Command = target.Label // for the page
	s := &subject{
		options:      o,
		test:         runner.Test{Command: target.Command()},
		width:        o.Strategy.Jobs,
		firstLimit:   target.Test.Limit(),
		testIdentity: target.Identity(),
		testFiles:    target.Test.Data,
	}
	s.reproduction = func(scope build.Scope, selection []string) string {
		if scope.Split != s.build.Splits[0] {
			selection = append(selection, "-split", string(scope.Split))
		}
		return target.Reproduction(selection)
	}
	if target.IsDistributed() {
		cluster, err := target.NewCluster(work.path("packages"))
		if err != nil {
			return nil, err
		}
		s.executor = &distributed{cluster: cluster, work: work}
		s.testHere = target.TestHere
	} else {
		s.test.Runner = target.Emulator
		s.executor = &local{test: s.test, dir: work.dir}
	}
	s.build, err = target.Build(ctx, o.Build, events)
	return s, err
}

// distributed is the executor that has Bazel run the tests.
type distributed struct {
	cluster *bazel.Cluster
	work    *workspace
	// shared is the switchboard that the cluster has. numbers gives each suspect's place in its table of patches.
	shared  *build.Switchboard
	numbers map[int]int
}

func (d *distributed) execute(ctx context.Context, round []probe, limit time.Duration, finished finishFunc) error {
	remote := make([]bazel.Probe, len(round))
	for i, p := range round {
		p.options.Limit = limit
		remote[i] = bazel.Probe{Executable: p.path, Options: p.options}
		if p.method != patched {
			continue
		}
		if err := d.share(p.stage); err != nil {
			return err
		}
		for _, group := range p.bad {
			remote[i].Bad = append(remote[i].Bad, d.numbers[group])
		}
	}
	links, linkCtx := errgroup.WithContext(ctx)
	links.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range round {
		if p.method == linked {
			remote[i].Executable = d.work.path(fmt.Sprint("linked-", i))
			links.Go(func() error { return p.link(linkCtx, remote[i].Executable) })
		}
	}
	if err := links.Wait(); err != nil {
		return err
	}
	return d.cluster.Run(ctx, remote, finished)
}

// share gives the cluster a stage's switchboard, unless it has that one.
func (d *distributed) share(s *stage) error {
	if d.shared == s.board {
		return nil
	}
	d.shared = s.board
	d.numbers = map[int]int{}
	for n, group := range s.suspects {
		d.numbers[group] = n
	}
	return d.cluster.SetSwitchboard(d.work.path(switchboardName), s.board.Patches(s.suspects))
}

func (d *distributed) close() {}

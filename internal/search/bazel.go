package search

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/sz/internal/bazel"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/search/runner"
)

// useTarget has the hunt search an sz_test.
func (h *hunt) useTarget(ctx context.Context) (err error) {
	h.target, err = bazel.OpenTarget(ctx, h.settings)
	if err != nil {
		return err
	}
	h.test.Command, h.test.Args, h.firstLimit = h.target.Command(), nil, h.target.Test.Limit()
	h.settings.Test = h.target.Label // for the page
	if !h.target.Distributed() {
		h.executor = &local{maker: &h.maker, test: h.test, dir: h.dir}
		return nil
	}
	cluster, err := h.target.NewCluster(h.path("packages"))
	if err == nil {
		h.executor = &distributed{hunt: h, cluster: cluster}
	}
	return err
}

// distributed is the executor that has Bazel run the tests.
type distributed struct {
	*hunt
	cluster *bazel.Cluster
	// shared is the switchboard that the cluster has, and numbers gives each suspect's place in its table.
	shared  *hybrid.Switchboard
	numbers map[int]int
}

func (d *distributed) execute(ctx context.Context, round []probe, limit time.Duration, finished func(int, *runner.Run) error) error {
	if d.shared != d.board {
		d.shared, d.numbers = d.board, map[int]int{}
		for n, group := range d.suspects {
			d.numbers[group] = n
		}
		if d.board != nil {
			if err := d.cluster.SetSwitchboard(d.path("switchboard"), d.board.Patches(d.suspects)); err != nil {
				return err
			}
		}
	}
	probes := make([]bazel.Probe, len(round))
	links, linkCtx := errgroup.WithContext(ctx)
	links.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range round {
		p.options.Limit = limit
		probes[i] = bazel.Probe{Executable: p.path, Options: p.options}
		switch p.method {
		case patched:
			for _, group := range p.bad {
				probes[i].Bad = append(probes[i].Bad, d.numbers[group])
			}
		case linked:
			probes[i].Executable = d.path(fmt.Sprint("linked-", i))
			links.Go(func() error { return d.link(linkCtx, p.bad, probes[i].Executable) })
		case prebuilt:
		}
	}
	if err := links.Wait(); err != nil {
		return err
	}
	return d.cluster.Run(ctx, probes, finished)
}

func (d *distributed) close() {}

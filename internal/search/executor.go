package search

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/sz/internal/build"
	"example.com/sz/internal/search/runner"
)

// An executor makes and tests executables, a round at a time. All that a patched probe adds to the
// switchboard is its selection, so a round can as well be handed to other machines.
type executor interface {
	// execute calls finished as each run ends, perhaps concurrently. Only the test's own result
	// is a run: any trouble in getting one is an error.
	execute(ctx context.Context, round []probe, limit time.Duration, finished finishFunc) error
	close()
}

// A finishFunc takes the run of the round's probe with that index.
type finishFunc = func(index int, run *runner.Run) error

// local is the executor that uses this machine.
type local struct {
	test runner.Test
	dir  string
	jobs []*job
}

// A job is a place for one run at a time.
type job struct {
	dir    string
	runner *runner.Runner
	// board is this job's own copy of original.
	board, original *build.Switchboard
	// kept are the ids of the last two repeated probes that were linked, and newest is the index of the later.
	kept   [2]string
	newest int
}

func (l *local) execute(ctx context.Context, round []probe, limit time.Duration, finished finishFunc) error {
	for len(l.jobs) < len(round) {
		if err := l.addJob(); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for i, p := range round {
		group.Go(func() error {
			executable, err := l.jobs[i].place(ctx, p)
			if err != nil {
				return err
			}
			p.options.Limit = limit
			run, err := l.jobs[i].runner.Run(ctx, executable, p.options)
			if err != nil {
				return err
			}
			return finished(i, run)
		})
	}
	return group.Wait()
}

func (l *local) addJob() error {
	// Paths of one length keep the layout of the stack the same.
	dir := filepath.Join(l.dir, fmt.Sprintf("%03x", len(l.jobs)))
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	started, err := runner.Start(l.test, dir)
	if err != nil {
		return err
	}
	l.jobs = append(l.jobs, &job{dir: dir, runner: started})
	return nil
}

func (l *local) close() {
	for _, j := range l.jobs {
		j.runner.Close()
	}
}

// place puts a probe's executable at the one path that the job uses, since a program can see its own.
func (j *job) place(ctx context.Context, p probe) (executable string, err error) {
	switch p.method {
	case linked:
		p.path, err = j.link(ctx, p)
	case patched:
		p.path = filepath.Join(j.dir, switchboardName)
		err = j.patch(p)
	case prebuilt:
	}
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(p.path); err == nil && info.IsDir() { // a bundle, which the runner installs
		return p.path, nil
	}
	executable = filepath.Join(j.dir, "program")
	if err := os.Remove(executable); err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	return executable, os.Link(p.path, executable)
}

// link keeps two repeated probes, since a noisy metric runs the same pair many times.
func (j *job) link(ctx context.Context, p probe) (path string, err error) {
	if !p.isRepeated {
		path = filepath.Join(j.dir, "hybrid")
		return path, p.link(ctx, path)
	}
	id := p.id()
	if j.kept[j.newest] != id {
		j.newest = 1 - j.newest
	}
	path = filepath.Join(j.dir, fmt.Sprint("hybrid-", j.newest))
	if j.kept[j.newest] == id {
		return path, nil
	}
	j.kept[j.newest] = ""
	if err := p.link(ctx, path); err != nil {
		return "", err
	}
	j.kept[j.newest] = id
	return path, nil
}

func (j *job) patch(p probe) (err error) {
	if j.original != p.stage.board {
		j.original = p.stage.board
		j.board, err = j.original.Copy(p.path)
		if err != nil {
			return err
		}
	}
	if p.isTraced {
		return j.board.Trace(p.bad)
	}
	return j.board.Select(p.bad)
}

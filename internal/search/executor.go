package search

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/search/runner"
)

// method says how a probe's executable is made.
type method string

const (
	prebuilt method = "file"
	patched  method = "patched"
	linked   method = "linked"
)

// probe is an executable to test.
type probe struct {
	what   string // for people
	method method
	bad    []int  // the items that are bad, if it is patched or linked
	path   string // if it is prebuilt
	// options are the run's, but for its limit.
	options runner.Options
}

// verbose keeps a run's output for the report.
var verbose = runner.Options{Verbose: true}

// id is the same for probes that test the same executable, in this call or a later one.
func (p probe) id() string {
	if p.method == prebuilt {
		return string(prebuilt) + " " + filepath.Base(p.path)
	}
	items := make([]byte, 0, 4*len(p.bad))
	for _, item := range slices.Sorted(slices.Values(p.bad)) {
		items = binary.LittleEndian.AppendUint32(items, uint32(item))
	}
	sum := sha256.Sum256(items)
	return fmt.Sprintf("%s %d %x", p.method, len(p.bad), sum[:12])
}

// executor makes and tests executables, a round at a time. All that a patched probe adds to the
// switchboard is its selection, so a round can as well be handed to other machines.
type executor interface {
	// execute calls finished as each run ends, perhaps concurrently. Only the test's own result
	// is a run: any trouble in getting one is an error.
	execute(ctx context.Context, round []probe, limit time.Duration, finished func(int, *runner.Run) error) error
	close()
}

// maker makes hybrids of the program being searched.
type maker struct {
	program *hybrid.Program
	driver  hybrid.Driver
	board   *hybrid.Switchboard
}

func (m *maker) link(ctx context.Context, bad []int, path string) error {
	err := m.program.Link(ctx, m.driver, bad, path)
	if err != nil && ctx.Err() == nil {
		err = splitError{"a hybrid does not link", err}
	}
	return err
}

// local is the executor that uses this machine.
type local struct {
	maker *maker
	test  runner.Test
	dir   string
	jobs  []*job
}

// job is a place for one run at a time.
type job struct {
	dir    string
	runner *runner.Runner
	// board is this job's own copy of original.
	board, original *hybrid.Switchboard
}

func (l *local) execute(ctx context.Context, round []probe, limit time.Duration, finished func(int, *runner.Run) error) error {
	for len(l.jobs) < len(round) {
		// Paths of one length keep the layout of the stack the same.
		j := &job{dir: filepath.Join(l.dir, fmt.Sprintf("%03x", len(l.jobs)))}
		err := os.Mkdir(j.dir, 0o700)
		if err == nil {
			j.runner, err = runner.Start(l.test, j.dir)
		}
		if err != nil {
			return err
		}
		l.jobs = append(l.jobs, j)
	}
	group, ctx := errgroup.WithContext(ctx)
	for i, p := range round {
		group.Go(func() error {
			exe, err := l.jobs[i].stage(ctx, l.maker, p)
			if err != nil {
				return err
			}
			p.options.Limit = limit
			run, err := l.jobs[i].runner.Run(ctx, exe, p.options)
			if err != nil {
				return err
			}
			return finished(i, run)
		})
	}
	return group.Wait()
}

func (l *local) close() {
	for _, j := range l.jobs {
		j.runner.Close()
	}
}

// stage puts a probe's executable at the one path that the job uses, since a program can see its own.
func (j *job) stage(ctx context.Context, m *maker, p probe) (exe string, err error) {
	switch p.method {
	case linked:
		p.path = filepath.Join(j.dir, "hybrid")
		err = m.link(ctx, p.bad, p.path)
	case patched:
		p.path = filepath.Join(j.dir, "switchboard")
		if j.original != m.board {
			j.original = m.board
			j.board, err = m.board.Copy(p.path)
		}
		if err == nil {
			err = j.board.Select(p.bad)
		}
	case prebuilt:
	}
	if err != nil {
		return "", err
	}
	exe = filepath.Join(j.dir, "program")
	if err := os.Remove(exe); err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	return exe, os.Link(p.path, exe)
}

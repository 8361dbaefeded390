package runner

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// Runner runs a test, one run at a time.
type Runner struct {
	test     Test
	tmp      string
	keeper   *exec.Cmd
	stdin    io.Closer // the keeper's, which exits when it is closed
	requests *gob.Encoder
	replies  *gob.Decoder
}

// Options vary from run to run.
type Options struct {
	// Limit is the time-out, or 0 for none.
	Limit time.Duration
	// Verbose keeps a megabyte of each output stream, not just its last lines.
	Verbose bool
	// Env is added to the environment.
	Env []string
	// Logs names a directory to make. The files that the run leaves there count as standard error.
	Logs string
}

// request asks the keeper for one run.
type request struct {
	Test
	Options
	Executable, Tmp string
}

// reply is the keeper's answer. A run that starts has two: first its process group, then its result.
type reply struct {
	Group int
	Run   *Run
	Error string
}

// Start starts a keeper. Each run finds an empty TMPDIR in the directory scratch, which must be an
// absolute path. The caller must call Close.
func Start(test Test, scratch string) (*Runner, error) {
	keeper := &exec.Cmd{Path: "/proc/self/exe", Args: []string{keeperName}, Stderr: os.Stderr}
	keeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C must not look like a failing test
	if test.View.isPrivate() {
		addNamespaces(keeper.SysProcAttr)
	}
	stdin, err := keeper.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := keeper.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := keeper.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the test's keeper: %w", err)
	}
	return &Runner{
		test:     test,
		tmp:      filepath.Join(scratch, "tmp"),
		keeper:   keeper,
		stdin:    stdin,
		requests: gob.NewEncoder(stdin),
		replies:  gob.NewDecoder(stdout),
	}, nil
}

// Close ends the keeper, and waits until it has cleaned up.
func (r *Runner) Close() {
	_ = r.stdin.Close()
	_ = r.keeper.Wait()
}

// Run tests the executable at an absolute path. Once ctx is cancelled, the runner cannot be used again.
func (r *Runner) Run(ctx context.Context, executable string, options Options) (*Run, error) {
	stop := context.AfterFunc(ctx, func() { _ = r.stdin.Close() })
	defer stop()
	var last reply
	err := r.requests.Encode(request{Test: r.test, Options: options, Executable: executable, Tmp: r.tmp})
	for err == nil && last.Run == nil && last.Error == "" {
		err = r.replies.Decode(&last)
	}
	switch {
	case err != nil && ctx.Err() == nil:
		if last.Group != 0 {
			_ = syscall.Kill(-last.Group, syscall.SIGKILL)
		}
		killed := errors.New("the process that runs the test was killed")
		return nil, errors.Join(killed, Restore(r.test.Install), r.test.Places.restore())
	case err != nil || ctx.Err() != nil:
		return nil, cmp.Or(ctx.Err(), err)
	case last.Error != "":
		return nil, errors.New(last.Error)
	}
	return last.Run, nil
}

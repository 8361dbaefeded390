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
	leash    io.Closer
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

type request struct {
	Test
	Options
	Executable, Tmp string
}

// reply comes twice for a run that starts: first with its process group, then with the rest.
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
	leash, err := keeper.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := keeper.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := keeper.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the test's keeper: %w", err)
	}
	return &Runner{test, filepath.Join(scratch, "tmp"), keeper, leash, gob.NewEncoder(leash), gob.NewDecoder(replies)}, nil
}

// Close ends the keeper, and waits until it has cleaned up.
func (r *Runner) Close() {
	_ = r.leash.Close()
	_ = r.keeper.Wait()
}

// Run tests the executable at an absolute path. Once ctx is cancelled, the runner is of no more use.
func (r *Runner) Run(ctx context.Context, executable string, options Options) (*Run, error) {
	defer context.AfterFunc(ctx, func() { _ = r.leash.Close() })()
	var last reply
	err := r.requests.Encode(request{r.test, options, executable, r.tmp})
	for err == nil && last.Run == nil && last.Error == "" {
		err = r.replies.Decode(&last)
	}
	switch {
	case err != nil && ctx.Err() == nil:
		if last.Group != 0 {
			_ = syscall.Kill(-last.Group, syscall.SIGKILL)
		}
		return nil, errors.Join(errors.New("the process that runs the test was killed"), Restore(r.test.Install))
	case err != nil || ctx.Err() != nil:
		return nil, cmp.Or(ctx.Err(), err)
	case last.Error != "":
		return nil, errors.New(last.Error)
	}
	return last.Run, nil
}

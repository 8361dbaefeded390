// Package rig is what the proofs share: tools, targets, a cache and the count of results.
package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// toolSeconds is the default limit on processor time.
	toolSeconds = 120
	// wallLimit ends a process that is blocked, and so uses none of its processor time.
	wallLimit = 10 * time.Minute
)

// Command is a process to run.
type Command struct {
	Args  []string
	Dir   string
	Stdin []byte
	// Seconds limits processor time, so that a verdict does not depend on the machine's load.
	Seconds int
	// Wall, if set, replaces the generous limit on elapsed time.
	Wall time.Duration
}

// Failure says that a process ran and failed. That will happen again, so it may be cached. Any other
// error is a problem with the machine.
type Failure struct {
	Tool, Status, Stderr string
}

func (f *Failure) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s\n%s", f.Tool, f.Status, Clip(f.Stderr, 30)))
}

// AsFailure returns the Failure in err, or nil.
func AsFailure(err error) *Failure {
	f, _ := errors.AsType[*Failure](err)
	return f
}

// Run returns what the process wrote, whether or not it succeeded.
func (c Command) Run() (stdout, stderr string, err error) {
	if c.Seconds == 0 {
		c.Seconds = toolSeconds
	}
	if c.Wall == 0 {
		c.Wall = wallLimit
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.Wall)
	defer cancel()
	limits := fmt.Sprintf(`ulimit -c 0; ulimit -t %d; ulimit -St %d; exec "$@"`, c.Seconds+1, c.Seconds)
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", limits, "sh"}, c.Args...)...)
	var out, errOut bytes.Buffer
	cmd.Dir = c.Dir
	cmd.Stdin = bytes.NewReader(c.Stdin)
	cmd.Stdout = &out
	cmd.Stderr = &errOut
	cmd.WaitDelay = 10 * time.Second
	// Symbolizing the stack of a crash in llc takes far longer than the compilation.
	cmd.Env = append(cmd.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	err = cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		err = fmt.Errorf("%s: still running after %v", c.Args[0], c.Wall)
	case exited && isOwnFailure(exit):
		err = &Failure{Tool: c.Args[0], Status: exit.String(), Stderr: errOut.String()}
	case err != nil:
		err = fmt.Errorf("%s: %w\n%s", c.Args[0], err, errOut.Bytes())
	}
	return out.String(), errOut.String(), err
}

// isOwnFailure reports whether a process failed by itself, rather than being missing or interrupted.
func isOwnFailure(exit *exec.ExitError) bool {
	const notFound = 127 // the shell's exit status
	signal := exit.Sys().(syscall.WaitStatus).Signal()
	return exit.ExitCode() != notFound && signal != syscall.SIGINT && signal != syscall.SIGTERM
}

// Run runs a tool in dir.
func Run(dir string, args ...string) error {
	_, _, err := Command{Dir: dir, Args: args}.Run()
	return err
}

// Clip keeps the first lines of text.
func Clip(text string, lines int) string {
	all := strings.SplitAfter(text, "\n")
	if len(all) <= lines {
		return text
	}
	return strings.Join(all[:lines], "") + "...\n"
}

// Each calls f on the items, on as many cores as GOMAXPROCS allows.
func Each[T any](items []T, f func(T)) {
	var running sync.WaitGroup
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, item := range items {
		cores <- struct{}{}
		running.Go(func() {
			defer func() { <-cores }()
			f(item)
		})
	}
	running.Wait()
}

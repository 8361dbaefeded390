// Package reduce shrinks a reproducer, with the user's own test as the judge.
//
// A candidate is a fragment of the culprit's file. A script, the check, compiles it without the guilty pass and with
// it, and has szbisect graft each object on to the good build and run the test (judge.go). Each try thus costs a
// link and a run, so most of the input is cut in a few large steps before llvm-reduce or C-Vise starts: above all
// what the test never executes (cut_ir.go, cut_source.go).
package reduce

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/progress"
)

// A Job is one reduction.
type Job struct {
	Check *Check
	// Output is the path of the result. It always holds the smallest candidate so far that counts.
	Output string
	Budget time.Duration
	// Symbols are the culprit's.
	Symbols []string
	// Outliner is nil unless the input is IR, and the check has opt run the pass.
	Outliner *Outliner
	// Tool finds one of LLVM's, in the version that reads the input.
	Tool func(name string) (string, error)
	// Instrument compiles C in which sz_shared points to a file's bytes.
	Instrument func(ctx context.Context, source, file string, size int) ([]byte, error)
	Events     progress.Sink
}

// A reduction is a job under way.
type reduction struct {
	Job
	session *session
	// text is the latest candidate that counts.
	text []byte
}

// Run reduces until there is no more to remove, the budget is spent or ctx ends. It returns the state of the output
// even with an error, once there is one.
func (j Job) Run(ctx context.Context) (*bisect.Reduction, error) {
	output, err := filepath.Abs(j.Output)
	if err != nil {
		return nil, err
	}
	s, err := j.Check.newSession(sessionSettings{Best: output, Limit: j.Check.tightLimit()})
	if err != nil {
		return nil, err
	}
	defer s.close()
	if err := keepIfSmaller(output, j.Check.Input); err != nil {
		return nil, err
	}
	r := &reduction{Job: j, session: s, text: j.Check.Input}
	limited, cancel := context.WithTimeout(ctx, j.Budget)
	defer cancel()
	stopReporting := r.reportProgress(limited)
	if j.Check.isIR() {
		err = r.reduceIR(limited)
	} else {
		err = r.reduceSource(limited)
	}
	stopReporting()
	result := &bisect.Reduction{File: j.Output, From: countLines(j.Check.Input), To: r.bestLines()}
	result.Finished = err == nil && limited.Err() == nil
	if limited.Err() != nil {
		err = nil
	}
	return result, errors.Join(err, j.Check.Kit.Test.Restore(), ctx.Err())
}

func (r *reduction) bestLines() int {
	best, _ := os.ReadFile(r.Output) // it is replaced atomically
	return countLines(best)
}

// reportProgress counts off the budget's seconds, and tells of the size now and then.
func (r *reduction) reportProgress(ctx context.Context) (stop func()) {
	const secondsPerNote = 10
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		task := r.Events.Begin("reducing", int(r.Budget.Seconds()))
		defer task.End()
		ticks := time.Tick(time.Second)
		told := r.bestLines()
		r.Events.Notef("reducing %d lines for up to %v; the smallest so far is always in %s", told, r.Budget, r.Output)
		for seconds := 1; ; seconds++ {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			task.Add(1)
			if lines := r.bestLines(); lines < told && seconds%secondsPerNote == 0 {
				r.Events.Notef("reduced to %d lines in %d seconds", lines, seconds)
				told = lines
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// try takes a candidate as the text if it counts.
func (r *reduction) try(ctx context.Context, candidate []byte) bool {
	counts := bytes.Equal(candidate, r.text) || r.session.check(ctx, candidate) == nil
	if counts {
		r.text = candidate
	}
	return counts && ctx.Err() == nil
}

// tryCuts makes as many of some cuts as it can, all at once if possible. render returns the text with those that
// are marked in made, which may have some already. A set that fails is halved, down to the given size.
func (r *reduction) tryCuts(ctx context.Context, cuts []int, made []bool, smallest int, render func() []byte) {
	if len(cuts) == 0 || ctx.Err() != nil {
		return
	}
	mark := func(value bool) {
		for _, cut := range cuts {
			made[cut] = value
		}
	}
	mark(true)
	if r.try(ctx, render()) {
		return
	}
	mark(false)
	if half := len(cuts) / 2; len(cuts) > smallest {
		r.tryCuts(ctx, cuts[half:], made, smallest, render) // later code uses the earlier, so it goes first
		r.tryCuts(ctx, cuts[:half], made, smallest, render)
	}
}

// coverSource defines the function that an instrumented candidate calls.
const coverSource = `__attribute__((visibility("hidden"))) void sz_cover(int place) { sz_shared[place] = 1; }`

// unexecuted returns the places that the test never reaches, of so many. In the candidate, each calls sz_cover with
// its number. If that cannot be learnt, it returns none.
func (r *reduction) unexecuted(ctx context.Context, candidate []byte, places int) (unreached []int) {
	path := filepath.Join(r.Check.Scratch, "coverage")
	if places == 0 || os.WriteFile(path, make([]byte, places), 0o666) != nil {
		return nil
	}
	cover, err := r.Instrument(ctx, coverSource, path, places)
	if err != nil {
		return nil
	}
	s, err := r.Check.newSession(sessionSettings{Extra: cover, Shared: r.Check.Scratch})
	if err != nil {
		return nil
	}
	defer s.close()
	_ = s.check(ctx, candidate) // the calls may well hide the fault
	reached, _ := os.ReadFile(path)
	for place, mark := range reached {
		if mark == 0 {
			unreached = append(unreached, place)
		}
	}
	if len(unreached) == places {
		return nil
	}
	return unreached
}

// runReducer runs one in a directory of its own, which has the text under the input's name.
func (r *reduction) runReducer(ctx context.Context, program string, args ...string) error {
	dir, err := os.MkdirTemp(r.session.dir, "reducer-")
	if err != nil {
		return err
	}
	defer runner.RemoveTree(dir)
	if err := os.WriteFile(filepath.Join(dir, r.Check.Name), r.text, 0o666); err != nil {
		return err
	}
	cmd := r.session.command(ctx, program, args...)
	cmd.Dir = dir
	if log, err := runGroup(cmd); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, lastLine(log))
	}
	return nil
}

// runGroup runs a command, and leaves none of its process group. The keepers of tests are outside it, and clean up.
func runGroup(cmd *exec.Cmd) ([]byte, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 15 * time.Second // for the keepers, which hold the pipe
	return cmd.CombinedOutput()
}

func lastLine(log []byte) []byte {
	log = bytes.TrimSpace(log)
	return log[bytes.LastIndexByte(log, '\n')+1:]
}

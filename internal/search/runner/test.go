// Package runner runs the user's test on one executable, and judges the result.
//
// Tests run under a supervisor process, the keeper, so that nothing they start outlives the run.
// keeper.go explains it.
package runner

import (
	"fmt"
	"regexp"
	"syscall"
	"time"

	"example.com/sz/bisect"
)

// Test says how to run a build of the program and judge it.
type Test struct {
	// Command is run by sh, with {} standing for the executable. It exits 0 for a pass and 125 if
	// it cannot tell. If it is empty, the executable is run with Args, and compared with the good build.
	Command string
	Args    []string
	// Runner is the command that runs executables, such as an emulator, if they need one.
	Runner []string
	// Stdin names the file for standard input, if any.
	Stdin string
	// Install is the absolute path at which the executable must be during a run, if any.
	Install string
	// Places is set if the executable is a bundle.
	Places Places `json:",omitempty"`
	View   View   `json:"-"`
	// Variables are those of the user's own build, if there is one. Its test is run as it is, with no {}.
	Variables []string `json:",omitempty"`
	// Metric, if set, is what a run must give in order to pass.
	Metric Metric `json:"-"`
	// IgnoresOutput lets a run with no Command print other things than the good build does.
	IgnoresOutput bool `json:"-"`
	// Landmarks, if set, say which numbers pass and which fail.
	Landmarks *Landmarks `json:"-"`
}

// Run is what happened in one run of a test. Journals store it.
type Run struct {
	Duration time.Duration `json:"nanoseconds"`
	TimedOut bool          `json:"timed_out,omitempty"`
	// ProcessorTime is the user and system time of all the run's processes.
	ProcessorTime time.Duration `json:"processor_nanoseconds,omitempty"`
	// Status is the exit status, unless a signal ended the run.
	Status int            `json:"status,omitempty"`
	Signal syscall.Signal `json:"signal,omitempty"`
	// Sum is a hash of all of standard output. Stdout and Stderr may lack their middles.
	Sum    string `json:"sum"`
	Stdout []byte `json:"stdout,omitempty"`
	Stderr []byte `json:"stderr,omitempty"`
	// Called lists the functions that a traced run has called, by their places in its stage. The search sets it.
	Called []int `json:"called,omitempty"`
}

const skipStatus = 125

// Succeeded reports whether the run has exited with status 0.
func (r *Run) Succeeded() bool { return !r.TimedOut && r.Signal == 0 && r.Status == 0 }

// szcheckError matches the line with which szcheck exits with 2, as for a processor that it has no rules for.
var szcheckError = regexp.MustCompile(`(?m)^szcheck: `)

// isUncheckable reports whether szcheck was the test, and could not judge the code.
func (r *Run) isUncheckable() bool { return r.Status == 2 && szcheckError.Match(r.Stderr) }

// Ending says how the run ended.
func (r *Run) Ending() string {
	switch {
	case r.TimedOut:
		return "timed out"
	case r.Signal != 0:
		return "signal: " + r.Signal.String()
	}
	return fmt.Sprint("exit status ", r.Status)
}

// Judge gives the verdict on a run, and its reason. To judge the good build, pass its run twice.
func (t Test) Judge(run, good *Run) (bisect.Verdict, string) {
	switch {
	case run.TimedOut || run.Signal != 0:
		return bisect.Fail, run.Ending()
	case t.Command == "" && run.Status != good.Status:
		return bisect.Fail, fmt.Sprintf("exit status %d, not %d", run.Status, good.Status)
	case t.Command == "" && run.Sum != good.Sum && !t.IgnoresOutput:
		return bisect.Fail, "its output differs from the good build's"
	case t.Metric != NoMetric && (t.Command == "" || run.Status == 0):
		return t.judgeNumber(run)
	case t.Command == "" || run.Status == 0:
		return bisect.Pass, ""
	case run.Status == skipStatus, run.isUncheckable():
		return bisect.Skip, run.Ending()
	}
	return bisect.Fail, run.Ending()
}

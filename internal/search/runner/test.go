// Package runner runs the user's test on one executable, and judges the result.
//
// Tests run under a keeper, which is this program started again. It is a subreaper, so whatever a
// test starts stays its descendant, even after setsid and a double fork. It kills them all when the
// run ends, and when its pipe to us closes, which happens even if we are killed outright.
package runner

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/support/shell"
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
	// Install is the absolute path at which the executable must stand during a run, if any.
	Install string
}

// Run is what happened in one run of a test. Journals store it.
type Run struct {
	Duration time.Duration `json:"nanoseconds"`
	TimedOut bool          `json:"timed_out,omitempty"`
	// Status is the exit status, unless a signal ended the run.
	Status int            `json:"status,omitempty"`
	Signal syscall.Signal `json:"signal,omitempty"`
	// Sum is a hash of all of standard output. Stdout and Stderr may lack their middles.
	Sum    string `json:"sum"`
	Stdout []byte `json:"stdout,omitempty"`
	Stderr []byte `json:"stderr,omitempty"`
}

const skipStatus = 125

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
	case t.Command == "" && run.Status != good.Status:
		return bisect.Fail, fmt.Sprintf("exit status %d, not %d", run.Status, good.Status)
	case t.Command == "" && run.Sum != good.Sum:
		return bisect.Fail, "its output differs from the good build's"
	case t.Command == "" || run.Status == 0:
		return bisect.Pass, ""
	case run.Status == skipStatus:
		return bisect.Skip, run.Ending()
	}
	return bisect.Fail, run.Ending()
}

// programName is every run's argv[0].
const programName = "program"

// subject returns the path that a test runs. With a runner that is a script, which it writes in dir.
// So a test can run {} or hand it on, as it would a native program.
func (t Test) subject(executable, dir string) (string, error) {
	executable = cmp.Or(t.Install, executable)
	if len(t.Runner) == 0 {
		return executable, nil
	}
	// qemu takes argv[0] from this variable. With another runner it is the path.
	script := fmt.Sprintf("#!/bin/sh\nQEMU_ARGV0=%s exec %s \"$@\"\n", programName, shell.Join(append(slices.Clone(t.Runner), executable)...))
	path := filepath.Join(dir, "runner")
	return path, os.WriteFile(path, []byte(script), 0o777)
}

// command returns the program that tests an executable, and its arguments from the name on.
func (t Test) command(executable string) (string, []string) {
	if t.Command == "" {
		return executable, append([]string{programName}, t.Args...)
	}
	return "/bin/sh", []string{"sh", "-c", substitute(t.Command, executable)}
}

// Quote writes words into a [Test.Command], where {} would stand for the executable even inside quotes.
func Quote(words ...string) string { return strings.ReplaceAll(shell.Join(words...), "{}", "{''}") }

// pathVariable holds the executable's path. A shell never reads a variable's value as syntax.
const pathVariable = "SZBISECT_HYBRID"

// substitute puts a path for each {}, as one word whatever quotes the command has open there.
func substitute(command, path string) string {
	if !strings.ContainsAny(path, " \t\n'\"\\$`&|;<>()*?[]#~{}!") {
		return strings.ReplaceAll(command, "{}", path)
	}
	const value = "${" + pathVariable + "}"
	var out strings.Builder
	// Each $( ), ( ) and pair of backquotes starts afresh, outside any quotes.
	open := []byte{0}
	for i := 0; i < len(command); i++ {
		text, inner := command[i:i+1], open[len(open)-1]
		switch c := command[i]; {
		case strings.HasPrefix(command[i:], "{}"):
			text = cmp.Or(map[byte]string{'"': value, '\'': `'"` + value + `"'`}[inner], `"`+value+`"`)
			i++
		case c == inner:
			open = open[:len(open)-1]
		case inner == '\'':
		case c == '\\' && i+1 < len(command):
			text = command[i : i+2]
			i++
		case c == '(' && (inner != '"' || command[i-1] == '$'):
			open = append(open, ')')
		case c == '"' || c == '`' || c == '\'' && inner != '"':
			open = append(open, c)
		}
		out.WriteString(text)
	}
	return out.String()
}

package bisect

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// Test says how to run a build of the program and judge it.
type Test struct {
	// Command is run by sh, with {} standing for the executable. It exits 0 for a pass and 125 if
	// it cannot tell. If it is empty, the executable is run with Args, and compared with the good build.
	Command string
	Args    []string
	// Stdin names the file for standard input, if any.
	Stdin string
	// Scratch is a directory for the use of one run at a time.
	Scratch string
}

// Run is what happened in one run of a test.
type Run struct {
	Duration time.Duration
	TimedOut bool
	// Output is the end of standard output, and then the end of standard error.
	Output string

	state  *os.ProcessState
	stdout []byte // a hash
}

const skipStatus = 125

// Judge gives the verdict on a run, and its reason. To judge the good build, pass its run twice.
func (t Test) Judge(run, good *Run) (Verdict, string) {
	switch status := run.state.ExitCode(); {
	case run.TimedOut:
		return Fail, "timed out"
	case status < 0:
		return Fail, run.state.String()
	case t.Command == "" && status != good.state.ExitCode():
		return Fail, fmt.Sprintf("exit status %d, not %d", status, good.state.ExitCode())
	case t.Command == "" && !bytes.Equal(run.stdout, good.stdout):
		return Fail, "its output differs from the good build's"
	case t.Command == "" || status == 0:
		return Pass, ""
	case status == skipStatus:
		return Skip, run.state.String()
	}
	return Fail, run.state.String()
}

// Run runs the test on an executable, for no longer than limit unless that is 0. Whatever the
// test started in its process group is killed when it ends.
func (t Test) Run(ctx context.Context, executable string, limit time.Duration) (*Run, error) {
	cmd, err := t.command(executable)
	if err != nil {
		return nil, err
	}
	// The name is the same in every run, in case the program prints it.
	tmp, err := filepath.Abs(filepath.Join(t.Scratch, "tmp"))
	if err == nil {
		err = os.Mkdir(tmp, 0o700)
	}
	if err != nil {
		return nil, err
	}
	defer removeTree(tmp)
	cmd.Env = append(os.Environ(), "TMPDIR="+tmp)
	if t.Stdin != "" {
		stdin, err := os.Open(t.Stdin)
		if err != nil {
			return nil, err
		}
		defer func() { _ = stdin.Close() }()
		cmd.Stdin = stdin
	}

	var stdoutTail, stderrTail tail
	hash := sha256.New()
	stdout, err := newCapture(io.MultiWriter(hash, &stdoutTail))
	if err != nil {
		return nil, err
	}
	stderr, err := newCapture(&stderrTail)
	if err != nil {
		stdout.finish()
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = stdout.in, stderr.in
	run, err := supervise(ctx, cmd, limit)
	stdout.finish()
	stderr.finish()
	if err != nil {
		return nil, err
	}
	run.stdout, run.Output = hash.Sum(nil), string(stdoutTail)+string(stderrTail)
	return run, nil
}

func (t Test) command(executable string) (*exec.Cmd, error) {
	path, err := filepath.Abs(executable)
	if err != nil {
		return nil, err
	}
	if t.Command == "" {
		return &exec.Cmd{Path: path, Args: append([]string{"program"}, t.Args...)}, nil
	}
	return exec.Command("/bin/sh", "-c", substitute(t.Command, path)), nil
}

// substitute puts a path for each {}, quoted to suit the quotes that the command has open there.
func substitute(command, path string) string {
	quoted := "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	if !strings.ContainsAny(path, " \t\n'\"\\$`&|;<>()*?[]#~{}!") {
		return strings.ReplaceAll(command, "{}", path)
	}
	var out strings.Builder
	open := ""
	for i := 0; i < len(command); i++ {
		c := command[i : i+1]
		switch {
		case strings.HasPrefix(command[i:], "{}"):
			c = open + quoted + open
			i++
		case c == `\` && open != "'" && i+1 < len(command):
			c = command[i : i+2]
			i++
		case c == open:
			open = ""
		case open == "" && (c == "'" || c == `"`):
			open = c
		}
		out.WriteString(c)
	}
	return out.String()
}

// watchdogScript kills the test's process group once its standard input closes. That happens
// even if this process is killed outright, so a test that hangs cannot outlive the search.
const watchdogScript = `trap '' HUP INT TERM; read -r group && { read -r _; kill -s KILL -- "-$group"; }`

func supervise(ctx context.Context, cmd *exec.Cmd, limit time.Duration) (*Run, error) {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript)
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leash, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		return nil, err
	}
	defer func() {
		_ = leash.Close()
		_ = watchdog.Wait() // it fails if the group is already empty
	}()

	runtime.LockOSThread() // Pdeathsig follows the thread that forked
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot run the test: %w", err)
	}
	_, _ = fmt.Fprintln(leash, cmd.Process.Pid)
	limited := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	spare := context.AfterFunc(limited, func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Process.Kill() // in case it has left its group
	})
	err = cmd.Wait()
	run := &Run{Duration: time.Since(start), TimedOut: !spare(), state: cmd.ProcessState}
	if exit := (*exec.ExitError)(nil); err != nil && !errors.As(err, &exit) {
		return nil, err
	}
	return run, ctx.Err()
}

// capture copies from a pipe. Unlike the pipes of os/exec, it lets the test's stragglers be
// killed between the test's end and the last read.
type capture struct {
	in, out *os.File
	done    chan struct{}
}

func newCapture(w io.Writer) (*capture, error) {
	out, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &capture{in: in, out: out, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		_, _ = io.Copy(w, out)
	}()
	return c, nil
}

func (c *capture) finish() {
	_ = c.in.Close()
	_ = c.out.SetReadDeadline(time.Now().Add(time.Second)) // a daemon may have escaped with the pipe
	<-c.done
	_ = c.out.Close()
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const keep = 2 << 10
	*t = append(*t, data[max(0, len(data)-keep):]...)
	*t = (*t)[max(0, len(*t)-keep):]
	return len(data), nil
}

// removeTree also removes what a test has made read-only.
func removeTree(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

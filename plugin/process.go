package plugin

// Nothing of a plugin may outlive its host: not its process, not its children, such as an llc, and
// not its temporary files. But a host that gets SIGKILL cannot clean up, a plugin cannot be trusted
// to, and go-plugin's own runner kills only the direct child, and only when asked.
//
// So each plugin runs in a process group of its own, with a directory of its own, and has a janitor
// (see janitor.go): a separate process that kills the group and removes the directory once its pipe
// from the host closes. The kernel closes that pipe if the host dies. In all other cases the host
// closes it, so every way of ending a plugin takes the same path:
//
//	Close, a time limit, or the plugin's exit
//	  -> process.killed is done, with the reason as its cause
//	  -> the janitor kills the group and removes the directory
//	  -> the plugin is reaped
//	  -> process.ended is done, and calls in progress fail with the cause

import (
	"context"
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

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin/runner"
)

// process is a plugin's process. It implements go-plugin's [runner.Runner].
type process struct {
	path   string
	output *output
	cmd    *exec.Cmd
	dir    string // holds the socket, and is the plugin's TMPDIR
	stdout *io.PipeReader

	// killed is done once the plugin is to end, and ended once the clean-up is over. Their cause
	// reads as the rest of a sentence that starts "plugin NAME", such as "has been closed".
	killed, ended context.Context
	// kill and markEnded cancel killed and ended. Only the first cause counts.
	kill, markEnded context.CancelCauseFunc
}

func newProcess(path string, out io.Writer) *process {
	p := &process{path: path, output: &output{forward: out}}
	p.killed, p.kill = context.WithCancelCause(context.Background())
	p.ended, p.markEnded = context.WithCancelCause(context.Background())
	return p
}

// maxSocketRoot leaves room in a socket's path, which holds 107 bytes, for go-plugin's 38.
const maxSocketRoot = 60

// socketRoot returns where to make a plugin's directory: in TMPDIR if a socket there would work.
func socketRoot() string {
	dir := os.TempDir()
	breaksHandshake := strings.ContainsAny(dir, "|\n") // the separators of the handshake line
	if !filepath.IsAbs(dir) || len(dir) > maxSocketRoot || breaksHandshake {
		return "/tmp"
	}
	return dir
}

// prepare is go-plugin's RunnerFunc. It gets the environment in spec, and a new directory.
func (p *process) prepare(_ hclog.Logger, spec *exec.Cmd, dir string) (runner.Runner, error) {
	p.dir = dir
	p.cmd = exec.Command(p.path)
	p.cmd.Env = append(spec.Environ(), "TMPDIR="+dir)
	p.cmd.Stderr = p.output
	p.cmd.WaitDelay = 100 * time.Millisecond // its children may hold the pipes open
	// Pdeathsig covers the moment before the janitor knows the group.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return p, nil
}

// Start starts the janitor and then the plugin.
func (p *process) Start(context.Context) error {
	j, err := startJanitor(p.dir)
	if err != nil {
		return errors.Join(err, os.Remove(p.dir))
	}
	started := make(chan error)
	go p.supervise(j, started)
	return <-started
}

// supervise starts the plugin, sends the result of that to started, and waits for the plugin to end.
func (p *process) supervise(j *janitor, started chan<- error) {
	// The kernel sends Pdeathsig when the thread that forked ends, so that thread must outlive the plugin.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	stdoutReader, stdoutWriter := io.Pipe()
	p.stdout = stdoutReader
	splitter := &handshakeSplitter{handshake: stdoutWriter, rest: p.output}
	p.cmd.Stdout = splitter
	if err := p.cmd.Start(); err != nil {
		j.cleanUp()
		started <- err
		return
	}
	j.watch(p.cmd.Process.Pid)
	started <- nil

	context.AfterFunc(p.killed, func() {
		j.cleanUp()
		_ = p.cmd.Process.Kill() // in case it has left its group
		_ = stdoutWriter.Close()
	})
	_ = p.cmd.Wait() // ProcessState has the exit status
	splitter.flush()
	p.kill(exitError{p.cmd.ProcessState})
	j.cleanUp()
	p.markEnded(context.Cause(p.killed))
}

var errClosed = errors.New("has been closed")

// exitError says that a plugin ended by itself.
type exitError struct{ state *os.ProcessState }

func (e exitError) Error() string { return fmt.Sprintf("crashed (%v)", e.state) }

// explainStartError says why go-plugin could not connect to the plugin, which must have been closed.
// go-plugin's errors have no types, so it goes by their text.
func (p *process) explainStartError(err error) error {
	text := err.Error()
	switch {
	case strings.Contains(text, "incompatible API version"):
		return fmt.Errorf("it speaks another version of the protocol, so rebuild it against this release (%w)", err)
	case strings.Contains(text, "Failed to read any lines"), strings.Contains(text, "exited before"):
		if exit, ok := errors.AsType[exitError](context.Cause(p.killed)); ok {
			return fmt.Errorf("it ended before the handshake (%v)", exit.state)
		}
	}
	return err
}

func (p *process) Wait(context.Context) error {
	<-p.ended.Done()
	return nil
}

func (p *process) Kill(context.Context) error {
	p.kill(errClosed)
	return nil
}

func (p *process) ID() string {
	if p.cmd.Process == nil {
		return ""
	}
	return fmt.Sprint(p.cmd.Process.Pid)
}

func (p *process) Name() string          { return p.path }
func (p *process) Stdout() io.ReadCloser { return p.stdout }

// Stderr is empty. The real one goes to p.output, so that go-plugin does not parse it as log lines.
func (*process) Stderr() io.ReadCloser { return io.NopCloser(strings.NewReader("")) }

func (*process) Diagnose(context.Context) string {
	return "The first line that a plugin prints must be go-plugin's handshake."
}

func (*process) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (*process) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}

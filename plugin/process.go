package plugin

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
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin/runner"
)

// A host that gets SIGKILL cannot clean up, and a plugin cannot be trusted to. So each plugin has
// a janitor: a shell, in a process group of its own, that reads a pipe from the host. It is told
// the plugin's process group. When the pipe closes, whether the host closed it or died, it kills
// that group and removes the plugin's directory. Every way of ending a plugin goes through it.
const janitorScript = `trap '' HUP INT TERM
read -r group && { read -r _; kill -s KILL -- "-$group"; }
command -p rm -rf -- "$1"`

// process runs a plugin for go-plugin, whose own runner kills only the child and only when asked.
type process struct {
	path   string
	output *output
	cmd    *exec.Cmd
	dir    string // holds the socket, and is the plugin's TMPDIR
	stdout *io.PipeReader

	// killed is done once the plugin is to end, and ended once it has been cleaned up after.
	// The cause of either continues the words "plugin NAME".
	killed, ended context.Context
	kill, end     context.CancelCauseFunc
}

func newProcess(path string, out io.Writer) *process {
	p := &process{path: path, output: &output{forward: out}}
	p.killed, p.kill = context.WithCancelCause(context.Background())
	p.ended, p.end = context.WithCancelCause(context.Background())
	return p
}

// socketRoot returns where to make a plugin's directory. A socket's path holds 107 bytes, of which
// go-plugin's names take 38, and it must not hold the separator of the handshake line.
func socketRoot() string {
	if dir := os.TempDir(); filepath.IsAbs(dir) && len(dir) <= 60 && !strings.ContainsAny(dir, "|\n") {
		return dir
	}
	return "/tmp"
}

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

func (p *process) Start(context.Context) error {
	janitor := exec.Command("/bin/sh", "-c", janitorScript, "janitor", p.dir)
	janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leash, err := janitor.StdinPipe()
	if err == nil {
		err = janitor.Start()
	}
	if err != nil {
		return errors.Join(err, os.Remove(p.dir))
	}
	cleanUp := sync.OnceFunc(func() {
		_ = leash.Close()
		_ = janitor.Wait()
	})

	var stdout *io.PipeWriter
	p.stdout, stdout = io.Pipe()
	p.cmd.Stdout = stdout
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // Pdeathsig follows the thread that forked
		defer runtime.UnlockOSThread()
		if err := p.cmd.Start(); err != nil {
			cleanUp()
			started <- err
			return
		}
		fmt.Fprintln(leash, p.cmd.Process.Pid)
		started <- nil
		context.AfterFunc(p.killed, func() {
			cleanUp()
			_ = p.cmd.Process.Kill() // in case it has left its group
			_ = stdout.Close()
		})
		_ = p.cmd.Wait() // ProcessState says it all
		p.kill(exitError{p.cmd.ProcessState})
		cleanUp()
		p.end(context.Cause(p.killed))
	}()
	return <-started
}

var errClosed = errors.New("has been closed")

// exitError says that a plugin ended by itself.
type exitError struct{ state *os.ProcessState }

func (e exitError) Error() string { return fmt.Sprintf("crashed (%v)", e.state) }

// startError explains why go-plugin could not connect to a plugin that has since been closed.
func (p *process) startError(err error) error {
	text := err.Error()
	var exit exitError
	switch {
	case strings.Contains(text, "incompatible API version"):
		return fmt.Errorf("it speaks another version of the protocol, so rebuild it against this release (%w)", err)
	case strings.Contains(text, "Failed to read any lines"), strings.Contains(text, "exited before"):
		if errors.As(context.Cause(p.killed), &exit) {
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

// Stderr is empty, since p.output takes the real one without go-plugin's parsing of log lines.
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

// output takes what a plugin prints, and forwards it or else keeps its end.
type output struct {
	mu      sync.Mutex
	forward io.Writer
	kept    []byte
}

func (o *output) Write(text []byte) (int, error) {
	const keep = 8 << 10
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.forward != nil {
		return o.forward.Write(text)
	}
	o.kept = append(o.kept, text...)
	o.kept = o.kept[max(0, len(o.kept)-keep):]
	return len(text), nil
}

func (o *output) tail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return indented(string(o.kept))
}

package calls

// The call may be made in any process of the test, with input from a pipe and files that last only for the run. So
// gdb does not start the program. The script has szbisect run the whole test twice, and attaches to the two
// processes that the counter holds at the call.

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/sz/internal/search/rerun"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/support/words"
)

// StopFlag has szbisect call [Stop] with its next argument.
const StopFlag = "-internal-stop-at-call"

// The names of gdb's script in a [Dir].
const (
	nativeScript   = "call.gdb"
	emulatedScript = "call-qemu.gdb"
)

// Debugger returns the command that runs a script.
func Debugger(path string) string {
	if filepath.Base(path) == emulatedScript {
		return shell.Join("gdb-multiarch", "-x", path)
	}
	return shell.Join("gdb", "-x", path)
}

//go:embed call.gdb.tmpl
var scriptText string

var script = template.Must(template.New("").Parse(scriptText))

// A session is what [Stop] needs.
type session struct {
	Test   rerun.Test
	Window Window
}

func (d Dir) session() string { return filepath.Join(string(d), "test.gob") }

// WriteScript writes the script for gdb, which stops at a window's first call of the functions, and returns its name.
func (d Dir) WriteScript(test rerun.Test, target *platform.Target, functions []string, w Window) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(self+string(d), "\n") {
		return "", errors.New("gdb cannot take a path with a line break")
	}
	if target == platform.Hexagon {
		return "", errors.New("gdb does not know Hexagon")
	}
	name := nativeScript
	if len(test.Runner) > 0 {
		name = emulatedScript
		if !slices.ContainsFunc(test.Runner, isQEMU) {
			return "", errors.New("gdb cannot reach a program under another -runner than qemu")
		}
	}
	processes := filepath.Join(string(d), "processes.gdb")
	var text bytes.Buffer
	err = script.Execute(&text, map[string]any{
		"Functions":       words.FirstFew(functions),
		"Window":          w,
		"Usage":           Debugger(name),
		"Start":           shell.Join(self, StopFlag, string(d)),
		"Processes":       processes,
		"QuotedProcesses": shell.Join(processes),
		"StaysAtTrap":     target != platform.X8664 && target != platform.X8632,
	})
	if err != nil {
		return "", err
	}
	stored, err := rerun.Encode(session{test, w})
	if err != nil {
		return "", err
	}
	return name, errors.Join(
		os.WriteFile(d.session(), stored, 0o666),
		os.WriteFile(filepath.Join(string(d), name), text.Bytes(), 0o666))
}

// Stop runs the test twice up to the call, writes the commands that tell gdb the two processes, and closes out.
// It ends the runs when gdb has let go of both.
func Stop(ctx context.Context, d Dir, out io.WriteCloser) error {
	var s session
	if err := rerun.Load(d.session(), &s); err != nil {
		return err
	}
	if err := os.Chdir(s.Test.Dir); err != nil {
		return err
	}
	s.Test.View = runner.View{} // gdb must see the files that the processes have mapped
	if err := s.Test.Restore(); err != nil {
		return err
	}
	good, err := d.hold(ctx, s.Test.Test, d.Hybrid(), Window{s.Window.First, s.Window.First - 1})
	if err != nil {
		return err
	}
	defer good.end()

	// The first run has put the hybrid in its place, if it needs one.
	installed, executable := s.Test.Test, d.Hybrid()
	installed.Places = nil
	if installed.Install != "" {
		executable, installed.Install = installed.Install, ""
	}
	bad, err := d.hold(ctx, installed, executable, s.Window)
	if err != nil {
		return err
	}
	defer bad.end()

	const commands = "define sz-good\n%s\nend\ndefine sz-bad\n%s\nend\n"
	_, err = fmt.Fprintf(out, commands, good.attachment(d), bad.attachment(d))
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	var runs errgroup.Group
	runs.Go(good.serve)
	runs.Go(bad.serve)
	return runs.Wait()
}

const pollInterval = 20 * time.Millisecond

// A heldRun is a run of the test, one of whose processes waits at the call.
type heldRun struct {
	state   *os.File
	process string
	// stubs is set under qemu.
	stubs *stubs
	// end kills the run, and cleans up.
	end func()
}

func (d Dir) hold(ctx context.Context, test runner.Test, executable string, w Window) (*heldRun, error) {
	if err := d.writeState(w, true); err != nil {
		return nil, err
	}
	state, err := os.OpenFile(d.State(), os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(string(d), "run-")
	if err != nil {
		return nil, err
	}
	h := &heldRun{state: state}
	if len(test.Runner) > 0 {
		h.stubs, err = newStubs(h.isReleased)
		if err != nil {
			return nil, err
		}
		test.Runner = h.stubs.runner(test.Runner)
	}
	tests, err := runner.Start(test, scratch)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		_, err := tests.Run(ctx, executable, runner.Options{})
		ended <- err
		close(ended)
	}()
	h.end = func() {
		cancel()
		<-ended
		tests.Close()
		runner.RemoveTree(scratch)
		_ = state.Close()
		h.stubs.close()
	}
	for h.process == "" {
		select {
		case err := <-ended:
			h.end()
			return nil, errors.Join(fmt.Errorf("the test has ended before call %d", w.First), err)
		case <-time.After(pollInterval):
			h.stubs.startWaiting()
			h.process = statusField(h.thread(), "Tgid")
		}
	}
	if h.stubs == nil {
		return h, nil
	}
	if err := errors.Join(h.release(), h.stubs.await(h.process)); err != nil {
		h.end()
		return nil, err
	}
	return h, nil
}

// attachment returns the commands that bring gdb to the counter's trap.
func (h *heldRun) attachment(d Dir) string {
	if h.stubs != nil {
		return h.stubs.attachment(d.Hybrid())
	}
	return "attach " + h.process + "\ncontinue"
}

// patience is how long gdb may take to attach. It may be reading much debug information.
const patience = 5 * time.Minute

// serve returns when gdb has attached and let go. The thread waits until then, since its trap would kill it.
func (h *heldRun) serve() error {
	if h.stubs != nil {
		return h.stubs.relay()
	}
	deadline := time.Now().Add(patience)
	for !h.isTraced() {
		if time.Now().After(deadline) {
			return errors.New("gdb has not attached")
		}
		time.Sleep(pollInterval)
	}
	err := h.release()
	for h.isTraced() {
		time.Sleep(pollInterval)
	}
	return err
}

// thread returns the id of the one that waits, which is 0 until then.
func (h *heldRun) thread() string {
	var field [8]byte
	_, _ = h.state.ReadAt(field[:], threadField)
	return fmt.Sprint(binary.LittleEndian.Uint64(field[:]))
}

// release lets the thread go on to its trap.
func (h *heldRun) release() error {
	_, err := h.state.WriteAt([]byte{1}, releasedField)
	return err
}

func (h *heldRun) isReleased() bool {
	var field [1]byte
	_, _ = h.state.ReadAt(field[:], releasedField)
	return field[0] != 0
}

func (h *heldRun) isTraced() bool {
	tracer := statusField(h.thread(), "TracerPid")
	return tracer != "" && tracer != "0"
}

// statusField reads a number from a thread's status. It is empty if there is no such thread.
func statusField(thread, name string) string {
	status, _ := os.ReadFile(filepath.Join("/proc", thread, "status"))
	match := regexp.MustCompile(`(?m)^` + name + `:\s*(\d+)`).FindSubmatch(status)
	if match == nil {
		return ""
	}
	return string(match[1])
}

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
	"strings"
	"text/template"
	"time"

	"example.com/sz/internal/search/rerun"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/shell"
)

// StopFlag has szbisect call [Stop] with its next argument.
const StopFlag = "-internal-stop-at-call"

// ScriptName is the name of gdb's script in a [Dir].
const ScriptName = "call.gdb"

//go:embed call.gdb.tmpl
var scriptText string

var script = template.Must(template.New("").Parse(scriptText))

// A session is what [Stop] needs.
type session struct {
	Test   rerun.Test
	Window Window
}

func (d Dir) session() string { return filepath.Join(string(d), "test.gob") }

// WriteScript writes the script for gdb, which stops at a window's first call of the function.
func (d Dir) WriteScript(test rerun.Test, function string, w Window) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if strings.Contains(self+string(d), "\n") {
		return errors.New("gdb cannot take a path with a line break")
	}
	threads := filepath.Join(string(d), "processes.gdb")
	var text bytes.Buffer
	err = script.Execute(&text, map[string]any{
		"Function":      function,
		"Window":        w,
		"Start":         shell.Join(self, StopFlag, string(d)),
		"Threads":       threads,
		"QuotedThreads": shell.Join(threads),
	})
	if err != nil {
		return err
	}
	stored, err := rerun.Encode(session{test, w})
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(d.session(), stored, 0o666),
		os.WriteFile(filepath.Join(string(d), ScriptName), text.Bytes(), 0o666))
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

	_, err = fmt.Fprintf(out, "set $sz_good = %s\nset $sz_bad = %s\n", good.process, bad.process)
	if err := errors.Join(err, out.Close(), good.release(), bad.release()); err != nil {
		return err
	}
	for good.isTraced() || bad.isTraced() {
		time.Sleep(pollInterval)
	}
	return nil
}

const pollInterval = 20 * time.Millisecond

// A heldRun is a run of the test, one of whose processes waits at the call.
type heldRun struct {
	state   *os.File
	process string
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
	h := &heldRun{state: state}
	h.end = func() {
		cancel()
		<-ended
		tests.Close()
		runner.RemoveTree(scratch)
		_ = state.Close()
	}
	for h.process == "" {
		select {
		case err := <-ended:
			h.end()
			return nil, errors.Join(fmt.Errorf("the test has ended before call %d", w.First), err)
		case <-time.After(pollInterval):
			h.process = statusField(h.thread(), "Tgid")
		}
	}
	return h, nil
}

// thread returns the id of the one that waits, which is 0 until then.
func (h *heldRun) thread() string {
	var field [8]byte
	_, _ = h.state.ReadAt(field[:], threadField)
	return fmt.Sprint(binary.LittleEndian.Uint64(field[:]))
}

// release lets the thread go on once gdb has attached. Before that, its trap would kill it.
func (h *heldRun) release() error {
	const patience = 5 * time.Minute // gdb may be reading much debug information
	deadline := time.Now().Add(patience)
	for !h.isTraced() {
		if time.Now().After(deadline) {
			return errors.New("gdb has not attached")
		}
		time.Sleep(pollInterval)
	}
	_, err := h.state.WriteAt([]byte{1}, releasedField)
	return err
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

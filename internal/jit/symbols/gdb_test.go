package symbols

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// The test builds a program, since go test leaves out the symbols by which gdb finds the list.
func TestGDBStopsInARoutineAndUnwinds(t *testing.T) {
	app := filepath.Join(t.TempDir(), "app")
	build := exec.Command("go", "build", "-ldflags=-w", "-o", app, "example.com/sz/internal/testutil/jitapp")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	gdb := exec.Command("gdb", "-nx", "-batch", "-ex", "set breakpoint pending on", "-ex", "break inner1",
		"-ex", "run", "-ex", "backtrace", "-ex", "delete", "-ex", "continue", "--args", app, "-modules", "3")
	gdb.Env = append(gdb.Environ(), Variable+"=gdb")
	output, err := gdb.CombinedOutput()
	if !regexp.MustCompile(`(?s)#0 +\S+ in inner1 \(\)\n#1 +\S+ in outer1 .*exited normally`).Match(output) {
		t.Errorf("%v\n%s", err, output)
	}
}

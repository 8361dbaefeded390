//go:build bazel

// These tests run real Bazel on copies of examples/bazel. scripts/test-bazel runs them, with the
// commands in $SZ_BIN.
package endtoend

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"example.com/sz/bisect"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/shell"
)

var (
	root = must(filepath.Abs("../../.."))
	long = flag.Bool("long", false, "add what takes minutes")
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// workspace is a checkout of the example, with a Bazel server of its own.
type workspace struct {
	dir string
	// bazel is a script that runs Bazel, and appends each call's execution log to the file log.
	bazel, log string
}

// newWorkspace makes a checkout in a directory of the given name. env is for Bazel's client.
func newWorkspace(t *testing.T, name string, env ...string) *workspace {
	w := newEmptyWorkspace(t, name, env...)
	w.copyExample()
	w.add("user.bazelrc", "\ncommon --config=installed\n")
	return w
}

// newEmptyWorkspace has only a user.bazelrc.
func newEmptyWorkspace(t *testing.T, name string, env ...string) *workspace {
	top := t.TempDir()
	w := &workspace{
		dir:   filepath.Join(top, name),
		bazel: filepath.Join(top, "bazel"),
		log:   filepath.Join(top, "spawns"),
	}
	lastLog := w.log + ".last"
	w.add("user.bazelrc", "build --jobs=2 --noshow_progress --test_output=errors ")
	w.add("user.bazelrc", shell.Join("--execution_log_json_file="+lastLog))

	bazel := []string{
		filepath.Join(root, "scripts/bazel"),
		"--nohome_rc",
		"--output_base=" + filepath.Join(top, "output"),
		"--host_jvm_args=-Xmx1g",
		"--host_jvm_args=-XX:TieredStopAtLevel=1",
		"--max_idle_secs=300",
	}
	command := slices.Concat([]string{"env"}, env, bazel)
	writeScript(w.bazel,
		": >"+shell.Join(lastLog),
		shell.Join(command...)+` "$@"`,
		"status=$?",
		"cat "+shell.Join(lastLog)+" >>"+shell.Join(w.log),
		"exit $status",
	)
	t.Cleanup(func() {
		w.run(t, 0, w.bazel, "shutdown")
		runner.RemoveTree(top)
	})
	return w
}

// copyExample copies examples/bazel, and makes its references to this repository absolute.
func (w *workspace) copyExample() {
	example := filepath.Join(root, "examples/bazel")
	for _, entry := range must(os.ReadDir(example)) {
		from := filepath.Join(example, entry.Name())
		switch {
		case entry.IsDir():
			check(os.CopyFS(filepath.Join(w.dir, entry.Name()), os.DirFS(from)))
		case entry.Type().IsRegular() && entry.Name() != "user.bazelrc":
			text := strings.ReplaceAll(readFile(from), `"../.."`, strconv.Quote(root))
			w.add(entry.Name(), text)
		}
	}
}

func readFile(path string) string { return string(must(os.ReadFile(path))) }

func writeScript(path string, lines ...string) {
	text := "#!/bin/sh\n" + strings.Join(lines, "\n") + "\n"
	check(os.WriteFile(path, []byte(text), 0o777))
}

// add appends to a file, which need not exist.
func (w *workspace) add(name, text string) {
	path := filepath.Join(w.dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	old, _ := os.ReadFile(path)
	check(os.WriteFile(path, append(old, text...), 0o666))
}

func (w *workspace) addArchive(path string) {
	for _, f := range must(txtar.ParseFile(path)).Files {
		w.add(f.Name, string(f.Data))
	}
}

func (w *workspace) read(name string) string {
	return readFile(filepath.Join(w.dir, name))
}

// run returns the output of a command, which must exit with the given status.
func (w *workspace) run(t *testing.T, status int, command ...string) string {
	t.Helper()
	check(os.WriteFile(w.log, nil, 0o666))
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = w.dir
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: %v, want exit status %d\n%s", shell.Join(command...), err, status, output)
	}
	return string(output)
}

// call runs Bazel, which must succeed, and returns the actions that it executed.
func (w *workspace) call(t *testing.T, args ...string) []spawn {
	t.Helper()
	w.run(t, 0, append([]string{w.bazel}, args...)...)
	return w.spawns()
}

// spawn is an entry of Bazel's execution log.
type spawn struct {
	Mnemonic, TargetLabel, Runner string
	CacheHit                      bool
	ListedOutputs                 []string
	Inputs                        []input
}

type input struct {
	Path   string
	Digest struct {
		Hash      string
		SizeBytes json.Number
	}
}

// spawns returns the actions that the last command executed.
func (w *workspace) spawns() []spawn {
	var all []spawn
	decoder := json.NewDecoder(strings.NewReader(readFile(w.log)))
	for {
		var s spawn
		err := decoder.Decode(&s)
		if errors.Is(err, io.EOF) {
			return all
		}
		check(err)
		all = append(all, s)
	}
}

// search runs a search that must find a culprit, and returns its report and its output.
func (w *workspace) search(t *testing.T, command []string, bazelFlags ...string) (bisect.Report, string) {
	t.Helper()
	output := w.run(t, 0, slices.Concat(command, []string{"-json", "report.json", "-cache", "off"}, bazelFlags)...)
	var report bisect.Report
	check(json.Unmarshal([]byte(w.read("report.json")), &report))
	check(os.Remove(filepath.Join(w.dir, "report.json")))
	return report, output
}

func tool(name string) string { return filepath.Join(os.Getenv("SZ_BIN"), name) }

// bazelRun is the command that runs a target with no arguments yet. The flags are for Bazel.
func (w *workspace) bazelRun(label string, flags ...string) []string {
	return slices.Concat([]string{w.bazel, "run", label}, flags, []string{"--"})
}

// szbisect is the command that searches a target with -bazel.
func (w *workspace) szbisect(label string, flags ...string) []string {
	return append([]string{tool("szbisect"), "-bazel-command", shell.Join(w.bazel), "-bazel", label}, flags...)
}

// wantCulprit checks that the report has one confirmed culprit: a function whose name starts with name.
func wantCulprit(t *testing.T, report bisect.Report, name string) {
	t.Helper()
	c := report.Culprits
	isOneFunction := len(c) == 1 && len(c[0].Functions) == 1
	if !isOneFunction || !c[0].Confirmed || !strings.HasPrefix(c[0].Functions[0].Name, name) {
		t.Fatalf("the culprits are %+v, want %s", c, name)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

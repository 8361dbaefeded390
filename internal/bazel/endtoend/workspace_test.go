//go:build bazel

// These tests run real Bazel on copies of examples/bazel. scripts/test-bazel runs them, with the
// commands in $SZ_BIN.
package endtoend

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"example.com/sz/bisect"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/search/runner"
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
	// bazel is a script that runs it, and adds each call's execution log to the file log.
	bazel, log string
}

func newWorkspace(t *testing.T, name string, env ...string) *workspace {
	top := t.TempDir()
	w := &workspace{dir: filepath.Join(top, name), bazel: filepath.Join(top, "bazel"), log: filepath.Join(top, "spawns")}
	example := filepath.Join(root, "examples/bazel")
	check(os.Mkdir(w.dir, 0o777))
	for _, entry := range must(os.ReadDir(example)) {
		if from := filepath.Join(example, entry.Name()); entry.IsDir() {
			check(os.CopyFS(filepath.Join(w.dir, entry.Name()), os.DirFS(from)))
		} else if entry.Type().IsRegular() && entry.Name() != "user.bazelrc" {
			w.add(entry.Name(), strings.ReplaceAll(string(must(os.ReadFile(from))), `"../.."`, fmt.Sprintf("%q", root)))
		}
	}
	last := w.log + ".last"
	w.add("user.bazelrc", "common --config=installed\nbuild --jobs=2 --noshow_progress --test_output=errors "+cli.Join("--execution_log_json_file="+last))
	command := slices.Concat([]string{"env"}, env, []string{
		filepath.Join(root, "scripts/bazel"), "--nohome_rc", "--output_base=" + filepath.Join(top, "output"),
		"--host_jvm_args=-Xmx1g", "--host_jvm_args=-XX:TieredStopAtLevel=1", "--max_idle_secs=300",
	})
	script := fmt.Sprintf("#!/bin/sh\n: >%s\n%s \"$@\"\nstatus=$?\ncat %[1]s >>%[3]s\nexit $status\n", cli.Join(last), cli.Join(command...), cli.Join(w.log))
	check(os.WriteFile(w.bazel, []byte(script), 0o777))
	t.Cleanup(func() {
		w.run(t, 0, w.bazel, "shutdown")
		runner.RemoveTree(top)
	})
	return w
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
	return string(must(os.ReadFile(filepath.Join(w.dir, name))))
}

// run returns the output of a command, which must exit with a status.
func (w *workspace) run(t *testing.T, status int, command ...string) string {
	t.Helper()
	check(os.WriteFile(w.log, nil, 0o666))
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = w.dir
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: %v, want exit status %d\n%s", cli.Join(command...), err, status, output)
	}
	return string(output)
}

// call runs Bazel, which must succeed, and returns what that executed.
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

// spawns returns those of the last command.
func (w *workspace) spawns() (all []spawn) {
	for decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile(w.log)))); ; {
		var s spawn
		if err := decoder.Decode(&s); errors.Is(err, io.EOF) {
			return all
		} else {
			check(err)
		}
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

// szbisect is the command that searches a target with -bazel.
func (w *workspace) szbisect(label string, flags ...string) []string {
	return append([]string{tool("szbisect"), "-bazel-command", cli.Join(w.bazel), "-bazel", label}, flags...)
}

func wantCulprit(t *testing.T, report bisect.Report, name string) {
	t.Helper()
	if c := report.Culprits; len(c) != 1 || !c[0].Confirmed || len(c[0].Functions) != 1 || !strings.HasPrefix(c[0].Functions[0].Name, name) {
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

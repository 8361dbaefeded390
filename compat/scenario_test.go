// A scenario is a script that uses the commands as a user of a release did. Each release lists those that it
// passed, and keeps the files that they marked with the commands report, journal and stored.

package compat_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const (
	scenariosDir  = "testdata/scenarios"
	scenariosFile = "scenarios.json"
	// neutralDir stands for the script's directory in stored files.
	neutralDir = "/home/user/project"
)

type scriptCommands = map[string]func(*testscript.TestScript, bool, []string)

func checkScenarios(t *testing.T, r release, p product) {
	list := r
	if _, err := os.Stat(r.path(scenariosFile)); err == nil {
		list.recording = false // later scenarios may need a later release
	}
	names := stored(t, list, scenariosFile, func() (names []string) {
		for _, path := range glob(t, scenariosDir, "*.txtar") {
			names = append(names, filepath.Base(path))
		}
		return names
	})
	params := scriptParams(t, p)
	for _, name := range names {
		params.Files = append(params.Files, filepath.Join(scenariosDir, name))
	}
	params.Cmds["stored"] = withArguments(2, r.storedCommand)
	params.Cmds["report"] = withArguments(2, r.reportCommand)
	params.Cmds["journal"] = withArguments(2, r.journalCommand)
	params.Cmds["resumed"] = withArguments(2, r.resumedCommand)
	testscript.Run(t, params)
}

// scriptParams gives scripts the product's commands, LLVM 19, the files of testdata/program, and
// "exits STATUS PROGRAM ARGS...".
func scriptParams(t *testing.T, p product, variables ...string) testscript.Params {
	cache, program := t.TempDir(), absolute(t, "testdata/program")
	return testscript.Params{
		RequireExplicitExec: true,
		Cmds:                scriptCommands{"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", p.bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv("SZ_STORE", filepath.Join(env.WorkDir, "store"))
			env.Setenv("SZ_LLVM", "19")
			env.Vars = append(env.Vars, variables...)
			return os.CopyFS(env.WorkDir, os.DirFS(program))
		},
	}
}

func withArguments(count int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) != count {
			ts.Fatalf("this command takes %d arguments, and no !", count)
		}
		run(ts, args)
	}
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARGS...")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

var cpuField = regexp.MustCompile(`("cpu": ?)"[^"]*"`)

// storedFile returns the release's file of that name. A recording first copies it from the script's file.
func (r release) storedFile(ts *testscript.TestScript, name, file string) []byte {
	if r.recording {
		text := strings.ReplaceAll(ts.ReadFile(file), ts.Getenv("WORK"), neutralDir)
		text = strings.ReplaceAll(text, filepath.Join(*recordSource, "bin"), "/usr/local/bin")
		text = cpuField.ReplaceAllString(text, `$1"Some CPU"`)
		for _, private := range []string{os.TempDir() + "/", r.dir, *recordSource} {
			if strings.Contains(text, private) {
				ts.Fatalf("%s holds the path %s", file, private)
			}
		}
		ts.Check(r.write(name, []byte(text)))
	}
	data, err := os.ReadFile(r.path(name))
	ts.Check(err)
	return data
}

// storedCommand is "stored NAME FILE". It replaces FILE by the one that the release accepted.
func (r release) storedCommand(ts *testscript.TestScript, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), r.storedFile(ts, "inputs/"+args[0], args[1]), 0o666))
}

// reportCommand is "report NAME FILE". FILE must have all that the release's report had at this point.
func (r release) reportCommand(ts *testscript.TestScript, args []string) {
	data := r.storedFile(ts, "reports/"+args[0]+".json", args[1])
	released := decodeJSON(ts, data)
	failOn(ts, jsonBreaks("report", released, decodeJSON(ts, []byte(ts.ReadFile(args[1]))), isStableInReport))
	if strings.HasPrefix(args[0], "szbisect") {
		reopened, err := reopenReport(data)
		ts.Check(err)
		failOn(ts, jsonBreaks("bisect.Report", released, decodeJSON(ts, reopened), everyValue))
	}
}

func failOn(ts *testscript.TestScript, breaks []string) {
	if len(breaks) > 0 {
		ts.Fatalf("%s", strings.Join(breaks, "\n"))
	}
}

func journalFile(name string) string { return "journals/" + name + ".jsonl" }

// journalCommand is "journal NAME DIR". The journal in DIR must have the fields that the release's had at
// this point, and is then replaced by the release's.
//
// A journal is tied to its directory and to the hashes of both executables, which depend on the system's
// linker and C library. Those three values are taken from the journal in DIR. The settings, the hashes
// of the inputs and of the test's files, and the runs all stay as the release wrote them.
func (r release) journalCommand(ts *testscript.TestScript, args []string) {
	path := filepath.Join(args[1], "journal.jsonl")
	data := r.storedFile(ts, journalFile(args[0]), path)
	released, today := journalLines(ts, data), journalLines(ts, []byte(ts.ReadFile(path)))
	failOn(ts, jsonBreaks("journal", released, today, noValue))
	files, _ := member(released[0], "files").(map[string]any)
	for file := range files {
		if filepath.IsAbs(file) {
			ts.Fatalf("the journal has the hash of %s, which differs between machines", file)
		}
	}
	for _, key := range []string{"directory", "good build", "bad build"} {
		was, is := member(released[0], "search", key), member(today[0], "search", key)
		data = bytes.Replace(data, fmt.Appendf(nil, "%q:%q", key, was), fmt.Appendf(nil, "%q:%q", key, is), 1)
	}
	ts.Check(os.WriteFile(ts.MkAbs(path), data, 0o666))
}

// resumedCommand is "resumed NAME DIR". The last search must have loaded all the runs of the release's
// journal, and kept them. It need replay only those of the two builds, since its probes may differ.
func (r release) resumedCommand(ts *testscript.TestScript, args []string) {
	data, err := os.ReadFile(r.path(journalFile(args[0])))
	ts.Check(err)
	released := journalLines(ts, data)[1:]
	loaded := fmt.Sprintf("the journal holds %d runs", len(released))
	if !strings.Contains(ts.ReadFile("stderr"), loaded) {
		ts.Fatalf("szbisect did not say %q", loaded)
	}
	today := journalLines(ts, []byte(ts.ReadFile(filepath.Join(args[1], "journal.jsonl"))))
	failOn(ts, jsonBreaks("journal", released, today, everyValue))
	report := decodeJSON(ts, []byte(ts.ReadFile(filepath.Join(args[1], "report.json"))))
	if replayed, _ := member(report, "resumed").(float64); replayed < 2 {
		ts.Fatalf("%v runs were replayed, want at least those of the two builds", replayed)
	}
}

// journalLines decodes the lines that are whole.
func journalLines(ts *testscript.TestScript, data []byte) (lines []any) {
	for line := range bytes.Lines(data) {
		if bytes.HasSuffix(line, []byte("\n")) {
			lines = append(lines, decodeJSON(ts, line))
		}
	}
	return lines
}

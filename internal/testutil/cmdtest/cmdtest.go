// Package cmdtest lets tests run the commands as users do.
package cmdtest

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/sz/internal/testutil/pexetest"
)

// commands are the packages that [Install] always builds.
var commands = []string{"./cmd/szbuild", "./cmd/szbisect", "./cmd/szplugin", "./cmd/szc", "./examples/faulty"}

// Install builds the commands that most tests need, the faulty plugin and any more packages, and
// returns the directory that holds them.
func Install(t testing.TB, more ...string) string {
	t.Helper()
	if runfiles := os.Getenv("TEST_SRCDIR"); runfiles != "" {
		return copyBuilt(t, filepath.Join(runfiles, os.Getenv("TEST_WORKSPACE")))
	}
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	module := strings.TrimSuffix(string(root), "\n")
	dependOnSources(t, module)
	bin := t.TempDir()
	flags := []string{"build", "-ldflags=-s -w", "-o", bin + "/"}
	cmd := exec.Command("go", slices.Concat(flags, commands, more)...)
	cmd.Dir = module
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return bin
}

// dependOnSources lists the commands' source directories, since go test reuses a cached result
// until a file that the test looked at changes.
func dependOnSources(t testing.TB, module string) {
	ignore := func(string, os.DirEntry, error) error { return nil }
	for _, dir := range []string{
		"bisect", "cmd", "examples/faulty", "internal", "jit", "linker", "plugin", "sksl", "szcheck", "translator",
	} {
		if err := filepath.WalkDir(filepath.Join(module, dir), ignore); err != nil {
			t.Fatal(err)
		}
	}
}

// copyBuilt gathers the commands that Bazel has built, each in a directory of its own.
func copyBuilt(t testing.TB, runfiles string) string {
	bin := t.TempDir()
	paths, _ := filepath.Glob(filepath.Join(runfiles, "*", "*", "*_", "*"))
	helpers, _ := filepath.Glob(filepath.Join(runfiles, "internal", "testutil", "*", "*_", "*"))
	for _, path := range append(paths, helpers...) {
		data, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(filepath.Join(bin, filepath.Base(path)), data, 0o777)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return bin
}

// RunScripts runs the scripts in testdata. They have the commands on PATH, a cache of their own,
// LLVM 19, and two more commands: pexe, and "exits STATUS PROGRAM ARGS...", which is exec for an
// exact status.
func RunScripts(t *testing.T, more ...string) {
	bin := Install(t, more...)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("BIN", bin)
			env.Setenv("SZ_CACHE", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("SZ_STORE", filepath.Join(env.WorkDir, ".store"))
			env.Setenv("RUSTUP_HOME", rustupHome())
			env.Setenv("SZ_LLVM", "19")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "pexe": pexe},
	})
}

// exits is the command "exits STATUS PROGRAM ARGS...".
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARGS...")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// pexe is the command "pexe TEXT... OUTPUT", which assembles the notation of package pexetest.
func pexe(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: pexe TEXT... OUTPUT")
	}
	text := ""
	for _, name := range args[:len(args)-1] {
		text += ts.ReadFile(name)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[len(args)-1]), pexetest.Assemble(text), 0o666))
}

// rustupHome is where a rustc that is rustup's proxy finds its toolchains. A script has no home directory.
func rustupHome() string {
	home, _ := os.UserHomeDir()
	if account, err := user.Current(); err == nil && home == "" {
		home = account.HomeDir
	}
	return cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))
}

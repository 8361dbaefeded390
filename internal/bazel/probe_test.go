package bazel

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sz/internal/support/shell"
)

func TestOnlyAProgramThatStartsCanFail(t *testing.T) {
	const cannotStart = "cannot start the program"
	dir := t.TempDir()
	expect := func(runner, want string) {
		t.Helper()
		request := probeRequest{Executable: filepath.Join(dir, "main"), Runner: runner}
		run, err := request.run(t.Context(), t.TempDir(), nil)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s: %s", run.Ending(), run.Stderr)
		}
		if !strings.Contains(got, want) {
			t.Errorf("with the runner %q: got %q, want %q", runner, got, want)
		}
	}
	script := func(name string) string { return shell.Join("sh", "-e", testdataPath(t, name)) }
	compile := func(name string) string { return shell.Join("cc", testdataPath(t, name), "-o", "main") }
	for _, step := range []struct{ script, want string }{
		{script("program_with_library.sh"), "exit status 5"},
		{"cp OLD.so libneeded.so", cannotStart},
		{"rm libneeded.so", cannotStart},
		{"cc main.c needed.c -Wl,--dynamic-linker=/absent/ld.so -o main", cannotStart},
		// A program that starts and then prints similar messages has failed.
		{compile("mimics_loader.c"), "exit status 1"},
		{compile("runs_absent_command.c"), "exit status 127"},
	} {
		cmd := exec.Command("sh", "-ec", step.script)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		expect("", step.want)
		expect("qemu-x86_64", step.want)
	}
	expect("qemu-absent", "-runner")
	expect("env qemu-absent", cannotStart)
	expect(`sh -c 'exec qemu-absent "$0"'`, cannotStart)
	expect(`bash -c 'qemu-absent "$0"'`, cannotStart)
}

func TestAProbeKeepsTheTestsOwnHome(t *testing.T) {
	t.Setenv("HOME", "/own") // as Bazel does for either attribute
	script := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(script, []byte("#!/bin/sh\n[ \"$HOME\" = /own ]\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		test   Test
		status int
	}{
		{Test{}, 1},
		{Test{Inherit: []string{"HOME"}}, 0},
		{Test{Env: map[string]string{"HOME": "/own"}}, 0},
	} {
		request := probeRequest{Executable: script, Test: c.test}
		if run, err := request.run(t.Context(), t.TempDir(), nil); err != nil || run.Status != c.status {
			t.Errorf("%+v: got %+v, %v; want status %d", c.test, run, err, c.status)
		}
	}
}

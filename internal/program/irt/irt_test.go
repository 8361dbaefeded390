package irt

import (
	"bytes"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// The client stands in for a pexe. Built with optimisation or without, the runtime must serve it.
func TestInterfaces(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		dir := t.TempDir()
		exe := filepath.Join(dir, "client")
		target := []string{"--target=i686-linux-gnu", "-static", "-fuse-ld=lld"}
		warnings := []string{"-Wall", "-Wextra", "-Werror"}
		files := []string{"-o", exe, "testdata/client.c", "-xc", "-"}
		build := exec.Command("clang-19", slices.Concat(target, warnings, []string{level}, files)...)
		build.Stdin = bytes.NewReader(Source())
		if messages, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, messages)
		}
		run := exec.CommandContext(t.Context(), exe, "one two")
		run.Dir = dir
		run.Env = []string{"A=b"}
		output, err := run.CombinedOutput()
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok || exit.ExitCode() != 42 || string(output) != "done\n" {
			t.Errorf("%s: %v\n%s", level, err, output)
		}
	}
}

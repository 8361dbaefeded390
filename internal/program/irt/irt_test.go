package irt

import (
	"bytes"
	"errors"
	"os/exec"
	"path/filepath"
	"testing"
)

// The client stands in for a pexe. Built with optimisation or without, the runtime must serve it.
func TestInterfaces(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		dir := t.TempDir()
		exe := filepath.Join(dir, "client")
		build := exec.Command("clang-19", "--target=i686-linux-gnu", "-static", "-fuse-ld=lld", "-Wall", "-Wextra", "-Werror",
			level, "-o", exe, "testdata/client.c", "-xc", "-")
		build.Stdin = bytes.NewReader(Source())
		if messages, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, messages)
		}
		run := exec.CommandContext(t.Context(), exe, "one two")
		run.Dir, run.Env = dir, []string{"A=b"}
		output, err := run.CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 42 || string(output) != "done\n" {
			t.Errorf("%s: %v\n%s", level, err, output)
		}
	}
}

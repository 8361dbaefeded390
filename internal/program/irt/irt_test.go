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
	checkInterfaces(t, "i686-linux-gnu", "-O0")
	checkInterfaces(t, "i686-linux-gnu", "-O2")
	checkInterfaces(t, "arm-linux-gnueabihf", "-O2", "qemu-arm")
	checkInterfaces(t, "mipsel-linux-gnu", "-O2", "qemu-mipsel")
}

func checkInterfaces(t *testing.T, triple, level string, emulator ...string) {
	dir := t.TempDir()
	exe := filepath.Join(dir, "client")
	target := []string{"--target=" + triple, "-static", "-fuse-ld=lld"}
	warnings := []string{"-Wall", "-Wextra", "-Werror"}
	files := []string{"-o", exe, "testdata/client.c", "-xc", "-"}
	build := exec.Command("clang-19", slices.Concat(target, warnings, []string{level}, files)...)
	build.Stdin = bytes.NewReader(Source())
	if messages, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, messages)
	}
	args := slices.Concat(emulator, []string{exe, "one two"})
	run := exec.CommandContext(t.Context(), args[0], args[1:]...)
	run.Dir = dir
	run.Env = []string{"A=b"}
	output, err := run.CombinedOutput()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.ExitCode() != 42 || string(output) != "done\n" {
		t.Errorf("%s %s: %v\n%s", triple, level, err, output)
	}
}

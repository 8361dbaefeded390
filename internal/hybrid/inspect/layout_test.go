package inspect

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func compileLayouts(t *testing.T, command ...string) []byte {
	t.Helper()
	output := filepath.Join(t.TempDir(), "layouts.o")
	args := append(command[1:], "-g", "-c", "testdata/layouts.cpp", "-o", output)
	if messages, err := exec.Command(command[0], args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, messages)
	}
	object, err := os.ReadFile(output)
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func TestOnlyRealDifferencesOfLayoutAreNamed(t *testing.T) {
	debug := compileLayouts(t, "g++", "-O0")
	if got := DifferentLayouts(debug, compileLayouts(t, "clang++-19", "-O2")); got != nil {
		t.Errorf("gcc and clang are said to disagree on %v", got)
	}
	got := DifferentLayouts(debug, compileLayouts(t, "clang++-19", "-O2", "-DNDEBUG"))
	if want := []string{"Unnamed", "store::Record"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

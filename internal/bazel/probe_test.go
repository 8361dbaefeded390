package bazel

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// programWithLibrary fails with status 5 while its libneeded.so has the version NEW.
const programWithLibrary = `
echo 'int needed(void) { return 5; }' >needed.c
echo 'int needed(void); int main(void) { return needed(); }' >main.c
for version in OLD NEW; do
  echo "$version { needed; };" >versions
  cc -shared -fPIC -Wl,--version-script=versions needed.c -o $version.so
done
cp NEW.so libneeded.so
cc main.c -L. -lneeded -Wl,-rpath,"$PWD" -o main`

func TestAMissingLibraryIsNoFailure(t *testing.T) {
	dir := t.TempDir()
	o := order{Executable: filepath.Join(dir, "main")}
	for _, step := range []struct{ script, want string }{
		{programWithLibrary, "exit status 5"},
		{"cp OLD.so libneeded.so", "cannot load the program"},
		{"rm libneeded.so", "cannot load the program"},
	} {
		cmd := exec.Command("sh", "-ec", step.script)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		run, err := o.run(t.Context(), t.TempDir(), nil)
		got := fmt.Sprint(err)
		if err == nil {
			got = run.Ending()
		}
		if !strings.Contains(got, step.want) {
			t.Errorf("got %q, want %q", got, step.want)
		}
	}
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
	}{{Test{}, 1}, {Test{Inherit: []string{"HOME"}}, 0}, {Test{Env: map[string]string{"HOME": "/own"}}, 0}} {
		o := order{Executable: script, Test: c.test}
		if run, err := o.run(t.Context(), t.TempDir(), nil); err != nil || run.Status != c.status {
			t.Errorf("%+v: got %+v, %v; want status %d", c.test, run, err, c.status)
		}
	}
}

package bazel

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// programWithLibrary makes a program that fails with status 5 while its libneeded.so has the version NEW.
const programWithLibrary = `
echo 'int needed(void) { return 5; }' >needed.c
echo 'int needed(void); int main(void) { return needed(); }' >main.c
for version in OLD NEW; do
  echo "$version { needed; };" >versions
  cc -shared -fPIC -Wl,--version-script=versions needed.c -o $version.so
done
cp NEW.so libneeded.so
cc main.c -L. -lneeded -Wl,-rpath,"$PWD" -o main`

func TestOnlyAProgramThatStartsCanFail(t *testing.T) {
	const lost = "cannot start the program"
	dir := t.TempDir()
	expect := func(runner, want string) {
		t.Helper()
		o := order{Executable: filepath.Join(dir, "main"), Runner: runner}
		run, err := o.run(t.Context(), t.TempDir(), nil)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s: %s", run.Ending(), run.Stderr)
		}
		if !strings.Contains(got, want) {
			t.Errorf("with the runner %q: got %q, want %q", runner, got, want)
		}
	}
	for _, step := range []struct{ script, want string }{
		{programWithLibrary, "exit status 5"},
		{"cp OLD.so libneeded.so", lost},
		{"rm libneeded.so", lost},
		{"cc main.c needed.c -Wl,--dynamic-linker=/absent/ld.so -o main", lost},
		// A test's own complaints are failures.
		{`echo 'int main(void) { errx(1, "a.so: cannot open shared object file: No such file or directory"); }' | cc -include err.h -xc - -o main`, "exit status 1"},
		{`echo 'int main(void) { puts("started"); return system("absent") >> 8; }' | cc -include stdio.h -include stdlib.h -xc - -o main`, "exit status 127"},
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
	expect("env qemu-absent", lost)
	expect(`sh -c 'exec qemu-absent "$0"'`, lost)
	expect(`bash -c 'qemu-absent "$0"'`, lost)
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

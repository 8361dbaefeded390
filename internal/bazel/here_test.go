package bazel

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A test that runs without Bazel finds its data, in its own repository and in another.
func TestHereHasRunfiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"own": "one ", "foreign": "two"} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	target := &Target{Manifest: &Manifest{Label: "//a:test", Test: &Test{
		Workspace: "main",
		Args:      []string{"a/data", "../other/data", "external/other/data"},
		Runfiles:  map[string]string{"main/a/data": "own", "main/../other/data": "foreign"},
	}}}
	test, err := target.TestHere(filepath.Join(t.TempDir(), "run files"))
	if err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("sh", "-c", strings.Replace(test.Command, "{}", "cat", 1)).CombinedOutput()
	if string(output) != "one twotwo" || err != nil {
		t.Errorf("%s prints %q: %v", test.Command, output, err)
	}
}

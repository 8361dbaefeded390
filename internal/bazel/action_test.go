package bazel

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sz/internal/build"
	"example.com/sz/plugin"
)

// With this variable set, the test's executable is a plugin whose objects are its process id.
const asPlugin = "SZ_TEST_AS_PLUGIN"

func TestMain(m *testing.M) {
	if os.Getenv(asPlugin) != "" {
		plugin.Serve(frail{})
		return
	}
	m.Run()
}

type frail struct{}

func (frail) Identity(context.Context, []string) (string, error) { return "", nil }

func (frail) Compile(_ context.Context, req *plugin.Request) (*plugin.Result, error) {
	if req.Name == "fatal" {
		os.Exit(3)
	}
	return &plugin.Result{Object: fmt.Append(nil, os.Getpid()), Diagnostics: "a warning"}, nil
}

func TestAPluginLivesUntilItCrashes(t *testing.T) {
	t.Setenv(asPlugin, "1")
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	a, sandbox := &actor{llvm: "llvm", plugin: self}, t.TempDir()
	defer a.plugins.Close()
	if err := os.WriteFile(filepath.Join(sandbox, "empty.bc"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	translate := func(name string) (string, error) {
		notes, err := a.run(t.Context(), sandbox, []string{"-step=bad", "-name=" + name, "-source=empty.bc", "-flags=empty.bc", "-output=out"})
		if err != nil {
			return "", err
		}
		if notes != name+":\na warning\n" {
			t.Errorf("the notes are %q", notes)
		}
		pid, err := os.ReadFile(filepath.Join(sandbox, "out"))
		return string(pid), err
	}
	first, err := translate("a")
	if second, _ := translate("b"); err != nil || first != second {
		t.Fatalf("plugins %s and %s translated: %v", first, second, err)
	}
	if _, err := translate("fatal"); !strings.Contains(fmt.Sprint(err), "crashed") {
		t.Errorf("got %v, want a crash", err)
	}
	if third, err := translate("c"); err != nil || third == first {
		t.Errorf("after the crash, plugin %s translated: %v", third, err)
	}
}

func TestWrongManifests(t *testing.T) {
	for text, want := range map[string]string{`{"version": 2, "files": 1}`: "version 2", `{}`: "not a manifest", `{"version": 1`: "unexpected end"} {
		path := filepath.Join(t.TempDir(), "manifest")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadManifest(path, build.Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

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
		plugin.Serve(crashingPlugin{})
		return
	}
	m.Run()
}

// crashingPlugin exits when it is asked for the file "fatal".
type crashingPlugin struct{}

func (crashingPlugin) Identity(context.Context, []string) (string, error) { return "", nil }

func (crashingPlugin) Compile(_ context.Context, req *plugin.Request) (*plugin.Result, error) {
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
	sandbox := t.TempDir()
	r := &actionRunner{llvm: "llvm", plugin: self}
	defer r.plugins.Close()
	if err := os.WriteFile(filepath.Join(sandbox, "empty.bc"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	translate := func(name string) (string, error) {
		args := []string{"-step=bad", "-name=" + name, "-source=empty.bc", "-flags=empty.bc", "-output=out"}
		notes, err := r.run(t.Context(), sandbox, args)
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
	second, _ := translate("b")
	if err != nil || first != second {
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
	for text, want := range map[string]string{
		`{"version": 2, "files": 1}`: "version 2",
		`{}`:                         "not a manifest",
		`{"version": 1`:              "unexpected end",
	} {
		path := filepath.Join(t.TempDir(), "manifest")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadManifest(path, build.Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

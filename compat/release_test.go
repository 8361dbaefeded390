// Package compat_test holds today's code to what each release promised.
//
// A folder of testdata/releases describes one release. The code that checks a folder also writes it:
// scripts/record-release runs these tests on the release's own source and commands, where each stores
// what it finds and then checks it as usual. See docs/internals/development.md.
package compat_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"example.com/sz/internal/testutil/cmdtest"
)

var (
	recordName   = flag.String("record", "", "write the folder of the release with this `NAME`")
	recordSource = flag.String("source", "", "with -record, the `DIR` of its source, with its commands in bin")
)

const releasesDir = "testdata/releases"

// A product is the code under test: today's, or that of the release being recorded.
type product struct{ source, bin string }

// A release is the folder of what one release promised.
type release struct {
	dir       string
	recording bool
}

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == releasedPluginName {
		releasedPluginMain()
	}
	m.Run()
}

func TestReleases(t *testing.T) {
	t.Parallel()
	var p product
	var dirs []string
	if *recordName != "" {
		p = product{source: *recordSource, bin: filepath.Join(*recordSource, "bin")}
		dirs = []string{filepath.Join(releasesDir, *recordName)}
	} else {
		p = product{source: absolute(t, ".."), bin: cmdtest.Install(t, "./cmd/szspec", "./cmd/szcheck", "./cmd/szsl")}
		dirs = glob(t, releasesDir, "*")
		t.Run("guard", func(t *testing.T) { checkCommandBreaks(t, p) })
		t.Run("recordable", func(t *testing.T) { checkRecordable(t, p) })
	}
	checks := map[string]func(*testing.T, release, product){
		"go":        checkGoAPI,
		"commands":  checkCommands,
		"bazel":     checkBazel,
		"protocol":  checkProtocol,
		"scenarios": checkScenarios,
	}
	for _, dir := range dirs {
		r := release{dir: absolute(t, dir), recording: *recordName != ""}
		for name, check := range checks {
			t.Run(filepath.Base(dir)+"/"+name, func(t *testing.T) {
				t.Parallel()
				check(t, r, p)
			})
		}
	}
}

// checkRecordable describes today's names and flags, so that one which cannot be recorded shows before its release.
func checkRecordable(t *testing.T, p product) {
	public, imports := loadPackages(t, p.source)
	for _, path := range public {
		pkg, err := imports.Import(path)
		must(t, err)
		reportBreaks(t, goBreaks(t, path, stub(pkg), stub(pkg), imports))
	}
	for name := range operandKeys {
		newCommand(t, p, name).describe()
	}
}

func (r release) path(name string) string { return filepath.Join(r.dir, name) }

func (r release) write(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(r.path(name)), 0o777); err != nil {
		return err
	}
	return os.WriteFile(r.path(name), data, 0o666)
}

// stored decodes one of the release's JSON files. A recording first fills it with what describe returns.
func stored[T any](t *testing.T, r release, name string, describe func() T) (value T) {
	t.Helper()
	if r.recording {
		data, err := json.MarshalIndent(describe(), "", "  ")
		must(t, err)
		must(t, r.write(name, append(data, '\n')))
	}
	must(t, json.Unmarshal(read(t, r.path(name)), &value))
	return value
}

func reportBreaks(t *testing.T, breaks []string) {
	t.Helper()
	for _, message := range breaks {
		t.Error(message)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func absolute(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

// glob fails if nothing in dir matches, so that a lost folder cannot pass for a kept promise.
func glob(t *testing.T, dir, pattern string) (paths []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		if matches, _ := filepath.Match(pattern, entry.Name()); matches {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	if len(paths) == 0 {
		t.Fatalf("%s has no %s", dir, pattern)
	}
	return paths
}

package bench

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/bench/manifest"
	"example.com/sz/internal/build"
	"example.com/sz/internal/testutil/cmdtest"
)

// TestFigures checks that every row is there. Its programs and shapes are too small for the values to mean anything.
func TestFigures(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	original := shapes
	defer func() { shapes = original }()
	shapes = []shape{{"loops", 2, loops}}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"m.yaml":  "programs: [{name: small, sources: small.c}, {name: large, sources: '*.c'}]",
		"small.c": "int main(void) { return 0; }",
		"more.c":  "int more(int x) { return x / 7; }",
	} {
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	store, err := manifest.OpenStore(dir, nil)
	check(err)
	programs, err := manifest.Load(filepath.Join(dir, "m.yaml"), store)
	check(err)
	tools := build.ToolOptions{LLVM: "19", Cache: "off", Plugin: cmdtest.Install(t) + "/szplugin"}
	options := Options{Figures: true, Repeat: 1, Build: build.Options{Good: "llc -O2", Bad: "sz -O2", Tools: tools}}
	session, err := Start(t.Context(), options, store, nil)
	check(err)
	defer session.Close()

	report := session.Run(t.Context(), programs)
	var got []string
	for _, f := range report.Figures {
		if f.Value == nil || !(f.Value.Median > 0) {
			t.Fatalf("%+v has no value", f)
		}
		if strings.HasPrefix(f.Name, "worst_run_time") {
			f.On = "either"
		}
		got = append(got, strings.Join([]string{f.Name, f.Side, f.On, f.Unit}, ", "))
	}
	want := []string{
		"translation_speed, sz -Om1, geometric mean of 2, times as fast as llc -O0",
		"translation_speed, sz -O2, geometric mean of 2, times as fast as llc -O2",
		"run_time, sz -Om1, geometric mean of 2, times that of llc -O0",
		"worst_run_time, sz -Om1, either, times that of llc -O0",
		"run_time, sz -O2, geometric mean of 2, times that of llc -O2",
		"worst_run_time, sz -O2, either, times that of llc -O2",
		"two_threads, sz -Om1, large, times as fast as one",
		"two_threads, sz -O2, large, times as fast as one",
		"peak_memory, sz -Om1, large, MB",
		"peak_memory, sz -O2, large, MB",
		"run_time_v3, sz -O2, geometric mean of 2, times that of llc -O2",
		"worst_run_time_v3, sz -O2, either, times that of llc -O2",
		"scaling, sz -Om1, loops, times the time for 10 times the size",
		"scaling, sz -O2, loops, times the time for 10 times the size",
	}
	if !slices.Equal(got, want) || report.Failed() {
		t.Errorf("got:\n%s", report.Text())
	}
}

package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/sz/bisect"
	"example.com/sz/internal/testutil/cmdtest"
)

// miscompile is a case.json. A case without a culprit is a trap for the mixing: both builds are
// right, so every hybrid must be right too.
type miscompile struct {
	Good, Bad, Culprit string
	cause
}

func TestMiscompiles(t *testing.T) {
	bin := cmdtest.Install(t)
	programs, _ := filepath.Glob("testdata/miscompiles/*/prog.*")
	if len(programs) == 0 {
		t.Fatal("there are no cases")
	}
	for _, program := range programs {
		dir := filepath.Dir(program)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			var c miscompile
			readJSON(t, filepath.Join(dir, "case.json"), &c)
			flags := []string{"-cache", t.TempDir(), "-good", c.Good, "-bad", c.Bad, program}
			if c.Culprit == "" {
				szbuild := append([]string{filepath.Join(bin, "szbuild")}, flags...)
				testTrap(t, szbuild)
			} else {
				szbisect := append([]string{filepath.Join(bin, "szbisect"), "-timeout", "1s"}, flags...)
				c.check(t, wantCulprit(t, c.Culprit, append(szbisect, c.flags(t)...)...))
			}
		})
	}
}

func readJSON(t testing.TB, path string, value any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// wantCulprit runs szbisect, which must name one function.
func wantCulprit(t *testing.T, symbol string, szbisect ...string) bisect.Report {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.json")
	summary := run(t, append(szbisect, "-json", path)...)
	var report bisect.Report
	readJSON(t, path, &report)
	if !blamesOnly(report, symbol) {
		t.Errorf("want %s, got:\n%s", symbol, summary)
	}
	return report
}

// testTrap runs every hybrid of a small program.
func testTrap(t *testing.T, szbuild []string) {
	exe := filepath.Join(t.TempDir(), "program")
	output := func(flags ...string) []byte {
		run(t, slices.Concat(szbuild, []string{"-o", exe}, flags)...)
		return run(t, exe)
	}
	want := output()
	list := run(t, append(szbuild, "-list")...)
	functions := bytes.Count(list, []byte("\n"))
	if functions < 2 {
		t.Fatalf("there are %d functions to mix", functions)
	}
	for _, split := range []string{"functions", "inlined"} {
		for mask := range 1 << functions {
			flags := []string{"-split", split, "-i=0:0"}
			for i := range functions {
				if mask&(1<<i) != 0 {
					flags = append(flags, fmt.Sprint("-i=", i))
				}
			}
			if got := output(flags...); !bytes.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", flags, got, want)
			}
		}
	}
}

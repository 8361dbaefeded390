package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/sz/bisect"
	"example.com/sz/internal/testutil/cmdtest"
)

// miscompile is a case.json. A case without a culprit is a trap: both builds are right.
type miscompile struct{ Good, Bad, Culprit string }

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
				testTrap(t, append([]string{filepath.Join(bin, "szbuild")}, flags...))
			} else {
				wantCulprit(t, c.Culprit, append([]string{filepath.Join(bin, "szbisect"), "-timeout", "1s"}, flags...)...)
			}
		})
	}
}

func readJSON(t *testing.T, path string, value any) {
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
	if c := report.Culprits; len(c) != 1 || c[0].Kind != bisect.KindFunction || !c[0].Confirmed || c[0].Functions[0].Symbol != symbol {
		t.Errorf("want %s, got:\n%s", symbol, summary)
	}
	return report
}

// testTrap runs every hybrid of a small program.
func testTrap(t *testing.T, szbuild []string) {
	exe := filepath.Join(t.TempDir(), "program")
	output := func(flags ...string) []byte {
		run(t, append(append(szbuild, "-o", exe), flags...)...)
		return run(t, exe)
	}
	want, functions := output(), bytes.Count(run(t, append(szbuild, "-list")...), []byte("\n"))
	if functions < 2 {
		t.Fatalf("there are %d functions to mix", functions)
	}
	for _, split := range []string{"functions", "inlined"} {
		for set := range 1 << functions {
			flags := []string{"-split", split, "-i=0:0"}
			for i := range functions {
				if set>>i&1 != 0 {
					flags = append(flags, fmt.Sprint("-i=", i))
				}
			}
			if got := output(flags...); !bytes.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", flags, got, want)
			}
		}
	}
}

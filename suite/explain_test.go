package suite

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/bisect"
)

// cause is what a case.json says that -explain must find. A case without a fault is searched without -explain.
type cause struct {
	Fault bisect.Fault
	// Pass is empty if none may be named.
	Pass    string
	CuredBy string `json:"cured_by"`
	// Slow is set if the explanation takes ten seconds or more.
	Slow bool
}

var explainsSlow = flag.Bool("explain-slow", false, "also explain the cases that are marked slow")

func (c cause) isWanted() bool { return c.Fault != "" && (!c.Slow || *explainsSlow) }

// flags ask for the explanation, if the case has one to check.
func (c cause) flags(t *testing.T) []string {
	if !c.isWanted() {
		return nil
	}
	return []string{"-explain", "-out", filepath.Join(t.TempDir(), "out")}
}

func (c cause) check(t *testing.T, report bisect.Report) {
	t.Helper()
	if !c.isWanted() || len(report.Culprits) == 0 {
		return
	}
	e := report.Culprits[0].Explanation
	if e.Fault != c.Fault || e.Pass != c.Pass || c.CuredBy != "" && !slices.Contains(e.CuredBy, c.CuredBy) {
		t.Errorf("want %+v, got %s (%s), %q and %q", c, e.Fault, e.Grounds, e.Summary, e.CuredBy)
	}
	if c.Pass == "" && !strings.Contains(e.Summary, "No pass is named: none") {
		t.Errorf("the summary does not say that no pass cures it: %s", e.Summary)
	}
	if e.Reproducer == "" {
		return
	}
	readme, err := os.ReadFile(filepath.Join(e.Reproducer, "README.md"))
	check(t, err)
	title, _, _ := strings.Cut(string(readme), "\n")
	if strings.Contains(title, "miscompiles") != (c.Fault == bisect.FaultCompiler) {
		t.Errorf("only the compiler's fault is a miscompile, but the report to paste is titled %s", title)
	}
}

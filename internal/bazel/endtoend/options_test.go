//go:build bazel

package endtoend

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/support/shell"
)

// These search the targets of testdata/options.txtar, with Bazel's flags for a remote worker.

// probeFile matches the input that only a probe has.
var probeFile = regexp.MustCompile(`szbisect_probes/probe_\d+\.json$`)

func isProbe(s spawn) bool {
	return slices.ContainsFunc(s.Inputs, func(i input) bool { return probeFile.MatchString(i.Path) })
}

// wrapBazel returns a script that logs its arguments to the file $0.calls, runs a command, and then runs Bazel.
func (w *workspace) wrapBazel(t *testing.T, command string) string {
	path := filepath.Join(t.TempDir(), "bazel")
	writeScript(path,
		`echo "$*" >>"$0.calls"`,
		command,
		"exec "+shell.Join(w.bazel)+` "$@"`,
	)
	return path
}

func testAllResumed(t *testing.T, w *workspace, bazelFlags []string) {
	bazel := w.wrapBazel(t, `[ $(wc -l <"$0.calls") != 7 ] || exit 8`) // as if it had been interrupted
	command := w.szbisect("//options:two_test", "-bazel-command", shell.Join(bazel),
		"-all", "-j", "4", "-out", "resumed")
	output := w.run(t, 2, slices.Concat(command, []string{"-cache", "off"}, bazelFlags)...)
	wantText(t, output, "the same command carries on")

	report, _ := w.search(t, command, bazelFlags...)
	var names []string
	for _, c := range report.Culprits {
		for _, f := range c.Functions {
			names = append(names, fmt.Sprint(c.Kind, " ", f.Name, " ", c.Confirmed))
		}
	}
	if got := strings.Join(names, ", "); got != "function first true, function third true" || !report.Rest.Pass {
		t.Errorf("the culprits are %s, and the rest %+v", got, report.Rest)
	}
	probes := slices.DeleteFunc(w.spawns(), func(s spawn) bool { return !isProbe(s) })
	if report.Resumed < 5 || len(probes) != report.Runs-report.Resumed {
		t.Errorf("of %d runs, %d were resumed and %d were probes", report.Runs, report.Resumed, len(probes))
	}
}

func testExplain(t *testing.T, w *workspace, bazelFlags []string) {
	report, _ := w.search(t, w.szbisect("//options:overflow_test", "-explain", "-j", "2"), bazelFlags...)
	wantCulprit(t, report, "grows")
	e := report.Culprits[0].Explanation
	if e.Stage != "optimiser" || e.Pass == "" {
		t.Errorf("no pass is named in %+v", e)
	}
	// The sanitizer's log has come back from the executor.
	wantText(t, strings.Join(e.Warnings, "\n"), "signed integer overflow")
	wantText(t, w.read("szbisect-out/report.html"), e.Pass)
	if files, err := os.ReadDir(filepath.Join(w.dir, "szbisect-out/reproducer")); len(files) == 0 {
		t.Errorf("the reproducer is empty: %v", err)
	}
	// These two run the test here, without Bazel.
	if e.Call != 1 || e.Check == "" {
		t.Fatalf("there is no call or no check in %+v", e)
	}
	w.run(t, 0, e.Check)
}

// testWide has three rounds of up to 63 probes narrow 100,000 functions to one.
func testWide(t *testing.T, w *workspace, bazelFlags []string) {
	var source strings.Builder
	for n := range 100_000 - 2 {
		fmt.Fprintf(&source, "int %c%d(int n) { return n %% %d; }\n", 'a'+n%2, n, n+3)
	}
	w.add("options/wide.c", source.String())
	bazel := w.wrapBazel(t, "")
	command := w.szbisect("//options:wide_test", "-bazel-command", shell.Join(bazel), "-j", "63")
	report, _ := w.search(t, command, bazelFlags...)
	wantCulprit(t, report, "adler32")
	var rounds []int
	for call := range strings.Lines(readFile(bazel + ".calls")) {
		if probes := strings.Count(call, "//szbisect_probes:"); probes > 2 {
			rounds = append(rounds, probes)
		}
	}
	if len(rounds) != 3 || slices.Max(rounds) != 63 {
		t.Errorf("beside the controls, the rounds have %v probes", rounds)
	}
}

func testFlaky(t *testing.T, w *workspace, bazelFlags []string) {
	report, _ := w.search(t, w.szbisect("//options:flaky_test", "-flaky", "-j", "4"), bazelFlags...)
	wantCulprit(t, report, "second")
	if report.Culprits[0].Confidence < 0.9 {
		t.Errorf("the confidence is %v", report.Culprits[0].Confidence)
	}
}

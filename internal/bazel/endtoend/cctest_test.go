//go:build bazel

package endtoend

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/bisect"
	"example.com/sz/internal/support/shell"
)

// reproduce runs a report's command for the failing hybrid, with more flags, and expects Bazel's exit status.
func (w *workspace) reproduce(t *testing.T, report bisect.Report, status int, flags ...string) {
	t.Helper()
	command := must(shell.Split("", report.Culprits[0].Reproduce))
	w.run(t, status, slices.Concat([]string{w.bazel}, command[1:], flags)...)
}

// testCcTest searches the example's test, which has googletest, shared libraries and a linkstamp.
func testCcTest(t *testing.T, w *workspace) {
	report, _ := w.search(t, w.bazelRun("//sums:bisect"))
	wantCulprit(t, report, "checksum::adler32")
	w.reproduce(t, report, 3)
	if *long {
		w.reproduce(t, report, 0, "--@sz//:exclude=checksum::adler32.*")
		for _, command := range [][]string{
			w.szbisect("//sums:bisect", "-j", "2"),
			w.szbisect("//sums:sums_test", "-j", "2", "-good", "llc -O0", "-bad", "faulty/faulty-llc -O0"),
			w.szbisect("//sums:sums_test", "-j", "2", "-bad", "$(execpath //faulty:faulty-llc) -O0"),
		} {
			report, _ = w.search(t, command)
			wantCulprit(t, report, "checksum::adler32")
		}
	}
}

func testLinkstamp(t *testing.T, w *workspace) {
	w.addArchive("testdata/stamped.txtar")
	wantText(t, w.run(t, 0, w.bazel, "run", "//stamped"), "//stamped:stamped is redacted")
	wantText(t, w.run(t, 0, w.bazel, "run", "//stamped", "--stamp", "--embed_label=v7"), "//stamped:stamped is v7")
}

// TestPlainWorkspace searches tests in a workspace that knows nothing of the rules. Its parts share a server.
func TestPlainWorkspace(t *testing.T) {
	t.Parallel()
	w := newEmptyWorkspace(t, "plain workspace")
	w.addArchive("testdata/plain.txtar")
	for _, script := range []string{"plain/tool.sh", "twins/main.sh"} {
		check(os.Chmod(filepath.Join(w.dir, script), 0o777))
	}
	// Bazel's own builds pass, so the programs' assertions say what Bazel does.
	w.call(t, "test", "//plain:dynamic_test", "//plain:static_test", "//twins:twins_test")

	t.Run("Dynamic", func(t *testing.T) { testDynamic(t, w) })
	t.Run("StaticAndRemote", func(t *testing.T) { testStaticAndRemote(t, w) })
	t.Run("Refusals", func(t *testing.T) { testRefusals(t, w) })
	if *long {
		t.Run("AllResumed", func(t *testing.T) { testPlainAllResumed(t, w) })
		t.Run("ExplainDynamic", func(t *testing.T) { testExplainDynamic(t, w) })
		t.Run("ExplainWithoutBzlmod", func(t *testing.T) { testExplainWithoutBzlmod(t, w) })
		t.Run("RebuiltCompiler", func(t *testing.T) { testRebuiltCompiler(t, w) })
		t.Run("Googletest", func(t *testing.T) { testGoogletest(t, w) })
	}
}

var faultInDeep = []string{"-good", "gcc -O1", "-bad", "gcc -O1 -DFAULT", "-j", "2"}

func testDynamic(t *testing.T, w *workspace) {
	before := must(filepath.Glob(filepath.Join(w.dir, "*")))
	// This flag is Bazel's default, which scripts/bazel turns off.
	command := w.szbisect("//plain:dynamic_test", faultInDeep...)
	report, output := w.search(t, command, "--", "--incompatible_sandbox_hermetic_tmp")
	wantCulprit(t, report, "deep")
	wantText(t, output, "/deep.c:4")
	if strings.Contains(output, "ERROR") {
		t.Errorf("a search that succeeds shows an error:\n%s", output)
	}
	if after := must(filepath.Glob(filepath.Join(w.dir, "*"))); !slices.Equal(before, after) {
		t.Errorf("the workspace had %v, and now has %v", before, after)
	}
	w.reproduce(t, report, 3)
	w.reproduce(t, report, 0, "--//szbisect_rules:exclude=deep")
}

func testStaticAndRemote(t *testing.T, w *workspace) {
	r := startRemote(t)
	command := w.szbisect("//plain:alias", "-good", "$(CC) -O1", "-bad", "$(CC) -O1 -DSECOND", "-j", "2")
	report, _ := w.search(t, command, r.flags("--")...)
	wantCulprit(t, report, "shared")
	wantRunner(t, w.spawns(), "remote", report.Runs)
}

func testRefusals(t *testing.T, w *workspace) {
	gcc := []string{"-good", "gcc", "-bad", "gcc"}
	wantText(t, w.run(t, 2, w.szbisect("//twins:twins_test", gcc...)...), "each have a twin", "no-sz")
	wantText(t, w.run(t, 2, w.szbisect("//twins:one")...), "it is a cc_library")
	wantText(t, w.run(t, 2, w.szbisect("//twins:all")...), "it names 4 targets")
	wantText(t, w.run(t, 2, w.szbisect("//twins:script_test")...), "//twins:script_test is neither")
}

func testPlainAllResumed(t *testing.T, w *workspace) {
	bazel := w.wrapBazel(t, `[ $(wc -l <"$0.calls") != 8 ] || exit 8`) // as if it had been interrupted
	command := w.szbisect("//plain:dynamic_test", "-bazel-command", shell.Join(bazel), "-all", "-out", "resumed",
		"-good", "clang -O1", "-bad", "clang -O2 -DFAULT -DSECOND")
	bazelFlags := startRemote(t).flags("--", "-c", "opt")
	wantText(t, w.run(t, 2, slices.Concat(command, []string{"-cache", "off"}, bazelFlags)...), "carries on")
	report, _ := w.search(t, command, bazelFlags...)
	var found []string
	for _, c := range report.Culprits {
		found = append(found, fmt.Sprint(c.Functions[0].Name, " ", c.Confirmed))
	}
	slices.Sort(found)
	if got := strings.Join(found, ", "); got != "deep true, shared true" || report.Resumed < 5 {
		t.Errorf("the culprits are %s, with %d runs resumed", got, report.Resumed)
	}
}

func testExplainWithoutBzlmod(t *testing.T, w *workspace) {
	command := w.szbisect("@other//:deep_test", append(faultInDeep, "-explain")...)
	report, _ := w.search(t, command, "--", "--noenable_bzlmod")
	wantCulprit(t, report, "deep")
	wantText(t, w.read("szbisect-out/reproducer/source.i"), "n++;")
	wantCallAndCheck(t, w, report)
}

func testExplainDynamic(t *testing.T, w *workspace) {
	report, _ := w.search(t, w.szbisect("//plain:dynamic_test", append(faultInDeep, "-explain")...))
	wantCallAndCheck(t, w, report)
	wantText(t, w.read("szbisect-out/runfiles/_repo_mapping"), ",other,")
}

// wantCallAndCheck is for the two parts of -explain that run the test without Bazel, in a tree of our own.
func wantCallAndCheck(t *testing.T, w *workspace, report bisect.Report) {
	if e := report.Culprits[0].Explanation; e.Call == 0 {
		t.Errorf("the call is not named in %+v", e)
	}
	w.run(t, 0, filepath.Join(w.dir, "szbisect-out/reproducer/check.sh"))
}

// testRebuiltCompiler changes a compiler that is no target, and so is not among the inputs of Bazel's actions.
func testRebuiltCompiler(t *testing.T, w *workspace) {
	for macro, culprit := range map[string]string{"FAULT": "deep", "SECOND": "shared"} {
		writeScript(filepath.Join(w.dir, "my-cc"), `exec gcc -D`+macro+` "$@"`)
		report, _ := w.search(t, w.szbisect("//plain:static_test", "-good", "gcc", "-bad", "./my-cc", "-j", "2"))
		wantCulprit(t, report, culprit)
	}
}

func testGoogletest(t *testing.T, w *workspace) {
	w.addArchive("testdata/googletest.txtar")
	command := w.szbisect("//real:real_test", "-good", "gcc -O0", "-bad", "clang -O0 -DFAULT", "-j", "4")
	report, _ := w.search(t, command, "--", "--jobs=2")
	wantCulprit(t, report, "deep")
}

//go:build bazel

package endtoend

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/testutil/pexetest"
)

const hybridTest = "//ledger:hybrid_test"

// TestRules has its parts share a server and what it has built.
func TestRules(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "example")
	parts := []struct {
		name string
		test func(*testing.T, *workspace)
	}{
		{"Example", testExample},
		{"OutputGroups", testOutputGroups},
		{"Bisect", testBisect},
		{"CcTest", testCcTest},
		{"Linkstamp", testLinkstamp},
		{"Reruns", testReruns},
		{"Awkward", testAwkward},
		{"Pexe", testPexe},
		{"Docs", testDocs},
		{"Mistakes", testMistakes},
		{"Strategies", testStrategies},
	}
	for _, part := range parts {
		t.Run(part.name, func(t *testing.T) { part.test(t, w) })
	}
}

func testExample(t *testing.T, w *workspace) {
	output := w.run(t, 0, w.bazel, "test", "//...", "--worker_verbose")
	wantText(t, output, "3 tests pass")
	bitcode := map[string]int{}
	translations := 0
	for _, s := range w.spawns() {
		switch s.Mnemonic {
		case "SzBitcode":
			bitcode[filepath.Base(s.ListedOutputs[0])]++
		case "SzTranslate":
			translations++
			if s.Runner != "worker" {
				t.Errorf("%v ran by %s", s.ListedOutputs, s.Runner)
			}
		}
	}
	// Three tests share the libraries' bitcode.
	if bitcode["checksum.cc.bc"] != 1 || bitcode["util.c.bc"] != 2 {
		t.Errorf("the bitcode made is %v", bitcode)
	}
	if plugins := w.processes("szplugin"); plugins != 1 || translations < 20 {
		t.Errorf("%d plugins are alive after %d translations, want one", plugins, translations)
	}
}

// processes counts the processes of a name whose working directory is in the output base.
func (w *workspace) processes(name string) (n int) {
	for _, dir := range must(filepath.Glob("/proc/[0-9]*")) {
		comm, _ := os.ReadFile(dir + "/comm")
		cwd, _ := os.Readlink(dir + "/cwd")
		if string(comm) == name+"\n" && strings.HasPrefix(cwd, filepath.Dir(w.dir)) {
			n++
		}
	}
	return n
}

func testOutputGroups(t *testing.T, w *workspace) {
	patterns := map[string]string{
		"bitcode":      `\.bc`,
		"good_objects": `/good/.*\.o`,
		"bad_objects":  `/bad/.*\.o`,
	}
	for group, pattern := range patterns {
		output := w.run(t, 0, w.bazel, "build", hybridTest, "--output_groups="+group)
		files := regexp.MustCompile(`(?m)^  bazel-bin.*`+pattern+`$`).FindAllString(output, -1)
		if len(files) != 5 {
			t.Errorf("%s should have a file for each of 5 sources:\n%s", group, output)
		}
	}
	w.call(t, "build", hybridTest, "--output_groups=functions")
	list := w.read("bazel-bin/ledger/hybrid_test.functions")
	wantText(t, list, "\tbad\t_ZN8checksum5crc32", "\tgood\thex_digit\ttext/util.c\n")
}

func testBisect(t *testing.T, w *workspace) {
	w.run(t, 3, w.bazel, "test", "//ledger:faulty_test")
	report, _ := w.search(t, w.bazelRun("//ledger:bisect"))
	wantCulprit(t, report, "checksum::adler32")

	// szbisect without Bazel, on the same files in the same order, must give the same report.
	var sources []string
	w.call(t, "build", "//ledger:faulty_test", "--output_groups=functions")
	for line := range strings.Lines(w.read("bazel-bin/ledger/faulty_test.functions")) {
		sources = append(sources, strings.Fields(line)[3])
	}
	llvm := must(filepath.Glob(filepath.Join(filepath.Dir(w.dir), "output/external/*sz_installed/bin")))[0]
	command := []string{
		"env", "PATH=" + llvm + ":" + os.Getenv("PATH"), tool("szbisect"),
		"-llvm", llvm,
		"-bad", "faulty/faulty-llc -O0",
		"-cflags", "-iquote . -iquote bazel-bin -isystem text/include",
		"-test", "LEDGER_LINES=4 {} ledger/ledger.txt",
	}
	command = append(command, slices.Compact(sources)...)
	plain, _ := w.search(t, command)
	reproduce := must(shell.Split("", report.Culprits[0].Reproduce))
	report.Culprits[0].Reproduce = plain.Culprits[0].Reproduce
	if !reflect.DeepEqual(report, plain) {
		t.Errorf("sz_bisect reports %+v, and the command %+v", report, plain)
	}
	w.run(t, 3, append([]string{w.bazel}, reproduce[1:]...)...)

	w.search(t, []string{w.bazel, "run", "//ledger:bisect", "--", "-explain", "-out", "explained"})
	wantText(t, w.read("explained/reproducer/function.ll"), "adler32")
	w.run(t, 0, filepath.Join(w.dir, "explained/reproducer/check.sh"))
}

// outputDir matches the directory in which the rules put a target's files.
var outputDir = regexp.MustCompile(`^.*_sz/\w+/(default/)?`)

// describeActions lists actions by their mnemonic and the end of their output's path.
func describeActions(spawns []spawn) string {
	var actions []string
	for _, s := range spawns {
		_, output, _ := strings.Cut(s.ListedOutputs[0], "/bin/")
		actions = append(actions, s.Mnemonic+" "+outputDir.ReplaceAllString(output, ""))
	}
	slices.Sort(actions)
	return strings.Join(actions, ", ")
}

// testReruns makes one change after another, and checks which actions each one runs again.
func testReruns(t *testing.T, w *workspace) {
	const link = "SzLink ledger/hybrid_test"
	steps := []struct {
		// text is appended to file, and flag is for this build only.
		file, text, flag string
		want             []string
	}{
		{},
		{flag: "--@sz//:include=hex_digit", want: []string{link}},
		{flag: "--@sz//:exclude=text::hex[abi:cxx11](unsigned int)", want: []string{link}},
		{want: []string{link}},
		{
			file: "text/util.c",
			text: "int more(void) { return 1; }\n",
			want: []string{
				"SzBitcode text/util.c.bc",
				link,
				"SzTranslate bad/text/util.c.o",
				"SzTranslate good/text/util.c.o",
			},
		},
		{
			file: "checksum/util.c",
			text: "// The bitcode stays the same.\n",
			want: []string{"SzBitcode checksum/util.c.bc"},
		},
		{
			flag: "--@sz//:bad=llc -O0",
			want: []string{
				link,
				"SzTranslate bad/checksum/checksum.cc.o",
				"SzTranslate bad/checksum/util.c.o",
				"SzTranslate bad/ledger/ledger_test.cc.o",
				"SzTranslate bad/text/text.cc.o",
				"SzTranslate bad/text/util.c.o",
			},
		},
	}
	w.call(t, "build", hybridTest)
	for _, step := range steps {
		if step.file != "" {
			w.add(step.file, step.text)
		}
		args := []string{"build", hybridTest}
		if step.flag != "" {
			args = append(args, step.flag)
		}
		got := describeActions(w.call(t, args...))
		if want := strings.Join(step.want, ", "); got != want {
			t.Errorf("%s%s:\nran  %s\nwant %s", step.file, step.flag, got, want)
		}
	}
}

func testAwkward(t *testing.T, w *workspace) {
	w.addArchive("testdata/awkward.txtar")
	w.call(t, "test", "//awkward:awkward_test")
	w.call(t, "run", "//awkward:awkward_test")

	// Only the right runfiles, arguments, environment and libraries let the good build pass.
	sides := []string{"--@sz//:good=gcc -O1", "--@sz//:bad=gcc -O1 -DFAULT"}
	command := append(w.bazelRun("//awkward:bisect", sides...), "-out", "out dir")
	report, _ := w.search(t, command)
	wantCulprit(t, report, "flags")
	wantText(t, report.Culprits[0].Reproduce, shell.Join(sides...))
	wantText(t, w.read("out dir/report.html"), "//awkward:awkward_test")
	command = w.szbisect("//awkward:awkward_test", "-good", "gcc -O1", "-bad", "gcc -O1 -DFAULT", "-j", "2")
	// This flag is Bazel's default, which scripts/bazel turns off.
	report, _ = w.search(t, command, "--", "--incompatible_sandbox_hermetic_tmp")
	wantCulprit(t, report, "flags")

	report, _ = w.search(t, w.bazelRun("//compilers:bisect"))
	wantCulprit(t, report, "main")
	wantText(t, report.Culprits[0].Reproduce, "--@sz//:split=inlined")

	// The good build needs GIVEN from the command line, and OWN as the target's env sets it.
	given := []string{"--test_env=GIVEN=a b", "--test_env=OWN=lost"}
	w.call(t, slices.Concat([]string{"test", "//given:given_test", "--@sz//:exclude=main"}, given)...)
	report, _ = w.search(t, w.bazelRun("//given:bisect", given...))
	wantCulprit(t, report, "main")

	w.call(t, "build", "//compilers:registers", "--output_groups=functions")
	command = []string{tool("szbuild"), "-cache=off", "-list", "-good=gcc -O0", "-bad=gcc -O2", "-target=x8632"}
	list := w.run(t, 0, append(command, "compilers/registers.c")...)
	if got := w.read("bazel-bin/compilers/registers.functions"); got != list || strings.Contains(got, "less") {
		t.Errorf("the rule lists\n%sand the command\n%s", got, list)
	}
	w.call(t, "test", "//cross:cross_test", "--run_under=qemu-aarch64")
	w.call(t, "test", "//cross:arm32_test", "--run_under=qemu-arm")
	w.call(t, "test", "//cross:mips32_test", "--run_under=qemu-mipsel")
}

func testPexe(t *testing.T, w *workspace) {
	w.addArchive("testdata/pexe.txtar")
	w.add("pexe/prog.pexe", string(pexetest.Assemble(w.read("pexe/prog.pasm"))))
	w.call(t, "test", "//pexe:pexe_test", "//pexe:sandbox_test")
	report, _ := w.search(t, w.bazelRun("//pexe:bisect"))
	wantCulprit(t, report, "adler32")
}

func testMistakes(t *testing.T, w *workspace) {
	failToBuild := func(args ...string) string {
		t.Helper()
		return w.run(t, 1, append([]string{w.bazel, "build"}, args...)...)
	}
	wantText(t, failToBuild("//ir:ir_test", "--@sz//:include=absent"), "absent: it matches no function")
	wantText(t, failToBuild("//ir:ir_test", "--@sz//:bad=sz -nonsense"), "the bad side (sz -nonsense)")
	w.addArchive("testdata/mistakes.txtar")
	for _, flag := range []string{"--@sz//:include=main", "--@sz//:bad=sz -O2"} {
		output := failToBuild("//mistakes:two_machines", flag)
		wantText(t, output, `mistakes/host.c was compiled for another machine`, `target = "x8632"`)
	}
	wantText(t, failToBuild("//mistakes:bisect"), "test must be an sz_test")
	wantText(t, failToBuild("//mistakes:sides"), "bad is for a cc_test: set it on the sz_test")
	wantText(t, w.run(t, 2, w.szbisect("//checksum")...), "exactly one sz_test")
	wantText(t, w.run(t, 2, w.szbisect("//ir:absent")...), "no such target")
	wantText(t, w.run(t, 2, w.szbisect("//ir:ir_test", "-cflags", "-O1")...), "give Bazel --copt")
	wantText(t, w.run(t, 1, w.szbisect("//ir:ir_test")...), "the bad build passes")
}

// testStrategies also shows that outputs don't depend on the directory that an action runs in.
func testStrategies(t *testing.T, w *workspace) {
	var first string
	cases := []struct{ runner, flags string }{
		{"worker", "--worker_sandboxing --experimental_worker_multiplex_sandboxing"},
		{"worker", "--worker_sandboxing --noworker_multiplex"},
		{"sandbox", "--spawn_strategy=sandboxed"},
		{"local", "--spawn_strategy=local"},
	}
	for i, c := range cases {
		// A new value of the variable makes every action run again.
		args := []string{"build", "//ir:ir_test", "--copt=-g", "--action_env=AGAIN=" + c.flags}
		args = append(args, strings.Fields(c.flags)...)
		spawns := w.call(t, args...)
		spawns = slices.DeleteFunc(spawns, func(s spawn) bool {
			return s.Mnemonic != "SzTranslate" || !strings.HasSuffix(s.Runner, c.runner)
		})
		if len(spawns) != 4 {
			t.Errorf("%s: %d translations ran by %s, want 4", c.flags, len(spawns), c.runner)
		}
		executable := w.read("bazel-bin/ir/ir_test")
		if i == 0 {
			first = executable
		} else if executable != first {
			t.Errorf("%s: the executable differs", c.flags)
		}
	}
	if strings.Contains(first, filepath.Dir(w.dir)) || !strings.Contains(first, ".debug_info") {
		t.Error("the executable names its directory, or has no debug information")
	}
}

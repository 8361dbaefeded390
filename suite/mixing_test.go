package suite

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/testutil/cmdtest"
)

const projectsUsage = "the projects to mix between compilers: tangle, or any of the nine but glpk"

var (
	projects = flag.String("projects", "tangle", projectsUsage)
	mixes    = flag.Int("mixes", 20, "how many random hybrids of each project to run, for each pair of compilers")
	split    = flag.String("split", "functions", "how to mix them")
	emulated = flag.String("emulated", "", "a `target` to mix them for, with the translator against gcc and llc")
)

// project is a program's sources, and a shell command that runs it as $0.
type project struct {
	build.Options
	script string
	pairs  []sides
}

// sides is a pair of SPECs.
type sides struct{ good, bad string }

var (
	levels    = []sides{{"gcc-12 -O0", "gcc-12 -O3"}, {"clang-19 -O0", "clang-19 -O3"}}
	compilers = []sides{{"gcc-12 -O1", "clang-19 -O2"}}
	// oddPairs are for the C++ projects. Only tangle is small enough to try them all.
	oddPairs = []sides{{"gcc-12 -O3", "clang-22 -O2"}, {"clang-14 -O2", "gcc-12 -O0"}, {"gcc-12 -O2", "llc-19 -O0"}}
	// translatorPairs replace the others on an emulated target.
	translatorPairs = []sides{
		{"gcc-12 -O1", "sz -Om1"}, {"gcc-12 -O1", "sz -O2"},
		{"llc-19 -O0 -fast-isel=false", "sz -Om1"}, {"llc-19 -O0 -fast-isel=false", "sz -O2"},
	}
)

// workloads are the arguments that make the programs brief.
var workloads = map[string]string{
	"json": "2", "eigen": "60", "chess": "3",
	"bzip2": "1", "lua": "drivers/brief.lua", "duktape": `"$(cat testdata/duktape/brief.js)"`,
}

// sources returns the settings that build a program of the manifest from its sources.
func sources(t *testing.T, name, cflags string) build.Options {
	s, err := builtin(t, name)[0].Options(t.Context(), build.Options{CFlags: cflags, Target: *emulated})
	check(t, err)
	return s
}

func openProject(t *testing.T, name string) project {
	p := project{script: `"$0" ` + workloads[name], pairs: levels}
	switch name {
	case "tangle":
		p.Inputs.Files, _ = filepath.Glob("testdata/tangle/*.c*")
		p.Tools.Cache = t.TempDir()
		p.pairs = slices.Concat(levels, oddPairs)
	case "json", "eigen", "chess":
		p.Options = sources(t, name, "")
		p.pairs = slices.Concat(levels, compilers, oddPairs[:2])
	case "bzip2", "lua":
		p.Options = sources(t, name, "")
	case "duktape":
		p.Options = sources(t, name, "")
		p.Inputs.Files[0] = "testdata/duktape/eval.c" // in place of the driver
	case "sqlite":
		p.Options = sources(t, name, `'-DROWS="3000"'`)
	case "zstd":
		p = openZstd(t)
	default:
		t.Fatalf("there is no project named %s", name)
	}
	p.Split = hybrid.Split(*split)
	if *emulated != "" {
		p.Target = *emulated
		p.pairs = translatorPairs
		p.script = strings.ReplaceAll(p.script, `"$0"`, emulators[p.Target]+` "$0"`)
	}
	return p
}

// openZstd configures a copy of zstd with CMake, for its compilation database.
func openZstd(t testing.TB) project {
	dir := t.TempDir()
	tree, err := builtin(t, "zstd")[0].Package(t.Context())
	check(t, err)
	run(t, "cp", "-r", tree+"/.", dir)
	cmake := []string{"cmake", "-S", dir + "/build/cmake", "-B", dir + "/out"}
	options := []string{"-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DZSTD_LEGACY_SUPPORT=ON", "-DZSTD_BUILD_TESTS=ON"}
	run(t, slices.Concat(cmake, options)...)

	const script = `for level in 1 3 5 7 10 13 16; do "$0" -$level <%s | "$0" -d | cksum || exit; done`
	p := project{script: fmt.Sprintf(script, shell.Join(dir+"/CHANGELOG")), pairs: compilers}
	p.Inputs.CompDB = dir + "/out/compile_commands.json"
	p.Inputs.Main = "zstdcli.c"
	p.Link.Flags = "-pthread"
	return p
}

// TestMixing checks that correct compilers' hybrids of a correct program are correct.
func TestMixing(t *testing.T) {
	if *emulated != "" {
		t.Setenv("PATH", cmdtest.Install(t)+":"+os.Getenv("PATH")) // for the translator's plugin
	}
	for _, name := range strings.Fields(*projects) {
		t.Run(name, func(t *testing.T) {
			p := openProject(t, name)
			for _, pair := range p.pairs {
				p.Good, p.Bad = pair.good, pair.bad
				t.Run(p.Good+" against "+p.Bad, p.testHybrids)
			}
			if name == "zstd" && *emulated == "" {
				t.Run("fault", p.testZstdFault)
			}
		})
	}
}

// testHybrids runs the plain bad build. Then it patches each hybrid into a switchboard, and gives every tenth an
// ordinary link too.
func (p project) testHybrids(t *testing.T) {
	ctx := t.Context()
	dir := t.TempDir()
	linked, patched := filepath.Join(dir, "linked"), filepath.Join(dir, "patched")
	b, err := build.New(ctx, p.Options, nil)
	check(t, err)
	defer b.Close()
	check(t, b.Link(ctx, b.Good, linked))
	want := run(t, "sh", "-c", p.script, linked)
	check(t, b.Link(ctx, b.Bad, linked))
	if got := run(t, "sh", "-c", p.script, linked); !bytes.Equal(got, want) {
		t.Fatalf("the bad side alone:\ngot:\n%swant:\n%s", got, want)
	}
	program, err := b.Pair(ctx, build.Scope{Split: p.Split})
	check(t, err)
	board, err := program.LinkSwitchboard(ctx, patched)
	if err != nil {
		t.Logf("linking every hybrid: %v", err)
	}
	functions, _ := selection.Partition(program.Items())
	groups := map[int]bool{}
	files := map[string]bool{}
	for _, f := range functions {
		groups[f.Group] = true
		files[f.File] = true
	}
	t.Logf("%d functions of %d files, in %d groups", len(functions), len(files), len(groups))
	if p.Split == hybrid.Functions && len(groups) < len(functions)*3/4 {
		t.Error("too many functions cannot be separated")
	}

	random := rand.New(rand.NewPCG(*seed, uint64(len(functions))))
	for i := range *mixes {
		bad := randomSubset(random, len(functions))
		var exes []string
		if board != nil {
			check(t, board.Select(bad))
			exes = append(exes, patched)
		}
		if board == nil || i%10 == 0 {
			check(t, program.Link(ctx, bad, linked))
			exes = append(exes, linked)
		}
		for _, exe := range exes {
			if got := run(t, "sh", "-c", p.script, exe); !bytes.Equal(got, want) {
				t.Fatalf("hybrid %d, %s:\ngot:\n%swant:\n%s", i, filepath.Base(exe), got, want)
			}
		}
	}
}

var zstdTest = shell.Join("sh", "-c", `"$0" <drivers/gen.h | "$0" -d | cmp - drivers/gen.h`) + " {}"

// plantZstdFault plants a fault in a static function, which only clang compiles in.
func (p project) plantZstdFault(t testing.TB) {
	const statement = "MEM_writeLE32(dst, ZSTD_MAGICNUMBER);"
	const fault = "\n#ifdef __clang__\n((BYTE*)dst)[1]++;\n#endif\n"
	path := filepath.Join(filepath.Dir(p.Inputs.CompDB), "../lib/compress/zstd_compress.c")
	text, err := os.ReadFile(path)
	check(t, err)
	text = bytes.Replace(text, []byte(statement), []byte(statement+fault), 1)
	check(t, os.WriteFile(path, text, 0o666))
}

func (p project) testZstdFault(t *testing.T) {
	p.plantZstdFault(t)
	szbisect := []string{
		filepath.Join(cmdtest.Install(t), "szbisect"),
		"-cache", p.Tools.Cache,
		"-good", p.Good,
		"-bad", p.Bad,
		"-compdb", p.Inputs.CompDB,
		"-main", p.Inputs.Main,
		"-ldflags", p.Link.Flags,
		"-test", zstdTest,
	}
	report := wantCulprit(t, "ZSTD_writeFrameHeader", szbisect...)
	t.Logf("found among %d functions in %d runs", report.Functions, report.Runs)
}

package suite

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/build"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/testutil/cmdtest"
)

var (
	projects = flag.String("projects", "tangle", "the projects to mix between compilers: any of tangle, json, sqlite and zstd")
	mixes    = flag.Int("mixes", 20, "how many random hybrids of each project to run, for each pair of compilers")
	split    = flag.String("split", "functions", "how to mix them")
)

// project is a program's sources, and a shell command that runs it as $0.
type project struct {
	config.Settings
	script string
	pairs  [][2]string
}

var (
	levels    = [][2]string{{"gcc-12 -O0", "gcc-12 -O3"}, {"clang-19 -O0", "clang-19 -O3"}}
	compilers = [][2]string{{"gcc-12 -O1", "clang-19 -O2"}}
)

// sources returns the settings that build a program of the manifest from its sources.
func sources(t *testing.T, name, cflags string) config.Settings {
	s, err := builtin(t, name)[0].Settings(t.Context(), config.Settings{CFlags: cflags})
	check(t, err)
	return *s
}

func openProject(t *testing.T, name string) (p project) {
	p.script, p.pairs = `"$0"`, levels
	switch name {
	case "tangle":
		p.Inputs, _ = filepath.Glob("testdata/tangle/*.c*")
		p.pairs = slices.Concat(levels, [][2]string{{"gcc-12 -O3", "clang-22 -O2"}, {"clang-14 -O2", "gcc-12 -O0"}, {"gcc-12 -O2", "llc-19 -O0"}})
	case "json":
		p.Settings, p.script = sources(t, name, ""), `"$0" 2`
	case "sqlite":
		p.Settings = sources(t, name, `'-DROWS="3000"'`)
	case "zstd":
		dir := t.TempDir()
		tree, err := builtin(t, name)[0].Package(t.Context())
		check(t, err)
		run(t, "cp", "-r", tree+"/.", dir)
		run(t, "cmake", "-S", dir+"/build/cmake", "-B", dir+"/out", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DZSTD_LEGACY_SUPPORT=ON", "-DZSTD_BUILD_TESTS=ON")
		p.CompDB, p.Main, p.LDFlags, p.pairs = dir+"/out/compile_commands.json", "zstdcli.c", "-pthread", compilers
		p.script = `for level in 1 3 5 7 10 13 16; do "$0" -$level <` + cli.Join(dir+"/CHANGELOG") + ` | "$0" -d | cksum || exit; done`
	default:
		t.Fatalf("there is no project named %s", name)
	}
	p.Split = *split
	if name == "tangle" {
		p.Cache = t.TempDir()
	}
	return p
}

// TestMixing checks that correct compilers' hybrids of a correct program are correct.
func TestMixing(t *testing.T) {
	for _, name := range strings.Fields(*projects) {
		t.Run(name, func(t *testing.T) {
			p := openProject(t, name)
			for _, pair := range p.pairs {
				p.Good, p.Bad = pair[0], pair[1]
				t.Run(p.Good+" against "+p.Bad, p.testHybrids)
			}
			if name == "zstd" {
				t.Run("fault", p.testZstdFault)
			}
		})
	}
}

// testHybrids patches each hybrid into a switchboard, and gives every tenth an ordinary link too.
func (p project) testHybrids(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	linked, patched := filepath.Join(dir, "linked"), filepath.Join(dir, "patched")
	b, err := build.New(ctx, &p.Settings)
	check(t, err)
	defer b.Close()
	check(t, b.Link(ctx, b.Good, linked))
	want := run(t, "sh", "-c", p.script, linked)
	program, err := b.Pair(ctx)
	check(t, err)
	board, err := program.LinkSwitchboard(ctx, b.Driver, patched)
	if err != nil {
		t.Logf("linking every hybrid: %v", err)
	}
	functions, _ := selection.Split(program.Items())
	groups, files := map[int]bool{}, map[string]bool{}
	for _, f := range functions {
		groups[f.Group], files[f.File] = true, true
	}
	t.Logf("%d functions of %d files, in %d groups", len(functions), len(files), len(groups))
	if b.Split() == build.Functions && len(groups) < len(functions)*3/4 {
		t.Error("too many functions cannot be separated")
	}

	random := rand.New(rand.NewPCG(*seed, uint64(len(functions))))
	for i := range *mixes {
		bad := random.Perm(len(functions))[:len(functions)*(1+random.IntN(9))/10]
		var exes []string
		if board != nil {
			check(t, board.Select(bad))
			exes = append(exes, patched)
		}
		if board == nil || i%10 == 0 {
			check(t, program.Link(ctx, b.Driver, bad, linked))
			exes = append(exes, linked)
		}
		for _, exe := range exes {
			if got := run(t, "sh", "-c", p.script, exe); !bytes.Equal(got, want) {
				t.Fatalf("hybrid %d, %s:\ngot:\n%swant:\n%s", i, filepath.Base(exe), got, want)
			}
		}
	}
}

// testZstdFault has clang alone get a static function wrong.
func (p project) testZstdFault(t *testing.T) {
	const right, wrong = "MEM_writeLE32(dst, ZSTD_MAGICNUMBER);", "\n#ifdef __clang__\n((BYTE*)dst)[1]++;\n#endif\n"
	path := filepath.Join(filepath.Dir(p.CompDB), "../lib/compress/zstd_compress.c")
	text, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, bytes.Replace(text, []byte(right), []byte(right+wrong), 1), 0o666))
	test := cli.Join("sh", "-c", `"$0" <drivers/gen.h | "$0" -d | cmp - drivers/gen.h`) + " {}"
	report := wantCulprit(t, "ZSTD_writeFrameHeader", filepath.Join(cmdtest.Install(t), "szbisect"), "-cache", p.Cache,
		"-good", p.Good, "-bad", p.Bad, "-compdb", p.CompDB, "-main", p.Main, "-ldflags", p.LDFlags, "-test", test)
	t.Logf("found among %d functions in %d runs", report.Functions, report.Runs)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

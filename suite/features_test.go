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
	"example.com/sz/internal/testutil/cmdtest"
)

var (
	recipes = flag.Int("recipes", 0, "in how many more random ways to build and mix each program of testdata/features")
	links   = flag.Int("links", 2, "how many of the hybrids of each recipe to link, beside those that are patched")
)

// A recipe is a way to build both sides of a program in testdata/features.
type recipe struct {
	program, good, bad string
	cflags, ldflags    string
}

func (r recipe) String() string {
	words := strings.Fields(fmt.Sprintln(r.program, r.good, "against", r.bad, r.cflags, r.ldflags))
	return strings.Join(words, " ")
}

// allows reports whether the sides have a split, and the program is within the linker's limits there.
func (r recipe) allows(split hybrid.Split) bool {
	isOneIR := strings.HasPrefix(r.good, "llc")
	isBeyondLimits := split == hybrid.Files && r.program == "folded"
	return !isBeyondLimits && (split != hybrid.Inlined || !isOneIR)
}

const (
	// A resolver would run before a sanitizer's library is ready, and GNU ld cannot reach a large one.
	addressSanitizer   = "-fsanitize=address -DRED_ZONES -DNO_IFUNCS"
	undefinedSanitizer = "-fsanitize=undefined -DNO_IFUNCS"
	largeModel         = "-mcmodel=large -DNO_IFUNCS"

	lld = "-B/usr/lib/llvm-19/bin -fuse-ld=lld"
)

// fixedRecipes are always mixed. Between them they reach every feature's own handling.
var fixedRecipes = []recipe{
	{"c", "gcc-12 -O0", "clang-19 -O2", "-g", "-fuse-ld=bfd"},
	{"c", "clang-22 -O0", "clang-19 -O2", largeModel, lld + " -Wl,--gc-sections"},
	{"c", "llc-19 -O0", "sz -O2", "-fPIC", "-fuse-ld=mold"},
	{"c", "gcc-12 -O1", "gcc-12 -O3", addressSanitizer, ""},
	{"cxx", "gcc-12 -O2", "clang-19 -O1", "", lld},
	{"cxx", "clang-19 -O1", "gcc-12 -O1", undefinedSanitizer, ""},
	{"folded", "clang-19 -O1", "gcc-12 -O2", "", ""},
	{"openmp", "gcc-12 -O2", "clang-19 -O0", "", ""},
}

// ownFlags are those that a program always needs.
var ownFlags = map[string]struct{ cflags, ldflags string }{
	"c":      {"-pthread", "-Wl,--wrap=wrapped,--version-script=testdata/features/c/versions.map"},
	"cxx":    {"-std=c++20", ""},
	"folded": {"-std=c++17", ""},
	"openmp": {"-fopenmp", ""},
}

func oneOf(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomRecipe(random *rand.Rand, program string) recipe {
	r := recipe{program: program}
	compilers := []string{"gcc-12", "gcc-12", "clang-14", "clang-19", "clang-22"}
	r.cflags = oneOf(random, "", "", "-fPIC", "-fno-pie -no-pie", "-fno-plt", "-fPIC -fno-semantic-interposition",
		largeModel, addressSanitizer, undefinedSanitizer)
	needsRuntime := strings.Contains(r.cflags, "-fsanitize") || program == "openmp"
	if needsRuntime {
		compilers = []string{"gcc-12", "clang-19"} // which have the run-time libraries
	}
	side := func() string {
		level := oneOf(random, "-O0", "-O1", "-O2", "-O3", "-Os")
		extra := oneOf(random, "", "", "", "-g", "-fstack-protector-all", "-fcf-protection", "-fexceptions", "-fcommon",
			"-fpatchable-function-entry=5,2", "-fvisibility=hidden", "-fno-merge-constants", "-ftls-model=initial-exec")
		return strings.TrimSpace(oneOf(random, compilers...) + " " + level + " " + extra)
	}
	r.good = side()
	r.bad = side()
	r.ldflags = oneOf(random, "-fuse-ld=bfd", "-fuse-ld=mold", lld) + oneOf(random, "", " -Wl,--gc-sections")
	return r
}

// TestFeatures mixes programs that are rich in what mixing could break.
func TestFeatures(t *testing.T) {
	all := slices.Clone(fixedRecipes)
	random := rand.New(rand.NewPCG(*seed, 0))
	for range *recipes {
		for _, program := range []string{"c", "cxx", "folded", "openmp"} {
			all = append(all, randomRecipe(random, program))
		}
	}
	all = slices.DeleteFunc(all, func(r recipe) bool { return !r.allows(hybrid.Split(*split)) })
	t.Setenv("PATH", cmdtest.Install(t)+":"+os.Getenv("PATH")) // for the translator
	cache := t.TempDir()
	for _, r := range all {
		t.Run(r.String(), func(t *testing.T) {
			options := build.Options{Good: r.good, Bad: r.bad, CFlags: ownFlags[r.program].cflags + " " + r.cflags}
			options.Link.Flags = ownFlags[r.program].ldflags + " " + r.ldflags
			options.Inputs.Files, _ = filepath.Glob(filepath.Join("testdata", "features", r.program, "*.c*"))
			options.Tools.Cache = cache
			options.Tools.LLVM = "19"
			m := newMixer(t, options, hybrid.Split(*split))
			if groups := m.groups(); *split == string(hybrid.Functions) && len(groups) < m.functions/2 {
				t.Errorf("%d functions are in only %d groups", m.functions, len(groups))
			}
			m.checkHybrids(t, func(hybrid.Item) bool { return true }, *links)
		})
	}
}

// A mixer runs a program's hybrids, which must print what its good build does.
type mixer struct {
	*build.Pairing
	functions int
	want      []byte
	exe       string
}

func newMixer(t *testing.T, options build.Options, split hybrid.Split) mixer {
	options.Split = split
	b, err := build.New(t.Context(), options, nil)
	check(t, err)
	t.Cleanup(func() { b.Close() })
	m := mixer{exe: filepath.Join(t.TempDir(), "exe")}
	check(t, b.Link(t.Context(), b.Good, m.exe))
	m.want = run(t, m.exe)
	m.Pairing, err = b.Pair(t.Context(), build.Scope{Split: split})
	check(t, err)
	functions, _ := selection.Partition(m.Items())
	m.functions = len(functions)
	return m
}

// groups returns the first item of each group of functions.
func (m mixer) groups() (groups []int) {
	for i, item := range m.Items()[:m.functions] {
		if item.Group == i {
			groups = append(groups, i)
		}
	}
	return groups
}

// checkHybrids runs hybrids in which only innocent items are bad. It patches those of selectionsOf, or
// links as many as -mixes if it cannot. Then it links some with bad data too.
func (m mixer) checkHybrids(t *testing.T, isInnocent func(hybrid.Item) bool, toLink int) {
	random := rand.New(rand.NewPCG(*seed, uint64(m.functions)))
	items := m.Items()
	groups := slices.DeleteFunc(m.groups(), func(i int) bool { return !isInnocent(items[i]) })
	var patched [][]int
	if board, err := m.LinkSwitchboard(t.Context(), m.exe); err != nil {
		t.Logf("linking every hybrid: %v", err)
		toLink = max(toLink, *mixes)
	} else {
		patched = selectionsOf(random, groups)
		for _, bad := range patched {
			check(t, board.Select(bad))
			m.checkRun(t, "patched", bad)
		}
	}
	for i := m.functions; i < len(items); i++ {
		if items[i].Group == i && isInnocent(items[i]) {
			groups = append(groups, i)
		}
	}
	var halves [2][]int
	for i := range toLink {
		if i%2 == 0 {
			random.Shuffle(len(groups), func(a, b int) { groups[a], groups[b] = groups[b], groups[a] })
			halves = [2][]int{groups[:len(groups)/2], groups[len(groups)/2:]}
		}
		check(t, m.Link(t.Context(), halves[i%2], m.exe))
		m.checkRun(t, "linked", halves[i%2])
	}
	t.Logf("%d functions in %d groups: %d hybrids", m.functions, len(m.groups()), len(patched)+toLink)
}

// selectionsOf returns every subset of a few groups. Of more, it returns none, all, and -mixes random ones.
func selectionsOf(random *rand.Rand, groups []int) (selections [][]int) {
	const few = 5
	if len(groups) <= few {
		selections = [][]int{nil}
		for _, group := range groups {
			for _, without := range selections {
				selections = append(selections, append(slices.Clone(without), group))
			}
		}
		return selections
	}
	selections = [][]int{nil, groups}
	for range *mixes {
		var bad []int
		for _, i := range randomSubset(random, len(groups)) {
			bad = append(bad, groups[i])
		}
		selections = append(selections, bad)
	}
	return selections
}

func (m mixer) checkRun(t *testing.T, how string, bad []int) {
	got, err := try(t, m.exe)
	if err == nil && bytes.Equal(got, m.want) {
		return
	}
	var symbols []string
	for _, i := range bad {
		symbols = append(symbols, m.Items()[i].Symbol)
	}
	t.Fatalf("a %s hybrid: %v\ngot:\n%swant:\n%sbad: %s", how, err, got, m.want, symbols)
}

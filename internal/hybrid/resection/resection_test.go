package resection_test

import (
	"bytes"
	"debug/elf"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/resection"
)

var rounds = flag.Int("rounds", 1, "how many programs TestGenerated tries with each compiler and level")

var shop = []string{"testdata/orders.cpp", "testdata/stock.cpp", "testdata/interpret.c"}

// checkEquivalent returns the resectioned objects, having checked that they run alike in any order.
func checkEquivalent(t *testing.T, m target, flags string, objects [][]byte) [][]byte {
	t.Helper()
	want := m.printed(t, flags+" -fuse-ld=bfd", objects)
	results := resectioned(t, objects)
	// The order -1 is the reverse, in which no two sections that were adjacent remain so.
	for _, order := range []string{"-1", "7"} {
		checkSame(t, "in order "+order, m.printed(t, flags+shuffled+order, results), want)
	}
	return results
}

var vectorFlags = map[target]string{x8664: " -march=haswell", x8632: " -march=haswell", arm32: " -mfpu=neon -mthumb"}

func TestGenerated(t *testing.T) {
	models := [][2]string{{"-fPIE", "-pie"}, {"-fno-pic", "-no-pie"}, {"-fPIC -fno-semantic-interposition -g", "-pie"}}
	seed := 0
	for round := range *rounds {
		for _, m := range targets {
			for _, compiler := range []string{m.gcc(), m.clang()} {
				for _, level := range []string{"-O0", "-O2", "-O3", "-Os"} {
					seed++
					source := generate(t, uint64(seed))
					model := models[(seed+round)%len(models)]
					if level == "-O3" {
						level += vectorFlags[m]
					}
					command := strings.Join([]string{compiler, level, model[0]}, " ")
					t.Run(fmt.Sprint(seed, " ", command), func(t *testing.T) {
						results := checkEquivalent(t, m, model[1], compile(t, command, source))
						checkShare(t, results, elf.STT_FUNC, 85)
						if m != aarch64 && m != arm32 && model[1] == "-pie" {
							checkShare(t, results, elf.STT_OBJECT, 10)
						}
					})
				}
			}
		}
	}
}

func TestPrograms(t *testing.T) {
	for _, c := range []struct {
		target                target
		compiler, linkerFlags string
	}{
		{x8664, x8664.gcc() + " -O2 -g -fcommon", ""},
		{x8664, x8664.gcc() + " -O1 -mcmodel=large", ""},
		{x8664, x8664.gcc() + " -O1 -fsanitize=address", "-l:libasan.so.8"},
		{x8664, x8664.clang() + " -O0 -fno-pic", "-no-pie"},
		{x8632, x8632.gcc() + " -Os -fPIC", ""},
		{x8632, x8632.clang() + " -O2 -fPIC -g -gz", ""},
		{aarch64, aarch64.gcc() + " -O2 -mcmodel=tiny", ""},
		{aarch64, aarch64.clang() + " -O3 -g", ""},
		{arm32, arm32.gcc() + " -O2", ""},
		{arm32, arm32.clang() + " -O2 -g", ""},
		{mips32, mips32.gcc() + " -O2 -fno-pic", "-no-pie"},
		{mips32, mips32.clang() + " -O2 -g", ""},
	} {
		t.Run(c.compiler, func(t *testing.T) {
			results := checkEquivalent(t, c.target, c.linkerFlags+" -lstdc++", compile(t, c.compiler, shop...))
			checkShare(t, results, elf.STT_FUNC, 85)
		})
	}
}

func TestPartialLinks(t *testing.T) {
	for name, c := range map[string]struct{ compiler, linker string }{
		"ld -r":     {"gcc-12 -O2 -g", "ld -r"},
		"gcc's LTO": {"gcc-12 -O2 -g -flto", "gcc-12 -O2 -g -flto -r -flinker-output=nolto-rel"},
		"lld's LTO": {"clang-19 -O2 -flto", "ld.lld-19 -r"},
	} {
		t.Run(name, func(t *testing.T) {
			object := produce(t, c.linker, writeAll(t, compile(t, c.compiler, shop...))...)
			checkShare(t, checkEquivalent(t, x8664, "-lstdc++", [][]byte{object}), elf.STT_FUNC, 85)
		})
	}
}

func TestAssembly(t *testing.T) {
	const x86Groups = "two out_of_reach, falls increment, enters_body has_body, calls_and_falls add_one"
	const all = "one short_jumps two out_of_reach falls increment enters_body has_body " +
		"calls_and_falls add_one has_data main"
	for _, c := range []struct {
		target              target
		source, flags, want string
	}{
		{x8664, "x86.S", "", x86Groups},
		{x8632, "x86.S", "", x86Groups},
		{x8664, "x86.S", "-DDATA", all},
		{aarch64, "aarch64.S", "", "two tests_bit, falls increment"},
		{arm32, "arm.S", "", "falls increment, borrows_literal lends_literal"},
		{mips32, "mips.S", "", "two branches, lacks_slot is_slot"},
	} {
		t.Run(string(c.target)+c.flags, func(t *testing.T) {
			objects := compile(t, c.target.gcc()+" "+c.flags, filepath.Join("testdata", c.source))
			var groups []string
			for _, names := range sectionMates(t, checkEquivalent(t, c.target, "", objects), elf.STT_FUNC) {
				if len(names) > 1 {
					groups = append(groups, strings.Join(names, " "))
				}
			}
			if got := strings.Join(groups, ", "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestSectionsAlready(t *testing.T) {
	source := generate(t, 1)
	for _, compiler := range []string{x8664.gcc(), x8632.clang(), aarch64.gcc()} {
		objects := compile(t, compiler+" -O1 -g -ffunction-sections -fdata-sections", source)
		if !bytes.Equal(resectioned(t, objects)[0], objects[0]) {
			t.Errorf("%s: the object has changed", compiler)
		}
	}
}

func TestHybrids(t *testing.T) {
	const noAssumptions = " -fno-ipa-ra -fno-ipa-stack-alignment"
	sources := []string{generate(t, 2)}
	for _, c := range []struct {
		target    target
		good, bad string
		sources   []string
		minShared int
	}{
		{x8664, x8664.gcc() + " -O0", x8664.clang() + " -O0", shop, 3},
		{x8664, x8664.clang() + " -O0", x8664.gcc() + " -O2" + noAssumptions, sources, 3},
		{x8632, x8632.gcc() + " -O0", x8632.clang() + " -O0", sources, 1},
		{aarch64, aarch64.gcc() + " -O1" + noAssumptions, aarch64.clang() + " -O0", sources, 0},
		{arm32, arm32.gcc() + " -O1" + noAssumptions, arm32.clang() + " -O0", sources, 0},
		{mips32, mips32.gcc() + " -O1" + noAssumptions, mips32.clang() + " -O0", sources, 0},
	} {
		t.Run(c.good+" and "+c.bad, func(t *testing.T) {
			good := compile(t, c.good, c.sources...)
			bad := resectioned(t, compile(t, c.bad, c.sources...))
			want := c.target.printed(t, "-lstdc++", good)
			var units []hybrid.Unit
			for i, object := range resectioned(t, good) {
				unit := hybrid.Unit{Name: c.sources[i], Good: object, Bad: bad[i], Split: hybrid.Functions}
				units = append(units, unit)
			}
			p, err := hybrid.Pair(units)
			if err != nil {
				t.Fatal(err)
			}
			checkItems(t, p.Items(), c.minShared)
			driver := hybrid.Driver{C: "clang-19", CXX: "clang++-19", Flags: []string{c.target.flag()}}
			random := rand.New(rand.NewPCG(1, 0))
			for range 4 {
				chosen := random.Perm(len(p.Items()))[:len(p.Items())/3]
				exe := filepath.Join(t.TempDir(), "exe")
				if err := p.Link(t.Context(), driver, chosen, exe); err != nil {
					t.Fatal(err)
				}
				checkSame(t, fmt.Sprint("with bad items ", chosen), c.target.run(t, exe), want)
			}
		})
	}
}

// checkItems checks that the functions are in many groups, and that enough data have paired.
func checkItems(t *testing.T, items []hybrid.Item, minShared int) {
	t.Helper()
	groups := map[int]bool{}
	functions, shared := 0, 0
	for _, item := range items {
		if item.Data {
			shared++
		} else {
			functions++
			groups[item.Group] = true
		}
	}
	t.Logf("%d functions in %d groups, and %d shared data", functions, len(groups), shared)
	if 4*len(groups) < functions || shared < minShared {
		t.Errorf("too little is separate: %+v", items)
	}
}

// TestDamage passes if nothing panics.
func TestDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, m := range targets {
		for _, object := range compile(t, m.gcc()+" -O2", shop[1:]...) {
			if _, err := resection.Object(object[:len(object)/2]); err == nil {
				t.Error("half an object is no error")
			}
			for range 1000 * *rounds {
				damaged := slices.Clone(object)
				for range 1 + random.IntN(20) {
					damaged[random.IntN(len(damaged))] = []byte{0, 1, 0xff, byte(random.Int())}[random.IntN(4)]
				}
				_, _ = resection.Object(damaged)
			}
		}
	}
}

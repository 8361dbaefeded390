package hybrid_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/hybrid"
)

// model is a way to compile and link the programs in testdata.
type model struct {
	name, clang, llc, ld string
	// badEdits are pairs of old and new texts for the bad side's IR.
	badEdits []string
}

var emulators = map[elf.Machine]string{
	elf.EM_AARCH64: "qemu-aarch64 -L /usr/aarch64-linux-gnu",
	elf.EM_ARM:     "qemu-arm -L /usr/arm-linux-gnueabihf",
	elf.EM_MIPS:    "qemu-mipsel -L /usr/mipsel-linux-gnu",
}

// run returns what an executable prints. One for another target gets that target's loader, or an emulator.
func run(t *testing.T, exe string) []byte {
	t.Helper()
	f, err := elf.Open(exe)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	if emulator, ok := emulators[f.Machine]; ok {
		return output(t, nil, append(strings.Fields(emulator), exe)...)
	}
	if f.Machine == elf.EM_386 && f.Section(".interp") != nil {
		const lib = "/usr/i686-linux-gnu/lib"
		return output(t, nil, lib+"/ld-linux.so.2", "--library-path", lib, exe)
	}
	return output(t, nil, exe)
}

var models = []model{
	{name: "pie-bfd", clang: "-fPIE", llc: "-relocation-model=pic", ld: "-fuse-ld=bfd"},
	{
		name:  "pic-debug-lld",
		clang: "-fPIC -fno-semantic-interposition -g",
		llc:   "-relocation-model=pic",
		ld:    "-fuse-ld=lld -Wl,--gc-sections,-z,nostart-stop-gc -s",
	},
	{name: "fixed-mold", clang: "-fno-pic", llc: "-relocation-model=static", ld: "-fuse-ld=mold"},
	{
		// Another code generator may name and place its literals in its own way.
		name:  "other-literals-lld",
		clang: "-fPIE",
		llc:   "-relocation-model=pic",
		ld:    "-fuse-ld=lld",
		badEdits: []string{
			"private unnamed_addr constant", "internal constant",
			"@.str", "@anonymous",
			"@0", "@zero",
			"@1", "@one",
		},
	},
	{
		name:  "x8632-pic-lld",
		clang: x8632 + " -fPIC -fno-semantic-interposition -g",
		llc:   "-relocation-model=pic -mtriple=i686-linux-gnu",
		ld:    x8632 + " -fuse-ld=lld",
	},
	{
		name:  "x8632-fixed-bfd",
		clang: x8632 + " -fno-pic",
		llc:   "-relocation-model=static -mtriple=i686-linux-gnu",
		ld:    x8632,
	},
	{
		name:  "aarch64-pic-lld",
		clang: aarch64 + " -fPIC -g",
		llc:   "-relocation-model=pic -mtriple=aarch64-linux-gnu",
		ld:    aarch64 + " -fuse-ld=lld -static",
	},
	{
		name:  "aarch64-tiny-bfd",
		clang: aarch64 + " -fPIE",
		llc:   "-relocation-model=pic -mtriple=aarch64-linux-gnu -code-model=tiny",
		ld:    aarch64,
	},
	{
		name:     "arm32-against-thumb-pie-bfd",
		clang:    arm32 + " -fPIE -g",
		llc:      "-relocation-model=pic -mtriple=armv7-linux-gnueabihf",
		ld:       arm32,
		badEdits: []string{"-thumb-mode", "+thumb-mode"},
	},
	{
		name:     "thumb-against-arm32-fixed-lld",
		clang:    arm32 + " -fno-pic -mthumb",
		llc:      "-relocation-model=static -mtriple=armv7-linux-gnueabihf",
		ld:       arm32 + " -fuse-ld=lld",
		badEdits: []string{"+thumb-mode", "-thumb-mode"},
	},
	{
		name:  "mips32-pie-lld",
		clang: mips32 + " -fPIE -g",
		llc:   "-relocation-model=pic -mtriple=mipsel-linux-gnu",
		ld:    mips32 + " -fuse-ld=lld",
	},
	{
		name:  "mips32-fixed-bfd",
		clang: mips32 + " -fno-pic",
		llc:   "-relocation-model=static -mtriple=mipsel-linux-gnu",
		ld:    mips32,
	},
}

const (
	x8632   = "--target=i686-linux-gnu"
	aarch64 = "--target=aarch64-linux-gnu"
	arm32   = "--target=arm-linux-gnueabihf"
	mips32  = "--target=mipsel-linux-gnu"
)

func (m model) compile(t *testing.T, path, side, level string) []byte {
	t.Helper()
	var module []byte
	if filepath.Ext(path) == ".ll" {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		module = bytes.ReplaceAll(text, []byte("SIDE"), fmt.Appendf(nil, "%-4s", side))
	} else {
		clang := []string{"clang-19", "-O2", `-DSIDE="` + side + `"`, "-emit-llvm", "-S", path, "-o", "-"}
		module = output(t, nil, append(clang, strings.Fields(m.clang)...)...)
	}
	if side == "bad" {
		module = []byte(strings.NewReplacer(m.badEdits...).Replace(string(module)))
	}
	llc := []string{"llc-19", level, "-function-sections", "-data-sections", "-filetype=obj"}
	return output(t, module, append(llc, strings.Fields(m.llc)...)...)
}

// TestHybrids runs hybrids of each program in testdata, linked and patched. See testdata/check.h.
func TestHybrids(t *testing.T) {
	groups := map[string][]string{
		"state":   nil,
		"labels":  {"callee caller", "main publisher"},
		"private": nil,
		"cxx":     nil,
	}
	for program, wantGroups := range groups {
		for _, m := range models {
			t.Run(program+"/"+m.name, func(t *testing.T) {
				t.Parallel()
				paths, _ := filepath.Glob(filepath.Join("testdata", program, "*.[cl]*"))
				var units []hybrid.Unit
				for _, path := range paths {
					units = append(units, hybrid.Unit{
						SameIR: true,
						Name:   filepath.Base(path),
						Good:   m.compile(t, path, "good", "-O2"),
						Bad:    m.compile(t, path, "bad", "-O0"),
					})
				}
				p := pair(t, units...)
				if got := groupsOf(p); program != "cxx" && !slices.Equal(got, wantGroups) {
					t.Errorf("groups are %q, want %q", got, wantGroups)
				}
				isNative := !strings.HasPrefix(m.ld, "--target=")
				testSelections(t, p, driver(strings.Fields(m.ld)...), isNative)
			})
		}
	}
}

// testSelections tries fewer if it is not thorough, since static links and an emulator are slow.
func testSelections(t *testing.T, p *hybrid.Program, d hybrid.Driver, thorough bool) {
	patched := filepath.Join(t.TempDir(), "patched")
	linked := filepath.Join(t.TempDir(), "linked")
	board, err := p.LinkSwitchboard(t.Context(), d, patched)
	if err != nil {
		t.Fatal(err)
	}
	var all []int
	for i, item := range p.Items() {
		if !item.Data {
			all = append(all, i)
		}
	}
	selections := [][]int{nil, all}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2 {
		order := random.Perm(len(all))
		selections = append(selections, order[:len(all)/2], order[len(all)/2:])
	}
	toLink := selections
	if !thorough {
		toLink = selections[2:4] // a random half, and the other half
	}
	for _, bad := range toLink {
		if err := p.Link(t.Context(), d, bad, linked); err != nil {
			t.Fatal(err)
		}
		checkSides(t, p, bad, linked)
	}
	if thorough {
		for i := range all {
			allOthers := slices.Delete(slices.Clone(all), i, i+1)
			selections = append(selections, []int{i}, allOthers)
		}
	}
	for _, bad := range selections {
		if err := board.Select(bad); err != nil {
			t.Fatal(err)
		}
		checkSides(t, p, bad, patched)
	}
}

// checkSides runs a hybrid, whose functions print "FILE SYMBOL SIDE", and checks each one's side.
func checkSides(t *testing.T, p *hybrid.Program, bad []int, exe string) {
	t.Helper()
	items := p.Items()
	lines := strings.Split(strings.TrimSpace(string(run(t, exe))), "\n")
	for _, line := range lines {
		report := strings.Fields(line)
		i := slices.IndexFunc(items, func(item hybrid.Item) bool {
			return len(report) == 3 && item.File == report[0] && item.Symbol == report[1]
		})
		if i < 0 {
			t.Fatalf("%q names no item of %v", line, items)
		}
		wantBad := slices.ContainsFunc(bad, func(b int) bool { return items[b].Group == items[i].Group })
		if gotBad := report[2] == "bad"; gotBad != wantBad {
			t.Errorf("%s with %v bad: item %d says %q", filepath.Base(exe), bad, i, line)
		}
	}
}

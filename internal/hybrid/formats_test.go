package hybrid_test

import (
	"bytes"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/elfformat"
)

func TestCompactRelocationsReadAsOrdinaryOnes(t *testing.T) {
	formats := map[string]elfformat.Format{
		"--target=x86_64-linux-gnu": {Class: elf.ELFCLASS64},
		x8632:                       {Class: elf.ELFCLASS32, AddendField: elfformat.I386AddendField},
	}
	for target, format := range formats {
		relocsOf := func(flags ...string) (relocs []elfedit.Reloc) {
			command := []string{"clang-19", target, "-g", "-c", "-o", "-", "testdata/units/exceptions.cpp", "-DX=1"}
			object := output(t, nil, append(command, flags...)...)
			f, err := elfedit.Read(object, func(elf.Machine) (elfformat.Format, bool) { return format, true })
			if err != nil {
				t.Fatal(err)
			}
			for _, s := range f.Sections {
				relocs = append(relocs, s.Relocs...)
			}
			return relocs
		}
		got, want := relocsOf("-Wa,--crel,--allow-experimental-crel"), relocsOf()
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", target, got, want)
		}
	}
}

func TestSectionThatEditingWouldDamageIsRefused(t *testing.T) {
	u := unit(t, "data.c")
	const addrsig, unknown = "\x03\x4c\xff\x6f", "\x7f\x4c\xff\x6f" // section types
	u.Bad = bytes.Replace(u.Bad, []byte(addrsig), []byte(unknown), 1)
	_, err := hybrid.Pair([]hybrid.Unit{u})
	if err == nil || !strings.Contains(err.Error(), "section .llvm_addrsig, of type 0x6fff4c7f") {
		t.Errorf("got %v", err)
	}
}

func TestFatObjectsLoseTheirIR(t *testing.T) {
	for _, compiler := range []string{"gcc-12", "clang-19"} {
		compile := func(x string) []byte {
			path := filepath.Join(t.TempDir(), "fat.o")
			output(t, nil, compiler, "-O1", "-g3", "-flto", "-ffat-lto-objects", "-ffunction-sections",
				"-fdata-sections", "-DX="+x, "-c", "testdata/units/renamed.c", "-o", path)
			object, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			return object
		}
		u := hybrid.Unit{Name: "a", Good: compile("1"), Bad: compile("2")}
		plain, err := hybrid.WithoutLTO(u.Good)
		if err != nil || bytes.Contains(plain, []byte("lto_")) || bytes.Contains(plain, []byte(".llvm.lto")) {
			t.Errorf("%s: the IR is still there: %v", compiler, err)
		}
		exe := filepath.Join(t.TempDir(), "exe")
		withLTO := hybrid.Driver{C: "gcc-12", Flags: []string{"-flto"}}
		if err := pair(t, u).Link(t.Context(), withLTO, nil, exe); err != nil {
			t.Errorf("%s: %v", compiler, err)
		}
	}
}

// The race detector sees any write to the program that a link makes.
func TestConcurrentLinks(t *testing.T) {
	u := unitFromText(t, "c", "void a(void) {} void b(void) {} void c(void) {} void d(void) {} int main(void) {}")
	u.Ties = map[string][]string{"a": {"1"}, "b": {"1", "3"}, "c": {"2"}, "d": {"2", "3"}}
	p := pair(t, u)
	var links sync.WaitGroup
	for item := range 4 {
		links.Go(func() {
			if err := p.Link(t.Context(), driver(), []int{item}, filepath.Join(t.TempDir(), "exe")); err != nil {
				t.Error(err)
			}
		})
	}
	links.Wait()
}

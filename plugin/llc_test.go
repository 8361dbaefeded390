package plugin

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const addressOfDatum = `
target triple = "x86_64-pc-linux-gnu"
@datum = internal global i32 1
define ptr @address() { ret ptr @datum }
`

func TestLLCAddsWhatMixingNeedsAndTheSpecOverridesIt(t *testing.T) {
	for _, c := range []struct {
		req        Request
		text, data string
		relocation elf.R_X86_64
	}{
		{Request{}, ".text", ".data", elf.R_X86_64_PC32},
		{Request{Sections: true}, ".text.address", ".data.datum", elf.R_X86_64_PC32},
		{Request{Sections: true, Args: []string{"--relocation-model=static", "-data-sections=0"}}, ".text.address", ".data", elf.R_X86_64_32},
	} {
		c.req.Module = []byte(addressOfDatum)
		result, err := LLC("llc-19").Compile(t.Context(), &c.req)
		if err != nil {
			t.Fatal(err)
		}
		object, err := elf.NewFile(bytes.NewReader(result.Object))
		if err != nil {
			t.Fatal(err)
		}
		table := object.Section(".rela" + c.text)
		if table == nil || object.Section(c.data) == nil {
			t.Fatalf("%q: no section %s or %s", c.req.Args, c.text, c.data)
		}
		if got := elf.R_X86_64(result.Object[table.Offset+8]); got != c.relocation {
			t.Errorf("%q: got %v, want %v", c.req.Args, got, c.relocation)
		}
	}
}

func TestLLCPassesOnItsMessages(t *testing.T) {
	_, err := LLC("llc-19").Compile(t.Context(), &Request{Module: []byte("nonsense")})
	wantError(t, err, "llc-19", "expected top-level entity")

	result, err := LLC("llc-19").Compile(t.Context(), &Request{Module: []byte(addressOfDatum), Args: []string{"-mattr=+warp"}})
	if err != nil || !strings.Contains(result.Diagnostics, "warp") {
		t.Errorf("got %+v, %v; want a warning", result, err)
	}

	_, err = LLC("llc-absent").Identity(t.Context(), nil)
	wantError(t, err, "llc-absent", "not found")
}

func TestLLCIdentityFollowsItsLibraries(t *testing.T) {
	s := newScene(t)
	build := func(source string, args ...string) {
		cc := exec.Command("clang-19", append([]string{"-xc", "-"}, args...)...)
		cc.Dir, cc.Stdin, cc.Stderr = s.dir, strings.NewReader(source), os.Stderr
		s.must(cc.Run())
	}
	identity := func() string {
		id, err := LLC(filepath.Join(s.dir, "llc")).Identity(t.Context(), nil)
		s.must(err)
		return id
	}
	build("int run(void) { return 0; }", "-shared", "-fPIC", "-olibcodegen.so")
	build("int run(void); int main(void) { return run(); }", "-L.", "-lcodegen", "-Wl,-rpath,$ORIGIN", "-ollc")
	before := identity()
	if identity() != before {
		t.Error("the identity is not stable")
	}
	build("int fix; int run(void) { return fix; }", "-shared", "-fPIC", "-olibcodegen.so")
	if identity() == before {
		t.Error("the identity ignores a rebuilt library")
	}
}

package plugin

import (
	"bytes"
	"debug/elf"
	_ "embed" // for the module
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

//go:embed testdata/address_of_datum.ll
var addressOfDatum []byte

func TestLLCAddsWhatMixingNeedsAndTheSpecOverridesIt(t *testing.T) {
	cases := []struct {
		req        Request
		text, data string
		relocation elf.R_X86_64
	}{
		{
			req:        Request{},
			text:       ".text",
			data:       ".data",
			relocation: elf.R_X86_64_PC32,
		},
		{
			req:        Request{Sections: true},
			text:       ".text.address",
			data:       ".data.datum",
			relocation: elf.R_X86_64_PC32,
		},
		{
			req:        Request{Sections: true, Args: []string{"--relocation-model=static", "-data-sections=0"}},
			text:       ".text.address",
			data:       ".data",
			relocation: elf.R_X86_64_32,
		},
	}
	for _, c := range cases {
		c.req.Module = addressOfDatum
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
		const typeOffset = 8 // in a relocation entry
		if got := elf.R_X86_64(result.Object[table.Offset+typeOffset]); got != c.relocation {
			t.Errorf("%q: got %v, want %v", c.req.Args, got, c.relocation)
		}
	}
}

func TestLLCPassesOnItsMessages(t *testing.T) {
	_, err := LLC("llc-19").Compile(t.Context(), &Request{Module: []byte("nonsense")})
	wantError(t, err, "llc-19", "expected top-level entity")

	req := &Request{Module: addressOfDatum, Args: []string{"-mattr=+warp"}}
	result, err := LLC("llc-19").Compile(t.Context(), req)
	if err != nil || !strings.Contains(result.Diagnostics, "warp") {
		t.Errorf("got %+v, %v; want a warning", result, err)
	}

	_, err = LLC("llc-absent").Identity(t.Context(), nil)
	wantError(t, err, "llc-absent", "not found")
}

func TestLLCIdentityFollowsItsLibraries(t *testing.T) {
	f := newFixture(t)
	build := func(source string, args ...string) {
		cc := exec.Command("clang-19", append([]string{"-xc", "-"}, args...)...)
		cc.Dir = f.dir
		cc.Stdin = strings.NewReader(source)
		cc.Stderr = os.Stderr
		f.must(cc.Run())
	}
	identity := func() string {
		id, err := LLC(filepath.Join(f.dir, "llc")).Identity(t.Context(), nil)
		f.must(err)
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

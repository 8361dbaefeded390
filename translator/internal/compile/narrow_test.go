package compile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/x86"
)

// translateNarrow translates for x86-32, whose objects are ELF32.
func translateNarrow(t *testing.T, text []byte, options Options) ([]byte, error) {
	t.Helper()
	options.Targets = []*target.Target{x86.Target32()}
	options.Verify = true
	options.Assemble = func(text []byte, triple string, _ int) ([]byte, error) {
		return tool(t, text, "llvm-mc-19", "-triple="+triple, "-filetype=obj", "-o", "-"), nil
	}
	output, _, err := Run(t.Context(), tool(t, text, "llvm-as-19", "-o", "-"), &options)
	return output, err
}

func TestNarrowOutputLinksAndRuns(t *testing.T) {
	source, err := os.ReadFile("testdata/narrow.ll")
	if err != nil {
		t.Fatal(err)
	}
	translate := func(options Options) []byte {
		output, err := translateNarrow(t, source, options)
		if err != nil {
			t.Fatal(err)
		}
		return output
	}
	objects := map[string][]byte{"bfd": translate(Options{Optimize: true}), "lld": translate(Options{})}
	for assembler, options := range map[string]Options{
		"llvm-mc-14": {Text: true, Optimize: true},
		"llvm-mc-19": {Text: true, Listing: true},
		"llvm-mc-22": {Text: true, Listing: true, Optimize: true},
	} {
		text := translate(options)
		objects[assembler] = tool(t, text, assembler, "-triple=i686-linux-gnu", "-filetype=obj", "-o", "-")
	}
	clang := []string{"clang++-19", "--target=i686-linux-gnu"}
	dir := t.TempDir()
	harness := filepath.Join(dir, "main.o")
	path := filepath.Join(dir, "narrow.o")
	exe := filepath.Join(dir, "exe")
	tool(t, nil, append(clang, "-c", "testdata/narrow.cpp", "-o", harness)...)
	for name, data := range objects {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		linker := "-fuse-ld=lld"
		if name == "bfd" {
			linker = "-fuse-ld=bfd"
		}
		tool(t, nil, append(clang, "-static", linker, harness, path, "-o", exe)...)
		if got, want := string(tool(t, nil, exe)), "7065222 1 4000000 3000000 1 5 20 1 20"; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
		output := tool(t, nil, "readelf", "--all", "--wide", "--debug-dump=frames", path)
		listing := strings.Join(strings.Fields(string(output)), " ")
		for _, want := range []string{
			"Class: ELF32",
			".eh_frame PROGBITS",
			".rel.text REL",
			`Augmentation: "zPLR"`,
			"Data alignment factor: -4",
			"Return address column: 8",
			"DW_CFA_def_cfa: r4 (esp) ofs 4",
			"4 OBJECT WEAK HIDDEN",
		} {
			if !strings.Contains(listing, want) {
				t.Errorf("%s: readelf does not show %q", name, want)
			}
		}
	}
}

func TestNarrowLimits(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/narrow-limits.txtar")
	if err != nil || len(archive.Files) == 0 {
		t.Fatal("no modules", err)
	}
	for _, file := range archive.Files {
		want := file.Name
		_, err := translateNarrow(t, file.Data, Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file.Data, err, want)
		}
	}
}

package compile

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/x86"
)

func tool(t *testing.T, stdin []byte, command ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return out
}

func translateNarrow(t *testing.T, text []byte, options Options) ([]byte, error) {
	t.Helper()
	options.Targets, options.Verify = []*target.Target{x86.Target32()}, true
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
		objects[assembler] = tool(t, translate(options), assembler, "-triple=i686-linux-gnu", "-filetype=obj", "-o", "-")
	}
	clang, dir := []string{"clang++-19", "--target=i686-linux-gnu"}, t.TempDir()
	harness, path, exe := filepath.Join(dir, "main.o"), filepath.Join(dir, "narrow.o"), filepath.Join(dir, "exe")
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
		listing := strings.Join(strings.Fields(string(tool(t, nil, "readelf", "--all", "--wide", "--debug-dump=frames", path))), " ")
		for _, want := range []string{
			"Class: ELF32", ".eh_frame PROGBITS", ".rel.text REL", `Augmentation: "zPLR"`, "Data alignment factor: -4",
			"Return address column: 8", "DW_CFA_def_cfa: r4 (esp) ofs 4", "4 OBJECT WEAK HIDDEN",
		} {
			if !strings.Contains(listing, want) {
				t.Errorf("%s: readelf does not show %q", name, want)
			}
		}
	}
}

func TestNarrowLimits(t *testing.T) {
	for module, want := range map[string]string{
		"@a = global [4294967296 x i8] zeroinitializer":                                                "does not fit in 32 bits",
		"@a = global [3000000000 x i8] zeroinitializer\n@b = global [3000000000 x i8] zeroinitializer": "does not fit in 32 bits",
		"@a = global i64 ptrtoint (ptr @a to i64)":                                                     "no relocation",
	} {
		if _, err := translateNarrow(t, []byte(module), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", module, err, want)
		}
	}
}

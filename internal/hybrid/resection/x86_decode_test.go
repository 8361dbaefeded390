package resection

import (
	"encoding/hex"
	"flag"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var extraCode = flag.String("code", "", "more x86 files to check the decoder on, with spaces between them")

func TestDecoderAgreesWithObjdump(t *testing.T) {
	files := strings.Fields(*extraCode)
	for _, mode := range []string{"-m64", "-m32"} {
		for _, source := range []string{"testdata/encodings.S", "testdata/stock.cpp"} {
			object := filepath.Join(t.TempDir(), "a.o")
			compiler := map[string]string{"-m64": "gcc-12", "-m32": "i686-linux-gnu-gcc-12"}[mode]
			cmd := exec.CommandContext(t.Context(), compiler, "-O3", "-mavx512f", "-c", source, "-o", object)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			files = append(files, object)
		}
	}
	for _, file := range files {
		listing, err := exec.CommandContext(t.Context(), "objdump", "-d", "--insn-width=16", file).Output()
		if err != nil {
			t.Fatal(err)
		}
		checkListing(t, string(listing))
	}
}

func checkListing(t *testing.T, listing string) {
	t.Helper()
	is64Bit := strings.Contains(listing, "elf64-x86-64")
	count := 0
	for line := range strings.Lines(listing) {
		fields := strings.Split(line, "\t")
		if len(fields) != 3 {
			continue
		}
		code, err := hex.DecodeString(strings.ReplaceAll(fields[1], " ", ""))
		if err != nil {
			t.Fatal(err)
		}
		const wait = 0x9b // objdump shows it as a part of the next instruction
		if len(code) > 1 && code[0] == wait {
			code = code[1:]
		}
		count++
		in, ok := decode(code, 0, is64Bit)
		if !ok || in.end != int64(len(code)) || in.isRIPRelative != strings.Contains(line, "(%rip)") {
			t.Errorf("got %+v, %v for %s", in, ok, line)
		}
	}
	t.Logf("%d instructions", count)
	if count == 0 {
		t.Errorf("no instructions in %s", listing)
	}
}

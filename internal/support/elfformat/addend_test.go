package elfformat_test

import (
	"bytes"
	"debug/elf"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/support/elfformat"
)

const (
	arm   = "llvm-mc-19 -filetype=obj -triple=armv7-linux-gnueabihf"
	thumb = "(echo .syntax unified; cat) | arm-linux-gnueabihf-as -march=armv7-a -mthumb"
	mips  = "llvm-mc-19 -filetype=obj -triple=mipsel-linux-gnu"
)

// assemble returns the code that an assembler makes, with its table of relocations.
func assemble(t *testing.T, assembler, text string) (code, table []byte) {
	t.Helper()
	command := exec.Command("sh", "-c", assembler+" -o a.o && cat a.o")
	command.Dir = t.TempDir()
	command.Stdin = strings.NewReader(text + "\n")
	object, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	contents := func(name string) []byte { return object[file.Section(name).Offset:][:file.Section(name).Size] }
	return contents(".text"), contents(".rel.text")
}

func readAll(f elfformat.Format, table, code []byte) []elfformat.Reloc {
	relocs := make([]elfformat.Reloc, len(table)/f.RelocSize())
	for i := range relocs {
		relocs[i], _ = f.Reloc(table, code, i)
	}
	return relocs
}

func TestAddendsAgreeWithTheAssembler(t *testing.T) {
	for _, c := range []struct {
		assembler, text string
		want            int64
	}{
		{arm, "bl x", -8},
		{arm, "bne x+0x123458", 0x123450},
		{arm, "movw r1, :lower16:x+0x7abc", 0x7abc},
		{arm, "movt r1, :upper16:x-5", -5},
		{arm, ".word x(prel31)+12", 12},
		{arm, ".word x-.-77", -77},
		{thumb, "bl x", -4},
		{thumb, "bl x+0x5abcd6", 0x5abcd2},
		{thumb, "b.w x-0x9abcd2", -0x9abcd6},
		{thumb, "bne.w x+0x5abd6", 0x5abd2},
		{thumb, "bne.w x-0x5abd2", -0x5abd6},
		{thumb, "movw r1, #:lower16:x+0x7abc", 0x7abc},
		{thumb, "movt r1, #:upper16:x-0x1234", -0x1234},
		{mips, "jal x+0x123458", 0x123458},
		{mips, "b x+20", 16},
		{mips, "lw $2, %lo(x-6)($3)", -6},
		{mips, "lui $2, %hi(x+0x30000)", 0x30000},
	} {
		f := elfformat.ARM
		if c.assembler == mips {
			f = elfformat.MIPS
		}
		code, table := assemble(t, c.assembler, c.text)
		r := readAll(f, table, code)[0]
		again := slices.Clone(code)
		f.ClearAddend(again, r)
		cleared := readAll(f, table, again)[0]
		f.AppendReloc(nil, again, r)
		if r.Addend != c.want || cleared.Addend != 0 || !bytes.Equal(again, code) {
			t.Errorf("%s: %s is % x, read as %#x and written as % x", c.assembler, c.text, code, r.Addend, again)
		}
	}
}

func TestHalvesAreJoinedAndOrdered(t *testing.T) {
	const text = `
		lw $3, %lo(x+0x18004)($2)
		lui $2, %hi(x+0x18000)
		lui $4, %hi(x+8)
		lui $2, %hi(x+0x18000)
		lw $5, %lo(x+8)($4)
		lw $3, %lo(x+0x18000)($2)
		lw $6, %got(x)($28)`
	want := []int64{0x18004, 0x18000, 8, 0x18000, 8, 0x18000, 0}
	f := elfformat.MIPS
	code, table := assemble(t, mips, text)
	for _, writer := range []string{"llvm-mc", "Order"} {
		relocs := readAll(f, table, code)
		f.Halves.Join(relocs, func(uint32) bool { return false })
		slices.SortFunc(relocs, func(a, b elfformat.Reloc) int { return int(a.Offset) - int(b.Offset) })
		if !slices.EqualFunc(relocs, want, func(r elfformat.Reloc, addend int64) bool { return r.Addend == addend }) {
			t.Fatalf("in the order of %s, got %+v", writer, relocs)
		}
		table = nil
		for _, r := range f.Halves.Order(relocs) {
			table = f.AppendReloc(table, code, r)
		}
	}
}

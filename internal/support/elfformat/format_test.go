package elfformat_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"testing"

	"example.com/sz/internal/support/elfformat"
)

var formats = []elfformat.Format{
	{Class: elf.ELFCLASS64},
	{Class: elf.ELFCLASS32, AddendField: elfformat.I386AddendField},
}

// fileWithSymbol returns a file of so many sections, with one symbol, which is in the last.
func fileWithSymbol(f elfformat.Format, count int, flags uint32) []byte {
	const symtab, strtab, shndx = 1, 2, 3
	names := elfformat.NewStringTable(1)
	extended := make(elfformat.ExtendedIndexes, 2*elfformat.ExtendedIndexSize)
	symbols := f.AppendSymbol(nil, elf.Sym64{})
	symbols = f.AppendSymbol(symbols, elf.Sym64{
		Name:  names.Add("f"),
		Shndx: extended.Encode(1, uint32(count-1)),
		Value: 5,
		Size:  7,
	})
	sections := make([]elf.Section64, count)
	sections[count-1].Name = names.AddSection(f, ".last")
	sections[symtab] = f.SymbolTableHeader(0, strtab, 2, 2)
	sections[strtab] = elfformat.StringTableHeader(0, len(names))
	sections[shndx] = elfformat.ExtendedIndexesHeader(0, symtab, 2)
	file := make([]byte, f.HeaderSize())
	for i, contents := range [][]byte{symbols, names, extended} {
		sections[symtab+i].Off = uint64(len(file))
		file = append(file, contents...)
	}
	return f.Finish(file, elfformat.Header{Machine: elf.EM_ARM, Flags: flags, SectionNames: strtab}, sections)
}

func TestDebugELFReadsWhatIsWritten(t *testing.T) {
	const flags = 0x05000400
	flagsOffset := map[elf.Class]int{elf.ELFCLASS32: 36, elf.ELFCLASS64: 48}
	for _, f := range formats {
		for _, count := range []int{5, 70000} {
			data := fileWithSymbol(f, count, flags)
			file, err := elf.NewFile(bytes.NewReader(data))
			if err != nil {
				t.Fatal(err)
			}
			if len(file.Sections) != count || file.Sections[count-1].Name != ".last" {
				t.Errorf("%v: got %d sections, want %d that end with .last", f.Class, len(file.Sections), count)
			}
			if got := binary.LittleEndian.Uint32(data[flagsOffset[f.Class]:]); got != flags {
				t.Errorf("%v: e_flags is %#x", f.Class, got)
			}
			symbols, err := file.Symbols()
			if err != nil || symbols[0].Name != "f" || symbols[0].Value != 5 || symbols[0].Size != 7 {
				t.Errorf("%v: got the symbols %v, %v", f.Class, symbols, err)
			}
			symbol := f.Symbol(data[file.Sections[1].Offset:], 1)
			extended := elfformat.ExtendedIndexes(data[file.Sections[3].Offset:])
			if section, ok := extended.Decode(1, symbol.Shndx); !ok || int(section) != count-1 {
				t.Errorf("%v: the symbol is in section %d of %d", f.Class, section, count)
			}
		}
	}
}

func TestRelocsRoundTrip(t *testing.T) {
	want := elfformat.Reloc{Offset: 2, Addend: -4, Symbol: 300, Type: uint32(elf.R_386_PC16)}
	for _, f := range formats {
		contents := make([]byte, 4)
		table := f.AppendReloc(nil, contents, want)
		if got, ok := f.Reloc(table, contents, 0); !ok || got != want {
			t.Errorf("%v: got %+v", f.Class, got)
		}
		if _, ok := f.Reloc(table, contents[:3], 0); ok == f.IsREL() {
			t.Errorf("%v: ok is %v for a place that is cut short", f.Class, ok)
		}
	}
}

// lowHalf is an addend in the low 16 bits of an instruction, as for R_MIPS_LO16.
type lowHalf struct{}

func (lowHalf) Get(instruction []byte) int64 {
	return int64(int16(binary.LittleEndian.Uint16(instruction)))
}

func (lowHalf) Put(instruction []byte, addend int64) {
	binary.LittleEndian.PutUint16(instruction, uint16(addend))
}

func TestAddendInsideAnInstruction(t *testing.T) {
	f := elfformat.Format{
		Class:       elf.ELFCLASS32,
		AddendField: func(uint32) elfformat.Field { return elfformat.Field{Size: 4, Immediate: lowHalf{}} },
	}
	code := []byte{0, 0, 0x42, 0x24}
	table := f.AppendReloc(nil, code, elfformat.Reloc{Addend: -2})
	r, _ := f.Reloc(table, code, 0)
	if r.Addend != -2 || !slices.Equal(code, []byte{0xfe, 0xff, 0x42, 0x24}) {
		t.Errorf("got the addend %d in % x", r.Addend, code)
	}
	f.ClearAddend(code, r)
	if !slices.Equal(code, []byte{0, 0, 0x42, 0x24}) {
		t.Errorf("got % x without the addend", code)
	}
}

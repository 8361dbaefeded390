package inspect

// debug/elf cannot relocate Hexagon's debug information, and llvm-objdump mixes up the lines of its functions if they
// are in different sections. So it is relocated here, and read for those.

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strconv"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/hybrid/hexcode"
	"example.com/sz/internal/support/elfformat"
)

// withDebugRelocated returns a relocatable object whose debug information needs no relocations. All sections are at
// address 0, but for one that defines the symbol, which is at base. Any other file is returned as it is, with base 0.
func withDebugRelocated(object []byte, symbol string) (_ []byte, base uint64) {
	f, err := elfedit.Read(object, func(machine elf.Machine) (elfformat.Format, bool) {
		return elfformat.Format{Class: elf.ELFCLASS32}, machine == elf.EM_QDSP6
	})
	if err != nil {
		return object, 0
	}
	base = 1 << 30
	bases := map[int]uint64{}
	for _, s := range f.Symbols {
		if symbol != "" && s.Name == symbol {
			bases[s.Section] = base
		}
	}
	for i := range f.Sections {
		s := &f.Sections[i]
		if s.Has(elf.SHF_ALLOC) {
			continue
		}
		s.Data = slices.Clone(s.Data)
		for _, r := range s.Relocs {
			if target := &f.Symbols[r.Symbol]; r.Type == uint32(hexcode.Abs32) && r.Offset+4 <= uint64(len(s.Data)) {
				value := bases[target.Section] + target.Value + uint64(r.Addend)
				binary.LittleEndian.PutUint32(s.Data[r.Offset:], uint32(value))
			}
		}
		s.Relocs = nil
	}
	return f.Bytes(), base
}

// A placedRange is the code of a row of the line table, or of an inlined call.
type placedRange struct {
	start, end uint64
	place      Place
}

// addPacketPlaces gives a function's instructions their lines, if the object has any.
func addPacketPlaces(code []Instruction, object []byte, symbol string) {
	object, base := withDebugRelocated(object, symbol)
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return
	}
	data, err := file.DWARF()
	if err != nil {
		return
	}
	addresses := make([]uint64, len(code))
	for i := range code {
		offset, _ := strconv.ParseUint(code[i].Offset, 16, 64) // the pattern has checked it
		addresses[i] = base + offset
	}
	for _, r := range placedRanges(data) {
		first, _ := slices.BinarySearch(addresses, r.start)
		for i := first; i < len(code) && addresses[i] < r.end; i++ {
			code[i].Places = append(code[i].Places, r.place)
		}
	}
}

// placedRanges lists the rows, and then the inlined calls from the innermost outwards.
func placedRanges(data *dwarf.Data) []placedRange {
	var rows, calls []placedRange
	var unit compileUnit
	entries := data.Reader()
	for {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			slices.Reverse(calls)
			return append(rows, calls...)
		}
		switch entry.Tag {
		case dwarf.TagCompileUnit:
			unit = newCompileUnit(data, entry)
			rows = append(rows, unit.rows(entry)...)
		case dwarf.TagInlinedSubroutine:
			calls = append(calls, unit.inlinedCall(entry)...)
		}
	}
}

func (u compileUnit) rows(entry *dwarf.Entry) (rows []placedRange) {
	lines, _ := u.data.LineReader(entry)
	var previous, row dwarf.LineEntry
	for lines != nil && lines.Next(&row) == nil {
		if previous.File != nil && !previous.EndSequence {
			place := Place{u.resolve(previous.File.Name), previous.Line}
			rows = append(rows, placedRange{previous.Address, row.Address, place})
		}
		row.Line = cmp.Or(row.Line, previous.Line) // as GNU objdump shows code of no line
		previous = row
	}
	return rows
}

func (u compileUnit) inlinedCall(entry *dwarf.Entry) (parts []placedRange) {
	line, _ := entry.Val(dwarf.AttrCallLine).(int64)
	index, ok := entry.Val(dwarf.AttrCallFile).(int64)
	if !ok || index < 0 || index >= int64(len(u.files)) || u.files[index] == nil {
		return nil
	}
	ranges, _ := u.data.Ranges(entry) // a call with none is left out
	for _, r := range ranges {
		parts = append(parts, placedRange{r[0], r[1], Place{u.resolve(u.files[index].Name), int(line)}})
	}
	return parts
}

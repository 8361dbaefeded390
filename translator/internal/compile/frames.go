package compile

import (
	"debug/elf"
	"math/bits"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/unwind"
)

// frames collects the module's .eh_frame.
type frames struct {
	bytes  []byte
	relocs []object.Reloc
	// common is the offset of the common information entry for each kind of function.
	common map[commonKey]int
	// pointers is the variable that holds each personality's or caught type's address.
	pointers map[ir.GlobalID]object.SymbolID
}

// A commonKey is what the functions that share a common information entry agree in.
type commonKey struct {
	personality   ir.GlobalID
	signsWithBKey bool
}

// relative32 is a PC-relative relocation of four bytes.
func (m *merger) relative32(offset uint64, symbol object.SymbolID, addend uint64) object.Reloc {
	const log2Size = 2
	return object.Reloc{Offset: offset, Type: m.Machine.Relative[log2Size], Symbol: symbol, Addend: int64(addend)}
}

func (fr *frames) relocate(m *merger, offset int, symbol object.SymbolID, addend uint64) {
	fr.relocs = append(fr.relocs, m.relative32(uint64(offset), symbol, addend))
}

// add describes a function that is at an offset in a section.
func (fr *frames) add(m *merger, f *function, section object.SectionID, offset uint64) {
	if fr.common == nil {
		const typicalEntrySize = 48
		fr.common = map[commonKey]int{}
		fr.pointers = map[ir.GlobalID]object.SymbolID{}
		fr.bytes = make([]byte, 0, typicalEntrySize*(len(m.functions)+1))
		fr.relocs = make([]object.Reloc, 0, len(m.functions))
	}
	if m.target.Frames.IsIndexed {
		fr.addIndexEntry(m, f, section, offset)
	}
	hasTable := f.table != nil && !m.target.Frames.IsIndexed
	g := &m.module.Globals[f.id]
	key := commonKey{personality: ir.NoGlobal, signsWithBKey: g.FuncAttrs&ir.SignWithBKey != 0}
	if hasTable {
		key.personality = g.Personality
	}
	common, known := fr.common[key]
	if !known {
		common = len(fr.bytes)
		fr.common[key] = common
		var pointerAt int
		fr.bytes, pointerAt = m.target.Frames.AppendCommon(fr.bytes, hasTable, key.signsWithBKey)
		if hasTable {
			fr.relocate(m, pointerAt, fr.pointerTo(m, key.personality), 0)
		}
	}
	start := len(fr.bytes)
	fr.bytes = unwind.AppendFunction(fr.bytes, common, f.size, hasTable, f.frame)
	fr.relocate(m, start+unwind.CodeOffset, m.Section(section).Symbol, offset)
	if hasTable {
		symbol, at := fr.placeTable(m, f, m.Section(section).Group)
		fr.relocate(m, start+unwind.TableOffset, symbol, at)
	}
}

// placeTable places a function's exception table, and returns its address as a symbol and an offset.
func (fr *frames) placeTable(m *merger, f *function, group uint32) (object.SymbolID, uint64) {
	key := sectionKey{name: ".gcc_except_table", group: group}
	if m.options.FunctionSections || group != 0 {
		key.name += "." + m.module.Globals[f.id].Name
	}
	id := m.section(key, elf.SHT_PROGBITS, elf.SHF_ALLOC)
	offset := fr.appendTable(m, f, id)
	return m.Section(id).Symbol, offset
}

// appendTable puts a function's exception table at the end of a section, and returns its offset.
func (fr *frames) appendTable(m *merger, f *function, id object.SectionID) uint64 {
	offset := m.Section(id).Append(f.table, 4)
	relocate := func(entry int, typeInfo ir.GlobalID) {
		if typeInfo != ir.NoGlobal {
			at := offset + uint64(f.typesEnd+entry*unwind.TypeEntrySize)
			pointer := fr.pointerTo(m, typeInfo)
			m.Relocate(id, m.relative32(at, pointer, 0))
		}
	}
	for i, typeInfo := range f.types {
		relocate(-i-1, typeInfo)
	}
	for i, typeInfo := range f.filterTypes {
		relocate(i, typeInfo)
	}
	return offset
}

// pointerTo is a variable that holds a global's address, so that read-only tables need no
// relocation at load time. As with other compilers, all objects share one for a global name.
func (fr *frames) pointerTo(m *merger, id ir.GlobalID) object.SymbolID {
	if pointer, known := fr.pointers[id]; known {
		return pointer
	}
	g := &m.module.Globals[id]
	word := m.module.Layout.Word.Bytes()
	name := "DW.ref." + g.Name
	symbol := object.Symbol{Name: name, Size: uint64(word), Type: uint8(elf.STT_OBJECT)}
	section := object.Section{Name: ".data.rel.ro." + name, Type: elf.SHT_PROGBITS, Flags: writableFlags}
	pointer := m.AddSymbol(symbol)
	if !g.Linkage.IsLocal() {
		symbol.Binding = uint8(elf.STB_WEAK)
		symbol.Visibility = uint8(elf.STV_HIDDEN)
		m.Groups = append(m.Groups, object.Group{Signature: pointer})
		section.Group = uint32(len(m.Groups))
	}
	symbol.Section = m.AddSection(section)
	m.Section(symbol.Section).Append(make([]byte, word), uint64(word))
	absolute := m.Machine.Absolute[bits.TrailingZeros(uint(word))]
	m.Relocate(symbol.Section, object.Reloc{Type: absolute, Symbol: object.SymbolID(id)})
	m.Symbols[pointer] = symbol
	fr.pointers[id] = pointer
	return pointer
}

// finish adds the entries to the object.
func (fr *frames) finish(m *merger) {
	if len(fr.bytes) == 0 {
		return
	}
	// Module asm may have put entries there already.
	id := m.section(sectionKey{name: ".eh_frame"}, m.Machine.UnwindType, elf.SHF_ALLOC)
	offset := m.Section(id).Append(fr.bytes, 4)
	for _, r := range fr.relocs {
		r.Offset += offset
		m.Relocate(id, r)
	}
}

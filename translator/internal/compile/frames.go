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
	// common gives the offset of the entry for each personality.
	common map[ir.GlobalID]int
	// pointers gives the variable that holds each personality's or caught type's address.
	pointers map[ir.GlobalID]object.SymbolID
}

func (fr *frames) relocate(m *merger, offset int, symbol object.SymbolID, addend uint64) {
	fr.relocs = append(fr.relocs, object.Reloc{Offset: uint64(offset), Type: m.Machine.Relative[2], Symbol: symbol, Addend: int64(addend)})
}

// add describes a function that is at an offset in a section.
func (fr *frames) add(m *merger, f *function, section object.SectionID, offset uint64) {
	if fr.common == nil {
		const usualEntry = 48
		fr.common, fr.pointers = map[ir.GlobalID]int{}, map[ir.GlobalID]object.SymbolID{}
		fr.bytes, fr.relocs = make([]byte, 0, usualEntry*(len(m.functions)+1)), make([]object.Reloc, 0, len(m.functions))
	}
	personality := ir.NoGlobal
	if f.table != nil {
		personality = m.module.Globals[f.id].Personality
	}
	common, known := fr.common[personality]
	if !known {
		common = len(fr.bytes)
		fr.common[personality] = common
		fr.bytes = m.target.Frames.AppendCommon(fr.bytes, f.table != nil)
		if f.table != nil {
			fr.relocate(m, common+unwind.PersonalityOffset, fr.pointerTo(m, personality), 0)
		}
	}
	start := len(fr.bytes)
	fr.bytes = unwind.AppendFunction(fr.bytes, common, f.size, f.table != nil, f.frame)
	fr.relocate(m, start+unwind.CodeOffset, m.Section(section).Symbol, offset)
	if f.table != nil {
		symbol, at := fr.placeTable(m, f, m.Section(section).Group)
		fr.relocate(m, start+unwind.TableOffset, symbol, at)
	}
}

func (fr *frames) placeTable(m *merger, f *function, group uint32) (object.SymbolID, uint64) {
	key := sectionKey{".gcc_except_table", group}
	if m.options.FunctionSections || group != 0 {
		key.name += "." + m.module.Globals[f.id].Name
	}
	id := m.section(key, elf.SHT_PROGBITS, elf.SHF_ALLOC)
	offset := m.Section(id).Append(f.table, 4)
	for i, typeInfo := range f.types {
		if typeInfo != ir.NoGlobal {
			at := offset + uint64(f.typesEnd-(i+1)*unwind.TypeEntrySize)
			m.Relocate(id, object.Reloc{Offset: at, Type: m.Machine.Relative[2], Symbol: fr.pointerTo(m, typeInfo)})
		}
	}
	return m.Section(id).Symbol, offset
}

// pointerTo is a variable that holds a global's address, so that read-only tables need no
// relocation at load time. As with other compilers, all objects share one for a global name.
func (fr *frames) pointerTo(m *merger, id ir.GlobalID) object.SymbolID {
	if pointer, known := fr.pointers[id]; known {
		return pointer
	}
	g, word := &m.module.Globals[id], m.module.Layout.Word.Bytes()
	name := "DW.ref." + g.Name
	symbol := object.Symbol{Name: name, Size: uint64(word), Type: uint8(elf.STT_OBJECT)}
	section := object.Section{Name: ".data.rel.ro." + name, Type: elf.SHT_PROGBITS, Flags: writableFlags}
	pointer := m.AddSymbol(symbol)
	if !g.Linkage.IsLocal() {
		symbol.Binding, symbol.Visibility = uint8(elf.STB_WEAK), uint8(elf.STV_HIDDEN)
		m.Groups = append(m.Groups, object.Group{Signature: pointer})
		section.Group = uint32(len(m.Groups))
	}
	symbol.Section = m.AddSection(section)
	m.Section(symbol.Section).Append(make([]byte, word), uint64(word))
	m.Relocate(symbol.Section, object.Reloc{Type: m.Machine.Absolute[bits.TrailingZeros(uint(word))], Symbol: object.SymbolID(id)})
	m.Symbols[pointer], fr.pointers[id] = symbol, pointer
	return pointer
}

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

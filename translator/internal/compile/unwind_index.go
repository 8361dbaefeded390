// This file writes ARM's unwind tables, which exceptions use. Each section of code has an index, .ARM.exidx, with two
// words for each function: the distance to it, and then its instructions for the unwinder if they fit. Otherwise the
// second is the distance to an entry of .ARM.extab, which any exception table follows.

package compile

import (
	"debug/elf"
	"encoding/binary"

	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/unwind"
)

const unwindIndexType = 0x70000001

func prel31(offset uint64, symbol object.SymbolID, addend uint64) object.Reloc {
	return object.Reloc{Offset: offset, Type: uint32(elf.R_ARM_PREL31), Symbol: symbol, Addend: int64(addend)}
}

// addIndexEntry describes a function that is at an offset in a section.
func (fr *frames) addIndexEntry(m *merger, f *function, section object.SectionID, offset uint64) {
	code := *m.Section(section)
	key := sectionKey{name: ".ARM.exidx" + code.Name, group: code.Group, linkedTo: section}
	index := m.section(key, unwindIndexType, elf.SHF_ALLOC|elf.SHF_LINK_ORDER)
	entry := make([]byte, 8)
	at := m.Section(index).Append(entry, 4)
	m.Relocate(index, prel31(at, code.Symbol, offset))
	if word, fits := unwind.InlineEntry(f.unwinding); fits && f.table == nil {
		binary.LittleEndian.PutUint32(entry[4:], word)
		return
	}
	key = sectionKey{name: ".ARM.extab", group: code.Group}
	if m.options.FunctionSections || code.Group != 0 {
		key.name += code.Name
	}
	tables := m.section(key, elf.SHT_PROGBITS, elf.SHF_ALLOC)
	start := m.Section(tables).Append(unwind.TableEntry(f.unwinding, f.table != nil), 4)
	m.Relocate(index, prel31(at+4, m.Section(tables).Symbol, start))
	if f.table != nil {
		m.Relocate(tables, prel31(start, object.SymbolID(m.module.Globals[f.id].Personality), 0))
		fr.appendTable(m, f, tables)
	}
}

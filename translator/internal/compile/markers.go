// This file adds what some machines' ABIs want an object to say about its code.

package compile

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

// dataMarker is the mapping symbol for data within code.
const dataMarker = "$d"

// thumbMarker is that for ARM's other instruction set, which only asm may have.
const thumbMarker = "$t"

// isMarker reports whether a local symbol is a mapping symbol, whose name may go on after a dot.
func (m *merger) isMarker(name string) bool {
	name, _, _ = strings.Cut(name, ".")
	return m.Machine.CodeMarker != "" && (name == m.Machine.CodeMarker || name == dataMarker || name == thumbMarker)
}

// sectionsLeavingThumb finds the assembler's sections that have Thumb code, and whose last mapping symbol is ARM's.
func (im *importer) sectionsLeavingThumb(symbols []elf.Symbol) map[elf.SectionIndex]bool {
	hasThumb, leaves := map[elf.SectionIndex]bool{}, map[elf.SectionIndex]bool{}
	byAddress := func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) }
	markers := slices.DeleteFunc(slices.Clone(symbols), func(s elf.Symbol) bool {
		isInSection := int(s.Section) < len(im.elf.Sections) && s.Value < im.elf.Sections[s.Section].Size
		return !im.isMarker(s.Name) || !isInSection
	})
	slices.SortStableFunc(markers, byAddress)
	for _, s := range markers {
		hasThumb[s.Section] = hasThumb[s.Section] || strings.HasPrefix(s.Name, thumbMarker)
		leaves[s.Section] = hasThumb[s.Section] && strings.HasPrefix(s.Name, im.Machine.CodeMarker)
	}
	return leaves
}

// markCode adds the mapping symbols of a function, which tell disassemblers and linkers its instructions from the
// constants after them. From text, the assembler makes them itself.
func (m *merger) markCode(f *function, section object.SectionID, offset uint64) {
	if m.Machine.CodeMarker == "" || m.options.Text {
		return
	}
	m.AddSymbol(object.Symbol{Name: m.Machine.CodeMarker, Section: section, Value: offset})
	if len(f.bytes) > int(f.size) {
		m.AddSymbol(object.Symbol{Name: dataMarker, Section: section, Value: offset + uint64(f.size)})
	}
}

// addABISections adds those that an assembler would.
func (m *merger) addABISections() {
	for _, s := range m.Machine.ABISections {
		if s.Contents != nil && !m.options.Text {
			id := m.AddSection(object.Section{Name: s.Name, Type: s.Type, Flags: s.Flags, EntrySize: s.EntrySize})
			m.Section(id).Append(s.Contents, s.Align)
		}
	}
}

func (m *merger) isABISection(name string) bool {
	return slices.ContainsFunc(m.Machine.ABISections, func(s object.ABISection) bool { return s.Name == name })
}

// noteProperties adds the GNU property for the protections that all of the module's code has.
func (m *merger) noteProperties() {
	const name = ".note.gnu.property"
	if m.Machine.Properties == nil || strings.Contains(m.module.Asm, name) {
		return
	}
	common := ^ir.FuncAttrs(0)
	for i := range m.functions {
		common &= m.module.Globals[m.functions[i].id].FuncAttrs
	}
	if len(m.functions) == 0 {
		common = m.module.Protection
	}
	if common&ir.ShadowStack != 0 && !m.keepsShadowStack() {
		common &^= ir.ShadowStack
	}
	kind, value := m.Machine.Properties(common)
	if value == 0 {
		return
	}
	const gnu, propertyNote = 'G' | 'N'<<8 | 'U'<<16, 5
	var note []byte
	// The sizes of the note's name and contents, its type and name, and one property of four bytes, padded.
	align := m.module.Layout.Word.Bytes()
	size := ir.AlignUp(12, align)
	for _, word := range [...]uint32{4, uint32(size), propertyNote, gnu, kind, 4, value, 0} {
		note = binary.LittleEndian.AppendUint32(note, word)
	}
	m.Section(m.section(sectionKey{name: name}, elf.SHT_NOTE, elf.SHF_ALLOC)).Append(note[:16+size], uint64(align))
}

package compile

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/data"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

// A placedFixup waits until every symbol has its place.
type placedFixup struct {
	data.Fixup
	section object.SectionID
	owner   ir.GlobalID
}

// maxVariableSize keeps sums of sizes from overflowing.
const maxVariableSize = 1 << 46

func (m *merger) placeVariable(id ir.GlobalID) {
	g := &m.module.Globals[id]
	switch {
	case g.Name == "llvm.global_ctors":
		m.placeStructors(id, ".init_array", elf.SHT_INIT_ARRAY)
		return
	case g.Name == "llvm.global_dtors":
		m.placeStructors(id, ".fini_array", elf.SHT_FINI_ARRAY)
		return
	case isSpecial(g):
		return
	}
	image := m.flattener.Flatten(&m.constants, m.initializer(id))
	size, align := m.module.SizeOf(g.Type), g.Align
	if bits := m.module.Layout.Word.Bits(); size > ir.LowBits(bits) || align > ir.LowBits(bits) {
		ir.FailUnsupported("a variable whose size or alignment does not fit in %d bits", bits)
	}
	if size > maxVariableSize {
		ir.FailUnsupported("a variable of more than %d TiB", maxVariableSize>>40)
	}
	if align == 0 {
		// Code from llc may count on the alignment that it would have chosen.
		align = m.module.AlignOf(g.Type)
		if size > 16 && g.Section == "" {
			align = max(align, 16)
		} else if size >= 8 && g.Section == "" {
			align = max(align, 8) // as it prefers for a double, even where the ABI asks less
		}
	}
	if g.Linkage == ir.Common && g.TLS == ir.NotThreadLocal {
		m.define(id, elf.STT_OBJECT, object.Common, align, max(size, 1))
		return
	}
	name, kind, flags := usualSection(g, &image)
	var sectionID object.SectionID
	if chosen := chosenSection(g.Sections, name); chosen != "" {
		sectionID = m.section(sectionKey{chosen, m.groupOf(g)}, kind, flags|m.retention(id))
	} else {
		sectionID = m.sectionFor(id, name, kind, flags, m.options.DataSections)
	}
	section, room := m.Section(sectionID), size
	if g.Section == "" {
		room = max(size, 1) // so that no two have one address
	}
	offset := section.Reserve(room, align)
	if section.Type == elf.SHT_NOBITS && len(image.Pieces) > 0 {
		ir.FailUnsupported("a value other than zero in the section %s", section.Name)
	}
	m.define(id, elf.STT_OBJECT, sectionID, offset, size)
	m.placeImage(id, image, sectionID, offset)
}

func (m *merger) placeImage(owner ir.GlobalID, image data.Image, id object.SectionID, offset uint64) {
	section := m.Section(id)
	for _, piece := range image.Pieces {
		piece.Offset += offset
		section.Pieces = append(section.Pieces, piece)
	}
	for _, fixup := range image.Fixups {
		fixup.Offset += offset
		m.fixups = append(m.fixups, placedFixup{fixup, id, owner})
	}
}

func usualSection(g *ir.Global, image *data.Image) (string, elf.SectionType, elf.SectionFlag) {
	isZero := len(image.Pieces) == 0
	needsLoader := slices.ContainsFunc(image.Fixups, func(f data.Fixup) bool { return !f.Minus.IsSet })
	switch {
	case g.TLS != ir.NotThreadLocal && isZero:
		return ".tbss", elf.SHT_NOBITS, writableFlags | elf.SHF_TLS
	case g.TLS != ir.NotThreadLocal:
		return ".tdata", elf.SHT_PROGBITS, writableFlags | elf.SHF_TLS
	case g.Constant && needsLoader:
		return ".data.rel.ro", elf.SHT_PROGBITS, writableFlags
	case g.Constant:
		return ".rodata", elf.SHT_PROGBITS, elf.SHF_ALLOC
	case isZero:
		return ".bss", elf.SHT_NOBITS, writableFlags
	}
	return ".data", elf.SHT_PROGBITS, writableFlags
}

// chosenSection is the section that a pragma puts in place of a usual one, or "".
func chosenSection(chosen *ir.SectionsByKind, usual string) string {
	if chosen == nil {
		return ""
	}
	return map[string]string{".bss": chosen.Zeros, ".data": chosen.Data, ".rodata": chosen.ReadOnly, ".data.rel.ro": chosen.Relocated}[usual]
}

// members is those of an aggregate in an initializer; none if it is all zeros.
func (m *merger) members(v ir.Value) []ir.Value {
	if in := &m.constants.Insts[v]; in.Op == ir.Members {
		return m.constants.List(in)
	}
	return nil
}

// noteRetained keeps what llvm.used lists from the linker's garbage collection.
func (m *merger) noteRetained(id ir.GlobalID) {
	if m.module.Globals[id].Name != "llvm.used" {
		return
	}
	for _, v := range m.members(m.initializer(id)) {
		if in := &m.constants.Insts[v]; in.Op == ir.Address {
			m.retained[in.Global()] = true
		}
	}
}

// placeStructors lists constructors or destructors. Each entry is a priority, a function, and
// perhaps the variable that it is kept or dropped with.
func (m *merger) placeStructors(id ir.GlobalID, name string, kind elf.SectionType) {
	const defaultPriority = 65535
	f := &m.constants
	for _, entry := range m.members(m.initializer(id)) {
		fields := m.members(entry)
		if len(fields) < 2 || f.Insts[fields[1]].Op == ir.Const {
			continue
		}
		key := sectionKey{name: name}
		if priority := m.flattener.Evaluate(f, fields[0]).Addend; priority < defaultPriority {
			key.name = fmt.Sprintf("%s.%05d", name, priority)
		}
		if last := &f.Insts[fields[len(fields)-1]]; len(fields) == 3 && last.Op == ir.Address {
			variable := &m.module.Globals[last.Global()]
			if !variable.Defined {
				continue
			}
			key.group = m.groupOf(variable)
		}
		section, word := m.section(key, kind, writableFlags), uint64(m.module.Layout.Word.Bytes())
		if f.TypeOf(fields[1]) != m.module.Layout.Word {
			ir.FailMalformed("a constructor is not a function")
		}
		m.placeImage(id, m.flattener.Flatten(f, fields[1]), section, m.Section(section).Reserve(word, word))
	}
}

// locate gives a symbol, and the distance from it to a place.
func (m *merger) locate(p data.Place) (object.SymbolID, int64) {
	if !p.IsBlock {
		if g := &m.module.Globals[p.Global]; isSpecial(g) {
			ir.FailMalformed("the address of %s is taken", g.Name)
		}
		return object.SymbolID(p.Global), 0
	}
	f, symbol := m.functionOf[p.Global], &m.Symbols[p.Global]
	switch {
	case f != nil && m.isSkipped(f):
		// Only the function that is missing could jump there.
		return object.SymbolID(p.Global), 0
	case f == nil || int(p.Block) >= len(f.blockOffsets) || f.blockOffsets[p.Block] == target.NoOffset:
		ir.FailMalformed("a blockaddress names a block that does not exist")
	}
	// Not by the function's own symbol, which another definition could take over.
	return m.Section(symbol.Section).Symbol, int64(symbol.Value) + int64(f.blockOffsets[p.Block])
}

// resolve fills in a field, or makes its relocation.
func (m *merger) resolve(fixup *placedFixup) {
	size := len(fixup.Field)
	if !fixup.Plus.IsSet || !ir.IsPow2(size) {
		ir.FailUnsupported("an initializer that no relocation can express")
	}
	symbol, addend := m.locate(fixup.Plus)
	r := object.Reloc{Offset: fixup.Offset, Symbol: symbol, Addend: addend + fixup.Addend}
	kinds := &m.Machine.Absolute
	if fixup.Minus.IsSet {
		baseID, distance := m.locate(fixup.Minus)
		plus, base := &m.Symbols[symbol], &m.Symbols[baseID]
		from := int64(base.Value) + distance
		switch {
		case symbol == baseID, plus.Section == base.Section && base.IsInSection() && plus.Binding == uint8(elf.STB_LOCAL):
			copy(fixup.Field, binary.LittleEndian.AppendUint64(nil, uint64(int64(plus.Value)+r.Addend-from)))
			return
		case base.Section != fixup.section:
			ir.FailUnsupported("the difference of two addresses in other sections")
		}
		kinds, r.Addend = &m.Machine.Relative, r.Addend+int64(fixup.Offset)-from
	}
	r.Type = kinds[bits.TrailingZeros(uint(size))]
	if r.Type == 0 {
		ir.FailUnsupported("an address in a field of %d bytes, for which %s has no relocation", size, m.target.Name)
	}
	if g := &m.module.Globals[fixup.Plus.Global]; fixup.Minus.IsSet && size == 4 && g.IsCode && !fixup.Plus.IsBlock && !g.Linkage.IsLocal() {
		r.Type = m.Machine.Call
	}
	m.Relocate(fixup.section, r)
}

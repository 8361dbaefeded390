package compile

import (
	"debug/elf"
	"fmt"
	"slices"

	"example.com/sz/translator/internal/data"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

// maxVariableSize keeps sums of sizes from overflowing.
const maxVariableSize = 1 << 46

// placeVariables leaves for last those whose sections are linked to another global's, which must be known by then.
func (m *merger) placeVariables() error {
	associated := m.module.Associated
	if len(associated) == 0 {
		return m.eachGlobal(ir.Variable, m.placeVariable)
	}
	place := func(isLast bool) error {
		return m.eachGlobal(ir.Variable, func(id ir.GlobalID) {
			if _, isAssociated := associated[id]; isAssociated == isLast {
				m.placeVariable(id)
			}
		})
	}
	if err := place(false); err != nil {
		return err
	}
	return place(true)
}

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
	value := m.initializer(id)
	image := m.flattener.Flatten(&m.constants, value)
	size, align := m.sizeAndAlignment(g)
	if g.Linkage == ir.Common && g.TLS == ir.NotThreadLocal {
		m.define(id, elf.STT_OBJECT, object.Common, align, max(size, 1))
		return
	}
	name, kind, flags := defaultSection(g, &image)
	var sectionID object.SectionID
	if chosen := pragmaSection(g.Sections, name); chosen != "" {
		group := m.groupOf(g)
		sectionID = m.section(sectionKey{name: chosen, group: group}, kind, flags|m.retainFlag(id))
	} else {
		if g.Distance == ir.Far && g.Section == "" {
			name, flags = m.farSection(name, flags)
		}
		sectionID = m.sectionFor(id, name, kind, flags, m.options.DataSections)
	}
	section := m.Section(sectionID)
	room := size
	if g.Section == "" {
		room = max(size, 1) // so that no two variables share an address
	}
	offset := section.Reserve(room, align)
	if section.Type == elf.SHT_NOBITS && len(image.Pieces) > 0 {
		ir.FailUnsupported("a value other than zero in the section %s", section.Name)
	}
	m.define(id, elf.STT_OBJECT, sectionID, offset, size)
	m.placeImage(id, image, sectionID, offset)
}

func (m *merger) sizeAndAlignment(g *ir.Global) (size, align uint64) {
	size = m.module.SizeOf(g.Type)
	if bits := m.module.Layout.Word.Bits(); size > ir.LowBits(bits) || g.Align > ir.LowBits(bits) {
		ir.FailUnsupported("a variable whose size or alignment does not fit in %d bits", bits)
	}
	if size > maxVariableSize {
		ir.FailUnsupported("a variable of more than %d TiB", maxVariableSize>>40)
	}
	if g.Align != 0 {
		return size, g.Align
	}
	// Code from llc may rely on the alignment that llc would have chosen.
	align = m.module.AlignOf(g.Type)
	if size > 16 && g.Section == "" {
		align = max(align, 16)
	} else if size >= 8 && g.Section == "" {
		align = max(align, 8) // as it prefers for a double, even where the ABI asks less
	}
	return size, align
}

// placeImage puts an image at an offset in a section, and queues its fixups.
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

// defaultSection is the name, type and flags of the section for a variable that names none.
func defaultSection(g *ir.Global, image *data.Image) (string, elf.SectionType, elf.SectionFlag) {
	isZero := len(image.Pieces) == 0
	needsDynamicRelocs := slices.ContainsFunc(image.Fixups, func(f data.Fixup) bool { return !f.Minus.IsSet })
	switch {
	case g.TLS != ir.NotThreadLocal && isZero:
		return ".tbss", elf.SHT_NOBITS, writableFlags | elf.SHF_TLS
	case g.TLS != ir.NotThreadLocal:
		return ".tdata", elf.SHT_PROGBITS, writableFlags | elf.SHF_TLS
	case g.Constant && needsDynamicRelocs:
		return ".data.rel.ro", elf.SHT_PROGBITS, writableFlags
	case g.Constant:
		return ".rodata", elf.SHT_PROGBITS, elf.SHF_ALLOC
	case isZero:
		return ".bss", elf.SHT_NOBITS, writableFlags
	}
	return ".data", elf.SHT_PROGBITS, writableFlags
}

// pragmaSection is the section that "#pragma clang section" puts in place of a default one, or "".
func pragmaSection(pragma *ir.SectionsByKind, defaultName string) string {
	if pragma == nil {
		return ""
	}
	switch defaultName {
	case ".bss":
		return pragma.Zeros
	case ".data":
		return pragma.Data
	case ".rodata":
		return pragma.ReadOnly
	case ".data.rel.ro":
		return pragma.Relocated
	}
	return ""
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
	list := m.initializer(id)
	for _, v := range m.members(list) {
		if in := &m.constants.Insts[v]; in.Op == ir.Address {
			m.retained[in.Global()] = true
		}
	}
}

// placeStructors fills the array of constructors or of destructors. Each entry is a priority, a
// function, and perhaps a variable, whose comdat the entry joins.
func (m *merger) placeStructors(id ir.GlobalID, name string, kind elf.SectionType) {
	const defaultPriority = 65535
	f := &m.constants
	list := m.initializer(id)
	for _, entry := range m.members(list) {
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
		section := m.section(key, kind, writableFlags)
		if f.TypeOf(fields[1]) != m.module.Layout.Word {
			ir.FailMalformed("a constructor is not a function")
		}
		image := m.flattener.Flatten(f, fields[1])
		word := uint64(m.module.Layout.Word.Bytes())
		offset := m.Section(section).Reserve(word, word)
		m.placeImage(id, image, section, offset)
	}
}

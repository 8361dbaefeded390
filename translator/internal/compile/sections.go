package compile

import (
	"debug/elf"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

const (
	codeFlags     = elf.SHF_ALLOC | elf.SHF_EXECINSTR
	writableFlags = elf.SHF_ALLOC | elf.SHF_WRITE
)

type sectionKey struct {
	name     string
	group    uint32
	linkedTo object.SectionID
}

// section finds or adds a section that definitions share. It gets the flags of all of them.
func (m *merger) section(key sectionKey, kind elf.SectionType, flags elf.SectionFlag) object.SectionID {
	id, known := m.shared[key]
	if !known {
		id = m.AddSection(object.Section{Name: key.name, Type: kind, Group: key.group, LinkedTo: key.linkedTo})
		m.shared[key] = id
	}
	section := m.Section(id)
	section.Flags |= flags
	if section.Type == elf.SHT_NOBITS {
		section.Type = kind
	}
	return id
}

// sectionFor is where a definition goes: the section that it names, one of its own, or the default.
func (m *merger) sectionFor(
	id ir.GlobalID, defaultName string, kind elf.SectionType, flags elf.SectionFlag, wantsOwn bool,
) object.SectionID {
	g := &m.module.Globals[id]
	group := m.groupOf(g)
	flags |= m.retainFlag(id)
	key := sectionKey{name: defaultName, group: group}
	if other, isAssociated := m.module.Associated[id]; isAssociated && m.Symbols[other].IsInSection() {
		key.linkedTo = m.Symbols[other].Section
		m.Symbols[m.Section(key.linkedTo).Symbol].Used = true
		flags |= elf.SHF_LINK_ORDER
	}
	switch {
	case g.Section != "":
		key.name = g.Section
		kind, flags = namedSection(g.Section, flags)
	case key.linkedTo != object.Undefined:
	case wantsOwn || group != 0 || flags&object.FlagRetain != 0:
		return m.AddSection(object.Section{Name: defaultName + "." + g.Name, Type: kind, Flags: flags, Group: group})
	}
	return m.section(key, kind, flags)
}

func (m *merger) retainFlag(id ir.GlobalID) elf.SectionFlag {
	if m.retained[id] {
		return object.FlagRetain
	}
	return 0
}

// specialSections is the type and flags that linkers expect of a name, alone or before a dot.
var specialSections = [...]struct {
	name  string
	kind  elf.SectionType
	flags elf.SectionFlag
}{
	{".text", elf.SHT_PROGBITS, codeFlags},
	{".data", elf.SHT_PROGBITS, writableFlags},
	{".bss", elf.SHT_NOBITS, writableFlags},
	{".tbss", elf.SHT_NOBITS, writableFlags | elf.SHF_TLS},
	{".tdata", elf.SHT_PROGBITS, writableFlags | elf.SHF_TLS},
	{".note", elf.SHT_NOTE, 0},
	{".init_array", elf.SHT_INIT_ARRAY, writableFlags},
	{".fini_array", elf.SHT_FINI_ARRAY, writableFlags},
	{".preinit_array", elf.SHT_PREINIT_ARRAY, writableFlags},
}

// namedSection is the type and flags of a section that a definition with these flags names.
func namedSection(name string, flags elf.SectionFlag) (elf.SectionType, elf.SectionFlag) {
	for _, known := range specialSections {
		if rest, ok := strings.CutPrefix(name, known.name); ok && (rest == "" || rest[0] == '.') {
			return known.kind, flags | known.flags
		}
	}
	return elf.SHT_PROGBITS, flags
}

// groupOf finds or adds the section group of a global's comdat. It is zero for a global without one.
func (m *merger) groupOf(g *ir.Global) uint32 {
	if g.Comdat == 0 {
		return 0
	}
	group := &m.groups[g.Comdat-1]
	if *group == 0 {
		m.Groups = append(m.Groups, object.Group{KeepAll: m.module.Comdats[g.Comdat-1].KeepAll})
		*group = uint32(len(m.Groups))
	}
	return *group
}

// setGroupSignatures names each group by the symbol that has its comdat's name, or by a new local one.
func (m *merger) setGroupSignatures() {
	if len(m.module.Comdats) == 0 {
		return
	}
	// member is any one section of each group.
	member := make([]object.SectionID, len(m.Groups)+1)
	for i := range m.Sections {
		member[m.Sections[i].Group] = object.SectionID(i + 1)
	}
	// holder is any one global of each comdat. It has the comdat's name, as a rule.
	holder := make([]object.SymbolID, len(m.groups)+1)
	for id := range m.module.Globals {
		holder[m.module.Globals[id].Comdat] = object.SymbolID(id)
	}
	for i, group := range m.groups {
		if group == 0 {
			continue
		}
		name, id := m.renamed(m.module.Comdats[i].Name), holder[i+1]
		if g := &m.module.Globals[id]; g.Name != name || g.Linkage == ir.Private {
			id = m.symbolNamed(name)
		}
		s := &m.Symbols[id]
		if s.Section == object.Undefined && !s.Used && int(id) >= len(m.module.Globals) {
			s.Section = member[group]
			s.Binding = uint8(elf.STB_LOCAL)
		}
		s.Used = true
		m.Groups[group-1].Signature = id
	}
}

package compile

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

// A position is a place in our object.
type position struct {
	section object.SectionID
	offset  uint64
}

// An importer moves what the assembler made into our object.
type importer struct {
	*merger
	*assembly
	// places gives where each of the assembler's sections went.
	places  []position
	symbols []elf.Symbol
	// imported gives our symbol and an offset from it for each of symbols.
	imported []object.Reloc
}

func (m *merger) addAssembly(a *assembly) {
	symbols, err := a.elf.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		ir.FailUnsupported("asm whose symbols cannot be read back: %v", err)
	}
	if len(a.elf.Sections) >= int(elf.SHN_LORESERVE) {
		ir.FailUnsupported("more than 30,000 statements of inline asm in a module")
	}
	im := importer{merger: m, assembly: a, places: make([]position, len(a.elf.Sections)), symbols: symbols}
	groups := im.importGroups()
	for i, section := range a.elf.Sections {
		im.places[i] = im.importSection(section, groups[uint32(i)])
	}
	for _, symbol := range symbols {
		im.imported = append(im.imported, im.importSymbol(symbol))
	}
	for _, section := range a.elf.Sections {
		switch section.Type {
		case elf.SHT_RELA, elf.SHT_REL:
			im.importRelocs(section)
		case elf.SHT_GROUP:
			if members := groupWords(section); len(members) > 1 && im.comdatOf(section) == nil {
				signature := im.imported[section.Info-1].Symbol
				m.Groups[groups[members[1]]-1].Signature, m.Symbols[signature].Used = signature, true
			}
		}
	}
	im.applyVersions()
}

// applyVersions makes the module's uses of what it does not define ask for a version.
func (im *importer) applyVersions() {
	for _, name := range slices.Sorted(maps.Keys(im.versioned)) {
		if id, isDefined := im.definitionNamed(name); !isDefined && im.Symbols[id].Used {
			im.Versions = append(im.Versions, object.Version{Symbol: id, Name: im.versioned[name]})
		}
	}
}

// comdatOf gives a member of the comdat that one of the assembler's groups stands for, or nil.
func (im *importer) comdatOf(group *elf.Section) *ir.Global {
	for _, member := range groupWords(group)[1:] {
		if owner, isSnippet := im.owners[im.elf.Sections[member].Name]; isSnippet {
			return &im.module.Globals[owner.function.id]
		}
	}
	return nil
}

func groupWords(section *elf.Section) []uint32 {
	words := make([]uint32, section.Size/4)
	if _, err := binary.Decode(contentsOf(section), binary.LittleEndian, words); err != nil {
		ir.FailUnsupported("asm whose groups cannot be read back: %v", err)
	}
	return words
}

// importGroups gives our group for each of the assembler's sections that is in one.
func (im *importer) importGroups() map[uint32]uint32 {
	groups := map[uint32]uint32{}
	for _, section := range im.elf.Sections {
		if section.Type != elf.SHT_GROUP || section.Size < 8 {
			continue
		}
		words := groupWords(section)
		var group uint32
		if g := im.comdatOf(section); g != nil {
			group = im.groupOf(g)
		} else {
			im.Groups = append(im.Groups, object.Group{KeepAll: words[0] == 0})
			group = uint32(len(im.Groups))
		}
		for _, member := range words[1:] {
			groups[member] = group
		}
	}
	return groups
}

func (im *importer) importSection(s *elf.Section, group uint32) position {
	if owner, isSnippet := im.owners[s.Name]; isSnippet {
		function := &im.Symbols[owner.function.id]
		return position{function.Section, function.Value + uint64(owner.function.asm.offsets[owner.index])}
	}
	if id, isStandIn := im.standIns[s.Name]; isStandIn {
		return position{im.Symbols[id].Section, im.Symbols[id].Value}
	}
	switch s.Type {
	case elf.SHT_NULL, elf.SHT_SYMTAB, elf.SHT_STRTAB, elf.SHT_RELA, elf.SHT_REL, elf.SHT_GROUP:
		return position{}
	}
	if s.Flags&elf.SHF_LINK_ORDER != 0 {
		ir.FailUnsupported("asm that puts %s in the order of another section", s.Name)
	}
	fresh := object.Section{Name: s.Name, Type: s.Type, Flags: s.Flags &^ elf.SHF_GROUP, EntrySize: s.Entsize, Group: group}
	var id object.SectionID
	if s.Name == ".eh_frame" || s.Name == ".note.GNU-stack" {
		id = im.section(sectionKey{name: s.Name}, fresh.Type, fresh.Flags)
	} else {
		id = im.AddSection(fresh)
	}
	if s.Type == elf.SHT_NOBITS {
		return position{id, im.Section(id).Reserve(s.Size, max(s.Addralign, 1))}
	}
	return position{id, im.Section(id).Append(contentsOf(s), max(s.Addralign, 1))}
}

// importSymbol gives what a relocation against the assembler's symbol is against in our object.
func (im *importer) importSymbol(s elf.Symbol) object.Reloc {
	kind, binding := elf.ST_TYPE(s.Info), elf.ST_BIND(s.Info)
	ours := object.Symbol{Name: s.Name, Value: s.Value, Size: s.Size, Binding: uint8(binding), Type: uint8(kind), Visibility: uint8(elf.ST_VISIBILITY(s.Other))}
	switch s.Section {
	case elf.SHN_UNDEF:
		return im.reference(ours)
	case elf.SHN_ABS:
		ours.Section = object.Absolute
	case elf.SHN_COMMON:
		ours.Section = object.Common
	default:
		if strings.HasPrefix(s.Name, standInGroup) {
			return object.Reloc{}
		}
		place := im.places[s.Section]
		if id, isStandIn := im.standIns[im.elf.Sections[s.Section].Name]; isStandIn {
			global := &im.Symbols[id]
			if kind == elf.STT_SECTION || s.Name == im.sourceName(id) {
				applyDirectives(global, ours)
				return object.Reloc{Symbol: object.SymbolID(id)}
			}
			// It is an alias, or a version.
			if !global.IsInSection() {
				ir.FailUnsupported("asm that gives another name to %s, which is in no section", global.Name)
			}
			if kind == elf.STT_NOTYPE {
				ours.Type = global.Type
			}
			ours.Size = cmp.Or(ours.Size, global.Size)
		}
		ours.Section, ours.Value = place.section, place.offset+s.Value
		if kind == elf.STT_SECTION {
			return object.Reloc{Symbol: im.Section(place.section).Symbol, Addend: int64(place.offset)}
		}
	}
	if kind == elf.STT_FILE {
		return object.Reloc{}
	}
	// The module's code may have declared it.
	id := im.symbolNamed(s.Name)
	if im.Symbols[id].Section != object.Undefined {
		ir.FailUnsupported("asm that defines %s, as the module does too", s.Name)
	}
	ours.Used, ours.Visibility = im.Symbols[id].Used, max(ours.Visibility, im.Symbols[id].Visibility)
	im.Symbols[id] = ours
	return object.Reloc{Symbol: id}
}

// reference resolves a name that the asm uses but does not define.
func (im *importer) reference(s object.Symbol) object.Reloc {
	if number, ok := strings.CutPrefix(s.Name, target.GlobalPlaceholder); ok {
		if id, err := strconv.ParseUint(number, 10, 32); err == nil && id < uint64(len(im.module.Globals)) {
			return object.Reloc{Symbol: object.SymbolID(id)}
		}
	}
	if numbers, ok := strings.CutPrefix(s.Name, target.LabelPlaceholder); ok {
		labelText, functionText, _ := strings.Cut(numbers, "_")
		label, _ := strconv.ParseUint(labelText, 10, 32)
		id, _ := strconv.ParseUint(functionText, 10, 32)
		if id < uint64(len(im.functionOf)) && im.functionOf[id] != nil && im.functionOf[id].asm != nil && label < uint64(len(im.functionOf[id].asm.labels)) {
			function := &im.Symbols[id]
			return object.Reloc{Symbol: im.Section(function.Section).Symbol, Addend: int64(function.Value) + int64(im.functionOf[id].asm.labels[label])}
		}
	}
	id, isDefined := im.definitionNamed(im.options.Prefix + s.Name)
	if !isDefined {
		id = im.symbolNamed(s.Name)
	}
	if s.Binding == uint8(elf.STB_GLOBAL) {
		s.Binding = uint8(elf.STB_LOCAL) // any undefined symbol is global, so that says nothing
	}
	applyDirectives(&im.Symbols[id], s)
	return object.Reloc{Symbol: id}
}

// applyDirectives makes what .weak, .hidden and their like said hold for the module's own symbol.
func applyDirectives(ours *object.Symbol, said object.Symbol) {
	ours.Visibility, ours.Binding = max(ours.Visibility, said.Visibility), max(ours.Binding, said.Binding)
	if said.Type == uint8(elf.STT_TLS) || said.Type == uint8(elf.STT_GNU_IFUNC) {
		ours.Type = said.Type
	}
}

func (m *merger) definitionNamed(name string) (object.SymbolID, bool) {
	id := m.symbolNamed(name)
	return id, m.Symbols[id].Section != object.Undefined
}

func (im *importer) importRelocs(table *elf.Section) {
	place := im.places[table.Info]
	for _, r := range im.Machine.ReadRelocs(table.Type, contentsOf(table), contentsOf(im.elf.Sections[table.Info])) {
		if r.Symbol == 0 {
			ir.FailUnsupported("asm with a relocation that names no symbol")
		}
		ours := im.imported[r.Symbol-1]
		ours.Offset, ours.Type, ours.Addend = place.offset+r.Offset, r.Type, ours.Addend+r.Addend
		im.Relocate(place.section, ours)
	}
}

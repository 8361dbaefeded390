// This file moves the external assembler's output into the object. asm.go has the method.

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

// An address is one of our symbols, plus an addend.
type address struct {
	symbol object.SymbolID
	addend int64
}

// An importer moves what the assembler made into our object.
type importer struct {
	*merger
	*assembly
	// places is where each of the assembler's sections went.
	places []position
	// addresses is what each of its symbols became, from symbol 1 on.
	addresses []address
	// leavesThumb holds the sections that have Thumb code, and end in ARM code.
	leavesThumb map[elf.SectionIndex]bool
}

func (m *merger) importAssembly(a *assembly) {
	symbols, err := a.elf.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		ir.FailUnsupported("asm whose symbols cannot be read back: %v", err)
	}
	if len(a.elf.Sections) >= int(elf.SHN_LORESERVE) {
		ir.FailUnsupported("more than 30,000 statements of inline asm in a module")
	}
	im := importer{merger: m, assembly: a, places: make([]position, len(a.elf.Sections))}
	im.leavesThumb = im.sectionsLeavingThumb(symbols)
	groups := im.importGroups()
	for i, section := range a.elf.Sections {
		im.places[i] = im.importSection(section, groups[uint32(i)])
	}
	for _, symbol := range symbols {
		imported := im.importSymbol(symbol)
		im.addresses = append(im.addresses, imported)
	}
	for _, section := range a.elf.Sections {
		switch section.Type {
		case elf.SHT_RELA, elf.SHT_REL:
			im.importRelocs(section, symbols)
		case elf.SHT_GROUP:
			if members := groupWords(section); len(members) > 1 && im.comdatOf(section) == nil {
				signature := im.addresses[section.Info-1].symbol
				m.Groups[groups[members[1]]-1].Signature = signature
				m.Symbols[signature].Used = true
			}
		}
	}
	im.applyVersions()
}

// applyVersions gives the undefined symbols that the module uses the versions that .symver asks for.
func (im *importer) applyVersions() {
	for _, name := range slices.Sorted(maps.Keys(im.versioned)) {
		if id, isDefined := im.definitionNamed(name); !isDefined && im.Symbols[id].Used {
			im.Versions = append(im.Versions, object.Version{Symbol: id, Name: im.versioned[name]})
		}
	}
}

// comdatOf returns a member of the comdat that one of the assembler's groups stands for, or nil.
func (im *importer) comdatOf(group *elf.Section) *ir.Global {
	for _, member := range groupWords(group)[1:] {
		if owner, isSnippet := im.owners[im.elf.Sections[member].Name]; isSnippet {
			return &im.module.Globals[owner.function.id]
		}
	}
	return nil
}

// groupWords is the contents of a group section: its flags, and then the indices of its members.
func groupWords(section *elf.Section) []uint32 {
	words := make([]uint32, section.Size/4)
	if _, err := binary.Decode(contentsOf(section), binary.LittleEndian, words); err != nil {
		ir.FailUnsupported("asm whose groups cannot be read back: %v", err)
	}
	return words
}

// importGroups returns our group for each of the assembler's sections that is in one.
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

// importSection returns where a section's contents are in our object, and adds them if they are new.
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
	if im.isABISection(s.Name) {
		return position{}
	}
	if s.Flags&elf.SHF_LINK_ORDER != 0 {
		ir.FailUnsupported("asm that puts %s in the order of another section", s.Name)
	}
	flags := s.Flags &^ elf.SHF_GROUP
	var id object.SectionID
	if s.Name == ".eh_frame" || s.Name == ".note.GNU-stack" {
		id = im.section(sectionKey{name: s.Name}, s.Type, flags)
	} else {
		added := object.Section{Name: s.Name, Type: s.Type, Flags: flags, EntrySize: s.Entsize, Group: group}
		id = im.AddSection(added)
	}
	align := max(s.Addralign, 1)
	var offset uint64
	switch {
	case s.Type == elf.SHT_NOBITS:
		offset = im.Section(id).Reserve(s.Size, align)
	case im.options.Sandbox && flags&elf.SHF_EXECINSTR != 0:
		offset = im.appendBundles(id, s)
	default:
		offset = im.Section(id).Append(contentsOf(s), align)
	}
	return position{id, offset}
}

// importSymbol returns the address that one of the assembler's symbols has in our object, and defines the
// symbol there if it is new.
func (im *importer) importSymbol(s elf.Symbol) address {
	kind := elf.ST_TYPE(s.Info)
	ours := object.Symbol{
		Name:       s.Name,
		Value:      s.Value,
		Size:       s.Size,
		Binding:    uint8(elf.ST_BIND(s.Info)),
		Type:       uint8(kind),
		Visibility: uint8(elf.ST_VISIBILITY(s.Other)),
	}
	switch s.Section {
	case elf.SHN_UNDEF:
		return im.resolveUndefined(ours)
	case elf.SHN_ABS:
		ours.Section = object.Absolute
	case elf.SHN_COMMON:
		ours.Section = object.Common
	default:
		if strings.HasPrefix(s.Name, standInGroup) {
			return address{}
		}
		place := im.places[s.Section]
		if im.isABISection(im.elf.Sections[s.Section].Name) {
			return address{}
		}
		if im.isMarker(s.Name) {
			im.importMarker(s, place)
			return address{}
		}
		if id, isStandIn := im.standIns[im.elf.Sections[s.Section].Name]; isStandIn {
			global := &im.Symbols[id]
			if kind == elf.STT_SECTION || s.Name == im.sourceName(id) {
				im.checkBinding(id, ours)
				applyDirectives(global, ours)
				return address{symbol: object.SymbolID(id)}
			}
			inheritFromAliasee(&ours, global)
		}
		ours.Section = place.section
		ours.Value = place.offset + s.Value
		// On MIPS, llvm-mc keeps the labels that start with ".L".
		isKeptLabel := im.Machine.ELF == elf.EM_MIPS && strings.HasPrefix(s.Name, ".L")
		if isKeptLabel && ours.Binding == uint8(elf.STB_LOCAL) {
			return address{im.Section(place.section).Symbol, int64(ours.Value)}
		}
		if kind == elf.STT_SECTION {
			return address{im.Section(place.section).Symbol, int64(place.offset)}
		}
	}
	if kind == elf.STT_FILE {
		return address{}
	}
	// The module's code may have declared it.
	id := im.symbolNamed(s.Name)
	if im.Symbols[id].Section != object.Undefined {
		ir.FailUnsupported("asm that defines %s, as the module does too", s.Name)
	}
	ours.Used = im.Symbols[id].Used
	ours.Visibility = max(ours.Visibility, im.Symbols[id].Visibility)
	im.Symbols[id] = ours
	return address{symbol: id}
}

// importMarker keeps a mapping symbol, of which many have one name. A snippet's last would hold for the code after
// it too, so its symbols are kept only where they are needed and that one is right.
func (im *importer) importMarker(s elf.Symbol, place position) {
	section := im.elf.Sections[s.Section]
	_, isSnippet := im.owners[section.Name]
	if (!isSnippet || im.leavesThumb[s.Section]) && !im.options.Text && s.Value < section.Size {
		im.AddSymbol(object.Symbol{Name: s.Name, Section: place.section, Value: place.offset + s.Value})
	}
}

// inheritFromAliasee gives an alias or a version of a global the type and size that the asm left open.
func inheritFromAliasee(alias, global *object.Symbol) {
	if !global.IsInSection() {
		ir.FailUnsupported("asm that gives another name to %s, which is in no section", global.Name)
	}
	if alias.Type == uint8(elf.STT_NOTYPE) {
		alias.Type = global.Type
	}
	alias.Size = cmp.Or(alias.Size, global.Size)
}

// resolveUndefined resolves a name that the asm uses but does not define.
func (im *importer) resolveUndefined(s object.Symbol) address {
	if global, ok := im.globalPlaceholder(s.Name); ok {
		return global
	}
	if label, ok := im.labelPlaceholder(s.Name); ok {
		return label
	}
	id, isDefined := im.definitionNamed(im.options.Prefix + s.Name)
	if !isDefined {
		id = im.symbolNamed(s.Name)
	}
	if s.Binding == uint8(elf.STB_GLOBAL) {
		s.Binding = uint8(elf.STB_LOCAL) // any undefined symbol is global, so that says nothing
	}
	applyDirectives(&im.Symbols[id], s)
	return address{symbol: id}
}

// globalPlaceholder resolves a name that is target.GlobalPlaceholder and a global's id.
func (im *importer) globalPlaceholder(name string) (address, bool) {
	number, ok := strings.CutPrefix(name, target.GlobalPlaceholder)
	if !ok {
		return address{}, false
	}
	id, err := strconv.ParseUint(number, 10, 32)
	return address{symbol: object.SymbolID(id)}, err == nil && id < uint64(len(im.module.Globals))
}

// labelPlaceholder resolves a name that is target.LabelPlaceholder, a label, "_" and a function's id.
func (im *importer) labelPlaceholder(name string) (address, bool) {
	numbers, ok := strings.CutPrefix(name, target.LabelPlaceholder)
	if !ok {
		return address{}, false
	}
	labelText, functionText, _ := strings.Cut(numbers, "_")
	label, _ := strconv.ParseUint(labelText, 10, 32)
	id, _ := strconv.ParseUint(functionText, 10, 32)
	if id >= uint64(len(im.functionOf)) {
		return address{}, false
	}
	f := im.functionOf[id]
	if f == nil || f.asm == nil || label >= uint64(len(f.asm.labels)) {
		return address{}, false
	}
	symbol := &im.Symbols[id]
	return address{im.Section(symbol.Section).Symbol, int64(symbol.Value) + int64(f.asm.labels[label])}, true
}

// applyDirectives copies the effects of .weak, .hidden and their like to the module's own symbol.
func applyDirectives(ours *object.Symbol, theirs object.Symbol) {
	ours.Visibility = max(ours.Visibility, theirs.Visibility)
	ours.Binding = max(ours.Binding, theirs.Binding)
	if theirs.Type == uint8(elf.STT_TLS) || theirs.Type == uint8(elf.STT_GNU_IFUNC) {
		ours.Type = theirs.Type
	}
}

// definitionNamed is symbolNamed, and also reports whether the symbol is defined.
func (m *merger) definitionNamed(name string) (object.SymbolID, bool) {
	id := m.symbolNamed(name)
	return id, m.Symbols[id].Section != object.Undefined
}

func (im *importer) importRelocs(table *elf.Section, symbols []elf.Symbol) {
	place, section := im.places[table.Info], im.elf.Sections[table.Info]
	if im.isABISection(section.Name) {
		return
	}
	isLocal := func(symbol uint32) bool { return symbol > 0 && elf.ST_BIND(symbols[symbol-1].Info) == elf.STB_LOCAL }
	for _, r := range im.Machine.ReadRelocs(table.Type, contentsOf(table), contentsOf(section), isLocal) {
		if r.Symbol == 0 {
			ir.FailUnsupported("asm with a relocation that names no symbol")
		}
		to := im.addresses[r.Symbol-1]
		ours := object.Reloc{
			Offset: place.offset + r.Offset,
			Type:   r.Type,
			Symbol: to.symbol,
			Addend: to.addend + r.Addend,
		}
		owner, isSnippet := im.owners[section.Name]
		if isSnippet && r.Type == im.Machine.Branch && r.Type != 0 && to.symbol == im.Section(place.section).Symbol {
			im.resolveBranch(owner.function, ours)
			continue
		}
		im.Relocate(place.section, ours)
	}
}

// resolveBranch fills in the distance of a function's branch within its section, as that of an asm goto.
func (im *importer) resolveBranch(f *function, r object.Reloc) {
	field := im.Machine.Field(r.Type)
	instruction := f.bytes[r.Offset-im.Symbols[f.id].Value:][:field.Bytes]
	distance := r.Addend - int64(r.Offset)
	field.Immediate.Put(instruction, distance)
	if field.Immediate.Get(instruction) != distance {
		ir.FailUnsupported("a branch in the inline asm of %s that does not reach its label", im.sourceName(f.id))
	}
}

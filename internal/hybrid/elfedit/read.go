package elfedit

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/internal/support/elfformat"
)

// These hints to the linker hold symbol indexes, which writing changes. They are left out.
const (
	addrsigSection   elf.SectionType = 0x6fff4c03
	callGraphSection elf.SectionType = 0x6fff4c09
)

// omitted is the index in File.Sections of a null entry. It stands for all the sections that the
// form hides, such as string tables and relocations.
const omitted = 1

var (
	errSectionTable   = errors.New("the section headers lie outside the file")
	errNoSymbol       = errors.New("a relocation names no symbol")
	errOutsideSection = errors.New("a relocation lies outside its section")
)

// Read parses an object, if formatOf knows its machine. The result refers to data.
//
// It reads the tables in place. An object may have hundreds of thousands of sections, for which
// elf.NewFile would take more memory than all the rest of a search.
func Read(data []byte, formatOf func(elf.Machine) (elfformat.Format, bool)) (*File, error) {
	if !bytes.HasPrefix(data, []byte(elf.ELFMAG)) {
		return nil, errors.New("not an ELF object")
	}
	h, err := readHeader(data)
	if err != nil {
		return nil, fmt.Errorf("damaged ELF object: %w", err)
	}
	encoding := elf.Data(h.Ident[elf.EI_DATA])
	if kind := elf.Type(h.Type); kind != elf.ET_REL || encoding != elf.ELFDATA2LSB {
		return nil, fmt.Errorf("need a little-endian relocatable object, not %v %v", encoding, kind)
	}
	machine := elf.Machine(h.Machine)
	class := elf.Class(h.Ident[elf.EI_CLASS])
	format, ok := formatOf(machine)
	if !ok || format.Class != class {
		return nil, fmt.Errorf("the architecture %v (%v) is not supported", machine, class)
	}
	if machine == elf.EM_MIPS {
		if err := checkMIPSFlags(h.Flags); err != nil {
			return nil, err
		}
	}
	f := &File{Format: format, Machine: machine, OSABI: elf.OSABI(h.Ident[elf.EI_OSABI]), Flags: h.Flags}
	r := reader{File: f, data: data}
	if err := r.read(&h); err != nil {
		return nil, fmt.Errorf("damaged ELF object: %w", err)
	}
	if err := r.checkEditable(); err != nil {
		return nil, err
	}
	if machine == elf.EM_MIPS {
		f.readMIPSGOT()
	}
	return f, nil
}

// checkEditable looks for a section of an unknown kind that depends on what Bytes renumbers or rebuilds.
func (r *reader) checkEditable() error {
	for number, index := range r.index {
		s := r.header(number)
		if index > omitted && (r.index[s.Link] == omitted || s.Info != 0) {
			const message = "section %s, of type %#x, refers to the object's tables in a way that is not supported"
			return fmt.Errorf(message, r.Sections[index].Name, s.Type)
		}
	}
	return nil
}

// readHeader decodes the file header. Of a 32-bit one, it widens the fields that an object uses.
func readHeader(data []byte) (elf.Header64, error) {
	var h elf.Header64
	_, err := binary.Decode(data, binary.LittleEndian, &h)
	if err != nil || elf.Class(h.Ident[elf.EI_CLASS]) != elf.ELFCLASS32 {
		return h, err
	}
	var narrow elf.Header32
	_, err = binary.Decode(data, binary.LittleEndian, &narrow)
	h.Flags = narrow.Flags
	h.Shoff = uint64(narrow.Shoff)
	h.Shentsize = narrow.Shentsize
	h.Shnum = narrow.Shnum
	h.Shstrndx = narrow.Shstrndx
	return h, err
}

type reader struct {
	*File
	data         []byte
	sectionTable []byte
	sectionNames string
	// index maps a section's number in the file to its index in Sections.
	index []int
	// parsed is the file as debug/elf reads it, once a section must be decompressed.
	parsed *elf.File
	// entries is a buffer for one table of relocations.
	entries []elfformat.Reloc
}

func (r *reader) read(h *elf.Header64) error {
	if err := r.readSectionTable(h); err != nil {
		return err
	}
	if err := r.readSections(); err != nil {
		return err
	}
	if err := r.readSymbols(); err != nil {
		return err
	}
	for number := range r.index {
		var err error
		s := r.header(number)
		switch elf.SectionType(s.Type) {
		case elf.SHT_RELA, elf.SHT_REL, crelSection:
			err = r.readRelocs(s)
		case elf.SHT_GROUP:
			err = r.readGroup(s)
		}
		if err != nil {
			return fmt.Errorf("section %s: %w", stringAt(r.sectionNames, s.Name), err)
		}
	}
	return nil
}

func (r *reader) header(number int) elf.Section64 {
	return r.Format.SectionHeader(r.sectionTable, number)
}

func hasContents(s elf.Section64) bool {
	return elf.SectionType(s.Type) != elf.SHT_NOBITS && elf.SectionType(s.Type) != elf.SHT_NULL
}

// contents returns the bytes of a section, whose bounds readSectionTable has checked.
func (r *reader) contents(s elf.Section64) []byte {
	if !hasContents(s) {
		return nil
	}
	return r.data[s.Off : s.Off+s.Size]
}

func stringAt(table string, offset uint32) string {
	s, _, _ := strings.Cut(table[min(int(offset), len(table)):], "\x00")
	return s
}

func isOmitted(t elf.SectionType) bool {
	switch t {
	case elf.SHT_NULL, elf.SHT_SYMTAB, elf.SHT_SYMTAB_SHNDX, elf.SHT_STRTAB, elf.SHT_RELA, elf.SHT_REL,
		crelSection, elf.SHT_GROUP, addrsigSection, callGraphSection:
		return true
	}
	return false
}

// readSectionTable checks the section headers, and gives each section its index in Sections.
func (r *reader) readSectionTable(h *elf.Header64) error {
	fileSize := uint64(len(r.data))
	entrySize := uint64(r.Format.SectionHeaderSize())
	if uint64(h.Shentsize) != entrySize || h.Shoff > fileSize-entrySize {
		return errSectionTable
	}
	r.sectionTable = r.data[h.Shoff:]

	// Numbers that overflow the file header are in the null section's.
	null := r.header(0)
	count := cmp.Or(uint64(h.Shnum), null.Size)
	names := uint32(h.Shstrndx)
	if names == uint32(elf.SHN_XINDEX) {
		names = null.Link
	}
	if count > uint64(len(r.sectionTable))/entrySize || uint64(names) >= count {
		return errSectionTable
	}

	r.index = make([]int, count)
	for number := range r.index {
		s := r.header(number)
		isOutside := hasContents(s) && (s.Off > fileSize || s.Size > fileSize-s.Off)
		if isOutside || uint64(s.Link) >= count {
			return fmt.Errorf("section %d lies outside the file, or links to no section", number)
		}
	}
	r.sectionNames = string(r.contents(r.header(int(names))))

	next := omitted + 1
	for number := range r.index {
		switch s := r.header(number); {
		case !isOmitted(elf.SectionType(s.Type)), r.isOwnStringTable(s):
			r.index[number] = next
			next++
		case number != 0:
			r.index[number] = omitted
		}
	}
	r.Sections = make([]Section, next)
	return nil
}

// isOwnStringTable recognises the strings of stabs, which are data like any other.
func (r *reader) isOwnStringTable(s elf.Section64) bool {
	return elf.SectionType(s.Type) == elf.SHT_STRTAB && strings.HasPrefix(stringAt(r.sectionNames, s.Name), ".stab")
}

func (r *reader) readSections() error {
	for number, index := range r.index {
		if index <= omitted {
			continue
		}
		s := r.header(number)
		name := stringAt(r.sectionNames, s.Name)
		if s.Addralign&(s.Addralign-1) != 0 {
			return fmt.Errorf("section %s is aligned to %d bytes", name, s.Addralign)
		}
		r.Sections[index] = Section{
			Name:      name,
			Type:      elf.SectionType(s.Type),
			Flags:     elf.SectionFlag(s.Flags) &^ elf.SHF_GROUP,
			Link:      r.index[s.Link],
			Size:      s.Size,
			Align:     max(s.Addralign, 1),
			EntrySize: s.Entsize,
			Data:      r.contents(s),
		}
	}
	return nil
}

func (r *reader) readSymbols() error {
	var table []byte
	var names string
	var extended elfformat.ExtendedIndexes
	for number := range r.index {
		switch s := r.header(number); elf.SectionType(s.Type) {
		case elf.SHT_SYMTAB:
			table = r.contents(s)
			names = string(r.contents(r.header(int(s.Link))))
		case elf.SHT_SYMTAB_SHNDX:
			extended = r.contents(s)
		}
	}
	r.Symbols = make([]Symbol, max(1, len(table)/r.Format.SymbolSize()))
	for i := 1; i < len(r.Symbols); i++ {
		entry := r.Format.Symbol(table, i)
		s := Symbol{
			Name:  stringAt(names, entry.Name),
			Bind:  elf.ST_BIND(entry.Info),
			Type:  elf.ST_TYPE(entry.Info),
			Other: entry.Other,
			Value: entry.Value,
			Size:  entry.Size,
		}
		if r.Machine == elf.EM_ARM && (s.Type == elf.STT_FUNC || s.Type == elf.STT_GNU_IFUNC) {
			s.Thumb = s.Value&1 != 0
			s.Value &^= 1
		}
		switch number, isSection := extended.Decode(i, entry.Shndx); {
		case !isSection:
			s.Section = -int(entry.Shndx)
		case int(number) >= len(r.index):
			return fmt.Errorf("symbol %s is in no section", s.Name)
		case number != 0:
			s.Section = r.index[number]
			if s.Section == omitted && s.Name == "" {
				s.Name = stringAt(r.sectionNames, r.header(int(number)).Name) // it may be a group's signature
			}
		}
		r.Symbols[i] = s
	}
	return nil
}

func (r *reader) readRelocs(s elf.Section64) error {
	targetNumber := int(s.Info)
	if targetNumber >= len(r.index) {
		return errors.New("it applies to no section")
	}
	target := &r.Sections[r.index[targetNumber]]
	if target.Type == elf.SHT_NULL {
		return nil
	}
	isCompact := elf.SectionType(s.Type) == crelSection
	if want := r.Format.RelocTableType(); elf.SectionType(s.Type) != want && !isCompact {
		return fmt.Errorf("the relocations of %v must be %v", r.Machine, want)
	}
	if r.Format.IsREL() {
		if err := r.copyData(target, targetNumber); err != nil {
			return err
		}
	}
	table := r.contents(s)
	if isCompact {
		return r.readCompactRelocs(table, target)
	}
	r.entries = r.entries[:0]
	for i := range len(table) / r.Format.RelocSize() {
		entry, isInside := r.Format.Reloc(table, target.Data, i)
		if int(entry.Symbol) >= len(r.Symbols) {
			return errNoSymbol
		}
		if !isInside {
			return errOutsideSection
		}
		r.entries = append(r.entries, entry)
	}
	if r.Format.Halves != nil {
		r.Format.Halves.Join(r.entries, func(symbol uint32) bool { return r.Symbols[symbol].Local() })
	}
	target.Relocs = slices.Grow(target.Relocs, len(r.entries))
	for _, entry := range r.entries {
		if r.Format.IsREL() {
			r.Format.ClearAddend(target.Data, entry)
		}
		reloc := Reloc{Offset: entry.Offset, Type: entry.Type, Symbol: int(entry.Symbol), Addend: entry.Addend}
		target.Relocs = append(target.Relocs, reloc)
	}
	target.SortRelocs()
	return nil
}

// copyData gives a section a copy of its data, in which REL addends can be cleared. Debug
// information may be compressed, and its addends with it, so the copy is decompressed.
func (r *reader) copyData(s *Section, number int) error {
	if !s.Has(elf.SHF_COMPRESSED) {
		s.Data = slices.Clone(s.Data)
		return nil
	}
	if r.parsed == nil {
		parsed, err := elf.NewFile(bytes.NewReader(r.data))
		if err != nil {
			return err
		}
		r.parsed = parsed
	}
	plain := r.parsed.Sections[number]
	data, err := plain.Data()
	if err != nil {
		return err
	}
	s.Data = data
	s.Size = uint64(len(data))
	s.Align = max(plain.Addralign, 1)
	s.Flags &^= elf.SHF_COMPRESSED
	return nil
}

func (r *reader) readGroup(s elf.Section64) error {
	contents := elfformat.Group(r.contents(s))
	if !contents.HasFlags() || int(s.Info) >= len(r.Symbols) {
		return errors.New("the group has no signature")
	}
	group := Group{Signature: int(s.Info), Comdat: contents.IsComdat()}
	for member := range contents.Members {
		if int(member) >= len(r.index) {
			return errors.New("a member of the group is no section")
		}
		if r.index[member] > omitted {
			group.Members = append(group.Members, r.index[member])
		}
	}
	if len(group.Members) == 0 {
		return nil
	}
	// gcc defines the signature of a constructor's group in the group section itself, which is omitted.
	if signature := &r.Symbols[group.Signature]; signature.Section == omitted {
		*signature = Symbol{Name: signature.Name, Section: group.Members[0]}
	}
	r.Groups = append(r.Groups, group)
	return nil
}

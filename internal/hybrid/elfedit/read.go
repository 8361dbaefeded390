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
)

const (
	comdatFlag = 1

	// These hints to the linker hold symbol indices, which writing changes. They are left out.
	addrsigSection   elf.SectionType = 0x6fff4c03
	callGraphSection elf.SectionType = 0x6fff4c09
)

// Read parses an object, if formatOf knows its machine. The result refers to data.
//
// It reads the tables in place. An object may have hundreds of thousands of sections, for which
// elf.NewFile would take more memory than all the rest of a search.
func Read(data []byte, formatOf func(elf.Machine) (Format, bool)) (*File, error) {
	if !bytes.HasPrefix(data, []byte(elf.ELFMAG)) {
		return nil, errors.New("not an ELF object")
	}
	h, err := readHeader(data)
	if err != nil {
		return nil, fmt.Errorf("damaged ELF object: %w", err)
	}
	class, encoding, kind := elf.Class(h.Ident[elf.EI_CLASS]), elf.Data(h.Ident[elf.EI_DATA]), elf.Type(h.Type)
	if kind != elf.ET_REL || encoding != elf.ELFDATA2LSB {
		return nil, fmt.Errorf("need a little-endian relocatable object, not %v %v", encoding, kind)
	}
	machine := elf.Machine(h.Machine)
	format, ok := formatOf(machine)
	if !ok || format.Class != class {
		return nil, fmt.Errorf("the architecture %v (%v) is not supported", machine, class)
	}
	r := reader{data: data, File: &File{Format: format, Machine: machine, OSABI: elf.OSABI(h.Ident[elf.EI_OSABI]), Flags: h.Flags}}
	if err := r.read(&h); err != nil {
		return nil, fmt.Errorf("damaged ELF object: %w", err)
	}
	return r.File, nil
}

// readHeader widens a 32-bit file's.
func readHeader(data []byte) (h elf.Header64, err error) {
	_, err = binary.Decode(data, order, &h)
	if err != nil || elf.Class(h.Ident[elf.EI_CLASS]) != elf.ELFCLASS32 {
		return h, err
	}
	var narrow elf.Header32
	_, err = binary.Decode(data, order, &narrow)
	h.Flags, h.Shoff, h.Shentsize, h.Shnum, h.Shstrndx = narrow.Flags, uint64(narrow.Shoff), narrow.Shentsize, narrow.Shnum, narrow.Shstrndx
	return h, err
}

type reader struct {
	*File
	data, headers []byte
	sectionNames  string
	// index gives each of the file's sections its place in Sections. Those that only do the
	// format's bookkeeping share the place hidden.
	index []int
	// parsed is the file as debug/elf reads it, once a section must be decompressed.
	parsed *elf.File
}

const hidden = 1

func (r *reader) read(h *elf.Header64) error {
	if err := r.findHeaders(h); err != nil {
		return err
	}
	if err := r.readSections(); err != nil {
		return err
	}
	if err := r.readSymbols(); err != nil {
		return err
	}
	for i := range r.index {
		var err error
		s := r.header(i)
		switch elf.SectionType(s.Type) {
		case elf.SHT_RELA, elf.SHT_REL:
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

func (r *reader) header(i int) elf.Section64 {
	h := r.headers[i*r.sectionHeaderSize():]
	rest := h[8+4*r.wordSize():]
	return elf.Section64{
		Name: order.Uint32(h), Type: order.Uint32(h[4:]), Flags: r.word(h[8:], 0), Off: r.word(h[8:], 2), Size: r.word(h[8:], 3),
		Link: order.Uint32(rest), Info: order.Uint32(rest[4:]), Addralign: r.word(rest[8:], 0), Entsize: r.word(rest[8:], 1),
	}
}

// contents is for a header that findHeaders has checked.
func (r *reader) contents(s elf.Section64) []byte {
	if t := elf.SectionType(s.Type); t == elf.SHT_NOBITS || t == elf.SHT_NULL {
		return nil
	}
	return r.data[s.Off : s.Off+s.Size]
}

func stringAt(table string, offset uint32) string {
	s, _, _ := strings.Cut(table[min(int(offset), len(table)):], "\x00")
	return s
}

func (r *reader) findHeaders(h *elf.Header64) error {
	size, entrySize := uint64(len(r.data)), uint64(r.sectionHeaderSize())
	if uint64(h.Shentsize) != entrySize || h.Shoff > size-entrySize {
		return errors.New("the section headers lie outside the file")
	}
	r.headers = r.data[h.Shoff:]
	// Numbers that overflow the file's header are in the null section's.
	count, names := cmp.Or(uint64(h.Shnum), r.header(0).Size), uint32(h.Shstrndx)
	if names == uint32(elf.SHN_XINDEX) {
		names = r.header(0).Link
	}
	if count > uint64(len(r.headers))/entrySize || uint64(names) >= count {
		return errors.New("the section headers lie outside the file")
	}
	r.index = make([]int, count)
	kept := hidden + 1
	for i := range r.index {
		s := r.header(i)
		t := elf.SectionType(s.Type)
		if t != elf.SHT_NOBITS && t != elf.SHT_NULL && (s.Off > size || s.Size > size-s.Off) || uint64(s.Link) >= count {
			return fmt.Errorf("section %d lies outside the file, or links to no section", i)
		}
		switch t {
		case elf.SHT_NULL, elf.SHT_SYMTAB, elf.SHT_SYMTAB_SHNDX, elf.SHT_STRTAB, elf.SHT_RELA, elf.SHT_REL,
			elf.SHT_GROUP, addrsigSection, callGraphSection:
			r.index[i] = min(i, hidden)
		default:
			r.index[i], kept = kept, kept+1
		}
	}
	r.Sections, r.sectionNames = make([]Section, kept), string(r.contents(r.header(int(names))))
	return nil
}

func (r *reader) readSections() error {
	for i, place := range r.index {
		if place <= hidden {
			continue
		}
		s := r.header(i)
		r.Sections[place] = Section{
			Name: stringAt(r.sectionNames, s.Name), Type: elf.SectionType(s.Type), Flags: elf.SectionFlag(s.Flags) &^ elf.SHF_GROUP,
			Link: r.index[s.Link], Size: s.Size, Align: max(s.Addralign, 1), EntrySize: s.Entsize, Data: r.contents(s),
		}
		if s.Addralign&(s.Addralign-1) != 0 {
			return fmt.Errorf("section %s is aligned to %d bytes", r.Sections[place].Name, s.Addralign)
		}
	}
	return nil
}

func (r *reader) readSymbols() error {
	var table, extended []byte
	var names string
	for i := range r.index {
		switch s := r.header(i); elf.SectionType(s.Type) {
		case elf.SHT_SYMTAB:
			table, names = r.contents(s), string(r.contents(r.header(int(s.Link))))
		case elf.SHT_SYMTAB_SHNDX:
			extended = r.contents(s)
		}
	}
	r.Symbols = make([]Symbol, max(1, len(table)/r.symbolSize()))
	for i := 1; i < len(r.Symbols); i++ {
		entry := table[i*r.symbolSize():]
		attributes, extent := entry[4:], entry[8:]
		if !r.wide() {
			attributes, extent = entry[12:], entry[4:]
		}
		name, section := stringAt(names, order.Uint32(entry)), int(order.Uint16(attributes[2:]))
		if section == int(elf.SHN_XINDEX) && 4*i+4 <= len(extended) {
			section = int(order.Uint32(extended[4*i:]))
		} else if section >= int(elf.SHN_LORESERVE) {
			section = -section
		}
		if section >= len(r.index) {
			return fmt.Errorf("symbol %s is in no section", name)
		}
		if section > 0 {
			if r.index[section] == hidden && name == "" {
				name = stringAt(r.sectionNames, r.header(section).Name) // it may be a group's signature
			}
			section = r.index[section]
		}
		r.Symbols[i] = Symbol{
			Name: name, Bind: elf.ST_BIND(attributes[0]), Type: elf.ST_TYPE(attributes[0]), Other: attributes[1],
			Section: section, Value: r.word(extent, 0), Size: r.word(extent, 1),
		}
	}
	return nil
}

func (r *reader) readRelocs(s elf.Section64) error {
	if int(s.Info) >= len(r.index) {
		return errors.New("it applies to no section")
	}
	target, data := &r.Sections[r.index[s.Info]], r.contents(s)
	if target.Type == elf.SHT_NULL {
		return nil
	}
	tableType, _, size := r.relocTables()
	if elf.SectionType(s.Type) != tableType {
		return fmt.Errorf("the relocations of %v must be %v", r.Machine, tableType)
	}
	if tableType == elf.SHT_REL {
		if err := r.ownData(target, int(s.Info)); err != nil {
			return err
		}
	}
	target.Relocs = slices.Grow(target.Relocs, len(data)/size)
	for ; len(data) >= size; data = data[size:] {
		info := r.word(data, 1)
		reloc := Reloc{Offset: r.word(data, 0), Type: uint32(info & (1<<r.typeBits() - 1)), Symbol: int(info >> r.typeBits())}
		if reloc.Symbol >= len(r.Symbols) {
			return errors.New("a relocation names no symbol")
		}
		if tableType == elf.SHT_RELA {
			reloc.Addend = signedAt(data[2*r.wordSize() : size])
		} else if end := reloc.Offset + r.AddendSize(reloc.Type); end <= uint64(len(target.Data)) {
			reloc.Addend = signedAt(target.Data[reloc.Offset:end])
			clear(target.Data[reloc.Offset:end])
		} else {
			return errors.New("a relocation lies outside its section")
		}
		target.Relocs = append(target.Relocs, reloc)
	}
	target.SortRelocs()
	return nil
}

// ownData gives a section a copy of its data that addends can be taken out of. Debug information
// may be compressed, and its addends with it.
func (r *reader) ownData(s *Section, number int) (err error) {
	if !s.Has(elf.SHF_COMPRESSED) {
		s.Data = slices.Clone(s.Data)
		return nil
	}
	if r.parsed == nil {
		r.parsed, err = elf.NewFile(bytes.NewReader(r.data))
		if err != nil {
			return err
		}
	}
	plain := r.parsed.Sections[number]
	s.Data, err = plain.Data()
	s.Flags, s.Size, s.Align = s.Flags&^elf.SHF_COMPRESSED, uint64(len(s.Data)), max(plain.Addralign, 1)
	return err
}

// SortRelocs orders the relocations by offset, as Read leaves them.
func (s *Section) SortRelocs() {
	slices.SortStableFunc(s.Relocs, func(a, b Reloc) int { return cmp.Compare(a.Offset, b.Offset) })
}

func (r *reader) readGroup(s elf.Section64) error {
	data := r.contents(s)
	if len(data) < 4 || int(s.Info) >= len(r.Symbols) {
		return errors.New("the group has no signature")
	}
	group := Group{Signature: int(s.Info), Comdat: order.Uint32(data)&comdatFlag != 0}
	for data = data[4:]; len(data) >= 4; data = data[4:] {
		member := int(order.Uint32(data))
		if member >= len(r.index) {
			return errors.New("a member of the group is no section")
		}
		if r.index[member] > hidden {
			group.Members = append(group.Members, r.index[member])
		}
	}
	if len(group.Members) == 0 {
		return nil
	}
	// gcc names a constructor's group by a symbol in the group's own section.
	if s := &r.Symbols[group.Signature]; s.Section == hidden {
		*s = Symbol{Name: s.Name, Section: group.Members[0]}
	}
	r.Groups = append(r.Groups, group)
	return nil
}

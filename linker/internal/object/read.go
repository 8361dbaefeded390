package object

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

var order = binary.LittleEndian

const (
	headerSize        = 64
	sectionHeaderSize = 64
	relaSize          = 24
	comdatFlag        = 1

	// These hints to the linker hold symbol indices, which writing changes. They are left out.
	addrsigSection   elf.SectionType = 0x6fff4c03
	callGraphSection elf.SectionType = 0x6fff4c09
)

// Read parses an object. The result refers to data.
//
// It reads the tables in place. An object may have hundreds of thousands of sections, for which
// elf.NewFile would take more memory than all the rest of a search.
func Read(data []byte) (*File, error) {
	if !bytes.HasPrefix(data, []byte(elf.ELFMAG)) {
		return nil, errors.New("not an ELF object")
	}
	var h elf.Header64
	if _, err := binary.Decode(data, order, &h); err != nil {
		return nil, fmt.Errorf("damaged ELF object: %w", err)
	}
	class, encoding, kind := elf.Class(h.Ident[elf.EI_CLASS]), elf.Data(h.Ident[elf.EI_DATA]), elf.Type(h.Type)
	if kind != elf.ET_REL || class != elf.ELFCLASS64 || encoding != elf.ELFDATA2LSB {
		return nil, fmt.Errorf("need a 64-bit little-endian relocatable object, not %v %v %v", class, encoding, kind)
	}
	r := reader{data: data, File: &File{Machine: elf.Machine(h.Machine), OSABI: elf.OSABI(h.Ident[elf.EI_OSABI]), Flags: h.Flags}}
	if err := r.read(&h); err != nil {
		return nil, fmt.Errorf("damaged ELF object: %w", err)
	}
	return r.File, nil
}

type reader struct {
	*File
	data, headers []byte
	sectionNames  string
	// index gives each of the file's sections its place in Sections. Those that only do the
	// format's bookkeeping share the place hidden.
	index []int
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
	h := r.headers[i*sectionHeaderSize:]
	return elf.Section64{
		Name: order.Uint32(h), Type: order.Uint32(h[4:]), Flags: order.Uint64(h[8:]), Off: order.Uint64(h[24:]),
		Size: order.Uint64(h[32:]), Link: order.Uint32(h[40:]), Info: order.Uint32(h[44:]),
		Addralign: order.Uint64(h[48:]), Entsize: order.Uint64(h[56:]),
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
	size := uint64(len(r.data))
	if h.Shentsize != sectionHeaderSize || h.Shoff > size-sectionHeaderSize {
		return errors.New("the section headers lie outside the file")
	}
	r.headers = r.data[h.Shoff:]
	// Numbers that overflow the file's header are in the null section's.
	count, names := cmp.Or(uint64(h.Shnum), r.header(0).Size), uint32(h.Shstrndx)
	if names == uint32(elf.SHN_XINDEX) {
		names = r.header(0).Link
	}
	if count > uint64(len(r.headers)/sectionHeaderSize) || uint64(names) >= count {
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
	r.Symbols = make([]Symbol, max(1, len(table)/elf.Sym64Size))
	for i := 1; i < len(r.Symbols); i++ {
		entry := table[i*elf.Sym64Size:]
		name, section := stringAt(names, order.Uint32(entry)), int(order.Uint16(entry[6:]))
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
			Name: name, Bind: elf.ST_BIND(entry[4]), Type: elf.ST_TYPE(entry[4]), Other: entry[5],
			Section: section, Value: order.Uint64(entry[8:]), Size: order.Uint64(entry[16:]),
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
	if elf.SectionType(s.Type) == elf.SHT_REL {
		return errors.New("relocations without addends are not supported")
	}
	target.Relocs = slices.Grow(target.Relocs, len(data)/relaSize)
	for ; len(data) >= relaSize; data = data[relaSize:] {
		info := order.Uint64(data[8:])
		if int(elf.R_SYM64(info)) >= len(r.Symbols) {
			return errors.New("a relocation names no symbol")
		}
		target.Relocs = append(target.Relocs, Reloc{
			Offset: order.Uint64(data), Type: elf.R_TYPE64(info),
			Symbol: int(elf.R_SYM64(info)), Addend: int64(order.Uint64(data[16:])),
		})
	}
	target.SortRelocs()
	return nil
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

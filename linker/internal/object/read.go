package object

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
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
func Read(data []byte) (*File, error) {
	if !bytes.HasPrefix(data, []byte(elf.ELFMAG)) {
		return nil, errors.New("not an ELF object")
	}
	ef, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("damaged ELF object: %w", err)
	}
	if ef.Type != elf.ET_REL || ef.Class != elf.ELFCLASS64 || ef.Data != elf.ELFDATA2LSB {
		return nil, fmt.Errorf("need a 64-bit little-endian relocatable object, not %v %v %v", ef.Class, ef.Data, ef.Type)
	}
	var header elf.Header64
	if _, err := binary.Decode(data, order, &header); err != nil {
		return nil, fmt.Errorf("damaged ELF object: %w", err)
	}
	r := reader{elf: ef, File: &File{Machine: ef.Machine, OSABI: ef.OSABI, Flags: header.Flags}}
	if err := r.read(data); err != nil {
		return nil, fmt.Errorf("damaged ELF object: %w", err)
	}
	return r.File, nil
}

type reader struct {
	*File
	elf      *elf.File
	contents [][]byte
}

func (r *reader) read(data []byte) error {
	if err := r.readSections(data); err != nil {
		return err
	}
	if err := r.readSymbols(); err != nil {
		return err
	}
	for i, s := range r.elf.Sections {
		var err error
		switch s.Type {
		case elf.SHT_RELA, elf.SHT_REL:
			err = r.readRelocs(s, r.contents[i])
		case elf.SHT_GROUP:
			err = r.readGroup(s, r.contents[i])
		}
		if err != nil {
			return fmt.Errorf("section %s: %w", s.Name, err)
		}
	}
	return nil
}

func (r *reader) readSections(data []byte) error {
	r.Sections = make([]Section, max(1, len(r.elf.Sections)))
	r.contents = make([][]byte, len(r.elf.Sections))
	for i, s := range r.elf.Sections {
		if s.Type != elf.SHT_NOBITS && s.Type != elf.SHT_NULL {
			if s.Offset > uint64(len(data)) || s.FileSize > uint64(len(data))-s.Offset {
				return fmt.Errorf("section %s lies outside the file", s.Name)
			}
			r.contents[i] = data[s.Offset : s.Offset+s.FileSize]
		}
		switch s.Type {
		case elf.SHT_NULL, elf.SHT_SYMTAB, elf.SHT_SYMTAB_SHNDX, elf.SHT_STRTAB, elf.SHT_RELA, elf.SHT_REL,
			elf.SHT_GROUP, addrsigSection, callGraphSection:
			continue
		}
		if int(s.Link) >= len(r.Sections) {
			return fmt.Errorf("section %s links to no section", s.Name)
		}
		r.Sections[i] = Section{
			Name: s.Name, Type: s.Type, Flags: s.Flags &^ elf.SHF_GROUP, Link: int(s.Link),
			Size: s.FileSize, Align: max(s.Addralign, 1), EntrySize: s.Entsize, Data: r.contents[i],
		}
	}
	return nil
}

func (r *reader) readSymbols() error {
	symbols, err := r.elf.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	var extended []byte
	if i := slices.IndexFunc(r.elf.Sections, func(s *elf.Section) bool { return s.Type == elf.SHT_SYMTAB_SHNDX }); i >= 0 {
		extended = r.contents[i]
	}
	r.Symbols = make([]Symbol, 1, len(symbols)+1)
	for _, s := range symbols {
		section := int(s.Section)
		if at := 4 * len(r.Symbols); s.Section == elf.SHN_XINDEX && at+4 <= len(extended) {
			section = int(order.Uint32(extended[at:]))
		} else if s.Section >= elf.SHN_LORESERVE {
			section = -section
		}
		if section >= len(r.Sections) {
			return fmt.Errorf("symbol %s is in no section", s.Name)
		}
		r.AddSymbol(Symbol{
			Name: s.Name, Bind: elf.ST_BIND(s.Info), Type: elf.ST_TYPE(s.Info), Other: s.Other,
			Section: section, Value: s.Value, Size: s.Size,
		})
	}
	return nil
}

func (r *reader) readRelocs(s *elf.Section, data []byte) error {
	if int(s.Info) >= len(r.Sections) {
		return errors.New("it applies to no section")
	}
	target := &r.Sections[s.Info]
	if target.Type == elf.SHT_NULL {
		return nil
	}
	if s.Type == elf.SHT_REL {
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

func (r *reader) readGroup(s *elf.Section, data []byte) error {
	if len(data) < 4 || int(s.Info) >= len(r.Symbols) {
		return errors.New("the group has no signature")
	}
	group := Group{Signature: int(s.Info), Comdat: order.Uint32(data)&comdatFlag != 0}
	for data = data[4:]; len(data) >= 4; data = data[4:] {
		member := int(order.Uint32(data))
		if member >= len(r.Sections) {
			return errors.New("a member of the group is no section")
		}
		if r.Sections[member].Type != elf.SHT_NULL {
			group.Members = append(group.Members, member)
		}
	}
	// gcc names a constructor's group by a symbol in the group's own section, which is not kept.
	if s := &r.Symbols[group.Signature]; s.Section > 0 && r.Sections[s.Section].Type == elf.SHT_NULL {
		if s.Type == elf.STT_SECTION {
			s.Name = r.elf.Sections[s.Section].Name
		}
		if len(group.Members) == 0 {
			return nil
		}
		*s = Symbol{Name: s.Name, Section: group.Members[0]}
	}
	r.Groups = append(r.Groups, group)
	return nil
}

package nacl

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"

	"example.com/sz/internal/support/elfformat"
	"example.com/sz/szcheck/internal/elfcode"
)

// A reloc is one of an object's relocations.
type reloc struct {
	offset uint64
	kind   elf.R_386
	symbol elf.Symbol
	addend int64
}

func (r *reloc) size() int { return int(elfformat.I386AddendField(uint32(r.kind)).Size) }

func (v *validator) isObject() bool { return v.file.Type == elf.ET_REL }

// space is the same for two sections if their addresses can be compared. In an object, each starts at zero.
func (v *validator) space(section int) int {
	if v.isObject() {
		return section
	}
	return 0
}

func (v *validator) read() (err error) {
	spansOf := elfcode.Spans
	if len(v.file.Sections) == 0 && len(v.file.Progs) > 0 && !v.isObject() {
		spansOf = segments
	}
	spans, err := spansOf(v.file)
	if err != nil {
		return err
	}
	v.join(spans)
	v.symbols, err = v.file.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return fmt.Errorf("damaged symbol table: %w", err)
	}
	v.relocs = map[int][]reloc{}
	for _, table := range v.file.Sections {
		if v.isObject() && (table.Type == elf.SHT_REL || table.Type == elf.SHT_RELA) {
			if err := v.readRelocs(table); err != nil {
				return fmt.Errorf("damaged section %s: %w", table.Name, err)
			}
		}
	}
	return nil
}

// segments is the code of a file without sections: all that a loader would make executable.
func segments(file *elf.File) (spans []elfcode.Span, err error) {
	for i, segment := range file.Progs {
		if segment.Type != elf.PT_LOAD || segment.Flags&elf.PF_X == 0 || segment.Filesz == 0 {
			continue
		}
		code, err := io.ReadAll(segment.Open())
		if err != nil || uint64(len(code)) != segment.Filesz {
			return nil, fmt.Errorf("damaged ELF file: segment %d is cut short", i)
		}
		spans = append(spans, elfcode.Span{Name: fmt.Sprint("segment", i), Address: segment.Vaddr, Code: code})
	}
	return spans, nil
}

// join makes the runs. A span of data is one by itself.
func (v *validator) join(spans []elfcode.Span) {
	var last *run
	for i, span := range spans {
		follows := last != nil && last.section == span.Section && last.address+uint64(len(last.code)) == span.Address
		if !follows || span.Data || spans[i-1].Data {
			last = &run{index: len(v.runs), section: span.Section, address: span.Address}
			v.runs = append(v.runs, last)
		}
		last.spans = append(last.spans, span)
		last.code = append(last.code, span.Code...)
		last.roles = append(last.roles, make([]role, len(span.Code))...)
	}
	slices.SortStableFunc(v.runs, func(a, b *run) int { return v.compare(a, b.section, b.address) })
}

func (v *validator) compare(r *run, section int, address uint64) int {
	return cmp.Or(cmp.Compare(v.space(r.section), v.space(section)), cmp.Compare(r.address, address))
}

// find looks for an address among the code that is being checked.
func (v *validator) find(section int, address uint64) (p position, isFound bool) {
	after := sort.Search(len(v.runs), func(i int) bool { return v.compare(v.runs[i], section, address) > 0 })
	if after == 0 {
		return p, false
	}
	r := v.runs[after-1]
	isFound = v.space(r.section) == v.space(section) && address-r.address < uint64(len(r.code))
	return position{r, int(address - r.address)}, isFound
}

func (v *validator) readRelocs(table *elf.Section) error {
	if int(table.Info) >= len(v.file.Sections) {
		return errors.New("it relocates a section that does not exist")
	}
	section := v.file.Sections[table.Info]
	if section.Flags&elf.SHF_ALLOC == 0 {
		return nil
	}
	if table.Type != elf.SHT_REL {
		return errors.New("the relocations of i386 keep their addends in the code")
	}
	entries, err := table.Data()
	if err != nil {
		return err
	}
	contents, err := section.Data()
	if err != nil {
		return err
	}
	format := elfformat.Format{Class: elf.ELFCLASS32, AddendField: elfformat.I386AddendField}
	if len(entries)%binary.Size(elf.Rel32{}) != 0 {
		return errors.New("it ends within a relocation")
	}
	list := v.relocs[int(table.Info)]
	for i := range len(entries) / format.RelocSize() {
		entry, isInside := format.Reloc(entries, contents, i)
		if !isInside || int(entry.Symbol) > len(v.symbols) {
			return fmt.Errorf("relocation %d is outside its section, or names no symbol", i)
		}
		r := reloc{offset: entry.Offset, kind: elf.R_386(entry.Type), addend: entry.Addend}
		r.symbol.Section = elf.SHN_ABS
		if entry.Symbol > 0 {
			r.symbol = v.symbols[entry.Symbol-1]
		}
		if r.size() > 0 {
			list = append(list, r)
		}
	}
	slices.SortStableFunc(list, func(a, b reloc) int { return cmp.Compare(a.offset, b.offset) })
	v.relocs[int(table.Info)] = list
	return nil
}

// relocsAt is the relocations that start in some bytes of code.
func (v *validator) relocsAt(p position, size int) []reloc {
	list, from := v.relocs[p.section], p.address+uint64(p.at)
	list = list[sort.Search(len(list), func(i int) bool { return list[i].offset >= from }):]
	return list[:sort.Search(len(list), func(i int) bool { return list[i].offset >= from+uint64(size) })]
}

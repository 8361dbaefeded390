package elfedit

import (
	"debug/elf"

	"example.com/sz/internal/support/elfformat"
)

// fileAlign is the alignment of every section in the file. Linkers go by the header, not the offset.
const fileAlign = 8

// Bytes encodes the object. Sections and symbols get new numbers on the way.
func (f *File) Bytes() []byte {
	w := writer{File: f, grouped: f.GroupedSections()}
	w.numberSections()
	w.numberSymbols()
	w.allocate()
	for _, g := range f.Groups {
		w.writeGroup(g)
	}
	for i := range f.Sections {
		w.writeSection(i)
	}
	w.writeSymbols()
	header := elfformat.Header{Machine: f.Machine, OSABI: f.OSABI, Flags: f.Flags, SectionNames: w.strtab}
	return f.Format.Finish(w.out, header, w.headers)
}

// A writer appends the sections in the order of their numbers: the groups, which must precede
// their members; each section and then its relocations; .symtab, .strtab and perhaps .symtab_shndx.
type writer struct {
	*File
	out     []byte
	headers []elf.Section64
	names   elfformat.StringTable // of both sections and symbols

	grouped        []bool   // by index in Sections
	sectionNumber  []uint32 // by index in Sections; zero for one that is not written
	symtab, strtab uint32   // section numbers

	symbolNumber []uint32 // by index in Symbols
	symbolOrder  []int    // the reverse of that
	locals       int

	entries []elfformat.Reloc // a buffer for one table of relocations
}

func (w *writer) numberSections() {
	w.sectionNumber = make([]uint32, len(w.Sections))
	next := uint32(1 + len(w.Groups))
	for i := range w.Sections {
		s := &w.Sections[i]
		if s.Type == elf.SHT_NULL {
			continue
		}
		w.sectionNumber[i] = next
		next++
		if len(s.Relocs) > 0 {
			next++
		}
	}
	w.symtab = next
	w.strtab = next + 1
}

// numberSymbols puts the locals first, as ELF requires.
func (w *writer) numberSymbols() {
	w.symbolNumber = make([]uint32, len(w.Symbols))
	w.symbolOrder = make([]int, 0, len(w.Symbols))
	number := func(local bool) {
		for i := range w.Symbols {
			s := &w.Symbols[i]
			isDropped := s.InSection() && w.sectionNumber[s.Section] == 0
			if s.Local() == local && !isDropped {
				w.symbolNumber[i] = uint32(len(w.symbolOrder))
				w.symbolOrder = append(w.symbolOrder, i)
			}
		}
	}
	number(true)
	w.locals = len(w.symbolOrder)
	number(false)
}

// allocate makes room enough, since growing would triple the memory that a large object takes.
func (w *writer) allocate() {
	const slack = 1 << 10
	namesSize := slack
	contentsSize := slack + len(w.Symbols)*(w.Format.SymbolSize()+elfformat.ExtendedIndexSize)
	for i := range w.Sections {
		if s := &w.Sections[i]; s.Type != elf.SHT_NULL {
			namesSize += len(s.Name) + fileAlign
			contentsSize += len(s.Data) + len(s.Relocs)*w.Format.RelocSize() + 2*fileAlign
		}
	}
	for i := range w.Symbols {
		namesSize += len(w.Symbols[i].Name) + 1
	}
	const tables = 3 // .symtab, .strtab and .symtab_shndx
	sections := int(w.symtab) + tables
	w.headers = make([]elf.Section64, 1, sections)
	w.names = elfformat.NewStringTable(namesSize)
	w.out = make([]byte, w.Format.HeaderSize(), contentsSize+namesSize+w.Format.SectionTableRoom(sections))
}

// begin adds a section, whose contents the caller then appends to out.
func (w *writer) begin(h elf.Section64) {
	padding := -len(w.out) & (fileAlign - 1)
	w.out = append(w.out, make([]byte, padding)...)
	h.Off = uint64(len(w.out))
	w.headers = append(w.headers, h)
}

func (w *writer) writeGroup(g Group) {
	var members []uint32
	for _, i := range g.Members {
		members = append(members, w.sectionNumber[i])
		if len(w.Sections[i].Relocs) > 0 {
			members = append(members, w.sectionNumber[i]+1)
		}
	}
	name := w.names.Add(".group")
	w.begin(elfformat.GroupHeader(name, w.symtab, w.symbolNumber[g.Signature], len(members)))
	w.out = elfformat.AppendGroup(w.out, g.Comdat, members)
}

func (w *writer) writeSection(i int) {
	s := &w.Sections[i]
	if s.Type == elf.SHT_NULL {
		return
	}
	header := elf.Section64{
		Name:      w.names.AddSection(w.Format, s.Name),
		Type:      uint32(s.Type),
		Flags:     uint64(s.Flags),
		Size:      uint64(len(s.Data)),
		Link:      w.sectionNumber[s.Link],
		Addralign: s.Align,
		Entsize:   s.EntrySize,
	}
	if s.Type == elf.SHT_NOBITS {
		header.Size = s.Size
	}
	if w.grouped[i] {
		header.Flags |= uint64(elf.SHF_GROUP)
	}
	w.begin(header)
	w.out = append(w.out, s.Data...)
	if len(s.Relocs) == 0 {
		return
	}

	// The table is built apart: if out grew meanwhile, REL addends would go to a stale copy.
	contents := w.out[len(w.out)-len(s.Data):]
	w.entries = w.entries[:0]
	for _, r := range s.Relocs {
		entry := elfformat.Reloc{Offset: r.Offset, Addend: r.Addend, Symbol: w.symbolNumber[r.Symbol], Type: r.Type}
		w.entries = append(w.entries, entry)
	}
	if w.Machine == elf.EM_MIPS {
		w.entries = w.Format.Halves.Order(w.writeMIPSGOT(w.entries, contents))
	}
	table := make([]byte, 0, len(w.entries)*w.Format.RelocSize())
	for _, entry := range w.entries {
		table = w.Format.AppendReloc(table, contents, entry)
	}
	w.begin(w.Format.RelocTableHeader(&header, w.sectionNumber[i], w.symtab, len(w.entries)))
	w.out = append(w.out, table...)
}

func (w *writer) writeSymbols() {
	count := len(w.symbolOrder)
	table := make([]byte, 0, count*w.Format.SymbolSize())
	extended := make(elfformat.ExtendedIndexes, count*elfformat.ExtendedIndexSize)
	for number, i := range w.symbolOrder {
		s := &w.Symbols[i]
		entry := elf.Sym64{Info: elf.ST_INFO(s.Bind, s.Type), Other: s.Other, Value: s.Value, Size: s.Size}
		if s.Name != "" {
			entry.Name = w.names.Add(s.Name)
		}
		if s.Thumb && s.Defined() {
			entry.Value |= 1
		}
		if s.InSection() {
			entry.Shndx = extended.Encode(number, w.sectionNumber[s.Section])
		} else {
			entry.Shndx = uint16(-s.Section)
		}
		table = w.Format.AppendSymbol(table, entry)
	}
	symtabName := w.names.Add(".symtab")
	strtabName := w.names.Add(".strtab")
	extendedName := w.names.Add(".symtab_shndx")

	w.begin(w.Format.SymbolTableHeader(symtabName, w.strtab, w.locals, count))
	w.out = append(w.out, table...)
	w.begin(elfformat.StringTableHeader(strtabName, len(w.names)))
	w.out = append(w.out, w.names...)
	if elfformat.IsExtended(uint32(len(w.headers))) {
		w.begin(elfformat.ExtendedIndexesHeader(extendedName, w.symtab, count))
		w.out = append(w.out, extended...)
	}
}

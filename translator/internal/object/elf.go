package object

import (
	"debug/elf"

	"example.com/sz/internal/support/elfformat"
	"example.com/sz/translator/internal/ir"
)

// maxFileAlign is enough for any reader: the linker aligns by the header, not by the offset.
const maxFileAlign = 64

// leadingSymbols counts the entries that open the symbol table: the null symbol and the file's name.
const leadingSymbols = 2

// An elfWriter lays out the whole file and then fills one buffer. The section table has the null
// entry, the groups, the sections, their relocations, .symtab, .strtab and perhaps .symtab_shndx.
//
// A "number" is an index in one of the file's tables, as opposed to a SectionID or a SymbolID.
type elfWriter struct {
	*Object
	format elfformat.Format

	symbolNumber []uint32   // by SymbolID; zero for a symbol that stays out of the file
	symbolOrder  []SymbolID // those after the leading ones
	firstGlobal  int

	firstRelocTable, symtab, strtab uint32     // section numbers
	groupMembers                    [][]uint32 // section numbers, by group

	headers []elf.Section64
	names   elfformat.StringTable // of both sections and symbols
	size    uint64                // of what has been laid out
	out     []byte
}

// ELF is the object as a file.
func (o *Object) ELF() []byte {
	w := elfWriter{Object: o, format: o.Machine.format()}
	for _, v := range o.Versions {
		o.Symbols[v.Symbol].Name = v.Name
	}
	w.numberSymbols()
	w.numberSections()
	w.layOutSections()
	w.layOutTables()

	w.out = make([]byte, w.size, int(w.size)+w.format.SectionTableRoom(len(w.headers)))
	w.writeGroups()
	w.writeSections()
	w.writeSymbols()
	header := elfformat.Header{Machine: o.Machine.ELF, OSABI: w.osABI(), Flags: o.Machine.Flags, SectionNames: w.strtab}
	return w.format.Finish(w.out, header, w.headers)
}

func (w *elfWriter) sectionNumber(id SectionID) uint32 { return uint32(len(w.Groups)) + uint32(id) }

// contents is the part of the file that a section has been given.
func (w *elfWriter) contents(number uint32) []byte {
	h := &w.headers[number]
	return w.out[h.Off:][:h.Size]
}

// numberSymbols puts the local symbols before the others, as ELF requires.
func (w *elfWriter) numberSymbols() {
	for i := range w.Symbols {
		if s := &w.Symbols[i]; s.Temporary && s.Used {
			w.Symbols[w.Section(s.Section).Symbol].Used = true
		}
	}
	w.symbolNumber = make([]uint32, len(w.Symbols))
	w.symbolOrder = make([]SymbolID, 0, len(w.Symbols))
	number := func(local bool) {
		for i := range w.Symbols {
			if s := &w.Symbols[i]; s.isNeeded() && !s.Temporary && s.isLocal() == local {
				w.symbolNumber[i] = uint32(leadingSymbols + len(w.symbolOrder))
				w.symbolOrder = append(w.symbolOrder, SymbolID(i))
			}
		}
	}
	number(true)
	w.firstGlobal = leadingSymbols + len(w.symbolOrder)
	number(false)
}

// numberSections numbers the tables that follow the sections, and lists each group's members.
func (w *elfWriter) numberSections() {
	const usualMembers = 4
	w.groupMembers = make([][]uint32, len(w.Groups))
	room := make([]uint32, usualMembers*len(w.Groups))
	for i := range w.groupMembers {
		w.groupMembers[i] = room[usualMembers*i:][:0:usualMembers]
	}
	addMember := func(s *Section, number uint32) {
		if s.Group != 0 {
			w.groupMembers[s.Group-1] = append(w.groupMembers[s.Group-1], number)
		}
	}
	w.firstRelocTable = w.sectionNumber(SectionID(len(w.Sections))) + 1
	next := w.firstRelocTable
	for i := range w.Sections {
		s := &w.Sections[i]
		addMember(s, w.sectionNumber(SectionID(i+1)))
		if len(s.Relocs) > 0 {
			addMember(s, next)
			next++
		}
	}
	w.symtab = next
	w.strtab = next + 1
}

// place gives a section the next offset in the file, and adds its header.
func (w *elfWriter) place(h elf.Section64) {
	if w.Machine.Is32Bit && max(h.Size, h.Addralign) >= 1<<32 {
		ir.FailUnsupported("a section whose size or alignment does not fit in 32 bits")
	}
	w.size = ir.AlignUp(w.size, min(h.Addralign, maxFileAlign))
	h.Off = w.size
	if h.Type != uint32(elf.SHT_NOBITS) {
		if h.Size > MaxFileSize || w.size+h.Size > MaxFileSize {
			ir.FailUnsupported("an object file of more than %d GiB", MaxFileSize>>30)
		}
		w.size += h.Size
	}
	w.headers = append(w.headers, h)
}

// layOutSections places the groups, the sections and their relocations.
func (w *elfWriter) layOutSections() {
	const tables = 3 // .symtab, .strtab and .symtab_shndx
	namesSize := 64  // for the names of those, and of the groups
	for i := range w.Sections {
		namesSize += len(w.format.RelocPrefix()) + len(w.Sections[i].Name) + 1
	}
	w.names = elfformat.NewStringTable(namesSize)
	w.headers = make([]elf.Section64, 1, w.symtab+tables)
	w.size = uint64(w.format.HeaderSize())

	groupName := w.names.Add(".group")
	for i, g := range w.Groups {
		w.place(elfformat.GroupHeader(groupName, w.symtab, w.symbolNumber[g.Signature], len(w.groupMembers[i])))
	}
	for i := range w.Sections {
		s := &w.Sections[i]
		flags := s.Flags
		if s.Group != 0 {
			flags |= elf.SHF_GROUP
		}
		name := w.names.AddSection(w.format, s.Name)
		w.place(elf.Section64{
			Name:      name,
			Type:      uint32(s.Type),
			Flags:     uint64(flags),
			Size:      s.Size,
			Addralign: s.Align,
			Entsize:   s.EntrySize,
		})
		if s.LinkedTo != Undefined {
			w.headers[len(w.headers)-1].Link = w.sectionNumber(s.LinkedTo)
		}
	}
	for i := range w.Sections {
		if relocs := len(w.Sections[i].Relocs); relocs > 0 {
			target := w.sectionNumber(SectionID(i + 1))
			w.place(w.format.RelocTableHeader(&w.headers[target], target, w.symtab, relocs))
		}
	}
}

// needsExtendedIndexes reports whether a symbol's section may not fit its 16 bits.
func (w *elfWriter) needsExtendedIndexes() bool { return elfformat.IsExtended(w.firstRelocTable - 1) }

// layOutTables places the tables of symbols and names.
func (w *elfWriter) layOutTables() {
	symtabName := w.names.Add(".symtab")
	var extendedName uint32
	if w.needsExtendedIndexes() {
		extendedName = w.names.Add(".symtab_shndx")
	}
	strtabName := w.names.Add(".strtab")

	// writeSymbols adds the symbols' names, straight into the file.
	namesSize := len(w.names) + len(w.SourceFile) + 1
	for _, id := range w.symbolOrder {
		namesSize += len(w.Symbols[id].Name) + 1
	}
	symbols := leadingSymbols + len(w.symbolOrder)
	w.place(w.format.SymbolTableHeader(symtabName, w.strtab, w.firstGlobal, symbols))
	w.place(elfformat.StringTableHeader(strtabName, namesSize))
	if w.needsExtendedIndexes() {
		w.place(elfformat.ExtendedIndexesHeader(extendedName, w.symtab, symbols))
	}
}

func (w *elfWriter) writeGroups() {
	for i, g := range w.Groups {
		contents := w.contents(uint32(1 + i))
		elfformat.AppendGroup(contents[:0], !g.KeepAll, w.groupMembers[i])
	}
}

func (w *elfWriter) writeSections() {
	relocTable := w.firstRelocTable
	for i := range w.Sections {
		s := &w.Sections[i]
		if s.Type != elf.SHT_NOBITS {
			contents := w.contents(w.sectionNumber(SectionID(i + 1)))
			w.writePieces(s, contents)
			w.writeRelocs(s.Relocs, contents, w.contents(relocTable))
		}
		if len(s.Relocs) > 0 {
			relocTable++
		}
	}
}

func (w *elfWriter) writePieces(s *Section, contents []byte) {
	var end uint64
	for i := range s.Pieces {
		piece := &s.Pieces[i]
		if s.isPadding(piece.Offset - end) {
			for at := end; at < piece.Offset; at++ {
				contents[at] = w.Machine.Padding
			}
		}
		copied := copy(contents[piece.Offset:], piece.Bytes)
		end = piece.Offset + uint64(copied)
	}
}

func (w *elfWriter) writeRelocs(relocs []Reloc, contents, table []byte) {
	table = table[:0]
	for i := range relocs {
		r := &relocs[i]
		entry := elfformat.Reloc{Offset: r.Offset, Addend: r.Addend, Symbol: w.symbolNumber[r.Symbol], Type: r.Type}
		if s := &w.Symbols[r.Symbol]; s.Temporary {
			entry.Symbol = w.symbolNumber[w.Section(s.Section).Symbol]
			entry.Addend += int64(s.Value)
		}
		table = w.format.AppendReloc(table, contents, entry)
	}
}

func (w *elfWriter) writeSymbols() {
	names := w.contents(w.strtab)
	copy(names, w.names)
	w.names = names[:len(w.names)]

	var extended elfformat.ExtendedIndexes
	if w.needsExtendedIndexes() {
		extended = w.contents(w.strtab + 1)
	}
	table := w.contents(w.symtab)[:w.format.SymbolSize()] // the null symbol
	write := func(number int, s *Symbol) {
		entry := elf.Sym64{Info: s.Binding<<4 | s.Type, Other: s.Visibility, Value: s.Value, Size: s.Size}
		name := w.names.Add(s.Name) // the layout has a byte for an empty one too
		if s.Name != "" {
			entry.Name = name
		}
		switch s.Section {
		case Undefined:
			entry.Shndx = uint16(elf.SHN_UNDEF)
		case Absolute:
			entry.Shndx = uint16(elf.SHN_ABS)
		case Common:
			entry.Shndx = uint16(elf.SHN_COMMON)
		default:
			entry.Shndx = extended.Encode(number, w.sectionNumber(s.Section))
		}
		table = w.format.AppendSymbol(table, entry)
	}
	write(1, &Symbol{Name: w.SourceFile, Section: Absolute, Type: uint8(elf.STT_FILE)})
	for i, id := range w.symbolOrder {
		write(leadingSymbols+i, &w.Symbols[id])
	}
}

// osABI says whether the file uses GNU's extensions, which GNU ld honours only then.
func (w *elfWriter) osABI() elf.OSABI {
	for i := range w.Sections {
		if w.Sections[i].Flags&FlagRetain != 0 {
			return elf.ELFOSABI_LINUX
		}
	}
	for _, id := range w.symbolOrder {
		if w.Symbols[id].Type == uint8(elf.STT_GNU_IFUNC) {
			return elf.ELFOSABI_LINUX
		}
	}
	return elf.ELFOSABI_NONE
}

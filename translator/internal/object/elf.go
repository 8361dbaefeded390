package object

import (
	"debug/elf"
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// maxFileAlign is enough for any reader: the linker aligns by the header, not by the offset.
const maxFileAlign = 64

// An elfWriter lays out the whole file and then fills one buffer. The section table is the null
// entry, the groups, the sections, their relocations, and the tables of symbols and names.
type elfWriter struct {
	*Object
	headers []elf.Section64
	names   []byte
	size    uint64
	// symbolIndex is zero for a symbol that stays out of the file.
	symbolIndex []uint32
	symbolOrder []SymbolID
	firstGlobal int
	// relocHeader gives the index of the header of each section's relocations, or zero.
	relocHeader []uint32
	members     [][]uint32
	out         []byte
}

// ELF is the object as a file.
func (o *Object) ELF() []byte {
	w := elfWriter{Object: o}
	for _, v := range o.Versions {
		o.Symbols[v.Symbol].Name = v.Name
	}
	w.orderSymbols()
	w.numberSections()
	symbolTable := w.planHeaders()
	w.out = make([]byte, ir.AlignUp(w.size, 8)+uint64(len(w.headers))*w.Machine.sectionSize())
	for i, members := range w.members {
		at := w.contents(1 + i)[:0]
		for _, word := range members {
			at = binary.LittleEndian.AppendUint32(at, word)
		}
	}
	for i := range o.Sections {
		w.writeSection(SectionID(i + 1))
	}
	w.writeSymbols(symbolTable)
	w.writeHeaders()
	return w.out
}

func (w *elfWriter) headerOf(id SectionID) uint32 { return uint32(len(w.Groups)) + uint32(id) }

func (w *elfWriter) contents(header int) []byte {
	return w.out[w.headers[header].Off:][:w.headers[header].Size]
}

// target gives what a relocation names in the file.
func (w *elfWriter) target(r *Reloc) (SymbolID, int64) {
	if s := &w.Symbols[r.Symbol]; s.Temporary {
		return w.Section(s.Section).Symbol, r.Addend + int64(s.Value)
	}
	return r.Symbol, r.Addend
}

// orderSymbols lists the local symbols before the others, as ELF requires.
func (w *elfWriter) orderSymbols() {
	for i := range w.Symbols {
		if s := &w.Symbols[i]; s.Temporary && s.Used {
			w.Symbols[w.Section(s.Section).Symbol].Used = true
		}
	}
	const nullAndFile = 2
	w.symbolIndex = make([]uint32, len(w.Symbols))
	w.symbolOrder = make([]SymbolID, 0, len(w.Symbols))
	for _, local := range [...]bool{true, false} {
		w.firstGlobal = len(w.symbolOrder) + nullAndFile
		for i := range w.Symbols {
			s := &w.Symbols[i]
			isWanted := s.Used || s.Section != Undefined && s.Type != uint8(elf.STT_SECTION)
			if isWanted && !s.Temporary && local == (s.Binding == uint8(elf.STB_LOCAL)) {
				w.symbolIndex[i] = uint32(len(w.symbolOrder) + nullAndFile)
				w.symbolOrder = append(w.symbolOrder, SymbolID(i))
			}
		}
	}
}

func (w *elfWriter) numberSections() {
	const comdat = 1
	w.members = make([][]uint32, len(w.Groups))
	for i, g := range w.Groups {
		w.members[i] = append(make([]uint32, 0, 5), comdat)
		if g.KeepAll {
			w.members[i][0] = 0
		}
	}
	next := w.headerOf(SectionID(len(w.Sections) + 1))
	w.relocHeader = make([]uint32, len(w.Sections))
	for i := range w.Sections {
		s := &w.Sections[i]
		if s.Group != 0 {
			w.members[s.Group-1] = append(w.members[s.Group-1], w.headerOf(SectionID(i+1)))
		}
		if len(s.Relocs) > 0 {
			w.relocHeader[i] = next
			if s.Group != 0 {
				w.members[s.Group-1] = append(w.members[s.Group-1], next)
			}
			next++
		}
	}
	w.headers = make([]elf.Section64, 1, next+3)
}

func (w *elfWriter) addName(prefix, name string) uint32 {
	start := len(w.names)
	w.names = append(append(append(w.names, prefix...), name...), 0)
	return uint32(start)
}

func (w *elfWriter) addHeader(h elf.Section64) {
	if w.Machine.Is32Bit && max(h.Size, h.Addralign) >= 1<<32 {
		ir.FailUnsupported("a section whose size or alignment does not fit in 32 bits")
	}
	w.size = ir.AlignUp(w.size, min(h.Addralign, maxFileAlign))
	if h.Type != uint32(elf.SHT_NOBITS) {
		if h.Size > MaxFileSize || w.size+h.Size > MaxFileSize {
			ir.FailUnsupported("an object file of more than %d GiB", MaxFileSize>>30)
		}
		h.Off, w.size = w.size, w.size+h.Size
	} else {
		h.Off = w.size
	}
	w.headers = append(w.headers, h)
}

// planHeaders fills in the section table, and gives the index of the symbol table.
func (w *elfWriter) planHeaders() int {
	relocType, relocPrefix, relocSize := w.Machine.relocTable()
	const otherNames = 64
	room := otherNames
	for i := range w.Sections {
		room += len(relocPrefix) + len(w.Sections[i].Name) + 1
	}
	w.size, w.names = w.Machine.headerSize(), make([]byte, 1, room)
	symbolTable := uint32(cap(w.headers) - 3)
	groupName := w.addName("", ".group")
	for i, g := range w.Groups {
		w.addHeader(elf.Section64{
			Name: groupName, Type: uint32(elf.SHT_GROUP), Size: 4 * uint64(len(w.members[i])),
			Link: symbolTable, Info: w.symbolIndex[g.Signature], Addralign: 4, Entsize: 4,
		})
	}
	for i := range w.Sections {
		s := &w.Sections[i]
		flags := s.Flags
		if s.Group != 0 {
			flags |= elf.SHF_GROUP
		}
		// The name is the tail of that of its relocations.
		w.addHeader(elf.Section64{
			Name: w.addName(relocPrefix, s.Name) + uint32(len(relocPrefix)), Type: uint32(s.Type), Flags: uint64(flags),
			Size: s.Size, Addralign: s.Align, Entsize: s.EntrySize,
		})
	}
	for i := range w.Sections {
		if index := w.headerOf(SectionID(i + 1)); w.relocHeader[i] != 0 {
			own := w.headers[index]
			w.addHeader(elf.Section64{
				Name: own.Name - uint32(len(relocPrefix)), Type: uint32(relocType),
				Flags: uint64(elf.SHF_INFO_LINK) | own.Flags&uint64(elf.SHF_GROUP),
				Size:  relocSize * uint64(len(w.Sections[i].Relocs)), Link: symbolTable, Info: index,
				Addralign: w.Machine.wordSize(), Entsize: relocSize,
			})
		}
	}
	w.planTables(symbolTable)
	return int(symbolTable)
}

func (w *elfWriter) planTables(symbolTable uint32) {
	count, symbolSize := uint64(len(w.symbolOrder)+2), w.Machine.symbolSize()
	w.addHeader(elf.Section64{
		Name: w.addName("", ".symtab"), Type: uint32(elf.SHT_SYMTAB), Size: count * symbolSize,
		Link: symbolTable + 1, Info: uint32(w.firstGlobal), Addralign: w.Machine.wordSize(), Entsize: symbolSize,
	})
	// Section numbers that don't fit a symbol's sixteen bits go in a table beside it.
	var extended elf.Section64
	if w.headerOf(SectionID(len(w.Sections))) >= uint32(elf.SHN_LORESERVE) {
		extended = elf.Section64{
			Name: w.addName("", ".symtab_shndx"), Type: uint32(elf.SHT_SYMTAB_SHNDX), Size: count * 4,
			Link: symbolTable, Addralign: 4, Entsize: 4,
		}
	}
	names := elf.Section64{Name: w.addName("", ".strtab"), Type: uint32(elf.SHT_STRTAB), Addralign: 1}
	names.Size = uint64(len(w.names) + len(w.SourceFile) + 1)
	for _, id := range w.symbolOrder {
		names.Size += uint64(len(w.Symbols[id].Name) + 1)
	}
	w.addHeader(names)
	if extended.Size != 0 {
		w.addHeader(extended)
	}
}

func (w *elfWriter) writeSection(id SectionID) {
	s := w.Section(id)
	if s.Type == elf.SHT_NOBITS {
		return
	}
	contents, end := w.contents(int(w.headerOf(id))), uint64(0)
	for i := range s.Pieces {
		piece := &s.Pieces[i]
		for ; s.Flags&elf.SHF_EXECINSTR != 0 && piece.Offset-end < 16 && end < piece.Offset; end++ {
			contents[end] = w.Machine.Padding
		}
		end = piece.Offset + uint64(copy(contents[piece.Offset:], piece.Bytes))
	}
	if len(s.Relocs) == 0 {
		return
	}
	m, table := w.Machine, w.contents(int(w.relocHeader[id-1]))[:0]
	for i := range s.Relocs {
		r := &s.Relocs[i]
		symbol, addend := w.target(r)
		table = m.appendWord(m.appendWord(table, r.Offset), uint64(w.symbolIndex[symbol])<<m.typeBits()|uint64(r.Type))
		if m.Field == nil {
			table = m.appendWord(table, uint64(addend))
		} else {
			putSigned(contents[r.Offset:][:m.Field(r.Type).Bytes], addend)
		}
	}
}

func (w *elfWriter) writeSymbols(symbolTable int) {
	m, table := w.Machine, w.contents(symbolTable)
	w.names = append(w.contents(symbolTable + 1)[:0], w.names...)
	write := func(index uint32, s *Symbol) {
		entry := table[uint64(index)*m.symbolSize():]
		attributes, extent := entry[4:], entry[8:8]
		if m.Is32Bit {
			attributes, extent = entry[12:], entry[4:4]
		}
		section := uint32(elf.SHN_UNDEF)
		switch {
		case s.Section == Absolute:
			section = uint32(elf.SHN_ABS)
		case s.Section == Common:
			section = uint32(elf.SHN_COMMON)
		case s.Section != Undefined:
			section = w.headerOf(s.Section)
			if section >= uint32(elf.SHN_LORESERVE) {
				binary.LittleEndian.PutUint32(w.contents(symbolTable + 2)[4*index:], section)
				section = uint32(elf.SHN_XINDEX)
			}
		}
		if name := w.addName("", s.Name); s.Name != "" {
			binary.LittleEndian.PutUint32(entry, name)
		}
		attributes[0], attributes[1] = s.Binding<<4|s.Type, s.Visibility
		binary.LittleEndian.PutUint16(attributes[2:], uint16(section))
		m.appendWord(m.appendWord(extent, s.Value), s.Size)
	}
	write(1, &Symbol{Name: w.SourceFile, Section: Absolute, Type: uint8(elf.STT_FILE)})
	for _, id := range w.symbolOrder {
		write(w.symbolIndex[id], &w.Symbols[id])
	}
}

func (w *elfWriter) writeHeaders() {
	m, le, tableOffset := w.Machine, binary.LittleEndian, ir.AlignUp(w.size, 8)
	class := elf.ELFCLASS64
	if m.Is32Bit {
		class = elf.ELFCLASS32
	}
	count, names := uint64(len(w.headers)), uint32(cap(w.headers)-2)
	if count >= uint64(elf.SHN_LORESERVE) {
		w.headers[0].Size, count = count, 0
	}
	if names >= uint32(elf.SHN_LORESERVE) {
		w.headers[0].Link, names = names, uint32(elf.SHN_XINDEX)
	}
	h := append(w.out[:0], elf.ELFMAG...)
	h = append(h, byte(class), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT), byte(w.osABI()))[:elf.EI_NIDENT]
	h = le.AppendUint32(le.AppendUint16(le.AppendUint16(h, uint16(elf.ET_REL)), uint16(w.Machine.ELF)), uint32(elf.EV_CURRENT))
	h = le.AppendUint32(m.appendWord(m.appendWord(m.appendWord(h, 0), 0), tableOffset), 0)
	for _, field := range [...]uint16{uint16(m.headerSize()), 0, 0, uint16(m.sectionSize()), uint16(count), uint16(names)} {
		h = le.AppendUint16(h, field)
	}
	table := w.out[tableOffset:tableOffset]
	for i := range w.headers {
		s := &w.headers[i]
		table = m.appendWord(le.AppendUint32(le.AppendUint32(table, s.Name), s.Type), s.Flags)
		table = m.appendWord(m.appendWord(m.appendWord(table, 0), s.Off), s.Size)
		table = m.appendWord(m.appendWord(le.AppendUint32(le.AppendUint32(table, s.Link), s.Info), s.Addralign), s.Entsize)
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

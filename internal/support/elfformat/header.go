package elfformat

import "debug/elf"

// Header holds the fields of the file header that the caller chooses.
type Header struct {
	Machine elf.Machine
	OSABI   elf.OSABI
	// Flags is e_flags, in which ARM and MIPS name their ABI.
	Flags uint32
	// SectionNames is the index of the string table that has the sections' names.
	SectionNames uint32
}

// sectionTableAlign suits both classes.
const sectionTableAlign = 8

// HeaderSize is the size of the file header.
func (f Format) HeaderSize() int { return 40 + 3*f.wordSize() }

// SectionHeaderSize is the size of an entry of the section table.
func (f Format) SectionHeaderSize() int { return 16 + 6*f.wordSize() }

// SectionTableRoom is the most that [Format.Finish] appends for a number of sections.
func (f Format) SectionTableRoom(sections int) int {
	return sectionTableAlign + sections*f.SectionHeaderSize()
}

// IsExtended reports whether a section index or count is too large for its 16-bit field, and so
// needs extended numbering.
func IsExtended(n uint32) bool { return n >= uint32(elf.SHN_LORESERVE) }

// Finish completes a file that holds [Format.HeaderSize] zeros and then the sections' contents. It
// fills in the file header and appends the section table. sections[0] stands for the null section.
func (f Format) Finish(file []byte, h Header, sections []elf.Section64) []byte {
	// Numbers that overflow the file header go in the null section's.
	var null elf.Section64
	count := uint32(len(sections))
	if IsExtended(count) {
		null.Size = uint64(count)
		count = 0
	}
	if IsExtended(h.SectionNames) {
		null.Link = h.SectionNames
		h.SectionNames = uint32(elf.SHN_XINDEX)
	}
	for len(file)%sectionTableAlign != 0 {
		file = append(file, 0)
	}
	f.putHeader(file, h, uint64(len(file)), uint16(count))
	file = f.appendSectionHeader(file, &null)
	for i := 1; i < len(sections); i++ {
		file = f.appendSectionHeader(file, &sections[i])
	}
	return file
}

func (f Format) putHeader(file []byte, h Header, sectionTable uint64, sections uint16) {
	copy(file, elf.ELFMAG)
	file[elf.EI_CLASS] = byte(f.Class)
	file[elf.EI_DATA] = byte(elf.ELFDATA2LSB)
	file[elf.EI_VERSION] = byte(elf.EV_CURRENT)
	file[elf.EI_OSABI] = byte(h.OSABI)

	out := file[:elf.EI_NIDENT]
	out = order.AppendUint16(out, uint16(elf.ET_REL))
	out = order.AppendUint16(out, uint16(h.Machine))
	out = order.AppendUint32(out, uint32(elf.EV_CURRENT))
	out = f.appendWord(out, 0) // e_entry
	out = f.appendWord(out, 0) // e_phoff
	out = f.appendWord(out, sectionTable)
	out = order.AppendUint32(out, h.Flags)
	out = order.AppendUint16(out, uint16(f.HeaderSize()))
	out = order.AppendUint16(out, 0) // e_phentsize
	out = order.AppendUint16(out, 0) // e_phnum
	out = order.AppendUint16(out, uint16(f.SectionHeaderSize()))
	out = order.AppendUint16(out, sections)
	order.AppendUint16(out, uint16(h.SectionNames))
}

func (f Format) appendSectionHeader(to []byte, s *elf.Section64) []byte {
	to = order.AppendUint32(to, s.Name)
	to = order.AppendUint32(to, s.Type)
	to = f.appendWord(to, s.Flags)
	to = f.appendWord(to, s.Addr)
	to = f.appendWord(to, s.Off)
	to = f.appendWord(to, s.Size)
	to = order.AppendUint32(to, s.Link)
	to = order.AppendUint32(to, s.Info)
	to = f.appendWord(to, s.Addralign)
	return f.appendWord(to, s.Entsize)
}

// SectionHeader decodes entry i of a section table.
func (f Format) SectionHeader(table []byte, i int) elf.Section64 {
	entry := table[i*f.SectionHeaderSize():]
	fromFlags := entry[8:]
	fromLink := fromFlags[4*f.wordSize():]
	fromAlign := fromLink[8:]
	return elf.Section64{
		Name:      order.Uint32(entry),
		Type:      order.Uint32(entry[4:]),
		Flags:     f.word(fromFlags, 0),
		Addr:      f.word(fromFlags, 1),
		Off:       f.word(fromFlags, 2),
		Size:      f.word(fromFlags, 3),
		Link:      order.Uint32(fromLink),
		Info:      order.Uint32(fromLink[4:]),
		Addralign: f.word(fromAlign, 0),
		Entsize:   f.word(fromAlign, 1),
	}
}

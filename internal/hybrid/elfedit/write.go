package elfedit

import (
	"debug/elf"
)

// Bytes encodes the object. Sections and symbols get new numbers on the way.
func (f *File) Bytes() []byte {
	w := writer{File: f}
	w.number()
	w.allocate()
	for _, g := range f.Groups {
		w.writeGroup(g)
	}
	for i := range f.Sections {
		w.writeSection(i)
	}
	w.writeSymbols()
	return w.finish()
}

type writer struct {
	*File
	out     []byte
	names   []byte // one table serves sections and symbols
	headers []elf.Section64

	sectionNumber []uint32 // a section's relocations take the number after it
	grouped       []bool
	symbolNumber  []uint32
	symbolOrder   []int
	locals        uint32
	symtab        uint32 // followed by the string table
}

// number fixes the output order: groups come before their members, and locals before globals.
func (w *writer) number() {
	next := uint32(1 + len(w.Groups))
	w.sectionNumber, w.grouped = make([]uint32, len(w.Sections)), make([]bool, len(w.Sections))
	for i := range w.Sections {
		if s := &w.Sections[i]; s.Type != elf.SHT_NULL {
			w.sectionNumber[i] = next
			next += 1 + uint32(min(len(s.Relocs), 1))
		}
	}
	w.symtab = next
	w.symbolNumber, w.symbolOrder = make([]uint32, len(w.Symbols)), make([]int, 0, len(w.Symbols))
	for _, local := range []bool{true, false} {
		w.locals = uint32(len(w.symbolOrder))
		for i := range w.Symbols {
			if s := &w.Symbols[i]; s.Local() == local && (s.Section <= 0 || w.sectionNumber[s.Section] != 0) {
				w.symbolNumber[i] = uint32(len(w.symbolOrder))
				w.symbolOrder = append(w.symbolOrder, i)
			}
		}
	}
}

// allocate makes room enough, since growing would triple the memory that a large object takes.
func (w *writer) allocate() {
	const padding, slack = 8, 1 << 10
	_, _, relocSize := w.relocTables()
	headers, names, size := int(w.symtab)+3, slack, slack+len(w.Symbols)*(w.symbolSize()+4)
	for i := range w.Sections {
		if s := &w.Sections[i]; s.Type != elf.SHT_NULL {
			names += len(s.Name) + padding
			size += len(s.Data) + len(s.Relocs)*relocSize + 2*padding
		}
	}
	for i := range w.Symbols {
		names += len(w.Symbols[i].Name) + 1
	}
	w.headers, w.names = make([]elf.Section64, 1, headers), make([]byte, 1, names)
	w.out = make([]byte, w.headerSize(), size+names+headers*w.sectionHeaderSize())
}

func (w *writer) name(s string) uint32 {
	if s == "" {
		return 0
	}
	at := len(w.names)
	w.names = append(append(w.names, s...), 0)
	return uint32(at)
}

func (w *writer) align() uint64 {
	w.out = append(w.out, make([]byte, -len(w.out)&7)...)
	return uint64(len(w.out))
}

func (w *writer) add(h elf.Section64, data []byte) {
	h.Off = w.align()
	if elf.SectionType(h.Type) != elf.SHT_NOBITS {
		h.Size = uint64(len(data))
	}
	w.out = append(w.out, data...)
	w.headers = append(w.headers, h)
}

func (w *writer) writeGroup(g Group) {
	data := make([]byte, 4)
	if g.Comdat {
		order.PutUint32(data, comdatFlag)
	}
	for _, member := range g.Members {
		w.grouped[member] = true
		data = order.AppendUint32(data, w.sectionNumber[member])
		if len(w.Sections[member].Relocs) > 0 {
			data = order.AppendUint32(data, w.sectionNumber[member]+1)
		}
	}
	w.add(elf.Section64{
		Name: w.name(".group"), Type: uint32(elf.SHT_GROUP),
		Link: w.symtab, Info: w.symbolNumber[g.Signature], Addralign: 4, Entsize: 4,
	}, data)
}

func (w *writer) writeSection(i int) {
	s := &w.Sections[i]
	if s.Type == elf.SHT_NULL {
		return
	}
	var group elf.SectionFlag
	if w.grouped[i] {
		group = elf.SHF_GROUP
	}
	tableType, prefix, relocSize := w.relocTables()
	name := w.name(prefix + s.Name)
	w.add(elf.Section64{
		Name: name + uint32(len(prefix)), Type: uint32(s.Type), Flags: uint64(s.Flags | group),
		Size: s.Size, Link: w.sectionNumber[s.Link], Addralign: s.Align, Entsize: s.EntrySize,
	}, s.Data)
	if len(s.Relocs) == 0 {
		return
	}
	written, data := w.out[len(w.out)-len(s.Data):], make([]byte, 0, len(s.Relocs)*relocSize)
	for _, r := range s.Relocs {
		data = w.appendWords(data, r.Offset, uint64(w.symbolNumber[r.Symbol])<<w.typeBits()|uint64(r.Type))
		if tableType == elf.SHT_RELA {
			data = w.appendWords(data, uint64(r.Addend))
		} else {
			putSigned(written[r.Offset:][:w.AddendSize(r.Type)], r.Addend)
		}
	}
	w.add(elf.Section64{
		Name: name, Type: uint32(tableType), Flags: uint64(elf.SHF_INFO_LINK | group),
		Link: w.symtab, Info: w.sectionNumber[i], Addralign: uint64(w.wordSize()), Entsize: uint64(relocSize),
	}, data)
}

func (w *writer) writeSymbols() {
	table := make([]byte, 0, len(w.symbolOrder)*w.symbolSize())
	extended := make([]byte, 4*len(w.symbolOrder))
	for n, i := range w.symbolOrder {
		s := &w.Symbols[i]
		section := uint32(-s.Section)
		if s.Section > 0 {
			section = w.sectionNumber[s.Section]
			if section >= uint32(elf.SHN_LORESERVE) {
				order.PutUint32(extended[4*n:], section)
				section = uint32(elf.SHN_XINDEX)
			}
		}
		table = order.AppendUint32(table, w.name(s.Name))
		if !w.wide() {
			table = w.appendWords(table, s.Value, s.Size)
		}
		table = order.AppendUint16(append(table, elf.ST_INFO(s.Bind, s.Type), s.Other), uint16(section))
		if w.wide() {
			table = w.appendWords(table, s.Value, s.Size)
		}
	}
	symtab, strtab, shndx := w.name(".symtab"), w.name(".strtab"), w.name(".symtab_shndx")
	w.add(elf.Section64{
		Name: symtab, Type: uint32(elf.SHT_SYMTAB), Link: w.symtab + 1, Info: w.locals,
		Addralign: uint64(w.wordSize()), Entsize: uint64(w.symbolSize()),
	}, table)
	w.add(elf.Section64{Name: strtab, Type: uint32(elf.SHT_STRTAB), Addralign: 1}, w.names)
	if len(w.headers) >= int(elf.SHN_LORESERVE) {
		w.add(elf.Section64{Name: shndx, Type: uint32(elf.SHT_SYMTAB_SHNDX), Link: w.symtab, Addralign: 4, Entsize: 4}, extended)
	}
}

func (w *writer) finish() []byte {
	count, names := uint16(len(w.headers)), uint16(w.symtab+1)
	// Counts that overflow the header go in the null section.
	if len(w.headers) >= int(elf.SHN_LORESERVE) {
		count, w.headers[0].Size = 0, uint64(len(w.headers))
	}
	if w.symtab+1 >= uint32(elf.SHN_LORESERVE) {
		names, w.headers[0].Link = uint16(elf.SHN_XINDEX), w.symtab+1
	}
	table := w.align()
	header := append(append(w.out[:0], elf.ELFMAG...), byte(w.Class), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT), byte(w.OSABI))
	header = order.AppendUint16(order.AppendUint16(header[:elf.EI_NIDENT], uint16(elf.ET_REL)), uint16(w.Machine))
	header = w.appendWords(order.AppendUint32(header, uint32(elf.EV_CURRENT)), 0, 0, table)
	header = order.AppendUint32(header, w.Flags)
	for _, field := range []uint16{uint16(w.headerSize()), 0, 0, uint16(w.sectionHeaderSize()), count, names} {
		header = order.AppendUint16(header, field)
	}
	out := w.out
	for _, h := range w.headers {
		out = w.appendWords(order.AppendUint32(order.AppendUint32(out, h.Name), h.Type), h.Flags, 0, h.Off, h.Size)
		out = w.appendWords(order.AppendUint32(order.AppendUint32(out, h.Link), h.Info), h.Addralign, h.Entsize)
	}
	return out
}

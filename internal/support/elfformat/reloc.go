package elfformat

import "debug/elf"

// Reloc is a relocation. It has its addend whether the format is REL or RELA.
type Reloc struct {
	Offset uint64
	Addend int64
	Symbol uint32
	Type   uint32
}

// IsREL reports whether addends are kept in the places that are relocated, and not in the table.
func (f Format) IsREL() bool { return f.AddendField != nil }

// RelocTableType is the type of a section of relocations.
func (f Format) RelocTableType() elf.SectionType {
	if f.IsREL() {
		return elf.SHT_REL
	}
	return elf.SHT_RELA
}

// RelocPrefix is what a section of relocations has in front of the name of its target.
func (f Format) RelocPrefix() string {
	if f.IsREL() {
		return ".rel"
	}
	return ".rela"
}

// RelocSize is the size of an entry of a section of relocations.
func (f Format) RelocSize() int {
	if f.IsREL() {
		return 2 * f.wordSize()
	}
	return 3 * f.wordSize()
}

// typeBits is the width of the type in r_info. The symbol has the bits above.
func (f Format) typeBits() int {
	if f.is64Bit() {
		return 32
	}
	return 8
}

// RelocTableHeader describes the relocations of the section with the header target and the index
// targetIndex. That section's name must come from [StringTable.AddSection].
func (f Format) RelocTableHeader(target *elf.Section64, targetIndex, symtab uint32, relocs int) elf.Section64 {
	return elf.Section64{
		Name:      target.Name - uint32(len(f.RelocPrefix())),
		Type:      uint32(f.RelocTableType()),
		Flags:     uint64(elf.SHF_INFO_LINK) | target.Flags&uint64(elf.SHF_GROUP),
		Size:      uint64(relocs * f.RelocSize()),
		Link:      symtab,
		Info:      targetIndex,
		Addralign: uint64(f.wordSize()),
		Entsize:   uint64(f.RelocSize()),
	}
}

// AppendReloc appends an entry to the relocations of a section. If they are REL, it stores the
// addend in that section's contents, over the one that was there.
func (f Format) AppendReloc(table, contents []byte, r Reloc) []byte {
	table = f.appendWord(table, r.Offset)
	table = f.appendWord(table, uint64(r.Symbol)<<f.typeBits()|uint64(r.Type))
	if !f.IsREL() {
		return f.appendWord(table, uint64(r.Addend))
	}
	f.AddendField(r.Type).put(contents[r.Offset:], r.Addend)
	return table
}

// Reloc decodes entry i of the relocations of a section with these contents. If a REL addend lies
// outside the contents, it leaves that out and reports false.
func (f Format) Reloc(table, contents []byte, i int) (r Reloc, ok bool) {
	entry := table[i*f.RelocSize():][:f.RelocSize()]
	info := f.word(entry, 1)
	r = Reloc{
		Offset: f.word(entry, 0),
		Symbol: uint32(info >> f.typeBits()),
		Type:   uint32(info & (1<<f.typeBits() - 1)),
	}
	if !f.IsREL() {
		r.Addend = signed(entry[2*f.wordSize():])
		return r, true
	}
	field := f.AddendField(r.Type)
	if r.Offset+field.Size > uint64(len(contents)) {
		return r, false
	}
	r.Addend = field.get(contents[r.Offset:])
	return r, true
}

// ClearAddend zeroes a REL relocation's addend in its section's contents.
func (f Format) ClearAddend(contents []byte, r Reloc) {
	f.AddendField(r.Type).put(contents[r.Offset:], 0)
}

// Field is the place in which a REL relocation keeps its addend.
type Field struct {
	// Size is the number of bytes at the relocation's offset.
	Size uint64
	// Immediate is set if those bytes are an instruction, of which the addend has only some bits.
	// If it is nil, they are the addend, as a signed integer.
	Immediate Immediate
}

// Immediate is how a kind of instruction encodes an addend.
type Immediate interface {
	// Get returns the addend.
	Get(instruction []byte) int64
	// Put replaces the addend, and keeps the instruction's other bits.
	Put(instruction []byte, addend int64)
}

func (f Field) get(place []byte) int64 {
	if f.Immediate != nil {
		return f.Immediate.Get(place[:f.Size])
	}
	return signed(place[:f.Size])
}

func (f Field) put(place []byte, addend int64) {
	if f.Immediate != nil {
		f.Immediate.Put(place[:f.Size], addend)
		return
	}
	putSigned(place[:f.Size], addend)
}

func putSigned(data []byte, value int64) {
	for i := range data {
		data[i] = byte(value >> (8 * i))
	}
}

// signed reads a signed integer of up to eight bytes.
func signed(data []byte) int64 {
	var word [8]byte
	copy(word[8-len(data):], data)
	return int64(order.Uint64(word[:])) >> (64 - 8*len(data))
}

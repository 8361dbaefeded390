package elfformat

import "debug/elf"

// ExtendedIndexSize is the size of an entry of .symtab_shndx, which has one for each symbol.
const ExtendedIndexSize = 4

// SymbolSize is the size of an entry of the symbol table.
func (f Format) SymbolSize() int { return 8 + 2*f.wordSize() }

// SymbolTableHeader describes .symtab. The local symbols come first, and its names are in the
// section strtab.
func (f Format) SymbolTableHeader(name, strtab uint32, locals, symbols int) elf.Section64 {
	return elf.Section64{
		Name:      name,
		Type:      uint32(elf.SHT_SYMTAB),
		Size:      uint64(symbols * f.SymbolSize()),
		Link:      strtab,
		Info:      uint32(locals),
		Addralign: uint64(f.wordSize()),
		Entsize:   uint64(f.SymbolSize()),
	}
}

// AppendSymbol appends an entry to a symbol table. The two classes order its fields differently.
func (f Format) AppendSymbol(table []byte, s elf.Sym64) []byte {
	table = order.AppendUint32(table, s.Name)
	if f.is64Bit() {
		table = append(table, s.Info, s.Other)
		table = order.AppendUint16(table, s.Shndx)
		table = order.AppendUint64(table, s.Value)
		return order.AppendUint64(table, s.Size)
	}
	table = order.AppendUint32(table, uint32(s.Value))
	table = order.AppendUint32(table, uint32(s.Size))
	table = append(table, s.Info, s.Other)
	return order.AppendUint16(table, s.Shndx)
}

// Symbol decodes entry i of a symbol table.
func (f Format) Symbol(table []byte, i int) elf.Sym64 {
	entry := table[i*f.SymbolSize():]
	fromInfo, fromValue := entry[4:], entry[8:]
	if !f.is64Bit() {
		fromInfo, fromValue = entry[12:], entry[4:]
	}
	return elf.Sym64{
		Name:  order.Uint32(entry),
		Info:  fromInfo[0],
		Other: fromInfo[1],
		Shndx: order.Uint16(fromInfo[2:]),
		Value: f.word(fromValue, 0),
		Size:  f.word(fromValue, 1),
	}
}

// ExtendedIndexes is the contents of .symtab_shndx, which holds the section indexes that do not
// fit in their symbols.
type ExtendedIndexes []byte

// ExtendedIndexesHeader describes .symtab_shndx, for the symbol table in the section symtab.
func ExtendedIndexesHeader(name, symtab uint32, symbols int) elf.Section64 {
	return elf.Section64{
		Name:      name,
		Type:      uint32(elf.SHT_SYMTAB_SHNDX),
		Size:      uint64(symbols * ExtendedIndexSize),
		Link:      symtab,
		Addralign: ExtendedIndexSize,
		Entsize:   ExtendedIndexSize,
	}
}

// Encode returns the Shndx of a symbol that is defined in a section. If the section's index does
// not fit, it stores it in x.
func (x ExtendedIndexes) Encode(symbol int, section uint32) uint16 {
	if !IsExtended(section) {
		return uint16(section)
	}
	order.PutUint32(x[symbol*ExtendedIndexSize:], section)
	return uint16(elf.SHN_XINDEX)
}

// Decode returns the index of a symbol's section. It reports false if shndx is a reserved value,
// such as SHN_ABS, that stands for no section.
func (x ExtendedIndexes) Decode(symbol int, shndx uint16) (section uint32, ok bool) {
	at := symbol * ExtendedIndexSize
	if shndx == uint16(elf.SHN_XINDEX) && at+ExtendedIndexSize <= len(x) {
		return order.Uint32(x[at:]), true
	}
	return uint32(shndx), !IsExtended(uint32(shndx))
}

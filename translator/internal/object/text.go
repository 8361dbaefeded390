package object

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strconv"

	"example.com/sz/translator/internal/ir"
)

const bytesPerLine = 16

// A textWriter prints an object so that an assembler makes the same one again. Each instruction
// assembles to the length that our encoder gave it, so tables that hold offsets stay plain bytes.
//
// It goes through each section by offset, and merges its contents, its symbols and its relocations.
type textWriter struct {
	*Object
	out []byte

	// current is being printed, and has been up to offset.
	current SectionID
	offset  uint64
	// symbols and relocs are those of current that are left to print, by offset.
	symbols []SymbolID
	relocs  []Reloc
}

// Text is the object as assembly, after some opening directives. Pieces without lines are printed as bytes.
func (o *Object) Text(opening string) []byte {
	w := textWriter{Object: o, out: []byte(opening)}
	if isQuotable(o.SourceFile) {
		w.printf("\t.file\t\"%s\"\n", o.SourceFile)
	}
	for _, v := range o.Versions {
		w.printf("\t.symver\t%s,%s\n", w.name(v.Symbol), mustQuote(v.Name))
	}
	bySection := make([][]SymbolID, len(o.Sections))
	for i := range o.Symbols {
		s := &o.Symbols[i]
		if !s.isNeeded() {
			continue
		}
		if s.IsInSection() {
			bySection[s.Section-1] = append(bySection[s.Section-1], SymbolID(i))
		} else {
			w.printSectionlessSymbol(SymbolID(i))
		}
	}
	for i, symbols := range bySection {
		w.printSection(SectionID(i+1), symbols)
	}
	return w.out
}

func (w *textWriter) printf(format string, args ...any) { w.out = fmt.Appendf(w.out, format, args...) }

// name is what the text calls a symbol. A label stands in for a section symbol.
func (w *textWriter) name(id SymbolID) string {
	s := &w.Symbols[id]
	if s.isSectionSymbol() {
		return ".L__sz_section_" + strconv.Itoa(int(s.Section))
	}
	return mustQuote(s.Name)
}

// typeText spells the type of a symbol or a section.
func (w *textWriter) typeText(name string) string {
	if w.Machine.AtStartsComment {
		return "%" + name
	}
	return "@" + name
}

// printAttributes prints a symbol's binding, visibility and type.
func (w *textWriter) printAttributes(id SymbolID) {
	s := &w.Symbols[id]
	name := w.name(id)
	switch elf.SymBind(s.Binding) {
	case elf.STB_GLOBAL:
		w.printf("\t.globl\t%s\n", name)
	case elf.STB_WEAK:
		w.printf("\t.weak\t%s\n", name)
	}
	switch elf.SymVis(s.Visibility) {
	case elf.STV_HIDDEN:
		w.printf("\t.hidden\t%s\n", name)
	case elf.STV_PROTECTED:
		w.printf("\t.protected\t%s\n", name)
	}
	switch elf.SymType(s.Type) {
	case elf.STT_FUNC:
		w.printf("\t.type\t%s,%s\n", name, w.typeText("function"))
	case elf.STT_OBJECT:
		w.printf("\t.type\t%s,%s\n", name, w.typeText("object"))
	case elf.STT_TLS:
		w.printf("\t.type\t%s,%s\n", name, w.typeText("tls_object"))
	case elf.STT_GNU_IFUNC:
		w.printf("\t.type\t%s,%s\n", name, w.typeText("gnu_indirect_function"))
	}
}

// printSectionlessSymbol prints an undefined, common or absolute symbol.
func (w *textWriter) printSectionlessSymbol(id SymbolID) {
	switch s := &w.Symbols[id]; s.Section {
	case Common:
		w.printf("\t.comm\t%s,%d,%d\n", w.name(id), s.Size, s.Value)
	case Absolute:
		w.printf("\t.set\t%s,%d\n", w.name(id), int64(s.Value))
	}
	w.printAttributes(id)
}

// sectionFlagLetters are the flags of the .section directive.
var sectionFlagLetters = [...]struct {
	flag   elf.SectionFlag
	letter string
}{
	{elf.SHF_ALLOC, "a"},
	{elf.SHF_WRITE, "w"},
	{elf.SHF_EXECINSTR, "x"},
	{elf.SHF_TLS, "T"},
	{elf.SHF_MERGE, "M"},
	{elf.SHF_STRINGS, "S"},
	{FlagRetain, "R"},
	{FlagLarge, "l"},
}

// sectionTypeName is what the .section directive calls a type.
func (w *textWriter) sectionTypeName(t elf.SectionType) string {
	switch t {
	case elf.SHT_PROGBITS:
		return "progbits"
	case elf.SHT_NOBITS:
		return "nobits"
	case elf.SHT_NOTE:
		return "note"
	case elf.SHT_INIT_ARRAY:
		return "init_array"
	case elf.SHT_FINI_ARRAY:
		return "fini_array"
	case elf.SHT_PREINIT_ARRAY:
		return "preinit_array"
	case w.Machine.UnwindType:
		return "unwind"
	}
	return fmt.Sprintf("%#x", uint32(t))
}

func (w *textWriter) printSectionDirective(id SectionID) {
	s := w.Section(id)
	var flags, arguments string
	for _, f := range sectionFlagLetters {
		if s.Flags&f.flag != 0 {
			flags += f.letter
		}
	}
	if s.Flags&elf.SHF_MERGE != 0 {
		arguments = fmt.Sprint(",", s.EntrySize)
	}
	if s.LinkedTo != Undefined {
		flags += "o"
		arguments += "," + w.name(w.Section(s.LinkedTo).Symbol)
	}
	unique := fmt.Sprint(",unique,", id)
	if s.Group != 0 {
		group := w.Groups[s.Group-1]
		flags += "G"
		arguments += "," + w.name(group.Signature)
		if group.KeepAll {
			unique = "" // llvm-mc takes nothing but "comdat" after a group's name
		} else {
			arguments += ",comdat"
		}
	}
	typeName := w.typeText(w.sectionTypeName(s.Type))
	w.printf("\n\t.section\t%s,\"%s\",%s%s%s\n", mustQuote(s.Name), flags, typeName, arguments, unique)
	w.printf("\t.balign\t%d\n", s.Align)
}

func (w *textWriter) printSection(id SectionID, symbols []SymbolID) {
	s := w.Section(id)
	byValue := func(a, b SymbolID) int { return cmp.Compare(w.Symbols[a].Value, w.Symbols[b].Value) }
	byOffset := func(a, b Reloc) int { return cmp.Compare(a.Offset, b.Offset) }
	w.current = id
	w.offset = 0
	w.symbols = symbols
	slices.SortStableFunc(w.symbols, byValue)
	w.relocs = slices.Clone(s.Relocs)
	slices.SortStableFunc(w.relocs, byOffset)

	w.printSectionDirective(id)
	for _, piece := range s.Pieces {
		var fill byte
		if s.isPadding(piece.Offset - w.offset) {
			fill = w.Machine.Padding
		}
		w.skipTo(piece.Offset, fill)
		w.printPiece(piece)
	}
	w.skipTo(s.Size, 0)
	w.defineSymbols()

	// What is left are aliases that point past the end.
	for _, alias := range w.symbols {
		w.printAttributes(alias)
		distance := int64(w.Symbols[alias].Value - w.offset)
		w.printf("\t.set\t%s,%s\n", w.name(alias), WithOffset(".", distance))
	}
}

func (w *textWriter) printPiece(piece Piece) {
	for _, line := range piece.Lines {
		w.printBytes(piece.Bytes[w.offset-piece.Offset : line.Offset])
		w.defineSymbols()
		w.printf("%s\n", line.Text)
		w.offset += uint64(line.Length)
		// The line's operands imply its relocations.
		for len(w.relocs) > 0 && w.relocs[0].Offset < w.offset {
			w.relocs = w.relocs[1:]
		}
	}
	w.printBytes(piece.Bytes[w.offset-piece.Offset:])
}

// defineSymbols prints the symbols up to the current offset. One may lie within the last line.
func (w *textWriter) defineSymbols() {
	for len(w.symbols) > 0 && w.Symbols[w.symbols[0]].Value <= w.offset {
		id := w.symbols[0]
		w.symbols = w.symbols[1:]
		s := &w.Symbols[id]
		w.printAttributes(id)
		if s.Size != 0 {
			w.printf("\t.size\t%s,%d\n", w.name(id), s.Size)
		}
		if s.Value == w.offset {
			w.printf("%s:\n", w.name(id))
		} else {
			w.printf("\t.set\t%s,.-%d\n", w.name(id), w.offset-s.Value)
		}
	}
}

// plainBytes is how many of the next n bytes come before any symbol or relocation.
func (w *textWriter) plainBytes(n uint64) uint64 {
	if len(w.symbols) > 0 {
		n = min(n, w.Symbols[w.symbols[0]].Value-w.offset)
	}
	if len(w.relocs) > 0 {
		n = min(n, w.relocs[0].Offset-w.offset)
	}
	return n
}

func (w *textWriter) skipTo(offset uint64, fill byte) {
	for w.offset < offset {
		w.defineSymbols()
		covered := w.printRelocs(nil, offset-w.offset)
		if covered == 0 {
			n := w.plainBytes(offset - w.offset)
			w.printf("\t.skip\t%d,%#x\n", n, fill)
			w.offset += n
		}
	}
}

func (w *textWriter) printBytes(data []byte) {
	for len(data) > 0 {
		w.defineSymbols()
		covered := w.printRelocs(data, uint64(len(data)))
		if covered == 0 {
			covered = w.plainBytes(min(uint64(len(data)), bytesPerLine))
			w.printByteLine(data[:covered])
		}
		data = data[covered:]
	}
}

func (w *textWriter) printByteLine(data []byte) {
	const digits = "0123456789abcdef"
	out := w.out
	separator := "\t.byte\t0x"
	for _, b := range data {
		out = append(out, separator...)
		out = append(out, digits[b>>4], digits[b&15])
		separator = ",0x"
	}
	w.out = append(out, '\n')
	w.offset += uint64(len(data))
}

// printRelocs prints the relocations at the current offset. If it prints a relocated field too, which
// may take up to room bytes, it stops there and gives the field's size. data is the bytes there, if any.
func (w *textWriter) printRelocs(data []byte, room uint64) (covered uint64) {
	for covered == 0 && len(w.relocs) > 0 && w.relocs[0].Offset <= w.offset {
		r := w.relocs[0]
		w.relocs = w.relocs[1:]
		if w.Machine.Field != nil {
			covered = w.printREL(r, data, room)
		} else {
			covered = w.printRELA(r, room)
		}
	}
	w.offset += covered
	return covered
}

// printRELA prints a pointer as a field. Any other relocation is a directive, which covers no bytes.
func (w *textWriter) printRELA(r Reloc, room uint64) (covered uint64) {
	target := WithOffset(w.name(r.Symbol), r.Addend)
	if r.Type == w.Machine.Absolute[3] && r.Offset == w.offset && room >= 8 {
		w.printf("\t.quad\t%s\n", target)
		return 8
	}
	place := WithOffset(".", int64(r.Offset-w.offset))
	w.printf("\t.reloc\t%s,%s,%s\n", place, w.Machine.RelocName(r.Type), target)
	return 0
}

// dataDirectives are by size in bytes.
var dataDirectives = [...]string{1: "byte", 2: "short", 4: "long", 8: "quad"}

// printInstruction prints one whose immediate holds an addend. It prefers text, for the reason that printREL has.
func (w *textWriter) printInstruction(r Reloc, field Field, instruction []byte) {
	if respell := w.Machine.Respell; respell != nil {
		if text := respell(instruction, r.Type, WithOffset(w.name(r.Symbol), r.Addend)); text != "" {
			w.printf("\t%s\n", text)
			return
		}
	}
	instruction = slices.Clone(instruction)
	field.Immediate.Put(instruction, r.Addend)
	w.printf("\t.reloc\t.,%s,%s\n", w.Machine.RelocName(r.Type), w.name(r.Symbol))
	w.printByteLine(instruction)
	w.offset -= field.Bytes // printRelocs counts them
}

// printREL prints a field that holds its addend. It prefers an expression, since for such a field
// .reloc drops any addend, and before llvm-mc 22 a local symbol's offset too.
func (w *textWriter) printREL(r Reloc, data []byte, room uint64) (covered uint64) {
	field := w.Machine.Field(r.Type)
	if r.Offset != w.offset || field.Bytes > room {
		ir.FailUnsupported("relocations that overlap, in assembly text; use -filetype=obj")
	}
	if field.Immediate != nil {
		w.printInstruction(r, field, data[:field.Bytes])
		return field.Bytes
	}
	// The assembler would fold a distance within the section, though a global symbol can be preempted.
	symbol := &w.Symbols[r.Symbol]
	isRelative := slices.Contains(w.Machine.Relative[:], r.Type)
	wouldFold := isRelative && symbol.Section == w.current && !symbol.isLocal()
	var value string
	if field.Spelling != "" && !wouldFold {
		value = WithOffset(fmt.Sprintf(field.Spelling, w.name(r.Symbol)), r.Addend)
	} else {
		w.printf("\t.reloc\t.,%s,%s\n", w.Machine.RelocName(r.Type), w.name(r.Symbol))
		value = strconv.FormatInt(r.Addend, 10)
	}
	if field.Bytes > 0 {
		w.printf("\t.%s\t%s\n", cmp.Or(field.Directive, dataDirectives[field.Bytes]), value)
	}
	return field.Bytes
}

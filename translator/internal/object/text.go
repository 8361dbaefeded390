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

// A textWriter spells an object so that an assembler makes the same one again. Each instruction
// assembles to the length that our encoder gave it, so tables that hold offsets stay plain bytes.
type textWriter struct {
	*Object
	out []byte
	// What the current section has left to print, by offset.
	current SectionID
	offset  uint64
	symbols []SymbolID
	relocs  []Reloc
}

// Text is the object as assembly. Pieces without lines are printed as bytes.
func (o *Object) Text() []byte {
	w := textWriter{Object: o}
	if isSpellable(o.SourceFile) {
		w.printf("\t.file\t\"%s\"\n", o.SourceFile)
	}
	for _, v := range o.Versions {
		w.printf("\t.symver\t%s,%s\n", w.name(v.Symbol), spell(v.Name))
	}
	bySection := make([][]SymbolID, len(o.Sections))
	for i := range o.Symbols {
		switch s := &o.Symbols[i]; {
		case s.IsInSection():
			if s.Used || s.Type != uint8(elf.STT_SECTION) {
				bySection[s.Section-1] = append(bySection[s.Section-1], SymbolID(i))
			}
		case s.Used || s.Section != Undefined:
			w.unplacedSymbol(SymbolID(i))
		}
	}
	for i := range o.Sections {
		w.symbols = bySection[i]
		w.section(SectionID(i + 1))
	}
	return w.out
}

func (w *textWriter) printf(format string, args ...any) { w.out = fmt.Appendf(w.out, format, args...) }

func spell(name string) string {
	if !isSpellable(name) {
		ir.FailUnsupported("the name %q in assembly text; use -filetype=obj", name)
	}
	return QuoteName(name)
}

func (w *textWriter) name(id SymbolID) string {
	if s := &w.Symbols[id]; s.Type != uint8(elf.STT_SECTION) {
		return spell(s.Name)
	}
	return ".L__sz_section_" + strconv.Itoa(int(w.Symbols[id].Section))
}

func (w *textWriter) attributes(id SymbolID) {
	s, name := &w.Symbols[id], w.name(id)
	for _, directive := range [...]struct {
		applies bool
		format  string
	}{
		{s.Binding == uint8(elf.STB_GLOBAL), "\t.globl\t%s\n"},
		{s.Binding == uint8(elf.STB_WEAK), "\t.weak\t%s\n"},
		{s.Visibility == uint8(elf.STV_HIDDEN), "\t.hidden\t%s\n"},
		{s.Visibility == uint8(elf.STV_PROTECTED), "\t.protected\t%s\n"},
		{s.Type == uint8(elf.STT_FUNC), "\t.type\t%s,@function\n"},
		{s.Type == uint8(elf.STT_OBJECT), "\t.type\t%s,@object\n"},
		{s.Type == uint8(elf.STT_TLS), "\t.type\t%s,@tls_object\n"},
		{s.Type == uint8(elf.STT_GNU_IFUNC), "\t.type\t%s,@gnu_indirect_function\n"},
	} {
		if directive.applies {
			w.printf(directive.format, name)
		}
	}
}

func (w *textWriter) unplacedSymbol(id SymbolID) {
	switch s := &w.Symbols[id]; s.Section {
	case Common:
		w.printf("\t.comm\t%s,%d,%d\n", w.name(id), s.Size, s.Value)
	case Absolute:
		w.printf("\t.set\t%s,%d\n", w.name(id), int64(s.Value))
	}
	w.attributes(id)
}

func (w *textWriter) sectionDirective(id SectionID) {
	s, flags, extra := w.Section(id), "", ""
	for i, flag := range [...]elf.SectionFlag{elf.SHF_ALLOC, elf.SHF_WRITE, elf.SHF_EXECINSTR, elf.SHF_TLS, elf.SHF_MERGE, elf.SHF_STRINGS, FlagRetain} {
		if s.Flags&flag != 0 {
			flags += "awxTMSR"[i : i+1]
		}
	}
	if s.Flags&elf.SHF_MERGE != 0 {
		extra = fmt.Sprint(",", s.EntrySize)
	}
	unique := fmt.Sprint(",unique,", id)
	if s.Group != 0 {
		group := w.Groups[s.Group-1]
		flags, extra = flags+"G", extra+","+w.name(group.Signature)
		if group.KeepAll {
			unique = "" // llvm-mc takes nothing but "comdat" after a group's name
		} else {
			extra += ",comdat"
		}
	}
	kind, known := map[elf.SectionType]string{
		elf.SHT_PROGBITS: "progbits", elf.SHT_NOBITS: "nobits", elf.SHT_NOTE: "note",
		elf.SHT_INIT_ARRAY: "init_array", elf.SHT_FINI_ARRAY: "fini_array", elf.SHT_PREINIT_ARRAY: "preinit_array",
	}[s.Type]
	if !known && s.Type == w.Machine.UnwindType {
		kind = "unwind"
	} else if !known {
		kind = fmt.Sprintf("%#x", uint32(s.Type))
	}
	w.printf("\n\t.section\t%s,\"%s\",@%s%s%s\n\t.balign\t%d\n", spell(s.Name), flags, kind, extra, unique, s.Align)
}

func (w *textWriter) section(id SectionID) {
	s := w.Section(id)
	w.current = id
	w.sectionDirective(id)
	slices.SortStableFunc(w.symbols, func(a, b SymbolID) int { return cmp.Compare(w.Symbols[a].Value, w.Symbols[b].Value) })
	w.offset, w.relocs = 0, slices.SortedStableFunc(slices.Values(s.Relocs), func(a, b Reloc) int { return cmp.Compare(a.Offset, b.Offset) })
	for _, piece := range s.Pieces {
		if s.Flags&elf.SHF_EXECINSTR != 0 && piece.Offset-w.offset < 16 {
			w.skipTo(piece.Offset, w.Machine.Padding)
		}
		w.skipTo(piece.Offset, 0)
		for _, line := range piece.Lines {
			w.bytes(piece.Bytes[w.offset-piece.Offset : line.Offset])
			w.defineSymbols()
			w.printf("%s\n", line.Text)
			for w.offset += uint64(line.Length); len(w.relocs) > 0 && w.relocs[0].Offset < w.offset; {
				w.relocs = w.relocs[1:]
			}
		}
		w.bytes(piece.Bytes[w.offset-piece.Offset:])
	}
	w.skipTo(s.Size, 0)
	for w.defineSymbols(); len(w.symbols) > 0; w.symbols = w.symbols[1:] {
		// An alias may point past the end.
		w.attributes(w.symbols[0])
		w.printf("\t.set\t%s,%s\n", w.name(w.symbols[0]), WithOffset(".", int64(w.Symbols[w.symbols[0]].Value-w.offset)))
	}
}

// defineSymbols prints the symbols up to the current offset. One may lie within the last line.
func (w *textWriter) defineSymbols() {
	for ; len(w.symbols) > 0 && w.Symbols[w.symbols[0]].Value <= w.offset; w.symbols = w.symbols[1:] {
		id := w.symbols[0]
		s := &w.Symbols[id]
		w.attributes(id)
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

// quietRun is how many of the next n bytes have no symbol or relocation among them.
func (w *textWriter) quietRun(n uint64) uint64 {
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
		if w.relocate(offset-w.offset) == 0 {
			n := w.quietRun(offset - w.offset)
			w.printf("\t.skip\t%d,%#x\n", n, fill)
			w.offset += n
		}
	}
}

// relocate prints the relocations at the current offset, and gives how many bytes that covered.
func (w *textWriter) relocate(room uint64) uint64 {
	for len(w.relocs) > 0 && w.relocs[0].Offset <= w.offset {
		r := w.relocs[0]
		w.relocs = w.relocs[1:]
		if w.Machine.Field != nil {
			if n := w.relocateInPlace(r, room); n > 0 {
				return n
			}
			continue
		}
		target := WithOffset(w.name(r.Symbol), r.Addend)
		if r.Type == w.Machine.Absolute[3] && r.Offset == w.offset && room >= 8 {
			w.printf("\t.quad\t%s\n", target)
			w.offset += 8
			return 8
		}
		w.printf("\t.reloc\t%s,%s,%s\n", WithOffset(".", int64(r.Offset-w.offset)), w.Machine.RelocName(r.Type), target)
	}
	return 0
}

// relocateInPlace prints a field that holds its addend, and gives its size. It prefers an expression,
// since for such a field .reloc drops any addend, and before llvm-mc 22 a local symbol's offset too.
func (w *textWriter) relocateInPlace(r Reloc, room uint64) uint64 {
	field, symbol := w.Machine.Field(r.Type), &w.Symbols[r.Symbol]
	if r.Offset != w.offset || field.Bytes > room {
		ir.FailUnsupported("relocations that overlap, in assembly text; use -filetype=obj")
	}
	// The assembler would work that distance out, though another definition can take the symbol over.
	isFolded := symbol.Section == w.current && symbol.Binding != uint8(elf.STB_LOCAL) && slices.Contains(w.Machine.Relative[:], r.Type)
	value := strconv.FormatInt(r.Addend, 10)
	if field.Spelling != "" && !isFolded {
		value = WithOffset(fmt.Sprintf(field.Spelling, w.name(r.Symbol)), r.Addend)
	} else {
		w.printf("\t.reloc\t.,%s,%s\n", w.Machine.RelocName(r.Type), w.name(r.Symbol))
	}
	if field.Bytes > 0 {
		w.printf("\t.%s\t%s\n", [...]string{1: "byte", 2: "short", 4: "long", 8: "quad"}[field.Bytes], value)
	}
	w.offset += field.Bytes
	return field.Bytes
}

func (w *textWriter) bytes(bytes []byte) {
	for len(bytes) > 0 {
		w.defineSymbols()
		n := w.relocate(uint64(len(bytes)))
		if n == 0 {
			n = w.quietRun(min(uint64(len(bytes)), bytesPerLine))
			separator := "\t.byte\t0x"
			for _, b := range bytes[:n] {
				const digits = "0123456789abcdef"
				w.out, separator = append(append(w.out, separator...), digits[b>>4], digits[b&15]), ",0x"
			}
			w.out, w.offset = append(w.out, '\n'), w.offset+n
		}
		bytes = bytes[n:]
	}
}

// Package resection gives each function and datum of a finished object a section of its own, as
// -ffunction-sections and -fdata-sections would have, and keeps its instructions.
//
// An assembler forgets what it has no more use for. It resolves the calls within a section, and turns
// a reference to a static into one to its section. So each section is first divided into regions, at
// the boundaries that the object shows. Whatever then casts doubt on a boundary joins the regions on
// either side of it. The runs of regions that remain are the pieces, and each becomes a section.
//
//	layout.go     regions, joins and pieces
//	code.go       divides code into functions, and finds the references between them
//	x86.go        scans x86 code, which x86_decode.go decodes; aarch64.go, arm.go, mips.go and hexagon.go do both
//	marks.go      tells code from data by the mapping symbols
//	reference.go  finds the address that each relocation stands for
//	data.go       divides data into variables, constants and tables
//	ambiguity.go  decides which data an address may belong to
//	veneer.go     extends the reach of short jumps
//	unwindindex.go divides ARM's unwind information with its code
//	rewrite.go    makes the sections, and moves symbols and relocations to them
package resection

import (
	"bytes"
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

// Object rewrites a relocatable ELF object for any of the targets. What cannot be parted
// safely stays in one section. Debug information is dropped if it would describe code that has moved.
// An object with nothing to divide is returned as it is.
func Object(object []byte) ([]byte, error) {
	f, err := elfedit.Read(object, formatOf)
	if err != nil {
		return nil, err
	}
	if err := checkBounds(f); err != nil {
		return nil, fmt.Errorf("damaged ELF object: %w", err)
	}
	o := newFile(f)
	if !slices.ContainsFunc(o.layouts, (*layout).isDivisible) {
		return object, nil
	}
	o.divideCode()
	o.findReferences()
	o.findIndexEntries()
	o.divideData()
	o.attributeReferences()
	o.placeSymbols()
	o.joinSplitFields()
	if !o.rewrite() {
		return object, nil
	}
	return o.Bytes(), nil
}

// file is an object with what has been learnt of it.
type file struct {
	*elfedit.File
	machine *machine
	// layouts has an entry for each of the original sections.
	layouts    []*layout
	references []reference
	// byGCC and byLLVM say who signed the object. After ld -r, both may have.
	byGCC, byLLVM bool
}

// sharedSections are those that compilers fill with unrelated definitions. Any other name is a
// definition's own, or the programmer's choice.
var sharedSections = []string{
	".text", ".text.startup", ".text.exit", ".text.hot", ".text.unlikely", ".text.split", ".ltext",
	".data", ".data.rel", ".data.rel.local", ".data.rel.ro", ".data.rel.ro.local", ".bss", ".rodata",
	".ldata", ".lbss", ".lrodata", ".tdata", ".tbss", exceptionTables, armUnwindTable,
}

const (
	exceptionTables = ".gcc_except_table"
	unwindTables    = ".eh_frame"
)

func newFile(f *elfedit.File) *file {
	o := &file{File: f, machine: machines[f.Machine]}
	grouped := f.GroupedSections()
	for i, s := range f.Sections {
		isShared := slices.Contains(sharedSections, strings.TrimSuffix(s.Name, "."))
		isPlain := s.Has(elf.SHF_ALLOC) && !s.Has(elf.SHF_MERGE|elf.SHF_LINK_ORDER|elf.SHF_COMPRESSED)
		whole := !isShared || !isPlain || grouped[i] || s.Size == 0
		o.layouts = append(o.layouts, &layout{Section: s, index: i, whole: whole})
		if s.Name == ".comment" {
			o.byGCC = o.byGCC || bytes.Contains(s.Data, []byte("GCC:"))
			o.byLLVM = o.byLLVM || bytes.Contains(s.Data, []byte("clang")) || bytes.Contains(s.Data, []byte("rustc"))
		}
	}
	for _, s := range o.layouts {
		// Such a section lives and dies with the one that it links to, and it can link to only one.
		if s.Has(elf.SHF_LINK_ORDER) && s.Has(elf.SHF_ALLOC) && !s.isUnwindIndex() {
			o.layouts[s.Link].whole = true
		}
	}
	for i, s := range f.Symbols {
		if s.InSection() && s.Type != elf.STT_SECTION {
			l := o.layouts[s.Section]
			l.symbols = append(l.symbols, i)
		}
	}
	for _, l := range o.layouts {
		sortBy(l.symbols, func(i int) int64 { return int64(f.Symbols[i].Value) })
	}
	return o
}

// maxSize keeps sums of offsets from overflowing.
const maxSize = 1 << 48

// checkBounds checks what the later stages count on, beyond what reading has checked.
func checkBounds(f *elfedit.File) error {
	for _, s := range f.Sections {
		if s.Size > maxSize || s.Align > maxSize {
			return fmt.Errorf("section %s is too large", s.Name)
		}
		for _, r := range s.Relocs {
			if r.Offset > s.Size && !s.Has(elf.SHF_COMPRESSED) {
				return fmt.Errorf("a relocation lies outside section %s", s.Name)
			}
		}
	}
	for _, s := range f.Symbols {
		if s.InSection() && s.Size > maxSize {
			return fmt.Errorf("symbol %s is too large", s.Name)
		}
	}
	return nil
}

// isLabel reports whether a symbol is a compiler's temporary name for a place. On MIPS those start with $.
func isLabel(s *elfedit.Symbol) bool {
	return s.Local() && s.Size == 0 && (strings.HasPrefix(s.Name, ".L") || strings.HasPrefix(s.Name, "$"))
}

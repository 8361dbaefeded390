package hybrid

// A hybrid takes each definition from one side, but ELF's unit is the section, and one section may
// hold many definitions: the strings of a file, the unwind records of all its functions, or
// functions that the compiler put together.
//
// So each section is divided into atoms, at the boundaries that the object shows:
//
//	.text.f          f                     one atom, as most sections are
//	.text.startup    init1 | init2         at function symbols
//	.data            a | b                 at symbols that have a size
//	.rodata.str1.1   "%d\n" | "done"       at strings, or at entries of a fixed size
//	.eh_frame        CIE | FDE | FDE       at records
//
// Lists of constructors and other metadata stay whole. So do data that are addressed from the start
// of their section, since such an offset does not say which datum it means.

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"slices"
	"sort"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

// kind says how an atom takes part in a hybrid.
type kind uint8

const (
	code         kind = iota
	constant          // exists once where both sides have it, since its address may be compared
	variable          // writable or thread-local: must exist once
	constructors      // .init_array and its like: must run once
	metadata          // describes the bodies of its own object: unwind records, debug information
)

// isData reports whether the kind is one of the program's own data.
func (k kind) isData() bool { return k == constant || k == variable }

// An atom is the smallest piece of an object that moves whole: a function, a datum, a string, an
// unwind record.
type atom struct {
	in         *input
	section    int
	start, end uint64
	kind       kind
	// discarded atoms are in a COMDAT group of which an earlier file has a copy.
	discarded bool
	// isThumb is set for a function in that instruction set of ARM's.
	isThumb bool
	// hasNamesake is set for a static datum that the other side has too, in a form that cannot be paired.
	hasNamesake bool
	// symbols are those defined here, less the globals that another file's definition overrides.
	symbols []int
	refs    []ref
	// unwind holds a function's FDEs, each followed by its CIE, or its entries in .ARM.exidx.
	unwind []*atom
	entity *entity
	// cachedDigest is nil until digest is called.
	cachedDigest *[sha256.Size]byte
}

func (a *atom) header() *elfedit.Section { return &a.in.Sections[a.section] }

func (a *atom) size() uint64 { return a.end - a.start }

// bytes returns nil for an atom of zeros that takes no room in the file.
func (a *atom) bytes() []byte {
	if data := a.header().Data; data != nil {
		return data[a.start:a.end]
	}
	return nil
}

// alignment is the most that code can count on for the atom's address.
func (a *atom) alignment() uint64 {
	if a.start == 0 || a.header().Has(elf.SHF_MERGE) {
		return a.header().Align
	}
	lowestBit := a.start & -a.start
	return min(a.header().Align, lowestBit)
}

func (a *atom) fillsSection() bool { return len(a.in.atoms[a.section]) == 1 }

// startsAt reports whether one of the atom's symbols names its first byte.
func (a *atom) startsAt(s *elfedit.Symbol) bool { return s.Value == a.start }

// isGlobal reports whether other files can refer to the atom.
func (a *atom) isGlobal() bool {
	return slices.ContainsFunc(a.symbols, func(i int) bool { return !a.in.Symbols[i].Local() })
}

// keptAtoms yields the atoms that reach the executable.
func (in *input) keptAtoms(yield func(*atom) bool) {
	for _, atoms := range in.atoms {
		for _, a := range atoms {
			if !a.discarded && !yield(a) {
				return
			}
		}
	}
}

// atomAt returns the atom that holds an offset, or the nearest one, or nil for no section.
func (in *input) atomAt(section int, offset int64) *atom {
	if section <= 0 || len(in.atoms[section]) == 0 {
		return nil
	}
	atoms := in.atoms[section]
	after := sort.Search(len(atoms), func(i int) bool { return int64(atoms[i].start) > offset })
	return atoms[max(after-1, 0)]
}

func (in *input) atomOf(symbol int) *atom {
	s := &in.Symbols[symbol]
	return in.atomAt(s.Section, int64(s.Value))
}

// takeApart makes an object's atoms. Its IR goes, or a linker would compile that and ignore the edits.
func (in *input) takeApart() {
	in.RemoveSections(holdsLTO)
	in.findAtoms()
	in.addOmittedRelocs()
}

// findAtoms divides the sections into atoms. Empty sections and those of thunks get none.
func (in *input) findAtoms() {
	definitions := in.definitionsBySection()
	addressedByOffset := in.sectionsAddressedByOffset()
	in.atoms = make([][]*atom, len(in.Sections))
	for i := range in.Sections {
		s := &in.Sections[i]
		symbols := definitions[i]
		isEmpty := s.Size == 0 && len(symbols) == 0
		isThunk := len(symbols) == 1 && in.arch.isThunk(symbols[0].Name)
		if s.Type == elf.SHT_NULL || isEmpty || isThunk {
			continue
		}
		k := kindOf(s)
		if in.arch.padsSections && k.isData() && len(symbols) == 1 {
			trimPadding(s, symbols[0])
		}
		starts := []uint64{0}
		switch {
		case isUnwind(s):
			starts = append(starts, unwindRecordStarts(s.Data)...)
		case isUnwindIndex(s):
			for at := uint64(unwindIndexEntrySize); at < s.Size; at += unwindIndexEntrySize {
				starts = append(starts, at)
			}
		case k == metadata || k == constructors: // these stay whole
		case s.Has(elf.SHF_MERGE) && s.EntrySize > 0:
			starts = append(starts, mergeablePieceStarts(s)...)
		case k == code || !addressedByOffset[i]:
			starts = append(starts, definitionStarts(s, k, symbols)...)
		}
		slices.Sort(starts)
		starts = slices.Compact(starts)
		for j, start := range starts {
			end := s.Size
			if j+1 < len(starts) {
				end = starts[j+1]
			}
			in.atoms[i] = append(in.atoms[i], &atom{in: in, section: i, start: start, end: end, kind: k})
		}
		for _, symbol := range symbols {
			if a := in.atomAt(i, int64(symbol.Value)); symbol.Thumb && a.startsAt(symbol) {
				a.isThumb = true
			}
		}
	}
}

// trimPadding ends a section with its only datum, so that this has the size that another assembler gives it.
func trimPadding(s *elfedit.Section, datum *elfedit.Symbol) {
	end := datum.Size
	isOwn := strings.HasSuffix(s.Name, "."+datum.Name) && datum.Value == 0
	if !isOwn || end == 0 || end >= s.Size || s.Size-end >= s.Align {
		return
	}
	if s.Data == nil || isZero(s.Data[end:]) && firstRelocFrom(s.Relocs, end) == len(s.Relocs) {
		s.Size = end
		s.Data = s.Data[:min(len(s.Data), int(end))]
	}
}

func (in *input) definitionsBySection() [][]*elfedit.Symbol {
	definitions := make([][]*elfedit.Symbol, len(in.Sections))
	for i := range in.Symbols {
		if s := &in.Symbols[i]; s.InSection() && !in.arch.isMarker(s) {
			definitions[s.Section] = append(definitions[s.Section], s)
		}
	}
	return definitions
}

// sectionsAddressedByOffset finds the sections that the program refers to through a section symbol
// or an anchor. Their data cannot be told apart: an offset just before one array is also inside another.
func (in *input) sectionsAddressedByOffset() []bool {
	found := make([]bool, len(in.Sections))
	for i := range in.Sections {
		if !in.Sections[i].Has(elf.SHF_ALLOC) {
			continue
		}
		for _, r := range in.Sections[i].Relocs {
			if s := &in.Symbols[r.Symbol]; s.InSection() && in.arch.isMarker(s) {
				found[s.Section] = true
			}
		}
	}
	return found
}

func isUnwind(s *elfedit.Section) bool { return s.Name == ".eh_frame" }

func isUnwindIndex(s *elfedit.Section) bool { return isNamed(s, ".ARM.exidx") }

// An entry of .ARM.exidx has the distance to a function, and then its instructions or the distance to those.
const unwindIndexEntrySize = 8

func isExceptionTable(s *elfedit.Section) bool {
	return isNamed(s, ".gcc_except_table") || isNamed(s, ".ARM.extab")
}

var constructorSections = []string{".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors"}

func isConstructorList(s *elfedit.Section) bool {
	return slices.ContainsFunc(constructorSections, func(base string) bool { return isNamed(s, base) })
}

// isNamed reports whether a section is called base, or base and a suffix after a dot.
func isNamed(s *elfedit.Section, base string) bool {
	rest, ok := strings.CutPrefix(s.Name, base)
	return ok && (rest == "" || rest[0] == '.')
}

func kindOf(s *elfedit.Section) kind {
	switch {
	case !s.Has(elf.SHF_ALLOC), s.Has(elf.SHF_LINK_ORDER), s.Type == elf.SHT_NOTE, isUnwind(s):
		return metadata
	case s.Type >= elf.SHT_LOPROC && s.Type <= elf.SHT_HIPROC: // such as .reginfo and .MIPS.abiflags
		return metadata
	case s.Has(elf.SHF_EXECINSTR):
		return code
	case isConstructorList(s):
		return constructors
	case isNamed(s, ".data.rel.ro"), isNamed(s, ".ldata.rel.ro"), isExceptionTable(s):
		return constant // only the loader writes to these
	case strings.Contains(s.Name, "..Lubsan_"): // UBSan writes to these only to report a place once
		return constant
	case s.Has(elf.SHF_WRITE | elf.SHF_TLS):
		return variable
	}
	return constant
}

// definitionStarts returns where the functions or the data of a section start.
func definitionStarts(s *elfedit.Section, k kind, symbols []*elfedit.Symbol) []uint64 {
	var starts []uint64
	for _, symbol := range symbols {
		isDatum := k != code && symbol.Size > 0
		if symbol.Value < s.Size && (symbol.Type == elf.STT_FUNC || isDatum) {
			starts = append(starts, symbol.Value)
		}
	}
	return starts
}

// A record of .eh_frame opens with two 32-bit fields: the length of the rest, and the distance back
// from the second field to the record's CIE. That is zero in a CIE.
const (
	unwindLengthSize = 4
	unwindHeaderSize = 8
)

// unwindRecordStarts returns where the CIEs and FDEs of .eh_frame start.
func unwindRecordStarts(data []byte) []uint64 {
	var starts []uint64
	var at uint64
	for at+unwindLengthSize <= uint64(len(data)) {
		starts = append(starts, at)
		at += unwindLengthSize + uint64(binary.LittleEndian.Uint32(data[at:]))
	}
	return starts
}

// mergeablePieceStarts returns where the strings or fixed-size constants of a section start.
func mergeablePieceStarts(s *elfedit.Section) []uint64 {
	var starts []uint64
	for at := s.EntrySize; at < uint64(len(s.Data)); at += s.EntrySize {
		previous := s.Data[at-s.EntrySize : at]
		if !s.Has(elf.SHF_STRINGS) || isZero(previous) {
			starts = append(starts, at)
		}
	}
	return starts
}

func isZero(data []byte) bool { return len(bytes.TrimLeft(data, "\x00")) == 0 }

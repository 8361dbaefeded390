package hybrid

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
	state             // writable or thread-local: must exist once
	constructors      // .init_array and its like: must run once
	metadata          // describes the bodies of its own object: unwind records, debug information
)

// An atom is the least part of a section that can be told from its neighbours: a function, a
// datum, a string, an unwind record. With a section per definition, most sections are one atom.
type atom struct {
	in         *input
	section    int
	start, end uint64
	kind       kind
	// discarded atoms are in a COMDAT group of which an earlier file has a copy.
	discarded bool
	// symbols are those defined here, less the globals that another file's definition overrides.
	symbols []int
	refs    []ref
	// unwind holds a function's FDEs, each followed by its CIE.
	unwind []*atom
	entity *entity
	digest *[sha256.Size]byte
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

// input is one side's object for one file.
type input struct {
	*elfedit.File
	arch *arch
	unit int
	side side
	cut  Cut
	// private is Unit.Private, sorted.
	private []string
	// atoms is indexed by section, and ordered by address.
	atoms [][]*atom
	// firstList is what constructors has found, once it has searched.
	firstList *atom
	searched  bool
}

// all yields the atoms that reach the executable.
func (in *input) all(yield func(*atom) bool) {
	for _, atoms := range in.atoms {
		for _, a := range atoms {
			if !a.discarded && !yield(a) {
				return
			}
		}
	}
}

// constructors returns the first of the file's lists of constructors and destructors, or nil.
func (in *input) constructors() *atom {
	if !in.searched {
		in.searched = true
		for a := range in.all {
			if a.kind == constructors {
				in.firstList = a
				break
			}
		}
	}
	return in.firstList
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

// split cuts the sections into atoms.
func (in *input) split() {
	defined := make([][]*elfedit.Symbol, len(in.Sections))
	isHelper := make([]bool, len(in.Sections))
	for i := range in.Symbols {
		if s := &in.Symbols[i]; s.Section > 0 && !in.arch.isMarker(s) {
			defined[s.Section] = append(defined[s.Section], s)
			isHelper[s.Section] = len(defined[s.Section]) == 1 && in.arch.isHelper(s.Name)
		}
	}
	byOffset := in.addressedByOffset()
	in.atoms = make([][]*atom, len(in.Sections))
	for i := range in.Sections {
		s := &in.Sections[i]
		if s.Type == elf.SHT_NULL || s.Size == 0 && len(defined[i]) == 0 || isHelper[i] {
			continue
		}
		k, starts := kindOf(s), []uint64{0}
		switch {
		case isUnwind(s):
			starts = append(starts, unwindRecords(s.Data)...)
		case k == metadata || k == constructors:
		case s.Has(elf.SHF_MERGE) && s.EntrySize > 0:
			starts = append(starts, mergeablePieces(s)...)
		case k == code || !byOffset[i]:
			for _, symbol := range defined[i] {
				if symbol.Value < s.Size && (symbol.Type == elf.STT_FUNC || k != code && symbol.Size > 0) {
					starts = append(starts, symbol.Value)
				}
			}
		}
		slices.Sort(starts)
		starts = append(slices.Compact(starts), s.Size)
		for j, start := range starts[:len(starts)-1] {
			in.atoms[i] = append(in.atoms[i], &atom{in: in, section: i, start: start, end: starts[j+1], kind: k})
		}
	}
}

// addressedByOffset finds the sections that the program refers to by an offset from their start.
// Their data cannot be told apart: an offset just before one array is also inside another.
func (in *input) addressedByOffset() []bool {
	found := make([]bool, len(in.Sections))
	for i := range in.Sections {
		if !in.Sections[i].Has(elf.SHF_ALLOC) {
			continue
		}
		for _, r := range in.Sections[i].Relocs {
			if s := &in.Symbols[r.Symbol]; s.Section > 0 && in.arch.isMarker(s) {
				found[s.Section] = true
			}
		}
	}
	return found
}

func isUnwind(s *elfedit.Section) bool { return s.Name == ".eh_frame" }

func isExceptionTable(s *elfedit.Section) bool { return named(s, ".gcc_except_table") }

// named reports whether a section is called base, or base and a suffix after a dot.
func named(s *elfedit.Section, base string) bool {
	rest, ok := strings.CutPrefix(s.Name, base)
	return ok && (rest == "" || rest[0] == '.')
}

func kindOf(s *elfedit.Section) kind {
	switch {
	case !s.Has(elf.SHF_ALLOC), s.Has(elf.SHF_LINK_ORDER), s.Type == elf.SHT_NOTE, isUnwind(s):
		return metadata
	case s.Has(elf.SHF_EXECINSTR):
		return code
	case named(s, ".init_array"), named(s, ".fini_array"), named(s, ".preinit_array"), named(s, ".ctors"), named(s, ".dtors"):
		return constructors
	case s.Has(elf.SHF_WRITE|elf.SHF_TLS) && !named(s, ".data.rel.ro") && !isExceptionTable(s):
		return state
	}
	return constant
}

// unwindRecords returns where the records of .eh_frame start. Each opens with its length.
func unwindRecords(data []byte) []uint64 {
	var starts []uint64
	for at := uint64(0); at+4 <= uint64(len(data)); at += 4 + uint64(binary.LittleEndian.Uint32(data[at:])) {
		starts = append(starts, at)
	}
	return starts
}

// mergeablePieces returns where the strings or fixed-size constants of a section start.
func mergeablePieces(s *elfedit.Section) []uint64 {
	var starts []uint64
	for at := s.EntrySize; at < uint64(len(s.Data)); at += s.EntrySize {
		if !s.Has(elf.SHF_STRINGS) || len(bytes.TrimLeft(s.Data[at-s.EntrySize:at], "\x00")) == 0 {
			starts = append(starts, at)
		}
	}
	return starts
}

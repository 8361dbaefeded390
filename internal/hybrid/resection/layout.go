package resection

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"

	"example.com/sz/internal/hybrid/elfedit"
)

// A layout is one of the original sections, and how it is to be divided.
type layout struct {
	elfedit.Section
	index int
	// whole is set if the section stays as it is.
	whole bool
	// symbols are those defined here, by address.
	symbols []int
	// regions cover the section, in order. Data that stay whole have none.
	regions []region
	pieces  []piece

	// operands says, for each relocation of code, how its instruction uses it.
	operands []operand
	// links are the references that the assembler resolved, where they leave a region.
	links []link
	// marks cover code, in order.
	marks []mark
	// unwindIndex is the code's .ARM.exidx. For one of those, entries holds the address that each describes.
	unwindIndex *layout
	entries     []int64
}

type span struct{ start, end int64 }

func (s span) size() int64 { return s.end - s.start }

func (s span) holds(address int64) bool { return s.start <= address && address < s.end }

// A region is a function, a datum, a table, or all that lies between two of those. Padding may follow
// its end, and is left out of the new section unless something refers to it.
type region struct {
	span
	name string // empty if it has none
	kind regionKind
	// joinedTo is the index of the last region that must stay with this one, if that is a later one.
	joinedTo     int
	keepsPadding bool
	piece        int

	// ending says how a function's last instruction passes control on.
	ending flow
	// returns is set if a function has an instruction to return.
	returns bool
	// lastCallee is where a function's final call goes, if the assembler resolved it, or else -1.
	lastCallee int64
	// maxOffset is the largest constant that an ARM or AArch64 function may add to an address.
	maxOffset int64
	// keepsAlignment is set if a function has data in it, or counts from the aligned pc.
	keepsAlignment bool
	// symbol is that of a definition.
	symbol int
	// negates is set if an x86 function makes negative numbers, and negatives holds its first few constant ones.
	negates   bool
	negatives []int64

	// global is set for a datum that has no local symbol, and named if a relocation uses its symbol.
	global, named bool
	// accessed is set if a datum is loaded or stored at a constant address, and hasParts if past its start.
	accessed, hasParts bool
	// mentions counts the references with an address in a datum.
	mentions int
	// needsMention is set if nothing can reach a datum but the one reference with an address in it.
	needsMention bool
	// owner is the function that a jump table belongs to.
	owner *region
}

type regionKind uint8

const (
	anonymous regionKind = iota
	definition
	jumpTable
	exceptionTable
)

// A piece is a run of regions that becomes a section.
type piece struct {
	span
	regions []region
	// origin is the old offset of the new section's first byte. It is before start where that keeps
	// a later region aligned.
	origin int64
	align  int64
	// section and symbol are the new section and its section symbol, which is made on demand.
	section, symbol int
	// hasTrap is set if a trap follows the code, and veneers holds the targets of the jumps after that.
	hasTrap bool
	veneers []int64
}

func (l *layout) isDivisible() bool { return !l.whole }

func (l *layout) isCode() bool { return l.Has(elf.SHF_EXECINSTR) && l.Data != nil }

func (l *layout) holdsExceptionTables() bool {
	return l.Name == exceptionTables || l.Name == armUnwindTable
}

func (l *layout) size() int64 { return int64(l.Size) }

// indexAt returns the region that holds an address in its body or its padding, or else the nearest.
func (l *layout) indexAt(address int64) int {
	after := sort.Search(len(l.regions), func(i int) bool { return l.regions[i].start > address })
	return max(after-1, 0)
}

func (l *layout) regionAt(address int64) *region { return &l.regions[l.indexAt(address)] }

func (l *layout) pieceAt(address int64) *piece { return &l.pieces[l.regionAt(address).piece] }

// limit returns where a region's padding ends.
func (l *layout) limit(i int) int64 {
	if i+1 < len(l.regions) {
		return l.regions[i+1].start
	}
	return l.size()
}

// join keeps two regions, and all between them, at their distances.
func (l *layout) join(i, j int) {
	first := &l.regions[max(min(i, j), 0)]
	first.joinedTo = max(first.joinedTo, min(max(i, j), len(l.regions)-1))
}

// joinAddresses joins the regions of two addresses, with the padding that either is in.
func (l *layout) joinAddresses(a, b int64) {
	l.join(l.indexAt(a), l.indexAt(b))
	if last := l.regionAt(max(a, b)); max(a, b) >= last.end {
		last.keepsPadding = true
	}
}

// alignmentAt is the most that code can count on for an address.
func (l *layout) alignmentAt(address int64) int64 {
	if address == 0 {
		return int64(l.Align)
	}
	return min(int64(l.Align), address&-address)
}

// firstRelocFrom returns the index of the first relocation at or after an offset.
func (l *layout) firstRelocFrom(offset int64) int {
	return sort.Search(len(l.Relocs), func(i int) bool { return int64(l.Relocs[i].Offset) >= offset })
}

func (l *layout) hasRelocs(s span) bool { return l.firstRelocFrom(s.start) < l.firstRelocFrom(s.end) }

// formPieces applies the joins so far.
func (l *layout) formPieces() {
	l.pieces = l.pieces[:0]
	for first := 0; first < len(l.regions); {
		last := first
		for i := first; i <= last; i++ {
			last = max(last, l.regions[i].joinedTo)
			l.regions[i].piece = len(l.pieces)
		}
		l.pieces = append(l.pieces, l.newPiece(first, last))
		first = last + 1
	}
}

// maxPadding bounds what is put before a piece to align it. It is a huge page.
const maxPadding = 1 << 21

func (l *layout) newPiece(first, last int) piece {
	p := piece{span: span{l.regions[first].start, l.regions[last].end}, regions: l.regions[first : last+1]}
	if l.regions[last].keepsPadding {
		p.end = l.limit(last)
	}
	p.align = l.alignmentAt(p.start)
	for _, r := range p.regions {
		switch {
		case r.kind == anonymous, r.keepsAlignment: // anything may start inside it
			p.align = max(p.align, l.strictestAlignment(r.span))
		case !l.isCode():
			p.align = max(p.align, l.alignmentAt(r.start))
		case p.start%2 != 0 && r.start%2 == 0: // a pointer to a C++ member function must be even
			p.align = max(p.align, min(2, int64(l.Align)))
		}
	}
	p.origin = p.start &^ (p.align - 1)
	return p
}

// strictestAlignment returns the largest alignment of any address in a span.
func (l *layout) strictestAlignment(s span) int64 {
	align := int64(l.Align)
	for align > 1 && (s.end-1)&^(align-1) < s.start {
		align /= 2
	}
	return align
}

// addDefinitions makes a region of each symbol that qualifies. Aliases and symbols that overlap share one.
func (o *file) addDefinitions(l *layout, qualifies func(*elfedit.Symbol) bool) {
	for _, i := range l.symbols {
		s := &o.Symbols[i]
		if !qualifies(s) || s.Value >= l.Size {
			continue
		}
		extent := span{int64(s.Value), int64(min(s.Value+s.Size, l.Size))}
		n := len(l.regions)
		if n == 0 || extent.start >= l.regions[n-1].end && extent.start > l.regions[n-1].start {
			l.regions = append(l.regions, region{span: extent, name: s.Name, kind: definition, global: !s.Local()})
			l.regions[n].symbol = i
			continue
		}
		r := &l.regions[n-1]
		if extent.start == r.start && (extent.end > r.end || extent.end == r.end && !s.Local()) {
			r.name = s.Name
		}
		r.end = max(r.end, extent.end)
		r.global = r.global && !s.Local()
	}
}

// fillGaps adds an anonymous region wherever more than padding lies between the others.
func (l *layout) fillGaps(isPadding func(span) bool) {
	var regions []region
	var end int64
	fillTo := func(next int64) {
		gap := span{end, next}
		if gap.size() > 0 && (end == 0 || l.hasRelocs(gap) || !isPadding(gap)) {
			regions = append(regions, region{span: gap})
		}
	}
	for _, r := range l.regions {
		fillTo(r.start)
		regions = append(regions, r)
		end = r.end
	}
	fillTo(l.size())
	l.regions = regions
}

// placeSymbols allows for the symbols that begin no region. One without a size that lies on a boundary
// may mark the end of what precedes it, as labels in assembly do.
func (o *file) placeSymbols() {
	for _, l := range o.layouts {
		if l.whole || l.holdsExceptionTables() {
			continue
		}
		for _, i := range l.symbols {
			s := &o.Symbols[i]
			address := int64(s.Value)
			r := l.regionAt(address)
			switch {
			case s.Size > 0 && l.isCode() && s.Type != elf.STT_OBJECT:
				l.joinAddresses(address, address+int64(s.Size)-1)
			case s.Size > 0, isMapping(s), s.Type == elf.STT_FUNC && address == r.start:
			case isLabel(s):
				r.keepsPadding = r.keepsPadding || address > r.end || address == r.end && !l.isCode()
			case address == r.start:
				l.joinAddresses(address-1, address)
			case address >= r.end:
				l.joinAddresses(address, l.limit(l.indexAt(address)))
			}
		}
	}
}

// joinSplitFields joins regions whose boundary runs through a relocated field.
func (o *file) joinSplitFields() {
	const usualSize = 4
	for _, l := range o.layouts {
		if l.whole {
			continue
		}
		for _, r := range l.Relocs {
			_, size := o.machine.form(r.Type)
			l.joinAddresses(int64(r.Offset), int64(r.Offset)+cmp.Or(size, usualSize)-1)
		}
	}
}

func sortBy[T any](list []T, key func(T) int64) {
	slices.SortStableFunc(list, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
}

package resection

// Symbols give the bounds of named data. The rest has none: jump tables, exception tables, literals
// and the initialisers of local arrays. An address that is referred to need not be the start of one
// of those, since code may copy an initialiser in parts, or point into a string. So only tables are
// cut out, whose bounds their relocations show. What lies between them stays together.

import (
	"bytes"
	"debug/elf"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

func (o *file) divideData() {
	// AddressSanitizer poisons the bytes after a variable, which gcc leaves out of its size.
	hasRedZones := slices.ContainsFunc(o.Symbols, func(s elfedit.Symbol) bool {
		return strings.HasPrefix(s.Name, "__asan_register_")
	})
	var data []*layout
	for _, l := range o.layouts {
		if !l.whole && !l.isCode() {
			o.addDefinitions(l, func(s *elfedit.Symbol) bool { return s.Size > 0 })
			data = append(data, l)
		}
	}
	tables := o.findJumpTables()
	o.findExceptionTables(tables)
	for _, l := range data {
		l.regions = append(l.regions, tables[l]...)
		sortBy(l.regions, func(r region) int64 { return r.start })
		l.fillGaps(l.isDataPadding)
		if !hasRedZones {
			continue
		}
		for i := range l.regions {
			l.regions[i].keepsPadding = true
			if l.regions[i].kind == anonymous {
				l.join(i-1, i)
			}
		}
	}
	for i := range o.references {
		if r := &o.references[i]; r.from.regions != nil {
			r.user = r.from.regionAt(r.offset())
		}
	}
}

func (l *layout) isDataPadding(gap span) bool {
	alignsNext := gap.end < l.size() && gap.size() < l.alignmentAt(gap.end)
	return alignsNext && (l.Data == nil || isZero(l.Data[gap.start:gap.end]))
}

func isZero(data []byte) bool { return len(bytes.TrimLeft(data, "\x00")) == 0 }

// overlapsDefinition reports whether any of a span has a name.
func (l *layout) overlapsDefinition(s span) bool {
	if len(l.regions) == 0 {
		return false
	}
	last := l.regionAt(s.end - 1)
	return last.start < s.end && last.end > s.start
}

// findJumpTables finds the runs of pointers to code that start where a function refers to, and that
// point into that function. Its tables stay together where they are adjacent.
func (o *file) findJumpTables() map[*layout][]region {
	const minEntries = 3
	users := o.mentionedPlaces()
	tables := map[*layout][]region{}
	for i := 0; i < len(o.references); {
		first := &o.references[i]
		owners := users[place{first.from, first.offset()}]
		if first.from.whole || first.from.isCode() || !o.isCase(first) || owners == nil {
			i++
			continue
		}
		owners = owners[:min(len(owners), maxOwners)]
		var owner *region
		end := i
		for ; end < len(o.references) && o.isCase(&o.references[end]); end++ {
			r := &o.references[end]
			function := r.to.regionAt(r.address)
			isInside := r.address > function.start && slices.Contains(owners, function)
			isAnother := users[place{r.from, r.offset()}] != nil && !isInside
			if end > i && (!o.follows(end) || isAnother) {
				break
			}
			if isInside {
				owner = function
			}
		}
		last := &o.references[end-1]
		_, size := o.machine.form(last.entry().Type)
		extent := span{first.offset(), last.offset() + size}
		isUnclaimed := size > 0 && extent.end <= first.from.size() && !first.from.overlapsDefinition(extent)
		if others := tables[first.from]; len(others) > 0 && others[len(others)-1].end > extent.start {
			isUnclaimed = false
		}
		if owner != nil && end-i >= minEntries && isUnclaimed {
			table := region{span: extent, name: owner.name, kind: jumpTable, owner: owner}
			tables[first.from] = append(tables[first.from], table)
		}
		i = end
	}
	return tables
}

// isCase reports whether a reference can be an entry of a jump table.
func (o *file) isCase(r *reference) bool {
	return r.to.isCode() && r.to.regions != nil && r.use == computed && o.Symbols[r.entry().Symbol].Local()
}

// findExceptionTables adds a region for each table that an FDE or an entry of .ARM.exidx points to. The
// relocation before that one is its function's.
func (o *file) findExceptionTables(tables map[*layout][]region) {
	found := map[*layout][]region{}
	for i := 1; i < len(o.references); i++ {
		function, r := &o.references[i-1], &o.references[i]
		isFromUnwind := r.from.Name == unwindTables || r.from.isUnwindIndex()
		if !isFromUnwind || !r.to.holdsExceptionTables() || r.to.whole || r.to.regions != nil {
			continue
		}
		if r.address < 0 || r.address >= r.to.size() {
			r.to.whole = true
			continue
		}
		table := region{span: span{r.address, r.to.size()}, kind: exceptionTable}
		if function.to.isCode() && function.to.regions != nil {
			table.name = function.to.regionAt(function.address).name
		}
		found[r.to] = append(found[r.to], table)
	}
	for l, list := range found {
		sortBy(list, func(r region) int64 { return r.start })
		list = slices.CompactFunc(list, func(a, b region) bool { return a.start == b.start })
		for i := range list[1:] {
			list[i].end = list[i+1].start
			// The parts of a function that LLVM has split share their tables of actions and types.
			const omitted = 0xff
			hasLandingPadBase := l.Name == exceptionTables && l.Data != nil && l.Data[list[i+1].start] != omitted
			if hasLandingPadBase && !o.onlyGCC() {
				l.whole = true
			}
		}
		tables[l] = list
	}
}

func (o *file) onlyGCC() bool { return o.byGCC && !o.byLLVM }

func (l *layout) isWritable() bool {
	return l.Has(elf.SHF_WRITE) && !strings.HasPrefix(l.Name, ".data.rel.ro")
}

package resection

// ARM's unwind information is an index, .ARM.exidx, with an entry for each function in the order of their
// addresses. A linker keeps that order by placing each index as it does the one section that it links to.
// So an index is divided with its code. An entry holds up to the next, and so may cover several functions.

import (
	"encoding/binary"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

const (
	unwindIndex    = ".ARM.exidx"
	armUnwindTable = ".ARM.extab"
	indexEntrySize = 8
	cannotUnwind   = 1
)

func (l *layout) isUnwindIndex() bool { return strings.HasPrefix(l.Name, unwindIndex) }

// findIndexEntries gives each section of code its index, or keeps it whole if that is not as compilers write it.
func (o *file) findIndexEntries() {
	for i := range o.references {
		r := &o.references[i]
		if r.from.isUnwindIndex() && r.to.index == r.from.Link && r.offset()%indexEntrySize == 0 {
			r.from.entries = append(r.from.entries, r.address&^1)
		}
	}
	for _, index := range o.layouts {
		if !index.isUnwindIndex() {
			continue
		}
		code := o.layouts[index.Link]
		isPlain := len(index.entries)*indexEntrySize == len(index.Data) && !index.hasRelocs(span{index.size(), maxSize})
		code.whole = code.whole || !isPlain || code.unwindIndex != nil || !code.isCode()
		code.unwindIndex = index
		if !code.whole {
			code.joinCovered()
		}
	}
}

// joinCovered joins the functions that one entry says how to unwind.
func (l *layout) joinCovered() {
	index := l.unwindIndex
	for i, start := range index.entries {
		end := l.size()
		if i+1 < len(index.entries) {
			end = index.entries[i+1]
		}
		second := int64(i*indexEntrySize + wordSize)
		if end > start && binary.LittleEndian.Uint32(index.Data[second:]) != cannotUnwind {
			l.join(l.indexAt(start), l.indexAt(end-1))
		}
	}
}

// divideIndex moves each entry to the index of its function's new section. Its relocations are up to date.
func (o *file) divideIndex(code *layout) {
	index := code.unwindIndex
	sections := map[*piece]int{}
	for i, address := range index.entries {
		p := code.pieceAt(address)
		if sections[p] == 0 {
			s := index.Section
			s.Name = unwindIndex + o.Sections[p.section].Name
			s.Link = p.section
			s.Data, s.Relocs = nil, nil
			sections[p] = o.AddSection(s)
		}
		s := &o.Sections[sections[p]]
		start := int64(i * indexEntrySize)
		for _, r := range index.Relocs[index.firstRelocFrom(start):index.firstRelocFrom(start+indexEntrySize)] {
			r.Offset += uint64(int64(len(s.Data)) - start)
			s.Relocs = append(s.Relocs, r)
		}
		s.Data = append(s.Data, index.Data[start:start+indexEntrySize]...)
		s.Size = uint64(len(s.Data))
	}
	o.Sections[index.index] = elfedit.Section{}
}

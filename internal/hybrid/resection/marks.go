package resection

// On ARM and AArch64, mapping symbols mark where instructions and data begin within a section.

import (
	"slices"
	"sort"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

const (
	dataMark  = "$d"
	thumbMark = "$t"
)

var markNames = []string{dataMark, thumbMark, "$a", "$x"}

// A mark is the span that a mapping symbol begins.
type mark struct {
	span
	name string
}

func markName(s *elfedit.Symbol) string {
	name, _, _ := strings.Cut(s.Name, ".")
	return name
}

func isMapping(s *elfedit.Symbol) bool {
	return s.Local() && s.Size == 0 && slices.Contains(markNames, markName(s))
}

// findMarks covers a section of code with marks. The first has no name.
func (o *file) findMarks(l *layout) {
	l.marks = []mark{{span: span{0, l.size()}}}
	for _, i := range l.symbols {
		if s := &o.Symbols[i]; isMapping(s) && s.Value < l.Size {
			l.marks[len(l.marks)-1].end = int64(s.Value)
			l.marks = append(l.marks, mark{span{int64(s.Value), l.size()}, markName(s)})
		}
	}
}

// markAt returns the mark of an address in the section.
func (l *layout) markAt(address int64) mark {
	return l.marks[sort.Search(len(l.marks)-1, func(i int) bool { return l.marks[i].end > address })]
}

// addMarks begins each piece with a mapping symbol, and its veneers too. Linkers look for errata, and
// disassemblers for instructions, only where those say.
func (o *file) addMarks(l *layout) {
	for _, p := range l.pieces {
		if m := l.markAt(p.start); m.start != p.start && m.name != "" {
			o.AddSymbol(elfedit.Symbol{Name: m.name, Section: p.section, Value: uint64(p.start - p.origin)})
		}
		if len(p.veneers) > 0 && o.machine.interworks {
			start := o.veneerOffset(&p, p.veneers[0]) - p.origin
			o.AddSymbol(elfedit.Symbol{Name: thumbMark, Section: p.section, Value: uint64(start)})
		}
	}
}

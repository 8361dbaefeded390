package resection

// Between the functions of one section, the assembler leaves no relocations:
//
//	f:  ...                            .text.f   f:  ...
//	g:  e8 db ff ff ff   call f        .text.g   g:  e8 00 00 00 00   call .text.f
//
// So every instruction is decoded, and each relative operand that leaves its function becomes a link.
// A link to another function's entry gets its relocation back. Compilers make no other kind, so any
// other is the work of a person, or is data that decoded by chance: its ends are joined, and its bytes
// stay as they are. Code that does not decode may refer to anything, so its section stays whole.

import (
	"debug/elf"
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
)

// flow says where control goes after an instruction.
type flow uint8

const (
	continues flow = iota
	calls
	stops // a jump, a return or a trap
)

// A link is a relative operand that has no relocation.
type link struct {
	// field is the offset that a relocation would have, and base is where the distance counts from.
	field, base, target int64
	kind                linkKind
	relocType           uint32
	// reach is that of a short link, if the machine's differ.
	reach int64
}

type linkKind uint8

const (
	farLink   linkKind = iota // a relocation can replace it
	shortLink                 // a jump that is too short for one
	rigidLink                 // its ends must keep their distance
)

func (o *file) divideCode() {
	for _, l := range o.layouts {
		if !l.isCode() || l.Size == 0 {
			continue
		}
		o.findFunctions(l)
		l.operands = make([]operand, len(l.Relocs))
		for i := range l.regions {
			r := &l.regions[i]
			r.lastCallee = -1
			if !o.machine.scan(l, r) {
				l.whole = true
			}
		}
		if !l.whole {
			l.joinFallThroughs()
			l.joinStrayLinks(o.machine.interworks)
		}
	}
}

func (o *file) findFunctions(l *layout) {
	o.addDefinitions(l, func(s *elfedit.Symbol) bool { return s.Type == elf.STT_FUNC })
	for i := range l.regions {
		if r := &l.regions[i]; r.size() == 0 {
			r.end = l.limit(i)
		}
	}
	l.fillGaps(func(gap span) bool { return o.machine.isPadding(l.Data[gap.start:gap.end]) })

	o.findMarks(l)
	// A datum may hold distances between functions.
	l.whole = l.whole || slices.ContainsFunc(l.symbols, func(i int) bool { return o.Symbols[i].Type == elf.STT_OBJECT })
}

// addLink records a resolved operand of a region, unless it stays inside.
func (l *layout) addLink(r *region, k link) {
	if !r.holds(k.target) {
		l.links = append(l.links, k)
	}
}

// joinFallThroughs joins each function with the next, unless control cannot get there. Code without a
// name stays with both neighbours, since it may be the tail of one or the prefix of the other.
func (l *layout) joinFallThroughs() {
	for i := range l.regions {
		r := &l.regions[i]
		callReturns := r.ending == calls && r.lastCallee >= 0 && l.regionAt(r.lastCallee).returns
		if r.ending == continues || callReturns || r.kind == anonymous {
			l.join(i, i+1)
		}
		if r.kind == anonymous {
			l.join(i-1, i)
		}
	}
}

func (l *layout) joinStrayLinks(interworks bool) {
	for _, k := range l.links {
		isNameless := l.regionAt(k.target).kind == anonymous
		switch {
		case k.target < 0 || k.target > l.size():
			l.whole = true
		case k.kind == rigidLink || l.regionAt(k.target).start != k.target || interworks && isNameless:
			// That includes a branch to a function's own end, for a case that cannot happen.
			l.joinAddresses(k.field, k.target)
		}
	}
}

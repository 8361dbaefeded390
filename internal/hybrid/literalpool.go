package hybrid

// A program may compare two pointers to one literal, so a literal needs one address. But gcc puts some
// in a pool, the plain .rodata, with nothing to show where one ends: all strings at -O0 or with ASan, and
// always those that contain a zero. A pool cannot be divided, so its literals cannot be paired.
//
// The other side's copy usually has known bounds, though: it is an atom, or ASan describes it. If its
// bytes are in the pool, at a place that the pool's side refers to, then its references can safely go
// there. So they borrow the pool's copy.

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
)

func (a *atom) isLiteralPool() bool {
	name := a.header().Name
	return (name == ".rodata" || name == ".lrodata") && a.fillsSection() && len(a.labels()) == 0
}

// isLoneLiteral reports whether the atom is plain bytes with no name in the source, and has no partner.
func (a *atom) isLoneLiteral() bool {
	if a.kind != constant || a.entity.isPaired() || len(a.refs) > 0 || a.isLiteralPool() {
		return false
	}
	isFromSource := func(l label) bool { return !l.temporary && !strings.HasPrefix(l.name, ".str") }
	return !isExceptionTable(a.header()) && !a.isInLinkerSet() && !slices.ContainsFunc(a.labels(), isFromSource)
}

// borrowLiterals points each side's unpaired literals at their copies in the other's pool.
func (p *Program) borrowLiterals(unit int) {
	for _, s := range []side{good, bad} {
		for pool := range p.inputs[s][unit].keptAtoms {
			if pool.kind == constant && !pool.entity.isPaired() && pool.isLiteralPool() {
				p.inputs[s.other()][unit].borrowFrom(pool)
				break // gcc has only one
			}
		}
	}
}

// A span is the place of a literal in an atom.
type span struct{ start, end int64 }

// A loan is a literal, and its offset in the pool that it is borrowed from.
type loan struct {
	span
	at int64
}

func (in *input) borrowFrom(pool *atom) {
	descriptors := in.findDescriptors()
	loans := in.findLoans(pool, descriptors)
	for a := range in.keptAtoms {
		if a.kind == metadata || slices.Contains(descriptors, a) {
			continue
		}
		for i, r := range a.refs {
			if r.route != viaLocal {
				continue
			}
			if l, ok := loanAt(loans[r.target], r.addend+a.bias(a.header().Relocs[r.reloc]), r.target); ok {
				a.refs[i] = ref{reloc: r.reloc, target: pool, addend: r.addend - l.start + l.at, route: borrowed}
			}
		}
	}
}

// loanAt returns the loan that a reference to an offset in an atom means.
func loanAt(loans []loan, offset int64, a *atom) (loan, bool) {
	if len(loans) == 1 && loans[0].span == (span{0, int64(a.size())}) {
		return loans[0], true // even for an offset outside it
	}
	i := sort.Search(len(loans), func(i int) bool { return loans[i].end > offset })
	if i == len(loans) || offset < loans[i].start {
		return loan{}, false
	}
	return loans[i], true
}

// findLoans returns, in order for each atom, the file's literals that the other side's pool has too.
func (in *input) findLoans(pool *atom, descriptors []*atom) map[*atom][]loan {
	places := pool.placesByContent()
	loans := map[*atom][]loan{}
	add := func(a *atom, s span) {
		literal := a.bytes()[s.start:s.end]
		if at, ok := places[string(withoutPadding(literal))]; ok && pool.holds(literal, a.alignment(), at) {
			loans[a] = append(loans[a], loan{s, int64(at)})
		}
	}
	for a := range in.keptAtoms {
		if a.isLoneLiteral() && a.bytes() != nil {
			add(a, span{0, int64(a.size())})
		}
	}
	if in.side == good {
		return loans // where both sides have a pool, only one may borrow
	}
	for _, d := range descriptors {
		for _, r := range d.refs {
			if r.target == nil || r.target.entity.isPaired() || !r.target.isLiteralPool() {
				continue
			}
			if s, ok := d.describedSpan(r); ok {
				add(r.target, s)
			}
		}
	}
	for _, list := range loans {
		slices.SortFunc(list, func(a, b loan) int { return cmp.Compare(a.start, b.start) })
	}
	return loans
}

func withoutPadding(data []byte) []byte { return bytes.TrimRight(data, "\x00") }

// placesByContent guesses at the literals of a pool. Each starts after a zero, at a place that is
// referred to, and ends at its first zero or at the next such place. The keys have no padding.
func (a *atom) placesByContent() map[string]int {
	data := a.bytes()
	isStart := map[int]bool{}
	for user := range a.in.keptAtoms {
		for _, r := range user.refs {
			if r.target != a {
				continue
			}
			at := int(r.addend + user.bias(user.header().Relocs[r.reloc]))
			if at >= 0 && at < len(data) && (at == 0 || data[at-1] == 0) {
				isStart[at] = true
			}
		}
	}
	places := map[string]int{}
	end := len(data)
	for _, start := range slices.Backward(slices.Sorted(maps.Keys(isStart))) {
		text, _, _ := bytes.Cut(data[start:end], []byte{0})
		if _, isTaken := places[string(text)]; !isTaken {
			places[string(text)] = start
		}
		places[string(withoutPadding(data[start:end]))] = start
		end = start
	}
	return places
}

// holds reports whether a place in the pool can stand in for a literal.
func (a *atom) holds(literal []byte, alignment uint64, at int) bool {
	relocs := a.header().Relocs
	next := firstRelocFrom(relocs, uint64(at))
	isRelocated := next < len(relocs) && relocs[next].Offset < uint64(at+len(literal))
	isAligned := (uint64(at)|a.alignment())%alignment == 0
	return isAligned && !isRelocated && bytes.HasPrefix(a.bytes()[at:], literal)
}

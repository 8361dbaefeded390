package hybrid

// A program may compare two pointers to one literal, so a literal needs one address. But gcc puts some
// in a pool, the plain .rodata, with nothing to show where one ends: all strings at -O0 or with ASan, and
// always those that contain a zero. A pool cannot be divided, so its literals cannot be paired.
//
// The other side's copy usually has known bounds, though. If its bytes are in the pool, at a place that
// the pool's side refers to, then its references can safely go there. So they borrow the pool's copy.

import (
	"bytes"
	"maps"
	"slices"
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
			}
		}
	}
}

func (in *input) borrowFrom(pool *atom) {
	places := pool.placesByContent()
	borrowedAt := map[*atom]int{}
	for a := range in.keptAtoms {
		if !a.isLoneLiteral() {
			continue
		}
		if at, ok := places[string(withoutPadding(a.bytes()))]; ok && pool.holds(a, at) {
			borrowedAt[a] = at
		}
	}
	for a := range in.keptAtoms {
		for i, r := range a.refs {
			if at, ok := borrowedAt[r.target]; ok && r.route == viaLocal {
				a.refs[i] = ref{reloc: r.reloc, target: pool, addend: r.addend + int64(at), route: borrowed}
			}
		}
	}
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
func (a *atom) holds(literal *atom, at int) bool {
	relocs := a.header().Relocs
	next := firstRelocFrom(relocs, uint64(at))
	isRelocated := next < len(relocs) && relocs[next].Offset < uint64(at)+literal.size()
	isAligned := (uint64(at)|a.alignment())%literal.alignment() == 0
	return isAligned && !isRelocated && literal.bytes() != nil && bytes.HasPrefix(a.bytes()[at:], literal.bytes())
}

package hybrid

// gcc names a procedure that another contains, in Fortran or GNU C, by adding a number: inner.3. The number
// changes with the flags. The frame through which it reaches its host's variables does not, since gcc lays
// that out before it optimises.

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

var containedName = regexp.MustCompile(`^[A-Za-z][\w$]*\.\d+$`)

// pairContained matches such procedures by their names in the source, and namesakes by their callers.
func (p *Program) pairContained(unit int) {
	for _, f := range p.filesOf(unit) {
		if !bytes.Contains(producerOf(f), []byte("GCC")) {
			return
		}
	}
	isContained := func(a *atom) bool { return a.kind == code && !a.isGlobal() && containedName.MatchString(a.name()) }
	for before := -1; before != len(p.entities); { // one may be called only by another
		before = len(p.entities)
		users := p.pairedUsers(unit)
		p.pairByKey(unit, func(a *atom) string {
			if !isContained(a) || len(users[a]) == 0 {
				return ""
			}
			return fmt.Sprint(trimNumber(a.name()), slices.Compact(slices.Sorted(slices.Values(users[a]))))
		})
	}
}

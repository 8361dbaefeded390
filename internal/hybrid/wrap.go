package hybrid

// With --wrap=f, GNU ld sends a reference to __wrap_f only where f is undefined, so calls in f's own
// file are not wrapped. lld and mold wrap those too. A hybrid behaves as its builds do with any of them
// as long as a definition of f never turns into a reference. So here a loser always stays a weak
// definition, and the winner is made strong.

import (
	"debug/elf"
	"strings"
)

// findWrapped returns the names that the program wraps, as its symbols __wrap_f and __real_f show. It
// leaves out those that a whole file defines strongly, since that definition wins anyway.
func (p *Program) findWrapped() map[string]bool {
	wrapped := map[string]bool{}
	for unit := range p.inputs[good] {
		for _, f := range p.filesOf(unit) {
			for i := range f.Symbols {
				for _, prefix := range []string{"__wrap_", "__real_"} {
					if name, ok := strings.CutPrefix(f.Symbols[i].Name, prefix); ok {
						wrapped[name] = true
					}
				}
			}
		}
	}
	for unit := range p.wholeFiles {
		for _, f := range p.filesOf(unit) {
			for i := range f.Symbols {
				if s := &f.Symbols[i]; s.Defined() && s.Bind == elf.STB_GLOBAL {
					delete(wrapped, s.Name)
				}
			}
		}
	}
	return wrapped
}

// isWrapped reports whether a global is wrapped, and both sides define it.
func (p *Program) isWrapped(name string) bool {
	return p.wrapped[name] && p.globals[good][name].atom() != nil && p.globals[bad][name].atom() != nil
}

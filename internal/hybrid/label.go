package hybrid

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"
)

// label is a name that an atom goes by.
type label struct {
	name   string
	offset uint64 // from the start of the atom
	global bool
	// temporary is set for an assembler's label, whose ".L" is left out of name. Another compiler may
	// use the name for something else.
	temporary bool
}

// labels lists an atom's names, the one to show first.
func (a *atom) labels() []label {
	var labels []label
	private := cmp.Or(a.in.arch.privatePrefix, ".L")
	for _, i := range a.symbols {
		s := &a.in.Symbols[i]
		l := label{name: s.Name, offset: s.Value - a.start, global: !s.Local()}
		if s.Local() {
			l.name, l.temporary = strings.CutPrefix(s.Name, private)
		}
		// Untyped locals only mark places, such as the start of an exception table.
		marksPlace := s.Local() && s.Type == elf.STT_NOTYPE
		if l.name != "" && !isLocalAlias(l.name) && !marksPlace {
			labels = append(labels, l)
		}
	}
	if len(labels) == 0 && a.fillsSection() && a.kind != metadata {
		// A definition with private linkage has no symbol, but its section is named after it.
		if _, name, ok := strings.Cut(a.header().Name, "."+private); ok {
			return []label{{name: name, temporary: true}}
		}
	}
	if len(labels) > 1 {
		slices.SortStableFunc(labels, func(x, y label) int { return a.rank(x) - a.rank(y) })
	}
	return labels
}

// rank orders an atom's labels: the one that its section is named after, then those of its start.
func (a *atom) rank(l label) int {
	switch {
	case strings.HasSuffix(a.header().Name, "."+l.name):
		return 0
	case l.offset == 0:
		return 1
	}
	return 2
}

// name is the atom's first label, or empty.
func (a *atom) name() string {
	if labels := a.labels(); len(labels) > 0 {
		return labels[0].name
	}
	return ""
}

// isStable reports whether one of the atom's labels means the same thing on both sides.
func (a *atom) isStable(l label) bool {
	if !a.in.sameIR && !l.global {
		isOptimisedVariable := a.kind == variable && a.in.split == Calls
		if isGenerated(l.name) || a.kind == code && isPart(l.name) || l.temporary || isOptimisedVariable {
			return false
		}
	}
	isLiteral := l.temporary && a.kind == constant
	return !isLiteral && !strings.HasPrefix(l.name, "__unnamed_")
}

// isLocalAlias recognises the names by which clang and gcc call a global without interposition.
func isLocalAlias(name string) bool {
	return strings.HasSuffix(name, "$local") || strings.HasSuffix(name, ".localalias")
}

// initialiserPrefixes are those of the functions that a compiler writes to set up a file's variables.
// They belong with the data, since another compiler may have done some of their work in advance.
var initialiserPrefixes = []string{
	"_GLOBAL__sub_",
	"_GLOBAL__I_",
	"_GLOBAL__D_",
	"_sub_I_",
	"_sub_D_",
	"__cxx_global_",
	"_Z41__static_initialization_and_destruction_",
	"__tcf_",
	"__llvm_gcov_",
}

// isGenerated reports whether another run of a compiler may give a static's name to something else:
// a clone such as f.isra.0, a part such as f.cold, a function's own variable such as n.2, or an initialiser.
func isGenerated(name string) bool {
	isNumbered := trimNumber(name) != name
	return isNumbered || strings.HasSuffix(name, ".cold") || hasAnyPrefix(name, initialiserPrefixes)
}

// isPart reports whether a static function's name is one that a compiler makes for a piece of another:
// a coroutine's f.resume or f.Frame.actor, or OpenMP's f.omp_outlined. The pieces agree with each other
// on a layout, so they cannot be mixed. Only a resolver has a fixed signature. No name in C or C++ has
// a dot; Rust writes two for its colons.
func isPart(name string) bool {
	isRust := strings.Contains(name, "..") && strings.HasSuffix(name, "E")
	return strings.Contains(name, ".") && !isRust && !strings.HasSuffix(name, ".resolver")
}

// trimNumber turns n.2 into n.
func trimNumber(name string) string {
	withoutDigits := strings.TrimRight(name, "0123456789")
	if rest, ok := strings.CutSuffix(withoutDigits, "."); ok {
		return rest
	}
	return name
}

// sourceName is what the program calls a variable: n, for gcc's n.2 and clang's f.n.
func sourceName(name string) string {
	name = trimNumber(name)
	return name[strings.LastIndex(name, ".")+1:]
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

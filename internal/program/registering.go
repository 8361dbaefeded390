package program

// A file that registers itself through a constructor, as googletest's tests do, is needed by nothing.
// Yet the program lacks something without it. So -main links such a file where it can tell that the
// file belongs to the program, and names those of which it cannot tell.

import (
	"debug/elf"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/sz/internal/support/words"
)

// addSelfRegistering links the files of main's own target, and then those that fit in as the program stands.
func (p *Program) addSelfRegistering(r *resolver) {
	own, foreign := p.programTargets(r)
	var ofOwn, others []int
	for i, m := range p.Modules {
		isIn := func(targets []string) bool {
			return slices.ContainsFunc(m.targets(), func(dir string) bool { return slices.Contains(targets, dir) })
		}
		_, hasMain := p.globals[i].Defined["main"]
		switch {
		case !p.globals[i].Registers || hasMain:
		case isIn(own) && !m.Optional:
			ofOwn = append(ofOwn, i)
		case !isIn(foreign):
			others = append(others, i)
		}
	}
	isOpen := func(i int) bool { return !p.excluded[p.Modules[i]] && !p.hasSourceOf(r, i) && r.clash(i) == "" }
	for _, i := range ofOwn {
		if isOpen(i) {
			r.add(i)
		}
	}
	r.addNeeded()

	others = slices.DeleteFunc(others, func(i int) bool { return !isOpen(i) })
	var guessed, left []string
	for _, i := range others {
		m := p.Modules[i]
		if !m.Optional && isOpen(i) && p.needsNothingMore(r, i) && !p.hasRival(r, i, others) {
			guessed = append(guessed, m.Name)
			r.add(i)
		} else if !p.hasSourceOf(r, i) {
			left = append(left, m.Name)
		}
	}
	const cure = "name the program's own files or directories as inputs, without -main"
	if len(guessed) > 0 {
		p.events.Notef("-main also links these files, which register themselves and fit the program: %s; "+
			"if they are not part of it, %s", words.FirstFew(guessed), cure)
	}
	if len(left) > 0 {
		p.events.Notef("-main leaves out these files, which register themselves, as through a constructor: %s; "+
			"if they are part of the program, %s", words.FirstFew(slices.Compact(left)), cure)
	}
}

// namedTarget matches the directory that CMake or Meson gives a target's objects.
var namedTarget = regexp.MustCompile(`^.*\.(?:dir|p)/`)

// targets returns the directories that stand for the targets that the module is built for.
func (m *Module) targets() (dirs []string) {
	for _, output := range append([]string{m.Output}, m.otherOutputs...) {
		if output == "" {
			output = m.Location()
		}
		dir := namedTarget.FindString(output)
		if dir == "" {
			dir = filepath.Dir(output)
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// programTargets returns the targets whose only main is this program's, and those that have only another's.
func (p *Program) programTargets(r *resolver) (own, foreign []string) {
	var withOurs, withOthers []string
	for i, m := range p.Modules {
		if _, hasMain := p.globals[i].Defined["main"]; hasMain && r.linked[i] {
			withOurs = append(withOurs, m.targets()...)
		} else if hasMain && !m.Optional && !p.hasSourceOf(r, i) {
			withOthers = append(withOthers, m.targets()...)
		}
	}
	// A main that several targets share does not say which of them is meant.
	if len(withOurs) == 1 && !slices.Contains(withOthers, withOurs[0]) {
		own = withOurs
	}
	return own, slices.DeleteFunc(withOthers, func(target string) bool { return slices.Contains(withOurs, target) })
}

// hasSourceOf reports whether a module, or another build of its source, is linked.
func (p *Program) hasSourceOf(r *resolver, module int) bool {
	for i, m := range p.Modules {
		if r.linked[i] && m.Name == p.Modules[module].Name {
			return true
		}
	}
	return false
}

// hasRival reports whether another candidate clashes with a module, or is of another named target. Then
// they may well be of two programs that share a main, as tests that link gtest_main do.
func (p *Program) hasRival(r *resolver, module int, candidates []int) bool {
	alone := newResolver(r.globals)
	alone.add(module)
	m := p.Modules[module]
	return slices.ContainsFunc(candidates, func(i int) bool {
		other := p.Modules[i]
		target, otherTarget := namedTarget.FindString(m.Output), namedTarget.FindString(other.Output)
		isElsewhere := target != "" && otherTarget != "" && target != otherTarget
		return other.Name != m.Name && !other.Optional && (isElsewhere || alone.clash(i) != "")
	})
}

// needsNothingMore reports whether the program's link is sure to resolve all that a module needs.
func (p *Program) needsNothingMore(r *resolver, module int) bool {
	return !slices.ContainsFunc(r.globals[module].Needed, func(symbol string) bool {
		if _, isDefined := r.provider[symbol]; isDefined {
			return false
		}
		for _, globals := range p.globals {
			if _, isDefined := globals.Defined[symbol]; isDefined {
				return true
			}
		}
		return !slices.Contains(r.needed, symbol) && !isStandard(symbol)
	})
}

// runtimeSymbol matches the names of the C++ library and of the compilers' own libraries.
var runtimeSymbol = regexp.MustCompile(
	`^(?:__|_Unwind_|_GLOBAL_|atexit$|_Z(?:n[wa]|d[la]|(?:T[VIST])?N?K?(?:S[tabsiod]|10__cxxabiv1|9__gnu_cxx)|TI.$))`)

func isStandard(symbol string) bool { return runtimeSymbol.MatchString(symbol) || cLibrary()[symbol] }

// cLibrary returns the names in the host's libc and libm, which those of other targets share.
var cLibrary = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, pattern := range strings.Fields("/lib/*/lib[cm].so.6 /lib64/lib[cm].so.6 /lib/lib[cm].so.6") {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			f, err := elf.Open(path)
			if err != nil {
				continue
			}
			symbols, _ := f.DynamicSymbols()
			for _, symbol := range symbols {
				names[symbol.Name] = true
			}
			_ = f.Close()
		}
	}
	return names
})

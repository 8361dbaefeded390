package build

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid"
)

// isAt reports whether a user's word stands for the module: as its source or its object, or as a
// directory or an archive that holds either. The word may be the end of such a path.
func (m *module) isAt(word string, exactly bool) bool {
	place := "/" + filepath.Clean(word)
	if exactly {
		place, _ = filepath.Abs(word) // on failure, nothing is there
	}
	holds := func(path string) bool {
		if exactly {
			return path == place || hasAnyPrefix(path, place+"/", place+"(") || sameFile(path, place)
		}
		return strings.HasSuffix(path, place) || strings.Contains(path, place+"/") || strings.Contains(path, place+"(")
	}
	source, _ := filepath.Abs(within(m.dir, m.path))
	return holds(source) || m.output != "" && holds(m.output)
}

func sameFile(a, b string) bool {
	if filepath.Base(a) != filepath.Base(b) {
		return false
	}
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// at marks the modules that a word stands for, and reports whether there are any.
func at(modules []*module, word string, marks []bool) (found bool) {
	for _, exactly := range []bool{true, false} {
		for i, m := range modules {
			if m.isAt(word, exactly) {
				marks[i], found = true, true
			}
		}
		if found {
			break
		}
	}
	return found
}

// pick returns the modules that the words stand for, or all if there are none.
func pick(modules []*module, words []string, where string) ([]*module, error) {
	if len(words) == 0 {
		return modules, nil
	}
	wanted := make([]bool, len(modules))
	for _, word := range words {
		if !at(modules, word, wanted) {
			return nil, fmt.Errorf("%s is not in %s", word, where)
		}
	}
	return only(modules, wanted), nil
}

// chooseProgram says which modules to link, given each side's objects. A database or a build tree
// may hold several programs, several builds of a file, and libraries that are needed only in part.
func (b *Build) chooseProgram(objects [][]object) ([]bool, error) {
	s := b.settings
	wanted := make([]bool, len(b.modules))
	if s.CompDB+s.BadObjects+s.Main == "" {
		return slices.Repeat([]bool{true}, len(wanted)), nil
	}
	globals, err := b.readGlobals(objects)
	if err != nil {
		return nil, err
	}
	r := resolver{globals: globals, linked: wanted, provider: map[string]int{}}
	if s.Main != "" {
		roots := make([]bool, len(wanted))
		if !at(b.modules, s.Main, roots) {
			return nil, fmt.Errorf("-main %s: it is not one of the files", s.Main)
		}
		for i := range roots {
			if roots[i] && !b.modules[i].excluded && r.clash(i) == "" {
				r.add(i)
			}
		}
	} else if err := b.addRequired(&r); err != nil {
		return nil, err
	}
	r.addNeeded()
	for i, m := range b.modules {
		m.excluded = m.excluded || !wanted[i] && r.clash(i) != ""
	}
	b.chosen = true
	return wanted, nil
}

// mayExclude reports whether there are sources that will probably not be linked.
func (b *Build) mayExclude() bool {
	names := map[string]bool{}
	for _, m := range b.modules {
		names[m.name] = true
	}
	return !b.chosen && b.Bad.kind != tree && (b.settings.Main != "" || len(names) < len(b.modules))
}

// readGlobals merges what the sides' objects define and need.
func (b *Build) readGlobals(objects [][]object) ([]hybrid.Globals, error) {
	globals := make([]hybrid.Globals, len(b.modules))
	for i, m := range b.modules {
		globals[i].Defined = map[string]bool{}
		if m.excluded {
			continue
		}
		for _, side := range objects {
			g := &side[i].globals
			if g.Defined == nil {
				var err error
				*g, err = hybrid.ReadGlobals(side[i].data)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", m.name, err)
				}
			}
			for name, strong := range g.Defined {
				globals[i].Defined[name] = globals[i].Defined[name] || strong
			}
			globals[i].Needed = append(globals[i].Needed, g.Needed...)
		}
	}
	return globals, nil
}

// addRequired links all but the members of archives, and the second builds of one source.
func (b *Build) addRequired(r *resolver) error {
	var mains []string
	for i, m := range b.modules {
		if _, ok := r.globals[i].Defined["main"]; ok && !m.optional && !slices.Contains(mains, m.name) {
			mains = append(mains, m.name)
		}
	}
	const cure = "pick one with -main FILE, or name its files or directories as inputs"
	if len(mains) > 1 {
		return fmt.Errorf("there are several programs, since main is in %s: %s", some(mains), cure)
	}
	// Without a program, the archives are a library, and all of it is wanted.
	isLibrary := !slices.ContainsFunc(r.globals, func(g hybrid.Globals) bool { return g.Defined["main"] })
	linked := map[string]bool{}
	for i, m := range b.modules {
		if m.excluded || m.optional && !isLibrary {
			continue
		}
		symbol := r.clash(i)
		switch first := b.modules[r.provider[symbol]]; {
		case symbol == "" && linked[m.name] && !r.definesAny(i): // its constructors must not run twice
		case symbol == "":
			r.add(i)
			linked[m.name] = true
		case filepath.Base(first.name) == filepath.Base(m.name) && (first.name == m.name || m.finished != nil), m.optional:
			b.note("where a file is built more than once, the first build is used; an input that names an object's directory picks another")
		default:
			return fmt.Errorf("%s and %s both define %s, so they belong to different programs: %s", first.name, m.name, symbol, cure)
		}
	}
	return nil
}

// resolver does for modules what a linker does for the members of an archive.
type resolver struct {
	globals []hybrid.Globals
	linked  []bool
	// provider gives the linked module that defines each symbol, a strong definition for choice.
	provider map[string]int
	needed   []string
}

// clash returns a symbol that keeps a module from being linked with the others, or nothing.
func (r *resolver) clash(module int) (first string) {
	for name, strong := range r.globals[module].Defined {
		if other, ok := r.provider[name]; ok && strong && r.globals[other].Defined[name] && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

// definesAny reports whether a module has a strong definition.
func (r *resolver) definesAny(module int) bool {
	return slices.Contains(slices.Collect(maps.Values(r.globals[module].Defined)), true)
}

func (r *resolver) add(module int) {
	r.linked[module] = true
	for name, strong := range r.globals[module].Defined {
		if _, ok := r.provider[name]; strong || !ok {
			r.provider[name] = module
		}
	}
	r.needed = append(r.needed, r.globals[module].Needed...)
}

func (r *resolver) addNeeded() {
	candidates := map[string][]int{}
	for i, g := range r.globals {
		for name := range g.Defined {
			candidates[name] = append(candidates[name], i)
		}
	}
	r.needed = append(r.needed, "main")
	for i := 0; i < len(r.needed); i++ {
		for _, module := range candidates[r.needed[i]] {
			if _, ok := r.provider[r.needed[i]]; !ok && r.clash(module) == "" {
				r.add(module)
			}
		}
	}
}

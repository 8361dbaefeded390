package program

// A compile database or a build tree does not say what is linked with what. It may hold several
// programs, several builds of one file, and libraries that are needed only in part. So the modules
// are chosen by their objects' symbols: first the roots, and then what those need.

import (
	"fmt"
	"path/filepath"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/support/words"
)

// Choose marks the modules to link, given what each one's objects define and need.
// It also excludes those that can never be linked with them.
func (p *Program) Choose(globals []hybrid.Globals) ([]bool, error) {
	r := newResolver(globals)
	addRoots := p.addRequired
	if p.main != "" {
		addRoots = p.addMain
	}
	if err := addRoots(r); err != nil {
		return nil, err
	}
	r.addNeeded()
	if p.excluded == nil {
		p.excluded = map[*Module]bool{}
		p.globals = make([]hybrid.Globals, len(globals))
	}
	for i, m := range p.Modules {
		if !p.excluded[m] {
			p.globals[i] = globals[i]
		}
	}
	if p.main != "" {
		p.addSelfRegistering(r)
	}
	for i, m := range p.Modules {
		if !r.linked[i] && r.clash(i) != "" {
			p.excluded[m] = true
		}
	}
	return r.linked, nil
}

// Excludes reports whether a module is known to belong to another program, and so need not be compiled.
func (p *Program) Excludes(m *Module) bool { return p.excluded[m] }

// MayExclude reports whether a first call of [Program.Choose] will probably save compiling some sources.
func (p *Program) MayExclude() bool {
	if p.excluded != nil || !p.HasExtras {
		return false
	}
	names := map[string]bool{}
	for _, m := range p.Modules {
		if m.Is(Object) {
			return false
		}
		names[m.Name] = true
	}
	return p.main != "" || len(names) < len(p.Modules)
}

// addMain links the file that -main names.
func (p *Program) addMain(r *resolver) error {
	roots := make([]bool, len(p.Modules))
	if !markAt(p.Modules, p.main, roots) {
		return fmt.Errorf("-main %s: it is not one of the files", p.main)
	}
	for i, m := range p.Modules {
		if roots[i] && !p.excluded[m] && r.clash(i) == "" {
			r.add(i)
		}
	}
	return nil
}

const pickOne = "pick one with -main FILE, or name its files or directories as inputs"

// addRequired links all but the members of archives and the second builds of one source.
func (p *Program) addRequired(r *resolver) error {
	var mains []string
	for i, m := range p.Modules {
		if _, ok := r.globals[i].Defined["main"]; ok && !m.Optional && !slices.Contains(mains, m.Name) {
			mains = append(mains, m.Name)
		}
	}
	if len(mains) > 1 {
		return fmt.Errorf("there are several programs, since main is in %s: %s", words.FirstFew(mains), pickOne)
	}
	// Without a program, the archives are a library, and all of it is wanted.
	isLibrary := !slices.ContainsFunc(r.globals, func(g hybrid.Globals) bool { return g.Defined["main"] })
	linked := map[string]bool{}
	for i, m := range p.Modules {
		if p.excluded[m] || m.Optional && !isLibrary {
			continue
		}
		symbol := r.clash(i)
		first := p.Modules[r.provider[symbol]]
		switch {
		case symbol == "" && linked[m.Name] && !r.hasStrongDefinition(i): // its constructors must not run twice
		case symbol == "":
			r.add(i)
			linked[m.Name] = true
		case m.Optional || m.isAnotherBuildOf(first):
			p.events.Notef("where a file is built more than once, the first build is used; " +
				"an input that names an object's directory picks another")
		default:
			return fmt.Errorf("%s and %s both define %s, so they belong to different programs: %s",
				first.Name, m.Name, symbol, pickOne)
		}
	}
	return nil
}

// isAnotherBuildOf goes by the source. A finished object shows only its base name.
func (m *Module) isAnotherBuildOf(first *Module) bool {
	if m.Is(Object) {
		return filepath.Base(first.Name) == filepath.Base(m.Name)
	}
	return first.Name == m.Name
}

package program

import (
	"example.com/sz/internal/hybrid"
)

// MergeGlobals returns what any of several objects of one module defines or needs.
func MergeGlobals(objects ...hybrid.Globals) hybrid.Globals {
	merged := hybrid.Globals{Defined: map[string]bool{}}
	for _, globals := range objects {
		for name, isStrong := range globals.Defined {
			merged.Defined[name] = merged.Defined[name] || isStrong
		}
		merged.Needed = append(merged.Needed, globals.Needed...)
		merged.Registers = merged.Registers || globals.Registers
	}
	return merged
}

// A resolver does for modules what a linker does for the members of an archive.
type resolver struct {
	globals []hybrid.Globals
	linked  []bool
	// provider gives the linked module that defines each symbol. A strong definition wins.
	provider map[string]int
	needed   []string
}

func newResolver(globals []hybrid.Globals) *resolver {
	return &resolver{globals: globals, linked: make([]bool, len(globals)), provider: map[string]int{}}
}

// clash returns the first symbol that a module and a linked one both define strongly, or nothing.
func (r *resolver) clash(module int) (first string) {
	for name, isStrong := range r.globals[module].Defined {
		other, isDefined := r.provider[name]
		if isDefined && isStrong && r.globals[other].Defined[name] && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

func (r *resolver) hasStrongDefinition(module int) bool {
	for _, isStrong := range r.globals[module].Defined {
		if isStrong {
			return true
		}
	}
	return false
}

func (r *resolver) add(module int) {
	r.linked[module] = true
	for name, isStrong := range r.globals[module].Defined {
		if _, isDefined := r.provider[name]; isStrong || !isDefined {
			r.provider[name] = module
		}
	}
	r.needed = append(r.needed, r.globals[module].Needed...)
}

// addNeeded links modules until no more undefined symbols can be resolved.
func (r *resolver) addNeeded() {
	candidates := map[string][]int{}
	for i, globals := range r.globals {
		for name := range globals.Defined {
			candidates[name] = append(candidates[name], i)
		}
	}
	r.needed = append(r.needed, "main")
	for i := 0; i < len(r.needed); i++ {
		for _, module := range candidates[r.needed[i]] {
			if _, isDefined := r.provider[r.needed[i]]; !isDefined && r.clash(module) == "" {
				r.add(module)
			}
		}
	}
}

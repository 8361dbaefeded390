package build

import (
	"fmt"
	"slices"

	"example.com/sz/internal/hybrid"
)

// Split is a way of mixing two compilers' objects. A finer one changes more of how they compile,
// and so is more likely to hide a fault.
type Split string

// The splits, finest first.
const (
	// Functions compiles each function as if the others were in other files.
	Functions Split = "functions"
	// Inlined lets the bad side inline.
	Inlined Split = "inlined"
	// Calls moves the functions of a file that call each other together.
	Calls Split = "calls"
	// Files mixes whole objects, compiled as the user asked.
	Files Split = "files"
)

// chooseSplits returns the splits that suit the sides, from the one asked for on.
func (b *Build) chooseSplits(name string) ([]Split, error) {
	splits := []Split{Functions, Inlined, Files}
	switch {
	case b.Bad.kind == tree:
		splits = []Split{Functions, Calls, Files}
	case b.sameIR() && name != string(Files):
		splits = []Split{Functions}
	}
	if name == "" {
		return splits, nil
	}
	if i := slices.Index(splits, Split(name)); i >= 0 {
		return splits[i:], nil
	}
	return nil, fmt.Errorf("-split %s: with these sides it must be one of %v", name, slices.Compact(append(splits, Files)))
}

func (b *Build) sameIR() bool { return b.Good.kind == backend && b.Bad.kind == backend }

// Split is the way in which Pair mixes.
func (b *Build) Split() Split { return b.splits[0] }

// Coarsen moves on to the next split, and reports whether there is one.
func (b *Build) Coarsen() bool {
	if len(b.splits) == 1 {
		return false
	}
	b.splits = b.splits[1:]
	return true
}

// Safe reports whether mixing in the current way cannot itself cause a failure. If it can, a
// culprit needs more proof than that it fails.
func (b *Build) Safe() bool {
	if b.Bad.kind == tree {
		return b.Split() != Functions
	}
	// gcc still draws on what a callee's optimised code reads and writes.
	return b.Split() != Inlined || b.Bad.kind == backend || b.Bad.compiler.family == clang
}

// Inherits reports whether a function may have taken on the fault of one that it calls.
func (b *Build) Inherits() bool { return b.Bad.kind == tree || b.Split() == Inlined }

// Describe says in words what a hybrid is made of.
func (s Split) Describe() string {
	return map[Split]string{
		Functions: "single functions",
		Inlined:   "functions with what the bad side inlines into them",
		Calls:     "groups of functions that call each other",
		Files:     "whole files, compiled as they were given",
	}[s]
}

func (b *Build) isolation() isolation {
	switch {
	case b.sameIR() || b.Bad.kind == tree || b.Split() == Files:
		return asGiven
	case b.Split() == Inlined:
		return inlining
	}
	return sealed
}

func (b *Build) cut(m *module) hybrid.Cut {
	unknown := func(s *Side) bool { return s.kind == compilerSide && s.compiler.family == other }
	switch {
	case b.Split() == Files || m.language == assembly || unknown(b.Good) || unknown(b.Bad):
		return hybrid.ByFile
	case b.sameIR():
		return hybrid.SameIR
	case b.Split() == Calls:
		return hybrid.ByCalls
	}
	return hybrid.ByFunction
}

// noteWholeFiles says how to get further with finished objects that could not be taken apart.
func (b *Build) noteWholeFiles(program *hybrid.Program) {
	var files []string
	for i, item := range program.Items() {
		if item.WholeFile && !item.Same && item.Group == i {
			files = append(files, item.File)
		}
	}
	if len(files) > 0 && b.Bad.kind == tree && b.Split() != Files {
		b.note("these have no section per function, so each moves as a whole file: %s\n"+
			"To get to the function, build both trees with -ffunction-sections -fdata-sections, or use -compdb.", some(files))
	}
}

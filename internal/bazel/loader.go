package bazel

// A cc_test is linked to a shared library for each of its deps, and a hybrid is one executable. Two things that
// the dynamic loader does would be lost in a plain static link:
//
//   - It runs the libraries' constructors before the program's, the last library's first. A linker runs them in
//     the order of the objects, so that is the order which the files get.
//   - A symbol may be defined twice, as main is by a test and by gtest_main, and the first definition wins. A linker
//     can be told to do the same, so a file that loses goes after all the others.

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"

	"example.com/sz/internal/program"
)

const firstDefinitionWins = "-Wl,--allow-multiple-definition"

// orderAsLoaded takes the files in the order in which the loader looks for symbols, and returns them in the order
// for one link, with any flag that it needs.
func orderAsLoaded(files []program.PlannedFile) (ordered []program.PlannedFile, flags []string, err error) {
	if !slices.ContainsFunc(files, func(f program.PlannedFile) bool { return f.Library != "" }) {
		return files, nil, nil
	}
	var losers []program.PlannedFile
	winners := definitions{}
	library, at := "", 0
	for _, f := range files {
		if f.Library != library {
			library, at = f.Library, 0
		}
		loses, err := winners.add(f)
		switch {
		case err != nil:
			return nil, nil, err
		case loses:
			losers = append(losers, f)
		default:
			ordered = slices.Insert(ordered, at, f)
			at++
		}
	}
	if len(losers) > 0 {
		flags = []string{firstDefinitionWins}
	}
	return append(ordered, losers...), flags, nil
}

// definitions holds the first strong definition of each symbol.
type definitions map[string]definition

type definition struct {
	file, library string
	// isLocal is set if the loader binds the library's own references to it, whatever comes first.
	isLocal bool
}

// add reports whether a file defines a symbol that an earlier library or the program has.
func (all definitions) add(f program.PlannedFile) (loses bool, err error) {
	for _, s := range strongSymbols(f) {
		own := definition{f.Name, f.Library, elf.ST_VISIBILITY(s.Other) != elf.STV_DEFAULT}
		first, exists := all[s.Name]
		switch {
		case !exists:
			all[s.Name] = own
		case first.library == own.library:
		case first.isLocal || own.isLocal:
			return false, fmt.Errorf("%s and %s each have a %s of their own, and a hybrid is one executable: "+
				"give the library of one of them the tag no-sz, so that it is loaded as it is",
				first.file, own.file, s.Name)
		default:
			loses = true
		}
	}
	return loses, nil
}

// strongSymbols returns the definitions of which a link allows only one. It returns none for a file that may not be
// linked, or whose object is not ELF.
func strongSymbols(f program.PlannedFile) []elf.Symbol {
	object, err := elf.Open(cmp.Or(f.Bad.Plain, f.Bad.Mixable))
	if err != nil {
		return nil
	}
	defer object.Close()
	symbols, _ := object.Symbols() // it may have no table
	return slices.DeleteFunc(symbols, func(s elf.Symbol) bool {
		isDefined := s.Section != elf.SHN_UNDEF && s.Section != elf.SHN_COMMON
		inGroup := int(s.Section) < len(object.Sections) && object.Sections[s.Section].Flags&elf.SHF_GROUP != 0
		return f.Optional || elf.ST_BIND(s.Info) != elf.STB_GLOBAL || !isDefined || inGroup
	})
}

package build

// A compiler counts on what it knows of the other definitions in a file. It may clone a function,
// drop an unused parameter, or keep a value in a register that the callee does not clobber. Take the
// callee from another compilation, and a correct program fails. So objects are prepared for a split:
// compiled again with those assumptions off.
//
//	Functions   the compiler may assume nothing about another definition
//	Inlined     it may assume only that a copy of a function will do for a call of it
//	Files       it may assume anything: the object is as the user asked
//
// gcc has flags for that (prepare_gcc.go). clang has none, so its IR is edited (prepare_clang.go).

import (
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// preparedSplits are those of a side that can prepare its objects.
var preparedSplits = []hybrid.Split{hybrid.Functions, hybrid.Inlined, hybrid.AsIs, hybrid.Calls, hybrid.Files}

var sectionFlags = []string{"-ffunction-sections", "-fdata-sections"}

// preparedFor returns the split that a side's objects are compiled for, when the hybrids have a split.
func preparedFor(split hybrid.Split, role program.Role) hybrid.Split {
	if split == hybrid.Inlined && role == program.Good {
		return hybrid.Functions // so that each call reaches the bad side's function
	}
	return split
}

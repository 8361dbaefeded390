package hybrid

// With --coverage each function has an array of counters, and one constructor registers all of a file's.
// As variables without a partner, they would join every function to that constructor. But the program
// never reads them, so a function may count in a copy that nothing registers.
//
// clang's -fprofile-generate and -fprofile-instr-generate keep counters and their descriptions in linker
// sets, which only the profile's library reads. It does no harm for that to find both sides' entries.

import (
	"slices"
	"strings"
)

// counterPrefixes are those of gcc's arrays, one for each kind of counter, and of clang's.
var counterPrefixes = []string{
	"__gcov0.", "__gcov1.", "__gcov2.", "__gcov3.", "__gcov4.", "__gcov5.", "__gcov6.", "__gcov7.", "__gcov8.",
	"__llvm_gcov_ctr",
}

// isProfileRecord reports whether an atom is a file's own entry in one of those linker sets.
func (a *atom) isProfileRecord() bool {
	return !a.in.sameIR && strings.HasPrefix(a.header().Name, "__llvm_prf_") && !a.isGlobal()
}

// holdsOnlyCounters reports whether an atom is a profile's counters, and none of the program's own data.
func (a *atom) holdsOnlyCounters() bool {
	if a.isProfileRecord() {
		return true
	}
	if a.kind != variable || !hasAnyPrefix(a.entity.name, counterPrefixes) {
		return false
	}
	return !slices.ContainsFunc(a.labels(), func(l label) bool { return !hasAnyPrefix(l.name, counterPrefixes) })
}

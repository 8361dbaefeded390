package build

import (
	"slices"

	"example.com/sz/internal/support/words"
)

// riskyFlags may change what a program computes, or make a fault in it show. The likeliest come first.
var riskyFlags = []string{
	"-ffast-math", "-Ofast", "-funsafe-math", "-ffinite-math", "-ffp-contract", "-fassociative-math",
	"-freciprocal-math", "-march=", "-mcpu=", "-mfma", "-mavx", "-flto", "-fprofile-use", "-fstrict-",
	"-fshort-", "-funsigned-char", "-fsigned-char", "-fpack-struct", "-fopenmp", "-O1", "-O2", "-O3", "-Os", "-D",
}

// RiskyModuleFlags returns those flags of the user's own build that reach the good side, and that may be why it fails.
func (b *Build) RiskyModuleFlags() []string {
	var all, risky []string
	for _, m := range b.env.program.Modules {
		if !b.env.program.Excludes(m) {
			all = append(all, m.Flags...)
		}
	}
	if words.AnyHasPrefix(b.Good.args, "-O") {
		all = slices.DeleteFunc(all, func(flag string) bool { return words.HasAnyPrefix(flag, "-O") })
	}
	for _, prefix := range riskyFlags {
		risky = append(risky, matching(all, prefix)...)
	}
	return withoutRepeats(risky, "-")
}

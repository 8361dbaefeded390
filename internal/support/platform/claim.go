package platform

import (
	"cmp"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Claim is what one input or setting says that the target is.
type Claim struct {
	// Who names the input or the setting, for a message.
	Who string
	// Target is nil if the claim is for none of ours. Then foreign says what it is for.
	Target  *Target
	foreign string
	// Others are the targets that it would also do with, if another claim names one.
	Others []*Target
}

// Agree returns the one target that all the claims name, or the host if there are none.
func Agree(claims []Claim) (*Target, error) {
	if len(claims) == 0 {
		return cmp.Or(Host(), X8664), nil
	}
	first := claims[max(slices.IndexFunc(claims, func(c Claim) bool { return c.Others == nil }), 0)]
	for _, c := range claims {
		if c.Target == nil {
			return nil, fmt.Errorf("%s is for %s, and the targets are %s", c.Who, c.foreign, Names)
		}
		if c.Target != first.Target && !slices.Contains(c.Others, first.Target) {
			return nil, fmt.Errorf("%s is for %v, but %s is for %v: a program has one target",
				c.Who, c.Target, first.Who, first.Target)
		}
	}
	return first.Target, nil
}

// ClaimOfTriple is the claim that a triple makes.
func ClaimOfTriple(who, triple string) Claim {
	return Claim{Who: who, Target: OfTriple(triple), foreign: triple}
}

// ClaimOfMachine is the claim that an ELF header makes.
func ClaimOfMachine(who string, machine elf.Machine) Claim {
	return Claim{Who: who, Target: OfMachine(machine), foreign: machine.String()}
}

// ClaimsOfFlags returns the claim of the last flag that gives clang, gcc, llc or szc a target, if any does.
func ClaimsOfFlags(who string, flags []string) (last []Claim) {
	for i, flag := range flags {
		name, value, hasValue := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		namesTarget := strings.HasPrefix(flag, "-") && (name == "target" || name == "mtriple")
		switch {
		case flag == "-m32":
			last = []Claim{{Who: who, Target: X8632}}
		case namesTarget && hasValue:
			last = []Claim{claimOfValue(who, value)}
		case namesTarget && i+1 < len(flags):
			last = []Claim{claimOfValue(who, flags[i+1])}
		}
	}
	return last
}

// claimOfValue takes a triple, or a name as for the translator's own -target.
func claimOfValue(who, value string) Claim {
	if t, err := Named(value); err == nil {
		return Claim{Who: who, Target: t}
	}
	return ClaimOfTriple(who, value)
}

// ClaimsOfCompiler returns the claim of a cross compiler, whose name starts with its triple.
// Other compilers' names may hold anything, and claim nothing.
func ClaimsOfCompiler(who, path string) []Claim {
	if c := ClaimOfTriple(who, filepath.Base(path)); c.Target != nil && c.Target.Cross() {
		return []Claim{c}
	}
	return nil
}

package build

import (
	"context"
	"slices"

	"example.com/sz/internal/hybrid"
)

// A LinkChange is one way in which the link of a hybrid differs from the good build's.
type LinkChange struct {
	Kind LinkChangeKind
	// Words are the flag with its value, or the compiler that links.
	Words []string
}

// A LinkChangeKind says what the hybrids' link does differently.
type LinkChangeKind uint8

// The kinds.
const (
	OtherCompiler LinkChangeKind = iota
	AddedFlag
	RemovedFlag
)

// LinkChanges lists all that turns the good build's link into the hybrids'.
func (p *Pairing) LinkChanges() (changes []LinkChange) {
	l := p.build.linker
	good := l.lineOf(p.build.Good.spec)
	if compiler := l.compilerOf(p.line); l.command == "" && compiler != l.compilerOf(good) {
		changes = append(changes, LinkChange{OtherCompiler, []string{compiler}})
	}
	if !l.passesFlags() {
		return changes
	}
	for _, flag := range missingFrom(good.flags, p.line.flags) {
		changes = append(changes, LinkChange{AddedFlag, flag})
	}
	for _, flag := range missingFrom(p.line.flags, good.flags) {
		changes = append(changes, LinkChange{RemovedFlag, flag})
	}
	return changes
}

func (l *linker) compilerOf(line linkLine) string {
	if line.by.kind.takesSource {
		return line.by.program()
	}
	return l.driver(line).C
}

// missingFrom returns the flags that a list lacks, each once.
func missingFrom(list, flags []string) (missing [][]string) {
	known := groupFlags(list)
	for _, flag := range groupFlags(flags) {
		if !slices.ContainsFunc(known, func(other []string) bool { return slices.Equal(other, flag) }) {
			missing = append(missing, flag)
			known = append(known, flag)
		}
	}
	return missing
}

// LinkUndoing is [Pairing.Link] with some of its changes undone.
func (p *Pairing) LinkUndoing(ctx context.Context, undone []LinkChange, bad []int, output string) error {
	line := linkLine{p.line.by, slices.Clone(p.line.flags)}
	for _, change := range undone {
		switch change.Kind {
		case OtherCompiler:
			line.by = p.build.Good.spec
		case AddedFlag:
			line.flags = keepGroups(line.flags, func(flag []string) bool { return !slices.Equal(flag, change.Words) })
		case RemovedFlag:
			line.flags = p.restore(line.flags, change.Words)
		}
	}
	link := func(ctx context.Context, i int, d hybrid.Driver, path string) error {
		return p.parts[i].matched.Link(ctx, d, p.parts[i].ownItems(bad), path)
	}
	return p.build.linker.linkEach(ctx, line, output, link)
}

// restore puts back a flag that only the good link has. It goes before any rival that the hybrids' link
// has added, such as -Ofast for -O2, which would otherwise show only where both changes are made.
func (p *Pairing) restore(flags, removed []string) []string {
	good := p.build.linker.lineOf(p.build.Good.spec).flags
	groups := groupFlags(flags)
	at := slices.IndexFunc(groups, func(flag []string) bool {
		return settingOf(flag) == settingOf(removed) && len(missingFrom(good, flag)) > 0
	})
	if at < 0 {
		at = len(groups)
	}
	return slices.Concat(slices.Insert(groups, at, removed)...)
}

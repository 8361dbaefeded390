package build

import (
	"context"
	"regexp"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

var foldingFlag = regexp.MustCompile(`-icf[=, ](all|safe)`)

// mayFold reports whether the bad side's link is asked to fold identical code.
func (l *linker) mayFold(bad spec) bool {
	flags := slices.Concat([]string{l.command}, l.shared, bad.args, l.ldflags, l.own[program.Bad])
	for _, binary := range l.binaries {
		if binary != nil {
			flags = slices.Concat(flags, binary.Before, binary.After)
		}
	}
	return slices.ContainsFunc(flags, foldingFlag.MatchString)
}

// limitFolding keeps a hybrid's link from folding functions that have their own sections only because
// their file is taken apart. Objects of one IR have those sections in the bad build too, as LTO's do.
func (p *Pairing) limitFolding(ctx context.Context) error {
	b := p.build
	if p.Split == hybrid.Files || b.SameIR() || !b.linker.mayFold(b.Bad.spec) {
		return nil
	}
	plain, err := p.plainBadObjects(ctx)
	for i, m := range p.modules {
		if p.units[i].Split != hybrid.Files && !hybrid.IsLTO(plain[m]) {
			p.units[i].Plain = plain[m]
		}
	}
	return err
}

// plainBadObjects returns the objects of the bad build. A plan may lack them.
func (p *Pairing) plainBadObjects(ctx context.Context) (map[*program.Module][]byte, error) {
	objects := map[*program.Module][]byte{}
	if p.build.IsPlanned() {
		for _, m := range p.modules {
			objects[m] = m.Premade[program.Bad].Plain
		}
		return objects, nil
	}
	compiled, err := p.build.objects.compile(ctx, asGiven, p.build.Good, p.build.Bad)
	for i, m := range compiled.modules {
		objects[m] = compiled.objects[program.Bad][i].data
	}
	return objects, err
}

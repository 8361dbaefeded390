package build

import (
	"context"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/words"
)

// A Pairing is the program at one split, with the two sides' functions matched. It never changes.
type Pairing struct {
	Split hybrid.Split

	build   *Build
	matched *hybrid.Program
	driver  hybrid.Driver
	// modules and units are parallel.
	modules []*program.Module
	units   []hybrid.Unit
}

// Pair compiles both sides for one of the build's splits, and matches their functions.
func (b *Build) Pair(ctx context.Context, split hybrid.Split) (p *Pairing, err error) {
	p = &Pairing{Split: split, build: b}
	if b.hasPlannedUnits(split) {
		err = p.takePlannedUnits()
	} else {
		err = p.compileUnits(ctx)
	}
	if err != nil {
		return nil, err
	}
	p.driver = b.linker.driver(b.Bad.spec) // only now is it known which flags the compiler refuses
	p.matched, err = hybrid.Pair(p.units)
	if err != nil {
		return nil, err
	}
	p.noteWholeFiles()
	return p, nil
}

// preparation is the split that the objects are compiled for. Objects of one IR need no preparing.
func (p *Pairing) preparation() hybrid.Split {
	if p.build.sameIR() || p.build.Bad.kind == treeKind {
		return hybrid.Files
	}
	return p.Split
}

func (p *Pairing) compileUnits(ctx context.Context) error {
	b := p.build
	compiled, err := b.objects.compile(ctx, p.preparation(), b.Good, b.Bad)
	if err != nil {
		return err
	}
	p.modules = compiled.modules
	p.units = make([]hybrid.Unit, len(p.modules))
	return inParallel(ctx, len(p.units), func(ctx context.Context, i int) error {
		good, bad := compiled.objects[program.Good][i], compiled.objects[program.Bad][i]
		if len(bad.skipped) > 0 && !b.options.FillSkipped {
			return errSkipped
		}
		terms, err := b.termsOf(ctx, p.modules[i], p.Split)
		p.units[i] = newUnit(p.modules[i], good, bad, terms)
		return err
	})
}

// terms say how a module's two objects can be mixed, which the objects themselves don't show.
type terms struct {
	Split  hybrid.Split
	SameIR bool
	Ties   map[string][]string
}

func (b *Build) termsOf(ctx context.Context, m *program.Module, split hybrid.Split) (t terms, err error) {
	t = terms{Split: split, SameIR: b.sameIR()}
	switch {
	case split == hybrid.Files || m.Is(program.Assembly) || b.Good.wholeFiles || b.Bad.wholeFiles:
		t.Split = hybrid.Files
	case t.SameIR:
		t.Ties, err = backendTies(ctx, b.env, m, b.Good, b.Bad)
	case split != hybrid.Calls:
		t.Ties, err = compilerTies(ctx, b.env, m, b.Good, b.Bad)
	}
	return t, err
}

func newUnit(m *program.Module, good, bad object, t terms) hybrid.Unit {
	unit := hybrid.Unit{
		Name:    m.Name,
		Good:    good.data,
		Bad:     bad.data,
		Split:   t.Split,
		SameIR:  t.SameIR,
		Ties:    t.Ties,
		Private: slices.Concat(good.private, bad.private),
	}
	for _, skipped := range bad.skipped {
		unit.Missing = append(unit.Missing, skipped.Symbol)
	}
	return unit
}

// noteWholeFiles says how to get further with finished objects that could not be taken apart.
func (p *Pairing) noteWholeFiles() {
	if p.build.Bad.kind != treeKind || p.Split == hybrid.Files {
		return
	}
	var files []string
	for i, item := range p.Items() {
		if item.WholeFile && !item.Same && item.Group == i {
			files = append(files, item.File)
		}
	}
	if len(files) > 0 {
		p.build.env.events.Notef("these have no section per function, so each moves as a whole file: %s\n"+
			"To get to the function, build both trees with -ffunction-sections -fdata-sections, or use -compdb.",
			words.FirstFew(files))
	}
}

// Items lists what a hybrid takes from one side or the other. The caller must not change it.
func (p *Pairing) Items() []hybrid.Item { return p.matched.Items() }

// Definitions returns an item on each side.
func (p *Pairing) Definitions(item int) (good, bad hybrid.Definition) {
	return p.matched.Definitions(item)
}

// Link writes the hybrid in which those items are bad.
func (p *Pairing) Link(ctx context.Context, bad []int, output string) error {
	return p.matched.Link(ctx, p.driver, bad, output)
}

// LinkSwitchboard writes the executable that can be patched into any hybrid.
func (p *Pairing) LinkSwitchboard(ctx context.Context, output string) (*hybrid.Switchboard, error) {
	return p.matched.LinkSwitchboard(ctx, p.driver, output)
}

// IsSafe reports whether mixing cannot itself cause a failure. If it can, a culprit needs more
// proof than that it fails.
func (p *Pairing) IsSafe() bool { return p.Split != p.build.Bad.unsafeSplit }

// Inherits reports whether a function may have taken on the fault of one that it calls.
func (p *Pairing) Inherits() bool { return p.build.Bad.kind == treeKind || p.Split == hybrid.Inlined }

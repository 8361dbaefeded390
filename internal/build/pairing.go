package build

import (
	"context"
	"errors"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// A Scope says how much of a program is taken apart, and how finely.
type Scope struct {
	Split hybrid.Split
	// Within names the modules that are taken apart, or is empty for all. The others are linked whole,
	// as the user asked for them.
	Within []string
}

func (s Scope) includes(m *program.Module) bool {
	return len(s.Within) == 0 || slices.Contains(s.Within, m.Name)
}

// A Pairing is the program in one scope, with the two sides' functions matched. It never changes.
type Pairing struct {
	Scope
	// LTOFiles names the modules whose bad code comes from optimising them together at link time.
	LTOFiles []string

	build   *Build
	line    linkLine
	matched *hybrid.Program
	items   []hybrid.Item
	modules []*program.Module
	// units has one for each module, but the LTO files share one. unitOf gives its index, by module.
	units  []hybrid.Unit
	unitOf map[*program.Module]int
	// compiled has each module's unit as it was before any was merged or resectioned.
	compiled []hybrid.Unit
}

// Pair compiles what a scope needs of both sides, and matches their functions.
func (b *Build) Pair(ctx context.Context, scope Scope) (p *Pairing, err error) {
	p = &Pairing{Scope: scope, build: b, unitOf: map[*program.Module]int{}}
	if b.hasPlannedUnits(scope) {
		err = p.takePlannedUnits()
	} else {
		err = p.compileUnits(ctx)
	}
	if err != nil {
		return nil, err
	}
	p.line = b.linker.hybridLine(ctx, b.Good, b.Bad)
	for i, m := range p.modules {
		p.unitOf[m] = i
	}
	p.compiled = slices.Clone(p.units)
	homes, err := p.mergeLTOUnits(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.resectionUnits(ctx); err != nil {
		return nil, err
	}
	p.matched, err = hybrid.Pair(p.units)
	if err != nil {
		return nil, err
	}
	p.items = homes.apply(p.matched.Items())
	return p, nil
}

// preparation is the split that the objects in scope are compiled for. Objects of one IR need no preparing.
func (p *Pairing) preparation() hybrid.Split {
	if p.build.SameIR() || p.build.Bad.kind == treeKind || !p.Split.IsPrepared() {
		return hybrid.Files
	}
	return p.Split
}

func (p *Pairing) compileUnits(ctx context.Context) error {
	b := p.build
	compiled, err := b.objects.compileScope(ctx, Scope{p.preparation(), p.Within})
	if err != nil {
		return err
	}
	p.modules = compiled.modules
	for _, name := range p.Within {
		if !slices.ContainsFunc(p.modules, func(m *program.Module) bool { return m.Name == name }) {
			return errors.New("-within " + name + ": it is not one of the program's files, as -list names them")
		}
	}
	p.units = make([]hybrid.Unit, len(p.modules))
	return inParallel(ctx, len(p.units), func(ctx context.Context, i int) (err error) {
		m := p.modules[i]
		good, bad := compiled.objects[program.Good][i], compiled.objects[program.Bad][i]
		if len(bad.skipped) > 0 && !b.options.FillSkipped {
			return errSkipped
		}
		t := terms{Split: hybrid.Files}
		if p.includes(m) {
			t, err = b.termsOf(ctx, m, p.Split)
		}
		good.data = good.machineCode()
		p.units[i] = newUnit(m, good, bad, t)
		p.units[i].Outside = !p.includes(m)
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
	t = terms{Split: split, SameIR: b.SameIR()}
	isUnprepared := split.IsPrepared() && !b.CanPrepare()
	switch {
	case split == hybrid.Files || m.Is(program.Assembly) || isUnprepared:
		t.Split = hybrid.Files
	case t.SameIR:
		t.Ties, err = backendTies(ctx, b.env, m, b.Good, b.Bad)
	default:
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

// Items lists what a hybrid takes from one side or the other. The caller must not change it.
func (p *Pairing) Items() []hybrid.Item { return p.items }

// Definitions returns an item on each side.
func (p *Pairing) Definitions(item int) (good, bad hybrid.Definition) {
	return p.matched.Definitions(item)
}

// Unpaired counts the functions in scope that pair with nothing, and so are no items.
func (p *Pairing) Unpaired() int { return p.matched.Unpaired() }

// Link writes the hybrid in which those items are bad.
func (p *Pairing) Link(ctx context.Context, bad []int, output string) error {
	return p.LinkUndoing(ctx, nil, bad, output)
}

// LinkSwitchboard writes the executable that can be patched into any hybrid.
func (p *Pairing) LinkSwitchboard(ctx context.Context, output string) (board *hybrid.Switchboard, err error) {
	err = p.build.linker.run(ctx, p.line, func(d hybrid.Driver) (err error) {
		board, err = p.matched.LinkSwitchboard(ctx, d, output)
		return err
	})
	return board, err
}

// IsUnprepared reports whether functions are mixed with all that their compiler assumed of each other.
func (p *Pairing) IsUnprepared() bool {
	return p.Split != hybrid.Files && (p.build.Bad.kind == treeKind || !p.Split.IsPrepared())
}

// Inherits reports whether a function may have taken on the fault of one that it calls, or count on its code.
func (p *Pairing) Inherits() bool { return p.build.Bad.kind == treeKind || p.Split != hybrid.Functions }

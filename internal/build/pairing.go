package build

import (
	"context"
	"errors"
	"regexp"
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
	modules []*program.Module
	// units has one for each module, as it was compiled.
	units []hybrid.Unit
	parts []*part
	items []hybrid.Item
}

// Pair compiles what a scope needs of both sides, and matches their functions.
func (b *Build) Pair(ctx context.Context, scope Scope) (p *Pairing, err error) {
	if err := b.checkSandboxLink(b.Good, b.Bad); err != nil {
		return nil, err
	}
	p = &Pairing{Scope: scope, build: b}
	switch {
	case b.hasPlannedUnits(scope):
		err = p.takePlannedUnits()
	case b.HasCrates():
		err = p.compileCrates(ctx)
	default:
		err = p.compileUnits(ctx)
	}
	if err != nil {
		return nil, err
	}
	for i := range p.units {
		p.units[i].Sandboxed = b.Bad.isSandboxed()
	}
	if err := p.limitFolding(ctx); err != nil {
		return nil, err
	}
	p.line = b.linker.hybridLine(ctx, b.Good, b.Bad)
	for _, binary := range b.linker.binaries {
		next, err := p.newPart(ctx, binary)
		if err != nil {
			return nil, err
		}
		p.parts = append(p.parts, next)
		for _, file := range next.ltoFiles {
			if !slices.Contains(p.LTOFiles, file) {
				p.LTOFiles = append(p.LTOFiles, file)
			}
		}
	}
	p.items = mergeItems(p.parts)
	p.markWholeCrates()
	return p, nil
}

// preparation is the split that the objects in scope are compiled for. Objects of one IR need no preparing.
func (p *Pairing) preparation() hybrid.Split {
	if p.build.SameIR() || p.build.Bad.kind.isPremade || !p.Split.IsPrepared() {
		return asGiven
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
	for _, each := range p.parts {
		if own := slices.Index(each.places, item); own >= 0 {
			return each.matched.Definitions(own)
		}
	}
	return good, bad
}

// Binaries names those of a recorded build that hold any of the items.
func (p *Pairing) Binaries(items []int) (names []string) {
	for _, each := range p.parts {
		isHeld := func(item int) bool { return slices.Contains(each.places, item) }
		if each.binary != nil && slices.ContainsFunc(items, isHeld) {
			names = append(names, each.binary.Name)
		}
	}
	return names
}

// Unpaired counts the functions in scope that pair with nothing, and so are no items.
func (p *Pairing) Unpaired() (most int) {
	if p.Split == hybrid.Files { // whole crates have some, but are not searched by their functions
		return 0
	}
	for _, each := range p.parts {
		most = max(most, each.matched.Unpaired()) // binaries may share them
	}
	return most
}

// Link writes the hybrid in which those items are bad.
func (p *Pairing) Link(ctx context.Context, bad []int, output string) error {
	return p.LinkUndoing(ctx, nil, bad, output)
}

// IsAll reports whether all the program is in one language.
func (p *Pairing) IsAll(language *program.Language) bool {
	return !slices.ContainsFunc(p.modules, func(m *program.Module) bool { return m.Language != language })
}

// Has reports whether any of the program is in a language.
func (p *Pairing) Has(language *program.Language) bool {
	return slices.ContainsFunc(p.modules, func(m *program.Module) bool { return m.Language == language })
}

// Mentions reports whether a pattern for symbols' names matches anywhere in the good side's objects.
func (p *Pairing) Mentions(names *regexp.Regexp) bool {
	return slices.ContainsFunc(p.units, func(u hybrid.Unit) bool { return names.Match(u.Good) })
}

// IsUnprepared reports whether functions are mixed with all that their compiler assumed of each other.
func (p *Pairing) IsUnprepared() bool {
	return p.Split != hybrid.Files && (p.build.Bad.kind.isPremade || !p.Split.IsPrepared())
}

// Inherits reports whether a function may have taken on the fault of one that it calls, or count on its code.
func (p *Pairing) Inherits() bool { return p.build.Bad.kind.isPremade || p.Split != hybrid.Functions }

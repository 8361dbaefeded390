package build

// This file shows which functions a test runs. Package hybrid has the method, in its trace.go.

import (
	"context"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/resection"
	"example.com/sz/internal/program"
)

// CanTrace reports whether the target has [Pairing.LinkTraceable].
func (p *Pairing) CanTrace() bool { return p.parts[0].matched.CanTrace() }

// LinkTraceable is [Pairing.LinkSwitchboard] for one that has [Switchboard.Trace]. The path must be
// absolute. The files of marks lie beside it.
func (p *Pairing) LinkTraceable(ctx context.Context, output string) (*Switchboard, error) {
	return p.linkSwitchboard(ctx, output, true)
}

// Trace is [Switchboard.Select] for a hybrid that also marks the functions that it calls.
func (s *Switchboard) Trace(bad []int) error { return s.patch(bad, (*hybrid.Switchboard).Trace) }

// ClearMarks forgets what has been traced, in this switchboard and its copies. None may be running.
func (s *Switchboard) ClearMarks() error {
	for _, board := range s.boards {
		if board == nil {
			continue
		}
		if err := board.ClearMarks(); err != nil {
			return err
		}
	}
	return nil
}

// Marked lists the functions that any binary has called since [Switchboard.ClearMarks], in order.
func (s *Switchboard) Marked() (items []int, err error) {
	for i, board := range s.boards {
		if board == nil {
			continue
		}
		marked, err := board.Marked()
		if err != nil {
			return nil, err
		}
		for _, own := range marked {
			items = append(items, s.pairing.parts[i].places[own])
		}
	}
	slices.Sort(items)
	return slices.Compact(items), nil
}

// GoodTwin pairs the good side's objects with themselves, with the named files taken apart and nothing
// compiled. Its switchboard is the hybrid with nothing bad, with a slot for each function of those files.
// A file that cannot be taken apart is outside its scope.
func (p *Pairing) GoodTwin(ctx context.Context, files []string) (*Pairing, error) {
	b := p.build
	twin := &Pairing{Scope: p.Scope, build: b, line: p.line, modules: p.modules}
	twin.units = make([]hybrid.Unit, len(p.units))
	err := inParallel(ctx, len(p.units), func(_ context.Context, i int) error {
		u := p.units[i]
		twin.units[i] = hybrid.Unit{Name: u.Name, Good: u.Good, Bad: u.Good, Split: hybrid.Files, Outside: true}
		if !slices.Contains(files, u.Name) || p.modules[i].Is(program.Assembly) {
			return nil
		}
		if object, err := resection.Object(u.Good); err == nil {
			twin.units[i] = hybrid.Unit{Name: u.Name, Good: object, Bad: object, Split: hybrid.AsIs, SameIR: true}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, binary := range b.linker.binaries {
		next, err := twin.newPart(ctx, binary)
		if err != nil {
			return nil, err
		}
		twin.parts = append(twin.parts, next)
	}
	twin.items = mergeItems(twin.parts)
	return twin, nil
}

package build

// Under Bazel, each file is compiled by actions of its own, so that Bazel can cache and distribute
// them. An action runs one Step. The link or the search then gets all their outputs as a plan.

import (
	"context"
	"encoding/json"
	"fmt"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/progress"
)

// Planned is [New] for a plan, whose files stand for the inputs.
func Planned(ctx context.Context, o Options, plan program.Plan, events progress.Sink) (*Build, error) {
	b, err := newPlannedBuild(ctx, o, plan, &Plugins{}, events)
	if err != nil {
		return nil, err
	}
	for _, m := range b.env.program.Modules {
		if err := b.checkPlannedMachine(m); err != nil {
			return nil, err
		}
		for role, premade := range m.Premade {
			if premade.Plain != nil {
				b.objects.plain[role] = append(b.objects.plain[role], object{data: premade.Plain})
			}
		}
	}
	// Only a search has the good side's plain objects. It asks what kind of compiler each side is.
	isSearch := b.objects.plain[program.Good] != nil
	for _, side := range []*Side{b.Good, b.Bad} {
		if isSearch && side.kind.takesSource {
			if err := side.open(ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", side.title(), err)
			}
		}
	}
	return b, nil
}

func newPlannedBuild(
	ctx context.Context, o Options, plan program.Plan, plugins *Plugins, events progress.Sink,
) (*Build, error) {
	read := func() (*program.Program, error) { return plan.Read(o.Link.Flags) }
	return newBuild(ctx, o, read, plugins, events.Distinct())
}

// checkPlannedMachine catches a source that was compiled for the host, since its step did not see
// the IR that names the program's target.
func (b *Build) checkPlannedMachine(m *program.Module) error {
	data := m.Premade[program.Bad].Mixable
	if data == nil {
		data = m.Premade[program.Bad].Plain
	}
	if machine, ok := platform.MachineOf(data); ok && platform.OfMachine(machine) != b.Target() {
		return fmt.Errorf("%s was compiled for another machine than the rest of the program: give the rule target = %q",
			m.Name, b.Target().Name)
	}
	return nil
}

// hasPlannedUnits reports whether steps have prepared the objects. They do so for the finest split only.
func (b *Build) hasPlannedUnits(scope Scope) bool {
	return scope.Split == b.Splits[0] && len(scope.Within) == 0 && b.IsPlanned()
}

// IsPlanned reports whether another build system has already prepared every file for mixing.
func (b *Build) IsPlanned() bool { return b.env.program.Modules[0].Premade[program.Bad].Mixable != nil }

func (p *Pairing) takePlannedUnits() error {
	p.modules = p.build.env.program.Modules
	for _, m := range p.modules {
		// Without ties, the sides agree on all. They can be the same IR only if they are prepared.
		t := terms{Split: p.Split, SameIR: p.Split.IsPrepared()}
		if m.Ties != nil {
			if err := json.Unmarshal(m.Ties, &t); err != nil {
				return err
			}
		}
		if p.Split == hybrid.Files || m.Is(program.Assembly) {
			t.Split = hybrid.Files
		}
		mixable := func(role program.Role) object {
			return object{data: m.Premade[role].Mixable, private: m.Premade[role].Private}
		}
		p.units = append(p.units, newUnit(m, mixable(program.Good), mixable(program.Bad), t))
	}
	return nil
}

package build

import (
	"context"
	"errors"
	"fmt"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

var errSkipped = errors.New("the bad side left functions out; -fill-skipped takes them from the good side")

// LinkBoth writes the two unmixed executables.
func (b *Build) LinkBoth(ctx context.Context, good, bad string) error {
	if err := b.checkSandboxLink(b.Good, b.Bad); err != nil {
		return err
	}
	// Compiling both sides at once keeps the cores busy.
	if !b.HasCrates() {
		if _, err := b.objects.compile(ctx, asGiven, b.Good, b.Bad); err != nil {
			return err
		}
	}
	if err := b.Link(ctx, b.Good, good); err != nil {
		return err
	}
	return b.Link(ctx, b.Bad, bad)
}

// Link writes one side's unmixed executable, from objects compiled as the user asked.
func (b *Build) Link(ctx context.Context, side *Side, output string) error {
	if b.HasCrates() {
		return b.linkCrates(ctx, side, output)
	}
	if err := b.checkSandboxLink(side); err != nil {
		return err
	}
	compiled, err := b.objects.compile(ctx, asGiven, side)
	if err != nil {
		return err
	}
	var objects []hybrid.Object
	isIncomplete := false
	for i, o := range compiled.objects[side.role] {
		objects = append(objects, hybrid.Object{Name: compiled.modules[i].Name, Data: o.data, Native: o.native})
		isIncomplete = isIncomplete || side.role == program.Bad && len(o.skipped) > 0
	}
	if isIncomplete && b.options.FillSkipped {
		return b.linkFilled(ctx, output)
	}
	if err := b.linker.linkModules(ctx, b.linker.lineOf(side.spec), compiled.modules, objects, output); err != nil {
		if isIncomplete {
			err = fmt.Errorf("%w\n%w", err, errSkipped)
		}
		return fmt.Errorf("the %v build: %w", side.role, b.env.tools.WithCrossCure(err))
	}
	return nil
}

// linkFilled links all that the bad side has, and the rest from the good side.
func (b *Build) linkFilled(ctx context.Context, output string) error {
	pairing, err := b.Pair(ctx, Scope{Split: b.Splits[0]})
	if err != nil {
		return err
	}
	all := make([]int, len(pairing.Items()))
	for i := range all {
		all[i] = i
	}
	return pairing.Link(ctx, all, output)
}

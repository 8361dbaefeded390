package search

// This file chooses whose calls to count. A function can take either side in each call. The members of a group or a
// file cannot, so there only the calls from outside are counted, and each stays on its side until it returns.

import (
	"context"
	"errors"
	"iter"
	"slices"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/search/calls"
)

// A counting is some functions whose calls share one count, and the items that are bad throughout.
type counting struct {
	pairing        *build.Pairing
	items, alsoBad []int
}

func (c counting) names() (names []string) {
	for _, item := range c.items {
		names = append(names, selection.Name(c.pairing.Items()[item]))
	}
	return names
}

func (c counting) link(ctx context.Context, b *build.Build, dir calls.Dir) error {
	object, err := b.CompileInstrument(ctx, calls.Counters(len(c.items)), dir.State(), calls.StateSize)
	if err != nil {
		return err
	}
	counter := hybrid.CallCounter{Object: object, Items: c.items, AlsoBad: c.alsoBad}
	return c.pairing.LinkCounting(ctx, counter, dir.Hybrid())
}

// countings yields the ways to count a culprit's calls, the narrowest first, or the reasons why one cannot be had.
func (d *driver) countings(ctx context.Context, c culprit, changed []string) iter.Seq2[counting, error] {
	return func(yield func(counting, error) bool) {
		s := d.stage
		functions := functionsOf(s.items, func(item hybrid.Item) bool { return slices.Contains(c.groups, item.Group) })
		if len(functions) == 0 {
			return
		}
		isChanged := func(item hybrid.Item) bool { return slices.Contains(changed, item.Symbol) }
		guilty := slices.IndexFunc(functions, func(i int) bool { return isChanged(s.items[i]) })
		chosen := s.items[functions[max(0, guilty)]]
		if !c.isInseparable { // the rest of a set stay bad
			functions = functionsOf(s.items, func(item hybrid.Item) bool { return item.Group == chosen.Group })
		}
		isCoarse := len(functions) > 1 && s.pairing.Split != hybrid.Functions
		if isCoarse && d.subject.build.CanPrepare() {
			// Prepared for mixing, the functions that the pass changes may fail without their callers.
			isWanted := func(item hybrid.Item) bool {
				isMember := slices.ContainsFunc(functions, func(i int) bool { return s.items[i].Symbol == item.Symbol })
				return isMember && (isChanged(item) || guilty < 0 && !item.Same)
			}
			if !yield(d.countingWithin(ctx, hybrid.Functions, c, chosen.File, isWanted)) {
				return
			}
		}
		if chosen.WholeFile {
			yield(d.countingWithin(ctx, hybrid.AsIs, c, chosen.File, func(hybrid.Item) bool { return true }))
		} else {
			yield(counting{s.pairing, functions, c.hybrid.bad}, nil)
		}
	}
}

// countingWithin takes a culprit's files apart anew, to count some functions of one while the others are bad.
func (d *driver) countingWithin(
	ctx context.Context, split hybrid.Split, of culprit, file string, isWanted func(hybrid.Item) bool,
) (c counting, err error) {
	scope := build.Scope{Split: split}
	for _, item := range d.stage.members(of.hybrid.bad) {
		scope.Within = append(scope.Within, d.stage.items[item].File)
	}
	scope.Within = slices.Compact(slices.Sorted(slices.Values(slices.Concat(scope.Within, d.stage.pairing.LTOFiles))))
	c.pairing, err = d.subject.build.Pair(ctx, scope)
	if err != nil {
		return c, err
	}
	if split.IsPrepared() && c.pairing.IsUnprepared() {
		return c, errors.New("finished objects cannot be prepared for mixing")
	}
	items := c.pairing.Items()
	groups := map[int]bool{}
	for _, item := range items {
		groups[item.Group] = groups[item.Group] || item.File == file && isWanted(item)
	}
	c.items = functionsOf(items, func(item hybrid.Item) bool { return groups[item.Group] })
	c.alsoBad = functionsOf(items, func(item hybrid.Item) bool {
		return item.File != file && slices.Contains(scope.Within, item.File)
	})
	if len(c.items) == 0 {
		err = errors.New("the two sides of the file have no function in common")
	}
	return c, err
}

func functionsOf(items []hybrid.Item, isWanted func(hybrid.Item) bool) (functions []int) {
	for i, item := range items {
		if !item.Data && isWanted(item) {
			functions = append(functions, i)
		}
	}
	return functions
}

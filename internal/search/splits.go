package search

import (
	"context"
	"errors"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/support/words"
)

// A splitError is a dead end that a coarser split may get past.
type splitError struct {
	symptom string
	err     error // for when there is no coarser split
}

func (e splitError) Error() string { return e.err.Error() }

func (e splitError) Unwrap() error { return e.err }

// fallBack returns the split after one that has failed, and says why, if there is such a split.
func (d *driver) fallBack(failed hybrid.Split, symptom string) (hybrid.Split, bool) {
	splits := d.subject.build.Splits
	next := slices.Index(splits, failed) + 1
	if next == len(splits) {
		return "", false
	}
	d.events.Notef("%s when the sides are prepared for mixing %s; falling back to %s",
		symptom, failed.Describe(), splits[next].Describe())
	return splits[next], true
}

// enterSplit pairs the sides at the finest split, from that one on, that compiles, and picks the suspects.
func (d *driver) enterSplit(ctx context.Context, split hybrid.Split) error {
	defer d.subject.build.Close()
	pairing, err := d.subject.build.Pair(ctx, split)
	if err != nil {
		if ctx.Err() != nil {
			return err
		}
		// The sides have compiled as they were given, so the trouble lies in what we add.
		next, ok := d.fallBack(split, err.Error()+"\nThat happens")
		if !ok {
			return err
		}
		return d.enterSplit(ctx, next)
	}
	var selected []int
	patterns := d.subject.options.Patterns
	if d.stage == nil || len(patterns.Include)+len(patterns.Exclude) == 0 {
		selected, err = patterns.Functions(pairing.Items(), d.events)
	} else {
		selected = selection.CarryOver(d.stage.items, d.stage.selected, pairing.Items())
	}
	if err != nil {
		return err
	}
	d.stage = newStage(pairing, selected)
	d.events.Notef("%s, %d selected, %s whose code differs",
		words.Count(d.stage.functionCount(), "function"), len(selected), words.Count(len(d.stage.suspects), "suspect"))
	return nil
}

// searchEachSplit falls back from single functions towards whole files.
func (d *driver) searchEachSplit(ctx context.Context) (answer, error) {
	for {
		found, err := d.searchStage(ctx, d.options.Strategy.All)
		if err == nil && !d.stage.pairing.IsSafe() {
			found, err = d.prove(ctx, found)
		}
		deadEnd, ok := errors.AsType[splitError](err)
		if !ok {
			return found, err
		}
		next, ok := d.fallBack(d.stage.pairing.Split, deadEnd.symptom)
		if !ok {
			return found, err
		}
		clear(d.tester.latest) // the items are about to get other numbers
		if err := d.enterSplit(ctx, next); err != nil {
			return answer{}, err
		}
	}
}

// prove keeps an answer only if mixing cannot have caused it.
func (d *driver) prove(ctx context.Context, found answer) (answer, error) {
	proven, err := d.explainsFiles(ctx, found.culprits)
	if err == nil && !proven && !d.options.Strategy.All {
		found, err = d.searchStage(ctx, true) // the files may hold another fault
		if err == nil {
			proven, err = d.explainsFiles(ctx, found.culprits)
			found.culprits = found.culprits[:1]
			found.rest = nil
		}
	}
	if err == nil && !proven {
		const symptom = "mixing itself may be what fails"
		err = splitError{symptom, inconclusive(symptom)}
	}
	return found, err
}

// explainsFiles starts from the culprits' files wholly bad, which no mixing within a file can
// break. That must pass without the culprits, and fail with each of them.
func (d *driver) explainsFiles(ctx context.Context, culprits []culprit) (bool, error) {
	s := d.stage
	files := map[string]bool{}
	guilty := map[int]bool{}
	for _, c := range culprits {
		for _, group := range c.groups {
			files[s.items[group].File] = true
			guilty[group] = true
		}
	}
	rest := slices.DeleteFunc(slices.Concat(s.suspects, s.others, s.data), func(i int) bool {
		return !files[s.items[i].File] || guilty[i]
	})
	const chances = 10 // for a flaky failure to show
	without := s.probe("the rest of the culprit's file bad", linked, rest)
	r, err := d.tester.repeat(ctx, without, d.tester.limit(), chances)
	if err != nil || r.verdict != bisect.Pass {
		return false, err
	}
	for _, c := range culprits {
		with := s.probe("the culprit and the rest of its file bad", linked, slices.Concat(rest, c.groups))
		r, err := d.tester.reproduce(ctx, with, d.tester.limit())
		if err != nil || r.verdict != bisect.Fail {
			return false, err
		}
	}
	return true, nil
}

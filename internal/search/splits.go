package search

import (
	"context"
	"errors"
	"slices"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/words"
)

// nextSplit returns the one after a split that suits the sides, if there is one.
func (d *driver) nextSplit(split hybrid.Split) (hybrid.Split, bool) {
	splits := d.subject.build.Splits
	next := slices.Index(splits, split) + 1
	if next == len(splits) {
		return "", false
	}
	return splits[next], true
}

// fallBack returns the split to try after a dead end, and says why.
func (d *driver) fallBack(failed hybrid.Split, deadEnd splitError) (hybrid.Split, error) {
	next, ok := d.nextSplit(failed)
	if !ok {
		return "", deadEnd
	}
	// Calls has the same objects as AsIs, so the failure would vanish there too.
	if next == hybrid.Calls && deadEnd.obstacle == failureVanishes {
		next = hybrid.Files
	}
	d.events.Notef("%s; falling back to %s", deadEnd.describe(failed), next.Describe())
	return next, nil
}

// enterSplit takes the guilty files apart at the first split, from that one on, that compiles.
func (d *driver) enterSplit(ctx context.Context, split hybrid.Split) error {
	b := d.subject.build
	if next, ok := d.nextSplit(split); ok && split.IsPrepared() && !b.CanPrepare() {
		return d.enterSplit(ctx, next)
	}
	err := d.enterScope(ctx, build.Scope{Split: split, Within: d.fileResult.files})
	deadEnd, ok := errors.AsType[splitError](err)
	if !ok {
		return err
	}
	next, err := d.fallBack(split, deadEnd)
	if err != nil {
		return err
	}
	return d.enterSplit(ctx, next)
}

// enterScope pairs the sides, and picks the suspects.
func (d *driver) enterScope(ctx context.Context, scope build.Scope) error {
	defer d.subject.build.Close()
	scope, err := d.subject.build.Widen(ctx, scope)
	var pairing *build.Pairing
	if err == nil {
		pairing, err = d.subject.build.Pair(ctx, scope)
	}
	if err != nil && ctx.Err() == nil && !build.IsOutOfRoom(err) {
		// The sides have compiled as they were given, so the error comes from preparing or pairing them.
		return splitError{pairingFails, err}
	}
	if err != nil {
		return err
	}
	var selected []int
	if d.stage != nil && d.hasPatterns() {
		selected = selection.CarryOver(d.stage.items, d.stage.selected, pairing.Items())
	} else {
		selected, err = d.subject.options.Patterns.Functions(pairing.Items(), d.events)
	}
	if err != nil {
		return err
	}
	d.stage = newStage(pairing, selected, d.subject.build.SameIR())
	d.announce(d.stage)
	return nil
}

func (d *driver) announce(s *stage) {
	if s.pairing.Split == hybrid.Files && d.fileStage == nil && d.startsFromFiles() {
		d.events.Notef("%s, %d whose objects differ", words.Count(len(s.allFiles()), "file"), len(s.suspects))
		return
	}
	d.events.Notef("%s, %d selected, %s whose code differs",
		words.Count(s.functionCount(), "function"), len(s.selected), words.Count(len(s.suspects), "suspect"))
	if s.isMostlyUnpaired() {
		d.events.Notef("only %s pair between the sides; %d others have no counterpart, and go with their callers",
			words.Count(s.pairedCount(), "function"), s.pairing.Unpaired())
	}
}

// searchEachSplit falls back from single functions towards whole files.
func (d *driver) searchEachSplit(ctx context.Context) (answer, error) {
	for {
		ans, err := d.searchStage(ctx)
		if cause, ok := errors.AsType[goodSideError](err); ok {
			ans, err = d.searchLink(ctx, cause)
		}
		deadEnd, ok := errors.AsType[splitError](err)
		if !ok {
			return ans, err
		}
		next, err := d.fallBack(d.stage.pairing.Split, deadEnd)
		if err != nil {
			return answer{}, err
		}
		if deadEnd.obstacle == failureVanishes {
			// A flaky failure also seems to vanish, so check that the bad build still fails.
			if err := d.tester.recheck(ctx, d.unmixed(program.Bad)); err != nil {
				return answer{}, err
			}
		}
		if err := d.enterSplit(ctx, next); err != nil {
			return answer{}, err
		}
	}
}

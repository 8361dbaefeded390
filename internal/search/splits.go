package search

import (
	"context"
	"errors"
	"slices"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/support/words"
)

// A splitError is a dead end that the next split may get past.
type splitError struct {
	symptom string
	err     error // for when there is no other split
}

func (e splitError) Error() string { return e.err.Error() }

func (e splitError) Unwrap() error { return e.err }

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
	if next == hybrid.Calls && deadEnd.symptom == vanishes { // it has the same objects
		next = hybrid.Files
	}
	d.events.Notef("%s when the sides are prepared for mixing %s; falling back to %s",
		deadEnd.symptom, failed.Describe(), next.Describe())
	return next, nil
}

// enterSplit takes the lead's files apart at the first split, from that one on, that compiles.
func (d *driver) enterSplit(ctx context.Context, split hybrid.Split) error {
	b := d.subject.build
	if next, ok := d.nextSplit(split); ok && split.IsPrepared() && !b.CanPrepare() {
		return d.enterSplit(ctx, next)
	}
	err := d.enterScope(ctx, build.Scope{Split: split, Within: d.lead.files})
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
		// The sides have compiled as they were given, so the trouble lies in what we add.
		return splitError{err.Error() + "\nThat happens", err}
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
	if s.pairsFew() {
		d.events.Notef("only %s pair between the sides; %d others have no counterpart, and go with their callers",
			words.Count(s.pairedCount(), "function"), s.pairing.Unpaired())
	}
}

// searchEachSplit falls back from single functions towards whole files.
func (d *driver) searchEachSplit(ctx context.Context) (answer, error) {
	for {
		found, err := d.searchStage(ctx)
		if cause, ok := errors.AsType[goodSideError](err); ok {
			found, err = d.searchLink(ctx, cause)
		}
		deadEnd, ok := errors.AsType[splitError](err)
		if !ok {
			return found, err
		}
		next, err := d.fallBack(d.stage.pairing.Split, deadEnd)
		if err == nil && deadEnd.symptom == vanishes { // as it would for a flaky test
			err = d.tester.recheck(ctx, d.unmixed("bad"))
		}
		if err == nil {
			err = d.enterSplit(ctx, next)
		}
		if err != nil {
			return answer{}, err
		}
	}
}

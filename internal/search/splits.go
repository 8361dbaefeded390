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
	if next == hybrid.Calls && (deadEnd.obstacle == failureVanishes || deadEnd.obstacle == gapChanges) {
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

// searchEachSplit returns the answer of the finest split that has one. If that cannot tell a fault from its
// partners, the next is tried too: with inlining, the fault may no longer need them.
func (d *driver) searchEachSplit(ctx context.Context) (answer, error) {
	first, err := d.searchUntilAnswered(ctx)
	firstStage := d.stage
	next, hasNext := d.nextSplit(firstStage.pairing.Split)
	mayImprove := hasNext && next != hybrid.Files && next != hybrid.Calls && len(d.layouts.types) == 0
	if err != nil || !first.culprits[0].isInseparable || !mayImprove {
		return first, err
	}
	d.events.Notef("%s cannot be told apart; trying %s",
		firstStage.describeGroups(first.culprits[0].groups), next.Describe())
	var second answer
	err = d.enterSplit(ctx, next)
	if err == nil {
		second, err = d.searchUntilAnswered(ctx)
	}
	if _, isDeadEnd := errors.AsType[*outcomeError](err); err != nil && !isDeadEnd {
		return second, err
	}
	if err == nil && second.cures && d.stage.countBlamed(second) < firstStage.countBlamed(first) {
		return second, nil
	}
	d.stage = firstStage
	return first, nil
}

func (s *stage) countBlamed(ans answer) (n int) {
	for _, c := range ans.culprits {
		n += len(s.members(c.groups))
	}
	return n
}

// searchUntilAnswered falls back from single functions towards whole files.
func (d *driver) searchUntilAnswered(ctx context.Context) (answer, error) {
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

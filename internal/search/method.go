package search

// This file searches one stage: on its switchboard if that agrees with ordinary links, and else by
// linking every hybrid.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/runner"
)

// errRelink means that the switchboard cannot be trusted with this program.
var errRelink = errors.New("linking each hybrid instead")

const vanishes = "the failure vanishes"

func (d *driver) searchStage(ctx context.Context) (answer, error) {
	s := d.stage
	if d.needsFinerSplit() {
		return answer{}, splitError{"the file stays whole", inconclusive("the file cannot be taken apart")}
	}
	// The data are suspects too, since a function may fail only because it is parted from them.
	s.searched = s.suspects
	if !d.hasPatterns() {
		s.searched = slices.Concat(s.suspects, s.data)
	}
	if s.sameIR {
		s.failure = d.tester.bad
	} else if len(s.searched) > len(s.suspects) {
		r, err := d.failsLinked(ctx, "all suspects and data bad", s.searched)
		if err == nil && r.verdict != bisect.Fail {
			err = d.vanished()
		}
		if err := cmp.Or(err, d.takeFailure(r.Run)); err != nil {
			return answer{}, err
		}
	}
	if s.canPatch() {
		found, err := d.searchByPatching(ctx)
		if !errors.Is(err, errRelink) {
			return found, err
		}
		d.events.Notef("%v", err)
	}
	return d.searchByLinking(ctx)
}

// needsFinerSplit reports whether a guilty file is still whole, although a later split can take it apart.
func (d *driver) needsFinerSplit() bool {
	s := d.stage
	isWhole := func(group int) bool { return s.items[group].WholeFile }
	return s.pairing.Split.IsPrepared() && slices.Contains(d.subject.build.Splits, hybrid.AsIs) &&
		slices.ContainsFunc(s.suspects, isWhole)
}

// takeFailure notes how the stage fails with all its suspects bad. If that is not how its files fail
// as they were given, then the failure is of our making.
func (d *driver) takeFailure(run *runner.Run) error {
	if run == nil || d.stage.failure != nil {
		return nil
	}
	d.stage.failure = run
	_, hasNext := d.nextSplit(d.stage.pairing.Split)
	if hasNext && !d.hasPatterns() && d.tester.baseline().Likeness(run, d.lead.failure) == blame.Foreign {
		const symptom = "the symptom changes"
		return splitError{symptom, inconclusive(symptom)}
	}
	return nil
}

func (d *driver) selectionPasses() error {
	return inconclusive("the selected functions pass: the fault needs one that -include or -exclude leaves out%s",
		d.tester.flakyHint())
}

func (d *driver) vanished() error {
	return splitError{vanishes, inconclusive("the bad build fails, but no hybrid does, even with the bad side's data. "+
		"The fault may depend on where things lie in memory%s", d.tester.flakyHint())}
}

func (d *driver) searchByPatching(ctx context.Context) (_ answer, err error) {
	s := d.stage
	s.board, err = s.pairing.LinkSwitchboard(ctx, d.work.path(switchboardName))
	if err != nil && (ctx.Err() != nil || build.IsOutOfRoom(err)) {
		return answer{}, err
	}
	if err != nil {
		// The unmixed builds have linked, so whatever is wrong may be the switchboard's alone.
		return answer{}, fmt.Errorf("%w; %w", err, errRelink)
	}
	found, err := d.bisectSwitchboard(ctx)
	if _, ok := errors.AsType[goodSideError](err); ok {
		err = fmt.Errorf("the switchboard disagrees with the good build; %w", errRelink)
	}
	if errors.Is(err, errUnconfirmed) {
		err = fmt.Errorf("%w; %w", err, errRelink)
	}
	return found, err
}

func (d *driver) bisectSwitchboard(ctx context.Context) (answer, error) {
	s, t := d.stage, d.tester
	if !d.lead.isTested {
		if err := d.checkControl(ctx, patched); err != nil {
			return answer{}, err
		}
	}
	everyone := s.probe("all suspects bad", patched, s.suspects)
	allBad, err := t.reproduce(ctx, everyone, t.limit())
	if err != nil {
		return answer{}, err
	}
	if allBad.verdict != bisect.Fail {
		return answer{}, d.explainPass(ctx, everyone)
	}
	if err := d.takeFailure(allBad.Run); err != nil {
		// It may be the link's doing, which the control shows.
		return answer{}, cmp.Or(d.checkControl(ctx, patched), err)
	}
	return d.bisect(ctx, patched, s.searched)
}

// explainPass finds out why a switchboard passes with all its suspects bad. Between compilers the
// likeliest reason is that preparing the sides has hidden the fault, and one link shows that.
func (d *driver) explainPass(ctx context.Context, everyone probe) error {
	s := d.stage
	if _, hasNext := d.nextSplit(s.pairing.Split); hasNext && len(s.others)+len(s.data) == 0 {
		r, err := d.failsLinked(ctx, "all suspects bad, linked", s.suspects)
		if err != nil || r.verdict == bisect.Pass {
			return cmp.Or(err, d.vanished())
		}
	}
	err := d.tester.recheck(ctx, everyone, d.unmixed("bad"))
	return cmp.Or(err, fmt.Errorf("the switchboard does not show the failure; %w", errRelink))
}

// searchByLinking also reaches what no jump can switch.
func (d *driver) searchByLinking(ctx context.Context) (answer, error) {
	if err := d.checkControl(ctx, linked); err != nil {
		return answer{}, err
	}
	suspects, err := d.failingSuspects(ctx)
	if err != nil {
		return answer{}, err
	}
	found, err := d.bisect(ctx, linked, suspects)
	if errors.Is(err, errUnconfirmed) {
		err = d.tester.contradiction("the culprit")
	}
	return found, err
}

// failingSuspects returns what to search. If the selected functions pass, the data come first.
func (d *driver) failingSuspects(ctx context.Context) ([]int, error) {
	s := d.stage
	r, err := d.failsLinked(ctx, "all suspects bad", s.suspects)
	if err != nil || r.verdict == bisect.Fail {
		return s.searched, cmp.Or(err, d.takeFailure(r.Run))
	}
	if len(s.others) > 0 {
		r, err := d.failsLinked(ctx, "all functions bad", slices.Concat(s.suspects, s.others))
		if err == nil && r.verdict == bisect.Fail {
			err = d.selectionPasses()
		}
		if err != nil {
			return nil, err
		}
	}
	if len(s.data) == 0 {
		return nil, d.vanished()
	}
	d.events.Notef("the bad build fails, but its functions pass with the good side's data; data that differ: %d",
		len(s.data))
	withData := slices.Concat(s.data, s.suspects)
	r, err = d.failsLinked(ctx, "all suspects and data bad", withData)
	if err == nil && r.verdict != bisect.Fail {
		return nil, d.vanished()
	}
	return withData, cmp.Or(err, d.takeFailure(r.Run))
}

// failsLinked tests a hybrid that is expected to fail. With nothing bad it is the control, which has passed.
func (d *driver) failsLinked(ctx context.Context, what string, bad []int) (result, error) {
	if len(bad) == 0 {
		return result{verdict: bisect.Pass}, nil
	}
	r, err := d.tester.reproduce(ctx, d.stage.probe(what, linked, bad), d.tester.limit())
	if err == nil && r.verdict == bisect.Skip {
		err = inconclusive("the test cannot tell with %s%s", what, r.output())
	}
	return r, err
}

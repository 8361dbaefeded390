package search

// A bisection tests many hybrids, and a link for each is slow. Patching a switchboard is fast, but a
// switchboard is not the program that the user builds: its calls go through jumps, its code lies
// elsewhere, and it cannot switch data or whole files. So it may hide the failure, or fail by itself.
//
// A stage is therefore searched on its switchboard only while that agrees with ordinary links: it must
// pass with no suspect bad and fail with all of them bad, and each culprit must fail again when it is
// linked. If not, errRelink starts the search of the stage again, with a link for each hybrid. If no
// linked hybrid fails as the bad build does either, a splitError asks for the next split.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/runner"
)

// searchStage finds the culprits among the suspects of the current stage.
func (d *driver) searchStage(ctx context.Context) (answer, error) {
	s := d.stage
	if d.needsFinerSplit() {
		return answer{}, splitError{fileStaysWhole, inconclusive("the file cannot be taken apart")}
	}
	// The data are suspects too, since a function may fail only because it is parted from them.
	s.searched = s.suspects
	if !d.hasPatterns() {
		s.searched = slices.Concat(s.suspects, s.data)
	}
	if s.sameIR {
		s.failure = d.tester.bad
	} else if len(s.searched) > len(s.suspects) {
		r, err := d.reproduceLinked(ctx, "all suspects and data bad", s.searched)
		if err != nil {
			return answer{}, err
		}
		if r.verdict != bisect.Fail {
			return answer{}, d.vanished()
		}
		if err := d.recordFailure(r.Run); err != nil {
			return answer{}, err
		}
	}
	if s.canPatch() {
		ans, err := d.searchByPatching(ctx)
		if !errors.Is(err, errRelink) {
			return ans, err
		}
		d.events.Notef("%v", err)
		s.trace.isOnlyFailure = false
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

// recordFailure notes how the stage fails with all its suspects bad. If its files had another symptom
// before they were taken apart, then the split has caused this failure, and is a dead end.
func (d *driver) recordFailure(run *runner.Run) error {
	if run == nil || d.stage.failure != nil {
		return nil
	}
	d.stage.failure = run
	_, hasNext := d.nextSplit(d.stage.pairing.Split)
	if hasNext && !d.hasPatterns() && d.tester.baseline().Likeness(run, d.fileResult.failure) == blame.Foreign {
		return splitError{symptomChanges, inconclusive("%v", symptomChanges)}
	}
	return nil
}

func (d *driver) selectionPasses() error {
	return inconclusive("the selected functions pass: the fault needs one that -include or -exclude leaves out%s",
		d.tester.flakyHint())
}

func (d *driver) vanished() error {
	return splitError{failureVanishes, inconclusive(
		"the bad build fails, but no hybrid does, even with the bad side's data. "+
			"The fault may depend on where things lie in memory%s", d.tester.flakyHint())}
}

func (d *driver) searchByPatching(ctx context.Context) (answer, error) {
	err := d.linkSwitchboard(ctx)
	if err != nil && (ctx.Err() != nil || build.IsOutOfRoom(err)) {
		return answer{}, err
	}
	if err != nil {
		// The unmixed builds have linked, so whatever is wrong may be the switchboard's alone.
		return answer{}, fmt.Errorf("%w; %w", err, errRelink)
	}
	ans, err := d.bisectSwitchboard(ctx)
	if _, ok := errors.AsType[goodSideError](err); ok {
		err = fmt.Errorf("the switchboard disagrees with the good build; %w", errRelink)
	}
	if errors.Is(err, errUnconfirmed) {
		err = fmt.Errorf("%w; %w", err, errRelink)
	}
	return ans, err
}

func (d *driver) bisectSwitchboard(ctx context.Context) (answer, error) {
	s := d.stage
	if !d.fileResult.isTested {
		if err := d.checkTracedControl(ctx); err != nil {
			return answer{}, err
		}
	}
	allBad := s.probe("all suspects bad", patched, s.suspects)
	r, err := d.reproduceTraced(ctx, allBad)
	if err != nil {
		return answer{}, err
	}
	if r.verdict != bisect.Fail {
		return answer{}, d.explainPass(ctx, allBad)
	}
	if err := d.recordFailure(r.Run); err != nil {
		// If the control fails too, the new symptom comes from the link and not from the split.
		if controlErr := d.checkControl(ctx, patched); controlErr != nil {
			return answer{}, controlErr
		}
		return answer{}, err
	}
	d.announceTrace()
	return d.bisect(ctx, patched, s.searched)
}

// explainPass finds out why a switchboard passes with all its suspects bad. Between compilers the
// likeliest reason is that preparing the sides has hidden the fault, and one link shows that.
func (d *driver) explainPass(ctx context.Context, allBad probe) error {
	s := d.stage
	if _, hasNext := d.nextSplit(s.pairing.Split); hasNext && len(s.others)+len(s.data) == 0 {
		r, err := d.reproduceLinked(ctx, "all suspects bad, linked", s.suspects)
		if err != nil {
			return err
		}
		if r.verdict == bisect.Pass {
			return d.vanished()
		}
	}
	if err := d.tester.recheck(ctx, allBad, d.unmixed(program.Bad)); err != nil {
		return err
	}
	return fmt.Errorf("the switchboard does not show the failure; %w", errRelink)
}

// searchByLinking links each hybrid. Unlike a switchboard, that can also switch data and whole files.
func (d *driver) searchByLinking(ctx context.Context) (answer, error) {
	isTraced, err := d.traceByTwin(ctx)
	// The twin stands for the control, unless that must show whether runs disturb each other.
	if err == nil && (!isTraced || d.tester.width > 1) {
		err = d.checkControl(ctx, linked)
	}
	if err != nil {
		return answer{}, err
	}
	if isTraced {
		d.announceTrace()
	}
	suspects, err := d.failingSuspects(ctx)
	if err != nil {
		return answer{}, err
	}
	ans, err := d.bisect(ctx, linked, suspects)
	if errors.Is(err, errUnconfirmed) {
		err = d.tester.contradiction("the culprit")
	}
	return ans, err
}

// failingSuspects returns what to search. If the selected functions pass, the data come first.
func (d *driver) failingSuspects(ctx context.Context) ([]int, error) {
	s := d.stage
	r, err := d.reproduceLinked(ctx, "all suspects bad", s.suspects)
	if err != nil {
		return nil, err
	}
	if r.verdict == bisect.Fail {
		return s.searched, d.recordFailure(r.Run)
	}
	if len(s.others) > 0 {
		r, err := d.reproduceLinked(ctx, "all functions bad", slices.Concat(s.suspects, s.others))
		if err != nil {
			return nil, err
		}
		if r.verdict == bisect.Fail {
			return nil, d.selectionPasses()
		}
	}
	if len(s.data) == 0 {
		return nil, d.vanished()
	}
	d.events.Notef("the bad build fails, but its functions pass with the good side's data; data that differ: %d",
		len(s.data))
	withData := slices.Concat(s.data, s.suspects)
	r, err = d.reproduceLinked(ctx, "all suspects and data bad", withData)
	if err != nil {
		return nil, err
	}
	if r.verdict != bisect.Fail {
		return nil, d.vanished()
	}
	return withData, d.recordFailure(r.Run)
}

// reproduceLinked links and tests a hybrid that is expected to fail. With nothing bad it needs no run:
// that is the control, which has passed.
func (d *driver) reproduceLinked(ctx context.Context, what string, bad []int) (result, error) {
	if len(bad) == 0 {
		return result{verdict: bisect.Pass}, nil
	}
	r, err := d.tester.reproduce(ctx, d.stage.probe(what, linked, bad), d.tester.limit())
	if err == nil && r.verdict == bisect.Skip {
		err = inconclusive("the test cannot tell with %s%s", what, r.output())
	}
	return r, err
}

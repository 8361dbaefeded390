package search

// A short test runs few of a program's functions, and the culprit is nearly always among those. So the
// controls of a switchboard are traced, which costs no run, and the suspects that neither of them calls
// are searched last. They are never dropped: a datum or an address can matter without running, and a
// flaky test, or another hybrid, may take another path.
//
// A traced hybrid is slower than the plain one, and leaves other garbage on the stack. So it stands for
// that one only if it ends as it should.

import (
	"context"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/words"
)

const untraceable = "the test cannot be traced, so all the suspects are searched"

// A trace is what traced runs have shown of a stage.
type trace struct {
	// isOn is set while the stage's switchboard may be traced.
	isOn bool
	// called holds the function items that have run.
	called map[int]bool
	// isOnlyFailure is set while only a traced hybrid has failed. passes counts those that have passed since.
	isOnlyFailure bool
	passes        int
}

// canTrace reports whether the runs are on this machine, and measure nothing that tracing could change.
func (d *driver) canTrace(pairing *build.Pairing) bool {
	_, isDistributed := d.subject.executor.(*distributed)
	return !d.options.Strategy.NoTrace && !isDistributed && d.subject.test.Metric == runner.NoMetric &&
		pairing.CanTrace()
}

// linkSwitchboard gives the stage its switchboard, which can be traced if there is a choice of suspects.
func (d *driver) linkSwitchboard(ctx context.Context) (err error) {
	s := d.stage
	s.trace = trace{isOn: len(s.suspects) > 1 && d.canTrace(s.pairing)}
	link := s.pairing.LinkSwitchboard
	if s.trace.isOn {
		link = s.pairing.LinkTraceable
	}
	s.board, err = link(ctx, d.work.path(switchboardName))
	if err != nil {
		s.board = nil
	}
	return err
}

// runTraced tests some copies of a patched probe at once, and adds what they call to its stage's trace.
func (t *tester) runTraced(ctx context.Context, p probe, copies int) ([]result, error) {
	s := p.stage
	if err := s.board.ClearMarks(); err != nil {
		return nil, err
	}
	results, err := t.round(ctx, slices.Repeat([]probe{p.traced()}, copies), t.limit())
	if s.trace.called == nil {
		s.trace.called = map[int]bool{}
	}
	for _, r := range results {
		for _, item := range r.Called {
			s.trace.called[item] = true
		}
	}
	return results, err
}

// checkTracedControl is [driver.checkControl] for the switchboard.
func (d *driver) checkTracedControl(ctx context.Context) error {
	s, t := d.stage, d.tester
	if !s.trace.isOn {
		return d.checkControl(ctx, patched)
	}
	p := s.probe(noneBad, patched, nil)
	results, err := t.runTraced(ctx, p, min(2, t.width))
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(results, func(r result) bool { return r.verdict != bisect.Pass }) {
		return t.remember(p.id(), results[0])
	}
	s.trace = trace{}
	if err := d.checkControl(ctx, patched); err != nil {
		return err
	}
	if err := t.recheck(ctx, p.traced()); err != nil {
		return err
	}
	d.events.Notef("the test does not pass when it is traced, so all the suspects are searched")
	return nil
}

// reproduceTraced is [tester.reproduce] for the switchboard with all its suspects bad.
func (d *driver) reproduceTraced(ctx context.Context, allBad probe) (result, error) {
	s, t := d.stage, d.tester
	if !s.trace.isOn {
		return t.reproduce(ctx, allBad, t.limit())
	}
	results, err := t.runTraced(ctx, allBad, 1)
	if err != nil {
		return result{}, err
	}
	traced := results[0]
	if traced.verdict == bisect.Fail && (!d.fileResult.isTested || d.failsLikeItsFiles(traced.Run)) {
		s.trace.isOnlyFailure = true
		return traced, nil
	}
	r, err := t.reproduce(ctx, allBad, t.limit())
	if err == nil && r.verdict == bisect.Fail && traced.verdict == bisect.Pass {
		err = t.recheck(ctx, allBad.traced())
	}
	return r, err
}

// failsLikeItsFiles stands in for a traced control, which would have shown that tracing does no harm.
func (d *driver) failsLikeItsFiles(run *runner.Run) bool {
	before := d.fileResult.failure
	return run.Ending() == before.Ending() && d.tester.baseline().Likeness(run, before) != blame.Foreign
}

// checkFailsUntraced takes in a round's verdicts. If only the traced hybrid fails, a bisection would go on
// to try every suspect. So after two bisections' worth of passes, it is run without tracing.
func (d *driver) checkFailsUntraced(ctx context.Context, verdicts []bisect.Verdict) error {
	s, t := d.stage, d.tester
	s.trace.isOnlyFailure = s.trace.isOnlyFailure && !slices.Contains(verdicts, bisect.Fail)
	s.trace.passes += len(verdicts)
	if !s.trace.isOnlyFailure || s.trace.passes <= 2*t.bisectionRuns {
		return nil
	}
	s.trace.isOnlyFailure = false
	allBad := s.probe("all suspects bad", patched, s.suspects)
	r, err := t.reproduce(ctx, allBad, t.limit())
	if err != nil || r.verdict != bisect.Pass {
		return err
	}
	return d.explainPass(ctx, allBad)
}

// suspectsThatRan returns the suspects of which any function has been called, as a set.
func (s *stage) suspectsThatRan() map[int]bool {
	groups := map[int]bool{}
	for i, item := range s.items {
		if s.trace.called[i] {
			groups[item.Group] = true
		}
	}
	ran := map[int]bool{}
	for _, group := range s.suspects {
		if groups[group] {
			ran[group] = true
		}
	}
	return ran
}

// unlikely returns the places of the groups that have not run, in a list that starts with functions.
// It returns nil if the trace tells no suspect from another.
func (s *stage) unlikely(groups []int) (places []int) {
	ran := s.suspectsThatRan()
	if len(ran) == 0 || len(ran) == len(s.suspects) || s.isData(groups[0]) {
		return nil
	}
	for i, group := range groups {
		if !ran[group] {
			places = append(places, i)
		}
	}
	return places
}

// describeTrace returns the report's field, or nil if nothing has been seen to run.
func (s *stage) describeTrace() *bisect.Trace {
	if len(s.trace.called) == 0 {
		return nil
	}
	return &bisect.Trace{Suspects: len(s.suspects), Ran: len(s.suspectsThatRan())}
}

func (d *driver) announceTrace() {
	if seen := d.stage.describeTrace(); seen != nil {
		d.events.Notef("the test runs %d of the %s", seen.Ran, words.Count(seen.Suspects, "suspect"))
	} else if d.stage.trace.isOn {
		d.events.Notef(untraceable)
	}
}

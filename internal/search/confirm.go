package search

// This file has the runs around a bisection, which guard against a test that misleads it.

import (
	"context"
	"slices"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/program"
)

const noneBad = "no suspect bad"

// control tests the hybrid of good functions only. With several jobs it runs twice at once, which
// shows up a test whose runs disturb each other.
func (d *driver) control(ctx context.Context, how method) (result, error) {
	t := d.tester
	p := d.stage.probe(noneBad, how, nil)
	results, err := t.round(ctx, slices.Repeat([]probe{p}, min(2, t.width)), t.limit())
	if err != nil {
		return result{}, err
	}
	i := slices.IndexFunc(results, func(r result) bool { return r.verdict != bisect.Pass })
	if i < 0 {
		return results[0], nil
	}
	again, err := t.once(ctx, p, t.limit())
	if err == nil && again.verdict == bisect.Pass && results[i].verdict == bisect.Fail {
		err = t.contradiction(p.what)
	}
	if err != nil || again.verdict == bisect.Pass {
		return again, err
	}
	good, err := t.once(ctx, d.unmixed(program.Good), t.limit())
	if err == nil && good.verdict == bisect.Fail {
		err = t.contradiction(good.what)
	}
	return again, err
}

// checkControl fails with a [goodSideError] unless the control passes.
func (d *driver) checkControl(ctx context.Context, how method) error {
	r, err := d.control(ctx, how)
	if err == nil && r.verdict != bisect.Pass {
		return goodSideError{r}
	}
	return err
}

// cureChances is how many runs a hybrid must pass, under -flaky, to count as cured.
const cureChances = 20

// checkBothEnds completes an answer. The bisection has tried the cure only among the groups that it
// searched, so this tries it with all else that differs bad too. The last run must be one that passes,
// to show that the test has not broken during the search.
func (d *driver) checkBothEnds(ctx context.Context, how method, ans answer, searched []int) (answer, error) {
	s, t := d.stage, d.tester
	if ans.cures && len(s.allBut(nil)) > len(searched) {
		var guilty []int
		for _, c := range ans.culprits {
			guilty = append(guilty, c.groups...)
		}
		r, err := d.tryLink(ctx, s.probe("all but the culprit bad", linked, s.allBut(guilty)), cureChances)
		ans.recordCure(r)
		if err != nil || ans.cures && d.options.Out == "" {
			return ans, err
		}
	}
	ans.goodHybrid = s.probe(noneBad, linked, nil).keepingOutput()
	last := ans.goodHybrid
	// With -out this hybrid is saved as evidence, so it must be an ordinary link. Otherwise a patch will do.
	if d.options.Out == "" {
		last.method = how
	}
	var err error
	ans.good, err = t.once(ctx, last, t.limit())
	if err == nil && ans.good.verdict == bisect.Fail {
		err = t.contradiction(last.what)
	}
	return ans, err
}

// recordCure takes in the result of [driver.tryLink] for the bad build less the culprits.
func (a *answer) recordCure(r result) {
	a.cures = r.verdict == bisect.Pass
	switch {
	case r.Run == nil:
		a.cureUnknown = "that hybrid does not link"
	case r.verdict == bisect.Skip:
		a.cureUnknown = testCannotTell
	}
}

// confirm checks that a culprit fails in an ordinary link. bisected is its probe in the bisection, and p
// the same hybrid, linked. If either times out, p gets a longer limit, to tell a hang from a slow run.
func (d *driver) confirm(ctx context.Context, bisected, p probe) (r result, err error) {
	t := d.tester
	usual, longer := t.limit(), t.longerLimit()
	last, wasRun := t.latest[bisected.id()]
	timedOut := wasRun && last.TimedOut
	if !timedOut {
		r, err = t.reproduce(ctx, p, usual)
		timedOut = err == nil && r.TimedOut
	}
	if timedOut {
		r, err = t.once(ctx, p, longer)
	}
	if timedOut && t.flaky && err == nil && r.verdict == bisect.Pass && r.Duration <= usual/2 {
		r, err = t.reproduce(ctx, p, longer) // it passed quickly, so the time-out was a flaky hang
	}
	isSlow := timedOut && r.verdict == bisect.Pass
	switch {
	case err != nil:
		return r, err
	case isSlow && t.timeout != 0 && r.Duration > usual:
		d.events.Notef("the culprit is slow rather than wrong: it fails only by -timeout %v", t.timeout)
	case isSlow && t.timeout == 0 && r.Duration > usual/2:
		d.events.Notef("that hybrid was only slow; starting again with a time-out of %v", t.limit().Round(time.Second))
		return r, errOnlySlow
	case r.verdict == bisect.Skip:
		return r, inconclusive("the test cannot tell for the culprit in an ordinary link%s", r.output())
	case r.verdict == bisect.Pass:
		if err := t.recheck(ctx, bisected, p); err != nil {
			return r, err
		}
		return r, errUnconfirmed
	}
	return r, nil
}

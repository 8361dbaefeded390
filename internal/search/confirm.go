package search

// This file has the runs around a bisection, which guard against a test that misleads it.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/sz/bisect"
)

var (
	errUnconfirmed = errors.New("the culprit does not fail in an ordinary link")
	// errOnlySlow means that a hybrid that had timed out has passed, and that the limit has been raised.
	errOnlySlow = errors.New("a hybrid was only slow")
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
	good, err := t.once(ctx, d.unmixed("good"), t.limit())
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

// cureChances is how often a flaky failure may show, in a hybrid that is meant to be cured.
const cureChances = 20

// checkBothEnds completes an answer. The bisection has tried the cure among the groups that it searched,
// so this adds all else that differs. And some run must pass at the end, in case the test broke along the way.
func (d *driver) checkBothEnds(ctx context.Context, how method, found answer, searched []int) (answer, error) {
	s, t := d.stage, d.tester
	if found.cures && len(s.allBut(nil)) > len(searched) {
		var guilty []int
		for _, c := range found.culprits {
			guilty = append(guilty, c.groups...)
		}
		r, err := d.tryLink(ctx, s.probe("all but the culprit bad", linked, s.allBut(guilty)), cureChances)
		found.cures = r.verdict == bisect.Pass
		if err != nil || found.cures && d.options.Out == "" {
			return found, err
		}
	}
	found.goodHybrid = s.probe(noneBad, linked, nil).keepingOutput()
	last := found.goodHybrid
	if d.options.Out == "" { // or else it is the executable that is left there
		last.method = how
	}
	var err error
	found.good, err = t.once(ctx, last, t.limit())
	if err == nil && found.good.verdict == bisect.Fail {
		err = t.contradiction(last.what)
	}
	return found, err
}

// confirm tries p, which is the probe that found a culprit as an ordinary link, with more time if that timed out.
func (d *driver) confirm(ctx context.Context, found, p probe) (r result, err error) {
	t := d.tester
	usual, longer := t.limit(), t.longerLimit()
	last, wasRun := t.latest[found.id()]
	timedOut := wasRun && last.TimedOut
	if !timedOut {
		r, err = t.reproduce(ctx, p, usual)
		timedOut = err == nil && r.TimedOut
	}
	if timedOut {
		r, err = t.once(ctx, p, longer)
	}
	if timedOut && t.flaky && err == nil && r.verdict == bisect.Pass && r.Duration <= usual/2 {
		r, err = t.reproduce(ctx, p, longer) // it was not slow, so it was lucky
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
		return r, cmp.Or(t.recheck(ctx, found, p), errUnconfirmed)
	}
	return r, nil
}

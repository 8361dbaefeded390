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

// lastControl guards against a test that has broken along the way, and then failed every probe.
func (d *driver) lastControl(ctx context.Context, how method) (result, error) {
	if d.options.Out != "" {
		how = linked // like the executable that is left there
	}
	r, err := d.tester.once(ctx, d.stage.probe(noneBad, how, nil).keepingOutput(), d.tester.limit())
	if err == nil && r.verdict == bisect.Fail {
		err = d.tester.contradiction(r.what)
	}
	return r, err
}

// confirm tries a culprit alone in an ordinary link, with more time if it has timed out.
func (d *driver) confirm(ctx context.Context, found probe) (r result, err error) {
	t := d.tester
	p := d.stage.probe("the culprit alone, linked", linked, found.bad).keepingOutput()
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

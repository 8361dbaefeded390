package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"example.com/sz/bisect"
)

// errRelink means that the switchboard cannot be trusted with this program.
var errRelink = errors.New("linking each hybrid instead")

// answer is what a search found.
type answer struct {
	culprits []culprit
	rest     *bisect.Rest
	// good is the last run, of the hybrid with no suspect bad.
	good result
}

// culprit is a confirmed set of groups.
type culprit struct {
	groups     []int
	confidence float64
	// run is its failure in an ordinary link.
	run result
}

func (h *hunt) searchByPatching(ctx context.Context) (answer, error) {
	var err error
	h.board, err = h.program.LinkSwitchboard(ctx, h.driver, h.path("switchboard"))
	if err != nil {
		// The unmixed builds have linked, so whatever is wrong may be the switchboard's alone.
		return answer{}, cmp.Or(ctx.Err(), fmt.Errorf("%w; %w", err, errRelink))
	}
	allGood, err := h.control(ctx, patched)
	if err != nil {
		return answer{}, err
	}
	if allGood.verdict != bisect.Pass {
		return answer{}, fmt.Errorf("the switchboard disagrees with the good build; %w", errRelink)
	}
	everyone := probe{what: "all suspects bad", method: patched, bad: h.suspects}
	allBad, err := h.provoke(ctx, everyone, h.limit())
	if err != nil {
		return answer{}, err
	}
	if allBad.verdict != bisect.Fail {
		return answer{}, cmp.Or(h.doubt(ctx, everyone, h.unmixed("bad")), fmt.Errorf("the switchboard does not show the failure; %w", errRelink))
	}
	found, err := h.search(ctx, patched, h.suspects)
	if errors.Is(err, errUnconfirmed) {
		err = fmt.Errorf("%w; %w", err, errRelink)
	}
	return found, err
}

// control tests the hybrid of good functions only. With several jobs it runs twice at once, which
// shows up a test whose runs disturb each other.
func (h *hunt) control(ctx context.Context, how method) (result, error) {
	p := probe{what: "no suspect bad", method: how}
	results, err := h.round(ctx, slices.Repeat([]probe{p}, min(2, h.width)), h.limit())
	if err != nil {
		return result{}, err
	}
	i := slices.IndexFunc(results, func(r result) bool { return r.verdict != bisect.Pass })
	if i < 0 {
		return results[0], nil
	}
	again, err := h.once(ctx, p, h.limit())
	if err == nil && again.verdict == bisect.Pass && results[i].verdict == bisect.Fail {
		err = h.contradiction(p.what)
	}
	if err != nil || again.verdict == bisect.Pass {
		return again, err
	}
	good, err := h.once(ctx, h.unmixed("good"), h.limit())
	if err == nil && good.verdict == bisect.Fail {
		err = h.contradiction(good.what)
	}
	return again, err
}

// searchByLinking also reaches what no jump can switch: the data.
func (h *hunt) searchByLinking(ctx context.Context) (answer, error) {
	allGood, err := h.control(ctx, linked)
	if err != nil {
		return answer{}, err
	}
	if allGood.verdict != bisect.Pass {
		return answer{}, splitError{"the good side fails", inconclusive("the good build passes, but not a hybrid of good functions only (%s). "+
			"The test may depend on addresses, or on the executable's bytes%s", allGood.reason, allGood.output())}
	}
	suspects, err := h.failingSuspects(ctx)
	if err != nil {
		return answer{}, err
	}
	found, err := h.search(ctx, linked, suspects)
	if errors.Is(err, errUnconfirmed) {
		err = h.contradiction("the culprit")
	}
	return found, err
}

// failingSuspects returns what to search: the selected functions if they fail, or else the data too.
func (h *hunt) failingSuspects(ctx context.Context) ([]int, error) {
	steps := []struct {
		what    string
		added   []int
		bad     []int
		outside bool
	}{
		{"all suspects bad", h.suspects, h.suspects, false},
		{"all functions bad", h.others, slices.Concat(h.suspects, h.others), true},
		{"all suspects and data bad", h.data, slices.Concat(h.data, h.suspects), false},
	}
	for i, step := range steps {
		if i == len(steps)-1 {
			log.Printf("the bad build fails, but its functions pass with the good side's data; data that differ: %d", len(h.data))
		}
		if len(step.added) == 0 {
			continue
		}
		switch r, err := h.provoke(ctx, probe{what: step.what, method: linked, bad: step.bad}, h.limit()); {
		case err != nil:
			return nil, err
		case r.verdict == bisect.Skip:
			return nil, inconclusive("the test cannot tell with %s%s", step.what, r.output())
		case r.verdict == bisect.Fail && step.outside:
			return nil, inconclusive("the selected functions pass: the fault needs one that -include or -exclude leaves out%s", h.flakyHint())
		case r.verdict == bisect.Fail:
			return step.bad, nil
		}
	}
	return nil, splitError{"the failure vanishes", inconclusive("the bad build fails, but no hybrid does, even with the bad side's data. "+
		"The fault may depend on where things lie in memory%s", h.flakyHint())}
}

func (h *hunt) flakyHint() string {
	if h.flaky {
		return ""
	}
	return ". If the failure shows only in some runs, use -flaky"
}

var errUnconfirmed = errors.New("the culprit does not fail in an ordinary link")

// search bisects suspects that fail together, and confirms what it finds.
func (h *hunt) search(ctx context.Context, how method, suspects []int) (answer, error) {
	probeOf := func(set []int) probe {
		items := make([]int, len(set))
		for i, n := range set {
			items[i] = suspects[n]
		}
		return probe{what: fmt.Sprintf("%d of %d bad", len(set), len(suspects)), method: how, bad: items}
	}
	oracle := func(ctx context.Context, round [][]int) ([]bisect.Verdict, error) {
		probes, verdicts := make([]probe, len(round)), make([]bisect.Verdict, len(round))
		for i, set := range round {
			probes[i] = probeOf(set)
		}
		results, err := h.round(ctx, probes, h.limit())
		for i, r := range results {
			verdicts[i] = r.verdict
		}
		return verdicts, err
	}
	search := bisect.Search{Suspects: len(suspects), Oracle: oracle, Width: h.width, Flaky: h.flaky}
	var found answer
	var sets bisect.Sets
	var err error
	if h.settings.All {
		sets, err = search.All(ctx)
		found.rest = &bisect.Rest{Pass: sets.Rest == bisect.Pass, Complete: sets.Complete}
	} else {
		sets.Sets = make([]bisect.Set, 1)
		sets.Sets[0], err = search.First(ctx)
	}
	switch {
	case errors.Is(err, bisect.ErrContradiction) && h.flaky:
		return answer{}, h.contradiction("no suspect bad")
	case errors.Is(err, bisect.ErrContradiction):
		return answer{}, h.contradiction("one hybrid")
	case errors.Is(err, bisect.ErrTooRare):
		return answer{}, inconclusive("a hybrid that had failed then passed %d times: the failure is too rare even for -flaky", patience)
	case errors.Is(err, bisect.ErrInconclusive):
		return answer{}, inconclusive("the test cannot tell (exit status 125) for too many hybrids")
	case err != nil:
		return answer{}, err
	}
	for _, set := range sets.Sets {
		p := probeOf(set.Members)
		run, err := h.confirm(ctx, p)
		if err != nil {
			return answer{}, err
		}
		found.culprits = append(found.culprits, culprit{p.bad, set.Confidence, run})
	}
	found.good, err = h.lastControl(ctx, how)
	return found, err
}

// lastControl guards against a test that has broken along the way, and then failed every probe.
func (h *hunt) lastControl(ctx context.Context, how method) (result, error) {
	if h.settings.Out != "" {
		how = linked // like the executable that is left there
	}
	r, err := h.once(ctx, probe{what: "no suspect bad", method: how, options: verbose}, h.limit())
	if err == nil && r.verdict == bisect.Fail {
		err = h.contradiction(r.what)
	}
	return r, err
}

// confirm tries a culprit alone in an ordinary link, with more time if it has timed out.
func (h *hunt) confirm(ctx context.Context, found probe) (result, error) {
	p := probe{what: "the culprit alone, linked", method: linked, bad: found.bad, options: verbose}
	usual, longer := h.limit(), h.longerLimit()
	var r result
	var err error
	timedOut := h.latest[found.id()].Run != nil && h.latest[found.id()].TimedOut
	if !timedOut {
		r, err = h.provoke(ctx, p, usual)
		timedOut = err == nil && r.TimedOut
	}
	if timedOut {
		r, err = h.once(ctx, p, longer)
	}
	if timedOut && h.flaky && err == nil && r.verdict == bisect.Pass && r.Duration <= usual/2 {
		r, err = h.provoke(ctx, p, longer) // it was not slow, so it was lucky
	}
	switch slow := timedOut && r.verdict == bisect.Pass; {
	case err != nil:
		return r, err
	case slow && h.timeout != 0 && r.Duration > usual:
		log.Printf("the culprit is slow rather than wrong: it fails only by -timeout %v", h.timeout)
	case slow && h.timeout == 0 && r.Duration > usual/2:
		log.Printf("that hybrid was only slow; starting again with a time-out of %v", h.limit().Round(time.Second))
		return r, errOnlySlow
	case r.verdict == bisect.Skip:
		return r, inconclusive("the test cannot tell for the culprit in an ordinary link%s", r.output())
	case r.verdict == bisect.Pass:
		return r, cmp.Or(h.doubt(ctx, found, p), errUnconfirmed)
	}
	return r, nil
}

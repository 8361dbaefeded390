package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/sz/bisect"
)

// errRelink means that the switchboard cannot be trusted with this program.
var errRelink = errors.New("linking each hybrid instead")

// An answer is what a search found.
type answer struct {
	culprits []culprit
	rest     *bisect.Rest
	// good is the last run, of the hybrid with no suspect bad.
	good result
}

// A culprit is a confirmed set of groups.
type culprit struct {
	groups     []int
	confidence float64
	// run is its failure in an ordinary link.
	run result
}

// searchStage tries the cheapest way first, and links each hybrid if that disagrees with the unmixed builds.
func (d *driver) searchStage(ctx context.Context, all bool) (answer, error) {
	if d.stage.canPatch() {
		found, err := d.searchByPatching(ctx, all)
		if !errors.Is(err, errRelink) {
			return found, err
		}
		d.events.Notef("%v", err)
	}
	return d.searchByLinking(ctx, all)
}

func (d *driver) searchByPatching(ctx context.Context, all bool) (_ answer, err error) {
	s, t := d.stage, d.tester
	s.board, err = s.pairing.LinkSwitchboard(ctx, d.work.path(switchboardName))
	if err != nil {
		// The unmixed builds have linked, so whatever is wrong may be the switchboard's alone.
		return answer{}, cmp.Or(ctx.Err(), fmt.Errorf("%w; %w", err, errRelink))
	}
	allGood, err := d.control(ctx, patched)
	if err != nil {
		return answer{}, err
	}
	if allGood.verdict != bisect.Pass {
		return answer{}, fmt.Errorf("the switchboard disagrees with the good build; %w", errRelink)
	}
	everyone := s.probe("all suspects bad", patched, s.suspects)
	allBad, err := t.reproduce(ctx, everyone, t.limit())
	if err != nil {
		return answer{}, err
	}
	if allBad.verdict != bisect.Fail {
		err := t.recheck(ctx, everyone, d.unmixed("bad"))
		return answer{}, cmp.Or(err, fmt.Errorf("the switchboard does not show the failure; %w", errRelink))
	}
	found, err := d.bisect(ctx, patched, s.suspects, all)
	if errors.Is(err, errUnconfirmed) {
		err = fmt.Errorf("%w; %w", err, errRelink)
	}
	return found, err
}

// searchByLinking also reaches what no jump can switch: the data.
func (d *driver) searchByLinking(ctx context.Context, all bool) (answer, error) {
	allGood, err := d.control(ctx, linked)
	if err != nil {
		return answer{}, err
	}
	if allGood.verdict != bisect.Pass {
		return answer{}, splitError{"the good side fails", inconclusive(
			"the good build passes, but not a hybrid of good functions only (%s). "+
				"The test may depend on addresses, or on the executable's bytes%s", allGood.reason, allGood.output())}
	}
	suspects, err := d.failingSuspects(ctx)
	if err != nil {
		return answer{}, err
	}
	found, err := d.bisect(ctx, linked, suspects, all)
	if errors.Is(err, errUnconfirmed) {
		err = d.tester.contradiction("the culprit")
	}
	return found, err
}

// failingSuspects returns what to search: the selected functions if they fail, or else the data too.
func (d *driver) failingSuspects(ctx context.Context) ([]int, error) {
	s := d.stage
	if len(s.suspects) > 0 {
		if fails, err := d.failsLinked(ctx, "all suspects bad", s.suspects); fails || err != nil {
			return s.suspects, err
		}
	}
	if len(s.others) > 0 {
		if fails, err := d.failsLinked(ctx, "all functions bad", slices.Concat(s.suspects, s.others)); err != nil {
			return nil, err
		} else if fails {
			return nil, inconclusive("the selected functions pass: "+
				"the fault needs one that -include or -exclude leaves out%s", d.flakyHint())
		}
	}
	d.events.Notef("the bad build fails, but its functions pass with the good side's data; data that differ: %d",
		len(s.data))
	if len(s.data) > 0 {
		withData := slices.Concat(s.data, s.suspects)
		if fails, err := d.failsLinked(ctx, "all suspects and data bad", withData); fails || err != nil {
			return withData, err
		}
	}
	return nil, splitError{"the failure vanishes", inconclusive(
		"the bad build fails, but no hybrid does, even with the bad side's data. "+
			"The fault may depend on where things lie in memory%s", d.flakyHint())}
}

func (d *driver) failsLinked(ctx context.Context, what string, bad []int) (bool, error) {
	r, err := d.tester.reproduce(ctx, d.stage.probe(what, linked, bad), d.tester.limit())
	if err == nil && r.verdict == bisect.Skip {
		err = inconclusive("the test cannot tell with %s%s", what, r.output())
	}
	return r.verdict == bisect.Fail, err
}

// bisect narrows down suspects that fail together, and confirms what it finds.
func (d *driver) bisect(ctx context.Context, how method, suspects []int, all bool) (answer, error) {
	t := d.tester
	probeOf := func(set []int) probe {
		groups := make([]int, len(set))
		for i, n := range set {
			groups[i] = suspects[n]
		}
		return d.stage.probe(fmt.Sprintf("%d of %d bad", len(set), len(suspects)), how, groups)
	}
	oracle := func(ctx context.Context, round [][]int) ([]bisect.Verdict, error) {
		probes := make([]probe, len(round))
		for i, set := range round {
			probes[i] = probeOf(set)
		}
		results, err := t.round(ctx, probes, t.limit())
		verdicts := make([]bisect.Verdict, len(round))
		for i, r := range results {
			verdicts[i] = r.verdict
		}
		return verdicts, err
	}
	const closingRuns = 3 // the culprit alone, its confirmation and the last control
	t.expect(len(suspects), closingRuns)
	search := bisect.Search{Suspects: len(suspects), Oracle: oracle, Width: t.width, Flaky: t.flaky}
	var found answer
	var sets bisect.Sets
	var err error
	if all {
		sets, err = search.All(ctx)
		found.rest = &bisect.Rest{Pass: sets.Rest == bisect.Pass, Complete: sets.Complete}
	} else {
		sets.Sets = make([]bisect.Set, 1)
		sets.Sets[0], err = search.First(ctx)
	}
	if err != nil {
		return answer{}, t.asOutcome(err)
	}
	for _, set := range sets.Sets {
		p := probeOf(set.Members)
		run, err := d.confirm(ctx, p)
		if err != nil {
			return answer{}, err
		}
		found.culprits = append(found.culprits, culprit{p.bad, set.Confidence, run})
	}
	found.good, err = d.lastControl(ctx, how)
	return found, err
}

// asOutcome puts an error of package bisect in the user's terms.
func (t *tester) asOutcome(err error) error {
	switch {
	case errors.Is(err, bisect.ErrContradiction) && t.flaky:
		return t.contradiction(noneBad)
	case errors.Is(err, bisect.ErrContradiction):
		return t.contradiction("one hybrid")
	case errors.Is(err, bisect.ErrTooRare):
		return inconclusive("a hybrid that had failed then passed %d times: the failure is too rare even for -flaky",
			patience)
	case errors.Is(err, bisect.ErrInconclusive):
		return inconclusive("the test cannot tell (exit status 125) for too many hybrids")
	}
	return err
}

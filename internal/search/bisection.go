package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/words"
)

// A bisection connects package blame, which knows suspects by number, with a stage and the tester.
type bisection struct {
	*driver
	search   blame.Search
	how      method
	suspects []int
	// reference is the failed run with all the suspects bad.
	reference *runner.Run
}

// slowRun is the time of the good build's run from which a search is hasty. The journal has that time, so a
// resumed search decides as it did before.
const slowRun = 5 * time.Second

func (d *driver) newBisection(how method, suspects []int, reference *runner.Run) *bisection {
	s, t := d.stage, d.tester
	b := &bisection{driver: d, how: how, suspects: suspects, reference: reference}
	trusted := s.sameIR || d.fileResult.hasManyFaults
	b.search = blame.Search{
		Search:     bisect.Search{Suspects: len(suspects), Oracle: b.oracle, Width: t.width, Flaky: t.flaky},
		Symptoms:   symptoms{t, reference, b.failure},
		Effort:     blame.Effort(len(suspects), t.width, trusted),
		Trusted:    trusted,
		Cautious:   !trusted && s.pairing.IsUnprepared(),
		Hasty:      t.good.Duration >= slowRun,
		OnUnproven: b.noteUnproven,
	}
	if d.fileResult.hasManyFaults {
		b.search.Effort = 0 // the search of files has spent it
	}
	return b
}

func (b *bisection) groups(set []int) []int {
	groups := make([]int, len(set))
	for i, n := range set {
		groups[i] = b.suspects[n]
	}
	return groups
}

// probeOf links a hybrid that has bad data, since no jump can switch those.
func (b *bisection) probeOf(set []int) probe {
	p := b.stage.probe(fmt.Sprintf("%d of %d bad", len(set), len(b.suspects)), b.how, b.groups(set))
	if len(set) == 0 {
		p.what = noneBad
	}
	if slices.ContainsFunc(p.bad, b.stage.isData) {
		p.method = linked
	}
	return p
}

func (b *bisection) oracle(ctx context.Context, round [][]int) ([]bisect.Verdict, error) {
	probes := make([]probe, len(round))
	for i, set := range round {
		probes[i] = b.probeOf(set)
	}
	results, err := b.tester.round(ctx, probes, b.tester.limit())
	if _, isContradiction := errors.AsType[*outcomeError](err); isContradiction && len(round[0]) == 0 {
		return nil, b.explainBrokenControl(ctx, err)
	}
	verdicts := make([]bisect.Verdict, len(round))
	for i, r := range results {
		verdicts[i] = r.verdict
	}
	if err == nil {
		err = b.checkFailsUntraced(ctx, verdicts)
	}
	return verdicts, err
}

// explainBrokenControl finds out whether it is the switchboard that has stopped passing, or the test.
func (b *bisection) explainBrokenControl(ctx context.Context, contradiction error) error {
	if b.how != patched {
		return contradiction
	}
	r, err := b.tester.once(ctx, b.stage.probe(noneBad, linked, nil), b.tester.limit())
	if err != nil {
		return err
	}
	if r.verdict == bisect.Pass {
		return errUnconfirmed
	}
	return contradiction
}

// failure returns a failed run of a hybrid, if there has been one.
func (b *bisection) failure(set []int) *runner.Run {
	if len(set) == len(b.suspects) {
		return b.reference
	}
	return b.tester.failures[b.probeOf(set).id()]
}

func (b *bisection) noteUnproven(set []int) {
	b.events.Notef("%s fails, but the bad side also fails without it; looking for another fault, or a partner",
		b.stage.describeGroups(b.groups(set)))
	b.tester.expect(len(b.suspects), b.search.Effort)
}

func (b *bisection) run(ctx context.Context) (blame.Result, error) {
	if !b.stage.sameIR {
		b.search.Disagree = func(set []int) bool { return b.disagreeOn(ctx, b.stage.filesOf(b.groups(set))) }
	}
	find := b.search.First
	if b.options.Strategy.All {
		find = b.search.All
	}
	result, err := find(ctx)
	if err == nil && result.IsApparent {
		b.events.Notef("%s has the bad side's symptom or a part of it, so other faults are left to -all",
			b.stage.describeGroups(b.groups(result.Culprits[0].Members)))
	}
	switch {
	case errors.Is(err, blame.ErrAlwaysFails):
		if err := b.checkControl(ctx, b.how); err != nil {
			return result, err
		}
		err = b.tester.contradiction(noneBad)
	case err != nil && !errors.Is(err, blame.ErrOnlyMixing):
		err = b.tester.asOutcome(err)
	}
	return result, err
}

// bisect narrows down suspects that fail together, and confirms what it finds.
func (d *driver) bisect(ctx context.Context, how method, suspects []int) (answer, error) {
	s := d.stage
	b := d.newBisection(how, suspects, s.failure)
	if len(suspects) > len(s.suspects) && !s.isData(suspects[0]) {
		// The functions fail by themselves, so a datum can matter only as a function's partner.
		const unlikely = 1e-9
		b.search.Weights = slices.Concat(
			slices.Repeat([]float64{1}, len(s.suspects)),
			slices.Repeat([]float64{unlikely}, len(suspects)-len(s.suspects)))
	}
	b.search.Unlikely = s.unlikely(suspects)
	const closingRuns = 4 // the culprit alone, its cure, its confirmation and the last control
	d.tester.expect(min(len(s.suspects), len(suspects)-len(b.search.Unlikely)+1), closingRuns)
	result, err := b.run(ctx)
	if errors.Is(err, blame.ErrOnlyMixing) && len(d.layouts.types) > 0 {
		return answer{}, d.layouts.giveUp(d.fileResult.files)
	}
	if errors.Is(err, blame.ErrOnlyMixing) {
		err = splitError{onlyMixingFails, inconclusive("%v: no hybrid was found that fails as the bad build does. "+
			"The sides may disagree on the layout of types, as when only one has -DNDEBUG", onlyMixingFails)}
	}
	if err != nil {
		return answer{}, err
	}
	ans := answer{cures: result.Cures, rest: result.Rest}
	if result.IsCureUnknown {
		ans.cureUnknown = testCannotTell
	}
	for _, set := range result.Others {
		ans.others = append(ans.others, b.groups(set))
	}
	for _, set := range result.Partners {
		ans.partners = append(ans.partners, b.groups(set))
	}
	for _, blamed := range result.Culprits {
		c, err := b.confirmed(ctx, blamed)
		if err != nil {
			return answer{}, err
		}
		ans.culprits = append(ans.culprits, c)
	}
	ans, err = d.checkBothEnds(ctx, how, ans, suspects)
	if err != nil || ans.cures || len(s.others) == 0 {
		return ans, err
	}
	return d.clearPartnersOfUnselected(ctx, how, ans, suspects)
}

// clearPartnersOfUnselected searches again without the culprits that fail only because the user's
// patterns keep their partners good.
func (d *driver) clearPartnersOfUnselected(
	ctx context.Context, how method, ans answer, suspects []int,
) (answer, error) {
	s := d.stage
	rest := slices.Clone(suspects)
	for _, c := range ans.culprits {
		p := s.probe("the culprit and all that is not selected bad", linked, slices.Concat(c.hybrid.bad, s.others))
		r, err := d.tryLink(ctx, p, cureChances)
		if err != nil {
			return answer{}, err
		}
		if r.verdict == bisect.Pass {
			d.events.Notef("%s fails only when it is parted from functions that are not selected",
				s.describeGroups(c.groups))
			rest = slices.DeleteFunc(rest, func(group int) bool { return slices.Contains(c.groups, group) })
		}
	}
	if len(rest) == len(suspects) {
		return ans, nil
	}
	r, err := d.reproduceLinked(ctx, "the other suspects bad", rest)
	if err != nil {
		return answer{}, err
	}
	if r.verdict != bisect.Fail {
		return answer{}, d.selectionPasses()
	}
	s.failure = r.Run
	return d.bisect(ctx, how, rest)
}

func (b *bisection) confirmed(ctx context.Context, blamed blame.Culprit) (c culprit, err error) {
	set := slices.Sorted(slices.Values(slices.Concat(blamed.Members, blamed.Needs)))
	c = culprit{
		groups:        b.groups(blamed.Members),
		needs:         b.groups(blamed.Needs),
		isInseparable: blamed.IsInseparable,
		confidence:    blamed.Confidence,
		bisectionRun:  b.failure(set),
	}
	c.hybrid = b.stage.probe("the culprit alone, linked", linked, b.groups(set)).keepingOutput()
	c.run, err = b.confirm(ctx, b.probeOf(set), c.hybrid)
	return c, err
}

// describeGroups names groups in a message.
func (s *stage) describeGroups(groups []int) string {
	var names []string
	for _, group := range groups {
		if item := s.items[group]; item.WholeFile {
			names = append(names, item.File)
		} else {
			names = append(names, selection.Name(item))
		}
	}
	return words.FirstFew(names)
}

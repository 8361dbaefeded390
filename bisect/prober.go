package bisect

import (
	"context"
	"fmt"
	"slices"
)

const (
	// maxSkippedRounds is how many rounds in a row may give only Skip before the search gives up.
	maxSkippedRounds = 64
	// maxSkips is how often a hybrid is tried for one verdict, where no other hybrid would do instead.
	maxSkips = 3
)

// prober is the state of one search. It runs probes through the oracle, and remembers the verdicts.
type prober struct {
	Search
	allSuspects []int
	// tallies holds the verdicts on each hybrid, by the text of its spans.
	tallies map[string]*tally
	// passed lists the hybrids that have passed a probe, in the order in which they first did.
	passed []spans
	// faultyRuns counts the runs of hybrids that are known to hold the fault being sought. A flaky
	// search estimates the failure rate from it.
	faultyRuns tally
	// skippedRounds counts the latest rounds in a row that gave only Skip.
	skippedRounds int
}

// tally counts verdicts.
type tally struct{ passes, fails, skips int }

func newProber(s Search) (*prober, error) {
	if s.Suspects <= 0 {
		return nil, fmt.Errorf("%w: there are no suspects", ErrInconclusive)
	}
	if s.Weights != nil && len(s.Weights) != s.Suspects {
		return nil, fmt.Errorf("there are %d weights for %d suspects", len(s.Weights), s.Suspects)
	}
	s.Width = max(s.Width, 1)
	p := &prober{
		Search:      s,
		allSuspects: make([]int, s.Suspects),
		tallies:     map[string]*tally{},
	}
	for i := range p.allSuspects {
		p.allSuspects[i] = i
	}
	// The caller has seen these two verdicts.
	p.tallyOf(nil).passes = 1
	p.tallyOf(p.allSuspects).fails = 1
	return p, nil
}

// tallyOf returns the tally of a hybrid, which later probes keep up to date.
func (p *prober) tallyOf(set []int) *tally {
	key := fmt.Sprint(spansOf(set))
	if p.tallies[key] == nil {
		p.tallies[key] = &tally{}
	}
	return p.tallies[key]
}

// run runs every probe, even one whose verdict is known, in as few rounds as the width allows.
func (p *prober) run(ctx context.Context, probes [][]int) ([]Verdict, error) {
	var all []Verdict
	for round := range slices.Chunk(probes, p.Width) {
		verdicts, err := p.runRound(ctx, round)
		if err != nil {
			return nil, err
		}
		all = append(all, verdicts...)
	}
	return all, nil
}

// runRound calls the oracle once, and records its verdicts.
func (p *prober) runRound(ctx context.Context, round [][]int) ([]Verdict, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	verdicts, err := p.Oracle(ctx, round)
	if err != nil {
		return nil, err
	}
	if len(verdicts) != len(round) {
		return nil, fmt.Errorf("the oracle gave %d verdicts for %d probes", len(verdicts), len(round))
	}
	for i, set := range round {
		if err := p.record(set, verdicts[i]); err != nil {
			return nil, err
		}
	}

	if slices.Contains(verdicts, Pass) || slices.Contains(verdicts, Fail) {
		p.skippedRounds = 0
	} else {
		p.skippedRounds++
	}
	if p.skippedRounds >= maxSkippedRounds {
		return nil, errTooManySkips
	}
	return verdicts, nil
}

// record adds a verdict to a hybrid's tally, and checks it against the earlier ones.
func (p *prober) record(set []int, verdict Verdict) error {
	t := p.tallyOf(set)
	switch verdict {
	case Pass:
		t.passes++
		if t.passes == 1 {
			p.passed = append(p.passed, spansOf(set))
		}
	case Fail:
		t.fails++
	default:
		t.skips++
		return nil
	}
	// Even in a flaky search, the hybrid with no bad suspect must never fail.
	mayVary := p.Flaky && len(set) > 0
	if t.passes > 0 && t.fails > 0 && !mayVary {
		return ErrContradiction
	}
	return nil
}

// decide is decideEach for one hybrid.
func (p *prober) decide(ctx context.Context, set []int, passes int) (Verdict, error) {
	verdicts, err := p.decideEach(ctx, [][]int{set}, passes)
	if err != nil {
		return Skip, err
	}
	return verdicts[0], nil
}

// decideEach probes each hybrid until it has failed once, has passed the given number of times, or
// has been skipped too often. Earlier probes count.
func (p *prober) decideEach(ctx context.Context, sets [][]int, passes int) ([]Verdict, error) {
	for {
		verdicts := make([]Verdict, len(sets))
		var probes [][]int
		for i, set := range sets {
			t := p.tallyOf(set)
			switch {
			case t.fails > 0:
				verdicts[i] = Fail
			case t.passes >= passes:
				verdicts[i] = Pass
			case t.skips >= maxSkips*(t.passes+1):
				verdicts[i] = Skip
			default:
				shareOfRound := max(1, p.Width/len(sets))
				for range min(passes-t.passes, shareOfRound) {
					probes = append(probes, set)
				}
			}
		}
		if len(probes) == 0 {
			return verdicts, nil
		}
		if _, err := p.run(ctx, probes); err != nil {
			return nil, err
		}
	}
}

package bisect

import (
	"context"
	"fmt"
	"slices"
)

const (
	// maxSkippedRounds is how many rounds in a row may say nothing before the search gives up.
	maxSkippedRounds = 64
	// maxSkips is how often one hybrid is tried, where no other can stand in for it.
	maxSkips = 3
)

// prober asks the oracle, and remembers the answers.
type prober struct {
	Search
	tallies map[string]*tally
	passed  []spans
	// rate counts the runs of hybrids that are known to hold the fault being sought.
	rate          tally
	skippedRounds int
}

// tally counts the verdicts on a hybrid.
type tally struct{ passes, fails, skips int }

func (p *prober) tally(set []int) *tally {
	key := fmt.Sprint(spansOf(set))
	if p.tallies[key] == nil {
		p.tallies[key] = &tally{}
	}
	return p.tallies[key]
}

// ask runs probes, whatever is known of them, in as few rounds as the width allows.
func (p *prober) ask(ctx context.Context, probes [][]int) ([]Verdict, error) {
	var all []Verdict
	for round := range slices.Chunk(probes, p.Width) {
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
		p.skippedRounds++
		for i, set := range round {
			if err := p.record(set, verdicts[i]); err != nil {
				return nil, err
			}
		}
		if p.skippedRounds >= maxSkippedRounds {
			return nil, errSkips
		}
		all = append(all, verdicts...)
	}
	return all, nil
}

func (p *prober) record(set []int, verdict Verdict) error {
	t := p.tally(set)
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
	p.skippedRounds = 0
	if t.passes > 0 && t.fails > 0 && (!p.Flaky || len(set) == 0) {
		return ErrContradiction
	}
	return nil
}

// settle runs each hybrid until it has failed, or has passed the given number of times.
func (p *prober) settle(ctx context.Context, sets [][]int, passes int) ([]Verdict, error) {
	for {
		verdicts := make([]Verdict, len(sets))
		var round [][]int
		for i, set := range sets {
			switch t := p.tally(set); {
			case t.fails > 0:
				verdicts[i] = Fail
			case t.passes >= passes:
				verdicts[i] = Pass
			case t.skips >= maxSkips*(t.passes+1):
				verdicts[i] = Skip
			default:
				copies := min(passes-t.passes, max(1, p.Width/len(sets)))
				round = append(round, slices.Repeat([][]int{set}, copies)...)
			}
		}
		if len(round) == 0 {
			return verdicts, nil
		}
		if _, err := p.ask(ctx, round); err != nil {
			return nil, err
		}
	}
}

// spans is a set as its runs of consecutive members, since probes are long prefixes with few extras.
type spans []struct{ first, last int }

func spansOf(set []int) spans {
	var s spans
	for i, n := range set {
		if i == 0 || set[i-1] != n-1 {
			s = append(s, spans{{first: n}}...)
		}
		s[len(s)-1].last = n
	}
	return s
}

func (s spans) members() []int {
	var set []int
	for _, span := range s {
		for n := span.first; n <= span.last; n++ {
			set = append(set, n)
		}
	}
	return set
}

func (s spans) containsAll(set []int) bool {
	for _, n := range set {
		for len(s) > 0 && s[0].last < n {
			s = s[1:]
		}
		if len(s) == 0 || s[0].first > n {
			return false
		}
	}
	return true
}

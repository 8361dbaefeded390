package blame

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"example.com/sz/bisect"
)

// A prover is the state of one search. It sees every probe, and remembers the verdicts.
type prover struct {
	Search
	everyone []int
	// candidates are set aside, good. cleared ones have turned out to be innocent.
	candidates, cleared []candidate
	// partners are known sets of them. kept are the members of those that stay bad in every probe.
	partners [][]int
	kept     []int

	tallies map[[sha256.Size]byte]*tally
	// passed lists the hybrids that are known to be sound.
	passed [][]int
	// faulty counts the runs of hybrids that have failed at some time, which gives a flaky failure's rate.
	faulty tally
	// runs counts them all. budget is the count at which to stop looking, once that is set.
	runs, budget int
	isExhausted  bool
}

type tally struct{ passes, fails, skips int }

func newProver(s Search) *prover {
	p := &prover{Search: s, tallies: map[[sha256.Size]byte]*tally{}}
	for i := range s.Suspects {
		p.everyone = append(p.everyone, i)
	}
	// The caller has seen these two verdicts.
	p.tallyOf(nil).passes = maxFlakyPasses
	p.tallyOf(p.everyone).fails = 1
	return p
}

func (p *prover) tallyOf(hybrid []int) *tally {
	encoded := make([]byte, 0, 4*len(hybrid))
	for _, suspect := range hybrid {
		encoded = binary.LittleEndian.AppendUint32(encoded, uint32(suspect))
	}
	key := sha256.Sum256(encoded)
	if p.tallies[key] == nil {
		p.tallies[key] = &tally{}
	}
	return p.tallies[key]
}

// rest is every suspect that is not in a candidate.
func (p *prover) rest() []int { return without(p.everyone, membersOf(p.candidates)) }

// run is the oracle, with a record of what it says.
func (p *prover) run(ctx context.Context, round [][]int) ([]bisect.Verdict, error) {
	verdicts, err := p.Oracle(ctx, round)
	if err != nil {
		return nil, err
	}
	for i, verdict := range verdicts {
		p.record(round[i], verdict)
	}
	return verdicts, nil
}

// runUnlessKnown spares a bisection the probes that an earlier one has made. But what it asks twice, it means
// to be run again.
func (p *prover) runUnlessKnown(ctx context.Context, round [][]int, asked map[*tally]bool) ([]bisect.Verdict, error) {
	verdicts := make([]bisect.Verdict, len(round))
	var unknown []int
	for i, hybrid := range round {
		t := p.tallyOf(hybrid)
		switch {
		case p.Flaky || asked[t] || t.passes+t.fails == 0 || len(p.candidates)+len(p.kept) == 0:
			unknown = append(unknown, i)
		case t.fails > 0:
			verdicts[i] = bisect.Fail
		}
		asked[t] = true
	}
	if len(unknown) == 0 {
		return verdicts, nil
	}
	fresh, err := p.run(ctx, pick(round, unknown))
	for i, verdict := range fresh {
		verdicts[unknown[i]] = verdict
	}
	return verdicts, err
}

func (p *prover) record(hybrid []int, verdict bisect.Verdict) {
	p.runs++
	t := p.tallyOf(hybrid)
	switch verdict {
	case bisect.Pass:
		t.passes++
		if t.fails > 0 {
			p.faulty.passes++
		}
		if !p.Flaky {
			p.passed = append(p.passed, hybrid)
		}
	case bisect.Fail:
		if t.fails == 0 {
			p.faulty.passes += t.passes
		}
		t.fails++
		p.faulty.fails++
	case bisect.Skip:
		t.skips++
	}
}

// A flaky search takes a hybrid for sound after this many times the runs that a failure usually
// needs to show, within these bounds. It is then wrong about once in 3,000.
const (
	flakyMargin    = 8
	minFlakyPasses = 10
	maxFlakyPasses = 100
)

func (p *prover) passesNeeded() int {
	if !p.Flaky {
		return 1
	}
	runsPerFailure := float64(p.faulty.passes+p.faulty.fails) / float64(max(p.faulty.fails, 1))
	return min(max(int(flakyMargin*runsPerFailure), minFlakyPasses), maxFlakyPasses)
}

// decide probes a hybrid until its verdict is known. Earlier probes count.
func (p *prover) decide(ctx context.Context, hybrid []int) (bisect.Verdict, error) {
	const maxSkips = 3
	t := p.tallyOf(hybrid)
	for {
		missing := p.passesNeeded() - t.passes
		switch {
		case t.fails > 0:
			return bisect.Fail, nil
		case missing <= 0:
			if p.Flaky {
				p.passed = append(p.passed, hybrid)
			}
			return bisect.Pass, nil
		case t.skips >= maxSkips*(t.passes+1):
			return bisect.Skip, nil
		}
		if _, err := p.run(ctx, slices.Repeat([][]int{hybrid}, min(missing, max(p.Width, 1)))); err != nil {
			return bisect.Skip, err
		}
	}
}

// among returns a search of some of the suspects. Its oracle gets their own numbers.
func (p *prover) among(pool []int, oracle bisect.Oracle) bisect.Search {
	search := bisect.Search{Suspects: len(pool), Width: p.Width, Flaky: p.Flaky, Provisional: p.Provisional}
	if p.Weights != nil {
		search.Weights = pick(p.Weights, pool)
	}
	for i, suspect := range pool {
		if has(p.Unlikely, suspect) {
			search.Unlikely = append(search.Unlikely, i)
		}
	}
	search.Oracle = func(ctx context.Context, round [][]int) ([]bisect.Verdict, error) {
		renumbered := make([][]int, len(round))
		for i, set := range round {
			renumbered[i] = pick(pool, set)
		}
		return oracle(ctx, renumbered)
	}
	return search
}

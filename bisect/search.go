// Package bisect finds which of a program's functions make it fail.
//
// A [Search] knows the suspects only by number, and asks an [Oracle] about sets of them, a round of
// probes at a time. It first looks for the shortest prefix of the suspects that fails, so the last
// member of that prefix is needed. If that member fails alone, it is the culprit. If not, it stays
// in every later probe while the search repeats on the suspects before it, until what has been kept
// fails by itself. With W probes a round, one guilty suspect among N takes ⌈log N / log(W+1)⌉ + 1
// rounds at most, and a set of k about k times that.
//
// The probes depend on nothing but the verdicts so far, so an oracle that replays stored verdicts
// resumes a search. [Report] is the form in which a result is stored.
package bisect

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Verdict is the result of a probe.
type Verdict int

// The verdicts.
const (
	Pass Verdict = iota
	Fail
	// Skip means that the test cannot tell.
	Skip
)

func (v Verdict) String() string {
	switch v {
	case Pass:
		return "passes"
	case Fail:
		return "fails"
	}
	return "cannot tell"
}

// Oracle runs a round of probes, in any order or all at once, and returns a verdict for each.
// A probe lists, in order, the suspects that are bad; all else is good. One that has been asked
// before, or stands twice in a round, is meant to be run again.
type Oracle func(ctx context.Context, round [][]int) ([]Verdict, error)

var (
	// ErrInconclusive means that the verdicts do not single out a culprit.
	ErrInconclusive = errors.New("inconclusive")
	// ErrContradiction is the ErrInconclusive of a hybrid that both passed and failed. In a flaky
	// search, that is only the hybrid with no suspect bad.
	ErrContradiction = fmt.Errorf("%w: the same hybrid both passed and failed", ErrInconclusive)
	// ErrTooRare is the ErrInconclusive of a flaky search whose failure has stopped showing.
	ErrTooRare = fmt.Errorf("%w: the failure shows too rarely", ErrInconclusive)

	errSkips = fmt.Errorf("%w: the test cannot tell for too many hybrids", ErrInconclusive)
)

// Search is a search among suspects numbered from 0. The caller must have seen the program pass
// with none of them bad, and fail with all of them bad.
type Search struct {
	Suspects int
	Oracle   Oracle
	// Width is the most probes in a round. Zero means one.
	Width int
	// Flaky says that a faulty hybrid may pass. A sound one must still never fail.
	Flaky bool
}

// Set is a set of suspects that fails with all else good, and from which no member can be dropped.
type Set struct {
	// Members are in order.
	Members []int
	// Confidence is set by a flaky search. It is one less the chance that, with a member left out,
	// the set would have passed as often as it did although it fails as readily as the whole.
	Confidence float64
}

// First returns the set whose last member comes earliest, provided that every probe can be judged
// and that making more suspects bad never cures a failure. Otherwise it returns some other set.
func (s Search) First(ctx context.Context) (Set, error) {
	p, everyone, err := s.start()
	if err != nil {
		return Set{}, err
	}
	return p.isolate(ctx, everyone)
}

func (s Search) start() (*prober, []int, error) {
	if s.Suspects <= 0 {
		return nil, nil, fmt.Errorf("%w: there are no suspects", ErrInconclusive)
	}
	everyone := make([]int, s.Suspects)
	for i := range everyone {
		everyone[i] = i
	}
	s.Width = max(s.Width, 1)
	p := &prober{Search: s, tallies: map[string]*tally{}}
	p.tally(nil).passes, p.tally(everyone).fails = 1, 1
	return p, everyone, nil
}

// isolate finds a minimal set among candidates that fail together.
func (p *prober) isolate(ctx context.Context, candidates []int) (Set, error) {
	if p.Flaky {
		if err := p.measure(ctx, candidates, failuresToSearch); err != nil {
			return Set{}, err
		}
	}
	// The candidates fail together with those that are kept.
	var kept []int
	for {
		needed, before, err := p.narrow(ctx, candidates, kept)
		if err != nil {
			return Set{}, err
		}
		kept, candidates = union(kept, []int{needed}), before
		verdicts, err := p.settle(ctx, [][]int{kept}, p.repeats(searchDoubt))
		if err != nil {
			return Set{}, err
		}
		if verdicts[0] == Fail {
			return p.minimise(ctx, kept)
		}
	}
}

// minimise drops the members that a failing set does not need. There are some only if one bad
// function can hide another's fault, if probes were skipped, or if a pass was luck.
func (p *prober) minimise(ctx context.Context, set []int) (Set, error) {
	if p.Flaky {
		if err := p.measure(ctx, set, failuresToReport); err != nil {
			return Set{}, err
		}
	}
	smaller := make([][]int, len(set))
	for i := range set {
		smaller[i] = slices.Delete(slices.Clone(set), i, i+1)
	}
	verdicts, err := p.settle(ctx, smaller, p.repeatsToReport(len(set)))
	if err != nil {
		return Set{}, err
	}
	if i := slices.Index(verdicts, Fail); i >= 0 {
		return p.minimise(ctx, smaller[i])
	}
	if slices.Contains(verdicts, Skip) {
		return Set{}, errSkips
	}
	if !p.Flaky {
		return Set{Members: set}, p.recheck(ctx, set, smaller)
	}
	found := Set{Members: set, Confidence: 1}
	for _, s := range smaller {
		found.Confidence -= p.rate.chanceOfPassing(p.tally(s).passes)
	}
	return found, nil
}

// recheck repeats the probes behind an answer that a flaky test would also give: one of several
// members, or one that was bad in a hybrid that passed.
func (p *prober) recheck(ctx context.Context, set []int, smaller [][]int) error {
	const times = 3
	var doubtful [][]int
	if len(set) > 1 {
		doubtful = smaller
	}
	if i := slices.IndexFunc(p.passed, func(s spans) bool { return s.containsAll(set) }); i >= 0 {
		doubtful = append(doubtful, p.passed[i].members())
	}
	if len(doubtful) == 0 {
		return nil
	}
	_, err := p.ask(ctx, slices.Repeat(append(doubtful, set), times))
	return err
}

func union(a, b []int) []int {
	set := slices.Concat(a, b)
	slices.Sort(set)
	return set
}

// Package bisect finds which of a program's functions make it fail.
//
// A [Search] knows the suspects only by number, and asks an [Oracle] about sets of them. It first
// looks for the shortest prefix of the suspects that fails, so the last member of that prefix is
// needed. If that member fails alone, it is the culprit. If not, it stays in every later probe
// while the search repeats on the suspects before it, until what has been kept fails by itself.
// One guilty suspect among N takes ⌈log2 N⌉ + 1 probes at most, and a set of k about k times that.
//
// [Test] runs a program for an oracle, and [Report] is the form in which a result is stored.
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

// Oracle tests the hybrid in which the given suspects, listed in order, are bad and all else is good.
type Oracle func(ctx context.Context, bad []int) (Verdict, error)

// ErrInconclusive means that the verdicts do not single out a culprit.
var ErrInconclusive = errors.New("inconclusive")

// Search is a search among suspects numbered from 0. The caller must have seen the program pass
// with none of them bad, and fail with all of them bad: those two probes are not repeated.
type Search struct {
	Suspects int
	Oracle   Oracle
}

// First returns a set of suspects, in order, that fails with all else good and from which no
// member can be dropped. Among such sets it is the one whose last member comes earliest, provided
// that making more suspects bad never cures a failure.
func (s Search) First(ctx context.Context) ([]int, error) {
	if s.Suspects <= 0 {
		return nil, fmt.Errorf("%w: there are no suspects", ErrInconclusive)
	}
	p := prober{oracle: s.Oracle, known: map[string]Verdict{}}
	p.known[key(nil)], p.known[key(prefixWith(s.Suspects, nil))] = Pass, Fail
	// The first `limit` suspects fail together with those that are kept.
	var kept []int
	for limit := s.Suspects; ; {
		needed, before, err := p.next(ctx, limit, kept)
		if err != nil {
			return nil, err
		}
		kept, limit = slices.Insert(kept, 0, needed), before
		verdict, err := p.ask(ctx, kept)
		if err != nil {
			return nil, err
		}
		if verdict == Fail {
			return p.minimise(ctx, kept)
		}
	}
}

// maxSkips is how many probes in a row may say nothing before the search gives up.
const maxSkips = 32

var errSkips = fmt.Errorf("%w: the test cannot tell for too many hybrids", ErrInconclusive)

// prober asks the oracle about each set once.
type prober struct {
	oracle Oracle
	known  map[string]Verdict
	skips  int
}

func (p *prober) ask(ctx context.Context, bad []int) (Verdict, error) {
	k := key(bad)
	if verdict, ok := p.known[k]; ok {
		return verdict, nil
	}
	if err := ctx.Err(); err != nil {
		return Skip, err
	}
	verdict, err := p.oracle(ctx, bad)
	if err != nil {
		return Skip, err
	}
	p.known[k] = verdict
	if verdict != Skip {
		p.skips = 0
	} else if p.skips++; p.skips >= maxSkips {
		return Skip, errSkips
	}
	return verdict, nil
}

// key names a set by the ends of its runs, since probes are long prefixes with a few extras.
func key(set []int) string {
	var k []byte
	for i, n := range set {
		if i == 0 || set[i-1] != n-1 {
			k = fmt.Append(k, " ", n)
		}
		if i == len(set)-1 || set[i+1] != n+1 {
			k = fmt.Append(k, "-", n)
		}
	}
	return string(k)
}

func prefixWith(n int, kept []int) []int {
	set := make([]int, n, n+len(kept))
	for i := range set {
		set[i] = i
	}
	return append(set, kept...)
}

// next returns one more suspect that the failure needs, and the length of a prefix that fails
// with it and those kept.
func (p *prober) next(ctx context.Context, limit int, kept []int) (needed, before int, err error) {
	passes, fails := 0, limit
narrowing:
	for fails-passes > 1 {
		for _, n := range splitPoints(passes, fails) {
			switch verdict, err := p.ask(ctx, prefixWith(n, kept)); {
			case err != nil:
				return 0, 0, err
			case verdict == Pass:
				passes = n
				continue narrowing
			case verdict == Fail:
				fails = n
				continue narrowing
			}
		}
		// No prefix in between can be judged, so try its members one by one.
		for suspect := passes; suspect < fails; suspect++ {
			for _, n := range []int{0, passes} {
				if verdict, err := p.ask(ctx, append(prefixWith(n, []int{suspect}), kept...)); err != nil || verdict == Fail {
					return suspect, n, err
				}
			}
		}
		return 0, 0, errSkips
	}
	return fails - 1, fails - 1, nil
}

// splitPoints returns numbers strictly between two others: the middle, and for when that cannot
// be judged, others further and further from it, and last the two nearest the ends.
func splitPoints(low, high int) []int {
	middle := (low + high) / 2
	points := []int{middle}
	for gap := (high - low + 3) / 4; gap > 1; gap = (gap + 1) / 2 {
		points = append(points, low+gap, high-gap)
	}
	return append(points, low+1, high-1)
}

// minimise drops the members that a failing set does not need. There are some only if one bad
// function can hide another's fault, or if probes were skipped.
func (p *prober) minimise(ctx context.Context, set []int) ([]int, error) {
	doubtful := false
	for i := range set {
		smaller := slices.Delete(slices.Clone(set), i, i+1)
		switch verdict, err := p.ask(ctx, smaller); {
		case err != nil:
			return nil, err
		case verdict == Fail:
			return p.minimise(ctx, smaller)
		case verdict == Skip:
			doubtful = true
		}
	}
	if doubtful {
		return nil, errSkips
	}
	return set, nil
}

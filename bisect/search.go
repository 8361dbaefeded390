package bisect

import (
	"context"
	"errors"
	"fmt"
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

// String returns the verdict as a verb phrase, such as "passes".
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
// A probe lists the bad suspects in ascending order; all else is good. The oracle must not cache:
// a probe that has been asked before, or appears twice in a round, is meant to be run again.
type Oracle func(ctx context.Context, round [][]int) ([]Verdict, error)

var (
	// ErrInconclusive means that the verdicts do not single out a culprit.
	ErrInconclusive = errors.New("inconclusive")
	// ErrContradiction is the ErrInconclusive of a hybrid that both passed and failed. A flaky
	// search returns it only for the hybrid in which no suspect is bad.
	ErrContradiction = fmt.Errorf("%w: the same hybrid both passed and failed", ErrInconclusive)
	// ErrTooRare is the ErrInconclusive of a flaky search whose failure has stopped showing.
	ErrTooRare = fmt.Errorf("%w: the failure shows too rarely", ErrInconclusive)

	errTooManySkips = fmt.Errorf("%w: the test cannot tell for too many hybrids", ErrInconclusive)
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
	// Provisional says that a later search checks the answer. A flaky search then returns a single
	// suspect as soon as it fails, with no confidence, and leaves it to that one to doubt the test.
	Provisional bool
	// Weights, if set, has a positive number for each suspect: its relative chance of being the
	// culprit. Probes then halve the weight rather than the count, so a suspect with a share p of
	// it takes about log(1/p) of them. A flaky search ignores it.
	Weights []float64
	// Unlikely lists suspects, in ascending order, that are searched only if the others do not explain
	// the failure. Together they cost as much as one suspect, and they count as coming after the others.
	Unlikely []int
}

// Set is a set of suspects that fails with all else good, and from which no member can be dropped.
type Set struct {
	// Members are in ascending order.
	Members []int
	// Confidence is set by a flaky search, and says how sure it is that every member is needed. It
	// is 1 minus the chance that the set without some member passed its runs by luck, although it
	// fails as often as the whole set.
	Confidence float64
}

// First returns the set whose last member comes earliest, provided that every probe can be judged
// and that the test is monotone: making more suspects bad never cures a failure. Otherwise it
// returns some other set.
func (s Search) First(ctx context.Context) (Set, error) {
	p, err := newProber(s)
	if err != nil {
		return Set{}, err
	}
	return p.isolate(ctx, p.allSuspects)
}

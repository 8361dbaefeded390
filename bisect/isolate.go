package bisect

import (
	"context"
	"slices"
)

// rechecks is how often recheck repeats each probe.
const rechecks = 3

// isolate finds a minimal failing set among candidates that fail together.
func (p *prober) isolate(ctx context.Context, candidates []int) (Set, error) {
	if p.Flaky {
		if err := p.measureRate(ctx, candidates, failuresToSearch); err != nil {
			return Set{}, err
		}
	}
	// Invariant: the candidates and the kept suspects fail together.
	var kept []int
	for {
		needed, remaining, err := p.narrow(ctx, candidates, kept)
		if err != nil {
			return Set{}, err
		}
		kept = union(kept, []int{needed})
		candidates = remaining

		verdict, err := p.decide(ctx, kept, p.passesNeeded(searchRisk))
		if err != nil {
			return Set{}, err
		}
		if verdict == Fail {
			return p.minimise(ctx, kept)
		}
	}
}

// minimise drops members from a failing set until it is 1-minimal. There are members to drop only
// if one bad function can hide another's fault, if probes were skipped, or if a pass was luck.
func (p *prober) minimise(ctx context.Context, set []int) (Set, error) {
	if p.Provisional && p.Flaky && len(set) == 1 {
		return Set{Members: set}, nil
	}
	if p.Flaky {
		if err := p.measureRate(ctx, set, failuresToReport); err != nil {
			return Set{}, err
		}
	}
	subsets := leaveOneOut(set)
	verdicts, err := p.decideEach(ctx, subsets, p.passesToReport(len(subsets)))
	if err != nil {
		return Set{}, err
	}
	if i := slices.Index(verdicts, Fail); i >= 0 {
		return p.minimise(ctx, subsets[i])
	}
	if slices.Contains(verdicts, Skip) {
		return Set{}, errTooManySkips
	}
	if p.Flaky {
		return Set{Members: set, Confidence: p.confidence(subsets)}, nil
	}
	err = p.recheck(ctx, set, subsets)
	return Set{Members: set}, err
}

// recheck guards a search that is not flaky against a test that is. Such a test leaves two signs:
// a set of several members, or a set that was all bad in a hybrid that passed. On either sign,
// recheck repeats the probes that the answer rests on, and a changed verdict is [ErrContradiction].
//
// The subsets are the set with each member left out.
func (p *prober) recheck(ctx context.Context, set []int, subsets [][]int) error {
	var probes [][]int
	if len(set) > 1 {
		probes = append(probes, subsets...)
	}
	for _, passed := range p.passed {
		if passed.containsAll(set) {
			probes = append(probes, passed.members())
			break
		}
	}
	if len(probes) == 0 {
		return nil
	}
	probes = append(probes, set)
	_, err := p.run(ctx, slices.Repeat(probes, rechecks))
	return err
}

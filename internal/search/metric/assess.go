package metric

// A candidate has moved the number among other bad suspects, and perhaps on a switchboard. Its effect is
// what it does alone, in an ordinary link. Two kinds of candidate mislead when they are measured so:
//
//   - One that does nothing alone may need others. They become one finding.
//   - Partners that disagree on a layout each give a wild number alone, and the right one together.
//     They become one finding too, which is dropped if it has no effect.

import (
	"cmp"
	"context"
	"math"
	"slices"
)

func (r *ranker) assess(ctx context.Context) (err error) {
	wasNoisy := r.Linked.IsNoisy
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Effect, err = r.effect(ctx, nil, *f, len(r.Findings)-i)
		if err != nil {
			return err
		}
	}
	if err := r.joinSets(ctx); err != nil {
		return err
	}
	candidates := len(r.Findings)
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return !f.Effect.IsClear() })
	r.Refuted = candidates - len(r.Findings)
	if err := r.measureTogether(ctx); err != nil {
		return err
	}
	if !r.Adds {
		if err := r.measureLast(ctx); err != nil {
			return err
		}
		if err := r.joinPartners(ctx); err != nil {
			return err
		}
	}
	sortBySize(r.Findings)
	if wasNoisy {
		return nil
	}
	return r.recheck(ctx)
}

// checks counts the last estimates of a search: of all the findings together, and of the rest.
const checks = 2

// effect estimates what a candidate adds to some others. So many estimates are still to be made before the checks.
func (r *ranker) effect(ctx context.Context, others []Finding, f Finding, pending int) (Estimate, error) {
	isEnough := func(e Estimate) bool {
		if e.IsClear() {
			return e.Error <= precision*max(r.Gap.size(), e.size())
		}
		return e.size()+e.Error <= math.Abs(f.seen)/3
	}
	base := membersOf(others)
	return r.Linked.compare(ctx, base, slices.Concat(base, f.Members), pending+checks, isEnough)
}

// union is the candidate that has all the members of several.
func (r *ranker) union(parts []Finding) Finding {
	return Finding{Members: sorted(membersOf(parts)), seen: r.Gap.Value}
}

// canAfford reports whether there are runs for so many more estimates, besides the last checks.
func (r *ranker) canAfford(estimates int) bool {
	runsEach := 2
	if r.Linked.IsNoisy {
		runsEach *= fewestPairs
	}
	return r.Linked.left >= runsEach*(estimates+checks)
}

// joinSets joins each candidate that does next to nothing alone with those that it needs.
func (r *ranker) joinSets(ctx context.Context) error {
	const nothing = 0.01 // of what was seen. In a sum of squares, a small term alone is that much less
	for _, f := range slices.Clone(r.Findings) {
		seen := math.Abs(f.seen)
		isIdle := !f.Effect.IsClear() || f.Effect.size() < nothing*seen
		isItself := func(other Finding) bool { return slices.Equal(other.Members, f.Members) }
		isUnjoined := slices.ContainsFunc(r.Findings, isItself)
		if !isIdle || !isUnjoined || seen < Tolerance*r.Gap.size() || !r.canAfford(len(r.Findings)+1) {
			continue
		}
		needed, err := r.neededBy(ctx, f)
		if err == nil && len(needed) > 0 {
			err = r.join(ctx, append(needed, f), false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// neededBy returns a minimal set of the other candidates among which one has its effect, if there is one.
func (r *ranker) neededBy(ctx context.Context, f Finding) ([]Finding, error) {
	others := without(r.Findings, f)
	if len(others) == 0 {
		return nil, nil
	}
	full, err := r.effect(ctx, others, f, len(r.Findings)+1)
	if err != nil || !full.IsClear() || !full.Minus(f.Effect).Exceeds(full.size()/2) {
		return nil, err
	}
	needed := others
	for i, other := range others {
		fewer := without(needed, other)
		if len(fewer) == 0 {
			continue
		}
		e, err := r.effect(ctx, fewer, f, len(others)-i+1)
		if err != nil {
			return nil, err
		}
		if e.Value/full.Value > 0.5 {
			needed = fewer
		}
	}
	return needed, nil
}

// join makes one finding of several. If together they do nothing, they are partners.
func (r *ranker) join(ctx context.Context, parts []Finding, isTied bool) (err error) {
	joined := r.union(parts)
	joined.IsTied = isTied
	joined.Effect, err = r.effect(ctx, nil, joined, 1)
	r.Findings = without(r.Findings, parts...)
	if joined.Effect.IsClear() {
		r.Findings = append(r.Findings, joined)
	} else {
		r.Partners = append(r.Partners, joined.Members)
	}
	return err
}

func (r *ranker) measureTogether(ctx context.Context) (err error) {
	switch len(r.Findings) {
	case 0:
		r.Explained = Estimate{}
	case 1:
		r.Explained = r.Findings[0].Effect
	default:
		r.Explained, err = r.effect(ctx, nil, r.union(r.Findings), 0)
	}
	excess := r.Explained
	for _, f := range r.Findings {
		excess = excess.Minus(f.Effect)
	}
	r.Adds = !excess.Exceeds(Tolerance * r.Gap.size())
	return err
}

// measureLast finds out whose effects depend on the others.
func (r *ranker) measureLast(ctx context.Context) error {
	if !r.canAfford(len(r.Findings) + 2) {
		return nil
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		last, err := r.effect(ctx, without(r.Findings, *f), *f, len(r.Findings)-i)
		if err != nil {
			return err
		}
		if last.Minus(f.Effect).Exceeds(max(f.Effect.size()/2, Tolerance*r.Gap.size())) {
			f.Last = &last
		}
	}
	return nil
}

// joinPartners joins findings that depend on each other, if together they do far less than any does alone.
func (r *ranker) joinPartners(ctx context.Context) error {
	dependent := slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Last == nil })
	sortBySize(dependent)
	// A wild number drowns smaller effects, which then seem to depend on it too.
	for n := len(dependent); n >= 2 && r.canAfford(2); n-- {
		together, err := r.effect(ctx, nil, r.union(dependent[:n]), 2)
		if err != nil {
			return err
		}
		if together.size() >= Tolerance*dependent[n-1].Effect.size() {
			continue
		}
		if err := r.join(ctx, dependent[:n], true); err != nil {
			return err
		}
		for i := range r.Findings {
			r.Findings[i].Last = nil
		}
		return r.measureTogether(ctx)
	}
	return nil
}

func sortBySize(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Effect.size(), a.Effect.size()) })
}

// recheck runs hybrids of an exact metric again, since one that moves in coarse steps can seem exact for a while.
func (r *ranker) recheck(ctx context.Context) error {
	hybrids := [][]int{nil}
	for _, f := range r.Findings {
		hybrids = append(hybrids, f.Members)
	}
	for _, bad := range hybrids {
		if _, err := r.Linked.run(ctx, bad); err != nil {
			return err
		}
		if r.Linked.IsNoisy {
			return ErrNoisy
		}
	}
	return nil
}

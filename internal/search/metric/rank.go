package metric

import (
	"context"
	"errors"
	"slices"
)

// Shares of the gap.
const (
	// Tolerance is how much may stay unexplained.
	Tolerance = 0.1
	// leastShare is the smallest that is looked for.
	leastShare = 0.02
)

// mostFindings is where a ranking ends, unless it is of all.
const mostFindings = 20

// A Search ranks suspects.
type Search struct {
	// Candidates are looked for in Probed, and then measured in Linked. Both have the same suspects and
	// meter, and they may be the same.
	Probed, Linked *Hybrids
	// Gap is what is to be explained: the change in Probed from no suspect bad to all bad. It is not 0.
	Gap Estimate
	// All goes on past the tolerance, for as long as anything shows.
	All bool
}

// A Ranking is what a search found.
type Ranking struct {
	// Findings come largest first, whatever their signs.
	Findings []Finding
	// Explained is the change that they make together. Adds is set if that is the sum of their effects.
	Explained Estimate
	Adds      bool
	// Partners are sets of suspects that move the number only when they are parted.
	Partners [][]int
	// Refuted counts the candidates that had no effect in [Search.Linked].
	Refuted int
	// Bound is about the most that any other suspect can change the number.
	Bound float64
	// IsCutShort is set if more runs might have found more.
	IsCutShort bool
}

// A Finding is a suspect that moves the number, or several that do so only as one.
type Finding struct {
	Members []int
	// IsTied is set if they give no number when they are parted, or a wild one.
	IsTied bool
	// Effect is the change that they make with all else good.
	Effect Estimate
	// Last is the change that they make with the other findings bad, if that is far from Effect.
	Last *Estimate
	// seen is the change that made them a candidate.
	seen float64
}

// A ranker is a search under way.
type ranker struct {
	Search
	Ranking
	// units are the sets of suspects that are never parted. Most have one member.
	units [][]int
	// tolerance and least are in the metric's units. Under All they are 0.
	tolerance, least float64
	most             int
}

// Rank returns [ErrFails] if the hybrid with no suspect bad gives no number, or that with all bad.
func (s Search) Rank(ctx context.Context) (Ranking, error) {
	r := &ranker{Search: s, most: s.Probed.suspects}
	if !s.All {
		r.tolerance = Tolerance * s.Gap.size()
		r.least = leastShare * s.Gap.size()
		r.most = mostFindings
	}
	for suspect := range s.Probed.suspects {
		r.units = append(r.units, []int{suspect})
	}
	for {
		err := r.rank(ctx)
		failed, ok := errors.AsType[failure](err)
		if !ok {
			return r.Ranking, err
		}
		if err := r.tie(ctx, failed); err != nil {
			return Ranking{}, err
		}
	}
}

func (r *ranker) rank(ctx context.Context) (err error) {
	r.Ranking = Ranking{}
	switch {
	case len(r.units) == 1:
		r.propose(r.units[0], r.Gap.Value)
	case r.Probed.IsNoisy:
		err = r.screen(ctx)
	default:
		err = r.bisectChains(ctx)
	}
	if err != nil {
		return err
	}
	return r.assess(ctx)
}

// propose adds a candidate.
func (r *ranker) propose(unit []int, seen float64) {
	r.Findings = append(r.Findings, Finding{Members: unit, IsTied: len(unit) > 1, seen: seen})
}

func membersOf(findings []Finding) (members []int) {
	for _, f := range findings {
		members = append(members, f.Members...)
	}
	return members
}

// Members lists the suspects of all the findings.
func (r Ranking) Members() []int { return membersOf(r.Findings) }

// without returns the findings other than some.
func without(findings []Finding, some ...Finding) []Finding {
	members := membersOf(some)
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		return slices.Contains(members, f.Members[0])
	})
}

package bisect

import (
	"context"
	"errors"
	"slices"
)

// maxHittingSets bounds the check for overlapping sets, whose cost doubles with every pair found.
const maxHittingSets = 256

// Sets is all that a search found.
type Sets struct {
	// Sets are ordered by their last members.
	Sets []Set
	// Rest is the verdict on the hybrid in which every suspect that is in no set is bad.
	Rest Verdict
	// Complete means that there is no other set, unless one bad function can hide another's fault.
	Complete bool
}

// All returns every minimal set, overlapping ones too.
//
// It removes the members of each set that it finds, and searches again until the rest pass. A set
// that is still unknown then overlaps the known ones. Being minimal, it also lacks a member of each.
// So it survives the removal of some hitting set, a choice of suspects with a member in every known
// set, and All tries removing each minimal hitting set.
//
// For example, if {1, 2} is known, the hitting sets are {1} and {2}. Removing both suspects would
// hide the set {2, 3}, but removing only {1} leaves a hybrid that fails.
func (s Search) All(ctx context.Context) (Sets, error) {
	p, err := newProber(s)
	if err != nil {
		return Sets{}, err
	}
	e := enumeration{prober: p, hittingSets: [][]int{nil}, passes: 1}
	failing := p.allSuspects
	for failing != nil {
		set, err := p.isolate(ctx, failing)
		gaveUp := errors.Is(err, errTooManySkips) || errors.Is(err, ErrTooRare)
		if gaveUp && len(e.found.Sets) > 0 {
			e.found.Complete = false
			break
		}
		if err != nil {
			return Sets{}, err
		}
		e.add(set)
		failing, err = e.nextFailing(ctx)
		if err != nil {
			return Sets{}, err
		}
	}
	slices.SortStableFunc(e.found.Sets, func(a, b Set) int {
		return slices.Max(a.Members) - slices.Max(b.Members)
	})
	return e.found, nil
}

// enumeration is the state of a search for all sets.
type enumeration struct {
	*prober
	found Sets
	// members holds the members of the sets found, in order. One that is in several sets repeats.
	members []int
	// hittingSets are the minimal hitting sets of the sets found, or nil if there are too many.
	hittingSets [][]int
	// passes is how many passes show that a hybrid is sound, going by the rarest fault found.
	passes int
}

func (e *enumeration) add(set Set) {
	e.found.Sets = append(e.found.Sets, set)
	e.members = union(e.members, set.Members)
	e.hittingSets = extendHittingSets(e.hittingSets, set.Members)
	e.passes = max(e.passes, e.passesToReport(1))
}

// nextFailing returns a failing hybrid that holds none of the sets found, or nil if it finds none.
// It also sets found.Rest and found.Complete.
func (e *enumeration) nextFailing(ctx context.Context) ([]int, error) {
	e.found.Rest = Skip
	e.found.Complete = e.hittingSets != nil
	removals := append([][]int{e.members}, e.hittingSets...)
	for i, removed := range removals {
		rest := without(e.allSuspects, removed)
		verdict, err := e.decide(ctx, rest, e.passes)
		if errors.Is(err, errTooManySkips) {
			e.found.Complete = false
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		if i == 0 {
			e.found.Rest = verdict
		}
		switch verdict {
		case Fail:
			return rest, nil
		case Skip:
			e.found.Complete = false
		}
	}
	return nil, nil
}

// extendHittingSets takes the minimal hitting sets of some sets, and returns those that also hit one
// more set, or nil if there are too many. This is a step of Berge's algorithm.
func extendHittingSets(hittingSets [][]int, set []int) [][]int {
	var unchanged, grown [][]int
	for _, hitting := range hittingSets {
		if intersects(set, hitting) {
			unchanged = append(unchanged, hitting)
			continue
		}
		for _, member := range set {
			grown = append(grown, union(hitting, []int{member}))
		}
	}
	// A superset of another hitting set is not minimal.
	grown = slices.DeleteFunc(grown, func(hitting []int) bool {
		return slices.ContainsFunc(unchanged, spansOf(hitting).containsAll)
	})
	if len(unchanged)+len(grown) > maxHittingSets {
		return nil
	}
	return append(unchanged, grown...)
}

package bisect

import (
	"context"
	"errors"
	"slices"
)

// maxCovers bounds the check for overlapping sets, which doubles with every pair that is found.
const maxCovers = 256

// Sets is all that a search found.
type Sets struct {
	// Sets are ordered by their last members.
	Sets []Set
	// Rest is the verdict on all the suspects together that are in no set.
	Rest Verdict
	// Complete means that there is no other set, unless one bad function can hide another's fault.
	Complete bool
}

// All returns every minimal set, overlapping ones too.
//
// It removes the members of each set that it finds, until the rest pass. A set that is still
// unknown then shares members with the known ones, yet lacks one member of each. So it fails
// without some cover, a choice of suspects that has a member in every known set, and all the
// smallest covers are tried.
func (s Search) All(ctx context.Context) (Sets, error) {
	p, everyone, err := s.start()
	if err != nil {
		return Sets{}, err
	}
	var found Sets
	var guilty []int
	covers, repeats := [][]int{nil}, 1
	for failing := everyone; failing != nil; {
		set, err := p.isolate(ctx, failing)
		if len(found.Sets) > 0 && (errors.Is(err, errSkips) || errors.Is(err, ErrTooRare)) {
			found.Complete = false
			break
		}
		if err != nil {
			return Sets{}, err
		}
		found.Sets, guilty = append(found.Sets, set), union(guilty, set.Members)
		covers, repeats = extend(covers, set.Members), max(repeats, p.repeatsToReport(1))

		failing, found.Rest, found.Complete = nil, Skip, covers != nil
		for i, removed := range append([][]int{guilty}, covers...) {
			rest := without(everyone, removed)
			verdicts, err := p.settle(ctx, [][]int{rest}, repeats)
			if errors.Is(err, errSkips) {
				found.Complete = false
				break
			}
			if err != nil {
				return Sets{}, err
			}
			if i == 0 {
				found.Rest = verdicts[0]
			}
			found.Complete = found.Complete && verdicts[0] != Skip
			if verdicts[0] == Fail {
				failing = rest
				break
			}
		}
	}
	slices.SortStableFunc(found.Sets, func(a, b Set) int { return slices.Max(a.Members) - slices.Max(b.Members) })
	return found, nil
}

// extend returns the smallest covers of one more set, or nil if there are too many.
func extend(covers [][]int, set []int) [][]int {
	var enough, grown [][]int
	for _, cover := range covers {
		if len(without(set, cover)) < len(set) {
			enough = append(enough, cover)
			continue
		}
		for _, member := range set {
			grown = append(grown, union(cover, []int{member}))
		}
	}
	grown = slices.DeleteFunc(grown, func(cover []int) bool {
		return slices.ContainsFunc(enough, spansOf(cover).containsAll)
	})
	if len(enough)+len(grown) > maxCovers {
		return nil
	}
	return append(enough, grown...)
}

func without(set, removed []int) []int {
	return slices.DeleteFunc(slices.Clone(set), func(n int) bool {
		_, found := slices.BinarySearch(removed, n)
		return found
	})
}

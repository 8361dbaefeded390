package bisect

// A set of suspects is a slice of their numbers in ascending order. A hybrid is known by the set of
// its bad suspects.

import "slices"

// union returns the members of a and b in ascending order. One that is in both appears twice.
func union(a, b []int) []int {
	set := slices.Concat(a, b)
	slices.Sort(set)
	return set
}

// without returns the members of set that are not in removed.
func without(set, removed []int) []int {
	return slices.DeleteFunc(slices.Clone(set), func(suspect int) bool {
		_, found := slices.BinarySearch(removed, suspect)
		return found
	})
}

// intersects reports whether two sets have a member in common.
func intersects(a, b []int) bool {
	return len(without(a, b)) < len(a)
}

// leaveOneOut returns, for each member, the set without that member.
func leaveOneOut(set []int) [][]int {
	subsets := make([][]int, len(set))
	for i := range set {
		subsets[i] = slices.Delete(slices.Clone(set), i, i+1)
	}
	return subsets
}

// spans stores a set as its runs of consecutive members. That is compact, because most probes are a
// long prefix and a few more suspects.
type spans []span

// span is the suspects from first to last, inclusive.
type span struct{ first, last int }

func spansOf(set []int) spans {
	var s spans
	for i, suspect := range set {
		startsSpan := i == 0 || set[i-1] != suspect-1
		if startsSpan {
			s = append(s, span{first: suspect})
		}
		s[len(s)-1].last = suspect
	}
	return s
}

func (s spans) members() []int {
	var set []int
	for _, span := range s {
		for suspect := span.first; suspect <= span.last; suspect++ {
			set = append(set, suspect)
		}
	}
	return set
}

func (s spans) containsAll(set []int) bool {
	for _, suspect := range set {
		for len(s) > 0 && s[0].last < suspect {
			s = s[1:]
		}
		if len(s) == 0 || s[0].first > suspect {
			return false
		}
	}
	return true
}

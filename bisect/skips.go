package bisect

// The test may be unable to judge a prefix, as with "git bisect skip". Often one suspect is the
// cause, and then every prefix that holds it is skipped. Narrowing takes these steps, in order:
//
//  1. It probes lengths that are far from the skipped ones.
//  2. After skipsToBlame skips, it bisects for the suspect with which the skips start.
//  3. It moves that suspect to the end of the failing prefix, so that shorter prefixes lack it.
//  4. If the skips start at a suspect that it has already moved, it tries the suspects one by one.

import (
	"context"
	"maps"
	"slices"
)

// skipsToBlame is how many prefixes must be skipped before one suspect is taken to be the cause.
const skipsToBlame = 3

// skippedAbove returns the skipped lengths between longestPassing and shortestFailing, in order.
func (n *narrowing) skippedAbove(longestPassing int) []int {
	var lengths []int
	for length := range n.skipped {
		if longestPassing < length && length < n.shortestFailing {
			lengths = append(lengths, length)
		}
	}
	slices.Sort(lengths)
	return lengths
}

// nextSuspectCausesSkips reports whether to blame the skips on the suspect that follows the longest
// passing prefix.
func (n *narrowing) nextSuspectCausesSkips(longestPassing int, skipped []int) bool {
	if skipped[0] > longestPassing+1 {
		return false
	}
	lengthsBetween := n.shortestFailing - longestPassing - 1
	return len(skipped) >= min(skipsToBlame, lengthsBetween)
}

// avoidSkips returns the lengths for one round, spread evenly over a gap with no skipped length in
// it. That is the widest gap at first. After skipsToBlame skips it is the gap below all of them.
func (n *narrowing) avoidSkips(longestPassing int, skipped []int) []int {
	gap := interval{longestPassing, skipped[0]}
	if len(skipped) < skipsToBlame {
		bounds := slices.Concat(skipped, []int{n.shortestFailing})
		for i := range skipped {
			next := interval{bounds[i], bounds[i+1]}
			if next.size() >= gap.size() {
				gap = next
			}
		}
	}
	var lengths []int
	for i := range n.Width {
		offset := gap.size() * (i + 1) / (n.Width + 1)
		lengths = append(lengths, gap.low+max(1, offset))
	}
	return slices.Compact(lengths)
}

// postpone moves the candidate at index to the end of the shortest failing prefix. That prefix stays
// the same hybrid, and all shorter ones lose the candidate, so their skips no longer count.
func (n *narrowing) postpone(index int) {
	suspect := n.candidates[index]
	copy(n.candidates[index:], n.candidates[index+1:n.shortestFailing])
	n.candidates[n.shortestFailing-1] = suspect
	n.postponed[suspect] = true
	maps.DeleteFunc(n.skipped, func(length int, _ bool) bool { return length > index })
}

// searchLinearly is the last resort, for when no prefix between a passing and a failing one can be
// judged. It tries each suspect in between with the kept ones: first alone, and then with the
// passing prefix too. Its results are those of narrow.
func (n *narrowing) searchLinearly(ctx context.Context, longestPassing int) (needed int, remaining []int, err error) {
	for _, suspect := range n.candidates[longestPassing:n.shortestFailing] {
		for _, prefix := range [][]int{nil, n.candidates[:longestPassing]} {
			verdict, err := n.decide(ctx, n.hybrid(union(prefix, []int{suspect})), n.passesNeeded(searchRisk))
			if err != nil {
				return 0, nil, err
			}
			if verdict == Fail {
				return suspect, prefix, nil
			}
		}
	}
	return 0, nil, errTooManySkips
}

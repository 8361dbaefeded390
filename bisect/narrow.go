package bisect

// Narrowing finds the shortest prefix of the candidates that fails together with the kept suspects.
// A prefix is known by its length. Plain bisection would do, except that a round may hold several
// probes, and that a pass of a flaky test does not rule anything out.
//
// Probabilistic bisection handles both. Each length has a weight, the relative chance that it is the
// answer. All start at 1, unless [Search.Weights] gives a prior.
//
//   - A failure rules out all longer lengths.
//   - A pass multiplies the weights of that length and all shorter ones by the chance that a faulty
//     hybrid passes. The chance is 0 unless the search is flaky, and then this is plain bisection.
//   - A round of W probes is placed at the quantiles that divide the weight into W+1 equal parts.
//
// For example, with 8 candidates and a fault that shows in half of the runs:
//
//	length           1  2  3  4  5  6  7  8
//	at the start     1  1  1  1  1  1  1  1
//	after 4 passes   ½  ½  ½  ½  1  1  1  1
//	after 5 fails    ½  ½  ½  ½  1  0  0  0
//
// The suspects of [Search.Unlikely] stand at the end, as one candidate. If the failure needs that one,
// they are narrowed in their turn.
//
// The shortest failing length always has the weight 1. It is the answer once all the others together
// weigh no more than searchRisk. See skips.go for prefixes that the test cannot judge.

import (
	"context"
	"maps"
	"math"
	"slices"
)

// narrowing is the state of one bisection.
type narrowing struct {
	*prober
	// candidates are in the order in which prefixes are taken, which postpone may change.
	candidates []int
	// kept are the suspects that are bad in every probe.
	kept []int
	// block holds the unlikely suspects, if they are one candidate. Its first member stands for it.
	block []int
	// shortestFailing is the length of the shortest prefix that is known to fail.
	shortestFailing int
	// passes counts the passes of each length below shortestFailing.
	passes map[int]int
	// skipped holds the lengths that were skipped and have never passed.
	skipped map[int]bool
	// postponed holds the suspects that postpone has moved.
	postponed map[int]bool
}

// narrow returns one more suspect that the failure needs, and the remaining candidates. These fail
// together with that suspect and the kept ones.
func (p *prober) narrow(ctx context.Context, candidates, kept []int) (needed int, remaining []int, err error) {
	likely := without(candidates, p.Unlikely)
	block := without(candidates, slices.Sorted(slices.Values(likely)))
	if len(likely) == 0 || len(block) == 0 {
		return p.narrowWithBlock(ctx, candidates, kept, nil)
	}
	needed, remaining, err = p.narrowWithBlock(ctx, append(likely, block[0]), kept, block)
	if err != nil || needed != block[0] {
		return needed, expand(remaining, block), err
	}
	needed, before, err := p.narrowWithBlock(ctx, block, union(kept, remaining), nil)
	return needed, slices.Concat(remaining, before), err
}

// expand adds the rest of a block to candidates that hold its first member.
func expand(candidates, block []int) []int {
	if len(block) == 0 || !slices.Contains(candidates, block[0]) {
		return candidates
	}
	return slices.Concat(candidates, block[1:])
}

// hybrid returns the one in which some candidates are bad, beside the kept suspects.
func (n *narrowing) hybrid(candidates []int) []int { return union(expand(candidates, n.block), n.kept) }

// narrowWithBlock is one bisection of narrow, with the first member of a block standing for all of it.
func (p *prober) narrowWithBlock(
	ctx context.Context, candidates, kept, block []int,
) (needed int, remaining []int, err error) {
	n := narrowing{
		prober:          p,
		candidates:      slices.Clone(candidates),
		kept:            kept,
		block:           block,
		shortestFailing: len(candidates),
		passes:          map[int]int{},
		skipped:         map[int]bool{},
		postponed:       map[int]bool{},
	}
	for {
		intervals, totalWeight := n.weigh()
		if totalWeight <= 1+searchRisk {
			last := n.shortestFailing - 1
			return n.candidates[last], n.candidates[:last], nil
		}

		longestPassing := intervals[len(intervals)-1].low
		skipped := n.skippedAbove(longestPassing)
		var lengths []int
		switch {
		case len(skipped) == 0 && n.Weights != nil && !n.Flaky:
			lengths = n.priorQuantiles(longestPassing)
		case len(skipped) == 0:
			lengths = n.quantiles(intervals, totalWeight)
		case !n.nextSuspectCausesSkips(longestPassing, skipped):
			lengths = n.avoidSkips(longestPassing, skipped)
		case n.postponed[n.candidates[longestPassing]]:
			return n.searchLinearly(ctx, longestPassing)
		default:
			n.postpone(longestPassing)
			continue
		}
		if err := n.probePrefixes(ctx, lengths); err != nil {
			return 0, nil, err
		}
	}
}

// interval is the lengths above low, up to and including high.
type interval struct{ low, high int }

func (v interval) size() int { return v.high - v.low }

// weightedInterval is an interval in which every length has the same weight.
type weightedInterval struct {
	interval
	weight float64
}

func (v weightedInterval) totalWeight() float64 { return float64(v.size()) * v.weight }

// weigh returns the weights of the lengths up to shortestFailing, in ascending order of length, and
// their sum. Each length that has passed ends an interval.
func (n *narrowing) weigh() (intervals []weightedInterval, totalWeight float64) {
	chanceOfFalsePass := 0.0
	if n.Flaky {
		chanceOfFalsePass = n.faultyRuns.chanceOfPassing(1)
	}
	passing := slices.Sorted(maps.Keys(n.passes))
	lows := append([]int{0}, passing...)

	high := n.shortestFailing
	weight := 1.0
	for _, low := range slices.Backward(lows) {
		v := weightedInterval{interval{low, high}, weight}
		intervals = append(intervals, v)
		totalWeight += v.totalWeight()
		high = low
		weight *= math.Pow(chanceOfFalsePass, float64(n.passes[low]))
	}
	slices.Reverse(intervals)
	return intervals, totalWeight
}

// quantiles returns the lengths for one round, which divide the weight into equal parts.
func (n *narrowing) quantiles(intervals []weightedInterval, totalWeight float64) []int {
	var lengths []int
	for i := range n.Width {
		weightBelow := totalWeight * float64(i+1) / float64(n.Width+1)
		length := min(lengthAt(intervals, weightBelow), n.shortestFailing-1)
		// Every skipped length here is below one that has passed, so this stays in range.
		for n.skipped[length] {
			length++
		}
		lengths = append(lengths, length)
	}
	if n.Flaky {
		return lengths // a repeated probe is more evidence
	}
	return slices.Compact(lengths)
}

// priorQuantiles is quantiles for a search that is not flaky, with [Search.Weights] as the prior. Each
// length is the one whose cumulative weight is nearest to its quantile.
func (n *narrowing) priorQuantiles(longestPassing int) []int {
	undecided := n.candidates[longestPassing:n.shortestFailing]
	total := 0.0
	for _, suspect := range undecided {
		total += n.Weights[suspect]
	}
	var lengths []int
	taken := 1
	weight := n.Weights[undecided[0]]
	for i := range n.Width {
		wanted := total * float64(i+1) / float64(n.Width+1)
		for taken < len(undecided)-1 && weight+n.Weights[undecided[taken]]/2 < wanted {
			weight += n.Weights[undecided[taken]]
			taken++
		}
		lengths = append(lengths, longestPassing+taken)
	}
	return slices.Compact(lengths)
}

// lengthAt returns the length at which the cumulative weight is nearest to the given one.
func lengthAt(intervals []weightedInterval, weight float64) int {
	for len(intervals) > 1 && intervals[0].totalWeight() < weight {
		weight -= intervals[0].totalWeight()
		intervals = intervals[1:]
	}
	v := intervals[0]
	offset := int(math.Round(weight / v.weight))
	return v.low + max(1, offset)
}

// probePrefixes gets a verdict on each length, and updates the state with it. It reuses a known
// verdict, unless the search is flaky.
func (n *narrowing) probePrefixes(ctx context.Context, lengths []int) error {
	var probes [][]int
	var probedLengths []int
	for _, length := range lengths {
		set := n.hybrid(n.candidates[:length])
		t := n.tallyOf(set)
		switch {
		case n.Flaky || t.fails+t.passes == 0:
			probes = append(probes, set)
			probedLengths = append(probedLengths, length)
		case t.fails > 0:
			n.update(length, Fail)
		default:
			n.update(length, Pass)
		}
	}
	verdicts, err := n.run(ctx, probes)
	if err != nil {
		return err
	}
	for i, verdict := range verdicts {
		n.update(probedLengths[i], verdict)
	}
	return nil
}

// update takes in the verdict on one prefix.
func (n *narrowing) update(length int, verdict Verdict) {
	switch verdict {
	case Pass:
		n.passes[length]++
		delete(n.skipped, length)
	case Fail:
		n.shortestFailing = min(n.shortestFailing, length)
		n.faultyRuns.fails++
	default:
		if n.passes[length] == 0 {
			n.skipped[length] = true
		}
	}
	// A prefix that is as long as a failing one holds the fault. Its passes were luck, and count
	// towards the estimate of the failure rate.
	for passing, times := range n.passes {
		if passing >= n.shortestFailing {
			n.faultyRuns.passes += times
			delete(n.passes, passing)
		}
	}
}

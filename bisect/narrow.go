package bisect

import (
	"context"
	"maps"
	"math"
	"slices"
)

// narrowing is the search for the shortest prefix of some candidates that fails along with the
// suspects that are kept. Prefixes are known by their length.
//
// Each length has a weight, the relative chance that it is the answer. A failure rules out all
// longer ones. A pass scales it and all shorter ones by the chance that a faulty hybrid passes,
// which is zero unless the search is flaky. A round cuts the total weight into equal parts.
type narrowing struct {
	*prober
	order, kept []int
	fails       int
	passes      map[int]int // how often
	skips       map[int]bool
	postponed   map[int]bool // by suspect
}

// narrow returns one more suspect that the failure needs, and candidates that fail with it and
// those kept.
func (p *prober) narrow(ctx context.Context, candidates, kept []int) (needed int, before []int, err error) {
	n := narrowing{
		prober: p, order: slices.Clone(candidates), kept: kept, fails: len(candidates),
		passes: map[int]int{}, skips: map[int]bool{}, postponed: map[int]bool{},
	}
	for {
		stretches, total := n.weigh()
		if total <= 1+searchDoubt {
			return n.order[n.fails-1], n.order[:n.fails-1], nil
		}
		passing := stretches[len(stretches)-1].from
		var lengths []int
		switch skipped := n.skippedAbove(passing); {
		case len(skipped) == 0:
			lengths = n.cuts(stretches, total)
		case skipped[0] > passing+1 || len(skipped) < min(detours, n.fails-passing-1):
			lengths = n.detour(passing, skipped)
		case n.postponed[n.order[passing]]:
			return n.oneByOne(ctx, passing)
		default:
			n.postpone(passing)
		}
		if err := n.probe(ctx, lengths); err != nil {
			return 0, nil, err
		}
	}
}

// stretch is the lengths above from and up to to, which have the same weight.
type stretch struct {
	from, to int
	weight   float64
}

func (s stretch) total() float64 { return float64(s.to-s.from) * s.weight }

func (n *narrowing) weigh() (stretches []stretch, total float64) {
	luck := 0.0
	if n.Flaky {
		luck = n.rate.chanceOfPassing(1)
	}
	s := stretch{to: n.fails, weight: 1}
	for _, from := range slices.Backward(append([]int{0}, slices.Sorted(maps.Keys(n.passes))...)) {
		s.from = from
		stretches, total = append(stretches, s), total+s.total()
		s.to, s.weight = from, s.weight*math.Pow(luck, float64(n.passes[from]))
	}
	slices.Reverse(stretches)
	return stretches, total
}

// cuts returns the lengths that divide the weight evenly.
func (n *narrowing) cuts(stretches []stretch, total float64) []int {
	var lengths []int
	for i := range n.Width {
		left, rest := total*float64(i+1)/float64(n.Width+1), stretches
		for ; len(rest) > 1 && rest[0].total() < left; rest = rest[1:] {
			left -= rest[0].total()
		}
		length := min(rest[0].from+max(1, int(math.Round(left/rest[0].weight))), n.fails-1)
		for n.skips[length] {
			length++ // a longer one has passed
		}
		lengths = append(lengths, length)
	}
	if n.Flaky {
		return lengths
	}
	return slices.Compact(lengths)
}

func (n *narrowing) probe(ctx context.Context, lengths []int) error {
	var round [][]int
	var asked []int
	for _, length := range lengths {
		set := union(n.order[:length], n.kept)
		switch t := n.tally(set); {
		case n.Flaky || t.fails+t.passes == 0:
			round, asked = append(round, set), append(asked, length)
		case t.fails > 0:
			n.learn(length, Fail)
		default:
			n.learn(length, Pass)
		}
	}
	verdicts, err := n.ask(ctx, round)
	for i, verdict := range verdicts {
		n.learn(asked[i], verdict)
	}
	return err
}

func (n *narrowing) learn(length int, verdict Verdict) {
	switch verdict {
	case Pass:
		n.passes[length]++
		delete(n.skips, length)
	case Fail:
		n.fails = min(n.fails, length)
		n.rate.fails++
	default:
		n.skips[length] = n.passes[length] == 0
	}
	for length, times := range n.passes {
		if length >= n.fails {
			n.rate.passes += times
			delete(n.passes, length)
		}
	}
}

// detours is how many prefixes must be skipped before one suspect is held to be the cause.
const detours = 3

func (n *narrowing) skippedAbove(passing int) []int {
	var lengths []int
	for length, skipped := range n.skips {
		if skipped && passing < length && length < n.fails {
			lengths = append(lengths, length)
		}
	}
	slices.Sort(lengths)
	return lengths
}

// detour returns lengths far from those that were skipped. If that has not helped, it closes in on
// the suspect with which the skipping starts.
func (n *narrowing) detour(passing int, skipped []int) []int {
	gap := stretch{passing, skipped[0], 1}
	if len(skipped) < detours {
		ends := append(skipped, n.fails)
		for i, from := range skipped {
			if ends[i+1]-from >= gap.to-gap.from {
				gap.from, gap.to = from, ends[i+1]
			}
		}
	}
	var lengths []int
	for i := range n.Width {
		lengths = append(lengths, gap.from+max(1, (gap.to-gap.from)*(i+1)/(n.Width+1)))
	}
	return slices.Compact(lengths)
}

// postpone moves the suspect that stops the test from telling to the end of the failing prefix.
// That prefix is then the same hybrid as before, and all shorter ones are rid of the suspect.
func (n *narrowing) postpone(index int) {
	suspect := n.order[index]
	copy(n.order[index:], n.order[index+1:n.fails])
	n.order[n.fails-1], n.postponed[suspect] = suspect, true
	maps.DeleteFunc(n.skips, func(length int, _ bool) bool { return length > index })
}

// oneByOne is the last resort, for when no prefix between a passing and a failing one can be judged.
func (n *narrowing) oneByOne(ctx context.Context, passing int) (needed int, before []int, err error) {
	for _, suspect := range n.order[passing:n.fails] {
		for _, before := range [][]int{nil, n.order[:passing]} {
			set := union(before, append([]int{suspect}, n.kept...))
			if verdicts, err := n.settle(ctx, [][]int{set}, n.repeats(searchDoubt)); err != nil || verdicts[0] == Fail {
				return suspect, before, err
			}
		}
	}
	return 0, nil, errSkips
}

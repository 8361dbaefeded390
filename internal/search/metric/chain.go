package metric

// An exact metric is bisected along a chain: the hybrids in which the first 0, 1, ... n suspects are bad.
// The steps of a chain sum to the gap even if effects do not add, so the interval with the largest change
// is halved until it is one suspect, and then the next largest, until little is left.
//
// One chain can miss three things, so more are tried with the other suspects shuffled. Each costs one run
// if it has nothing new.
//
//	+5 and -5 in one interval                 show when a chain's first cut parts them
//	a and b matter only together              one is found; the other shows in a chain that starts with it bad
//	either of a and b makes the whole change  one is found; the other shows in a chain that leaves it good

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"
)

// quietChains is how many chains in a row must show nothing. Each finds two effects that cancel at
// least half the time.
const quietChains = 8

// A chain adds units, in order, to the suspects of a base.
type chain struct {
	base  []int
	units [][]int
	// open are the intervals in which the number changes, and that are not yet candidates.
	open []interval
}

// An interval is units[from:to] of a chain.
type interval struct {
	from, to int
	change   float64
}

func (c *chain) hybrid(length int) []int {
	return slices.Concat(c.base, slices.Concat(c.units[:length]...))
}

// bisectChains finds the candidates of an exact metric.
func (r *ranker) bisectChains(ctx context.Context) error {
	// The runner-up is named even if it is small, to show how far the first stands out. That gets these cuts.
	spareCuts := 4 * bits.Len(uint(len(r.units)))
	for number, quiet := 0, 0; quiet < quietChains && r.mayGoOn(); number++ {
		c := r.newChain(number)
		found := len(r.Findings)
		isThin, err := r.bisectChain(ctx, c, &spareCuts)
		const mostTies = 4 // past these, it would cost too much to let every shuffled chain work
		if errors.Is(err, ErrFails) && number > 0 && r.Probed.suspects-len(r.units) >= mostTies {
			err = nil
		}
		switch {
		case err != nil:
			return err
		case isThin: // such a chain is costly, and has made many cuts
			quiet += quietChains / 2
		case len(r.Findings) > found:
			quiet = 0
		default:
			quiet++
		}
	}
	return nil
}

// mayGoOn keeps enough runs back to assess the candidates.
func (r *ranker) mayGoOn() bool {
	const runsEach, fixedRuns = 3, 8
	r.IsCutShort = r.Probed.left < runsEach*len(r.Findings)+fixedRuns
	return !r.IsCutShort && len(r.Findings) < min(r.most, len(r.units))
}

func (r *ranker) newChain(number int) *chain {
	c := &chain{}
	found := r.Members()
	for _, unit := range r.units {
		if !slices.Contains(found, unit[0]) {
			c.units = append(c.units, unit)
		}
	}
	if number > 0 {
		r.Probed.random.Shuffle(len(c.units), func(i, j int) { c.units[i], c.units[j] = c.units[j], c.units[i] })
	}
	if number%2 == 1 {
		c.base = found
	}
	return c
}

// bisectChain proposes a chain's largest steps. It reports whether much is left, but only in small ones.
func (r *ranker) bisectChain(ctx context.Context, c *chain, spareCuts *int) (isThin bool, err error) {
	err = r.cut(ctx, c, interval{to: len(c.units)})
	for err == nil && len(c.open) > 0 {
		slices.SortStableFunc(c.open, func(a, b interval) int {
			return cmp.Compare(math.Abs(b.change), math.Abs(a.change))
		})
		largest := c.open[0]
		r.Bound = math.Abs(largest.change)
		isExplained := c.totalChange() <= r.tolerance
		isWanted := !isExplained && r.Bound >= r.least
		if !r.mayGoOn() {
			return false, nil
		}
		if !isWanted && (len(r.Findings) != 1 || *spareCuts == 0) {
			return !isExplained, nil
		}
		c.open = c.open[1:]
		if largest.to-largest.from == 1 {
			r.propose(c.units[largest.from], largest.change)
			continue
		}
		if !isWanted {
			*spareCuts--
		}
		err = r.cut(ctx, c, largest)
	}
	if err == nil {
		r.Bound = 0
	}
	return false, err
}

// cut opens those halves of an interval in which the number changes.
func (r *ranker) cut(ctx context.Context, c *chain, whole interval) (err error) {
	middle := (whole.from + whole.to) / 2
	for _, half := range []interval{{from: whole.from, to: middle}, {from: middle, to: whole.to}} {
		half.change, err = r.Probed.exactChange(ctx, c.hybrid(half.from), c.hybrid(half.to))
		if err != nil {
			return err
		}
		if half.change != 0 {
			c.open = append(c.open, half)
		}
	}
	return nil
}

func (c *chain) totalChange() (total float64) {
	for _, open := range c.open {
		total += math.Abs(open.change)
	}
	return total
}

// Package metric ranks suspects by their share of the gap in a number, such as a time or a numerical
// result, between the hybrid with none of them bad and that with all. It knows suspects only by number.
//
// A ranking has two steps, on separate runs, so that luck in the first cannot bias the second:
//
//	chain.go    finds candidates if the metric is exact
//	screen.go   finds them if it is noisy
//	assess.go   measures each candidate alone, and then all together
//	ties.go     joins suspects that give no number when they are parted
//
// The order of the runs depends only on their results, so a journal can replay it.
package metric

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

var (
	// ErrFails means that a hybrid gives no number. An [Oracle] returns it.
	ErrFails = errors.New("a hybrid gives no number")
	// ErrSpent means that the meter has no runs left.
	ErrSpent = errors.New("the runs are used up")
	// ErrNoisy means that a metric which had seemed exact is not. The meter now knows, so start again.
	ErrNoisy = errors.New("the same hybrid has given two numbers")
)

// An Oracle runs, once, the hybrid in which those suspects are bad. They are in ascending order.
type Oracle func(ctx context.Context, bad []int) (float64, error)

// A Meter counts the runs of a search, and knows their noise.
type Meter struct {
	// IsNoisy is set if one hybrid may give different numbers. It is set as soon as one does.
	IsNoisy bool
	// left is how many more runs may be made.
	left int
	// step is the smallest change, other than 0, that has been seen between two runs of a hybrid.
	step   float64
	random *rand.Rand
}

// NewMeter returns one that makes at most so many runs.
func NewMeter(runs int, isNoisy bool) *Meter {
	return &Meter{IsNoisy: isNoisy, left: runs, random: rand.New(rand.NewPCG(1, 1))}
}

// Hybrids are those that can be made of some suspects, in one way.
type Hybrids struct {
	*Meter
	suspects int
	oracle   Oracle
	// latest holds each hybrid's last number.
	latest map[string]float64
}

// Hybrids returns those of so many suspects. The two builds themselves count as the hybrids of one.
func (m *Meter) Hybrids(suspects int, oracle Oracle) *Hybrids {
	return &Hybrids{Meter: m, suspects: suspects, oracle: oracle, latest: map[string]float64{}}
}

// A failure is an [ErrFails] that says which hybrid it was.
type failure struct {
	hybrids *Hybrids
	bad     []int
}

func (failure) Error() string { return ErrFails.Error() }

func (failure) Unwrap() error { return ErrFails }

func sorted(set []int) []int { return slices.Sorted(slices.Values(set)) }

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func (h *Hybrids) try(ctx context.Context, bad []int) (float64, error) {
	if h.left == 0 {
		return 0, ErrSpent
	}
	h.left--
	return h.oracle(ctx, sorted(bad))
}

// run gives a hybrid a second chance, so that a test which fails now and then does no harm.
func (h *Hybrids) run(ctx context.Context, bad []int) (float64, error) {
	value, err := h.try(ctx, bad)
	if errors.Is(err, ErrFails) {
		value, err = h.try(ctx, bad)
	}
	if errors.Is(err, ErrFails) {
		return 0, failure{h, bad}
	}
	if err != nil {
		return 0, err
	}
	key := fmt.Sprint(sorted(bad))
	if before, ok := h.latest[key]; ok && before != value {
		h.IsNoisy = true
		if change := math.Abs(value - before); h.step == 0 || change < h.step {
			h.step = change
		}
	}
	h.latest[key] = value
	return value, nil
}

// exactChange runs only those of two hybrids that have not run yet.
func (h *Hybrids) exactChange(ctx context.Context, from, to []int) (change float64, err error) {
	for _, bad := range [][]int{from, to} {
		value, ok := h.latest[fmt.Sprint(sorted(bad))]
		if !ok {
			value, err = h.run(ctx, bad)
		}
		if err != nil {
			return 0, err
		}
		change = value - change
	}
	return change, nil
}

// runPair runs two hybrids one after the other, in random order, so that a drift in the machine's speed
// favours neither.
func (h *Hybrids) runPair(ctx context.Context, from, to []int) (change float64, err error) {
	sets := [2][]int{from, to}
	var values [2]float64
	for _, i := range h.random.Perm(2) {
		values[i], err = h.run(ctx, sets[i])
		if err != nil {
			return 0, err
		}
	}
	return values[1] - values[0], nil
}

// fewestPairs lets [trimmedMean] leave out two samples at each end.
const fewestPairs = 10

// compare estimates the change from one hybrid to another. If the metric is noisy, it runs pairs until
// the estimate is good enough, or until it has used one of so many parts of the runs that are left.
func (h *Hybrids) compare(
	ctx context.Context, from, to []int, parts int, isEnough func(Estimate) bool,
) (Estimate, error) {
	if !h.IsNoisy {
		change, err := h.exactChange(ctx, from, to)
		return Estimate{Value: change}, err
	}
	mostPairs := h.left / parts / 2
	var changes []float64
	for {
		change, err := h.runPair(ctx, from, to)
		if err != nil {
			return Estimate{}, err
		}
		changes = append(changes, change)
		if len(changes) < fewestPairs {
			continue
		}
		if e := trimmedMean(changes, h.step); isEnough(e) || len(changes) >= mostPairs {
			return e, nil
		}
	}
}

// precision is the error, as a share of the gap, at which an estimate is good enough.
const precision = 0.15

// Gap finds out whether the metric is noisy, and estimates the change from no suspect bad to all bad.
func (h *Hybrids) Gap(ctx context.Context) (Estimate, error) {
	const repeats = 3
	all := upTo(h.suspects)
	for i := 0; i < repeats && !h.IsNoisy; i++ {
		if _, err := h.runPair(ctx, nil, all); err != nil {
			return Estimate{}, err
		}
	}
	const parts = 5
	return h.compare(ctx, nil, all, parts, func(e Estimate) bool { return e.Error <= precision*e.size() })
}

// GapBeside estimates the same change just well enough to compare it with another.
func (h *Hybrids) GapBeside(ctx context.Context, other Estimate) (Estimate, error) {
	const parts = 6
	isEnough := func(e Estimate) bool { return e.Error <= precision*max(e.size(), other.size()) }
	return h.compare(ctx, nil, upTo(h.suspects), parts, isEnough)
}

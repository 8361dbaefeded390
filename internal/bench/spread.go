package bench

import (
	"iter"
	"math"
	"slices"
)

// Spread sums up a value that was measured once a round.
type Spread struct {
	Median float64 `json:"median"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
}

func summarize(values []float64) Spread {
	sorted := slices.Sorted(slices.Values(values))
	n := len(sorted)
	median := (sorted[(n-1)/2] + sorted[n/2]) / 2
	return Spread{Median: median, Min: sorted[0], Max: sorted[n-1]}
}

// divide returns the ratio a/b of each round, so that a slow spell of the machine cancels out.
// It returns nothing if either lacks values.
func divide(a, b []float64) []float64 {
	if len(a) != len(b) || slices.Contains(a, 0) || slices.Contains(b, 0) {
		return nil
	}
	var ratios []float64
	for i := range a {
		ratios = append(ratios, a[i]/b[i])
	}
	return ratios
}

// geometricMeans returns each round's mean over the programs, given each program's ratios by round.
func geometricMeans(programs [][]float64) []float64 {
	means := slices.Repeat([]float64{1}, len(programs[0]))
	for _, rounds := range programs {
		for i, ratio := range rounds {
			means[i] *= math.Pow(ratio, 1/float64(len(programs)))
		}
	}
	return means
}

// turns yields the candidates once a round, in reverse in every other round, so that a drift in
// the machine's speed favours none.
func turns[T any](rounds int, candidates []T) iter.Seq[T] {
	return func(yield func(T) bool) {
		order := slices.Clone(candidates)
		for range rounds {
			for _, candidate := range order {
				if !yield(candidate) {
					return
				}
			}
			slices.Reverse(order)
		}
	}
}

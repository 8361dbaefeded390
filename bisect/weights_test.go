package bisect_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAHeavySuspectIsFoundSooner(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		weight := rapid.Custom(func(r *rapid.T) float64 { return math.Exp2(rapid.Float64Range(0, 12).Draw(r, "log")) })
		weights := rapid.SliceOfN(weight, 1, 200).Draw(r, "weights")
		culprit := rapid.IntRange(0, len(weights)-1).Draw(r, "culprit")
		s := simulate(len(weights), 1, program{faults: [][]int{{culprit}}}.verdict)
		s.Weights = weights
		found, err := s.First(t.Context())
		if err != nil || !slices.Equal(found.Members, []int{culprit}) {
			r.Fatalf("got %v, %v", found, err)
		}
		total := 0.0
		for _, w := range weights {
			total += w
		}
		// One run tries the culprit alone, and a halving that must fall between suspects wastes under two.
		if limit := math.Log2(total/weights[culprit]) + 3; float64(s.runs) > limit {
			r.Fatalf("%d runs, over %.1f", s.runs, limit)
		}
	})
}

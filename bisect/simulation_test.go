package bisect_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"pgregory.net/rapid"

	"example.com/sz/bisect"
)

// judge stands in for the test: it gives the verdict on the hybrid with these suspects bad.
type judge func(bad []int) bisect.Verdict

// program fails if all the members of any of its faults are bad.
type program struct {
	suspects int
	faults   [][]int
}

func drawProgram(t *rapid.T, maxSuspects, maxFaults, maxMembers int) program {
	n := rapid.IntRange(1, maxSuspects).Draw(t, "suspects")
	fault := rapid.SliceOfNDistinct(rapid.IntRange(0, n-1), 1, min(n, maxMembers), rapid.ID)
	faults := rapid.SliceOfN(fault, 1, maxFaults).Draw(t, "faults")
	return program{suspects: n, faults: faults}
}

func drawWidth(t *rapid.T) int {
	return rapid.SampledFrom([]int{1, 1, 2, 3, 8, 63}).Draw(t, "width")
}

func drawRandom(t *rapid.T) *rand.Rand {
	return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
}

func isSubset(small, large []int) bool {
	for _, n := range small {
		if !slices.Contains(large, n) {
			return false
		}
	}
	return true
}

func (p program) verdict(bad []int) bisect.Verdict {
	for _, fault := range p.faults {
		if isSubset(fault, bad) {
			return bisect.Fail
		}
	}
	return bisect.Pass
}

// flaky returns a test that shows the failure in only a share of its runs.
func (p program) flaky(share float64, random *rand.Rand) judge {
	return func(bad []int) bisect.Verdict {
		if random.Float64() >= share {
			return bisect.Pass
		}
		return p.verdict(bad)
	}
}

// minimalFaults returns the faults that contain no other, in the form that names gives.
func (p program) minimalFaults() []string {
	var sets []string
	for _, fault := range p.faults {
		isProperSubset := func(other []int) bool { return len(other) < len(fault) && isSubset(other, fault) }
		if slices.ContainsFunc(p.faults, isProperSubset) {
			continue
		}
		members := slices.Sorted(slices.Values(fault))
		sets = append(sets, fmt.Sprint(members))
	}
	slices.Sort(sets)
	return slices.Compact(sets)
}

// hasExactly reports whether the sets are the program's minimal faults.
func (p program) hasExactly(sets []bisect.Set) bool {
	return slices.Equal(names(sets), p.minimalFaults())
}

// names returns the sets as sorted text, for comparison.
func names(sets []bisect.Set) []string {
	var all []string
	for _, set := range sets {
		all = append(all, fmt.Sprint(set.Members))
	}
	slices.Sort(all)
	return all
}

// maxRuns stops a search that would never end.
const maxRuns = 100_000

// simulation is a search that counts its cost.
type simulation struct {
	bisect.Search
	runs, rounds int
}

func simulate(suspects, width int, verdict judge) *simulation {
	s := &simulation{Search: bisect.Search{Suspects: suspects, Width: width}}
	s.Oracle = func(_ context.Context, round [][]int) ([]bisect.Verdict, error) {
		s.rounds++
		s.runs += len(round)
		var verdicts []bisect.Verdict
		for _, bad := range round {
			if len(round) > width || !slices.IsSorted(bad) || s.runs > maxRuns {
				return nil, fmt.Errorf("run %d is %v, in a round of %d", s.runs, bad, len(round))
			}
			verdicts = append(verdicts, verdict(bad))
		}
		return verdicts, nil
	}
	return s
}

// ceilLog returns the logarithm of n, rounded up.
func ceilLog(n, base int) (log int) {
	for reach := 1; reach < n; reach *= base {
		log++
	}
	return log
}

package bisect_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/sz/bisect"
)

func drawUnlikely(t *rapid.T, suspects int) []int {
	unlikely := rapid.SliceOfNDistinct(rapid.IntRange(0, suspects-1), 0, suspects, rapid.ID).Draw(t, "unlikely")
	slices.Sort(unlikely)
	return unlikely
}

func TestUnlikelySuspectsAreNeverLost(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		p := drawProgram(rt, 40, 3, 3)
		s := simulate(p.suspects, drawWidth(rt), p.verdict)
		s.Unlikely = drawUnlikely(rt, p.suspects)
		found, err := s.All(t.Context())
		if err != nil || !p.hasExactly(found.Sets) {
			rt.Fatalf("found %v, %v; want %v", names(found.Sets), err, p.minimalFaults())
		}
	})
}

func TestUnlikelySuspectsAreFoundAmongSkips(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		roles := rapid.SliceOfNDistinct(rapid.IntRange(0, 29), 2, 2, rapid.ID).Draw(rt, "fault and skip")
		s := simulate(30, drawWidth(rt), func(bad []int) bisect.Verdict {
			if slices.Contains(bad, roles[1]) && len(bad) < 30 {
				return bisect.Skip
			}
			return program{faults: [][]int{roles[:1]}}.verdict(bad)
		})
		s.Unlikely = drawUnlikely(rt, 30)
		set, err := s.First(t.Context())
		if err != nil || !slices.Equal(set.Members, roles[:1]) {
			rt.Fatalf("found %v, %v; want %v", set.Members, err, roles[:1])
		}
	})
}

func TestAFlakySearchFindsAnUnlikelySuspect(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		fault := rapid.IntRange(0, 39).Draw(rt, "fault")
		s := simulate(40, 1, program{faults: [][]int{{fault}}}.flaky(0.5, drawRandom(rt)))
		s.Flaky = true
		s.Provisional = rapid.Bool().Draw(rt, "provisional")
		s.Unlikely = drawUnlikely(rt, 40)
		set, err := s.First(t.Context())
		if err != nil || !slices.Contains(set.Members, fault) {
			rt.Fatalf("found %v, %v; want %d", set.Members, err, fault)
		}
	})
}

func TestUnlikelySuspectsCostAsMuchAsOne(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		const suspects = 1000
		likely := rapid.SliceOfNDistinct(rapid.IntRange(0, suspects-1), 1, 40, rapid.ID).Draw(rt, "likely")
		s := simulate(suspects, 1, program{faults: [][]int{likely[:1]}}.verdict)
		for i := range suspects {
			if !slices.Contains(likely, i) {
				s.Unlikely = append(s.Unlikely, i)
			}
		}
		set, err := s.First(t.Context())
		if limit := ceilLog(len(likely)+1, 2) + 1; err != nil || set.Members[0] != likely[0] || s.runs > limit {
			rt.Fatalf("found %v in %d runs, %v; want %d in %d", set.Members, s.runs, err, likely[0], limit)
		}
	})
}

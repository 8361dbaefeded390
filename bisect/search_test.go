package bisect_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/sz/bisect"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can choose another seed.
	_, _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300"), flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// program fails if all the members of any of its faults are bad.
type program struct {
	suspects int
	faults   [][]int
}

func drawProgram(t *rapid.T, maxSuspects, maxFaults, maxMembers int) program {
	n := rapid.IntRange(1, maxSuspects).Draw(t, "suspects")
	fault := rapid.SliceOfNDistinct(rapid.IntRange(0, n-1), 1, min(n, maxMembers), rapid.ID)
	return program{n, rapid.SliceOfN(fault, 1, maxFaults).Draw(t, "faults")}
}

func drawWidth(t *rapid.T) int { return rapid.SampledFrom([]int{1, 1, 2, 3, 8, 63}).Draw(t, "width") }

func drawRandom(t *rapid.T) *rand.Rand {
	return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
}

func subset(small, large []int) bool {
	return !slices.ContainsFunc(small, func(n int) bool { return !slices.Contains(large, n) })
}

func (p program) verdict(bad []int) bisect.Verdict {
	if slices.ContainsFunc(p.faults, func(fault []int) bool { return subset(fault, bad) }) {
		return bisect.Fail
	}
	return bisect.Pass
}

// showing makes the failure show in only a share of the runs.
func (p program) showing(share float64, random *rand.Rand) func([]int) bisect.Verdict {
	return func(bad []int) bisect.Verdict {
		if random.Float64() >= share {
			return bisect.Pass
		}
		return p.verdict(bad)
	}
}

func (p program) minimalFaults() []string {
	var sets []string
	for _, fault := range p.faults {
		if !slices.ContainsFunc(p.faults, func(other []int) bool { return len(other) < len(fault) && subset(other, fault) }) {
			sets = append(sets, fmt.Sprint(slices.Sorted(slices.Values(fault))))
		}
	}
	slices.Sort(sets)
	return slices.Compact(sets)
}

func names(sets []bisect.Set) []string {
	var all []string
	for _, set := range sets {
		all = append(all, fmt.Sprint(set.Members))
	}
	slices.Sort(all)
	return all
}

// simulation is a search that counts its cost.
type simulation struct {
	bisect.Search
	runs, rounds int
}

func simulate(suspects, width int, verdict func([]int) bisect.Verdict) *simulation {
	s := &simulation{Search: bisect.Search{Suspects: suspects, Width: width}}
	s.Oracle = func(_ context.Context, round [][]int) (verdicts []bisect.Verdict, _ error) {
		s.rounds, s.runs = s.rounds+1, s.runs+len(round)
		for _, bad := range round {
			if len(round) > width || !slices.IsSorted(bad) || s.runs > 1e5 {
				return nil, fmt.Errorf("run %d is %v, in a round of %d", s.runs, bad, len(round))
			}
			verdicts = append(verdicts, verdict(bad))
		}
		return verdicts, nil
	}
	return s
}

// logarithm rounds up.
func logarithm(n, base int) (log int) {
	for reach := 1; reach < n; reach *= base {
		log++
	}
	return log
}

func checkMinimal(t *rapid.T, culprit []int, verdict func([]int) bisect.Verdict) {
	if verdict(culprit) != bisect.Fail {
		t.Fatalf("%v does not fail", culprit)
	}
	for i := range culprit {
		if verdict(slices.Delete(slices.Clone(culprit), i, i+1)) != bisect.Pass {
			t.Fatalf("%v does not need %d", culprit, culprit[i])
		}
	}
}

// roundsFor bounds the cost of one set. Several members are also each left out, four times.
func roundsFor(members, suspects, width int) int {
	rounds := members * (logarithm(suspects, width+1) + 1)
	if members > 1 {
		rounds += 4*members + 3
	}
	return rounds
}

func TestFirstIsMinimalEarliestAndCheap(t *testing.T) {
	for name, members := range map[string]int{"singles": 1, "sets": 4} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			p := drawProgram(t, 3000, 3, members)
			s := simulate(p.suspects, drawWidth(t), p.verdict)
			set, err := s.First(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			checkMinimal(t, set.Members, p.verdict)
			for _, fault := range p.faults {
				if slices.Max(fault) < slices.Max(set.Members) {
					t.Fatalf("found %v, but %v ends earlier", set, fault)
				}
			}
			if limit := roundsFor(len(set.Members), p.suspects, s.Width); s.rounds > limit {
				t.Fatalf("%d rounds for %v, want at most %d", s.rounds, set, limit)
			}
		}))
	}
}

func TestWideRoundsNarrowALargeProgramInThree(t *testing.T) {
	p := program{100_000, [][]int{{77_777}}}
	s := simulate(p.suspects, 63, p.verdict)
	if set, err := s.First(t.Context()); err != nil || !slices.Equal(set.Members, p.faults[0]) || s.rounds != 3+1 {
		t.Errorf("got %v, %v in %d rounds; want three, and one for the culprit alone", set, err, s.rounds)
	}
}

func TestAllFindsEveryMinimalSet(t *testing.T) {
	for name, c := range map[string]struct{ suspects, members int }{"singles": {1000, 1}, "apart": {1000, 3}, "overlapping": {8, 3}} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			p := drawProgram(t, c.suspects, 5, c.members)
			s := simulate(p.suspects, drawWidth(t), p.verdict)
			found, err := s.All(t.Context())
			if err != nil || !found.Complete || found.Rest != bisect.Pass || !slices.Equal(names(found.Sets), p.minimalFaults()) {
				t.Fatalf("got %+v, %v; want %v", found, err, p.minimalFaults())
			}
			limit, covers := 0, 1
			for _, set := range found.Sets {
				covers *= len(set.Members)
				limit += roundsFor(len(set.Members), p.suspects, s.Width) + 1
			}
			if covers > 1 {
				limit += 2 * covers
			}
			if s.rounds > limit {
				t.Fatalf("%d rounds, want at most %d", s.rounds, limit)
			}
		}))
	}
}

func TestAllAdmitsTooManyCovers(t *testing.T) {
	p := program{suspects: 40}
	for i := range 12 {
		p.faults = append(p.faults, []int{i, i + 20})
	}
	found, err := simulate(p.suspects, 1, p.verdict).All(t.Context())
	if err != nil || found.Complete || found.Rest != bisect.Pass || !slices.Equal(names(found.Sets), p.minimalFaults()) {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestFaultsThatHideEachOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 7).Draw(t, "suspects")
		fails := rapid.SliceOfN(rapid.Bool(), 1<<n, 1<<n).Draw(t, "fails")
		fails[0], fails[1<<n-1] = false, true
		verdict := func(bad []int) bisect.Verdict {
			set := 0
			for _, i := range bad {
				set |= 1 << i
			}
			return map[bool]bisect.Verdict{false: bisect.Pass, true: bisect.Fail}[fails[set]]
		}
		found, err := simulate(n, drawWidth(t), verdict).All(t.Context())
		if err != nil || len(found.Sets) == 0 {
			t.Fatal(found, err)
		}
		for _, set := range found.Sets {
			checkMinimal(t, set.Members, verdict)
		}
	})
}

func TestSkipsNeverGiveAWrongCulprit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, random, share := drawProgram(t, 300, 2, 3), drawRandom(t), rapid.Float64Range(0, 1).Draw(t, "share")
		s := simulate(p.suspects, drawWidth(t), func(bad []int) bisect.Verdict {
			if random.Float64() < share {
				return bisect.Skip
			}
			return p.verdict(bad)
		})
		s.Flaky = rapid.Bool().Draw(t, "flaky")
		found, err := s.All(t.Context())
		if err != nil && !errors.Is(err, bisect.ErrInconclusive) {
			t.Fatal(err)
		}
		for _, set := range found.Sets {
			checkMinimal(t, set.Members, p.verdict)
		}
		if found.Complete && !slices.Equal(names(found.Sets), p.minimalFaults()) {
			t.Fatalf("%v is not complete", found)
		}
	})
}

func TestSkipsAreRoutedAround(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t, 1000, 1, 1)
		obstacles := rapid.SliceOfN(rapid.IntRange(0, 999), 1, 3).Draw(t, "obstacles")
		obstacles = slices.DeleteFunc(obstacles, func(n int) bool { return n == p.faults[0][0] })
		blocked := func(bad []int) bool {
			return slices.ContainsFunc(obstacles, func(n int) bool { return slices.Contains(bad, n) })
		}
		for name, skips := range map[string]func([]int) bool{
			"some sizes":                  func(bad []int) bool { return len(bad) > 1 && slices.Contains(obstacles, len(bad)) },
			"some suspects":               blocked,
			"some suspects, if it passes": func(bad []int) bool { return blocked(bad) && p.verdict(bad) == bisect.Pass },
		} {
			s := simulate(p.suspects, drawWidth(t), func(bad []int) bisect.Verdict {
				if skips(bad) {
					return bisect.Skip
				}
				return p.verdict(bad)
			})
			set, err := s.First(t.Context())
			limit := (2*len(obstacles) + 1) * (logarithm(p.suspects, 2) + 4)
			if err != nil || !slices.Equal(set.Members, p.faults[0]) || s.rounds > limit {
				t.Fatalf("skipping %s: got %v, %v in %d rounds, want at most %d", name, set, err, s.rounds, limit)
			}
		}
	})
}

func TestFlakyFindsEverySet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t, 200, 2, 2)
		s := simulate(p.suspects, drawWidth(t), p.showing(rapid.Float64Range(0.3, 1).Draw(t, "share"), drawRandom(t)))
		s.Flaky = true
		found, err := s.All(t.Context())
		if err != nil || !slices.Equal(names(found.Sets), p.minimalFaults()) {
			t.Fatalf("got %+v, %v", found, err)
		}
		for _, set := range found.Sets {
			if set.Confidence < 0.999 || set.Confidence >= 1 {
				t.Fatalf("the confidence is %v", set.Confidence)
			}
		}
	})
}

// outcomes makes 1,000 searches of 1,000 suspects, and counts the right and the wrong answers.
func outcomes(t *testing.T, flaky bool, verdict func(program, *rand.Rand) func([]int) bisect.Verdict) (right, wrong, meanRuns int) {
	const searches = 1000
	random, runs := rand.New(rand.NewPCG(1, 2)), 0
	for range searches {
		p := program{1000, [][]int{{random.IntN(1000)}}}
		s := simulate(p.suspects, 1, verdict(p, random))
		s.Flaky = flaky
		switch set, err := s.First(t.Context()); {
		case err == nil && slices.Equal(set.Members, p.faults[0]):
			right++
		case !errors.Is(err, bisect.ErrInconclusive):
			wrong++
		}
		runs += s.runs
	}
	t.Logf("of %d searches, %d right and %d wrong, in %d runs on average", searches, right, wrong, runs/searches)
	return right, wrong, runs / searches
}

func halfTheRuns(p program, random *rand.Rand) func([]int) bisect.Verdict {
	return p.showing(0.5, random)
}

func TestFlakyNamesAFaultThatShowsInHalfOfItsRuns(t *testing.T) {
	if right, wrong, runs := outcomes(t, true, halfTheRuns); right < 995 || wrong > 0 || runs > 90 {
		t.Fail()
	}
}

func TestAFlakyFaultSeldomMisleadsASearchThatExpectsNone(t *testing.T) {
	if _, wrong, _ := outcomes(t, false, halfTheRuns); wrong > 5 {
		t.Fail()
	}
}

func TestATestThatFailsAtRandomBlamesNobody(t *testing.T) {
	right, wrong, _ := outcomes(t, true, func(_ program, random *rand.Rand) func([]int) bisect.Verdict {
		return func([]int) bisect.Verdict { return bisect.Verdict(random.IntN(2)) }
	})
	if right+wrong > 5 {
		t.Fail()
	}
}

func TestOracleErrorEndsTheSearch(t *testing.T) {
	broken := errors.New("broken")
	oracle := func(context.Context, [][]int) ([]bisect.Verdict, error) { return nil, broken }
	if _, err := (bisect.Search{Suspects: 9, Oracle: oracle}).First(t.Context()); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

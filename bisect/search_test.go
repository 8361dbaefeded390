package bisect_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/sz/bisect"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can choose another seed.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "300")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func checkMinimal(t *rapid.T, culprit []int, verdict judge) {
	if verdict(culprit) != bisect.Fail {
		t.Fatalf("%v does not fail", culprit)
	}
	for i := range culprit {
		others := slices.Delete(slices.Clone(culprit), i, i+1)
		if verdict(others) != bisect.Pass {
			t.Fatalf("%v does not need %d", culprit, culprit[i])
		}
	}
}

// maxRounds bounds the cost of finding one set. If it has several members, each is also left out
// four times, and the whole set is rechecked three times.
func maxRounds(members, suspects, width int) int {
	rounds := members * (ceilLog(suspects, width+1) + 1)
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
			if limit := maxRounds(len(set.Members), p.suspects, s.Width); s.rounds > limit {
				t.Fatalf("%d rounds for %v, want at most %d", s.rounds, set, limit)
			}
		}))
	}
}

func TestWideRoundsNarrowALargeProgramInThree(t *testing.T) {
	p := program{suspects: 100_000, faults: [][]int{{77_777}}}
	s := simulate(p.suspects, 63, p.verdict)
	set, err := s.First(t.Context())
	if err != nil || !slices.Equal(set.Members, p.faults[0]) || s.rounds != 3+1 {
		t.Errorf("got %v, %v in %d rounds; want three, and one for the culprit alone", set, err, s.rounds)
	}
}

func TestAllFindsEveryMinimalSet(t *testing.T) {
	cases := map[string]struct{ suspects, members int }{
		"singles":     {suspects: 1000, members: 1},
		"apart":       {suspects: 1000, members: 3},
		"overlapping": {suspects: 8, members: 3},
	}
	for name, c := range cases {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			p := drawProgram(t, c.suspects, 5, c.members)
			s := simulate(p.suspects, drawWidth(t), p.verdict)
			found, err := s.All(t.Context())
			if err != nil || !found.Complete || found.Rest != bisect.Pass || !p.hasExactly(found.Sets) {
				t.Fatalf("got %+v, %v; want %v", found, err, p.minimalFaults())
			}
			limit := 0
			hittingSets := 1
			for _, set := range found.Sets {
				hittingSets *= len(set.Members)
				limit += maxRounds(len(set.Members), p.suspects, s.Width) + 1
			}
			if hittingSets > 1 {
				limit += 2 * hittingSets
			}
			if s.rounds > limit {
				t.Fatalf("%d rounds, want at most %d", s.rounds, limit)
			}
		}))
	}
}

func TestAllAdmitsTooManyHittingSets(t *testing.T) {
	p := program{suspects: 40}
	for i := range 12 {
		p.faults = append(p.faults, []int{i, i + 20})
	}
	found, err := simulate(p.suspects, 1, p.verdict).All(t.Context())
	if err != nil || found.Complete || found.Rest != bisect.Pass || !p.hasExactly(found.Sets) {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestFaultsThatHideEachOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 7).Draw(t, "suspects")
		// Any verdict for each hybrid, indexed by the bit mask of its bad suspects.
		fails := rapid.SliceOfN(rapid.Bool(), 1<<n, 1<<n).Draw(t, "fails")
		fails[0] = false
		fails[len(fails)-1] = true
		verdict := func(bad []int) bisect.Verdict {
			mask := 0
			for _, i := range bad {
				mask |= 1 << i
			}
			if fails[mask] {
				return bisect.Fail
			}
			return bisect.Pass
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
		p := drawProgram(t, 300, 2, 3)
		random := drawRandom(t)
		share := rapid.Float64Range(0, 1).Draw(t, "share")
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
		if found.Complete && !p.hasExactly(found.Sets) {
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
		hasBlockedSize := func(bad []int) bool {
			return len(bad) > 1 && slices.Contains(obstacles, len(bad))
		}
		blockedAndSound := func(bad []int) bool {
			return blocked(bad) && p.verdict(bad) == bisect.Pass
		}
		cases := map[string]func([]int) bool{
			"some sizes":                  hasBlockedSize,
			"some suspects":               blocked,
			"some suspects, if it passes": blockedAndSound,
		}
		for name, skips := range cases {
			s := simulate(p.suspects, drawWidth(t), func(bad []int) bisect.Verdict {
				if skips(bad) {
					return bisect.Skip
				}
				return p.verdict(bad)
			})
			set, err := s.First(t.Context())
			limit := (2*len(obstacles) + 1) * (ceilLog(p.suspects, 2) + 4)
			if err != nil || !slices.Equal(set.Members, p.faults[0]) || s.rounds > limit {
				t.Fatalf("skipping %s: got %v, %v in %d rounds, want at most %d", name, set, err, s.rounds, limit)
			}
		}
	})
}

func TestOracleErrorEndsTheSearch(t *testing.T) {
	broken := errors.New("broken")
	oracle := func(context.Context, [][]int) ([]bisect.Verdict, error) { return nil, broken }
	s := bisect.Search{Suspects: 9, Oracle: oracle}
	if _, err := s.First(t.Context()); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

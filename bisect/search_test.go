package bisect_test

import (
	"context"
	"errors"
	"flag"
	"math/bits"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/sz/bisect"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can choose another seed.
	_, _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500"), flag.Set("rapid.nofailfile", "true")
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

func (p program) verdict(bad []int) bisect.Verdict {
	for _, fault := range p.faults {
		if !slices.ContainsFunc(fault, func(member int) bool { return !slices.Contains(bad, member) }) {
			return bisect.Fail
		}
	}
	return bisect.Pass
}

func search(t *rapid.T, suspects int, verdict func([]int) bisect.Verdict) (culprit []int, probes int, err error) {
	var asked [][]int
	culprit, err = bisect.Search{Suspects: suspects, Oracle: func(_ context.Context, bad []int) (bisect.Verdict, error) {
		repeated := slices.ContainsFunc(asked, func(old []int) bool { return slices.Equal(old, bad) })
		if repeated || len(bad) == 0 || len(bad) == suspects || !slices.IsSorted(bad) {
			t.Fatalf("needless or unordered probe %v", bad)
		}
		asked = append(asked, slices.Clone(bad))
		return verdict(bad), nil
	}}.First(t.Context())
	return culprit, len(asked), err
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

func TestFirstIsMinimalEarliestAndCheap(t *testing.T) {
	for name, members := range map[string]int{"singles": 1, "sets": 4} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			p := drawProgram(t, 3000, 3, members)
			culprit, probes, err := search(t, p.suspects, p.verdict)
			if err != nil {
				t.Fatal(err)
			}
			checkMinimal(t, culprit, p.verdict)
			for _, fault := range p.faults {
				if slices.Max(fault) < slices.Max(culprit) {
					t.Fatalf("found %v, but %v ends earlier", culprit, fault)
				}
			}
			log2 := bits.Len(uint(p.suspects - 1))
			if limit := len(culprit)*(log2+2) - 1; probes > limit {
				t.Fatalf("%d probes for %v, want at most %d", probes, culprit, limit)
			}
		}))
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
		culprit, _, err := search(t, n, verdict)
		if err != nil {
			t.Fatal(err)
		}
		checkMinimal(t, culprit, verdict)
	})
}

func TestSkipsNeverGiveAWrongCulprit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t, 300, 2, 3)
		culprit, _, err := search(t, p.suspects, func(bad []int) bisect.Verdict {
			if rapid.IntRange(0, 3).Draw(t, "skip") == 3 {
				return bisect.Skip
			}
			return p.verdict(bad)
		})
		if !errors.Is(err, bisect.ErrInconclusive) {
			checkMinimal(t, culprit, p.verdict)
		}
	})
}

func TestSkipsOfSomeSizesAreRoutedAround(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t, 1000, 1, 1)
		size := rapid.IntRange(2, 1000).Draw(t, "size")
		culprit, _, err := search(t, p.suspects, func(bad []int) bisect.Verdict {
			if len(bad) == size {
				return bisect.Skip
			}
			return p.verdict(bad)
		})
		if err != nil || !slices.Equal(culprit, p.faults[0]) {
			t.Fatalf("got %v, %v", culprit, err)
		}
	})
}

func TestOracleErrorEndsTheSearch(t *testing.T) {
	broken := errors.New("broken")
	oracle := func(context.Context, []int) (bisect.Verdict, error) { return bisect.Fail, broken }
	if _, err := (bisect.Search{Suspects: 9, Oracle: oracle}).First(t.Context()); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

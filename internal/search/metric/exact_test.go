package metric

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A program gives a hybrid's number, or NaN if it crashes.
type program func(isBad func(int) bool) float64

// additive is the program in which each of some suspects adds its effect.
func additive(effects map[int]float64) program {
	suspects := slices.Sorted(maps.Keys(effects)) // so that the sum is always rounded in the same way
	return func(isBad func(int) bool) (sum float64) {
		for _, suspect := range suspects {
			if isBad(suspect) {
				sum += effects[suspect]
			}
		}
		return sum
	}
}

func evenly(suspects int, effect float64) map[int]float64 {
	effects := map[int]float64{}
	for suspect := range suspects {
		effects[suspect] = effect
	}
	return effects
}

// A simulation is a search of a program.
type simulation struct {
	suspects int
	program  program
	isNoisy  bool
	all      bool
	budget   int
	seed     uint64
}

type outcome struct {
	Ranking
	gap  Estimate
	runs int
}

func (s simulation) run() (o outcome, err error) {
	if s.budget == 0 {
		s.budget = 1000
	}
	meter := NewMeter(s.budget, s.isNoisy)
	meter.random = rand.New(rand.NewPCG(s.seed, 2))
	hybrids := meter.Hybrids(s.suspects, func(_ context.Context, bad []int) (float64, error) {
		o.runs++
		value := s.program(func(suspect int) bool {
			_, isBad := slices.BinarySearch(bad, suspect)
			return isBad
		})
		if math.IsNaN(value) {
			return 0, ErrFails
		}
		return value, nil
	})
	o.gap, err = hybrids.Gap(context.Background())
	if err == nil && o.gap.IsClear() {
		o.Ranking, err = Search{Probed: hybrids, Linked: hybrids, Gap: o.gap, All: s.all}.Rank(context.Background())
	}
	return o, err
}

func (o outcome) names(want ...[]int) bool {
	return slices.EqualFunc(o.Findings, want, func(f Finding, members []int) bool {
		return slices.Equal(f.Members, members)
	})
}

func (s simulation) mustName(t *testing.T, want ...[]int) outcome {
	t.Helper()
	o, err := s.run()
	if err != nil || !o.names(want...) {
		t.Fatalf("got %+v and %v, want %v", o, err, want)
	}
	return o
}

func TestOneEffectCostsLittleMoreThanABisection(t *testing.T) {
	o := simulation{suspects: 1024, program: additive(map[int]float64{700: -3e-15})}.mustName(t, []int{700})
	if share := o.Findings[0].Effect.ShareOf(o.gap); share.Value != 1 || share.Error != 0 || o.runs > 30 {
		t.Errorf("a share of %v in %d runs", share, o.runs)
	}
}

func TestEffectsOfOneSignComeInOrderUntilLittleIsLeft(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		suspects := rapid.SliceOfNDistinct(rapid.IntRange(0, 299), 12, 12, rapid.ID).Draw(t, "suspects")
		ratio := rapid.Float64Range(0.01, 0.9).Draw(t, "ratio")
		effects := map[int]float64{}
		for i, suspect := range suspects {
			effects[suspect] = math.Pow(ratio, float64(i))
		}
		o, err := simulation{suspects: 300, program: additive(effects)}.run()
		named := o.Members()
		if err != nil || len(named) < 2 || !slices.Equal(named, suspects[:len(named)]) {
			t.Fatalf("named %v: %v", named, err)
		}
		if o.Explained.Value < (1-Tolerance)*o.gap.Value || !o.Adds {
			t.Fatalf("%+v", o)
		}
	})
}

func TestAllGoesOnToTheSmallest(t *testing.T) {
	p := additive(map[int]float64{3: 1, 9: 1e-3, 20: 1e-6, 21: 1e-9})
	simulation{suspects: 40, program: p}.mustName(t, []int{3}, []int{9})
	simulation{suspects: 40, program: p, all: true}.mustName(t, []int{3}, []int{9}, []int{20}, []int{21})
}

func TestNeighboursThatCancelAreFound(t *testing.T) {
	p := additive(map[int]float64{10: 4, 11: -4, 90: 1})
	found := 0
	for seed := range uint64(200) {
		if o, _ := (simulation{suspects: 128, program: p, seed: seed}).run(); len(o.Findings) == 3 {
			found++
		}
	}
	if found < 197 {
		t.Errorf("found in %d of 200 searches", found)
	}
}

func TestSuspectsThatMatterOnlyTogetherAreOneFinding(t *testing.T) {
	p := func(isBad func(int) bool) float64 {
		value := additive(map[int]float64{7: 1})(isBad)
		if isBad(2) && isBad(30) && isBad(55) {
			value += 3
		}
		return value
	}
	o := simulation{suspects: 64, program: p}.mustName(t, []int{2, 30, 55}, []int{7})
	if o.Findings[0].Effect.Value != 3 || o.Findings[0].IsTied {
		t.Errorf("%+v", o.Findings[0])
	}
}

func TestTheLargestOfSeveralErrorsHidesNoOther(t *testing.T) {
	p := func(isBad func(int) bool) (worst float64) {
		for suspect, effect := range map[int]float64{1: 10, 20: 9, 40: 5} {
			if isBad(suspect) {
				worst = max(worst, effect)
			}
		}
		return worst
	}
	o := simulation{suspects: 64, program: p}.mustName(t, []int{1}, []int{20}, []int{40})
	if o.Adds || o.Explained.Value != 10 || o.Findings[1].Last.Value != 0 {
		t.Errorf("%+v", o)
	}
}

func TestANormKeepsTheOrderOfItsTerms(t *testing.T) {
	sum := additive(map[int]float64{5: 10, 17: -6, 33: 2})
	for _, power := range []float64{1, 2} {
		p := func(isBad func(int) bool) float64 { return math.Pow(math.Abs(sum(isBad)), power) }
		simulation{suspects: 40, program: p}.mustName(t, []int{5}, []int{17}, []int{33})
	}
}

func TestPartnersAreNotBlamed(t *testing.T) {
	for name, parted := range map[string][2]float64{
		"crash":            {math.NaN(), math.NaN()},
		"crash one way":    {0, math.NaN()},
		"wild":             {1e6, 3e4},
		"wild one way":     {1e6, 0},
		"wild and drowned": {1e300, -1e200},
	} {
		t.Run(name, func(t *testing.T) {
			p := func(isBad func(int) bool) float64 {
				value := additive(map[int]float64{12: 2, 50: 1})(isBad)
				if isBad(20) && !isBad(40) {
					value += parted[0]
				}
				if isBad(40) && !isBad(20) {
					value += parted[1]
				}
				return value
			}
			if o := (simulation{suspects: 64, program: p}).mustName(t, []int{12}, []int{50}); !o.Adds {
				t.Errorf("%+v", o)
			}
		})
	}
}

func TestACulpritThatCrashesAloneIsTiedToItsPartner(t *testing.T) {
	p := func(isBad func(int) bool) float64 {
		if isBad(20) != isBad(40) {
			return math.NaN()
		}
		return additive(map[int]float64{20: 1})(isBad)
	}
	if o := (simulation{suspects: 64, program: p}).mustName(t, []int{20, 40}); !o.Findings[0].IsTied {
		t.Errorf("%+v", o)
	}
}

func TestAThinlySpreadGapHasNoCulprit(t *testing.T) {
	o := simulation{suspects: 1000, program: additive(evenly(1000, 1))}.mustName(t)
	if o.Bound >= leastShare*o.gap.Value || o.IsCutShort || o.runs > 150 {
		t.Errorf("%+v", o)
	}
}

func TestTheBudgetIsKept(t *testing.T) {
	for budget := 1; budget < 120; budget++ {
		o, err := simulation{suspects: 500, program: additive(evenly(15, 1)), budget: budget, all: true}.run()
		if o.runs > budget || err != nil && (budget > 20 || !errors.Is(err, ErrSpent)) {
			t.Fatalf("%d runs of %d: %v", o.runs, budget, err)
		}
		if err == nil && len(o.Findings) < 15 && !o.IsCutShort {
			t.Fatalf("with %d runs it claims to be complete", budget)
		}
	}
}

func TestNoiseThatShowsLateIsNoticed(t *testing.T) {
	runs := 0
	p := func(isBad func(int) bool) float64 {
		runs++
		return additive(map[int]float64{3: 100})(isBad) + float64(runs/8)
	}
	if _, err := (simulation{suspects: 8, program: p}).run(); !errors.Is(err, ErrNoisy) {
		t.Errorf("got %v", err)
	}
}

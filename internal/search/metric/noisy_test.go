package metric

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// onBusyMachine times a program that takes 1 without its effects. Each run has that much random noise, the
// machine's speed wanders by a tenth, and one run in twenty is up to half slower.
func onBusyMachine(p program, noise float64, seed uint64) program {
	random := rand.New(rand.NewPCG(seed, 3))
	load := 0.0
	return func(isBad func(int) bool) float64 {
		load = 0.995*load + 0.01*random.NormFloat64()
		slowdown := math.Exp(load + noise*random.NormFloat64())
		if random.IntN(20) == 0 {
			slowdown *= 1 + random.Float64()/2
		}
		return (1 + p(isBad)) * slowdown
	}
}

// countNoisy counts the searches of a program, among so many, whose outcomes satisfy a condition.
func countNoisy(t *testing.T, searches, suspects int, p program, noise float64, is func(outcome) bool) (count int) {
	t.Helper()
	runs := 0
	for seed := range uint64(searches) {
		s := simulation{suspects: suspects, program: onBusyMachine(p, noise, seed), isNoisy: true, seed: seed}
		o, err := s.run()
		if err != nil {
			t.Fatal(err)
		}
		runs += o.runs
		if is(o) {
			count++
		}
	}
	t.Logf("%d of %d searches, with %d runs on average", count, searches, runs/searches)
	return count
}

func TestStudentMatchesTheTables(t *testing.T) {
	for _, c := range []struct {
		z       float64
		freedom int
		want    float64
	}{{1.96, 5, 2.571}, {1.96, 30, 2.042}, {3.29, 5, 6.869}, {3.29, 20, 3.850}} {
		if got := student(c.z, c.freedom); math.Abs(got/c.want-1) > 0.02 {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestASlowFunctionIsNamedAlone(t *testing.T) {
	for _, slowdown := range []float64{0.05, 0.3, -0.1} {
		p := additive(map[int]float64{123: slowdown})
		if n := countNoisy(t, 50, 200, p, 0.02, func(o outcome) bool { return o.names([]int{123}) }); n < 49 {
			t.Errorf("a slowdown of %v is named in %d of 50 searches", slowdown, n)
		}
	}
}

func TestEqualBuildsHaveNoGap(t *testing.T) {
	if n := countNoisy(t, 500, 40, additive(nil), 0.05, func(o outcome) bool { return o.gap.IsClear() }); n > 2 {
		t.Errorf("%d of 500 searches see one", n)
	}
}

func TestNoInnocentIsNamedWhenTheGapBarelyShows(t *testing.T) {
	blamesInnocent := func(o outcome) bool { return len(o.Findings) > 0 && !o.names([]int{7}) }
	if n := countNoisy(t, 100, 40, additive(map[int]float64{7: 0.03}), 0.05, blamesInnocent); n > 0 {
		t.Errorf("%d of 100 searches name one", n)
	}
}

func TestErrorBarsHoldTheTrueShare(t *testing.T) {
	holds := func(o outcome) bool {
		share := o.Findings[0].Effect.ShareOf(o.gap)
		return math.Abs(share.Value-0.7) <= share.Error
	}
	if n := countNoisy(t, 1000, 20, additive(map[int]float64{3: 0.14, 9: 0.06}), 0.02, holds); n < 935 {
		t.Errorf("in only %d of 1000 searches", n)
	}
}

func TestNoisyEffectsAreRankedThoughTheyCancel(t *testing.T) {
	p := additive(map[int]float64{10: 0.3, 11: -0.2, 60: 0.1})
	isRanked := func(o outcome) bool { return o.names([]int{10}, []int{11}, []int{60}) }
	if n := countNoisy(t, 50, 100, p, 0.02, isRanked); n < 48 {
		t.Errorf("in only %d of 50 searches", n)
	}
}

func TestANoisyPairThatMattersOnlyTogetherIsOneFinding(t *testing.T) {
	p := func(isBad func(int) bool) float64 {
		if isBad(4) && isBad(25) {
			return 0.3
		}
		return 0
	}
	if n := countNoisy(t, 50, 40, p, 0.02, func(o outcome) bool { return o.names([]int{4, 25}) }); n < 47 {
		t.Errorf("in only %d of 50 searches", n)
	}
}

func TestANoisySearchGetsRoundCrashes(t *testing.T) {
	p := func(isBad func(int) bool) float64 {
		if isBad(4) != isBad(5) || isBad(30) && !isBad(33) {
			return math.NaN()
		}
		return additive(map[int]float64{17: 0.2})(isBad)
	}
	namesIt := func(o outcome) bool { return len(o.Findings) == 1 && slices.Contains(o.Members(), 17) }
	if n := countNoisy(t, 50, 40, p, 0.02, namesIt); n < 49 {
		t.Errorf("in only %d of 50 searches", n)
	}
}

func TestAThinlySpreadSlowdownHasNoCulprit(t *testing.T) {
	isBounded := func(o outcome) bool { return len(o.Findings) == 0 && o.Bound < 0.1*o.gap.Value }
	if n := countNoisy(t, 20, 400, additive(evenly(400, 0.001)), 0.02, isBounded); n < 19 {
		t.Errorf("in only %d of 20 searches", n)
	}
}

func TestACoarseClockIsNotTakenForCertain(t *testing.T) {
	for effect, want := range map[float64][][]int{0: nil, 0.3: {{6}}} {
		for seed := range uint64(50) {
			timed := onBusyMachine(additive(map[int]float64{6: effect}), 0.02, seed)
			ticks := func(isBad func(int) bool) float64 { return math.Round(10 * timed(isBad)) }
			simulation{suspects: 20, program: ticks, isNoisy: true, seed: seed}.mustName(t, want...)
		}
	}
}

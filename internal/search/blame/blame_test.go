package blame

import (
	"context"
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/sz/bisect"
)

// A world is a simulated program. Each fault and each clash of partners has a symptom of its own.
type world struct {
	suspects int
	// faults fail if all their members are bad.
	faults [][]int
	// classes fail if some of their members are bad and some good.
	classes [][]int
	// dependences fail if their first member is bad and their second good.
	dependences [][2]int
	// isOpaque is set for a test that says only that it fails.
	isOpaque bool
	// hasCases is set for one that says which of the faults it has met.
	hasCases bool
	// failureRate is below 1 for a flaky test.
	failureRate float64
	random      *rand.Rand
	runs        int
}

// shown returns the faults that a hybrid shows, and whether it parts any partners.
func (w *world) shown(bad []int) (faults []int, isParted bool) {
	for i, fault := range w.faults {
		if contains(bad, fault) {
			faults = append(faults, i)
		}
	}
	for _, class := range w.classes {
		good := len(without(class, bad))
		isParted = isParted || good > 0 && good < len(class)
	}
	for _, d := range w.dependences {
		isParted = isParted || has(bad, d[0]) && !has(bad, d[1])
	}
	return faults, isParted
}

func (w *world) oracle(_ context.Context, round [][]int) ([]bisect.Verdict, error) {
	verdicts := make([]bisect.Verdict, len(round))
	for i, bad := range round {
		w.runs++
		if faults, isParted := w.shown(bad); (isParted || len(faults) > 0) && w.random.Float64() < w.failureRate {
			verdicts[i] = bisect.Fail
		}
	}
	return verdicts, nil
}

func (w *world) Likeness(bad []int) Likeness {
	faults, isParted := w.shown(bad)
	switch {
	case w.isOpaque:
		return Same
	case isParted:
		return Foreign
	case len(faults) < len(w.faults):
		return Similar
	}
	return Same
}

// AreParts is never true, as for a program that prints one checksum. That is the harder case.
func (w *world) AreParts(_, _ []int) bool { return false }

// Accounts is true only where the test has a case for each fault.
func (w *world) Accounts(alone, cure []int) bool {
	shown, _ := w.shown(alone)
	left, _ := w.shown(cure)
	return w.hasCases && w.IsPart(alone) && w.IsPart(cure) && len(without(shown, left)) > 0
}

func (w *world) IsPart(bad []int) bool { return !w.isOpaque && w.Likeness(bad) != Foreign }

func (w *world) IsTelling() bool { return !w.isOpaque }

func (w *world) search(width int) Search {
	s := bisect.Search{Suspects: w.suspects, Oracle: w.oracle, Width: width, Flaky: w.failureRate < 1}
	return Search{Search: s, Symptoms: w, Effort: Effort(w.suspects, width, false)}
}

// newWorld returns one without faults, and a function that hands out suspects that have no role yet.
func newWorld(seed uint64, suspects int) (*world, func(n int) []int) {
	w := &world{suspects: suspects, failureRate: 1, random: rand.New(rand.NewPCG(seed, 0))}
	unused := w.random.Perm(suspects)
	return w, func(n int) []int {
		taken := unused[:n:n]
		unused = unused[n:]
		slices.Sort(taken)
		return taken
	}
}

// randomWorld has one or two faults and some partners. With an opaque test it has at most three of
// those, which is what the budget is sure to cover.
func randomWorld(seed uint64) *world {
	w, take := newWorld(seed, 48<<(seed%4))
	w.isOpaque = w.random.IntN(2) == 0
	for range 1 + w.random.IntN(2) {
		w.faults = append(w.faults, take(1+w.random.IntN(8)/7))
	}
	kinds, largest := 1+w.random.IntN(3), 12
	if w.isOpaque {
		kinds, largest = 1, 3
	}
	for range kinds {
		if w.random.IntN(3) > 0 {
			w.classes = append(w.classes, take(2+w.random.IntN(largest-1)))
		} else {
			w.dependences = append(w.dependences, [2]int{take(1)[0], take(1)[0]})
		}
	}
	if w.random.IntN(5) == 0 { // a fault that also needs a partner
		w.dependences = append(w.dependences, [2]int{w.faults[0][0], take(1)[0]})
	}
	return w
}

func (w *world) isGuilty(c Culprit) bool {
	return slices.ContainsFunc(w.faults, func(fault []int) bool { return contains(fault, c.Members) })
}

func TestSearchesWithPartnersBlameNoInnocent(t *testing.T) {
	const searches = 10_000
	inconclusive, runs := 0, 0
	for seed := range uint64(searches) {
		w := randomWorld(seed)
		s := w.search([]int{1, 1, 1, 4}[seed%4])
		s.Hasty = seed%3 == 1
		w.hasCases = seed%5 == 1
		find := s.First
		if seed%7 == 0 {
			find = s.All
		}
		result, err := find(t.Context())
		runs += w.runs
		if errors.Is(err, bisect.ErrInconclusive) {
			inconclusive++
			continue
		}
		if err != nil || len(result.Culprits) == 0 {
			t.Fatalf("seed %d: %+v, %v", seed, result, err)
		}
		var blamed []int
		for _, c := range result.Culprits {
			blamed = union(blamed, c.Members)
			if !w.isGuilty(c) {
				t.Errorf("seed %d: %+v is blamed in %+v", seed, c, w)
			}
		}
		faults, isParted := w.shown(without(newProver(s).everyone, blamed))
		if result.Cures != (len(faults) == 0 && !isParted) {
			t.Errorf("seed %d: Cures is %v", seed, result.Cures)
		}
	}
	t.Logf("%d searches, %d inconclusive, %d runs a search", searches, inconclusive, runs/searches)
	if inconclusive > searches/100 {
		t.Errorf("%d are inconclusive", inconclusive)
	}
}

func TestOneFaultCostsOneMoreRun(t *testing.T) {
	for seed := range uint64(200) {
		w, take := newWorld(seed, 1+int(seed)*7)
		w.faults = [][]int{take(1)}
		result, err := w.search(1).First(t.Context())
		if err != nil || !result.Cures || !slices.Equal(result.Culprits[0].Members, w.faults[0]) {
			t.Fatalf("seed %d: %+v, %v", seed, result, err)
		}
		if limit := bits.Len(uint(w.suspects-1)) + 2; w.runs > limit {
			t.Errorf("seed %d: %d runs, over %d", seed, w.runs, limit)
		}
	}
}

func TestAHundredFaultsGiveTheFirstWithinTheBudget(t *testing.T) {
	for seed := range uint64(100) {
		w, take := newWorld(seed, 1000)
		w.isOpaque = seed%2 == 0
		for _, suspect := range take(100) {
			w.faults = append(w.faults, []int{suspect})
		}
		s := w.search(1)
		s.Trusted = seed%4 < 2
		s.Effort = Effort(w.suspects, 1, s.Trusted)
		result, err := s.First(t.Context())
		if err != nil || result.Cures || !slices.Equal(result.Culprits[0].Members, w.faults[0]) {
			t.Fatalf("seed %d: %+v, %v", seed, result, err)
		}
		const twoBisections = 2 * (10 + 3)
		if w.runs > s.Effort+twoBisections {
			t.Errorf("seed %d: %d runs", seed, w.runs)
		}
	}
}

func TestSymptomsSpareTheSearchForOtherFaults(t *testing.T) {
	for seed := range uint64(200) {
		w, take := newWorld(seed, 64)
		for _, suspect := range take(4) {
			w.faults = append(w.faults, []int{suspect})
		}
		w.hasCases = seed%2 == 0
		s := w.search(1)
		s.Hasty = !w.hasCases
		result, err := s.First(t.Context())
		const limit = 6 + 3 // one bisection, the culprit alone, its cure, and perhaps a control
		if err != nil || !slices.Equal(result.Culprits[0].Members, w.faults[0]) || w.runs > limit {
			t.Fatalf("seed %d: %+v in %d runs, %v", seed, result, w.runs, err)
		}
	}
}

func TestAHastySearchBlamesNobodyIfEveryHybridFails(t *testing.T) {
	w, _ := newWorld(1, 20)
	w.faults = [][]int{nil}
	s := w.search(1)
	s.Hasty = true
	if result, err := s.First(t.Context()); !errors.Is(err, ErrAlwaysFails) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestTheCulpritDoesNotDependOnWhatIsUnlikely(t *testing.T) {
	for seed := range uint64(2000) {
		w, take := newWorld(seed, 40)
		w.isOpaque = seed%2 == 0
		for _, suspect := range take(1 + int(seed%3)) {
			w.faults = append(w.faults, []int{suspect})
		}
		s := w.search(1)
		s.Unlikely = slices.Sorted(slices.Values(w.random.Perm(40)[:w.random.IntN(41)]))
		result, err := s.First(t.Context())
		if err != nil || !slices.Equal(result.Culprits[0].Members, w.faults[0]) {
			t.Fatalf("seed %d: %+v in %+v, %v", seed, result, w, err)
		}
	}
}

func TestPartnersAreNamedAndAFaultKeepsThoseItNeeds(t *testing.T) {
	w, _ := newWorld(1, 20)
	w.classes = [][]int{{2, 9}}
	w.dependences = [][2]int{{4, 17}, {12, 15}}
	w.faults = [][]int{{12}}
	result, err := w.search(1).First(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	c := result.Culprits[0]
	if !slices.Equal(c.Members, []int{12}) || !slices.Equal(c.Needs, []int{15}) || c.Likeness != Same || !result.Cures {
		t.Errorf("got %+v", result)
	}
	if !slices.EqualFunc(result.Partners, [][]int{{2, 9}, {4, 17}}, slices.Equal) {
		t.Errorf("the partners are %v", result.Partners)
	}
}

func TestAFaultThatCannotBePartedIsNamedWithItsPartner(t *testing.T) {
	w, _ := newWorld(1, 20)
	w.classes = [][]int{{3, 11}}
	w.faults = [][]int{{11}}
	result, err := w.search(1).First(t.Context())
	if err != nil || !slices.Equal(result.Culprits[0].Members, []int{3, 11}) || !result.Cures {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestACautiousSearchDoesNotGuessBetweenAFaultAndItsPartner(t *testing.T) {
	w, _ := newWorld(1, 20)
	w.isOpaque = true
	w.classes = [][]int{{3, 11}}
	w.faults = [][]int{{11}}
	s := w.search(1)
	s.Cautious = true
	result, err := s.First(t.Context())
	if err != nil || !slices.Equal(result.Culprits[0].Members, []int{3, 11}) || !result.Culprits[0].IsInseparable {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestTooManyPartnersAreInconclusive(t *testing.T) {
	w, _ := newWorld(1, 300)
	w.classes = [][]int{newProver(w.search(1)).everyone[:200]}
	w.faults = [][]int{{250}}
	if result, err := w.search(1).First(t.Context()); !errors.Is(err, ErrOnlyMixing) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestWhereTheSidesDisagreeOnATypeNothingIsNamedUnproven(t *testing.T) {
	for seed := range uint64(400) {
		w, take := newWorld(seed, 100)
		w.isOpaque = seed%2 == 0
		class := take(10 + w.random.IntN(70))
		w.classes = [][]int{class}
		w.faults = [][]int{take(1)}
		isHidden := seed%4 < 2
		if isHidden {
			w.faults = [][]int{{class[w.random.IntN(len(class))]}}
		}
		s := w.search(1)
		s.Disagree = func([]int) bool { return true }
		find := s.First
		if seed%3 == 0 {
			find = s.All
		}
		result, err := find(t.Context())
		switch {
		case isHidden && errors.Is(err, ErrOnlyMixing):
		case isHidden || err != nil || !result.Cures || !slices.Equal(result.Culprits[0].Members, w.faults[0]):
			t.Fatalf("seed %d: %+v, %v", seed, result, err)
		}
	}
}

func TestAFlakySearchSeesThroughPartners(t *testing.T) {
	for seed := range uint64(200) {
		w, take := newWorld(seed, 100)
		w.failureRate = 0.5
		w.faults = [][]int{take(1)}
		w.classes = [][]int{take(2)}
		s := w.search(1)
		s.Provisional = seed%2 == 0
		result, err := s.First(t.Context())
		if err != nil || !w.isGuilty(result.Culprits[0]) {
			t.Errorf("seed %d: %+v, %v", seed, result, err)
		}
	}
}

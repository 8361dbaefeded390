package bisect_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/sz/bisect"
)

func TestFlakyFindsEverySet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t, 200, 2, 2)
		width := drawWidth(t)
		share := rapid.Float64Range(0.3, 1).Draw(t, "share")
		s := simulate(p.suspects, width, p.flaky(share, drawRandom(t)))
		s.Flaky = true
		found, err := s.All(t.Context())
		if err != nil || !p.hasExactly(found.Sets) {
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
func outcomes(t *testing.T, flaky bool, newJudge func(program, *rand.Rand) judge) (right, wrong, meanRuns int) {
	const searches = 1000
	random := rand.New(rand.NewPCG(1, 2))
	runs := 0
	for range searches {
		culprit := random.IntN(1000)
		p := program{suspects: 1000, faults: [][]int{{culprit}}}
		s := simulate(p.suspects, 1, newJudge(p, random))
		s.Flaky = flaky
		set, err := s.First(t.Context())
		switch {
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

func halfTheRuns(p program, random *rand.Rand) judge {
	return p.flaky(0.5, random)
}

func TestFlakyNamesAFaultThatShowsInHalfOfItsRuns(t *testing.T) {
	right, wrong, runs := outcomes(t, true, halfTheRuns)
	if right < 995 || wrong > 0 || runs > 90 {
		t.Fail()
	}
}

func TestAFlakyFaultSeldomMisleadsASearchThatExpectsNone(t *testing.T) {
	_, wrong, _ := outcomes(t, false, halfTheRuns)
	if wrong > 5 {
		t.Fail()
	}
}

func TestATestThatFailsAtRandomBlamesNobody(t *testing.T) {
	right, wrong, _ := outcomes(t, true, func(_ program, random *rand.Rand) judge {
		return func([]int) bisect.Verdict { return bisect.Verdict(random.IntN(2)) }
	})
	if right+wrong > 5 {
		t.Fail()
	}
}

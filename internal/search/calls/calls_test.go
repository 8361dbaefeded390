package calls

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

func (w Window) holds(calls ...uint64) bool {
	return !slices.ContainsFunc(calls, func(call uint64) bool { return call < w.First || call > w.Last })
}

func TestFindsTheEarliestWindow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		a := 1 + random.Uint64N(1<<random.UintN(32))
		b := a + 1 + random.Uint64N(1<<random.UintN(32))
		for want, fails := range map[Window]func(Window) bool{
			{a, a}: func(w Window) bool { return w.holds(a) || w.holds(b) },
			{a, b}: func(w Window) bool { return w.holds(a, b) },
		} {
			got, err := Find(func(w Window) (bool, error) { return fails(w), nil })
			if got != want || err != nil {
				t.Fatalf("got %v and %v, want %v", got, err, want)
			}
		}
	}
}

func TestMillionsOfCallsTakeFewRuns(t *testing.T) {
	runs := 0
	_, err := Find(func(w Window) (bool, error) {
		runs++
		return w.holds(7_654_321), nil
	})
	if err != nil || runs > 40 {
		t.Errorf("%d runs, and %v", runs, err)
	}
}

func TestRacingCallsAreNotNamed(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	named := 0
	for range 1000 {
		_, err := Find(func(w Window) (bool, error) { return w.holds(500 + random.Uint64N(500)), nil })
		if !errors.Is(err, ErrUnstable) {
			named++
		}
	}
	if named > 10 {
		t.Errorf("a call was named %d times in 1000", named)
	}
}

func TestSaysWhyThereIsNoCall(t *testing.T) {
	broken := errors.New("broken")
	for want, test := range map[error]func(Window) (bool, error){
		ErrFailsAnyway: func(Window) (bool, error) { return true, nil },
		ErrNeverFails:  func(Window) (bool, error) { return false, nil },
		ErrUnstable:    func(w Window) (bool, error) { return w == all, nil },
		broken:         func(Window) (bool, error) { return true, broken },
	} {
		if _, err := Find(test); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

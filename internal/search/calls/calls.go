// Package calls finds which call of a culprit goes wrong, and stops there under gdb.
//
// One executable has both bodies of the function, behind a counter. The calls whose numbers are in a window take
// the bad body, and all others the good. The count is in a file that each process maps, so it runs through all
// threads and processes of a test, at a few nanoseconds a call.
package calls

import (
	"errors"
	"fmt"
	"math"
)

// A Window is the calls from First to Last, which count from 1. It is empty if Last is less than First.
type Window struct{ First, Last uint64 }

var (
	none = Window{1, 0}
	all  = Window{1, math.MaxUint64}
)

func (w Window) String() string {
	switch {
	case w.First > w.Last:
		return "no call"
	case w == all:
		return "every call"
	case w.First == w.Last:
		return fmt.Sprint("call ", w.First)
	}
	return fmt.Sprintf("calls %d to %d", w.First, w.Last)
}

// The reasons why Find names no call.
var (
	ErrFailsAnyway = errors.New("the test fails with the calls counted, even if none is bad")
	ErrNeverFails  = errors.New("the test passes with the calls counted, even if all are bad")
	ErrUnstable    = errors.New("the calls that matter change from run to run, as when threads race")
)

// Find returns the earliest window with which the test fails, while it passes without the window's first call
// or its last. The test is run with that window bad by fails.
//
// The end comes first, as the shortest run of calls from the start that fails. So of two calls that each
// suffice, it takes the earlier.
func Find(fails func(Window) (bool, error)) (Window, error) {
	s := &search{test: fails}
	if s.fails(none) {
		return none, ErrFailsAnyway
	}
	found := Window{1, 1}
	if !s.fails(found) {
		if !s.fails(all) {
			return none, s.errorOr(ErrNeverFails)
		}
		found.Last = s.findLast()
		found.First = s.findFirst(found.Last)
	}
	if s.err != nil || !s.isRepeatable(found) {
		return none, s.errorOr(ErrUnstable)
	}
	return found, s.err
}

// A search stops testing at its first error.
type search struct {
	test func(Window) (bool, error)
	err  error
}

func (s *search) fails(w Window) (failed bool) {
	if s.err == nil {
		failed, s.err = s.test(w)
	}
	return failed && s.err == nil
}

func (s *search) errorOr(reason error) error {
	if s.err != nil {
		return s.err
	}
	return reason
}

// findLast gallops, since the number of calls is unknown, and infinite if the failure is a hang.
func (s *search) findLast() uint64 {
	const stride, most = 16, 1 << 48
	passing, failing := uint64(1), uint64(stride)
	for s.err == nil && !s.fails(Window{1, failing}) {
		if failing >= most {
			s.err = ErrUnstable
		}
		passing = failing
		failing *= stride
	}
	return bisect(passing, failing, func(last uint64) bool { return s.fails(Window{1, last}) })
}

func (s *search) findFirst(last uint64) uint64 {
	if s.fails(Window{last, last}) {
		return last
	}
	return bisect(1, last, func(first uint64) bool { return !s.fails(Window{first, last}) }) - 1
}

// bisect returns a number for which holds is true, and false for the one before. It is false for low and true for high.
func bisect(low, high uint64, holds func(uint64) bool) uint64 {
	for high-low > 1 {
		if middle := low + (high-low)/2; holds(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// isRepeatable tests the window's edges again. Where threads race, the bisection ends at a window by chance.
func (s *search) isRepeatable(w Window) bool {
	const rounds = 3
	for range rounds {
		if !s.fails(w) {
			return false
		}
		if w.First < w.Last && (s.fails(Window{w.First + 1, w.Last}) || s.fails(Window{w.First, w.Last - 1})) {
			return false
		}
	}
	return true
}

package search

import (
	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/runner"
)

// symptoms implements [blame.Symptoms].
type symptoms struct {
	tester *tester
	// reference is the failed run with all the suspects bad. failure returns one with some bad, if there has been one.
	reference *runner.Run
	failure   func(set []int) *runner.Run
}

func (s symptoms) Likeness(failed []int) blame.Likeness {
	return s.tester.baseline().Likeness(s.failure(failed), s.reference)
}

func (s symptoms) AreParts(x, y []int) bool {
	return s.tester.baseline().AreParts(s.failure(x), s.failure(y), s.reference)
}

func (s symptoms) Accounts(alone, cure []int) bool {
	return s.tester.baseline().Accounts(s.failure(alone), s.failure(cure), s.reference)
}

func (s symptoms) IsPart(failed []int) bool {
	return s.tester.baseline().IsPart(s.failure(failed), s.reference)
}

func (s symptoms) IsTelling() bool { return s.tester.baseline().IsTelling(s.reference) }

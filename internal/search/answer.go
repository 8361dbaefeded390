package search

// This file has what a search hands to the report: its culprits, and the runs that prove them.

import (
	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/search/runner"
)

// testCannotTell is a value of answer.cureUnknown.
const testCannotTell = "the test cannot tell for that hybrid"

// An answer is what a search found.
type answer struct {
	culprits []culprit
	// cures is set if the bad build passes without them.
	cures bool
	// cureUnknown says why that could not be checked, if so.
	cureUnknown string
	// others are sets of groups that also fail, and partners those that fail only when they are parted.
	others, partners [][]int
	rest             *bisect.Rest
	// good is the run of goodHybrid, in which nothing is bad. With no -out it may be missing.
	goodHybrid probe
	good       result
	// ranker is set if the culprits were ranked by a metric.
	ranker *ranker
}

// A culprit is a confirmed set of groups, or of changes to the link.
type culprit struct {
	groups  []int
	changes []build.LinkChange
	// needs are innocent groups that must be bad with it.
	needs []int
	// isInseparable is set if its groups could not be told apart.
	isInseparable bool
	confidence    float64
	// run is the failure of hybrid, which is an ordinary link. bisectionRun is its failure in the bisection.
	hybrid       probe
	run          result
	bisectionRun *runner.Run
}

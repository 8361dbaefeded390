package search

// A run deep inside a bisection can show that the search must change course. It says so with one of
// these errors, which unwinds to the step that has an alternative. From the innermost to the outermost:
//
//	errUnconfirmed  raised by  confirm, explainBrokenControl
//	                caught by  searchByPatching, which turns it into errRelink
//	                           searchByLinking, which turns it into an outcomeError
//	errRelink       raised by  searchByPatching, explainPass
//	                caught by  searchStage, which starts again and links each hybrid
//	goodSideError   raised by  checkControl
//	                caught by  searchByPatching, which turns it into errRelink
//	                           find and searchEachSplit, which bisect the link instead
//	splitError      raised by  the function that each obstacle names, below
//	                caught by  enterSplit and searchEachSplit, which fall back to the next split
//	                           tryLink, whose probes need not link
//	errOnlySlow     raised by  confirm
//	                caught by  search, which starts again with the longer limit
//	outcomeError    raised by  checkGoodBuild, checkBadBuild, and whatever calls inconclusive
//	                caught by  search, which makes it the report's outcome
//	                           oracle, which asks explainBrokenControl about a control's contradiction
//
// Any other error ends [Run] with no report.

import (
	"errors"
	"fmt"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid"
)

var (
	// errUnconfirmed means that an ordinary link has passed where the bisection saw a failure.
	errUnconfirmed = errors.New("the culprit does not fail in an ordinary link")
	// errRelink means that the switchboard cannot be trusted with this program.
	errRelink = errors.New("linking each hybrid instead")
	// errOnlySlow means that a hybrid that had timed out has passed, and that the limit has been raised.
	errOnlySlow = errors.New("a hybrid was only slow")
)

// A goodSideError means that the stage's hybrid with no suspect bad fails.
type goodSideError struct{ run result }

func (e goodSideError) Error() string { return goodSideFails.String() }

// An obstacle is what stops the search at one split.
type obstacle uint8

const (
	pairingFails    obstacle = iota // from enterScope
	fileStaysWhole                  // from searchStage
	failureVanishes                 // from vanished
	symptomChanges                  // from recordFailure
	onlyMixingFails                 // from bisect
	goodSideFails                   // from searchLink
	linkFails                       // from probe.link
	gapChanges                      // from mustShow
)

func (o obstacle) String() string {
	return [...]string{
		pairingFails:    "the sides cannot be compiled and paired",
		fileStaysWhole:  "the file stays whole",
		failureVanishes: "the failure vanishes",
		symptomChanges:  "the symptom changes",
		onlyMixingFails: "mixing itself may be what fails",
		goodSideFails:   "the good side fails",
		linkFails:       "a hybrid does not link",
		gapChanges:      "the gap is not the builds'",
	}[o]
}

// A splitError is a dead end that the next split may get past.
type splitError struct {
	obstacle obstacle
	// err ends the search if there is no other split. It is often an outcomeError.
	err error
}

func (e splitError) Error() string { return e.err.Error() }

func (e splitError) Unwrap() error { return e.err }

// describe tells the user what has gone wrong at a split.
func (e splitError) describe(split hybrid.Split) string {
	when := "when the sides are prepared for mixing " + split.Describe()
	if e.obstacle == pairingFails { // the tool's own message says most
		return fmt.Sprintf("%v\nThat happens %s", e.err, when)
	}
	return fmt.Sprintf("%v %s", e.obstacle, when)
}

// An outcomeError ends a search with an outcome other than a culprit.
type outcomeError struct {
	outcome bisect.Outcome
	reason  string
}

func (e *outcomeError) Error() string { return e.reason }

func inconclusive(format string, args ...any) error {
	return &outcomeError{bisect.Inconclusive, fmt.Sprintf(format, args...)}
}

// asOutcome puts an error of package bisect in the user's terms.
func (t *tester) asOutcome(err error) error {
	switch {
	case errors.Is(err, bisect.ErrContradiction) && t.flaky:
		return t.contradiction(noneBad)
	case errors.Is(err, bisect.ErrContradiction):
		return t.contradiction("one hybrid")
	case errors.Is(err, bisect.ErrTooRare):
		return inconclusive("a hybrid that had failed then passed %d times: the failure is too rare even for -flaky",
			failureChances)
	case errors.Is(err, bisect.ErrInconclusive):
		return inconclusive("the test cannot tell (exit status 125) for too many hybrids")
	}
	return err
}

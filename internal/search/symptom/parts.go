package symptom

// A bad build with several faults is cured by none alone. But a test that reports on each of its cases
// can show that a suspect accounts for a part of the failure. Output is compared here as a set of lines,
// with no numbers, since those count and time the cases.

import (
	"regexp"
	"slices"

	"example.com/sz/internal/search/runner"
)

// IsPart reports whether a run ends as the bad build does, and prints some of its wrong lines and no others.
// A single line, such as FAIL, has no parts: a partner would print it too.
func (b Baseline) IsPart(run, bad *runner.Run) bool {
	lines, wrong := b.wrongLines(run), b.wrongLines(bad)
	hasParts := len(slices.Compact(slices.Clone(wrong))) > 1
	return run.Ending() == bad.Ending() && hasParts && len(lines) > 0 && len(lacking(lines, wrong)) == 0
}

// Accounts reports whether some of the bad build's symptom shows in the run of a suspect alone, and
// is gone from the run of its cure. A partner has no reason to mend what a fault has broken.
func (b Baseline) Accounts(alone, cure, bad *runner.Run) bool {
	if isAbrupt(cure) {
		return false
	}
	if isAbrupt(bad) { // one crash is much like another, unless it names its place
		return alone.Ending() == bad.Ending() && failTheSameAssertion(alone, bad)
	}
	isWhole := !gap.Match(cure.Stdout) // or else the line may only have moved out of sight
	return isWhole && b.IsPart(alone, bad) && b.IsPart(cure, bad) &&
		len(lacking(b.wrongLines(alone), b.wrongLines(cure))) > 0
}

var (
	// gap matches the middle of an output that a run has not kept, with the two lines that it cuts.
	gap = regexp.MustCompile(`.*\n\[\d+ bytes left out\]\n.*`)
	// assertion matches the place in a message such as "a.c:12: f: Assertion `x' failed" or "panicked at a.rs:12".
	assertion = regexp.MustCompile(`[\w.-]+\.(?:c|cc|cpp|cxx|h|hh|hpp|rs|[fF]\d*):\d+`)
)

func failTheSameAssertion(run, bad *runner.Run) bool {
	places, wanted := assertion.FindAll(run.Stderr, -1), assertion.FindAll(bad.Stderr, -1)
	return len(places) > 0 && len(wanted) > 0 && slices.Equal(places[len(places)-1], wanted[len(wanted)-1])
}

// wrongLines returns the lines that a run prints and the good build does not, sorted.
func (b Baseline) wrongLines(run *runner.Run) []string {
	linesOf := func(run *runner.Run) []string { return sortLines(string(gap.ReplaceAll(run.Stdout, nil))) }
	return lacking(linesOf(run), linesOf(b.Good))
}

// lacking returns the lines that a sorted list lacks.
func lacking(lines, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(sorted, line)
		return found
	})
}

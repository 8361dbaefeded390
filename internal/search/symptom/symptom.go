// Package symptom compares the ways in which two runs of a test fail.
//
// A symptom is how a run ends, and where its output parts from the good build's. Output is compared
// word by word, so that two faults which spoil one line can be told apart. Only its start is at hand:
// past that, a hash says whether it is equal, and no more.
package symptom

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/runner"
)

// A Baseline is what a passing run looks like.
type Baseline struct {
	Good *runner.Run
	// IsScripted is set if the output is a test command's, which may hold times and addresses.
	IsScripted bool
	// IsNoisy is set once passing runs have printed different things. Then no number counts.
	IsNoisy bool
}

// Likeness compares a failed run with the bad build's.
func (b Baseline) Likeness(run, bad *runner.Run) blame.Likeness {
	switch {
	case b.areSame(run, bad), failSameCases(run, bad), breakSameRules(run, bad):
		return blame.Same
	case isAbrupt(run) && !isAbrupt(bad):
		return blame.Foreign
	case b.isReordered(run) || b.isReordered(bad): // then a word's place means nothing
		if run.Ending() == bad.Ending() && slices.Equal(sortLines(head(run)), sortLines(head(bad))) {
			return blame.Same
		}
	case b.deviatesElsewhere(run, bad):
		return blame.Foreign
	}
	return blame.Similar
}

// IsTelling reports whether a failure shows in the output, so that another is unlikely to match it by chance.
func (b Baseline) IsTelling(bad *runner.Run) bool {
	words := b.words(bad)
	return len(words) > 0 && !slices.Equal(words, b.words(b.Good))
}

// AreParts reports whether two runs each have some of the bad build's wrong words, and together all.
func (b Baseline) AreParts(x, y, bad *runner.Run) bool {
	good, wrong := b.words(b.Good), b.words(bad)
	var shares [2]int
	parts := [2][]string{b.words(x), b.words(y)}
	areAligned := len(wrong) == len(good) && len(parts[0]) == len(good) && len(parts[1]) == len(good)
	if isAbrupt(x) || isAbrupt(y) || !areAligned {
		return false
	}
	for i := range good {
		switch pair := [2]string{parts[0][i], parts[1][i]}; {
		case wrong[i] == good[i] && pair == [2]string{good[i], good[i]}:
		case pair == [2]string{wrong[i], good[i]}:
			shares[0]++
		case pair == [2]string{good[i], wrong[i]}:
			shares[1]++
		default:
			return false
		}
	}
	return shares[0] > 0 && shares[1] > 0
}

func (b Baseline) areSame(run, bad *runner.Run) bool {
	if run.Ending() != bad.Ending() {
		return false
	}
	if run.TimedOut { // what it had printed by then is a matter of luck
		return true
	}
	// Rust's test harness prints the numbers of threads, but only when it fails.
	isNoisy := b.IsNoisy || bytes.Contains(bad.Stdout, []byte("\ntest result: FAILED."))
	sameOutput := run.Sum == bad.Sum || differOnlyInTimes(run, bad) ||
		isNoisy && slices.Equal(b.words(run), b.words(bad)) && lastLine(run.Stdout) == lastLine(bad.Stdout)
	// A program that dies may say why, as a failed assertion does.
	return sameOutput && (run.Ending() == b.Good.Ending() || lastLine(run.Stderr) == lastLine(bad.Stderr))
}

// caseTime matches how long googletest says that a case took. That is often 0, so passing runs need not differ in it.
var caseTime = regexp.MustCompile(`\(\d+ ms( total)?\)`)

func differOnlyInTimes(run, bad *runner.Run) bool {
	isWhole := caseTime.Match(bad.Stdout) && !gap.Match(bad.Stdout)
	return isWhole && bytes.Equal(caseTime.ReplaceAll(run.Stdout, nil), caseTime.ReplaceAll(bad.Stdout, nil))
}

// failedCases matches the sorted list with which Rust's test harness ends.
var failedCases = regexp.MustCompile(`\nfailures:\n(?:    .+\n)+\ntest result: FAILED`)

// failSameCases is for a long report of that harness, whose start shows only which cases were the quickest.
func failSameCases(run, bad *runner.Run) bool {
	cases := failedCases.Find(bad.Stdout)
	isLong := len(bad.Stdout) > runner.HeadSize
	return isLong && cases != nil && run.Ending() == bad.Ending() && bytes.Equal(cases, failedCases.Find(run.Stdout))
}

// violation captures the function and the rule in a line of szcheck's. The rest has a path and addresses, which vary.
var violation = regexp.MustCompile(`(?m):(\S+)\+0x[0-9a-f]+: error: .* (\[[\w-]+\]): \{`)

func breakSameRules(run, bad *runner.Run) bool {
	violations := func(r *runner.Run) (list []string) {
		for _, match := range violation.FindAllStringSubmatch(string(r.Stdout), -1) {
			list = append(list, match[1]+match[2])
		}
		slices.Sort(list)
		return slices.Compact(list)
	}
	wanted := violations(bad)
	return wanted != nil && run.Ending() == bad.Ending() && slices.Equal(wanted, violations(run))
}

// isReordered reports whether a test command has printed the good build's lines in another order, as one
// that runs its cases in parallel does. A line is known by its first word that no other line has.
func (b Baseline) isReordered(run *runner.Run) bool {
	if !b.IsScripted {
		return false
	}
	good, other := lineNames(b.Good), lineNames(run)
	isLacking := func(names []string) func(string) bool {
		return func(name string) bool { return !slices.Contains(names, name) }
	}
	good = slices.DeleteFunc(good, isLacking(other))
	return !slices.Equal(good, slices.DeleteFunc(other, isLacking(good)))
}

// lineNames returns, for each line that has one, the first word with a letter that occurs only there.
func lineNames(run *runner.Run) (names []string) {
	counts := map[string]int{}
	for word := range strings.FieldsSeq(head(run)) {
		counts[word]++
	}
	for line := range strings.Lines(head(run)) {
		for word := range strings.FieldsSeq(line) {
			if counts[word] == 1 && strings.ContainsFunc(word, unicode.IsLetter) && !measurement.MatchString(word) {
				names = append(names, word)
				break
			}
		}
	}
	return names
}

// sortLines leaves out the numbers, which count and time the cases. It sorts each line's words too, since
// a runner may list a case's variables in any order.
func sortLines(text string) (lines []string) {
	for line := range strings.Lines(digits.ReplaceAllString(text, "")) {
		lines = append(lines, strings.Join(slices.Sorted(strings.FieldsSeq(line)), " "))
	}
	slices.Sort(lines)
	return lines
}

// panicDetails matches what differs between two reports of one panic in Rust: the thread's number, and the
// backtrace, which shows what was inlined.
var panicDetails = regexp.MustCompile(`\(\d+\) panicked at|stack backtrace:\n(?: .*\n?)*`)

func head(run *runner.Run) string {
	return string(panicDetails.ReplaceAll(run.Stdout[:min(len(run.Stdout), runner.HeadSize)], nil))
}

// isAbrupt reports whether a run was cut short. A shell turns a signal into a status above 128.
func isAbrupt(run *runner.Run) bool { return run.TimedOut || run.Signal != 0 || run.Status > 128 }

// deviatesElsewhere reports whether a run has a wrong word where the bad build has the right one.
func (b Baseline) deviatesElsewhere(run, bad *runner.Run) bool {
	good, wrong := b.words(b.Good), b.words(bad)
	words := b.words(run)
	isAligned := len(wrong) == len(good) && len(words) == len(good)
	for i := range min(len(good), len(wrong), len(words)) {
		switch {
		case wrong[i] == good[i] && words[i] != good[i]:
			return true
		case wrong[i] != good[i] && !isAligned:
			return false // from here on, the same place may hold another thing
		}
	}
	return false
}

var (
	measurement = regexp.MustCompile(`\d\.\d|^0x|^\(?\d+[mµn]?s\)?$`)
	digits      = regexp.MustCompile(`\d+`)
	number      = regexp.MustCompile(`\S*\d\S*`)
)

// words returns those of the start of standard output. A word that may vary by itself is left blank.
func (b Baseline) words(run *runner.Run) []string {
	words := strings.Fields(head(run))
	for i, word := range words {
		if b.IsNoisy && number.MatchString(word) || b.IsScripted && measurement.MatchString(word) {
			words[i] = ""
		}
	}
	return words
}

// lastLine leaves out the words with digits, such as addresses and process ids.
func lastLine(text []byte) string {
	text = bytes.TrimSpace(text)
	return string(number.ReplaceAll(text[bytes.LastIndexByte(text, '\n')+1:], nil))
}

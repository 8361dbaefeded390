package report

// This file words what -explain has found of the lines and the call, for the summary, the page and the reproducer.

import (
	"fmt"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/search/calls"
	"example.com/sz/internal/support/words"
)

// LinesSentence says which lines the pass changed, or is empty.
func LinesSentence(e *bisect.Explanation) string {
	var ranges []string
	for i := 0; i < len(e.Lines); i++ {
		from := e.Lines[i]
		for i+1 < len(e.Lines) && e.Lines[i+1] == e.Lines[i]+1 {
			i++
		}
		if e.Lines[i] == from {
			ranges = append(ranges, fmt.Sprint(from))
		} else {
			ranges = append(ranges, fmt.Sprint(from, "-", e.Lines[i]))
		}
	}
	start := "The pass changes the code of"
	if e.Pass == "" {
		start = "A back end that gets it right makes other code for"
	}
	switch len(e.Lines) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("%s line %d.", start, e.Lines[0])
	}
	return fmt.Sprintf("%s lines %s.", start, words.FirstFew(ranges))
}

// CallSentence says which call goes wrong, or is empty.
func CallSentence(e *bisect.Explanation) string {
	switch {
	case e.Call == 0:
		return ""
	case e.LastCall == 0:
		return fmt.Sprintf("It goes wrong in call %d: the test fails if that call alone is bad.", e.Call)
	}
	return fmt.Sprintf("It starts to go wrong in call %d: the test fails if calls %[1]d to %d are bad, "+
		"and passes without the first or the last.", e.Call, e.LastCall)
}

func debuggerCommand(e *bisect.Explanation) string { return calls.Debugger(e.Debugger) }

// reductionSentence says what -reduce has achieved, or is empty.
func reductionSentence(e *bisect.Explanation) string {
	r := e.Reduction
	if r == nil {
		return ""
	}
	sentence := fmt.Sprintf("It is reduced from %d lines to %d, in %s", r.From, r.To, r.File)
	if !r.Finished {
		return sentence + "; more time may give less."
	}
	return sentence + "."
}

// locationLines are those of the summary.
func locationLines(e *bisect.Explanation) (lines []string) {
	if sentence := LinesSentence(e); sentence != "" {
		lines = append(lines, sentence)
	}
	if sentence := CallSentence(e); sentence != "" {
		lines = append(lines, sentence)
	}
	if e.Debugger != "" {
		lines = append(lines, "To stop there with the good code and the bad: "+debuggerCommand(e))
	}
	return lines
}

// A Passage is neighbouring lines of an excerpt.
type Passage []bisect.SourceLine

// Passages divides an excerpt wherever it skips.
func Passages(excerpt []bisect.SourceLine) (passages []Passage) {
	for i, line := range excerpt {
		if i == 0 || line.File != excerpt[i-1].File || line.Line != excerpt[i-1].Line+1 {
			passages = append(passages, nil)
		}
		last := &passages[len(passages)-1]
		*last = append(*last, line)
	}
	return passages
}

// A diffLine is a line of a unified diff, with the class that colours it.
type diffLine struct{ Class, Text string }

func diffLines(diff string) (lines []diffLine) {
	classes := map[byte]string{'-': "removed", '+': "added", '@': "faint"}
	for line := range strings.Lines(diff) {
		lines = append(lines, diffLine{classes[line[0]], strings.TrimSuffix(line, "\n")})
	}
	return lines
}

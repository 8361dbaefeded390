package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/support/words"
)

// Summary is the answer as szbisect prints it.
type Summary struct {
	*bisect.Report
	// Page is the path of the HTML report, if there is one.
	Page string
	// ShowsSizes adds each function's size on both sides.
	ShowsSizes bool
	// IsJIT is as in a [Page].
	IsJIT bool
}

// Write prints the culprits' names last, where they are easy to find. Without a culprit it writes nothing.
func (s Summary) Write(w io.Writer) {
	if s.Outcome != bisect.Found {
		return
	}
	if s.Metric != nil {
		s.writeRanking(w)
		return
	}
	several := ""
	if len(s.Culprits) > 1 {
		several = fmt.Sprint(" ", len(s.Culprits), " culprits")
	} else {
		writeVerdict(w, s.Culprits[0].Explanation)
	}
	fmt.Fprintf(w, "Found%s in %d runs.\n", several, s.Runs)
	if s.Page != "" && s.IsJIT {
		fmt.Fprintln(w, "The plans and their outputs are beside", s.Page)
	} else if s.Page != "" {
		fmt.Fprintln(w, "The executables and their outputs are beside", s.Page)
	}
	switch {
	case s.Rest == nil:
	case s.Rest.Complete:
		fmt.Fprintln(w, "All the other suspects together pass.")
	case s.Rest.Pass:
		fmt.Fprintln(w, "All the other suspects together pass, but not every set that overlaps these could be tried.")
	default:
		fmt.Fprintln(w, "The other suspects together do not pass, and the test could not single out more culprits.")
	}
	for _, set := range s.Partners {
		fmt.Fprintf(w, "Not at fault, but they fail when only some of them are bad: %s.\n", names(set))
	}
	for _, c := range s.Culprits {
		if several != "" {
			fmt.Fprintln(w)
			writeVerdict(w, c.Explanation)
		}
		s.writeCulprit(w, c)
	}
}

var kindNotes = map[bisect.Kind]string{
	bisect.KindSet:   "These fail only together.",
	bisect.KindGroup: "These cannot be separated.",
	bisect.KindFile:  "The file cannot be split.",
	bisect.KindData:  "The fault is in data, or in what initialises them.",
}

func (s Summary) writeCulprit(w io.Writer, c bisect.Culprit) {
	if c.Reproduce != "" && s.IsJIT {
		fmt.Fprintf(w, "To run the test with just the culprit bad:\n  %s\n", c.Reproduce)
	} else if c.Reproduce != "" {
		fmt.Fprintf(w, "To build the failing hybrid:\n  %s\n", c.Reproduce)
	}
	if c.Confidence != 0 {
		fmt.Fprintf(w, "Allowing for a flaky failure, confidence in this culprit is %s.\n", percent(c.Confidence))
	}
	if c.Hang {
		fmt.Fprintln(w, "The failure is a hang: it timed out again with a longer limit.")
	}
	if c.Explanation != nil {
		writeExplanation(w, c.Explanation)
	}
	if len(c.Binaries) > 0 {
		fmt.Fprintf(w, "It is in %s.\n", words.FirstFew(c.Binaries))
	}
	for _, note := range c.Notes {
		fmt.Fprintln(w, note)
	}
	if note := kindNotes[c.Kind]; note != "" {
		fmt.Fprintln(w, note)
	}
	if c.Kind == bisect.KindLink {
		fmt.Fprintln(w, "culprit:", linkTitle(c))
		return
	}
	if c.Kind == bisect.KindFile {
		fmt.Fprintln(w, "culprit: the whole of", c.Functions[0].File)
		return
	}
	for _, f := range c.Functions {
		fmt.Fprintln(w, "culprit:", s.describe(f))
	}
}

func names(functions []bisect.Function) string {
	var all []string
	for _, f := range functions {
		all = append(all, f.Name)
	}
	return words.FirstFew(all)
}

func linkTitle(c bisect.Culprit) string {
	isAbsent := func(flag string) bool { return slices.Contains(c.AbsentFlags, flag) }
	var causes []string
	if present := slices.DeleteFunc(slices.Clone(c.Flags), isAbsent); len(present) > 0 {
		causes = append(causes, strings.Join(present, " "))
	}
	if len(c.AbsentFlags) > 0 {
		causes = append(causes, "the lack of "+strings.Join(c.AbsentFlags, " "))
	}
	if len(causes) == 0 {
		return "the link"
	}
	return "the link, through " + strings.Join(causes, " and ")
}

// writeVerdict says whose fault a culprit is, if it has been explained.
func writeVerdict(w io.Writer, e *bisect.Explanation) {
	if e != nil && e.Fault != "" {
		fmt.Fprintf(w, "%s. %s\n", e.Fault.Verdict(), e.Grounds)
	}
}

func writeExplanation(w io.Writer, e *bisect.Explanation) {
	fmt.Fprintln(w, e.Summary)
	if len(e.CuredBy) > 0 {
		fmt.Fprintln(w, "  Each of these flags cures it:", strings.Join(e.CuredBy, " "))
	}
	for _, note := range e.Notes {
		fmt.Fprintln(w, " ", note)
	}
	for _, warning := range e.Warnings {
		fmt.Fprintln(w, "Warning:", warning)
	}
	for _, line := range locationLines(e) {
		fmt.Fprintln(w, line)
	}
	if e.Reproducer != "" {
		fmt.Fprintln(w, "The reproducer is in", e.Reproducer)
	}
	if e.Reduction != nil {
		fmt.Fprintln(w, reductionSentence(e))
	}
}

func (s Summary) describe(f bisect.Function) string {
	line := f.Name
	if f.Name != f.Symbol {
		line += " [" + f.Symbol + "]"
	}
	line += " in " + f.File
	switch {
	case f.Line == 0:
	case f.Source == f.File:
		line += fmt.Sprint(":", f.Line)
	default:
		line += fmt.Sprintf(", from %s:%d", f.Source, f.Line)
	}
	if s.ShowsSizes {
		line += fmt.Sprintf(" (%d bytes good, %d bad)", f.GoodSize, f.BadSize)
	}
	return line
}

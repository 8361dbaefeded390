package main

import (
	"fmt"
	"path/filepath"

	"example.com/sz/bisect"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/search"
	"example.com/sz/internal/search/report"
)

// printSummary leaves the names for last, where the eye and tail find them.
func printSummary(report *bisect.Report, s *config.Settings) {
	if report.Outcome != bisect.Found {
		return
	}
	several := ""
	if len(report.Culprits) > 1 {
		several = fmt.Sprint(" ", len(report.Culprits), " culprits")
	}
	fmt.Printf("Found%s in %d runs.\n", several, report.Runs)
	if s.Out != "" {
		fmt.Println("The executables and their outputs are beside", filepath.Join(s.Out, search.PageName))
	}
	switch rest := report.Rest; {
	case rest == nil:
	case rest.Complete:
		fmt.Println("All the other suspects together pass.")
	case rest.Pass:
		fmt.Println("All the other suspects together pass, but not every set that overlaps these could be tried.")
	default:
		fmt.Println("The other suspects together do not pass, and the test could not single out more culprits.")
	}
	for _, c := range report.Culprits {
		if several != "" {
			fmt.Println()
		}
		printCulprit(c, s.All)
	}
}

var kindNotes = map[bisect.Kind]string{
	bisect.KindSet:   "These fail only together.",
	bisect.KindGroup: "These cannot be separated.",
	bisect.KindFile:  "The file cannot be split.",
	bisect.KindData:  "The fault is in data, not in code.",
}

func printCulprit(c bisect.Culprit, sizes bool) {
	if c.Reproduce != "" {
		fmt.Printf("To build the failing hybrid:\n  %s\n", c.Reproduce)
	}
	if c.Confidence != 0 {
		fmt.Printf("Allowing for a flaky failure, confidence in this culprit is %s.\n", report.Percent(c.Confidence))
	}
	if c.Hang {
		fmt.Println("The failure is a hang: it timed out again with a longer limit.")
	}
	if e := c.Explanation; e != nil {
		fmt.Println(e.Summary)
		for _, note := range e.Notes {
			fmt.Println(" ", note)
		}
		for _, warning := range e.Warnings {
			fmt.Println("Warning:", warning)
		}
		if e.Reproducer != "" {
			fmt.Println("The reproducer is in", e.Reproducer)
		}
	}
	if note := kindNotes[c.Kind]; note != "" {
		fmt.Println(note)
	}
	if c.Kind == bisect.KindFile {
		fmt.Println("culprit: the whole of", c.Functions[0].File)
		return
	}
	for _, f := range c.Functions {
		line := "culprit: " + f.Name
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
		if sizes {
			line += fmt.Sprintf(" (%d bytes good, %d bad)", f.GoodSize, f.BadSize)
		}
		fmt.Println(line)
	}
}

// Package report shows a search's result to people: as lines of text, and as one HTML file that needs nothing else.
package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"time"

	"example.com/sz/bisect"
)

// Page is all that the page shows.
type Page struct {
	*bisect.Report
	Good, Bad, Test string
	// IsJIT means that the hybrids are plans for a program, and not executables.
	IsJIT bool
	// Evidence is parallel to the report's culprits.
	Evidence []Evidence
	Steps    []Step
}

// Evidence is what sets a culprit's hybrid apart from the one without it.
type Evidence struct {
	// GoodFile and BadFile are the executables, and the endings say how their runs ended.
	GoodFile, BadFile     string
	GoodEnding, BadEnding string
	Stdout, Stderr        Comparison
	// Code is parallel to the first of the culprit's functions.
	Code []Code
}

// Code is a function on both sides, or the reason why it cannot be shown.
type Code struct {
	Comparison
	Name, Problem string
}

// Step is a probe: one run of the test.
type Step struct {
	What     string
	Verdict  bisect.Verdict
	Reason   string
	Duration time.Duration
	Resumed  bool
	// Bad holds the intervals of the suspects that were bad.
	Bad []Interval
	// Pictured means that Bad is drawn. It is unset for an executable that is not a hybrid of the suspects.
	Pictured bool
}

// An Interval is a part of the list of suspects, from 0 to 1.
type Interval struct{ From, To float64 }

//go:embed page.html
var pageTemplate string

// The picture of a step's suspects is this wide, and each interval in it at least this wide, in pixels.
const (
	pictureWidth = 300
	minBarWidth  = 2
)

func barX(i Interval) string {
	return fmt.Sprintf("%.1f", min(i.From*pictureWidth, pictureWidth-minBarWidth))
}

func barWidth(i Interval) string {
	return fmt.Sprintf("%.1f", max((i.To-i.From)*pictureWidth, minBarWidth))
}

// Write writes the page. All that it takes from the user or the program is escaped.
func (p *Page) Write(w io.Writer) error {
	page, err := template.New("").Funcs(template.FuncMap{
		"wrongCall": CallSentence,
		"debugger":  debuggerCommand,
		"diff":      diffLines,
		"lines":     LinesSentence,
		"passages":  Passages,
		"reduction": reductionSentence,
		"linkTitle": linkTitle,
		"list":      names,
		"number":    func(index int) int { return index + 1 },
		"percent":   percent,
		"round":     func(d time.Duration) time.Duration { return d.Round(100 * time.Microsecond) },
		"x":         barX,
		"width":     barWidth,
	}).Parse(pageTemplate + metricTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}

// percent shows a confidence, and never rounds it up.
func percent(fraction float64) string { return fmt.Sprintf("%.2f%%", math.Floor(fraction*1e4)/100) }

package report

// This file shows a search with -metric: in words, and as a chart of the culprits' shares.

import (
	_ "embed"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/support/words"
)

// Share words a fraction of the gap as a percentage, with its error if it has one.
func Share(share, errorBar float64) string {
	const digits = 3
	if errorBar == 0 {
		return significant(100*share, digits) + "%"
	}
	if errorBar < 0.02 {
		return fmt.Sprintf("%.1f%% ± %.1f%%", 100*share, math.Ceil(1000*errorBar)/10)
	}
	return fmt.Sprintf("%s%% ± %.0f%%", significant(math.Round(100*share), 2*digits), 100*errorBar)
}

// significant rounds to so many digits, and uses an exponent only for what is very large or small.
func significant(value float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	if rounded == 0 {
		return "0" // with no sign
	}
	if size := math.Abs(rounded); size >= 1 && size < 1e15 {
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'g', -1, 64)
}

// Gap says how the metric differs between the builds, as a clause.
func Gap(m *bisect.Metric) string {
	if m.Name == bisect.MetricTime {
		seconds := func(s float64) time.Duration { return time.Duration(s * 1e9).Round(10 * time.Microsecond) }
		direction := "slower"
		if m.Gap < 0 {
			direction = "faster"
		}
		return fmt.Sprintf("the good build takes %v of processor time and the bad one %v, which is %s %s",
			seconds(m.Good), seconds(m.Bad), Share(math.Abs(m.Gap)/m.Good, m.GapError/m.Good), direction)
	}
	digits, gap := 17, significant(m.Gap, 6)
	if m.Noisy {
		gap = significant(m.Gap, 3) + " ± " + significant(m.GapError, 2)
		const usual = 4
		digits = usual
		if m.Gap != 0 { // enough for it to show
			digits += int(min(17-usual, math.Log10(math.Abs(m.Good/m.Gap)+1)))
		}
	}
	good, bad := significant(m.Good, digits), significant(m.Bad, digits)
	if good == bad {
		return fmt.Sprintf("the builds both give about %s, with a gap of %s", good, gap)
	}
	return fmt.Sprintf("the good build gives %s and the bad one %s, a gap of %s", good, bad, gap)
}

// explained says how much of the gap the culprits make, and how much is left.
func explained(r *bisect.Report) string {
	m := r.Metric
	subject := "Together the culprits make"
	if len(r.Culprits) == 1 {
		subject = "The culprit makes"
	}
	left := Share(m.Left, m.ExplainedError) + " is left"
	if math.Abs(m.Left) <= m.ExplainedError && m.Noisy {
		left = "what is left is within the noise"
	} else if m.Left < 0 {
		left = "the rest takes back " + Share(-m.Left, m.ExplainedError)
	}
	return fmt.Sprintf("%s %s of the gap, and %s.", subject, Share(m.Explained, m.ExplainedError), left)
}

func sentence(clause string) string { return "T" + clause[len("t"):] + "." }

var metricKindNotes = map[bisect.Kind]string{
	bisect.KindSet:   "These have their effect only together.",
	bisect.KindGroup: kindNotes[bisect.KindGroup],
	bisect.KindFile:  kindNotes[bisect.KindFile],
	bisect.KindData:  "The effect comes from data, or from what initialises them.",
}

// writeRanking ends with a line for each culprit, largest first.
func (s Summary) writeRanking(w io.Writer) {
	first := s.Culprits[0]
	writeVerdict(w, first.Explanation)
	fmt.Fprintf(w, "Found %s in %d runs.\n", words.Count(len(s.Culprits), "culprit"), s.Runs)
	if s.Page != "" && s.IsJIT {
		fmt.Fprintln(w, "The chart is in", s.Page+", and the plans are beside it")
	} else if s.Page != "" {
		fmt.Fprintln(w, "The chart is in", s.Page+", and the executables are beside it")
	}
	fmt.Fprintln(w, sentence(Gap(s.Metric)))
	fmt.Fprintln(w, explained(s.Report))
	for _, note := range s.Metric.Notes {
		fmt.Fprintln(w, note)
	}
	for _, set := range s.Partners {
		fmt.Fprintf(w, "Not at fault, but they move it when only some of them are bad: %s.\n", names(set))
	}
	if !s.IsJIT {
		fmt.Fprintf(w, "To build the hybrid with the first culprit alone:\n  %s\n", first.Reproduce)
	} else if first.Reproduce != "" {
		fmt.Fprintf(w, "To run the test with just the first culprit bad:\n  %s\n", first.Reproduce)
	}
	if first.Explanation != nil {
		writeExplanation(w, first.Explanation)
	}
	for _, c := range s.Culprits {
		for _, note := range rankingNotes(c) {
			fmt.Fprintf(w, "%s: %s\n", shortTitle(c), note)
		}
	}
	for _, c := range s.Culprits {
		fmt.Fprintf(w, "culprit: %s: %s\n", s.longTitle(c), Share(c.Effect, c.EffectError))
	}
}

func rankingNotes(c bisect.Culprit) (notes []string) {
	if len(c.Binaries) > 0 {
		notes = append(notes, "It is in "+words.FirstFew(c.Binaries)+".")
	}
	if note := metricKindNotes[c.Kind]; note != "" {
		notes = append(notes, note)
	}
	return append(notes, c.Notes...)
}

func shortTitle(c bisect.Culprit) string {
	switch c.Kind {
	case bisect.KindLink:
		return linkTitle(c)
	case bisect.KindFile:
		return "the whole of " + c.Functions[0].File
	}
	return names(c.Functions)
}

func (s Summary) longTitle(c bisect.Culprit) string {
	if c.Kind == bisect.KindLink || c.Kind == bisect.KindFile {
		return shortTitle(c)
	}
	var members []string
	for _, f := range c.Functions {
		members = append(members, s.describe(f))
	}
	return words.FirstFew(members)
}

//go:embed metric.html
var metricTemplate string

// A chart has a bar for each culprit, and two for the totals. Its places are percentages of its width.
type chart struct {
	Gap, Explained string
	Bars           []bar
	// Zero and Whole are where none of the gap is, and all of it.
	Zero, Whole float64
}

type bar struct {
	Title, Share string
	// Culprit counts from 1, and is 0 for a total.
	Culprit int
	// Class is the bar's style.
	Class string
	// The bar starts at X. Its error bar goes from Low to High.
	X, Width, Low, High float64

	share, errorBar float64
}

// Chart is the data of metric.html.
func (p *Page) Chart() any {
	m := p.Metric
	c := chart{Gap: sentence(Gap(m))}
	if len(p.Culprits) == 0 {
		return c
	}
	c.Explained = explained(p.Report)
	for i, each := range p.Culprits {
		b := bar{Title: shortTitle(each), Culprit: i + 1, share: each.Effect, errorBar: each.EffectError}
		b.Class = "along"
		if each.Effect < 0 {
			b.Class = "against"
		}
		c.Bars = append(c.Bars, b)
	}
	if len(p.Culprits) > 1 {
		c.Bars = append(c.Bars, bar{Title: "Together", Class: "total", share: m.Explained, errorBar: m.ExplainedError})
	}
	c.Bars = append(c.Bars, bar{Title: "Left", Class: "total", share: m.Left, errorBar: m.ExplainedError})
	c.layOut()
	return c
}

func (c *chart) layOut() {
	low, high := 0.0, 1.0
	for _, b := range c.Bars {
		low = min(low, b.share-b.errorBar)
		high = max(high, b.share+b.errorBar)
	}
	const margin = 4 // for the axis's labels
	place := func(share float64) float64 { return margin + (share-low)/(high-low)*(100-2*margin) }
	c.Zero, c.Whole = place(0), place(1)
	for i := range c.Bars {
		b := &c.Bars[i]
		b.Share = Share(b.share, b.errorBar)
		b.X = place(min(0, b.share))
		b.Width = place(max(0, b.share)) - b.X
		b.Low, b.High = place(b.share-b.errorBar), place(b.share+b.errorBar)
	}
}

// Effect says in sentences what a culprit does to the metric.
func (p *Page) Effect(c bisect.Culprit) []string {
	return append([]string{"Alone, it makes " + Share(c.Effect, c.EffectError) + " of the gap."}, rankingNotes(c)...)
}

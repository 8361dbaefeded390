package bench

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"unicode/utf8"
)

//go:embed chart.svg.tmpl
var chartText string

// The chart is a panel for each metric, one under another. Ratios lie on a logarithmic axis, so
// that twice and half are equally far from 1.
const (
	plotLeft   = 150.0
	plotRight  = 720.0
	lineHeight = 16.0
	markHeight = 13.0
	rowGap     = 7.0
	// letterWidth is generous, since the font is the viewer's.
	letterWidth = 8.0
	// seriesStyles is the number of styles that the template has for marks.
	seriesStyles = 4
)

type panel struct {
	Title          string
	Y, Top, Bottom float64
	Legend, Rows   []label
	Ticks          []label
	Marks          []mark
}

type label struct {
	Text   string
	X, Y   float64
	Series int
	Strong bool
}

// mark is a median at X, with its range.
type mark struct {
	label
	Low, High float64
	Tip       string
}

// Chart returns the comparisons as an SVG image that needs no other file.
func (r *Report) Chart() ([]byte, error) {
	var panels []panel
	y := 2 * lineHeight
	for _, m := range metrics {
		if comparisons := r.comparisons(m); len(comparisons) > 0 {
			panels = append(panels, r.panel(m, comparisons, y))
			y = panels[len(panels)-1].Bottom + 3.5*lineHeight
		}
	}
	left := 0.0 // long names widen the image
	for _, p := range r.Programs {
		left = min(left, plotLeft-16-letterWidth*float64(utf8.RuneCountInString(p.Name)))
	}
	chart, err := template.New("").Parse(chartText)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = chart.Execute(&out, map[string]any{
		"Panels":  panels,
		"Method":  r.method(),
		"MethodY": y,
		"Height":  y + lineHeight,
		"Left":    left,
		"Width":   plotRight + 60 - left,
	})
	return out.Bytes(), err
}

// axis is a logarithmic scale from 2**low to 2**high.
type axis struct{ low, high float64 }

// newAxis returns the shortest axis that holds all the ratios, and at least 1/2 to 2.
func newAxis(comparisons []Comparison) axis {
	a := axis{low: -1, high: 1}
	for _, c := range comparisons {
		for _, ratio := range c.Ratios {
			a.low = min(a.low, math.Floor(math.Log2(ratio.Min)))
			a.high = max(a.high, math.Ceil(math.Log2(ratio.Max)))
		}
	}
	return a
}

func (a axis) x(ratio float64) float64 {
	return math.Round(plotLeft + (plotRight-plotLeft)*(math.Log2(ratio)-a.low)/(a.high-a.low))
}

// ticks labels each power of two.
func (a axis) ticks(y float64) (ticks []label) {
	for power := a.low; power <= a.high; power++ {
		text := fmt.Sprint(math.Exp2(power))
		if power < 0 {
			text = fmt.Sprint("1/", math.Exp2(-power))
		}
		ticks = append(ticks, label{Text: text, X: a.x(math.Exp2(power)), Y: y, Strong: power == 0})
	}
	return ticks
}

// panel lays out one metric from y down: a title, a legend, and a row for each program and for the mean.
func (r *Report) panel(m *metric, comparisons []Comparison, y float64) panel {
	better := "left"
	if m.isSpeed {
		better = "right"
	}
	p := panel{Title: fmt.Sprintf("%s (%s is better)", m.title, better), Y: y}
	for i, c := range comparisons {
		y += lineHeight
		text := fmt.Sprintf("%s, %s %s", c.Side, m.relation(), c.Peer)
		p.Legend = append(p.Legend, label{Text: text, X: plotLeft, Y: y, Series: i % seriesStyles})
	}
	y += lineHeight
	p.Top = y
	scale := newAxis(comparisons)
	addRow := func(name string, isMean bool) {
		middle := y + markHeight*float64(len(comparisons)+1)/2
		p.Rows = append(p.Rows, label{Text: name, X: plotLeft - 12, Y: middle, Strong: isMean})
		for i, c := range comparisons {
			y += markHeight
			ratio, ok := c.Ratios[name]
			if isMean {
				ratio = c.Mean
			} else if !ok {
				continue
			}
			median := label{Text: number(ratio.Median), X: scale.x(ratio.Median), Y: y}
			median.Series = i % seriesStyles
			median.Strong = isMean
			p.Marks = append(p.Marks, mark{
				label: median,
				Low:   scale.x(ratio.Min),
				High:  scale.x(ratio.Max),
				Tip:   name + ": " + ratio.String(),
			})
		}
		y += rowGap
	}
	for _, program := range r.Programs {
		addRow(program.Name, false)
	}
	addRow("geometric mean", true)
	p.Bottom = y + rowGap
	p.Ticks = scale.ticks(p.Bottom + 10)
	return p
}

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
	plotLeft, plotRight = 150.0, 720.0
	lineHeight          = 16.0
	markHeight          = 13.0
	rowGap              = 7.0
	// letterWidth is generous, since the font is the viewer's.
	letterWidth = 8.0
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
		"Panels": panels, "Method": r.method(), "MethodY": y, "Height": y + lineHeight, "Left": left, "Width": plotRight + 60 - left,
	})
	return out.Bytes(), err
}

func (r *Report) panel(m *metric, comparisons []Comparison, y float64) panel {
	better := "left"
	if m.isSpeed {
		better = "right"
	}
	p := panel{Title: fmt.Sprintf("%s (%s is better)", m.title, better), Y: y}
	low, high := -1.0, 1.0 // powers of two
	for i, c := range comparisons {
		y += lineHeight
		p.Legend = append(p.Legend, label{Text: fmt.Sprintf("%s, %s %s", c.Side, m.relation(), c.Peer), X: plotLeft, Y: y, Series: i % 4})
		for _, ratio := range c.Ratios {
			low, high = min(low, math.Floor(math.Log2(ratio.Min))), max(high, math.Ceil(math.Log2(ratio.Max)))
		}
	}
	place := func(ratio float64) float64 {
		return math.Round(plotLeft + (plotRight-plotLeft)*(math.Log2(ratio)-low)/(high-low))
	}
	y += lineHeight
	p.Top = y
	addRow := func(name string, isMean bool) {
		p.Rows = append(p.Rows, label{Text: name, X: plotLeft - 12, Y: y + markHeight*float64(len(comparisons)+1)/2, Strong: isMean})
		for i, c := range comparisons {
			y += markHeight
			ratio, ok := c.Ratios[name]
			if isMean {
				ratio, ok = c.Mean, true
			}
			if ok {
				at := label{number(ratio.Median), place(ratio.Median), y, i % 4, isMean}
				p.Marks = append(p.Marks, mark{at, place(ratio.Min), place(ratio.Max), name + ": " + ratio.String()})
			}
		}
		y += rowGap
	}
	for _, program := range r.Programs {
		addRow(program.Name, false)
	}
	addRow("geometric mean", true)
	p.Bottom = y + rowGap
	for power := low; power <= high; power++ {
		text := fmt.Sprint(math.Exp2(power))
		if power < 0 {
			text = fmt.Sprint("1/", math.Exp2(-power))
		}
		p.Ticks = append(p.Ticks, label{Text: text, X: place(math.Exp2(power)), Y: p.Bottom + 10, Strong: power == 0})
	}
	return p
}

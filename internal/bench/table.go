package bench

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// number formats x with three significant digits, or all those before the point.
func number(x float64) string {
	exponent := int(math.Floor(math.Log10(x * 1.0005))) // the factor allows for 9.996 rounding up to 10.0
	decimals := min(3, max(0, 2-exponent))
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

func (s Spread) String() string {
	if low, high := number(s.Min), number(s.Max); low != high {
		return fmt.Sprintf("%s (%s-%s)", number(s.Median), low, high)
	}
	return number(s.Median)
}

// method says in a line where the values come from.
func (r *Report) method() string {
	cpu := cmp.Or(r.CPU, "an unknown processor")
	text := fmt.Sprintf("Values are medians, with ranges. Rounds: %d. LLVM %s on %s, %d cores.",
		r.Rounds, r.LLVM, cpu, r.Cores)
	if r.Hybrid != nil {
		subject := r.Sides[len(r.Sides)-1]
		text += fmt.Sprintf(" The run time of %s is that of its hybrid with %s.", subject, r.Hybrid.Good)
	}
	return text
}

// Text returns the tables, and then all that went wrong.
func (r *Report) Text() string {
	var out strings.Builder
	for _, m := range metrics {
		r.writeMetric(&out, m)
	}
	if len(r.Figures) > 0 {
		r.writeFigures(&out)
	}
	if out.Len() > 0 {
		fmt.Fprintln(&out, r.method())
	}
	r.writeOutcomes(&out)
	return out.String()
}

func (r *Report) writeFigures(out *strings.Builder) {
	rows := [][]string{{"Figure", "Side", "On", "Value", ""}}
	for _, f := range r.Figures {
		value, unit := "failed", ""
		if f.Value != nil {
			value, unit = f.Value.String(), f.Unit
		}
		rows = append(rows, []string{strings.ReplaceAll(f.Name, "_", " "), f.Side, f.On, value, unit})
	}
	writeTable(out, rows)
}

// writeMetric writes a table with a row for each program, and a column for each side and each comparison.
func (r *Report) writeMetric(out *strings.Builder, m *metric) {
	comparisons := r.comparisons(m)
	header := append([]string{m.title + ", " + m.unit}, r.Sides...)
	mean := append([]string{"geometric mean"}, make([]string, len(r.Sides))...)
	for _, c := range comparisons {
		title := c.Side + " / " + c.Peer
		if m.isSpeed {
			title = c.Peer + " / " + c.Side
		}
		header = append(header, title)
		mean = append(mean, c.Mean.String())
	}
	rows := [][]string{header}
	measured := false
	for _, p := range r.Programs {
		row := append([]string{p.Name}, slices.Repeat([]string{"-"}, len(header)-1)...)
		for side := range r.Sides {
			if values := m.of(p, side); values != nil {
				row[1+side] = number(summarize(values).Median * m.scale)
				measured = true
			}
		}
		for i, c := range comparisons {
			if ratio, ok := c.Ratios[p.Name]; ok {
				row[1+len(r.Sides)+i] = ratio.String()
			}
		}
		rows = append(rows, row)
	}
	if len(comparisons) > 0 && len(r.Programs) > 1 {
		rows = append(rows, mean)
	}
	if measured {
		writeTable(out, rows)
	}
}

func writeTable(out *strings.Builder, rows [][]string) {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	_ = table.Flush() // a Builder never fails
	out.WriteString("\n")
}

func (r *Report) writeOutcomes(out *strings.Builder) {
	writeFailure := func(what, reason string) {
		fmt.Fprintf(out, "\n%s: %s\n", what, strings.ReplaceAll(strings.TrimSpace(reason), "\n", "\n    "))
	}
	counts := map[Outcome]int{}
	for _, p := range r.Programs {
		if p.Reason != "" {
			writeFailure(p.Name, p.Reason)
		}
		for _, result := range p.Results {
			counts[result.Outcome]++
			if result.Reason != "" {
				writeFailure(fmt.Sprintf("%s, %s: %s", p.Name, result.Side, result.Outcome), result.Reason)
			}
			if result.Bisect != "" {
				fmt.Fprintf(out, "To find the function at fault:\n%s\n", result.Bisect)
			}
		}
	}
	for _, f := range r.Figures {
		if f.Reason != "" {
			writeFailure(fmt.Sprintf("%s, %s, %s", f.Name, f.On, f.Side), f.Reason)
		}
	}
	switch {
	case r.Failed():
	case counts[Passed] > 0:
		out.WriteString("Every run was right.\n")
	case counts[Built] > 0:
		out.WriteString("All was built; -run also runs and checks it.\n")
	}
}

package report

import (
	"fmt"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"example.com/sz/internal/hybrid/inspect"
)

// These keep a page small enough for a browser, and the comparison quick.
const (
	maxInstructions = 20_000
	maxOutputLines  = 2_000
	maxLineLength   = 1_000
	// outputContext is how many equal lines of output are shown before the first difference.
	outputContext = 5
)

// Comparison is two texts side by side.
type Comparison struct {
	rows []row
}

type row struct {
	Good, Bad cell
	Differs   bool
	// Note stands in place of lines that are left out.
	Note string
}

// cell is one side of a row.
type cell struct {
	Label, Text string
	// key is what is compared: a whole line, or the shape of an instruction.
	key string
}

// CompareCode lines up two disassemblies.
func CompareCode(good, bad []inspect.Instruction) Comparison {
	cells := func(code []inspect.Instruction) (cells []cell) {
		for _, i := range code {
			cells = append(cells, cell{Label: i.Offset, Text: i.Text, key: i.Shape})
		}
		return cells
	}
	return compare(cells(good), cells(bad), maxInstructions, maxInstructions)
}

// CompareOutput lines up two outputs, from shortly before their first difference.
func CompareOutput(good, bad []byte) Comparison {
	cells := func(text []byte) (cells []cell) {
		for line := range strings.Lines(string(text)) {
			shown := strings.TrimSuffix(line, "\n")
			if len(shown) > maxLineLength {
				shown = shown[:maxLineLength] + "…"
			}
			shown = strings.ToValidUTF8(shown, "\ufffd")
			cells = append(cells, cell{Label: fmt.Sprint(len(cells) + 1), Text: shown, key: line})
		}
		return cells
	}
	return compare(cells(good), cells(bad), outputContext, maxOutputLines)
}

// compare diffs at most limit lines of each side, starting context lines before the first difference.
func compare(good, bad []cell, context, limit int) (c Comparison) {
	same := 0
	for same < min(len(good), len(bad)) && good[same].key == bad[same].key {
		same++
	}
	if skipped := same - context; skipped > 1 {
		c.rows = append(c.rows, row{Note: fmt.Sprint(skipped, " equal lines")})
		good, bad = good[skipped:], bad[skipped:]
	}
	keys := func(cells []cell) (keys []string) {
		for _, c := range cells[:min(len(cells), limit)] {
			keys = append(keys, c.key)
		}
		return keys
	}
	for _, op := range difflib.NewMatcher(keys(good), keys(bad)).GetOpCodes() {
		for i := range max(op.I2-op.I1, op.J2-op.J1) {
			var r row
			if op.I1+i < op.I2 {
				r.Good = good[op.I1+i]
			}
			if op.J1+i < op.J2 {
				r.Bad = bad[op.J1+i]
			}
			r.Differs = r.Good.key != r.Bad.key
			c.rows = append(c.rows, r)
		}
	}
	if more := max(len(good), len(bad)) - limit; more > 0 {
		c.rows = append(c.rows, row{Note: fmt.Sprint(more, " more lines are not shown")})
	}
	return c
}

// Rows returns the rows for the page's template.
func (c Comparison) Rows() []row { return c.rows }

package hunt

import (
	"context"

	"example.com/sz/bisect"
)

// conclude fills in the report.
func (h *hunt) conclude(_ context.Context, found answer, report *bisect.Report) error {
	for _, c := range found.culprits {
		report.Culprits = append(report.Culprits, h.describe(c))
	}
	report.Rest, report.Runs = found.rest, len(h.history)
	for _, r := range h.history {
		if r.resumed {
			report.Resumed++
		}
	}
	return nil
}

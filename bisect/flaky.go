package bisect

import (
	"context"
	"slices"
)

// In a flaky search one failure is proof, and a pass is only evidence. How much depends on how often
// the fault shows, which is measured: roughly before a search, and again on the set that it finds.
// A wrong turn costs only runs, because each member must then be shown to be needed.
const (
	failuresToSearch = 4
	failuresToReport = 8
	searchDoubt      = 0.02
	reportDoubt      = 0.001
	// minRepeats allows for a smaller hybrid that shows a fault less readily than the one measured.
	minRepeats = 10
	// patience is how many runs in a row may pass before a failure counts as gone.
	patience = 100
)

// measure runs a failing hybrid until it has failed so many times, and takes its rate as the fault's.
func (p *prober) measure(ctx context.Context, set []int, failures int) error {
	t := p.tally(set)
	for quiet := 0; t.fails < failures; {
		verdicts, err := p.ask(ctx, slices.Repeat([][]int{set}, min(p.Width, 2*(failures-t.fails))))
		if err != nil {
			return err
		}
		quiet += len(verdicts)
		if slices.Contains(verdicts, Fail) {
			quiet = 0
		} else if quiet >= patience {
			return ErrTooRare
		}
	}
	p.rate = *t
	return nil
}

// chanceOfPassing is the chance that a hybrid with this record passes its next runs, by Laplace's
// rule of succession, which allows for how little a short record says.
func (t tally) chanceOfPassing(runs int) float64 {
	chance := 1.0
	for i := range runs {
		chance *= float64(t.passes+i+1) / float64(t.passes+t.fails+i+2)
	}
	return chance
}

// repeats is how many passes in a row leave no more than this doubt that a hybrid is sound.
func (p *prober) repeats(doubt float64) int {
	runs := 1
	for p.Flaky && p.rate.chanceOfPassing(runs) > doubt {
		runs++
	}
	return runs
}

// repeatsToReport is how many passes each of so many hybrids needs, for an answer to rest on them.
func (p *prober) repeatsToReport(hybrids int) int {
	if !p.Flaky {
		return 1
	}
	return max(minRepeats, p.repeats(reportDoubt/float64(hybrids)))
}

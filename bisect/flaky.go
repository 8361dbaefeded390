package bisect

// A flaky fault shows only in some runs. One failure still proves that a hybrid holds the fault, but
// a pass may be luck. The problem is to know how many passes in a row are enough to call a hybrid
// sound. That depends on the fault's failure rate, which is unknown.
//
// So the search measures the rate on hybrids that are known to hold the fault: roughly on all the
// candidates before it narrows them, and more closely on the set that it finds. The runs are few, so
// it does not take fails/runs as exact. It uses Laplace's rule of succession, which is the Bayesian
// estimate from a uniform prior. After p passes and f failures, a faulty hybrid passes its next run
// with the chance
//
//	(p+1) / (p+f+2)
//
// and its next k runs with the product of k such terms, each counting one more pass. A hybrid is
// called sound once that product is no more than the accepted risk. For example, after 4 passes and
// 4 failures, a risk of 2% takes 9 passes in a row. A rate known to be exactly a half would take 6.
//
// There are two levels of risk. A wrong turn while narrowing costs only runs, because each member of
// the set must afterwards be shown to be needed. So narrowing accepts a high risk, and only the
// probes that the answer rests on are held to a low one. See narrow.go for how a bisection goes on
// when no pass is certain.

import (
	"context"
	"slices"
)

const (
	// failuresToSearch and failuresToReport are how many failures the rate is measured on: before
	// narrowing, and before a set is reported.
	failuresToSearch = 4
	failuresToReport = 8

	// searchRisk and reportRisk are the accepted chances of taking a faulty hybrid for a sound one:
	// in one step of narrowing, and in all the probes behind an answer together.
	searchRisk = 0.02
	reportRisk = 0.001

	// minPassesToReport allows for a smaller hybrid that fails less often than the one measured.
	minPassesToReport = 10

	// maxRunsWithoutFailure is how many runs in a row may show no failure before it counts as gone.
	maxRunsWithoutFailure = 100
)

// measureRate probes a faulty hybrid until it has failed the given number of times, and takes its
// failure rate as the fault's.
func (p *prober) measureRate(ctx context.Context, set []int, failures int) error {
	t := p.tallyOf(set)
	runsWithoutFailure := 0
	for t.fails < failures {
		runs := min(p.Width, 2*(failures-t.fails))
		verdicts, err := p.run(ctx, slices.Repeat([][]int{set}, runs))
		if err != nil {
			return err
		}
		if slices.Contains(verdicts, Fail) {
			runsWithoutFailure = 0
			continue
		}
		runsWithoutFailure += runs
		if runsWithoutFailure >= maxRunsWithoutFailure {
			return ErrTooRare
		}
	}
	p.faultyRuns = *t
	return nil
}

// chanceOfPassing returns the chance that a hybrid with this tally passes all of its next runs, by
// the rule of succession.
func (t tally) chanceOfPassing(runs int) float64 {
	chance := 1.0
	for i := range runs {
		passes := t.passes + i
		chance *= float64(passes+1) / float64(passes+t.fails+2)
	}
	return chance
}

// passesNeeded returns how many passes in a row show that a hybrid is sound, at the given risk.
func (p *prober) passesNeeded(risk float64) int {
	if !p.Flaky {
		return 1
	}
	passes := 1
	for p.faultyRuns.chanceOfPassing(passes) > risk {
		passes++
	}
	return passes
}

// passesToReport returns how many passes each hybrid needs, if an answer rests on the given number
// of hybrids. They share reportRisk equally, which is the Bonferroni correction.
func (p *prober) passesToReport(hybrids int) int {
	if !p.Flaky {
		return 1
	}
	return max(minPassesToReport, p.passesNeeded(reportRisk/float64(hybrids)))
}

// confidence returns a lower bound on the chance that none of these hybrids passed only by luck.
func (p *prober) confidence(passed [][]int) float64 {
	confidence := 1.0
	for _, set := range passed {
		confidence -= p.faultyRuns.chanceOfPassing(p.tallyOf(set).passes)
	}
	return confidence
}

package search

// This file puts what -metric has found in the report's terms.

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/search/metric"
	"example.com/sz/internal/search/report"
	"example.com/sz/internal/search/runner"
)

// share words a change as a share of the builds' gap.
func (r *ranker) share(change metric.Estimate) string {
	share := change.ShareOf(r.gap)
	return report.Share(share.Value, share.Error)
}

func (r *ranker) remark(format string, args ...any) {
	r.remarks = append(r.remarks, fmt.Sprintf(format, args...))
}

func (r *ranker) sameCodeHint() string {
	if !r.tester.sameCode {
		return ""
	}
	return r.tester.flakyHint()
}

// orderFindings puts last those that make a slower build faster, or a faster one slower. For any other
// number, a drift is as large whichever way it goes.
func (r *ranker) orderFindings() {
	if r.tester.test.Metric != runner.ProcessorTime {
		return
	}
	var along, against []metric.Finding
	for _, f := range r.ranking.Findings {
		if f.Effect.ShareOf(r.gap).Value > 0 {
			along = append(along, f)
		} else {
			against = append(against, f)
		}
	}
	r.ranking.Findings = slices.Concat(along, against)
}

// spreadThinly is the outcome of a ranking that has no findings.
func (r *ranker) spreadThinly(ranking metric.Ranking, kind string) error {
	if ranking.IsCutShort || ranking.Refuted > 0 {
		return inconclusive("the gap is real, but no %s stands out from the noise. "+
			"A longer input, a quieter machine or more -metric-runs may show one", kind)
	}
	return inconclusive("the gap is spread thinly: no %s makes more than about %s of it", kind, r.bound(ranking))
}

func (r *ranker) bound(ranking metric.Ranking) string {
	return report.Share(math.Abs(ranking.Bound/r.gap.Value), 0)
}

// remarkOnSplit says how far the stage's hybrids stand for the builds.
func (r *ranker) remarkOnSplit(wanted metric.Estimate) {
	split := r.stage.pairing.Split
	switch {
	case r.hasPatterns():
		r.remark("The selected functions make %s of the gap.", r.share(wanted))
	case !r.shown.Minus(wanted).ShareOf(r.gap).Exceeds(metric.Tolerance):
	case split.IsPrepared() && slices.Contains(r.subject.build.Splits, hybrid.AsIs):
		r.remark("Compiled for mixing, the functions show %s of the builds' gap. "+
			"-split as-is ranks them as they were compiled.", r.share(r.shown))
	default:
		r.remark("Hybrids show %s of the builds' gap.", r.share(r.shown))
	}
	if r.dropsUnused {
		r.remark("Hybrids were linked with %s, to leave out the other side's code.", dropUnused.Words[0])
	}
	if split != r.subject.build.Splits[0] {
		r.remark("Finer hybrids did not show the gap, so these are %s.", split.Describe())
	}
}

func (r *ranker) describeGap() *bisect.Metric {
	median := slices.Sorted(slices.Values(r.goodValues))[len(r.goodValues)/2]
	fromOrigin := func(offset float64) float64 {
		value, _ := new(big.Float).Add(r.origin, big.NewFloat(offset)).Float64()
		return metric.Clamp(value)
	}
	return &bisect.Metric{
		Name:     r.options.Metric.Name,
		Noisy:    r.meter.IsNoisy,
		Good:     fromOrigin(median),
		Bad:      fromOrigin(median + r.gap.Value),
		Gap:      r.gap.Value,
		GapError: r.gap.Error,
		Left:     1,
	}
}

// annotate adds the gap and the effects to a report that has its culprits.
func (r *ranker) annotate(result *bisect.Report) {
	if !r.hasGap {
		return
	}
	m := r.describeGap()
	result.Metric = m
	if len(result.Culprits) == 0 {
		return
	}
	var sum float64
	for i, f := range r.ranking.Findings {
		r.describeFinding(f, &result.Culprits[i])
		sum += result.Culprits[i].Effect
	}
	explained := r.ranking.Explained.ShareOf(r.gap)
	m.Explained = explained.Value
	m.ExplainedError = explained.Error
	m.Left = 1 - explained.Value
	if !r.ranking.Adds {
		r.remark("Their effects do not add: one at a time, they come to %s.", report.Share(sum, 0))
	}
	r.remarkOnRest()
	m.Notes = r.remarks
}

func (r *ranker) describeFinding(f metric.Finding, c *bisect.Culprit) {
	share := f.Effect.ShareOf(r.gap)
	c.Effect = share.Value
	c.EffectError = share.Error
	c.SameSymptom = share.Value > 0
	if c.Kind == bisect.KindSet && f.IsTied {
		c.Kind = bisect.KindGroup
		c.Notes = append(c.Notes, "Parted, they give no number or a wild one, so some may be only partners.")
	}
	if f.Last != nil {
		c.Notes = append(c.Notes, fmt.Sprintf("With the other culprits bad, it makes %s.", r.share(*f.Last)))
	}
}

// remarkOnRest says what is known of the part of the gap that no culprit makes.
func (r *ranker) remarkOnRest() {
	unexplained := r.shown.Minus(r.ranking.Explained)
	switch {
	case r.ranking.IsCutShort:
		r.remark("The runs were used up. Another suspect may make as much as %s: raise -metric-runs.",
			r.bound(r.ranking))
	case unexplained.ShareOf(r.gap).Exceeds(metric.Tolerance) && r.ranking.Bound > 0:
		r.remark("No other suspect makes more than about %s.", r.bound(r.ranking))
	}
	if r.rest != nil && r.rest.Minus(r.gap.Minus(r.ranking.Explained)).ShareOf(r.gap).Exceeds(metric.Tolerance) {
		r.remark("With the culprits good and all else bad, %s of the gap stays.", r.share(*r.rest))
	}
}

// narrowForExplaining keeps only an answer's first culprit, and reports whether -explain can work on it.
func (r *ranker) narrowForExplaining(found *answer) bool {
	if !r.judgeBetween(found.good.Run, found.culprits[0].run.Run) {
		return false
	}
	found.culprits = found.culprits[:1]
	return true
}

// judgeBetween reports whether the metric can give verdicts. From then on a run fails if its number is that of bad,
// and passes if it is that of good.
func (r *ranker) judgeBetween(good, bad *runner.Run) bool {
	if r.meter.IsNoisy {
		r.events.Notef("-explain is left out: it needs a metric that is the same in every run")
		return false
	}
	r.tester.test.Landmarks = &runner.Landmarks{Good: good, Bad: bad, Tolerance: 0.5}
	clear(r.tester.latest)
	return true
}

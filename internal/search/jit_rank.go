package search

// This file is -metric among routines. A program may take longer to compile a module with one side than with the other.
// So each hybrid compiles all modules with both, and two hybrids differ only in the code that runs.

import (
	"context"
	"fmt"

	"example.com/sz/bisect"
	"example.com/sz/internal/jit/plan"
	"example.com/sz/internal/search/metric"
)

func (d *jitDriver) rankRoutines(ctx context.Context) (jitAnswer, error) {
	ranked, err := d.rank(ctx, func(r *ranker) (answer, error) { return d.rankAll(ctx, r) })
	r := ranked.ranker
	if err != nil {
		return jitAnswer{ranker: r}, err
	}
	ans := jitAnswer{good: ranked.good, ranker: r}
	ans.Cures, ans.Partners = ranked.cures, r.ranking.Partners
	for _, f := range r.ranking.Findings {
		c := jitCulprit{plan: d.culpritPlan(f.Members)}
		c.Members = f.Members
		c.run, err = d.tester.once(ctx, d.probeOf("the culprit alone", c.plan).keepingOutput(), d.tester.limit())
		if err != nil {
			return jitAnswer{}, err
		}
		ans.culprits = append(ans.culprits, c)
	}
	return ans, nil
}

// rankAll leaves the findings in r.
func (d *jitDriver) rankAll(ctx context.Context, r *ranker) (answer, error) {
	keys, err := d.readLogs()
	if err == nil {
		err = r.measureGap(ctx)
	}
	if err != nil {
		return answer{}, err
	}
	hybrids, err := d.hybridsWithGap(ctx, r, keys)
	if err == nil {
		r.ranking, err = r.rankAmong(ctx, hybrids, hybrids, r.shown)
	}
	if err != nil {
		return answer{}, err
	}
	if len(r.ranking.Findings) == 0 {
		return answer{}, r.spreadThinly(r.ranking, "routine")
	}
	r.orderFindings()
	if d.hasPatterns() {
		r.remark("The selected routines make %s of the gap.", r.share(r.shown))
	} else if r.shown.Minus(r.gap).ShareOf(r.gap).Exceeds(metric.Tolerance) {
		r.remark("Hybrids show %s of the builds' gap.", r.share(r.shown))
	}
	cured := d.newPlan(plan.Bad)
	d.choose(cured, r.ranking.Members(), plan.Good)
	control := d.measuredProbe(noneBad, d.planOf(nil))
	return r.measureRest(ctx, r.newAnswer(control), d.measuredProbe("all but the culprits bad", cured))
}

// hybridsWithGap chooses the first key under which the suspects show the builds' gap, or with patterns some of it.
func (d *jitDriver) hybridsWithGap(ctx context.Context, r *ranker, keys []plan.Key) (*metric.Hybrids, error) {
	for _, d.key = range keys {
		if err := d.selectSuspects(); err != nil {
			return nil, err
		}
		hybrids := r.meter.Hybrids(len(d.suspects), func(ctx context.Context, bad []int) (float64, error) {
			what := fmt.Sprintf("%d of %d bad", len(bad), len(d.suspects))
			if len(bad) == 0 {
				what = noneBad
			}
			return r.measure(ctx, d.measuredProbe(what, d.planOf(bad)))
		})
		shown, fits, err := r.show(ctx, hybrids, r.gap)
		r.shown = shown
		if err != nil || fits || d.hasPatterns() && shown.IsClear() {
			return hybrids, err
		}
	}
	reason := "Neither their names nor their code may be the same from run to run"
	if d.hasPatterns() {
		reason = "It needs one that -include or -exclude leaves out"
	} else if len(keys) == 1 || d.options.Metric.Name == bisect.MetricTime {
		reason = "The rest may be in the time that the sides take to compile them"
	}
	return nil, inconclusive("the builds differ, but the routines show %s of that gap. %s", r.share(r.shown), reason)
}

func (d *jitDriver) measuredProbe(what string, p *plan.Plan) probe {
	p.CompilesBoth = true
	return d.probeOf(what, p)
}

// explains reports whether -explain works on the culprit at an index. With a metric that is only the first.
func (d *jitDriver) explains(found jitAnswer, index int) bool {
	if !d.options.Explain || found.ranker == nil {
		return d.options.Explain
	}
	return index == 0 && found.ranker.judgeBetween(found.good.Run, found.culprits[0].run.Run)
}

// This file is the search of szbisect -jit, among the routines that a program compiles while it runs.
//
// There is nothing to build. A probe's "executable" is a plan, which the program reads: see package plan. The runs of
// the good and the bad build show what routines there are, and those are the suspects. jit_routines.go lists them,
// jit_plans.go makes and runs the probes, jit_rank.go ranks by a metric, and jit_report.go describes what is found.

package search

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/jit/plan"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/progress"
)

// A jitDriver has a driver with no build and no stage.
type jitDriver struct {
	*driver
	sides [len(program.Roles)]build.JITSide
	// records is the directory of the program's logs and modules. A resumed search needs it beside the journal.
	records string
	// routines are all that have been logged, in that order. key tells them apart, and suspects are the selected.
	routines []plan.Routine
	key      plan.Key
	suspects []jitSuspect
	// firstRoutines are those of the good build's first run.
	firstRoutines []plan.Routine
}

// A jitCulprit is a confirmed set of suspects.
type jitCulprit struct {
	blame.Culprit
	plan *plan.Plan
	run  result
}

func runJIT(ctx context.Context, o Options, work *workspace, events progress.Sink) (*bisect.Report, error) {
	test, err := o.Test.Test(nil)
	if err != nil {
		return nil, err
	}
	test.Variables = []string{} // the command has no {}
	test.Metric = o.Metric.kind()
	s := &subject{options: o, test: test, width: o.Strategy.Jobs, testFiles: guessTestFiles(test, "")}
	s.executor = &planExecutor{local{test: test, dir: work.dir}, work.path(planErrorsName)}
	defer s.executor.close()
	d := &jitDriver{driver: &driver{options: o, events: events, work: work, subject: s}}
	if err := d.prepare(ctx); err != nil {
		return nil, err
	}
	d.tester = newTester(s, work.journal, o.Strategy.Flaky, events)
	defer d.tester.close()
	d.tester.sameCode = o.Build.Good == o.Build.Bad

	result := &bisect.Report{Version: bisect.ReportVersion, Outcome: bisect.Found, Culprits: []bisect.Culprit{}}
	found, err := d.find(ctx)
	for errors.Is(err, errOnlySlow) {
		found, err = d.find(ctx)
	}
	if end, ok := errors.AsType[*outcomeError](err); ok {
		result.Outcome = end.outcome
		result.Reason = end.reason
		err = work.journal.Retire()
	}
	if err != nil {
		return nil, err
	}
	return result, d.conclude(ctx, found, result)
}

// A jitAnswer is what the search has found.
type jitAnswer struct {
	blame.Result
	culprits []jitCulprit
	// good is the last run, in which nothing is bad.
	good result
	// ranker is set if the culprits were ranked by a metric.
	ranker *ranker
}

func (d *jitDriver) find(ctx context.Context) (jitAnswer, error) {
	const fixedRuns = 8 // the unmixed builds, the controls, the confirmation and the cure
	d.tester.expect(1, fixedRuns)
	if err := d.checkGoodBuild(ctx); err != nil {
		return jitAnswer{}, err
	}
	if err := d.survey(ctx); err != nil {
		return jitAnswer{}, err
	}
	if d.options.Metric.Name != "" {
		if ans, err := d.rankRoutines(ctx); !errors.Is(err, errNoNumber) {
			return ans, err
		}
	}
	if err := d.checkBadBuild(ctx); err != nil {
		return jitAnswer{}, err
	}
	keys, err := d.readLogs()
	if err != nil {
		return jitAnswer{}, err
	}
	for _, d.key = range keys {
		if err := d.selectSuspects(); err != nil {
			return jitAnswer{}, err
		}
		d.tester.expect(len(d.suspects), fixedRuns)
		all := make([]int, len(d.suspects))
		for i := range all {
			all[i] = i
		}
		r, err := d.tester.reproduce(ctx, d.probeOf("all the suspects bad", d.planOf(all)), d.tester.limit())
		if err != nil {
			return jitAnswer{}, err
		}
		if r.verdict == bisect.Fail {
			return d.bisect(ctx, r.Run)
		}
		if err := d.tester.recheck(ctx, d.unmixed(program.Bad)); err != nil {
			return jitAnswer{}, err
		}
	}
	if d.hasPatterns() {
		return jitAnswer{}, d.selectionPasses()
	}
	return jitAnswer{}, inconclusive("the bad build fails, but not with just the routines bad that were seen in it. " +
		"Neither their names nor their code may be the same from run to run")
}

func (d *jitDriver) bisect(ctx context.Context, reference *runner.Run) (ans jitAnswer, err error) {
	t, count := d.tester, len(d.suspects)
	failure := func(set []int) *runner.Run {
		if len(set) == count {
			return reference
		}
		return t.failures[d.probeOfSet(set).id()]
	}
	search := blame.Search{
		Search:   bisect.Search{Suspects: count, Oracle: d.oracle, Width: t.width, Flaky: t.flaky},
		Symptoms: symptoms{t, reference, failure},
		Effort:   blame.Effort(count, t.width, true),
		Trusted:  true,
		Hasty:    t.good.Duration >= slowRun,
	}
	find := search.First
	if d.options.Strategy.All {
		find = search.All
	}
	ans.Result, err = find(ctx)
	if errors.Is(err, blame.ErrAlwaysFails) {
		return jitAnswer{}, t.contradiction(noneBad)
	}
	if err != nil {
		return jitAnswer{}, t.asOutcome(err)
	}
	for _, blamed := range ans.Culprits {
		c, err := d.confirmed(ctx, blamed)
		if err != nil {
			return jitAnswer{}, err
		}
		ans.culprits = append(ans.culprits, c)
	}
	if err := d.checkBothEnds(ctx, &ans); err != nil {
		return jitAnswer{}, err
	}
	return ans, nil
}

func (d *jitDriver) probeOfSet(set []int) probe {
	what := fmt.Sprintf("%d of %d bad", len(set), len(d.suspects))
	if len(set) == 0 {
		what = noneBad
	}
	return d.probeOf(what, d.planOf(set))
}

func (d *jitDriver) oracle(ctx context.Context, round [][]int) ([]bisect.Verdict, error) {
	probes := make([]probe, len(round))
	for i, set := range round {
		probes[i] = d.probeOfSet(set)
	}
	results, err := d.tester.round(ctx, probes, d.tester.limit())
	verdicts := make([]bisect.Verdict, len(round))
	for i, r := range results {
		verdicts[i] = r.verdict
	}
	return verdicts, err
}

// confirmed runs a culprit once more, and has the program keep its objects.
func (d *jitDriver) confirmed(ctx context.Context, blamed blame.Culprit) (c jitCulprit, err error) {
	set := slices.Concat(blamed.Members, blamed.Needs)
	c = jitCulprit{Culprit: blamed, plan: d.culpritPlan(set)}
	c.run, err = d.confirm(ctx, d.probeOfSet(set), d.probeOf("the culprit alone", c.plan).keepingOutput())
	if errors.Is(err, errUnconfirmed) {
		err = d.tester.contradiction("the culprit alone")
	}
	return c, err
}

// checkBothEnds tries the cure on the bad build itself, which also has the routines that no log has shown. The last run
// must be one that passes, to show that the test has not broken during the search.
func (d *jitDriver) checkBothEnds(ctx context.Context, ans *jitAnswer) error {
	t := d.tester
	if ans.Cures {
		cured := d.newPlan(plan.Bad)
		for _, c := range ans.culprits {
			d.choose(cured, c.Members, plan.Good)
		}
		r, err := t.repeat(ctx, d.probeOf("all but the culprit bad", cured), t.limit(), cureChances)
		if err != nil {
			return err
		}
		ans.Cures = r.verdict == bisect.Pass
		ans.IsCureUnknown = r.verdict == bisect.Skip
	}
	var err error
	ans.good, err = t.once(ctx, d.probeOfSet(nil).keepingOutput(), t.limit())
	if err == nil && ans.good.verdict == bisect.Fail {
		err = t.contradiction(noneBad)
	}
	return err
}

package search

import (
	"context"
	"errors"
	"fmt"
	"os"

	"example.com/sz/bisect"
	"example.com/sz/internal/search/explain"
	"example.com/sz/internal/search/report"
	"example.com/sz/internal/search/rerun"
	"example.com/sz/internal/search/runner"
)

// explain gives each culprit of the report its explanation.
func (d *driver) explain(ctx context.Context, found answer, result *bisect.Report) error {
	if found.ranker != nil && !found.ranker.narrowForExplaining(&found) {
		return nil
	}
	explainer := &explain.Explainer{
		Build:   d.subject.build,
		Pairing: d.stage.pairing,
		Tester:  prebuiltTester{d.tester},
		Scratch: d.work.dir,
	}
	if result.Culprits[0].Kind == bisect.KindLink {
		result.Culprits[0].Explanation = explain.ForLink(result.Culprits[0])
		return nil
	}
	d.events.Notef("explaining the culprit")
	findings, err := explainer.Sanitize(ctx)
	if err != nil {
		return err
	}
	explainer.Test, explainer.NoTest = d.storedTest(found)
	d.explainer = explainer
	for i, c := range found.culprits {
		findCall := func(ctx context.Context, changed []string) (explain.Call, error) {
			return d.findCall(ctx, c, changed, explainer.Test, i)
		}
		result.Culprits[i].Explanation, err = explainer.Explain(ctx, findings, explain.Case{
			Culprit:     result.Culprits[i],
			NeedsOthers: len(c.needs) > 0,
			Good:        found.good.Run,
			Bad:         c.run.Run,
			Reproducer:  d.work.outPath(numbered("reproducer", i)),
			FindCall:    findCall,
			Kit:         d.work.outPath(numbered("check", i)),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// storedTest returns the test in the form that outlives the search.
func (d *driver) storedTest(found answer) (*rerun.Test, error) {
	dir, err := os.Getwd()
	stored := &rerun.Test{
		Test:       d.tester.test,
		Dir:        dir,
		Good:       found.good.Run,
		Limit:      d.tester.limit(),
		Chances:    d.chances(),
		IsParallel: d.tester.width > 1,
		IsNoisy:    d.tester.isNoisy,
	}
	if d.subject.testHere != nil && err == nil {
		stored.Test, err = d.subject.testHere(d.work.outPath("runfiles"))
		stored.IsParallel = false // -j has counted executors
	}
	if err != nil {
		return nil, fmt.Errorf("the test cannot run on this machine: %w", err)
	}
	return stored, nil
}

// chances is how many runs an executable must pass, to count as free of the fault.
func (d *driver) chances() int {
	if d.tester.flaky {
		return cureChances
	}
	return 1
}

// reduce shrinks the reproducers. The reports are complete before it starts, and again when it ends or is stopped.
func (d *driver) reduce(ctx context.Context, result *bisect.Report, evidence []report.Evidence) error {
	if d.explainer == nil {
		return nil
	}
	earlier := d.explainer.Runs
	err := d.explainer.Reduce(ctx, d.options.ReduceTime, d.events)
	result.Runs += d.explainer.Runs - earlier
	return errors.Join(err, d.saveReports(result, evidence))
}

// A prebuiltTester tests the executables that package explain links.
type prebuiltTester struct{ *tester }

func (t prebuiltTester) Judge(ctx context.Context, what, executable string) (bisect.Verdict, error) {
	const chances = 20 // for a flaky failure to show
	r, err := t.repeat(ctx, probe{what: what, method: prebuilt, path: executable}, t.limit(), chances)
	return r.verdict, err
}

func (t prebuiltTester) Observe(
	ctx context.Context, what, executable string, options runner.Options,
) (*runner.Run, bisect.Verdict, error) {
	r, err := t.once(ctx, probe{what: what, method: prebuilt, path: executable, options: options}, t.longerLimit())
	return r.Run, r.verdict, err
}

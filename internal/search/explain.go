package search

import (
	"context"

	"example.com/sz/bisect"
	"example.com/sz/internal/search/explain"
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
	test, err := d.storedTest(found)
	if err != nil {
		return err
	}
	for i, c := range found.culprits {
		call, err := d.findCall(ctx, c, test, numbered("call", i))
		if err != nil {
			return err
		}
		result.Culprits[i].Explanation, err = explainer.Explain(ctx, findings, explain.Case{
			Culprit:     result.Culprits[i],
			NeedsOthers: len(c.needs) > 0,
			Good:        found.good.Run,
			Bad:         c.run.Run,
			Reproducer:  d.work.outPath(numbered("reproducer", i)),
			Call:        call,
		})
		if err != nil {
			return err
		}
	}
	return nil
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

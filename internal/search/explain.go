package search

import (
	"context"
	"log"

	"example.com/sz/bisect"
	"example.com/sz/internal/search/explain"
	"example.com/sz/internal/search/runner"
)

// explain gives each culprit of the report its explanation. good is a run with none of them bad.
func (h *hunt) explain(ctx context.Context, culprits []culprit, good result, report *bisect.Report) error {
	const chances = 20 // for a flaky failure to show
	lab := &explain.Lab{
		Build: h.build, Scratch: h.dir,
		Judge: func(ctx context.Context, what, executable string) (bisect.Verdict, error) {
			r, err := h.repeat(ctx, probe{what: what, method: prebuilt, path: executable}, h.limit(), chances)
			return r.verdict, err
		},
		Observe: func(ctx context.Context, what, executable string, options runner.Options) (*runner.Run, bisect.Verdict, error) {
			r, err := h.once(ctx, probe{what: what, method: prebuilt, path: executable, options: options}, h.longerLimit())
			return r.Run, r.verdict, err
		},
	}
	log.Printf("explaining %s", report.Culprits[0].Functions[0].Name)
	findings, err := lab.Sanitize(ctx)
	for i := 0; i < len(culprits) && err == nil; i++ {
		c := explain.Case{Culprit: report.Culprits[i], Good: good.Run, Bad: culprits[i].run.Run, Reproducer: h.out(numbered("reproducer", i))}
		report.Culprits[i].Explanation, err = lab.Explain(ctx, c, findings)
	}
	return err
}

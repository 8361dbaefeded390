package search

// If a hybrid of good functions only fails, the difference may lie in how it is linked.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/support/shell"
)

// searchLink bisects the differences between the good build's link and the hybrids'. If the good
// side fails even without them, that is a dead end.
func (d *driver) searchLink(ctx context.Context, cause goodSideError) (answer, error) {
	deadEnd := splitError{goodSideFails, inconclusive(
		"the good build passes, but not a hybrid of good functions only (%s). "+
			"The test may depend on addresses, or on the executable's bytes%s", cause.run.reason, cause.run.output())}
	changes := d.stage.pairing.LinkChanges()
	if len(changes) == 0 {
		return answer{}, deadEnd
	}
	withOnly := func(set []int) probe { return d.stage.linkProbe(changes, set).keepingOutput() }
	goodLink := withOnly(nil)
	good, err := d.tryLink(ctx, goodLink, 1)
	if err != nil {
		return answer{}, err
	}
	if good.verdict != bisect.Pass {
		return answer{}, deadEnd
	}
	search := bisect.Search{Suspects: len(changes), Flaky: d.tester.flaky}
	search.Oracle = func(ctx context.Context, round [][]int) ([]bisect.Verdict, error) {
		r, err := d.tryLink(ctx, withOnly(round[0]), 1)
		// Changes that do not link count as passing, so a flag that needs another is reported with that one.
		if r.Run == nil {
			r.verdict = bisect.Pass
		}
		return []bisect.Verdict{r.verdict}, err
	}
	set, err := search.First(ctx)
	if err != nil {
		return answer{}, d.tester.asOutcome(err)
	}
	c := culprit{hybrid: withOnly(set.Members), confidence: set.Confidence}
	for _, i := range set.Members {
		c.changes = append(c.changes, changes[i])
	}
	c.hybrid.what = "the good objects with " + describeChanges(c.changes)
	c.run, err = d.tryLink(ctx, c.hybrid, failureChances)
	if err == nil && c.run.verdict != bisect.Fail {
		err = d.tester.contradiction(c.hybrid.what)
	}
	if err != nil {
		return answer{}, err
	}
	cure := d.stage.probe("the bad objects without that", linked, d.stage.allBut(nil))
	cure.undone = c.changes
	cured, err := d.tryLink(ctx, cure, cureChances)
	ans := answer{culprits: []culprit{c}, good: good, goodHybrid: goodLink}
	ans.recordCure(cured)
	return ans, err
}

// linkProbe is the hybrid with nothing bad, whose link has only some of the changes.
func (s *stage) linkProbe(changes []build.LinkChange, made []int) probe {
	p := s.probe(fmt.Sprintf("%d of %d differences in the link", len(made), len(changes)), linked, nil)
	for i, change := range changes {
		if !slices.Contains(made, i) {
			p.undone = append(p.undone, change)
		}
	}
	return p
}

// tryLink tests a probe that may fail to link. If it does, the result has no run and the verdict Skip.
func (d *driver) tryLink(ctx context.Context, p probe, chances int) (result, error) {
	r, err := d.tester.repeat(ctx, p, d.tester.limit(), chances)
	if _, failedToLink := errors.AsType[splitError](err); failedToLink {
		return result{verdict: bisect.Skip}, nil
	}
	return r, err
}

func describeChanges(changes []build.LinkChange) string {
	formats := map[build.LinkChangeKind]string{
		build.OtherCompiler: "a link by %s",
		build.AddedFlag:     "%s",
		build.RemovedFlag:   "no %s",
	}
	var parts []string
	for _, change := range changes {
		parts = append(parts, fmt.Sprintf(formats[change.Kind], shell.Join(change.Words...)))
	}
	return strings.Join(parts, " and ")
}

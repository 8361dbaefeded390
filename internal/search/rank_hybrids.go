package search

// This file connects package metric, which knows suspects by number, with a stage and the tester.

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/search/metric"
)

// measure runs a probe once, and returns its number less the origin.
func (r *ranker) measure(ctx context.Context, p probe) (float64, error) {
	t := r.tester
	p.isRepeated = true
	results, err := t.round(ctx, []probe{p}, t.limit())
	if err != nil {
		return 0, err
	}
	if results[0].verdict != bisect.Pass {
		return 0, metric.ErrFails
	}
	value, err := t.test.Metric.Value(results[0].Run)
	if err != nil {
		return 0, err
	}
	offset, _ := new(big.Float).Sub(value, r.origin).Float64()
	return metric.Clamp(offset), nil
}

// dropUnused, when it is undone, makes a link leave out the bodies that have lost.
var dropUnused = build.LinkChange{Kind: build.RemovedFlag, Words: []string{"-Wl,--gc-sections"}}

// linkedProbe is the ordinary link of a hybrid of the current stage.
func (r *ranker) linkedProbe(what string, bad []int) probe {
	p := r.stage.probe(what+", linked", linked, bad)
	if r.dropsUnused {
		p.undone = []build.LinkChange{dropUnused}
	}
	return p
}

// hybrids are those of some groups of the current stage.
func (r *ranker) hybrids(how method, suspects []int) *metric.Hybrids {
	s := r.stage
	return r.meter.Hybrids(len(suspects), func(ctx context.Context, bad []int) (float64, error) {
		what := fmt.Sprintf("%d of %d bad", len(bad), len(suspects))
		if len(bad) == 0 {
			what = noneBad
		} else if len(bad) == 1 {
			what = s.describeGroups(pick(suspects, bad)) + " bad"
		}
		if how == linked {
			return r.measure(ctx, r.linkedProbe(what, pick(suspects, bad)))
		}
		return r.measure(ctx, s.probe(what, how, pick(suspects, bad)))
	})
}

// show measures the gap of some hybrids, and reports whether it can stand for another. If they give no
// number, it cannot.
func (r *ranker) show(
	ctx context.Context, h *metric.Hybrids, wanted metric.Estimate,
) (shown metric.Estimate, fits bool, err error) {
	const least, most = 0.6, 2
	shown, err = h.GapBeside(ctx, wanted)
	if errors.Is(err, metric.ErrFails) {
		r.events.Notef("a hybrid gives no number with none or all of the suspects bad")
		return metric.Estimate{}, false, nil
	}
	ratio := shown.Value / wanted.Value
	return shown, shown.IsClear() && ratio >= least && ratio <= most, err
}

// mustShow is a dead end unless the linked hybrids of some groups show the gap. The last split need only
// show a part of it.
func (r *ranker) mustShow(
	ctx context.Context, groups []int, wanted metric.Estimate,
) (links *metric.Hybrids, shown metric.Estimate, err error) {
	r.dropsUnused = false
	links = r.hybrids(linked, groups)
	shown, fits, err := r.show(ctx, links, wanted)
	if err == nil && !fits && !r.meter.IsNoisy && r.stage.pairing.Split != hybrid.Files {
		// A hybrid holds both bodies of each function, so a metric of size would not move.
		r.dropsUnused = true
		trimmed := r.hybrids(linked, groups)
		if trimmedShown, trimmedFits, err := r.show(ctx, trimmed, wanted); err != nil || trimmedFits {
			return trimmed, trimmedShown, err
		}
		r.dropsUnused = false
	}
	_, hasNext := r.nextSplit(r.stage.pairing.Split)
	isLastResort := !hasNext && r.hasTriedLink
	if err != nil || fits || isLastResort && shown.IsClear() && shown.Value/wanted.Value > 0 {
		return links, shown, err
	}
	r.events.Notef("linked hybrids show %s of the gap", r.share(shown))
	return nil, shown, splitError{gapChanges, inconclusive("the builds differ, but hybrids show %s of that gap. "+
		"It may depend on where things lie in memory, or on the executable as a file", r.share(shown))}
}

func (r *ranker) rankAmong(
	ctx context.Context, probed, links *metric.Hybrids, gap metric.Estimate,
) (metric.Ranking, error) {
	laterRuns := 25
	if r.meter.IsNoisy {
		laterRuns = 100
	}
	r.tester.task.Expect(laterRuns)
	return metric.Search{Probed: probed, Linked: links, Gap: gap, All: r.options.Strategy.All}.Rank(ctx)
}

// rankByPatching fails with errRelink unless the switchboard agrees with ordinary links.
func (r *ranker) rankByPatching(ctx context.Context, wanted metric.Estimate) (err error) {
	s := r.stage
	s.board, err = s.pairing.LinkSwitchboard(ctx, r.work.path(switchboardName))
	if err != nil && (ctx.Err() != nil || build.IsOutOfRoom(err)) {
		return err
	}
	if err != nil {
		return fmt.Errorf("%w; %w", err, errRelink)
	}
	board := r.hybrids(patched, s.suspects)
	shown, fits, err := r.show(ctx, board, wanted)
	if err != nil {
		return err
	}
	if !fits {
		return fmt.Errorf("the switchboard shows %s of the gap; %w", r.share(shown), errRelink)
	}
	r.shown = shown
	r.ranking, err = r.rankAmong(ctx, board, r.hybrids(linked, s.suspects), shown)
	isRefuted := err == nil && len(r.ranking.Findings) == 0 && r.ranking.Refuted > 0 && !r.ranking.IsCutShort
	if isRefuted || errors.Is(err, metric.ErrFails) {
		return fmt.Errorf("ordinary links do not bear the switchboard out; %w", errRelink)
	}
	return err
}

func (r *ranker) rankByLinking(ctx context.Context, suspects []int, wanted metric.Estimate) error {
	if len(suspects) == 0 {
		return splitError{gapChanges, inconclusive("the builds' numbers differ, but no function or datum does")}
	}
	links, shown, err := r.mustShow(ctx, suspects, wanted)
	if err != nil {
		return err
	}
	r.shown = shown
	r.ranking, err = r.rankAmong(ctx, links, links, shown)
	return err
}

// newAnswer starts one from a control that has run.
func (r *ranker) newAnswer(control probe) answer {
	return answer{goodHybrid: control, good: r.tester.latest[control.id()]}
}

// newCulprit starts one from a hybrid that has run.
func (r *ranker) newCulprit(alone probe) culprit {
	return culprit{hybrid: alone, run: r.tester.latest[alone.id()]}
}

// measureRest completes an answer by comparing its control with the bad build less the culprits. They stand
// even if that cannot be done.
func (r *ranker) measureRest(ctx context.Context, ans answer, cure probe) (answer, error) {
	var rest metric.Estimate
	var err error
	if cure.id() != ans.goodHybrid.id() {
		both := []probe{ans.goodHybrid, cure}
		measure := func(ctx context.Context, bad []int) (float64, error) { return r.measure(ctx, both[len(bad)]) }
		rest, err = r.meter.Hybrids(1, measure).GapBeside(ctx, r.gap)
	}
	_, failedToLink := errors.AsType[splitError](err)
	if failedToLink || errors.Is(err, metric.ErrFails) || errors.Is(err, metric.ErrSpent) {
		r.remark("What stays of the gap without the culprits could not be measured.")
		return ans, nil
	}
	r.rest = &rest
	share := rest.ShareOf(r.gap)
	const vague = 0.5 // an error that would let most of the gap stay unseen
	ans.cures = !share.Exceeds(metric.Tolerance) && share.Error < vague
	return ans, err
}

// lastFailure describes the latest run that gave no number.
func (r *ranker) lastFailure() string {
	for _, run := range slices.Backward(r.tester.history) {
		if run.verdict != bisect.Pass {
			return fmt.Sprintf("The last to give none was %s (%s)%s", run.what, run.reason, run.output())
		}
	}
	return ""
}

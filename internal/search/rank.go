package search

// With -metric there is a gap in a number where an ordinary search has a failure. Package metric ranks
// suspects; this file chooses which suspects, and how their hybrids are made.
//
// Preparing the sides stops inlining, and a switchboard adds a jump to each call. Either can change a
// time, and the first a rounding. So a hybrid is compared only with another that is made in the same way,
// and a way is used only if its hybrids show about the gap that the two builds have. The shares that are
// reported come from ordinary links.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/metric"
	"example.com/sz/internal/search/report"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/words"
)

// errNoNumber means that the bad build has no number to rank by, so that the search is an ordinary one.
var errNoNumber = errors.New("the bad build gives no number")

// A ranker runs a search with -metric, and holds what that has found.
type ranker struct {
	*driver
	meter *metric.Meter
	// origin is the good build's first number. Others are measured from it, so that no digit is lost.
	origin *big.Float
	// goodValues are the good build's.
	goodValues []float64
	rankResult
}

// A rankResult is all that is forgotten if the metric turns out to be noisy.
type rankResult struct {
	// gap is that between the builds. wanted is the part of it that the stage should show, and shown what it does.
	gap, wanted, shown   metric.Estimate
	hasGap, hasTriedLink bool
	// dropsUnused is set while hybrids are linked with [dropUnused].
	dropsUnused bool
	ranking     metric.Ranking
	// rest is what stays of the gap with the culprits good, if that is known.
	rest    *metric.Estimate
	remarks []string
}

// rank searches for what moves the metric, once the good build has passed. rankAll does that from the start.
func (d *driver) rank(ctx context.Context, rankAll func(*ranker) (answer, error)) (answer, error) {
	t := d.tester
	isTime := t.test.Metric == runner.ProcessorTime
	r := &ranker{driver: d, meter: metric.NewMeter(d.options.Metric.budget(), isTime)}
	t.flaky = true // a run that gives no number is repeated, and is no contradiction
	defer func() { t.flaky = false }()
	t.test.IgnoresOutput = true // a benchmark may print its own times
	if err := r.checkBuilds(ctx); err != nil {
		return answer{}, err
	}
	ans, err := rankAll(r)
	if errors.Is(err, metric.ErrNoisy) {
		d.events.Notef("%v, so the metric is noisy; starting again", err)
		r.rankResult = rankResult{}
		ans, err = rankAll(r)
	}
	switch {
	case errors.Is(err, metric.ErrSpent):
		err = inconclusive("%s were not enough: raise -metric-runs", words.Count(d.options.Metric.budget(), "run"))
	case errors.Is(err, metric.ErrFails):
		err = inconclusive("a build or a hybrid gives a number only in some runs. %s", r.lastFailure())
	}
	ans.ranker = r
	return ans, err
}

func (r *ranker) checkBuilds(ctx context.Context) (err error) {
	t := r.tester
	if t.good.NeverStarted() {
		return &outcomeError{bisect.GoodFails, "the good build does not start" + result{Run: t.good}.output()}
	}
	r.origin, err = t.test.Metric.Value(t.good)
	if err != nil {
		return err
	}
	if t.width > 1 {
		r.events.Notef("-metric runs hybrids one at a time, so that they do not disturb each other")
	}
	const chances = 2
	var bad result
	for range chances {
		bad, err = t.once(ctx, r.unmixed(program.Bad), t.limit())
		if err != nil || bad.verdict == bisect.Pass {
			t.bad = bad.Run
			return err
		}
	}
	r.events.Notef("%v (%s), so this is a search for the cause of that", errNoNumber, bad.reason)
	return errNoNumber
}

func (r *ranker) rankAll(ctx context.Context) (answer, error) {
	if err := r.measureGap(ctx); err != nil {
		return answer{}, err
	}
	if r.fileStage != nil {
		if err := r.narrowFiles(ctx); err != nil {
			return answer{}, err
		}
	}
	for {
		ans, err := r.rankStage(ctx)
		deadEnd, ok := errors.AsType[splitError](err)
		if !ok {
			return ans, err
		}
		if deadEnd.obstacle == gapChanges && !r.hasTriedLink {
			before := r.wanted
			ans, err = r.rankLink(ctx)
			if err != nil || len(ans.culprits) > 0 {
				return ans, err
			}
			if _, hasNext := r.nextSplit(r.stage.pairing.Split); r.wanted != before || !hasNext {
				continue
			}
		}
		next, err := r.fallBack(r.stage.pairing.Split, deadEnd)
		if err == nil {
			err = r.enterSplit(ctx, next)
		}
		if err != nil {
			return answer{}, err
		}
	}
}

// measureGap fails with an outcome unless the builds' numbers clearly differ.
func (r *ranker) measureGap(ctx context.Context) (err error) {
	t := r.tester
	isTime := t.test.Metric == runner.ProcessorTime
	if isTime && t.sameCode {
		return inconclusive("any gap in time is within the noise%s", t.flakyHint())
	}
	builds := r.meter.Hybrids(1, func(ctx context.Context, bad []int) (float64, error) {
		if len(bad) > 0 {
			return r.measure(ctx, r.unmixed(program.Bad))
		}
		value, err := r.measure(ctx, r.unmixed(program.Good))
		if err == nil {
			r.goodValues = append(r.goodValues, value)
		}
		return value, err
	})
	r.gap, err = builds.Gap(ctx)
	if err != nil {
		return err
	}
	// If the builds always print the same, a hybrid that does not is broken, and its time means nothing.
	t.test.IgnoresOutput = t.isNoisy
	r.hasGap = true
	r.wanted = r.gap
	m := r.describeGap()
	const placement = 0.01 // of a time: the same code at other addresses differs by that much
	switch {
	case !r.gap.IsClear() && !r.meter.IsNoisy:
		reason := fmt.Sprintf("both builds give %v, so there is nothing to search for", m.Good)
		return &outcomeError{bisect.NoFailure, reason + r.sameCodeHint() + r.recordingHint()}
	case !r.gap.IsClear():
		return inconclusive("the gap is within the noise: %s. A longer input, a quieter machine or more "+
			"-metric-runs would show a smaller one%s", report.Gap(m), r.sameCodeHint())
	case isTime && math.Abs(m.Gap) < placement*m.Good:
		return inconclusive("the gap is within the noise that comes from where code lies: %s", report.Gap(m))
	}
	r.events.Notef("%s", report.Gap(m))
	return nil
}

// narrowFiles takes apart the files that make the gap. If only a few differ, that is cheaper than ranking them.
func (r *ranker) narrowFiles(ctx context.Context) error {
	const fewFiles = 8
	s := r.fileStage
	r.stage = s
	guilty := s.suspects
	if len(guilty) > fewFiles {
		var err error
		guilty, err = r.rankFiles(ctx)
		if err != nil {
			return err
		}
	}
	if len(guilty) == 0 { // only the link can differ
		return nil
	}
	r.fileResult.files = s.filesOf(guilty)
	if s.hasOnlyFiles(r.fileResult.files) {
		r.fileResult.files = nil
	}
	return r.enterSplit(ctx, r.subject.build.Splits[0])
}

// rankFiles returns the groups of the files that make the gap, or all that differ if it cannot tell.
func (r *ranker) rankFiles(ctx context.Context) ([]int, error) {
	s := r.stage
	files := r.hybrids(linked, s.suspects)
	shown, fits, err := r.show(ctx, files, r.wanted)
	if err != nil || !fits {
		return s.suspects, err
	}
	ranking, err := r.rankAmong(ctx, files, files, shown)
	switch {
	case err != nil:
		return nil, err
	case len(ranking.Findings) == 0:
		return nil, r.spreadThinly(ranking, "file")
	case !ranking.Explained.IsClear():
		return s.suspects, nil
	}
	r.wanted = ranking.Explained
	guilty := pick(s.suspects, slices.Sorted(slices.Values(ranking.Members())))
	r.events.Notef("%s of the gap is in %s", r.share(r.wanted), words.FirstFew(s.filesOf(guilty)))
	if r.gap.Minus(r.wanted).ShareOf(r.gap).Exceeds(metric.Tolerance) {
		r.remark("Only the files that make %s of the gap were taken apart.", r.share(r.wanted))
	}
	return guilty, nil
}

// rankStage ranks the suspects of the current stage, on its switchboard if that shows the gap.
func (r *ranker) rankStage(ctx context.Context) (answer, error) {
	s := r.stage
	r.dropsUnused = false
	wanted, err := r.gapOfSelection(ctx)
	if err != nil {
		return answer{}, err
	}
	suspects := s.suspects
	r.ranking = metric.Ranking{}
	if s.canPatch() {
		err = r.rankByPatching(ctx, wanted)
	}
	if !s.canPatch() || errors.Is(err, errRelink) {
		if err != nil {
			r.events.Notef("%v", err)
		}
		if !r.hasPatterns() {
			suspects = slices.Concat(s.suspects, s.data)
		}
		err = r.rankByLinking(ctx, suspects, wanted)
	}
	if err != nil {
		return answer{}, err
	}
	if len(r.ranking.Findings) == 0 {
		return answer{}, r.spreadThinly(r.ranking, "function")
	}
	first := suspects[r.ranking.Findings[0].Members[0]]
	if s.items[first].WholeFile && r.needsFinerSplit() {
		return answer{}, splitError{fileStaysWhole, inconclusive("the file cannot be taken apart")}
	}
	r.remarkOnSplit(wanted)
	return r.answerOf(ctx, suspects)
}

// gapOfSelection returns what the suspects should show. With patterns, that is whatever they do show in
// an ordinary link, provided that all the functions would show the builds' gap.
func (r *ranker) gapOfSelection(ctx context.Context) (metric.Estimate, error) {
	s := r.stage
	if !r.hasPatterns() {
		return r.wanted, nil
	}
	if _, _, err := r.mustShow(ctx, s.allBut(nil), r.wanted); err != nil {
		return metric.Estimate{}, err
	}
	if len(s.suspects) == 0 {
		return metric.Estimate{}, inconclusive("the selected functions are the same on both sides")
	}
	selected, err := r.hybrids(linked, s.suspects).Gap(ctx)
	const advice = "one that -include or -exclude leaves out"
	switch {
	case errors.Is(err, metric.ErrFails):
		err = inconclusive("the selected functions give no number without %s. %s", advice, r.lastFailure())
	case err == nil && !selected.IsClear():
		err = inconclusive("the selected functions make %s of the gap: it needs %s", r.share(selected), advice)
	}
	return selected, err
}

// answerOf turns the ranking of a stage's suspects into culprits, and measures what stays without them.
func (r *ranker) answerOf(ctx context.Context, suspects []int) (answer, error) {
	s := r.stage
	r.orderFindings()
	ans := r.newAnswer(r.linkedProbe(noneBad, nil))
	for _, f := range r.ranking.Findings {
		groups := pick(suspects, f.Members)
		c := r.newCulprit(r.linkedProbe("the culprit alone", groups))
		c.groups = groups
		ans.culprits = append(ans.culprits, c)
	}
	for _, set := range r.ranking.Partners {
		ans.partners = append(ans.partners, pick(suspects, set))
	}
	others := s.allBut(pick(suspects, r.ranking.Members()))
	return r.measureRest(ctx, ans, r.linkedProbe("all but the culprits bad", others))
}

// rankLink ranks the differences between the good build's link and the hybrids', if they make most of the
// gap. If they make less, it returns no culprit, and takes that much off what the functions should show.
func (r *ranker) rankLink(ctx context.Context) (answer, error) {
	r.hasTriedLink = true
	s := r.stage
	changes := s.pairing.LinkChanges()
	if len(changes) == 0 {
		return answer{}, nil
	}
	links := r.meter.Hybrids(len(changes), func(ctx context.Context, made []int) (float64, error) {
		value, err := r.measure(ctx, s.linkProbe(changes, made))
		if _, failedToLink := errors.AsType[splitError](err); failedToLink { // one flag needs another
			err = metric.ErrFails
		}
		return value, err
	})
	shown, fits, err := r.show(ctx, links, r.gap)
	if err != nil || !shown.IsClear() {
		return answer{}, err
	}
	if !fits {
		r.wanted = r.wanted.Minus(shown)
		r.remark("The link, with %s, makes %s of the gap.", describeChanges(changes), r.share(shown))
		return answer{}, nil
	}
	r.ranking, err = r.rankAmong(ctx, links, links, shown)
	if err != nil || len(r.ranking.Findings) == 0 {
		return answer{}, err
	}
	r.shown = shown
	r.orderFindings()
	ans := r.newAnswer(s.linkProbe(changes, nil))
	for _, f := range r.ranking.Findings {
		c := r.newCulprit(s.linkProbe(changes, f.Members))
		c.changes = pick(changes, f.Members)
		ans.culprits = append(ans.culprits, c)
	}
	cure := s.probe("the bad objects without that", linked, s.allBut(nil))
	cure.undone = pick(changes, r.ranking.Members())
	return r.measureRest(ctx, ans, cure)
}

// pick returns the elements at those indices.
func pick[T any](all []T, indices []int) (picked []T) {
	for _, i := range indices {
		picked = append(picked, all[i])
	}
	return picked
}

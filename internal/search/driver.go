// Package search is szbisect's driver. It checks that the good build passes and the bad one fails,
// bisects the functions that differ, confirms what it finds, and reports it.
//
//	driver.go, options.go     the steps of a search, and what the user has asked for
//	errors.go                 the errors that change its course, and who raises and catches each
//	subject.go, bazel.go      the program and its test, here or as a Bazel target
//	recorded.go, tree.go      the same for the user's own build, and how its runs see the tree
//	files.go, link.go         finding the guilty files, or the guilty flags of the link
//	stage.go, splits.go       the suspects at one split, and falling back to the next
//	method.go                 choosing between the switchboard and linking
//	bisection.go, confirm.go  from suspects to culprits
//	rank*.go                  with -metric, from suspects to their shares of a gap
//	trace.go, twin.go         which of the suspects the test runs
//	layouts.go                whether the sides disagree on a type
//	answer.go                 the culprits, as they are handed to the report
//	probe.go, limits.go       an executable to test, and how long it may run
//	tester.go, executor.go    from a probe to a verdict
//	hints.go                  advice for when the builds do not pass and fail as they should
//	workspace.go, resume.go   the directory of -out, and its journal
//	describe.go, notes.go     the report's fields, and its sentences about each culprit
//	source.go, explain.go     a culprit's place in the source, and the cause that -explain finds
//	call.go, counting.go      the call of it that goes wrong
//	evidence.go               the files beside the report
//	jit*.go                   with -jit, the search among a running program's routines
package search

import (
	"context"
	"errors"
	"fmt"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/explain"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/progress"
)

// A driver runs one search of one program.
type driver struct {
	options Options
	events  progress.Sink
	work    *workspace
	subject *subject
	tester  *tester
	// stage is the program in the scope that is being searched. fileStage is that of whole files, if
	// the search starts from them, and fileResult is what it has found there.
	stage, fileStage *stage
	fileResult       fileResult
	layouts          layoutCheck
	// isResumed is set if the journal has runs to replay.
	isResumed bool
	// explainer is set once -explain has started.
	explainer *explain.Explainer
}

// Run searches a program. An error means a wrong call or a failed build; every other end is an
// outcome of the report.
func Run(ctx context.Context, o Options, events progress.Sink) (*bisect.Report, error) {
	work, err := openWorkspace(o.Out)
	if err != nil {
		return nil, err
	}
	defer work.close()
	if o.JIT {
		return runJIT(ctx, o, work, events)
	}
	open := openLocalSubject
	if o.Bazel.IsGiven() {
		open = openBazelSubject
	} else if o.Build.Inputs.Build != "" {
		open = openRecordedSubject
	}
	subject, err := open(ctx, o, work, events)
	if err != nil {
		return nil, err
	}
	defer subject.close()
	subject.test.Metric = o.Metric.kind()
	d := &driver{options: o, events: events, work: work, subject: subject}
	if err := d.prepare(ctx); err != nil {
		return nil, err
	}
	d.tester = newTester(subject, work.journal, o.Strategy.Flaky, events)
	defer d.tester.close()
	d.tester.sameCode = haveSameCode(work.path("good"), work.path("bad"))
	result, err := d.search(ctx)
	if err != nil && work.journal != nil && len(d.tester.history) > 0 {
		events.Notef("the runs so far are in %s: the same command carries on from there", work.outPath(journalName))
	}
	return result, err
}

// prepare links the unmixed builds, picks the suspects, and looks at the journal.
func (d *driver) prepare(ctx context.Context) error {
	b := d.subject.build
	d.events.Notef("building with %s (good) and %s (bad)", b.Good, b.Bad)
	if err := b.LinkBoth(ctx, d.work.path("good"), d.work.path("bad")); err != nil {
		return err
	}
	var err error
	if d.startsFromFiles() {
		err = d.enterScope(ctx, build.Scope{Split: hybrid.Files})
		d.fileStage = d.stage
	} else {
		err = d.enterSplit(ctx, b.Splits[0])
	}
	if err != nil {
		return err
	}
	return d.resume()
}

func (d *driver) search(ctx context.Context) (*bisect.Report, error) {
	ans, err := d.find(ctx)
	// Time-outs have misled the search, so it starts again. Each time the limit is longer, so the loop ends.
	for errors.Is(err, errOnlySlow) {
		ans, err = d.find(ctx)
	}
	result := &bisect.Report{
		Version:   bisect.ReportVersion,
		Outcome:   bisect.Found,
		Functions: d.stage.functionCount(),
		Culprits:  []bisect.Culprit{},
	}
	if end, ok := errors.AsType[*outcomeError](err); ok {
		result.Outcome = end.outcome
		result.Reason = end.reason
		// The user may now fix something that the journal does not track, so these runs must not be replayed.
		err = d.work.journal.Retire()
	}
	if err != nil {
		return nil, err
	}
	return result, d.conclude(ctx, ans, result)
}

func (d *driver) find(ctx context.Context) (answer, error) {
	const fixedRuns = 7 // the unmixed builds, the controls and the confirmation
	d.tester.expect(len(d.stage.suspects), fixedRuns)
	if err := d.checkGoodBuild(ctx); err != nil {
		return answer{}, err
	}
	if d.options.Metric.Name != "" {
		rankAll := func(r *ranker) (answer, error) { return r.rankAll(ctx) }
		if ans, err := d.rank(ctx, rankAll); !errors.Is(err, errNoNumber) {
			return ans, err
		}
	}
	if err := d.checkBadBuild(ctx); err != nil {
		return answer{}, err
	}
	d.fileResult = fileResult{failure: d.tester.bad}
	if d.fileStage == nil {
		return d.searchEachSplit(ctx)
	}
	d.stage = d.fileStage
	if len(d.stage.suspects) == 0 { // only the link can differ
		return d.searchEachSplit(ctx)
	}
	var err error
	d.fileResult, err = d.findFiles(ctx)
	if cause, ok := errors.AsType[goodSideError](err); ok {
		return d.searchLink(ctx, cause)
	}
	if err != nil {
		return answer{}, err
	}
	if d.stage.hasOnlyFiles(d.fileResult.files) {
		d.fileResult.files = nil
	}
	if err := d.enterSplit(ctx, d.subject.build.Splits[0]); err != nil {
		return answer{}, err
	}
	return d.searchEachSplit(ctx)
}

func (d *driver) hasPatterns() bool {
	patterns := d.subject.options.Patterns
	return len(patterns.Include)+len(patterns.Exclude) > 0
}

// unmixed is the probe of the good or the bad build.
func (d *driver) unmixed(role program.Role) probe {
	side := role.String()
	return probe{what: "the " + side + " build", method: prebuilt, path: d.work.path(side)}
}

func (d *driver) checkGoodBuild(ctx context.Context) error {
	if d.tester.good != nil {
		return nil
	}
	r, err := d.tester.once(ctx, d.unmixed(program.Good), d.tester.limit())
	switch {
	case err != nil:
		return err
	case r.verdict == bisect.Skip:
		return inconclusive("the test cannot tell whether the good build works%s", r.output())
	case r.verdict == bisect.Fail:
		reason := fmt.Sprintf("the good build fails (%s)%s", r.reason, r.output())
		if r.LacksEmulator() {
			reason += "\n" + runner.NoEmulator(d.unmixed(program.Good).path).Error()
		} else {
			reason += d.sharedFlagsHint()
		}
		return &outcomeError{bisect.GoodFails, reason}
	}
	return nil
}

func (d *driver) checkBadBuild(ctx context.Context) error {
	r, err := d.tester.reproduce(ctx, d.unmixed(program.Bad), d.tester.limit())
	switch {
	case err != nil:
		return err
	case r.verdict == bisect.Skip:
		return inconclusive("the test cannot tell whether the bad build works%s", r.output())
	case r.verdict == bisect.Fail:
		d.tester.bad = r.Run
		return nil
	case d.tester.good.NeverStarted(): // without -test, the bad build passes by failing as the good one does
		return &outcomeError{bisect.GoodFails, fmt.Sprintf("neither build starts (%s)%s", r.Ending(), r.output())}
	}
	reason := "the bad build passes, so there is nothing to search for" + d.tester.flakyHint() + d.recordingHint()
	return &outcomeError{bisect.NoFailure, reason}
}

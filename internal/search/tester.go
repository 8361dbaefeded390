package search

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/search/journal"
	"example.com/sz/internal/search/report"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/search/symptom"
	"example.com/sz/internal/support/progress"
)

// failureChances is how many runs a flaky failure gets in which to show. One that shows in a twentieth
// of its runs is then seen 99 times in 100.
const failureChances = 100

// A tester gets verdicts, from the journal or else from the executor, and notices when they contradict each other.
type tester struct {
	test     runner.Test
	executor executor
	journal  *journal.Journal
	width    int
	flaky    bool
	// sameCode is set if the two builds are the same program.
	sameCode bool
	events   progress.Sink
	task     *progress.Task
	// bisectionRuns is the estimate for one bisection of the current suspects.
	bisectionRuns int

	mu sync.Mutex
	limits
	history []result
	// latest holds each probe's last run that passed or failed, by id.
	latest map[string]result
	// failures holds the last run that failed, by id. bad is the bad build's.
	failures map[string]*runner.Run
	bad      *runner.Run
	// isNoisy is set once a run has passed with other output than the good build's.
	isNoisy bool
}

// A result is a run with its verdict.
type result struct {
	*runner.Run
	what    string
	verdict bisect.Verdict
	reason  string
	resumed bool
	// badIntervals are the parts of the list of suspects that were bad, for the report's page. It is nil
	// for a probe that has no place in that list.
	badIntervals []report.Interval
}

// newTester returns one that the caller must close.
func newTester(s *subject, runs *journal.Journal, flaky bool, events progress.Sink) *tester {
	return &tester{
		test:     s.test,
		executor: s.executor,
		journal:  runs,
		width:    s.width,
		flaky:    flaky,
		events:   events,
		task:     events.Begin("searching", 1),
		limits:   limits{timeout: s.options.Test.Timeout, firstLimit: s.firstLimit},
		latest:   map[string]result{},
		failures: map[string]*runner.Run{},
	}
}

func (t *tester) close() { t.task.End() }

// expect estimates the runs that are left, as one bisection of the suspects plus a number of other runs.
func (t *tester) expect(suspects, others int) {
	const flakyFactor = 8 // as measured for a failure that shows in half of its runs
	rounds := math.Ceil(math.Log(float64(max(suspects, 2))) / math.Log(float64(t.width+1)))
	t.bisectionRuns = int(rounds) * t.width
	if t.flaky {
		t.bisectionRuns *= flakyFactor
	}
	t.task.Expect(t.bisectionRuns + others)
}

// round tests up to t.width probes at once.
func (t *tester) round(ctx context.Context, probes []probe, limit time.Duration) ([]result, error) {
	if t.task.Left() <= len(probes) { // a set, or a second culprit, takes about one more bisection
		t.task.Expect(max(t.bisectionRuns, len(probes)))
	}
	results := make([]result, len(probes))
	ids := make([]string, len(probes))
	var fresh []probe
	var places []int // of the fresh probes, among all
	for i, p := range probes {
		ids[i] = p.id()
		if run := t.journal.Replay(ids[i]); run != nil {
			results[i] = t.judge(p, run, true)
		} else {
			fresh = append(fresh, p)
			places = append(places, i)
		}
	}
	err := t.executor.execute(ctx, fresh, limit, func(i int, run *runner.Run) (err error) {
		if fresh[i].isTraced {
			run.Called, err = fresh[i].stage.board.Marked()
		}
		if err != nil {
			return err
		}
		if err := t.journal.Record(ids[places[i]], run); err != nil {
			return err
		}
		results[places[i]] = t.judge(fresh[i], run, false)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, r := range results {
		if err := t.remember(probes[i].verdictID(), r); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// remember fails if a result contradicts the probe's last one. A time-out may only mean that the limit was too short.
func (t *tester) remember(id string, r result) error {
	if r.verdict == bisect.Skip {
		return nil
	}
	before, ok := t.latest[id]
	if ok && !t.flaky && before.verdict != r.verdict && !before.TimedOut && !r.TimedOut {
		return t.contradiction(r.what)
	}
	t.latest[id] = r
	if r.verdict == bisect.Fail {
		t.failures[id] = r.Run
	} else if r.Sum != t.good.Sum {
		t.isNoisy = true
	}
	return nil
}

func (t *tester) baseline() symptom.Baseline {
	return symptom.Baseline{Good: t.good, IsScripted: t.test.Command != "", IsNoisy: t.isNoisy}
}

func (t *tester) contradiction(what string) error {
	advice := "If the failure shows only in some runs, use -flaky"
	if t.flaky {
		advice = "-flaky allows for a failure that hides, but the test must never fail on good code"
	}
	if t.sameCode {
		advice = "No code differs between the two builds, so the test fails by itself"
	}
	if t.width > 1 {
		advice += ". Under -j, runs must share no file, and not print the hybrid's path or TMPDIR"
	}
	return inconclusive("the verdicts contradict each other (%s: both passed and failed). %s", what, advice)
}

func (t *tester) judge(p probe, run *runner.Run, resumed bool) result {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.observe(run)
	r := result{Run: run, what: p.what, resumed: resumed, badIntervals: badIntervalsOf(p)}
	r.verdict, r.reason = t.test.Judge(run, t.good)
	t.history = append(t.history, r)
	t.events.Send(progress.Run{
		Number:   len(t.history),
		What:     p.what,
		Verdict:  r.verdict.String(),
		Reason:   r.reason,
		Duration: run.Duration,
		Resumed:  resumed,
	})
	t.task.Add(1)
	return r
}

// once tests a probe once, or a few times if the test cannot tell.
func (t *tester) once(ctx context.Context, p probe, limit time.Duration) (result, error) {
	const tries = 3
	for try := 1; ; try++ {
		results, err := t.round(ctx, []probe{p}, limit)
		if err != nil {
			return result{}, err
		}
		isFirstRun := results[0].Run == t.good
		if results[0].verdict != bisect.Skip || try == tries || isFirstRun {
			return results[0], nil
		}
	}
}

// reproduce tests a probe that is expected to fail. A flaky failure is given many chances.
func (t *tester) reproduce(ctx context.Context, p probe, limit time.Duration) (result, error) {
	return t.repeat(ctx, p, limit, failureChances)
}

// repeat tests a probe until it fails: up to so many times if the failure is flaky, and else once.
func (t *tester) repeat(ctx context.Context, p probe, limit time.Duration, times int) (result, error) {
	r, err := t.once(ctx, p, limit)
	for runs := 1; t.flaky && err == nil && r.verdict == bisect.Pass && runs < times; runs += t.width {
		var results []result
		results, err = t.round(ctx, slices.Repeat([]probe{p}, t.width), limit)
		if i := slices.IndexFunc(results, func(r result) bool { return r.verdict == bisect.Fail }); i >= 0 {
			r = results[i]
		}
	}
	return r, err
}

// recheck runs probes again whose verdicts ought to have agreed. If one changes, the test is flaky,
// and that ends the search.
func (t *tester) recheck(ctx context.Context, probes ...probe) error {
	if t.flaky {
		return nil // under -flaky, a probe that passed has already been repeated
	}
	for round := range slices.Chunk(probes, t.width) {
		if _, err := t.round(ctx, round, t.limit()); err != nil {
			return err
		}
	}
	return nil
}

// output quotes the end of what the run printed, for a message.
func (r result) output() string {
	const keep = 2 << 10
	end := func(text []byte) string { return string(text[max(0, len(text)-keep):]) }
	if output := strings.TrimSpace(end(r.Stdout) + end(r.Stderr)); output != "" {
		return "; its output ends:\n" + output
	}
	return ""
}

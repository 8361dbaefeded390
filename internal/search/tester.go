package search

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/search/journal"
	"example.com/sz/internal/search/report"
	"example.com/sz/internal/search/runner"
)

// The default time-out starts long enough for code that is only slow: -O0 can cost a factor of 50.
// Once a run has hung, half the probes may, so it gets shorter. A culprit that reaches the short
// limit has a second chance.
const (
	minimumLimit  = 3 * time.Second
	goodFactor    = 100 // of the good build's time, until a run has hung
	slowestFactor = 10  // of the slowest run that finished
	secondChance  = 3   // times the limit
)

// patience is how often a flaky failure is waited for: one in twenty runs then shows 99 times in 100.
const patience = 100

// errOnlySlow means that a hybrid that had timed out has passed, and that the limit has been raised.
var errOnlySlow = errors.New("a hybrid was only slow")

// tester gets verdicts, from the journal or else from the executor, and keeps the time limit.
type tester struct {
	test     runner.Test
	executor executor
	journal  *journal.Journal
	width    int
	flaky    bool
	timeout  time.Duration // the user's, or 0
	// firstLimit is the good build's, or 0.
	firstLimit time.Duration
	// picture says where a probe's bad items lie in the program.
	picture func(probe) []report.Stretch

	mu      sync.Mutex
	slowest time.Duration
	hung    bool
	good    *runner.Run
	history []result
	// latest holds each probe's last run that passed or failed, by id.
	latest map[string]result
}

// result is a run with its verdict.
type result struct {
	*runner.Run
	what    string
	verdict bisect.Verdict
	reason  string
	resumed bool
	// stretches picture the part of the program that was bad.
	stretches []report.Stretch
}

func (t *tester) limit() time.Duration {
	switch {
	case t.timeout != 0:
		return t.timeout
	case t.good == nil: // the good build has nothing to be measured against
		return t.firstLimit
	case t.hung:
		return max(minimumLimit, slowestFactor*t.slowest)
	}
	return max(minimumLimit, slowestFactor*t.slowest, goodFactor*t.good.Duration)
}

func (t *tester) longerLimit() time.Duration {
	if t.timeout != 0 {
		return secondChance * t.timeout
	}
	return max(secondChance*t.limit(), goodFactor*t.good.Duration)
}

// round tests up to t.width probes at once.
func (t *tester) round(ctx context.Context, probes []probe, limit time.Duration) ([]result, error) {
	results, ids := make([]result, len(probes)), make([]string, len(probes))
	var fresh []probe
	var places []int
	for i, p := range probes {
		ids[i] = p.id()
		if run := t.journal.Replay(ids[i]); run != nil {
			results[i] = t.judge(p, run, true)
		} else {
			fresh, places = append(fresh, p), append(places, i)
		}
	}
	err := t.executor.execute(ctx, fresh, limit, func(i int, run *runner.Run) error {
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
		if r.verdict == bisect.Skip {
			continue
		}
		// A time-out may only mean that the limit was too short.
		if before, ok := t.latest[ids[i]]; ok && !t.flaky && before.verdict != r.verdict && !before.TimedOut && !r.TimedOut {
			return nil, t.contradiction(r.what)
		}
		t.latest[ids[i]] = r
	}
	return results, nil
}

func (t *tester) contradiction(what string) error {
	advice := "If the failure shows only in some runs, use -flaky"
	if t.flaky {
		advice = "-flaky allows for a failure that hides, but the test must never fail on good code"
	}
	if t.width > 1 {
		advice += ". Under -j, runs must share no file, and not print the hybrid's path or TMPDIR"
	}
	return inconclusive("the verdicts contradict each other (%s: both passed and failed). %s", what, advice)
}

func (t *tester) judge(p probe, run *runner.Run, resumed bool) result {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.good == nil {
		t.good = run // the first run is the good build's
	}
	if run.TimedOut {
		t.hung = true
	} else {
		t.slowest = max(t.slowest, run.Duration)
	}
	r := result{Run: run, what: p.what, resumed: resumed}
	r.verdict, r.reason = t.test.Judge(run, t.good)
	r.stretches = t.picture(p)
	t.history = append(t.history, r)
	line := fmt.Sprintf("run %d: %s: %v in %v", len(t.history), p.what, r.verdict, run.Duration.Round(time.Millisecond))
	if r.reason != "" {
		line += " (" + r.reason + ")"
	}
	if resumed {
		line += " [from the journal]"
	}
	log.Print(line)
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
		if results[0].verdict != bisect.Skip || try == tries || t.good == results[0].Run {
			return results[0], nil
		}
	}
}

// provoke tests a probe that is expected to fail. A flaky failure is given many chances.
func (t *tester) provoke(ctx context.Context, p probe, limit time.Duration) (result, error) {
	return t.repeat(ctx, p, limit, patience)
}

// repeat tests a probe until it fails, up to so many times if the failure is flaky, and else once.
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

// doubt runs probes again whose verdicts ought to have agreed. If one changes, the fault is the
// test's, and that ends the hunt.
func (t *tester) doubt(ctx context.Context, probes ...probe) error {
	if t.flaky {
		return nil // they have been repeated
	}
	for round := range slices.Chunk(probes, t.width) {
		if _, err := t.round(ctx, round, t.limit()); err != nil {
			return err
		}
	}
	return nil
}

func (r result) output() string {
	const keep = 2 << 10
	end := func(text []byte) string { return string(text[max(0, len(text)-keep):]) }
	if output := strings.TrimSpace(end(r.Stdout) + end(r.Stderr)); output != "" {
		return "; its output ends:\n" + output
	}
	return ""
}

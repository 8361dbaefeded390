package hunt

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/config"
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

// errOnlySlow means that a hybrid that had timed out has passed, and that the limit has been raised.
var errOnlySlow = errors.New("a hybrid was only slow")

// tester runs the test, counts the runs and keeps the time limit.
type tester struct {
	test bisect.Test
	// exe is where every build stands while it runs, since a program can see its own path.
	exe     string
	timeout time.Duration // the user's, or 0
	slowest time.Duration
	hung    bool
	good    *bisect.Run
	runs    int
}

// result is a run with its verdict.
type result struct {
	*bisect.Run
	verdict bisect.Verdict
	reason  string
}

func newTester(s *config.Settings, dir string) (*tester, error) {
	args, err := cli.Split("args", s.Args)
	if err != nil {
		return nil, err
	}
	if s.Stdin != "" {
		info, err := os.Stat(s.Stdin)
		if err != nil {
			return nil, fmt.Errorf("-stdin %s: %w", s.Stdin, errors.Unwrap(err))
		}
		if info.IsDir() || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 {
			return nil, fmt.Errorf("-stdin %s: every run reads it afresh, so it must be a file", s.Stdin)
		}
	}
	if s.Test != "" && !strings.Contains(s.Test, "{}") {
		log.Print("warning: the test has no {}, so it is not told where the hybrid is")
	}
	return &tester{
		test: bisect.Test{Command: s.Test, Args: args, Stdin: s.Stdin, Scratch: dir},
		exe:  filepath.Join(dir, "program"), timeout: s.Timeout,
	}, nil
}

func (t *tester) limit() time.Duration {
	switch {
	case t.timeout != 0 || t.good == nil: // the good build has nothing to be measured against
		return t.timeout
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

func (t *tester) run(ctx context.Context, what, exe string, limit time.Duration) (result, error) {
	if err := os.Remove(t.exe); err != nil && !errors.Is(err, os.ErrNotExist) {
		return result{}, err
	}
	if err := os.Link(exe, t.exe); err != nil {
		return result{}, err
	}
	t.runs++
	run, err := t.test.Run(ctx, t.exe, limit)
	if err != nil {
		return result{}, err
	}
	if t.good == nil {
		t.good = run // the first run is the good build's
	}
	if run.TimedOut {
		t.hung = true
	} else {
		t.slowest = max(t.slowest, run.Duration)
	}
	r := result{Run: run}
	r.verdict, r.reason = t.test.Judge(run, t.good)
	line := fmt.Sprintf("run %d: %s: %v in %v", t.runs, what, r.verdict, run.Duration.Round(time.Millisecond))
	if r.reason != "" {
		line += " (" + r.reason + ")"
	}
	log.Print(line)
	return r, nil
}

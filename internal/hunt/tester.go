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

// The default time-out is short enough for a search among hangs. A culprit that reaches it gets a
// second chance, long enough for code that is only slow: -O0 can cost a factor of 50.
const (
	minimumLimit       = 3 * time.Second
	limitFactor        = 10
	secondChanceFactor = 100
	secondChanceLimits = 3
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
	if t.timeout != 0 {
		return t.timeout
	}
	return max(minimumLimit, limitFactor*t.slowest)
}

func (t *tester) longerLimit() time.Duration {
	return max(secondChanceLimits*t.limit(), secondChanceFactor*t.good.Duration)
}

// runGood has no limit but the user's, since there is nothing yet to derive one from.
func (t *tester) runGood(ctx context.Context, exe string) (result, error) {
	r, err := t.run(ctx, "the good build", exe, t.timeout)
	if err == nil {
		t.good, t.slowest = r.Run, r.Duration
	}
	return r, err
}

func (t *tester) runBad(ctx context.Context, exe string) (result, error) {
	r, err := t.run(ctx, "the bad build", exe, t.limit())
	if err == nil && !r.TimedOut {
		t.slowest = max(t.slowest, r.Duration)
	}
	return r, err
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
	reference := t.good
	if reference == nil {
		reference = run
	}
	r := result{Run: run}
	r.verdict, r.reason = t.test.Judge(run, reference)
	line := fmt.Sprintf("run %d: %s: %v in %v", t.runs, what, r.verdict, run.Duration.Round(time.Millisecond))
	if r.reason != "" {
		line += " (" + r.reason + ")"
	}
	log.Print(line)
	return r, nil
}

package search

import (
	"time"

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

// limits derives time-outs from the runs so far.
type limits struct {
	// timeout is the user's, and firstLimit the good build's. Either may be 0, for none.
	timeout, firstLimit time.Duration

	// good is the first run, which is the good build's.
	good    *runner.Run
	slowest time.Duration
	hung    bool
}

func (l *limits) observe(run *runner.Run) {
	if l.good == nil {
		l.good = run
	}
	if run.TimedOut {
		l.hung = true
	} else {
		l.slowest = max(l.slowest, run.Duration)
	}
}

func (l *limits) limit() time.Duration {
	switch {
	case l.timeout != 0:
		return l.timeout
	case l.good == nil: // the good build has nothing to be measured against
		return l.firstLimit
	case l.hung:
		return max(minimumLimit, slowestFactor*l.slowest)
	}
	return max(minimumLimit, slowestFactor*l.slowest, goodFactor*l.good.Duration)
}

func (l *limits) longerLimit() time.Duration {
	if l.timeout != 0 {
		return secondChance * l.timeout
	}
	return max(secondChance*l.limit(), goodFactor*l.good.Duration)
}

package search

import (
	"testing"
	"time"

	"example.com/sz/internal/search/runner"
)

func TestLimits(t *testing.T) {
	const s = time.Second
	quick, slow := &runner.Run{Duration: time.Millisecond}, &runner.Run{Duration: s}
	for name, c := range map[string]struct {
		limits        *limits
		limit, longer time.Duration
	}{
		"a quick test":       {&limits{good: quick, slowest: time.Millisecond}, 3 * s, 9 * s},
		"before any hang":    {&limits{good: slow, slowest: s}, 100 * s, 300 * s},
		"after a hang":       {&limits{good: slow, slowest: s, hung: true}, 10 * s, 100 * s},
		"a slower bad build": {&limits{good: slow, slowest: 50 * s}, 500 * s, 1500 * s},
		"the user's":         {&limits{good: slow, slowest: s, timeout: 2 * s}, 2 * s, 6 * s},
	} {
		if limit, longer := c.limits.limit(), c.limits.longerLimit(); limit != c.limit || longer != c.longer {
			t.Errorf("%s: limits are %v and %v, want %v and %v", name, limit, longer, c.limit, c.longer)
		}
	}
}

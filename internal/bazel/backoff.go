package bazel

import (
	"context"
	"fmt"
	"time"

	"example.com/sz/internal/support/progress"
)

// backoff spaces the attempts at something that keeps failing.
type backoff struct {
	events   progress.Sink
	failures int
}

const maxFailures = 9

// firstPause doubles each time, up to 32 times itself.
var firstPause = time.Second

// wait counts a failure and sleeps until the next attempt. After too many, it returns an error.
func (b *backoff) wait(ctx context.Context, reason string) error {
	b.failures++
	if b.failures == maxFailures {
		return fmt.Errorf("giving up after %d attempts: %s", maxFailures, reason)
	}
	pause := firstPause << min(b.failures-1, 5)
	b.events.Notef("trying again in %v: %s", pause, reason)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}

package google

import (
	"context"
	"time"
)

// A Clock tells and passes the time between requests. It is safe for concurrent use.
type Clock interface {
	Now() time.Time
	// Sleep returns early, with its error, if ctx ends.
	Sleep(ctx context.Context, d time.Duration) error
}

// SystemClock is the real Clock.
type SystemClock struct{}

// Now implements Clock.
func (SystemClock) Now() time.Time { return time.Now() }

// Sleep implements Clock.
func (SystemClock) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// outlasts reports whether ctx's deadline would pass during a wait.
func outlasts(ctx context.Context, clock Clock, wait time.Duration) bool {
	deadline, ok := ctx.Deadline()
	return ok && !clock.Now().Add(wait).Before(deadline)
}

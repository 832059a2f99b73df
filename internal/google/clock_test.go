package google_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"remit/internal/fault"
	"remit/internal/google"
)

// A fakeClock passes time only by being slept on.
type fakeClock struct {
	mu    sync.Mutex
	now   time.Time
	waits []time.Duration
}

// newClock starts at the real time, so that a context's deadline means the same to both.
func newClock() *fakeClock { return &fakeClock{now: time.Now()} }

func (c *fakeClock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

func (c *fakeClock) Sleep(ctx context.Context, d time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now, c.waits = c.now.Add(d), append(c.waits, d)
	return ctx.Err()
}

func (c *fakeClock) slept() (total time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, wait := range c.waits {
		total += wait
	}
	return total
}

func TestSleepEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := (google.SystemClock{}).Sleep(ctx, time.Hour); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPacerWaitsOnlyForTheRoomThatItNeeds(t *testing.T) {
	clock := newClock()
	pacer := google.NewPacer(clock, 100)
	for _, cost := range []int{30, 30, 40} {
		check(t, pacer.Wait(t.Context(), cost))
		clock.now = clock.now.Add(10 * time.Second)
	}
	if len(clock.waits) > 0 {
		t.Fatalf("waited %v within the quota", clock.waits)
	}
	for _, cost := range []int{50, 10, 500} { // the last is more than the quota, and goes alone
		check(t, pacer.Wait(t.Context(), cost))
	}
	if want := []time.Duration{40 * time.Second, time.Minute}; !slices.Equal(clock.waits, want) {
		t.Errorf("waited %v, want %v", clock.waits, want)
	}
}

func TestPacerDoesNotWaitPastADeadline(t *testing.T) {
	clock := newClock()
	pacer := google.NewPacer(clock, 1)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	check(t, pacer.Wait(ctx, 1))
	wantFailure(t, pacer.Wait(ctx, 1), google.ErrLater, fault.GoogleAPIError, "Try again in 1m0s")
	if len(clock.waits) > 0 {
		t.Errorf("waited %v", clock.waits)
	}
}

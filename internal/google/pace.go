package google

import (
	"context"
	"sync"
	"time"

	"remit/internal/fault"
)

// SheetsQuota is how many reads, and how many writes, a user may make in a minute.
const SheetsQuota = 60

// A Pacer keeps what is spent in any one minute within a quota. It is safe for concurrent use.
type Pacer struct {
	clock Clock
	quota int

	mu      sync.Mutex
	charges []charge // of the last minute, oldest first
	spent   int      // their sum
}

type charge struct {
	expires time.Time
	cost    int
}

// NewPacer returns a Pacer for a quota of so many units a minute.
func NewPacer(clock Clock, quota int) *Pacer { return &Pacer{clock: clock, quota: quota} }

// Wait spends cost, at once if the quota has room and otherwise when it has. It
// fails with ErrLater rather than wait past ctx's deadline.
func (p *Pacer) Wait(ctx context.Context, cost int) error {
	for {
		wait := p.spend(cost)
		if wait == 0 {
			return nil
		}
		if outlasts(ctx, p.clock, wait) {
			return Fail(ErrLater, fault.GoogleAPIError,
				"Google's quota for this minute is used up. Try again in %s.", inSeconds(wait))
		}
		if err := p.clock.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// spend charges cost and returns 0, or returns how long it is until there is room.
func (p *Pacer) spend(cost int) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.clock.Now()
	for len(p.charges) > 0 && !p.charges[0].expires.After(now) {
		p.spent -= p.charges[0].cost
		p.charges = p.charges[1:]
	}
	var wait time.Duration
	for i, excess := 0, p.spent+cost-p.quota; excess > 0 && i < len(p.charges); i++ {
		excess -= p.charges[i].cost
		wait = p.charges[i].expires.Sub(now)
	}
	// The last fifth is spread over a minute, so that no call waits past its deadline.
	if reserve := p.quota / 5; wait == 0 && reserve > 0 && len(p.charges) > 0 && p.spent+cost > p.quota-reserve {
		last := p.charges[len(p.charges)-1].expires.Add(-time.Minute)
		wait = max(min(last.Add(time.Minute*time.Duration(cost)/time.Duration(reserve)).Sub(now), p.charges[0].expires.Sub(now)), 0)
	}
	if wait == 0 {
		p.charges = append(p.charges, charge{now.Add(time.Minute), cost})
		p.spent += cost
	}
	return wait
}

// inSeconds rounds a wait up, for a message.
func inSeconds(wait time.Duration) time.Duration {
	return (wait + time.Second - 1).Truncate(time.Second)
}

package changetools

import (
	"context"
	"time"

	"remit/internal/engine"
	"remit/internal/store"
	"remit/internal/tools"
)

const (
	// maxWait keeps a call that waits for a person within the time that every client allows.
	maxWait = 20 * time.Second
	// waitPoll is how often such a call looks at its plan.
	waitPoll = 200 * time.Millisecond
	// applyPause is how long a new approval is given to become a run. A person usually approves and applies with one
	// button, and the assistant should hear how that ended rather than race it.
	applyPause = time.Second
)

// A waited is a proposal as it stood when a wait for the person ended.
type waited struct {
	store.Proposal
	stale bool // it has leave to run, but its files have changed, so it waits for the person again
}

// awaitPerson returns a proposal once it neither waits for a person nor is running, or else when the wait is over.
// The wait is cut to maxWait, and to less than the call's deadline.
func awaitPerson(ctx context.Context, call *tools.Call, id string, wait time.Duration) (waited, error) {
	end := time.Now().Add(min(wait, maxWait, call.Limits().CallTimeout*4/5))
	var staleHash string // of the version that was found stale, which is then not validated again
	for {
		p, err := call.Get(ctx, id)
		if err != nil || wait == 0 {
			return waited{Proposal: p}, err
		}
		decided, err := isDecided(ctx, call, p)
		mayRun := decided && p.Status == store.Pending
		if mayRun && staleHash != p.PlanHash {
			if review, err := call.Review(ctx, id, false); err == nil && len(review.Stale) > 0 {
				staleHash = p.PlanHash
			}
		}
		stale := mayRun && staleHash == p.PlanHash
		if err != nil || decided && !stale || !time.Now().Before(end) {
			return waited{Proposal: p, stale: stale}, err
		}
		select {
		case <-time.After(waitPoll):
		case <-ctx.Done():
			return waited{}, ctx.Err()
		}
	}
}

// isDecided reports whether there is nothing more to wait for: the plan has ended, or may run and nobody is running it.
func isDecided(ctx context.Context, call *tools.Call, p store.Proposal) (bool, error) {
	if p.Status != store.Pending || !engine.Runnable(p) {
		return p.Status != store.Applying, nil
	}
	approval, err := call.Approval(p.ID)
	if err != nil || approval.State == store.ApprovalActive {
		return call.Now().Sub(approval.ApprovedAt) >= applyPause, err
	}
	return call.ApprovedByPolicy(ctx, p)
}

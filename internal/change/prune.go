package change

import (
	"context"
	"slices"
	"time"

	"remit/internal/fault"
	"remit/internal/store"
)

// Prunable returns, of the proposals that have kept something, those whose data
// may go: nothing in their chain of undo and redo is unfinished, or was touched
// since cutoff.
func (e *Engine) Prunable(origins []string, cutoff time.Time) ([]store.Proposal, error) {
	var old []store.Proposal
	for _, origin := range origins {
		chain, err := e.Store.Chain(origin)
		if err != nil {
			return nil, err
		}
		// Data that no proposal accounts for is not ours to judge.
		if len(chain) > 0 && !slices.ContainsFunc(chain, func(p store.Proposal) bool {
			return p.Status == store.Applying || p.Status == store.Interrupted || p.UpdatedAt.After(cutoff)
		}) {
			old = append(old, chain[0])
		}
	}
	return old, nil
}

// Prune destroys the undo data of proposals that are still Prunable.
func (c Caller) Prune(ctx context.Context, old []store.Proposal, cutoff time.Time, destroy func(origin string) error) error {
	if err := c.Start(*c.Entry); err != nil {
		return err
	}
	for _, p := range old {
		if err := c.prune(ctx, p, cutoff, destroy); err != nil {
			return err
		}
	}
	return nil
}

func (c Caller) prune(ctx context.Context, p store.Proposal, cutoff time.Time, destroy func(string) error) error {
	unlock, err := c.lock(ctx, p.LockName)
	if err != nil {
		return err
	}
	defer unlock()
	if still, err := c.Prunable([]string{p.ID}, cutoff); err != nil || len(still) == 0 {
		return err
	}
	if err := destroy(p.ID); err != nil {
		return fault.New(fault.Internal, "The undo data of %s could not all be removed: %v. Mend that and prune again.", p.ID, err)
	}
	return nil
}

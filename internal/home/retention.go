package home

import (
	"context"
	"errors"
	"fmt"
	"time"

	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/store"
	"remit/internal/workspace"
)

const (
	// retentionDays is how long Google's data is kept, from a chain's first plan.
	retentionDays = 30
	// expiryInterval is how often a home that stays open looks for more to expire.
	expiryInterval = 10 * time.Minute
)

// keepExpiring expires what is due now, and from time to time until stop is
// called. A failure stops nothing else from working, and is tried again.
func (h *Home) keepExpiring() (stop func()) {
	unscrubbed := false
	expire := func() {
		erased, _, _ := h.erase(h.Log.Now().Add(-retentionDays*24*time.Hour), fmt.Sprintf("after %d days", retentionDays))
		if erased > 0 || unscrubbed {
			unscrubbed = h.Log.Store.Scrub() != nil
		}
	}
	expire()
	open, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-open.Done():
				return
			case <-time.After(expiryInterval):
				expire()
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

// PurgeGoogle erases the data of every Drive and Sheets proposal, revokes all
// grants and destroys the key. It returns how many proposals it expired. One
// that is being applied keeps its data and the key, and makes this fail with
// fault.ProposalNotPending once all else is done. It is safe to repeat.
func (h *Home) PurgeGoogle() (int, error) {
	state := h.Log.Store
	erased, running, err := h.erase(time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC), "at sign-out")
	if running != "" {
		err = fault.New(fault.ProposalNotPending, "%s is being applied now, so its data is kept. Run `remit auth logout` again when it has finished.", running)
	}
	revoked := state.Update(store.Durable, func(tx store.Tx) error {
		_, err := tx.DeleteGrants("", "")
		return err
	})
	return erased, errors.Join(err, revoked, state.DestroyKey(), state.Scrub())
}

// erase expires the chains that began by cutoff, except where a plan is being
// applied: running is the id of one such.
func (h *Home) erase(cutoff time.Time, when string) (erased int, running string, err error) {
	due, err := h.Log.Store.Due(cutoff)
	if err != nil || len(due) == 0 {
		return 0, "", err
	}
	for _, p := range due {
		// This tells a dead run from a live one. With no workspaces it cannot reach Google.
		if p.Status == store.Applying {
			if _, err := h.Changes(workspace.Set{}, &audit.Entry{}).Get(p.ID); err != nil {
				return 0, "", err
			}
		}
	}
	err = h.Log.Store.Update(store.Durable, func(tx store.Tx) error {
		if due, err = tx.Due(cutoff); err != nil {
			return err
		}
		live := map[string]bool{}
		for _, p := range due {
			if p.Status == store.Applying {
				live[p.Origin], running = true, p.ID
			}
		}
		for _, p := range due {
			if live[p.Origin] {
				continue
			}
			note := fmt.Sprintf("Its steps and undo data were erased %s, as Google's terms ask, so it cannot be applied or undone. Its status was %s.", when, p.Status)
			if err := tx.Erase(p.ID, note, h.Log.Now()); err != nil {
				return err
			}
			erased++
		}
		return nil
	})
	if err != nil {
		return 0, "", err
	}
	return erased, running, nil
}

package change

import (
	"errors"
	"slices"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/store"
	"remit/internal/workspace"
)

// forRecovery returns the caller without its limits: a dead run is accounted
// for whichever tool happens to notice it.
func (c Caller) forRecovery() Caller {
	c.Workspaces.Tool = ""
	if c.Workspaces.Policy != nil {
		c.Workspaces.Served = c.Workspaces.Policy.Workspaces
	}
	return c
}

// settleAll marks the runs that died under a lock as interrupted, and settles
// their intents from what is really there. It changes no workspace. If one
// cannot be opened, its intents wait until it can, and unless sure is set so do
// those of one whose service is away.
func (c Caller) settleAll(lockName string, sure bool) error {
	dead, err := c.Store.InDoubt(lockName)
	if err != nil {
		return err
	}
	for _, p := range dead {
		var found progress
		if r, err := c.forRecovery().reopen(p); err == nil {
			found, err = r.probe()
			r.w.Close()
			if err != nil && (sure || !errors.Is(err, workspace.ErrLater)) {
				return err
			}
		}
		if err := c.Store.Update(store.Durable, func(tx store.Tx) error {
			if err := found.record(tx, p); err != nil {
				return err
			}
			return c.conclude(tx, p.ID, store.Interrupted, "")
		}); err != nil {
			return err
		}
	}
	return nil
}

func (c Caller) reopen(p store.Proposal) (*run, error) {
	loaded, err := c.Load(p)
	if err != nil {
		return nil, err
	}
	w, err := c.open(p, false)
	return &run{Engine: c.Engine, Plan: loaded, w: w}, err
}

// probe finds out which of a dead run's intents took effect.
func (r *run) probe() (progress, error) {
	var found progress
	for _, step := range r.Steps {
		intent := r.Journal[step.Number].State
		if intent != store.Started && intent != store.Reverting {
			continue
		}
		action := r.action(step, intent)
		ran, err := r.w.Writer().Ran(action)
		switch {
		case errors.Is(err, workspace.ErrUntold):
			found.set(step.Number, store.Untold, "")
			continue
		case errors.Is(err, workspace.ErrLater):
			return found, err
		case err != nil:
			return found, fault.New(fault.WorkspaceUnavailable, "Remit cannot tell whether step %d of %s ran: %v. Mend that and try again.", step.Number, r.ID, err)
		}
		r.advance(&found, action, intent, ran)
		found.leave(step.Number, intent)
	}
	return found, nil
}

// tidyAll clears away what dead runs under some locks left in their workspaces.
func (c Caller) tidyAll(lockNames ...string) error {
	for _, name := range slices.Compact(lockNames) {
		untidy, err := c.Store.Untidy(name)
		if err != nil {
			return err
		}
		for _, p := range untidy {
			r, err := c.forRecovery().reopen(p)
			if err != nil {
				continue // its workspace is away, so nothing there can be in the way
			}
			err = r.tidy(r.w.Writer())
			r.w.Close()
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) tidy(writer workspace.Writer) error {
	var tidied []plan.Step
	for _, step := range r.Steps {
		if mark := r.Journal[step.Number]; mark.Untidy != store.NotBegun {
			if err := writer.Tidy(r.action(step, mark.Untidy), mark.State == after(mark.Untidy, true)); err != nil {
				return err
			}
			tidied = append(tidied, step)
		}
	}
	if err := writer.Sync(); err != nil {
		return err
	}
	return r.Store.Update(store.Durable, func(tx store.Tx) error { return tx.SetUntidy(r.ID, numbersOf(tidied), store.NotBegun) })
}

package approve

import (
	"cmp"

	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/store"
)

// Withdraw stops a plan from running until a person approves it again. It voids any approval, even one that could
// still finish an interrupted run, and puts the plan beyond `writes: auto` and a client's App. It fails once the plan is
// running. The change and entry's closing row are one transaction.
func Withdraw(log audit.Log, entry audit.Entry, id string) error {
	return log.Store.Update(store.Durable, func(tx store.Tx) error {
		p, err := tx.Proposal(id)
		if err != nil {
			return err
		}
		if err := engine.CheckOpen(p); err != nil {
			return err
		}
		if err := tx.VoidApprovals(id); err != nil {
			return err
		}
		p.ReviewReason = cmp.Or(p.ReviewReason, "a person has unticked some of its steps")
		if err := tx.UpdateProposal(p); err != nil {
			return err
		}

		if _, err := tx.SetBrowserOpened(id, true); err != nil { // the person is looking at it there
			return err
		}

		entry.Workspace = p.Workspace
		entry.ProposalID = p.ID
		entry.PlanHash = p.PlanHash
		return log.Append(tx, entry, audit.OK, "")
	})
}

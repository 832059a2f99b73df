// Package approve records a person's decision. It is the only caller of the
// store's approval insert, and nothing on the assistant's side may import it.
package approve

import (
	"time"

	"remit/internal/audit"
	"remit/internal/change"
	"remit/internal/fault"
	"remit/internal/store"
)

// Grant records that approver consents, for ttl, to the plan exactly as it was
// shown to them. The approval and entry's closing row are one transaction.
func Grant(log audit.Log, entry audit.Entry, shown change.Plan, approver string, ttl time.Duration) (store.Approval, error) {
	now := log.Now()
	approval := store.Approval{ProposalID: shown.ID, PlanHash: shown.PlanHash, Approver: approver, ApprovedAt: now, ExpiresAt: now.Add(ttl)}
	entry.Workspace, entry.ProposalID, entry.PlanHash, entry.ApprovedBy = shown.Workspace, shown.ID, shown.PlanHash, approver
	return approval, log.Store.Update(store.Durable, func(tx store.Tx) error {
		current, err := tx.Proposal(shown.ID)
		if err != nil {
			return err
		}
		if err := change.Open(current); err != nil {
			return err
		}
		if current.PlanHash != shown.PlanHash {
			return fault.New(fault.ApprovalInvalid, "%s changed while it was being shown. Run `remit approve %s` again.", shown.ID, shown.ID)
		}
		if err := tx.InsertApproval(approval); err != nil {
			return err
		}
		return log.Append(tx, entry, audit.OK, "")
	})
}

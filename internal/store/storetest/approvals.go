//nolint:forbidigo // the suite calls the inserts that are otherwise kept for packages approve and web
package storetest

import (
	"errors"
	"sync/atomic"
	"time"

	"remit/internal/store"
)

// newApproval returns an approval of p that lasts for an hour from the epoch.
func newApproval(p store.Proposal) store.Approval {
	return store.Approval{
		ProposalID: p.ID,
		PlanHash:   p.PlanHash,
		Approver:   "ann",
		Channel:    store.ByPasskey,
		ApprovedAt: epoch,
		ExpiresAt:  epoch.Add(time.Hour),
		State:      store.ApprovalActive,
		Proof:      "proof",
	}
}

// approve stores an approval of p, and returns it.
func (f fixture) approve(p store.Proposal) store.Approval {
	f.Helper()
	approval := newApproval(p)
	f.update(func(tx store.Tx) error { return tx.InsertApproval(approval) })
	return approval
}

// claim tries to spend an approval of p's hash, and reports whether it did.
func (f fixture) claim(p store.Proposal, now time.Time) bool {
	f.Helper()
	return result(f, func(tx store.Tx) (bool, error) { return tx.ClaimApproval(p.ID, p.PlanHash, now) })
}

func (f fixture) approvalState(p store.Proposal, now time.Time) store.ApprovalState {
	return must(f.store.LatestApproval(p.ID, now)).State
}

func anApprovalIsClaimedOnce(f fixture) {
	p := f.add(local)
	equal(f, "at first", f.approvalState(p, epoch), store.ApprovalNone)
	equal(f, "claimed with no approval", f.claim(p, epoch), false)

	approval := f.approve(p)
	equal(f, "the approval", must(f.store.LatestApproval(p.ID, epoch)), approval)
	equal(f, "claimed for another hash", f.claim(store.Proposal{ID: p.ID, PlanHash: "other"}, epoch), false)
	equal(f, "claimed for another plan", f.claim(f.add(remote), epoch), false)

	var winners atomic.Int32
	f.race(func(racer int) error {
		level := []store.Durability{store.Quick, store.Durable}[racer%2]
		return f.store.Update(level, func(tx store.Tx) error {
			claimed, err := tx.ClaimApproval(p.ID, p.PlanHash, epoch)
			if claimed {
				winners.Add(1)
			}
			return err
		})
	})
	equal(f, "winners", winners.Load(), 1)
	equal(f, "afterwards", f.approvalState(p, epoch), store.ApprovalConsumed)
}

func anApprovalExpires(f fixture) {
	p := f.add(local)
	expiry := f.approve(p).ExpiresAt
	equal(f, "at its expiry", f.approvalState(p, expiry), store.ApprovalExpired)
	equal(f, "approved at its expiry", must(f.store.Approved(expiry)), nil)
	equal(f, "claimed at its expiry", f.claim(p, expiry), false)

	justBefore := expiry.Add(-time.Millisecond)
	equal(f, "just before", f.approvalState(p, justBefore), store.ApprovalActive)
	equal(f, "approved just before", must(f.store.Approved(justBefore)), []string{p.ID})
	equal(f, "claimed just before", f.claim(p, justBefore), true)
}

func anApprovalIsSuperseded(f fixture) {
	p := f.add(local)
	changed := p
	changed.PlanHash = "changed"
	supersede := func(tx store.Tx) error { return tx.SupersedeApprovals(p.ID) }

	f.approve(p)
	f.approve(changed)
	equal(f, "claimed after a newer approval", f.claim(p, epoch), false)
	f.update(supersede)
	equal(f, "superseded", f.approvalState(p, epoch), store.ApprovalSuperseded)
	equal(f, "claimed once superseded", f.claim(changed, epoch), false)

	// Only VoidApprovals withdraws an approval that has been claimed.
	f.approve(p)
	equal(f, "claimed after approving again", f.claim(p, epoch), true)
	f.update(supersede)
	equal(f, "claimed, then superseded", f.approvalState(p, epoch), store.ApprovalConsumed)
	f.update(func(tx store.Tx) error { return tx.VoidApprovals(p.ID) })
	equal(f, "claimed, then voided", f.approvalState(p, epoch), store.ApprovalSuperseded)
}

func aFailedTransactionLeavesNothing(f fixture) {
	approved := f.add(local + "-approved")
	f.approve(approved)

	failure := errors.New("failure")
	for _, id := range []string{local, remote} {
		p := newProposal(id)
		err := f.store.Update(store.Durable, func(tx store.Tx) error {
			_, claimErr := tx.ClaimApproval(approved.ID, approved.PlanHash, epoch)
			err := errors.Join(
				claimErr,
				insert(tx, p),
				tx.SetState(id, []int{1}, store.Done),
				tx.InsertApproval(newApproval(p)),
				tx.AppendAudit(chained(store.AuditRow{})),
			)
			if err != nil {
				return err
			}
			equal(f, "inside the transaction", must(tx.Proposal(id)), p)
			equal(f, "outside it", idsOf(f.store.Proposals("")), []string{approved.ID})
			return failure
		})
		if !errors.Is(err, failure) {
			f.Fatalf("got %v, want the transaction's own error", err)
		}

		equal(f, "proposals", idsOf(f.store.Proposals("")), []string{approved.ID})
		equal(f, "steps", must(f.store.Steps(id, 0, store.NoLimit)), nil)
		equal(f, "rejections", must(f.store.Rejections(id, 0, store.NoLimit)), nil)
		equal(f, "the journal", must(f.store.Journal(id)), nil)
		equal(f, "active approvals", must(f.store.Approved(epoch)), []string{approved.ID})
		equal(f, "the audit log", f.auditFrom(0), nil)
	}
}

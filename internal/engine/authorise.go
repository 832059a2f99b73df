package engine

import (
	"remit/internal/fault"
	"remit/internal/passkey"
	"remit/internal/policy"
	"remit/internal/store"
)

// ByPolicy is the approver on record for a plan that `writes: auto` let run.
const ByPolicy = "policy"

// Approval returns a proposal's newest approval, in the state that the current time and policy give it.
func (s Session) Approval(id string) (store.Approval, error) {
	needsPasskey := s.Workspaces.Policy != nil && s.Workspaces.Policy.Approval.RequirePasskey
	return passkey.LatestApproval(s.Store.Reader, id, s.Now(), needsPasskey)
}

// Resumes reports whether the approval that began an interrupted plan can still finish it.
func (e *Engine) Resumes(p store.Proposal, approval store.Approval) bool {
	spentOnIt := approval.State == store.ApprovalConsumed && approval.PlanHash == p.PlanHash
	return p.Status == store.Interrupted && spentOnIt && e.Now().Before(approval.ExpiresAt)
}

// authorise fails unless the plan may run. It spends the approval, if a person gave one, and says in the audit entry
// who lets the plan run.
// reviewReason is why the policy may not approve it, if so.
func (s Session) authorise(tx store.Tx, p store.Proposal, info TargetInfo, reviewReason string) error {
	var declared []policy.Workspace
	for _, one := range info.all() {
		declared = append(declared, one.Workspace)
	}
	auto := approvedByPolicy(declared)

	now := s.Now()
	approval, err := tx.LatestApproval(p.ID, now)
	if err != nil {
		return err
	}
	var routine string
	if p.RunOf != "" && reviewReason == "" {
		if routine, reviewReason, err = s.coveringRoutine(tx.Reader, p); err != nil {
			return err
		}
	}
	claimed, err := tx.ClaimApproval(p.ID, p.PlanHash, now)
	switch {
	case err != nil:
		return err
	case claimed || s.Resumes(p, approval):
		s.Entry.ApprovedBy = approval.Approver
		s.Entry.Channel = approval.Channel
		return s.checkProof(tx.Reader, approval)
	case routine != "":
		s.Entry.ApprovedBy = "routine:" + routine
		return nil
	case auto && reviewReason == "":
		s.Entry.ApprovedBy = ByPolicy
		return nil
	case approval.State != store.ApprovalNone:
		return fault.New(fault.ApprovalInvalid, "The approval of %[1]s has expired, or was for other steps. "+
			"A person must run `remit approve %[1]s` again.", p.ID)
	case auto:
		return fault.New(fault.ApprovalRequired, "%[1]s needs a person even under `writes: auto` (%[2]s). "+
			"Ask them to run `remit approve %[1]s`.", p.ID, reviewReason)
	}
	return fault.New(fault.ApprovalRequired, "%[1]s has not been approved, and only a person can do that. "+
		"Ask them to run `remit approve %[1]s`.", p.ID)
}

// checkProof verifies an approval's passkey signature again, and insists on one if the policy does.
func (s Session) checkProof(r store.Reader, approval store.Approval) error {
	id := approval.ProposalID
	if approval.Proof == "" {
		if s.Workspaces.Policy.Approval.RequirePasskey {
			return fault.New(fault.ApprovalInvalid, "The approval of %[1]s was made without a passkey, "+
				"which the policy now requires. A person must run `remit approve %[1]s` again.", id)
		}
		return nil
	}
	ring, err := passkey.Load(r)
	if err == nil && ring.Verify(passkey.Approval(id, approval.PlanHash), approval.Proof) != nil {
		return fault.New(fault.ApprovalInvalid, "No enrolled passkey has signed the approval of %[1]s. "+
			"A person must run `remit approve %[1]s` again.", id)
	}
	return err
}

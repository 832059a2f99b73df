package store

import (
	"database/sql"
	"errors"
	"time"
)

// ApprovalState is where an approval stands.
type ApprovalState string

// The states. ApprovalExpired is never stored: an active approval reads as expired after its time.
const (
	ApprovalNone       ApprovalState = "none"
	ApprovalActive     ApprovalState = "active"
	ApprovalConsumed   ApprovalState = "consumed"
	ApprovalExpired    ApprovalState = "expired"
	ApprovalSuperseded ApprovalState = "superseded"
)

// A Channel is the way by which a person gave an approval.
type Channel string

// The channels. docs/security.md has the limit of each.
const (
	ByTerminal Channel = "terminal"
	ByBrowser  Channel = "browser" // the review page, signed in by a link
	ByPasskey  Channel = "passkey" // the review page or a terminal, confirmed with a passkey
	ByClient   Channel = "client"  // a client's MCP App
)

// An Approval is a person's consent to one plan hash, until it expires.
type Approval struct {
	ProposalID string
	PlanHash   string
	Approver   string
	Channel    Channel
	ApprovedAt time.Time
	ExpiresAt  time.Time
	State      ApprovalState
	Proof      string // JSON: a passkey's assertion, or "" if no passkey was used
}

// LatestApproval returns a proposal's newest approval as it stands at now.
func (r Reader) LatestApproval(id string, now time.Time) (Approval, error) {
	const query = `SELECT plan_hash, approver, channel, approved_at, expires_at, state, proof FROM approvals
		WHERE proposal_id = ? ORDER BY id DESC LIMIT 1`
	a := Approval{ProposalID: id}
	var approved, expires int64
	err := r.row(query, id).Scan(&a.PlanHash, &a.Approver, &a.Channel, &approved, &expires, &a.State, &a.Proof)
	if errors.Is(err, sql.ErrNoRows) {
		return Approval{State: ApprovalNone}, nil
	}
	a.ApprovedAt = fromMillis(approved)
	a.ExpiresAt = fromMillis(expires)
	if a.State == ApprovalActive && !now.Before(a.ExpiresAt) {
		a.State = ApprovalExpired
	}
	return a, err
}

// InsertApproval records a person's approval in place of any earlier one.
// Only package approve may call it.
func (tx Tx) InsertApproval(a Approval) error {
	if err := tx.SupersedeApprovals(a.ProposalID); err != nil {
		return err
	}
	const statement = `INSERT INTO approvals
		(proposal_id, plan_hash, approver, channel, approved_at, expires_at, state, proof)
		VALUES (?, ?, ?, ?, ?, ?, 'active', ?)`
	_, err := tx.exec(statement,
		a.ProposalID, a.PlanHash, a.Approver, a.Channel, a.ApprovedAt.UnixMilli(), a.ExpiresAt.UnixMilli(), a.Proof)
	return err
}

// SupersedeApprovals withdraws a proposal's unclaimed approvals.
func (tx Tx) SupersedeApprovals(id string) error {
	_, err := tx.exec("UPDATE approvals SET state = 'superseded' WHERE proposal_id = ? AND state = 'active'", id)
	return err
}

// VoidApprovals withdraws all of a proposal's approvals, even a claimed one, which could
// otherwise still be used to finish an interrupted run.
func (tx Tx) VoidApprovals(id string) error {
	_, err := tx.exec("UPDATE approvals SET state = 'superseded' WHERE proposal_id = ?", id)
	return err
}

// Approved returns the ids of the proposals that have an active approval at now.
func (r Reader) Approved(now time.Time) ([]string, error) {
	const query = "SELECT proposal_id FROM approvals WHERE state = 'active' AND expires_at > ?"
	return allRows(r, scanOne[string], query, now.UnixMilli())
}

// ClaimApproval spends the approval of exactly this plan, and reports whether
// there was one to spend. Of any number of callers, one at most succeeds.
func (tx Tx) ClaimApproval(id, planHash string, now time.Time) (bool, error) {
	const statement = `UPDATE approvals SET state = 'consumed'
		WHERE proposal_id = ? AND plan_hash = ? AND state = 'active' AND expires_at > ?`
	n, err := tx.exec(statement, id, planHash, now.UnixMilli())
	return n > 0, err
}

// SetBrowserOpened records whether the person's browser has been opened on a plan, and reports whether that changed
// anything. Of any number of callers that say the same, one at most is told that it did.
func (tx Tx) SetBrowserOpened(id string, opened bool) (bool, error) {
	n, err := tx.exec("UPDATE proposals SET browser_opened = ?1 WHERE id = ?2 AND browser_opened <> ?1", opened, id)
	return n > 0, err
}

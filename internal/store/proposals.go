package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"remit/internal/fault"
)

// Status is where a proposal stands.
type Status string

// The statuses.
const (
	Pending      Status = "pending"
	Applying     Status = "applying"
	Applied      Status = "applied"
	Failed       Status = "failed"
	Interrupted  Status = "interrupted"
	Rejected     Status = "rejected"
	Undone       Status = "undone"
	PartlyUndone Status = "partly_undone"
	Expired      Status = "expired"
)

// Statuses lists them all.
var Statuses = []Status{Pending, Applying, Applied, Failed, Interrupted, Rejected, Undone, PartlyUndone, Expired}

// A Proposal is a stored plan without its steps. The schema describes its fields.
type Proposal struct {
	ID, Workspace, Identity, Kind string
	Status                        Status
	CreatedAt, UpdatedAt          time.Time
	PlanHash                      string
	StepCount                     int
	Totals                        map[string]int
	RejectedCount                 int
	Notes                         []string
	Note, IdempotencyKey          string
	Undoes, Origin                string
	LockName                      string
	Runs                          int
	Hold, Failure                 string
}

// A Step is one step in its stored form.
type Step struct {
	Number, Undoes int
	Body           []byte
}

const selectProposals = `SELECT id, workspace, identity, kind, status, created_at, updated_at, plan_hash, step_count, totals,
	rejected_count, notes, note, idempotency_key, undoes, origin, lock_name, runs, hold, failure FROM proposals `

func scanProposal(row scanner) (Proposal, error) {
	var p Proposal
	var created, updated int64
	var totals, notes []byte
	if err := row.Scan(&p.ID, &p.Workspace, &p.Identity, &p.Kind, &p.Status, &created, &updated, &p.PlanHash, &p.StepCount, &totals,
		&p.RejectedCount, &notes, &p.Note, &p.IdempotencyKey, &p.Undoes, &p.Origin, &p.LockName, &p.Runs, &p.Hold, &p.Failure); err != nil {
		return p, err
	}
	p.CreatedAt, p.UpdatedAt = time.UnixMilli(created).UTC(), time.UnixMilli(updated).UTC()
	return p, errors.Join(json.Unmarshal(totals, &p.Totals), json.Unmarshal(notes, &p.Notes))
}

// Proposal returns the proposal called id, or fault.ProposalNotFound.
func (r Reader) Proposal(id string) (Proposal, error) {
	p, err := scanProposal(r.row(selectProposals+"WHERE id = ?", id))
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.New(fault.ProposalNotFound, "There is no proposal %.40q. Check the id; `remit list` shows them all.", id)
	}
	return p, err
}

// ProposalByKey returns the proposal made with an idempotency key, if there is one.
func (r Reader) ProposalByKey(workspace, key string) (Proposal, bool, error) {
	p, err := scanProposal(r.row(selectProposals+"WHERE workspace = ? AND idempotency_key = ? AND idempotency_key <> ''", workspace, key))
	if errors.Is(err, sql.ErrNoRows) {
		return p, false, nil
	}
	return p, err == nil, err
}

// Proposals returns those with a status, or all for "", oldest first.
func (r Reader) Proposals(status Status) ([]Proposal, error) {
	if status == "" {
		return all(r, scanProposal, selectProposals+"ORDER BY rowid")
	}
	return all(r, scanProposal, selectProposals+"WHERE status = ? ORDER BY rowid", status)
}

// Chain returns a proposal with its undos and redos, oldest first.
func (r Reader) Chain(origin string) ([]Proposal, error) {
	return all(r, scanProposal, selectProposals+"WHERE origin = ? ORDER BY rowid", origin)
}

// Steps returns the bodies of a proposal's steps in order. A negative limit is none.
func (r Reader) Steps(id string, offset, limit int) ([][]byte, error) {
	return all(r, scanOne[[]byte], "SELECT body FROM steps WHERE proposal_id = ? ORDER BY number LIMIT ? OFFSET ?", id, limit, offset)
}

// Rejections is like Steps, for what was left out of a proposal.
func (r Reader) Rejections(id string, offset, limit int) ([][]byte, error) {
	return all(r, scanOne[[]byte], "SELECT body FROM rejections WHERE proposal_id = ? AND position >= ? ORDER BY position LIMIT ?", id, offset, limit)
}

// InsertProposal stores a new proposal.
func (tx Tx) InsertProposal(p Proposal, steps []Step, rejections [][]byte) error {
	if _, err := tx.exec(`INSERT INTO proposals (id, workspace, identity, kind, status, created_at, updated_at, plan_hash, step_count,
		totals, rejected_count, notes, note, idempotency_key, undoes, origin, hold) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		p.ID, p.Workspace, p.Identity, p.Kind, p.Status, p.CreatedAt.UnixMilli(), p.CreatedAt.UnixMilli(), p.PlanHash, p.StepCount,
		asJSON(p.Totals), len(rejections), asJSON(p.Notes), p.Note, p.IdempotencyKey, p.Undoes, p.Origin, p.Hold); err != nil {
		return err
	}
	insert, err := tx.statement("INSERT INTO steps VALUES (?, ?, ?, ?)")
	if err != nil {
		return err
	}
	for _, step := range steps {
		if _, err := insert.Exec(p.ID, step.Number, step.Undoes, string(step.Body)); err != nil {
			return err
		}
	}
	for position, body := range rejections {
		if _, err := tx.exec("INSERT INTO rejections VALUES (?, ?, ?)", p.ID, position, string(body)); err != nil {
			return err
		}
	}
	return nil
}

// UpdateProposal stores the fields of p that can change.
func (tx Tx) UpdateProposal(p Proposal) error {
	_, err := tx.exec(`UPDATE proposals SET status = ?, updated_at = ?, plan_hash = ?, step_count = ?, totals = ?, notes = ?,
		lock_name = ?, runs = ?, hold = ?, failure = ? WHERE id = ?`,
		p.Status, p.UpdatedAt.UnixMilli(), p.PlanHash, p.StepCount, asJSON(p.Totals), asJSON(p.Notes), p.LockName, p.Runs, p.Hold, p.Failure, p.ID)
	return err
}

// DeleteSteps strikes steps from a proposal.
func (tx Tx) DeleteSteps(id string, numbers []int) error {
	for _, table := range []string{"steps", "journal"} {
		if _, err := tx.exec("DELETE FROM "+table+" WHERE proposal_id = ? AND number IN (SELECT value FROM json_each(?))", id, asJSON(numbers)); err != nil {
			return err
		}
	}
	return nil
}

func asJSON[T []int | []string | map[string]int](value T) string {
	encoded, _ := json.Marshal(value) // these types always encode
	return string(encoded)
}

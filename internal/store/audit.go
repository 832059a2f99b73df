package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"iter"
)

// An AuditRow is one row of the audit log. Its JSON is what is exported and
// hashed, so a new field must be omitted when empty.
type AuditRow struct {
	V             int             `json:"v"`
	ID            int64           `json:"id"`
	TS            string          `json:"ts"`
	CorrelationID string          `json:"correlation_id"`
	Actor         string          `json:"actor"`
	Principal     string          `json:"principal,omitempty"`
	Tool          string          `json:"tool"`
	Workspace     string          `json:"workspace,omitempty"`
	Target        string          `json:"target,omitempty"`
	Outcome       string          `json:"outcome"`
	ReasonCode    string          `json:"reason_code,omitempty"`
	ProposalID    string          `json:"proposal_id,omitempty"`
	PlanHash      string          `json:"plan_hash,omitempty"`
	Rejections    json.RawMessage `json:"rejections,omitempty"`
	ApprovedBy    string          `json:"approved_by,omitempty"`
	DurationMS    int64           `json:"duration_ms"`
	Hash          string          `json:"hash"`
}

// AuditHead returns the last row's id and hash, or zeros for an empty log.
func (r Reader) AuditHead() (id int64, hash string, err error) {
	err = r.row("SELECT id, hash FROM audit ORDER BY id DESC LIMIT 1").Scan(&id, &hash)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return id, hash, err
}

// InsertAudit appends a row that has been chained already.
func (tx Tx) InsertAudit(a AuditRow) error {
	_, err := tx.exec(`INSERT INTO audit (id, v, ts, correlation_id, actor, principal, tool, workspace, target, outcome, reason_code,
		proposal_id, plan_hash, rejections, approved_by, duration_ms, hash)
		VALUES (?, ?, ?, ?, ?, nullif(?, ''), ?, nullif(?, ''), nullif(?, ''), ?, nullif(?, ''),
		nullif(?, ''), nullif(?, ''), nullif(?, ''), nullif(?, ''), ?, ?)`,
		a.ID, a.V, a.TS, a.CorrelationID, a.Actor, a.Principal, a.Tool, a.Workspace, a.Target, a.Outcome, a.ReasonCode,
		a.ProposalID, a.PlanHash, string(a.Rejections), a.ApprovedBy, a.DurationMS, a.Hash)
	return err
}

// AuditFrom streams the rows from an id on, oldest first.
func (r Reader) AuditFrom(id int64) iter.Seq2[AuditRow, error] {
	return each(r, func(row scanner) (a AuditRow, err error) {
		var rejections string
		err = row.Scan(&a.ID, &a.V, &a.TS, &a.CorrelationID, &a.Actor, &a.Principal, &a.Tool, &a.Workspace, &a.Target, &a.Outcome,
			&a.ReasonCode, &a.ProposalID, &a.PlanHash, &rejections, &a.ApprovedBy, &a.DurationMS, &a.Hash)
		a.Rejections = json.RawMessage(rejections)
		return a, err
	}, `SELECT id, v, ts, correlation_id, actor, ifnull(principal, ''), tool, ifnull(workspace, ''), ifnull(target, ''), outcome,
		ifnull(reason_code, ''), ifnull(proposal_id, ''), ifnull(plan_hash, ''), ifnull(rejections, ''), ifnull(approved_by, ''),
		duration_ms, hash FROM audit WHERE id >= ? ORDER BY id`, id)
}

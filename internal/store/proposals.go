package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"sync"

	"remit/internal/fault"
)

// remarks are the free-text fields of a proposal, which may quote a workspace's data. For a plan
// that is not local they are encrypted together, as this JSON.
type remarks struct {
	Notes        []string
	Warnings     []string
	Note         string
	ReviewReason string `json:"Hold"`
	Failure      string
}

// sealRemarks returns p's remarks as they are stored: in the clear for the zero key, and
// otherwise encrypted. The other result is empty.
func (k key) sealRemarks(p Proposal) (plain remarks, sealed string) {
	plain = remarks{
		Notes:        p.Notes,
		Warnings:     p.Warnings,
		Note:         p.Note,
		ReviewReason: p.ReviewReason,
		Failure:      p.Failure,
	}
	if k.id == "" {
		return plain, ""
	}
	return remarks{}, k.seal(position{proposal: p.ID, field: remarksField}, []byte(asJSON(plain)))
}

// A storedProposal is a proposal as its row has it, before its remarks are decrypted.
type storedProposal struct {
	Proposal
	keyID  string
	sealed []byte
}

const selectProposals = `SELECT id, workspace, identity, location, kind, status, created_at, updated_at,
	plan_hash, pruned_hash, step_count, totals, rejected_count, kept_bytes,
	notes, warnings, note, hold, failure,
	idempotency_key, principal, request_digest,
	undoes, origin, others, routine, run_of, lock_name, runs, accounts, key_id, sealed FROM proposals `

// scanProposal scans a row of selectProposals.
func scanProposal(row scanner) (p storedProposal, err error) {
	var created, updated int64
	var totals, notes, warnings, others []byte
	err = row.Scan(&p.ID, &p.Workspace, &p.Identity, &p.Location, &p.Kind, &p.Status, &created, &updated,
		&p.PlanHash, &p.PrunedHash, &p.StepCount, &totals, &p.RejectedCount, &p.KeptBytes,
		&notes, &warnings, &p.Note, &p.ReviewReason, &p.Failure,
		&p.IdempotencyKey, &p.Principal, &p.RequestDigest,
		&p.Undoes, &p.ChainID, &others, &p.Routine, &p.RunOf, &p.LockName, &p.Runs,
		&p.Accounts, &p.keyID, &p.sealed)
	if err != nil {
		return p, err
	}
	p.CreatedAt = fromMillis(created)
	p.UpdatedAt = fromMillis(updated)
	p.Local = p.keyID == "" && p.Status != Expired

	damage := errors.Join(
		json.Unmarshal(totals, &p.Totals),
		json.Unmarshal(notes, &p.Notes),
		json.Unmarshal(warnings, &p.Warnings),
		json.Unmarshal(others, &p.Others),
	)
	if damage != nil { // it is not returned, since one bad row must not hide the others
		p.Notes = []string{"Part of what is stored of this plan is damaged, and is not shown."}
	}
	return p, nil
}

// decrypt returns the proposal with its remarks, or marked as Locked if they cannot be read.
func (p storedProposal) decrypt(findKey func() (key, error)) Proposal {
	opened, err := p.openRemarks(findKey)
	if err != nil {
		p.Locked = true
		opened = remarks{
			Notes:        []string{fault.From(err).Message},
			ReviewReason: "what is stored of it could not be read",
		}
	}
	p.Notes = opened.Notes
	p.Warnings = opened.Warnings
	p.Note = opened.Note
	p.ReviewReason = opened.ReviewReason
	p.Failure = opened.Failure
	return p.Proposal
}

func (p storedProposal) openRemarks(findKey func() (key, error)) (remarks, error) {
	key, err := findKey()
	if err != nil {
		return remarks{}, err
	}
	plain, err := key.open(position{proposal: p.ID, field: remarksField}, p.sealed)
	if err != nil {
		return remarks{}, err
	}
	var opened remarks
	err = json.Unmarshal(plain, &opened)
	return opened, err
}

// oldestFirst orders the few proposals that a clause selects. The plus keeps the order from deciding the index.
const oldestFirst = " ORDER BY +rowid"

// proposals returns the proposals that an SQL clause selects.
func (r Reader) proposals(clause string, args ...any) ([]Proposal, error) {
	rows, err := allRows(r, scanProposal, selectProposals+clause, args...)
	return r.decryptAll(rows), err
}

// decryptAll looks for each key only once, since a locked keyring may prompt the person.
func (r Reader) decryptAll(rows []storedProposal) []Proposal {
	found := make([]Proposal, len(rows))
	keys := map[string]func() (key, error){}
	for i, row := range rows {
		if row.keyID == "" {
			found[i] = row.Proposal
			continue
		}
		if keys[row.keyID] == nil {
			keys[row.keyID] = sync.OnceValues(func() (key, error) { return r.keys.find(row.Accounts, row.keyID) })
		}
		found[i] = row.decrypt(keys[row.keyID])
	}
	return found
}

// Proposal returns the proposal called id, or fault.ProposalNotFound.
func (r Reader) Proposal(id string) (Proposal, error) {
	found, err := r.proposals("WHERE id = ?", id)
	if len(found) == 0 {
		return Proposal{}, cmp.Or(err, NoProposal(id))
	}
	return found[0], nil
}

// NoProposal returns the error for an id that names no proposal.
func NoProposal(id string) error {
	return fault.New(fault.ProposalNotFound,
		"There is no plan %.40q. Check the id; `remit list` shows them all.", id)
}

// ProposalByKey returns the proposal that a principal made with an idempotency key, if there is
// one. A proposal with no RequestDigest dates from before keys had principals, and matches any.
func (r Reader) ProposalByKey(workspace, principal, key string) (Proposal, bool, error) {
	found, err := r.proposals(`WHERE workspace = ? AND idempotency_key IN (?, ?) AND idempotency_key <> ''
		AND (principal = ? OR request_digest = '')`, workspace, key, keyDigest(key), principal)
	if len(found) == 0 {
		return Proposal{}, false, err
	}
	return found[0], true, nil
}

// keyDigest returns the form in which the idempotency key of an encrypted plan is stored. The
// key itself is the assistant's text, and may quote the plan's data.
func keyDigest(key string) string {
	if key == "" {
		return ""
	}
	return "digest:" + digest("idempotency key "+key)
}

// Proposals returns the proposals that have a status, or all of them for "", oldest first.
func (r Reader) Proposals(status Status) ([]Proposal, error) {
	if status == "" {
		return r.proposals("ORDER BY rowid")
	}
	return r.proposals("WHERE status = ? ORDER BY rowid", status)
}

// Chain returns a proposal with its undos and redos, oldest first.
func (r Reader) Chain(chainID string) ([]Proposal, error) {
	return r.proposals("WHERE origin = ? ORDER BY rowid", chainID)
}

// InsertProposal stores a new proposal, encrypted unless it is Local. It fails if the
// proposal's chain has expired.
func (tx Tx) InsertProposal(p Proposal, steps []Step, rejections [][]byte) error {
	if err := tx.checkNotExpired(p.ChainID); err != nil {
		return err
	}
	key, err := tx.keyFor(p)
	if err != nil {
		return err
	}
	if key.id != "" {
		p.IdempotencyKey = keyDigest(p.IdempotencyKey)
	}
	plain, sealed := key.sealRemarks(p)

	const statement = `INSERT INTO proposals (
		id, workspace, identity, location, kind, status, created_at, updated_at,
		plan_hash, step_count, totals, rejected_count, kept_bytes,
		notes, warnings, note, hold,
		idempotency_key, principal, request_digest,
		undoes, origin, others, routine, run_of, accounts, key_id, sealed)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
	created := p.CreatedAt.UnixMilli()
	_, err = tx.exec(statement,
		p.ID, p.Workspace, p.Identity, p.Location, p.Kind, p.Status, created, created,
		p.PlanHash, p.StepCount, asJSON(p.Totals), len(rejections), p.KeptBytes,
		asJSON(plain.Notes), asJSON(plain.Warnings), plain.Note, plain.ReviewReason,
		p.IdempotencyKey, p.Principal, p.RequestDigest,
		p.Undoes, p.ChainID, asJSON(p.Others), p.Routine, p.RunOf, asJSON(p.Accounts), key.id, sealed)
	if err != nil {
		return err
	}

	if err := tx.insertSteps(p.ID, key, steps); err != nil {
		return err
	}
	return tx.insertRejections(p.ID, key, rejections)
}

// UpdateProposal stores the fields of p that can change. If p is Locked its remarks are only
// placeholders, so the stored ones are left as they are. It fails if p has expired.
func (tx Tx) UpdateProposal(p Proposal) error {
	if err := tx.checkNotExpired(p.ID); err != nil {
		return err
	}
	_, err := tx.exec(`UPDATE proposals SET status = ?, updated_at = ?, plan_hash = ?, step_count = ?, totals = ?,
		kept_bytes = ?, lock_name = ?, runs = ? WHERE id = ?`,
		p.Status, p.UpdatedAt.UnixMilli(), p.PlanHash, p.StepCount, asJSON(p.Totals),
		p.KeptBytes, p.LockName, p.Runs, p.ID)
	if err != nil || p.Locked {
		return err
	}

	key, err := tx.keyOf(p.ID)
	if err != nil {
		return err
	}
	plain, sealed := key.sealRemarks(p)
	_, err = tx.exec("UPDATE proposals SET notes = ?, warnings = ?, hold = ?, failure = ?, sealed = ? WHERE id = ?",
		asJSON(plain.Notes), asJSON(plain.Warnings), plain.ReviewReason, plain.Failure, sealed, p.ID)
	return err
}

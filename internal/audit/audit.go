// Package audit keeps the hash-chained record of every tool call and operator action. It is given
// names and codes, never file content, and removes credentials even from those.
package audit

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"remit/internal/fault"
	"remit/internal/store"
)

// version is the format of a row and of its hash.
const version = 1

// Actor says where an action came from.
type Actor string

// The actors.
const (
	Client Actor = "mcp_client"
	CLI    Actor = "cli"
	Review Actor = "review"
	System Actor = "system"
)

// Outcome is how an action ended, or that a write is about to begin.
type Outcome string

// The outcomes.
const (
	OK      Outcome = "ok"
	Refused Outcome = "refused"
	Error   Outcome = "error"
	Started Outcome = "started"
)

// An Entry gathers what is known about one action while it happens.
type Entry struct {
	CorrelationID string
	Actor         Actor
	Principal     string // the token or passkey that was presented
	Tool          string
	Began         time.Time

	Workspace            string
	Subject              string // what was acted on, such as a path. The stored row calls it "target"
	ProposalID, PlanHash string
	Rejections           map[string]int // by reason code
	ApprovedBy           string
	Channel              store.Channel // by which ApprovedBy approved, if that was a person
	Ran                  bool          // the action has started to run its plan
	// Files has the local paths, or remote ids, of the files whose content is in the reply.
	// They are recorded only if the action succeeds, since otherwise there is no reply.
	Files []string
	// Sent has the files whose content was sent to a model. They are recorded whatever the outcome.
	Sent     []string
	Failures []Failure
	// FailureReason is why an action that returned no error still did not succeed.
	FailureReason string
}

// Declined is the FailureReason of an action to which the person said no.
const Declined = "declined"

// Result returns the outcome and the reason code to record for an action that returned err.
func (e Entry) Result(err error) (outcome Outcome, reason string) {
	switch {
	case err != nil:
		code := fault.From(err).Code
		return outcomeOf(code), string(code)
	case e.FailureReason == Declined:
		return Refused, Declined
	case e.FailureReason != "":
		return Error, e.FailureReason
	}
	return OK, ""
}

func outcomeOf(code fault.Code) Outcome {
	if code.Refusal() {
		return Refused
	}
	return Error
}

// A Log appends to the chain in a store.
type Log struct {
	Store *store.Store
	Now   func() time.Time
}

// Begin starts the entry for an action. Nothing is written yet.
func (l Log) Begin(actor Actor, tool string) Entry {
	var id [8]byte
	rand.Read(id[:])
	return Entry{CorrelationID: hex.EncodeToString(id[:]), Actor: actor, Tool: tool, Began: l.Now()}
}

// Start durably records that an action is about to begin. If Start fails, the action must not run.
func (l Log) Start(e Entry) error {
	return l.Store.Update(store.Durable, func(tx store.Tx) error { return l.Append(tx, e, Started, "") })
}

// Close writes the closing row of an action that returned result, and returns result. If the row
// cannot be written it returns that error instead, so that no unrecorded action succeeds.
func (l Log) Close(e Entry, result error) error {
	outcome, reason := e.Result(result)
	err := l.appendRows(l.closingRows(e, outcome, reason))
	if err != nil && e.Ran {
		return fault.New(fault.Internal,
			"%s has run, wholly or in part, and then the audit log could not be written (%v). "+
				"Mend that, and see where the plan stands with `remit show %[1]s`.", e.ProposalID, err)
	}
	return cmp.Or(writeError(err), result)
}

// appendRows writes rows atomically.
func (l Log) appendRows(rows []store.AuditRow) error {
	if len(rows) == 1 {
		return l.Store.AppendAudit(chainer(rows[0]))
	}
	return l.Store.Update(store.Quick, func(tx store.Tx) error {
		for _, row := range rows {
			if err := tx.AppendAudit(chainer(row)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Append writes a row as part of tx, so that it commits or rolls back with the change it records.
func (l Log) Append(tx store.Tx, e Entry, outcome Outcome, reason string) error {
	return writeError(tx.AppendAudit(chainer(l.row(e, outcome, reason))))
}

// writeError returns the error to show when the log cannot be written, or nil if err is nil.
func writeError(err error) error {
	if err != nil {
		return fault.New(fault.Internal,
			"The audit log cannot be written (%v), so Remit does nothing. Run `remit doctor`.", err)
	}
	return nil
}

// row returns an entry's row, without its files and its place in the chain.
func (l Log) row(e Entry, outcome Outcome, reason string) store.AuditRow {
	now := l.Now()
	row := store.AuditRow{
		V:             version,
		TS:            now.UTC().Format("2006-01-02T15:04:05.000Z07:00"),
		CorrelationID: e.CorrelationID,
		Actor:         string(e.Actor),
		Principal:     Scrub(e.Principal),
		Tool:          Scrub(e.Tool),
		Workspace:     Scrub(e.Workspace),
		Target:        Scrub(e.Subject),
		Outcome:       string(outcome),
		ReasonCode:    reason,
		ProposalID:    Scrub(e.ProposalID),
		PlanHash:      e.PlanHash,
		ApprovedBy:    Scrub(e.ApprovedBy),
		Channel:       e.Channel,
		DurationMS:    now.Sub(e.Began).Milliseconds(),
	}
	if len(e.Rejections) > 0 {
		row.Rejections, _ = json.Marshal(e.Rejections) // such a map always encodes
	}
	return row
}

// chainer returns a function that gives a row its id and hash, once the row before it is known.
func chainer(row store.AuditRow) store.Chainer {
	return func(last int64, previous string) store.AuditRow {
		row.ID = last + 1
		row.Hash = rowHash(previous, row)
		return row
	}
}

// rowHash returns a row's hash: SHA-256 of the previous hash, a line feed, and
// the row's JSON with an empty hash.
func rowHash(previous string, row store.AuditRow) string {
	row.Hash = ""
	encoded, err := json.Marshal(row)
	if err != nil {
		return "unreadable" // a damaged row, which no stored hash matches
	}
	sum := sha256.Sum256(append([]byte(previous+"\n"), encoded...))
	return hex.EncodeToString(sum[:])
}

// A Verdict is the result of verifying the chain.
type Verdict struct {
	OK       bool   `json:"ok"`
	Rows     int64  `json:"rows"` // how many were verified
	Head     string `json:"head"` // the hash of the last of those
	FirstBad int64  `json:"first_bad_id,omitempty"`
	Problem  string `json:"problem,omitempty"`
}

// Verify checks every row against the one before it. Removing the last rows leaves a valid chain, so
// that can be detected only with known: a head hash noted earlier, which must still be in the chain.
func (l Log) Verify(known string) (Verdict, error) {
	var v Verdict
	seen := known == ""
	for row, err := range l.Store.AuditFrom(-1 << 63) {
		switch {
		case err != nil:
			return v, err
		case row.ID != v.Rows+1:
			v.FirstBad = row.ID
			v.Problem = fmt.Sprintf("row %d stands where row %d should", row.ID, v.Rows+1)
			return v, nil
		case row.Hash != rowHash(v.Head, row):
			v.FirstBad = row.ID
			v.Problem = fmt.Sprintf("row %d does not match its hash", row.ID)
			return v, nil
		}
		v.Rows = row.ID
		v.Head = row.Hash
		seen = seen || row.Hash == known
	}
	v.OK = seen
	if !seen {
		v.Problem = "the given head is not in the chain, so rows were removed or rewritten"
	}
	return v, nil
}

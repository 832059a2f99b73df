package storetest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"remit/internal/store"
)

// chained returns a Chainer that numbers row, and gives it a hash that depends on the row before.
func chained(row store.AuditRow) store.Chainer {
	return func(lastID int64, lastHash string) store.AuditRow {
		row.ID = lastID + 1
		row.Hash = fmt.Sprintf("%x", sha256.Sum256([]byte(lastHash+row.CorrelationID)))
		return row
	}
}

// auditFrom returns the audit log from an id on.
func (f fixture) auditFrom(id int64) (rows []store.AuditRow) {
	f.Helper()
	for row, err := range f.store.AuditFrom(id) {
		f.must(err)
		rows = append(rows, row)
	}
	return rows
}

func auditRowsRoundTrip(f fixture) {
	full := chained(store.AuditRow{
		V:             1,
		TS:            "time",
		CorrelationID: "correlation",
		Actor:         "actor",
		Principal:     "principal",
		Tool:          "tool",
		Workspace:     "workspace",
		Target:        "target",
		Outcome:       "outcome",
		ReasonCode:    "reason",
		ProposalID:    "proposal",
		PlanHash:      "hash",
		Rejections:    json.RawMessage(`{"denied":1}`),
		ApprovedBy:    "approver",
		Channel:       store.ByPasskey,
		Files:         json.RawMessage(`["a.txt"]`),
		Part:          2,
		DurationMS:    3,
	})
	empty := chained(store.AuditRow{})
	f.must(f.store.AppendAudit(full))
	f.must(f.store.AppendAudit(empty))
	first := full(0, "")
	second := empty(first.ID, first.Hash)
	equal(f, "the log", f.auditFrom(0), []store.AuditRow{first, second})
	equal(f, "from row 2", f.auditFrom(2), []store.AuditRow{second})
}

func auditRowsChainUnderConcurrentAppends(f fixture) {
	const rowsEach = 10
	f.race(func(racer int) error {
		for i := range rowsEach {
			next := chained(store.AuditRow{CorrelationID: fmt.Sprint(racer, "-", i)})
			// Rows that are added in a transaction outdate the head that Store.AppendAudit remembers.
			var err error
			if i%2 == 0 {
				err = f.store.AppendAudit(next)
			} else {
				err = f.store.Update(store.Quick, func(tx store.Tx) error { return tx.AppendAudit(next) })
			}
			if err != nil {
				return err
			}
		}
		return nil
	})

	var last store.AuditRow
	seen := map[string]bool{}
	for _, row := range f.auditFrom(0) {
		equal(f, "a row", row, chained(row)(last.ID, last.Hash))
		seen[row.CorrelationID] = true
		last = row
	}
	equal(f, "distinct rows", len(seen), racers*rowsEach)

	id, hash, err := f.store.AuditHead()
	f.must(err)
	equal(f, "the head's id", id, racers*rowsEach)
	equal(f, "the head's hash", hash, last.Hash)
}

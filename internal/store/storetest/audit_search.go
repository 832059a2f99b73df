package storetest

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"remit/internal/store"
)

// idsOf returns the ids of some audit rows.
func (f fixture) idsOf(rows iter.Seq2[store.AuditRow, error]) (ids []int64) {
	f.Helper()
	for row, err := range rows {
		f.must(err)
		ids = append(ids, row.ID)
	}
	return ids
}

func auditRowsAreFiltered(f fixture) {
	undo := newProposal("local undo")
	undo.ChainID = local
	for _, p := range []store.Proposal{newProposal(local), undo, newProposal("local other")} {
		f.update(func(tx store.Tx) error { return tx.InsertProposal(p, nil, nil) })
	}
	for _, row := range []store.AuditRow{
		{Actor: "actor", Outcome: "outcome", Tool: "tool", Workspace: "workspace", ProposalID: "gone"},
		{ProposalID: local, Target: "Taxes/100%.PDF"},
		{ProposalID: undo.ID, Files: json.RawMessage(`["a","R\u0026D/plan.pdf"]`)},
		{ProposalID: "local other", Files: json.RawMessage("[\"CAFE\u0301.txt\"]")},
		{Target: "Straße"},
		{Outcome: "started", ApprovedBy: "ann"},
	} {
		f.must(f.store.AppendAudit(chained(row)))
	}

	all := store.AuditRange{From: 1, Before: 7}
	for filter, want := range map[store.AuditFilter][]int64{
		{}:                       {1, 2, 3, 4, 5, 6},
		{Actor: "actor"}:         {1},
		{Outcome: "outcome"}:     {1},
		{Tool: "tool"}:           {1},
		{Workspace: "workspace"}: {1},
		{ProposalID: "gone"}:     {1},
		{ProposalID: local}:      {2, 3},
		{ProposalID: undo.ID}:    {2, 3},
	} {
		what := fmt.Sprintf("%+v", filter)
		equal(f, what, f.idsOf(f.store.AuditForward(all, filter)), want)
		slices.Reverse(want)
		equal(f, what+", backward", f.idsOf(f.store.AuditBackward(all, filter)), want)
	}
	for name, id := range map[string]int64{"0%.pdf": 2, "r&d/": 3, "caf\u00e9": 4, "STRASSE": 5} {
		found := f.idsOf(f.store.AuditForward(all, store.AuditFilter{MayName: name}))
		equal(f, name+" finds its row and the run", slices.Contains(found, id) && slices.Contains(found, 6), true)
		equal(f, name+" finds a row with no names", slices.Contains(found, 1), false)
	}
	some := store.AuditRange{From: 2, Before: 4}
	equal(f, "a range", f.idsOf(f.store.AuditBackward(some, store.AuditFilter{})), []int64{3, 2})
}

func auditRowsAreFoundByTime(f fixture) {
	var never time.Time
	hour := func(n int) time.Time { return epoch.Add(time.Duration(n) * time.Hour) }
	equal(f, "an empty log", must(f.store.AuditBetween(epoch, hour(1))), store.AuditRange{From: 1, Before: 1})
	for _, n := range []int{1, 2, 2, 2, 4} {
		f.must(f.store.AppendAudit(chained(store.AuditRow{TS: hour(n).Format(time.RFC3339Nano)})))
	}
	equal(f, "no bounds", must(f.store.AuditBetween(never, never)), store.AuditRange{From: 1, Before: 6})
	equal(f, "equal times", must(f.store.AuditBetween(hour(2), hour(4))), store.AuditRange{From: 2, Before: 5})
	equal(f, "a gap", must(f.store.AuditBetween(hour(3), hour(4))), store.AuditRange{From: 5, Before: 5})
	equal(f, "before all", must(f.store.AuditBetween(never, hour(1))), store.AuditRange{From: 1, Before: 1})
	equal(f, "after all", must(f.store.AuditBetween(hour(5), never)), store.AuditRange{From: 6, Before: 6})
	equal(f, "a row's time", must(f.store.AuditTime(5)), hour(4))
	equal(f, "past the last row", must(f.store.AuditTime(6)), never)
}

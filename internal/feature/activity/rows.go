package activity

import "remit/internal/store"

// Rows returns up to limit of the newest rows that pass a filter, and that are in a query's range of time.
func (r Reader) Rows(q Query, filter store.AuditFilter, limit int) ([]store.AuditRow, Rest, error) {
	all, searched, err := r.window(q)
	if err != nil {
		return nil, Rest{}, err
	}
	var rows []store.AuditRow
	stoppedAt := searched.From
	for row, err := range r.Engine.Store.AuditBackward(searched, filter) {
		if err != nil {
			return nil, Rest{}, err
		}
		if len(rows) == limit {
			stoppedAt = row.ID + 1
			break
		}
		rows = append(rows, row)
	}
	rest, err := r.restOf(all, stoppedAt)
	return rows, rest, err
}

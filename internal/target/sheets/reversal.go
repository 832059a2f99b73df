package sheets

import (
	"fmt"
	"slices"
	"strings"

	"remit/internal/google/grid"
	"remit/internal/text"
)

// A reversal gathers the requests of an undo. Cells are restored once rows and
// columns are back where they were, since deleting those rewrites formulas, and
// before cells are merged again.
type reversal struct {
	first, last []fields // the requests that go before the cells are restored, and after
	blocks      []block
	hidden      []block // the values under merged cells, which go last of all
	formats     int     // cells of which only something other than the value is restored
	chips       chipBudget

	edits    []grid.Edit
	shifts   []grid.Shift
	destroys bool // it deletes or merges, and so would lose what has been entered there since
}

// A block is an updateCells request.
type block struct {
	Start  coordinate `json:"start"`
	Rows   []rowData  `json:"rows"`
	Fields string     `json:"fields"`
}

// requestWith returns a request of some kind that has a single field.
func requestWith[T any](kind, field string, value T) fields {
	return fields{kind: encode(map[string]T{field: value})}
}

func (r *reversal) unmerge(m grid.Merge) {
	r.first = append(r.first, requestWith("unmergeCells", "range", rangeOf(m)))
	r.destroys = true
}

// remerge merges cells again. That erases every value but the first, so any that a program had written under the
// merge before are written again.
func (r *reversal) remerge(m grid.Merge, before grid.Snapshot) {
	var under reversal
	for row := m.Top; row < m.Bottom; row++ {
		for col := m.Left; col < m.Right; col++ {
			cell := before.At(grid.Place{Tab: m.Tab, Row: row, Col: col})
			if cell.Place != m.Corner(m.Tab) && cell.Value.Kind != grid.Blank {
				under.restoreCell(cell, grid.Cell{}, []string{valueField})
			}
		}
	}
	r.hidden = append(r.hidden, under.blocks...)
	r.last = append(r.last, fields{
		"mergeCells": encode(fields{"range": encode(rangeOf(m)), "mergeType": encode("MERGE_ALL")}),
	})
	r.destroys = true
}

func (r *reversal) remove(s grid.Shift) {
	band := dimensionRange{SheetID: s.Tab, Dimension: "ROWS", StartIndex: s.At, EndIndex: s.At + s.Count}
	if s.Columns {
		band.Dimension = "COLUMNS"
	}
	s.Count = -s.Count
	r.first = append(r.first, requestWith("deleteDimension", "range", band))
	r.shifts = append(r.shifts, s)
	r.destroys = true
}

func (r *reversal) removeTab(id int64) {
	r.first = append(r.first, requestWith("deleteSheet", "sheetId", id))
	r.destroys = true
}

func (r *reversal) restoreTab(id int64, was map[string]string, masks []string) {
	if len(masks) > 0 {
		properties := unflatten(was, masks)
		properties["sheetId"] = encode(id)
		r.first = append(r.first, fields{
			"updateSheetProperties": encode(fields{
				"properties": encode(properties),
				"fields":     encode(strings.Join(masks, ",")),
			}),
		})
	}
}

// restoreCell puts back the fields of a cell that masks name. Cells come in order, so that neighbours share a request.
// If the value is among them, refusal says why one of its chips is put back only as text with a link.
func (r *reversal) restoreCell(was, now grid.Cell, masks []string) (refusal string) {
	entersValue := slices.Contains(masks, valueField)
	sent := masks
	if entersValue {
		was, refusal = r.chips.writable(was)
		masks = append(slices.Clone(masks), runsField)
		if was.More[chipsField] != "" {
			masks = append(masks, chipsField)
		}
		was, sent, masks = withLink(was, now, masks)
		r.edits = append(r.edits, grid.Edit{Place: was.Place, Was: now.Value, Value: was.Value})
	} else {
		r.formats++
	}
	data := unflatten(was.More, sent)
	if entersValue && was.Value.Kind != grid.Blank {
		data[valueField] = encode(was.Value)
	}
	start := coordinate{SheetID: was.Tab, RowIndex: was.Row, ColumnIndex: was.Col}
	next := block{Start: start, Rows: []rowData{{Values: []fields{data}}}, Fields: strings.Join(masks, ",")}
	if n := len(r.blocks) - 1; n >= 0 {
		last := &r.blocks[n]
		row := &last.Rows[0]
		if last.Fields == next.Fields && next.Start == last.Start.offset(0, len(row.Values)) {
			row.Values = append(row.Values, data)
			return refusal
		}
	}
	r.blocks = append(r.blocks, next)
	return refusal
}

// requests returns all of the undo's requests, in the order in which they must run.
func (r *reversal) requests() []fields {
	var stacked []block // rows that lie one under another go in one request
	for _, next := range r.blocks {
		if n := len(stacked) - 1; n >= 0 {
			last := &stacked[n]
			if last.Fields == next.Fields && len(last.Rows[0].Values) == len(next.Rows[0].Values) &&
				next.Start == last.Start.offset(len(last.Rows), 0) {
				last.Rows = append(last.Rows, next.Rows...)
				continue
			}
		}
		stacked = append(stacked, next)
	}
	requests := slices.Clone(r.first)
	for _, cells := range stacked {
		requests = append(requests, fields{"updateCells": encode(cells)})
	}
	requests = append(requests, r.last...)
	for _, cells := range r.hidden {
		requests = append(requests, fields{"updateCells": encode(cells)})
	}
	return requests
}

// effects says what the undo does besides entering values.
func (r *reversal) effects(now grid.Snapshot) (effects []string) {
	for _, request := range slices.Concat(r.first, r.last) {
		for kind, details := range request {
			effects = append(effects, describeRequest(kind, details, now.Tabs))
		}
	}
	if r.formats > 0 {
		effects = append(effects, fmt.Sprintf("Restore the formats, notes or rules of %s.",
			text.Count(r.formats, "cell")))
	}
	return effects
}

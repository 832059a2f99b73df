package hosted

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"remit/internal/fault"
	"remit/internal/google"
	"remit/internal/google/grid"
)

// The hosted server's tools for values parse every value as if a person had typed it. Values that
// must be stored literally are therefore written with updateCells, which takes typed values.

// A block is rows of values for one range. The range always names its tab.
type block struct {
	Range  string
	Values [][]grid.Scalar
	at     grid.Range // Range, parsed
}

type cellData struct {
	Value grid.Value `json:"userEnteredValue,omitzero"`
}

type rowData struct {
	Values []cellData `json:"values"`
}

// blocksOf returns the blocks that a request of the values API writes, and whether their values
// are to be stored literally.
func blocksOf(call google.Invocation) (blocks []block, literal bool, err error) {
	var body struct {
		block
		Data             []block
		ValueInputOption string
	}
	err = json.Unmarshal(call.Body, &body)
	if call.Params.Has("range") {
		body.Data = []block{{Range: call.Params.Get("range"), Values: body.Values}}
	}
	for i := 0; err == nil && i < len(body.Data); i++ {
		var ref grid.Reference
		ref, err = grid.Parse(body.Data[i].Range)
		body.Data[i].at = ref.Range
	}
	return body.Data, cmp.Or(call.Params.Get("valueInputOption"), body.ValueInputOption) == "RAW", err
}

// A tab has the properties of a sheet that updateCells needs.
type tab struct {
	SheetID        int64
	Title          string
	GridProperties struct{ RowCount, ColumnCount int }
}

// tabs returns the tabs of an invocation's spreadsheet, by title.
func (s *Sheets) tabs(ctx context.Context, call google.Invocation) (map[string]*tab, error) {
	params := url.Values{"spreadsheetId": call.Params["spreadsheetId"], "fields": {"sheets.properties"}}
	answer, err := s.get(ctx, google.Invocation{Params: params})
	var got struct{ Sheets []struct{ Properties *tab } }
	if err == nil && json.Unmarshal(answer, &got) != nil {
		err = unexpectedResult("get_spreadsheet")
	}
	byTitle := map[string]*tab{}
	for _, sheet := range got.Sheets {
		if sheet.Properties != nil {
			byTitle[sheet.Properties.Title] = sheet.Properties
		}
	}
	return byTitle, err
}

func tabGoneError(title string) error {
	return google.Fail(google.ErrRefused, fault.PlanStale,
		"The spreadsheet no longer has the tab %q. Propose again.", title)
}

// A run is a sequence of adjacent literal cells in one row.
type run struct {
	tab      string
	row, col int
	cells    []cellData
}

// takeLiterals removes from a block the cells that must not be parsed, and returns them. That is
// every cell if all is set, and otherwise those that start with an apostrophe, which it strips.
func (b block) takeLiterals(all bool) (runs []run) {
	for r, row := range b.Values {
		for c, scalar := range row {
			if !scalar.Given || !all && (scalar.Kind != grid.Text || !strings.HasPrefix(scalar.Text, "'")) {
				continue
			}
			row[c] = grid.Scalar{}
			if !all {
				scalar.Text = scalar.Text[1:]
			}
			next := run{tab: b.at.Tab, row: b.at.Top + r, col: b.at.Left + c}
			n := len(runs) - 1
			if n < 0 || runs[n].row != next.row || runs[n].col+len(runs[n].cells) != next.col {
				runs = append(runs, next)
			}
			runs[len(runs)-1].cells = append(runs[len(runs)-1].cells, cellData{Value: scalar.Value})
		}
	}
	return runs
}

// writeLiterals writes literal cells in one request, and grows the grid as the values API would.
func (s *Sheets) writeLiterals(ctx context.Context, call google.Invocation, runs []run) error {
	tabs, err := s.tabs(ctx, call)
	if err != nil {
		return err
	}

	var requests []arguments
	grown := false
	for _, r := range runs {
		to := tabs[r.tab]
		if to == nil {
			return tabGoneError(r.tab)
		}
		grow := func(dimension string, has *int, needs int) {
			if needs > *has {
				dimensions := arguments{"sheetId": to.SheetID, "dimension": dimension, "length": needs - *has}
				requests = append(requests, arguments{"appendDimension": dimensions})
				*has = needs
				grown = true
			}
		}
		grow("ROWS", &to.GridProperties.RowCount, r.row+1)
		grow("COLUMNS", &to.GridProperties.ColumnCount, r.col+len(r.cells))
		start := arguments{"sheetId": to.SheetID, "rowIndex": r.row, "columnIndex": r.col}
		cells := arguments{"fields": "userEnteredValue", "rows": []rowData{{Values: r.cells}}, "start": start}
		requests = append(requests, arguments{"updateCells": cells})
	}

	if grown {
		// Repeating the request would grow the grid twice. It is atomic, so the grid's size shows
		// whether it took effect.
		call.Repeatable = false
		call.Settle = func(ctx context.Context) (bool, error) { return s.hasGrown(ctx, call, tabs) }
	}
	_, err = s.tool(ctx, call, "update_spreadsheet", arguments{"requests": requests})
	return err
}

// hasGrown reports whether every tab is at least as large as wanted says.
func (s *Sheets) hasGrown(ctx context.Context, call google.Invocation, wanted map[string]*tab) (bool, error) {
	now, err := s.tabs(ctx, call)
	if err != nil {
		return false, err
	}
	for title, want := range wanted {
		if now[title] == nil {
			return false, tabGoneError(title)
		}
		size := now[title].GridProperties
		if size.RowCount < want.GridProperties.RowCount || size.ColumnCount < want.GridProperties.ColumnCount {
			return false, nil
		}
	}
	return true, nil
}

// An updateResponse is the REST API's UpdateValuesResponse for one block.
type updateResponse struct {
	SpreadsheetID string `json:"spreadsheetId"`
	Range         string `json:"updatedRange"`
	Rows          int    `json:"updatedRows"`
	Columns       int    `json:"updatedColumns"`
	Cells         int    `json:"updatedCells"`
}

// response returns what the REST API would say of writing the block to a spreadsheet.
func (b block) response(id string) updateResponse {
	u := updateResponse{SpreadsheetID: id, Rows: len(b.Values)}
	for _, row := range b.Values {
		u.Columns = max(u.Columns, len(row))
		u.Cells += len(slices.DeleteFunc(slices.Clone(row), func(value grid.Scalar) bool { return !value.Given }))
	}
	b.at.Bottom = b.at.Top + u.Rows
	b.at.Right = b.at.Left + u.Columns
	u.Range = b.at.String()
	return u
}

// dropOverwritten removes from some blocks each cell that a later one writes too. The last value must win, and the
// literal cells of all blocks are sent before any other.
func dropOverwritten(blocks []block) {
	if len(blocks) < 2 {
		return
	}
	type cell struct {
		tab      string
		row, col int
	}
	written := map[cell]bool{}
	for _, b := range slices.Backward(blocks) {
		for r, row := range b.Values {
			for c, scalar := range row {
				at := cell{tab: b.at.Tab, row: b.at.Top + r, col: b.at.Left + c}
				if written[at] {
					row[c] = grid.Scalar{}
				} else if scalar.Given {
					written[at] = true
				}
			}
		}
	}
}

// updateValues makes one request for all the literal cells, and one for each block that has others.
func (s *Sheets) updateValues(ctx context.Context, call google.Invocation) ([]byte, error) {
	blocks, literal, err := blocksOf(call)
	id := call.Params.Get("spreadsheetId")
	cells := 0
	var responses []updateResponse
	for i, b := range blocks {
		responses = append(responses, b.response(id))
		cells += responses[i].Cells
	}
	dropOverwritten(blocks)
	var runs []run
	for _, b := range blocks {
		runs = append(runs, b.takeLiterals(literal)...)
	}

	if err == nil && len(runs) > 0 {
		err = s.writeLiterals(ctx, call, runs)
	}
	begun := len(runs) > 0
	for i := 0; err == nil && i < len(blocks); i++ {
		if blocks[i].response(id).Cells == 0 {
			continue
		}
		_, err = s.tool(ctx, call, "update_values", arguments{"range": blocks[i].Range, "values": blocks[i].Values})
		if err != nil && begun {
			cause := fault.From(err)
			err = google.Fail(google.ErrLater, cause.Code,
				"Only some of the cells have been written. %s", cause.Message)
		}
		begun = true
	}

	switch {
	case err != nil:
		return nil, err
	case call.Params.Has("range"):
		return json.Marshal(responses[0])
	}
	return json.Marshal(fields{
		"spreadsheetId":     rawJSON(id),
		"totalUpdatedCells": rawJSON(cells),
		"responses":         rawJSON(responses),
	})
}

// appendValues adds literal rows after the tab's last, which is all that appendCells can do.
func (s *Sheets) appendValues(ctx context.Context, call google.Invocation) ([]byte, error) {
	blocks, literal, err := blocksOf(call)
	if err != nil {
		return nil, err
	}
	b := blocks[0]
	if !literal {
		return encoded(s.tool(ctx, call, "append_values", arguments{"range": b.Range, "values": b.Values}))
	}

	tabs, err := s.tabs(ctx, call)
	if err != nil || tabs[b.at.Tab] == nil {
		return nil, cmp.Or(err, tabGoneError(b.at.Tab))
	}
	rows := make([]rowData, len(b.Values))
	for i, row := range b.Values {
		rows[i].Values = make([]cellData, b.at.Left, b.at.Left+len(row))
		for _, scalar := range row {
			rows[i].Values = append(rows[i].Values, cellData{Value: scalar.Value})
		}
	}
	request := arguments{"sheetId": tabs[b.at.Tab].SheetID, "rows": rows, "fields": "userEnteredValue"}
	return encoded(s.tool(ctx, call, "update_spreadsheet", arguments{
		"requests": []arguments{{"appendCells": request}},
	}))
}

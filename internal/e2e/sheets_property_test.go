package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A scribbler makes random writes to the corner of a spreadsheet.
type scribbler struct {
	*rand.Rand
	tabs int // that it has added
}

func pick[T any](s *scribbler, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s *scribbler) rows() [][]any {
	rows := make([][]any, 1+s.IntN(3))
	for i := range rows {
		rows[i] = []any{pick[any](s, "text", 0, "007")}
		for range s.IntN(4) {
			rows[i] = append(rows[i],
				pick[any](s, nil, "", "é", "'007", 1.5, true, "2026-02-03", "12%", "=B2+C4", "'=text", "-x"))
		}
	}
	return rows
}

func (s *scribbler) cell() string { return fmt.Sprintf("Data!%c%d", 'A'+s.IntN(4), 1+s.IntN(5)) }

func (s *scribbler) request() string {
	top, left := s.IntN(5), s.IntN(4)
	area := fmt.Sprintf(`{"startRowIndex": %d, "endRowIndex": %d, "startColumnIndex": %d, "endColumnIndex": %d}`, top,
		top+1+s.IntN(2), left, left+1+s.IntN(2))
	cell := pick(s, `{}`, `{"userEnteredValue": {"formulaValue": "=A3"}, "note": "n"}`,
		`{"userEnteredValue": {"numberValue": 0}, "userEnteredFormat": {"textFormat": {"italic": true}}}`,
		`{"userEnteredValue": {"stringValue": "ab"}, "textFormatRuns": [{"startIndex": 1}], `+
			`"userEnteredFormat": {"wrapStrategy": "CLIP"}}`)
	mask := pick(s, "*", "userEnteredValue", "userEnteredValue,textFormatRuns,note",
		"userEnteredFormat(textFormat,wrapStrategy)", "userEnteredFormat.textFormat.italic")
	s.tabs++
	return pick(s,
		fmt.Sprintf(`{"repeatCell": {"range": %s, "cell": %s, "fields": %q}}`, area, cell, mask),
		fmt.Sprintf(`{"updateCells": {"range": %s, "rows": [{"values": [%s]}], "fields": %q}}`, area, cell, mask),
		fmt.Sprintf(`{"updateCells": {"start": {"rowIndex": %d, "columnIndex": %d}, "rows": [{}, {"values": [%s, `+
			`{}]}], "fields": %q}}`, top, left, cell, mask),
		fmt.Sprintf(`{"insertDimension": {"range": {"dimension": %q, "startIndex": %d, "endIndex": %d}}}`,
			pick(s, "ROWS", "COLUMNS"), top, top+1+s.IntN(2)),
		fmt.Sprintf(`{"appendDimension": {"dimension": %q, "length": 2}}`, pick(s, "ROWS", "COLUMNS")),
		fmt.Sprintf(`{"mergeCells": {"range": %s, "mergeType": "MERGE_ALL"}}`, area),
		`{"unmergeCells": {"range": {"endRowIndex": 20}}}`,
		fmt.Sprintf(`{"setDataValidation": {"range": %s, "rule": {"strict": true}}}`, area),
		fmt.Sprintf(`{"addSheet": {"properties": {"sheetId": %d, "title": "T%[1]d"}}}, `+
			`{"updateCells": {"start": {"sheetId": %[1]d}, "rows": [{"values": [%s]}], "fields": "*"}}`, s.tabs, cell),
		fmt.Sprintf(`{"updateSheetProperties": {"properties": {"sheetId": 7919, "title": "N%d", `+
			`"gridProperties": {"frozenRowCount": %d}}, "fields": "title,gridProperties.frozenRowCount"}}`, s.tabs,
			1+top),
	)
}

func (s *scribbler) write() (tool string, arguments args) {
	option := pick[any](s, nil, "RAW", "USER_ENTERED")
	switch s.IntN(8) {
	case 0:
		return "update_values", args{
			"range":            s.cell(),
			"values":           s.rows(),
			"valueInputOption": option,
			"majorDimension":   pick(s, "ROWS", "COLUMNS"),
		}
	case 1:
		return "batch_update_values", args{
			"data": []args{
				{"range": s.cell(), "values": s.rows()}, {"range": s.cell(), "values": s.rows()},
			},
			"valueInputOption": option,
		}
	case 2:
		return "append_values", args{
			"range": pick(s, "Data", "Data!B2:F"), "values": s.rows(), "valueInputOption": option,
		}
	case 3:
		return "clear_values", args{"range": pick(s, s.cell(), "Data!B:C", "Data!2:3", "Data")}
	}
	var requests []string
	for range 1 + s.IntN(4) {
		requests = append(requests, s.request())
	}
	return "batch_update", args{"requests": raw("[" + strings.Join(requests, ", ") + "]")}
}

func TestSheetsRandomWritesAreUndoneExactly(t *testing.T) {
	skipIfShort(t)
	onRoutes(t, func(t *testing.T, w *cloud) {
		b, made := w.book("auto"), 0
		b.types("Data!A1", `[["=B2", "'007", 3], ["a", "", "2026-01-01"], [], [true, "=A1+A4"]]`)
		b.edits(richText)
		for seed := range uint64(effort(6, 200)) {
			b.client = b.serve() // each process has a minute's quota
			s := &scribbler{Rand: rand.New(rand.NewPCG(seed, 7)), tabs: int(seed) * 100}
			var ids, grids, story []string
			for range 3 {
				before := b.google.Grid(b.id)
				tool, arguments := s.write()
				answer := b.sheets(tool, arguments)
				if strings.Contains(answer.text, "merged range") {
					equal(t, b.google.Grid(b.id), before)
					continue
				}
				told, _ := json.Marshal(arguments)
				ids, grids, story = append(ids, result[written](answer).ProposalID), append(grids, before),
					append(story, tool+string(told))
			}
			// Some stay, so that later rounds start from richer grids.
			for i := range slices.Backward(ids[min(int(seed%2), len(ids)):]) {
				i += int(seed % 2)
				b.undo(ids[i])
				if made++; b.google.Grid(b.id) != grids[i] {
					t.Fatalf("seed %d: undoing %s\n got %s\nwant %s", seed, story[i], b.google.Grid(b.id), grids[i])
				}
			}
		}
		t.Logf("%d writes undone", made)
	})
}

func TestSheetsUndoKeepsTheValuesUnderAMerge(t *testing.T) {
	onBooks(t, "auto", func(t *testing.T, b book) {
		const cells = `{"endRowIndex": 2, "endColumnIndex": 2}`
		b.edits(`[{"mergeCells": {"range": ` + cells + `, "mergeType": "MERGE_ALL"}}]`)
		b.types("Data!A1", `[["shown", "hidden"], [0, "=A1"]]`)
		before := b.google.Grid(b.id)
		b.undo(b.wrote("batch_update", args{"requests": raw(`[{"unmergeCells": {"range": ` + cells + `}}]`)}))
		equal(t, b.google.Grid(b.id), before)
	})
}

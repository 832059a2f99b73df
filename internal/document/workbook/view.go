package workbook

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
)

const (
	hiddenRowMark    = "(hidden row)"
	hiddenColumnMark = "(hidden column)"
	noResultMark     = "(no stored value)"
)

// Sections returns a section for each sheet: its cells, then its drawings and comments. The cells are a table
// or, for document.ViewCells, a line each. Formulas that were saved without a result get a caveat.
func (w *Workbook) Sections(view document.View) []document.Section {
	var sections []document.Section
	for _, sheet := range w.Sheets {
		m := w.budget.NewBuilder()
		if view == document.ViewCells {
			w.writeCells(m, sheet)
		} else {
			sheet.WriteTable(m)
		}
		m.Paragraph(sheet.Drawings.String())
		m.Titled("Comments", sheet.comments)
		name := "Sheet: " + sheet.Name
		if sheet.Hidden {
			name += " (hidden)"
		}
		sections = append(sections, document.Section{Name: markdown.OneLine(name), Text: m.String()})
	}
	w.noteMissingResults()
	return sections
}

func (w *Workbook) noteMissingResults() {
	count := 0
	var first string
	for _, sheet := range w.Sheets {
		for _, row := range sheet.Rows() {
			for _, cell := range row {
				if cell.Type != Empty || cell.Formula == "" {
					continue
				}
				count++
				if count == 1 {
					first = markdown.OneLine(sheet.Name + "!" + Address(cell.Row, cell.Column))
				}
			}
		}
	}
	if count > 0 {
		w.budget.Caveat(fmt.Sprintf("Formulas saved without a result have no value here (%d in all, first at %.80s). "+
			"The cells view shows the formulas. "+
			"Open the workbook in a spreadsheet program and save it to work them out.",
			count, first))
	}
}

// WriteTable adds the sheet to m as a table that starts at A1. If that would be nearly all blank, it has only
// the rows and columns in use, with their names; and if that would be too, it is a list of cells.
//
// A hidden column is marked in the table's first row, and a hidden row in an extra column at its end.
func (s *Sheet) WriteTable(m *markdown.Builder) {
	var rows [][]Cell
	used := map[int]bool{}
	filled := 0
	for _, row := range s.Rows() {
		before := filled
		for _, cell := range row {
			if strings.TrimSpace(cell.Shown) != "" {
				used[cell.Column] = true
				filled++
			}
		}
		if filled > before {
			rows = append(rows, row)
		}
	}
	if filled == 0 || s.budget.Err() != nil {
		return
	}

	const always, perCell = 2000, 20 // how many places a table may have
	places := always + perCell*filled
	columns := slices.Sorted(maps.Keys(used))
	height := rows[len(rows)-1][0].Row + 1
	width := columns[len(columns)-1] + 1
	switch {
	case height <= places/width:
		m.Table(s.fullTable(rows, columns))
	case len(rows) <= places/len(columns):
		m.Table(s.compactTable(rows, columns))
	default:
		s.writeList(m, rows)
	}
}

// fullTable returns the given rows as a table that starts at A1. The columns are those in use.
func (s *Sheet) fullTable(rows [][]Cell, columns []int) *markdown.Table {
	t := s.budget.NewTable()
	width := columns[len(columns)-1] + 1
	header := make([]string, width)
	headerHidden := false
	if rows[0][0].Row == 0 {
		for _, cell := range rows[0] {
			if cell.Column < width {
				header[cell.Column] = cell.Shown
			}
		}
		headerHidden = s.RowHidden(0)
		rows = rows[1:]
	}
	for _, column := range columns {
		header[column] = s.markColumn(header[column], column)
	}
	for _, text := range header {
		t.Cell(text, 1, 1)
	}
	if headerHidden {
		t.Cell(hiddenRowMark, 1, 1)
	}

	previous := 0
	for _, row := range rows {
		t.EndRow()
		t.SkipRows(row[0].Row - previous - 1)
		previous = row[0].Row
		s.fillRow(t, row, width, func(column int) int { return column })
	}
	return t
}

// compactTable returns a table of only the given rows and columns, each labelled with its name.
func (s *Sheet) compactTable(rows [][]Cell, columns []int) *markdown.Table {
	t := s.budget.NewTable()
	t.Cell("Row", 1, 1)
	for _, column := range columns {
		t.Cell(s.markColumn(ColumnName(column), column), 1, 1)
	}
	for _, row := range rows {
		t.EndRow()
		t.Cell(strconv.Itoa(row[0].Row+1), 1, 1)
		s.fillRow(t, row, len(columns)+1, func(column int) int {
			place, _ := slices.BinarySearch(columns, column)
			return place + 1
		})
	}
	return t
}

// fillRow adds a row's cells to a table of the given width. placeOf gives the table's column for the sheet's.
func (s *Sheet) fillRow(t *markdown.Table, row []Cell, width int, placeOf func(column int) int) {
	for _, cell := range row {
		if strings.TrimSpace(cell.Shown) != "" {
			t.Skip(placeOf(cell.Column) - t.Column())
			t.Cell(cell.Shown, 1, 1)
		}
	}
	if s.RowHidden(row[0].Row) {
		t.Skip(width - t.Column())
		t.Cell(hiddenRowMark, 1, 1)
	}
}

func (s *Sheet) markColumn(heading string, column int) string {
	if s.ColumnHidden(column) {
		return heading + " " + hiddenColumnMark
	}
	return heading
}

// hiddenMarks returns what follows a cell that is listed on a line of its own.
func (s *Sheet) hiddenMarks(cell Cell) string {
	marks := s.markColumn("", cell.Column)
	if s.RowHidden(cell.Row) {
		marks += " " + hiddenRowMark
	}
	return marks
}

func (s *Sheet) writeList(m *markdown.Builder, rows [][]Cell) {
	for _, row := range rows {
		for _, cell := range row {
			if text := markdown.OneLine(cell.Shown); text != "" {
				m.Bullet(0, Address(cell.Row, cell.Column)+": "+text+s.hiddenMarks(cell))
			}
		}
	}
}

var lineEnds = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

// writeCells writes a line for each cell, such as "B2: 12.50 (value 12.499) =A2*5 (hidden row)".
func (w *Workbook) writeCells(m *markdown.Builder, sheet *Sheet) {
	separator := ""
	for _, row := range sheet.Rows() {
		for _, cell := range row {
			content := w.Describe(cell)
			if cell.Formula == "" && strings.HasPrefix(content, "=") {
				content += " (text, not a formula)"
			}
			if cell.Formula != "" {
				content += " =" + lineEnds.Replace(cell.Formula)
			}
			if content = strings.TrimSpace(content); content != "" {
				m.Write(separator + Address(cell.Row, cell.Column) + ": " + content + sheet.hiddenMarks(cell))
				separator = "\n"
			}
		}
	}
}

// Describe returns on one line what a cell shows, followed by its value if its format hides some of that.
func (w *Workbook) Describe(cell Cell) string {
	content := markdown.OneLine(cell.Shown)
	if value := w.unshownValue(cell); value != "" {
		content += " (value " + value + ")"
	}
	return content
}

// unshownValue returns a cell's value if its format hides some of it, and otherwise "".
func (w *Workbook) unshownValue(cell Cell) string {
	var value string
	switch cell.Type {
	case Number:
		if !showsNumber(cell.Shown, cell.Number) {
			return General(cell.Number)
		}
	case Date:
		value = w.ISODate(cell.Number)
	case Duration:
		seconds := int64(math.Round(math.Abs(cell.Number) * secondsPerDay))
		value = fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
		if cell.Number < 0 {
			value = "-" + value
		}
	case Text:
		if cell.Shown == "" {
			return markdown.OneLine(cell.Text)
		}
	default:
	}
	// A time that leaves out seconds of zero, or has a leading zero, hides nothing.
	for _, shown := range []string{cell.Shown, strings.TrimPrefix(cell.Shown, "0")} {
		if value == shown || value == shown+":00" {
			return ""
		}
	}
	return value
}

// showsNumber reports whether the digits and sign in shown are those of n, or of n as a percentage.
func showsNumber(shown string, n float64) bool {
	if shown == General(n) {
		return true
	}
	digits := strings.Map(func(r rune) rune {
		if r == '.' || (r >= '0' && r <= '9') {
			return r
		}
		return -1
	}, shown)
	read, err := strconv.ParseFloat(digits, 64)
	if strings.Contains(shown, "%") {
		read /= 100
	}
	return err == nil && General(read) == General(math.Abs(n)) && (n >= 0 || strings.ContainsAny(shown, "-−("))
}

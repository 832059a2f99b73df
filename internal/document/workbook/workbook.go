// Package workbook holds a spreadsheet in a form that is the same for every file format, formats its numbers
// as the sheet shows them, and writes its text and cells views. It reads no file and works out no formula.
//
// A reader calls New, then AddSheet and Sheet.Add for each sheet and cell, and then Sections.
package workbook

import (
	"cmp"
	"slices"
	"strconv"

	"remit/internal/document/markdown"
)

// A Type says what kind of value a cell holds.
type Type uint8

// The types.
const (
	Empty    Type = iota // no value; with a Formula, one that was saved without its result
	Number               // in Cell.Number
	Date                 // in Cell.Number, as days since the workbook's epoch; see Workbook.Time
	Duration             // a time of day or an elapsed time, in Cell.Number as days
	Text                 // in Cell.Text
	Bool                 // in Cell.Number, as 1 or 0
	Error                // in Cell.Text, such as #DIV/0!
)

// A Cell is one cell of a sheet. NumberCell, TextCell, BoolCell and ErrorCell fill in its value.
type Cell struct {
	Row, Column int // from 0
	Type        Type
	Number      float64
	Text        string // without Markdown
	Shown       string // what the sheet shows, as inline Markdown
	Formula     string // in A1 notation, without the leading "="
}

// TextCell returns a cell of plain text. For styled text, set its Shown from a markdown.Inline.
func TextCell(text string) Cell { return Cell{Type: Text, Text: text, Shown: text} }

// ErrorCell returns a cell that holds an error, such as #N/A.
func ErrorCell(name string) Cell { return Cell{Type: Error, Text: name, Shown: name} }

// BoolCell returns a cell that holds TRUE or FALSE.
func BoolCell(value bool) Cell {
	if value {
		return Cell{Type: Bool, Number: 1, Shown: "TRUE"}
	}
	return Cell{Type: Bool, Shown: "FALSE"}
}

// ColumnName names a column, counted from 0, as in A, Z and AA.
func ColumnName(column int) string {
	name := ""
	for ; column >= 0; column = column/26 - 1 {
		name = string(rune('A'+column%26)) + name
	}
	return name
}

// Address names a cell, whose row and column count from 0, as in B3.
func Address(row, column int) string { return ColumnName(column) + strconv.Itoa(row+1) }

// A Workbook is a list of sheets.
type Workbook struct {
	Sheets []*Sheet
	// Date1904 is set if dates count from 1904 and not from 1900. Set it before any call of NumberCell.
	Date1904 bool

	budget  *markdown.Budget
	formats map[Format]*numberFormat
	locales localeFormatter
}

// New returns an empty workbook, whose cells and text are taken from budget.
func New(budget *markdown.Budget) *Workbook {
	return &Workbook{budget: budget, formats: map[Format]*numberFormat{}}
}

// A Sheet holds the cells that are not empty, which may lie far apart.
type Sheet struct {
	Name   string
	Hidden bool
	// Drawings takes the text boxes, charts and the like that float over the sheet.
	Drawings *markdown.Builder

	budget                    *markdown.Budget
	rows                      [][]Cell // each has at least one cell
	unordered                 bool     // rows has yet to be sorted
	hiddenRows, hiddenColumns ranges
	comments                  *markdown.Builder
}

// AddSheet adds an empty sheet after the others.
func (w *Workbook) AddSheet(name string, hidden bool) *Sheet {
	const sheetCost = 512
	sheet := &Sheet{
		Name:     name,
		Hidden:   hidden,
		Drawings: w.budget.NewBuilder(),
		budget:   w.budget,
		comments: w.budget.NewBuilder(),
	}
	if w.budget.Spend(int64(sheetCost + len(name))) {
		w.Sheets = append(w.Sheets, sheet)
	}
	return sheet
}

// CellCost is what the memory for a cell takes from the budget, in addition to its text.
const CellCost = 80

// Add adds a cell, unless it is empty. Cells may come in any order, and the last at an address is kept. A
// formula without a result is shown as such, so that it is not taken for a blank.
func (s *Sheet) Add(cell Cell) {
	blank := cell.Type == Empty || (cell.Type == Text && cell.Text == "")
	if (blank && cell.Shown == "" && cell.Formula == "") || cell.Row < 0 || cell.Column < 0 {
		return
	}
	if cell.Type == Empty && cell.Formula != "" {
		cell.Shown = noResultMark
	}
	if s.budget.Spend(int64(CellCost + max(len(cell.Shown), len(cell.Text)) + len(cell.Formula))) {
		s.place(cell)
	}
}

// place puts a cell after the others.
func (s *Sheet) place(cell Cell) {
	width := 1
	if last := len(s.rows) - 1; last >= 0 {
		width = len(s.rows[last])
		previous := s.rows[last][width-1]
		s.unordered = s.unordered || compareCells(previous, cell) >= 0
		if previous.Row == cell.Row {
			s.rows[last] = append(s.rows[last], cell)
			return
		}
	}
	s.rows = append(s.rows, append(make([]Cell, 0, width), cell))
}

func compareCells(a, b Cell) int {
	return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.Column, b.Column))
}

// Rows returns the rows that have cells, from top to bottom, each with its cells from left to right. A
// caller may change a cell's value but not its address.
func (s *Sheet) Rows() [][]Cell {
	if s.unordered {
		cells := slices.Concat(s.rows...)
		slices.SortStableFunc(cells, compareCells)
		s.rows = nil
		s.unordered = false
		for i, cell := range cells {
			if i+1 == len(cells) || compareCells(cell, cells[i+1]) != 0 {
				s.place(cell)
			}
		}
	}
	return s.rows
}

// HideRows marks the rows from first to last, counted from 0, as hidden.
func (s *Sheet) HideRows(first, last int) { s.hiddenRows.add(first, last) }

// HideColumns marks the columns from first to last, counted from 0, as hidden.
func (s *Sheet) HideColumns(first, last int) { s.hiddenColumns.add(first, last) }

// RowHidden reports whether a row is hidden.
func (s *Sheet) RowHidden(row int) bool { return s.hiddenRows.contains(row) }

// ColumnHidden reports whether a column is hidden.
func (s *Sheet) ColumnHidden(column int) bool { return s.hiddenColumns.contains(column) }

// Comment adds a comment on the cell at an address such as B3. The author may be "".
func (s *Sheet) Comment(address, author, text string) {
	text = markdown.OneLine(text)
	if text == "" {
		return
	}
	if author != "" {
		address += " (" + author + ")"
	}
	s.comments.Bullet(0, markdown.OneLine(address)+": "+text)
}

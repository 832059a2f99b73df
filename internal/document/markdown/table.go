package markdown

import "strings"

// MaxSpan is the most columns that one cell may cover.
const MaxSpan = 1000

const (
	maxColumns = 1 << 20 // more than any spreadsheet program allows
	cellCost   = 16      // what the memory for a cell takes from the budget, in addition to its text
)

// A Table collects cells from left to right and top to bottom. It holds only
// those with text, so empty rows and columns cost nothing until text follows.
type Table struct {
	budget      *Budget
	rows        []tableRow
	cells       []tableCell // of the row being filled
	row, column int64       // where the next cell goes
	width       int64
	freeFrom    map[int64]int64 // for a column under a row span, the row after it
}

type tableRow struct {
	index int64
	cells []tableCell
}

type tableCell struct {
	column int64
	text   string
}

// NewTable returns an empty Table.
func (b *Budget) NewTable() *Table { return &Table{budget: b, freeFrom: map[int64]int64{}} }

// Cell adds a cell in the next column that no span covers. Its text goes in the
// first place that it covers, and the others stay empty. A format that stores
// covered cells too passes spans of 1.
func (t *Table) Cell(text string, columnSpan, rowSpan int) {
	for t.freeFrom[t.column] > t.row && t.budget.Spend(cellCost) {
		t.column++
	}
	text = OneLine(text)
	if text != "" && t.budget.Spend(cellCost) {
		t.cells = append(t.cells, tableCell{column: t.column, text: text})
		t.width = max(t.width, t.column+1)
	}
	span := int64(min(max(columnSpan, 1), MaxSpan))
	if rowSpan > 1 && t.budget.Spend(span*cellCost) {
		for column := t.column; column < t.column+span; column++ {
			t.freeFrom[column] = t.row + int64(rowSpan)
		}
	}
	t.column += span
}

// Skip leaves n columns empty.
func (t *Table) Skip(n int) { t.column += int64(min(max(n, 0), maxColumns)) }

// Column returns the column, counted from 0, where the next cell goes.
func (t *Table) Column() int { return int(t.column) }

// EndRow ends the current row.
func (t *Table) EndRow() {
	if len(t.cells) > 0 {
		t.rows = append(t.rows, tableRow{index: t.row, cells: t.cells})
	}
	t.cells = nil
	t.row++
	t.column = 0
}

// SkipRows leaves n rows empty. The current row must have been ended.
func (t *Table) SkipRows(n int) { t.row += int64(max(n, 0)) }

// Table adds a pipe table, whose first row is its header.
func (m *Builder) Table(t *Table) {
	t.EndRow()
	if len(t.rows) == 0 {
		return
	}
	if t.minBytes() > float64(m.budget.Left()) {
		_ = m.budget.Exhaust()
		return
	}

	m.startBlock()
	if m.flat {
		m.flatRows(t)
		return
	}
	var written int64
	writeRows := func(line string, end int64) {
		for ; written < end && m.budget.Err() == nil; written++ {
			if written > 0 {
				m.Write("\n")
			}
			m.Write(line)
			if written == 0 {
				m.Write("\n|" + strings.Repeat(" --- |", int(t.width)))
			}
		}
	}

	blank := t.line(nil)
	for _, row := range t.rows {
		writeRows(blank, row.index)
		writeRows(t.line(row.cells), row.index+1)
	}
}

// minBytes returns a lower bound on the table's size as Markdown, so that one which cannot fit the budget is
// refused before it is written.
func (t *Table) minBytes() float64 {
	last := t.rows[len(t.rows)-1]
	size := float64(last.index+4) * float64(2*t.width+2)
	for _, row := range t.rows {
		for _, cell := range row.cells {
			size += float64(len(cell.text) + 1)
		}
	}
	return size
}

// line returns one row as Markdown.
func (t *Table) line(cells []tableCell) string {
	var b strings.Builder
	b.WriteString("|")
	for column := range t.width {
		if len(cells) > 0 && cells[0].column == column {
			b.WriteString(" " + strings.ReplaceAll(cells[0].text, "|", `\|`))
			cells = cells[1:]
		}
		b.WriteString(" |")
	}
	return b.String()
}

// flatRows writes a table that is nested in a cell, with commas between its cells and semicolons between its
// rows.
func (m *Builder) flatRows(t *Table) {
	separator := ""
	for _, row := range t.rows {
		for _, cell := range row.cells {
			m.Write(separator + cell.text)
			separator = ", "
		}
		separator = "; "
	}
}

package xlsxedit

import (
	"iter"
	"strings"

	"github.com/dustin/go-humanize/english"

	"remit/internal/document"
	"remit/internal/document/formula"
	"remit/internal/document/ooxml"
	"remit/internal/document/workbook"
	"remit/internal/fault"
)

// MaxCells is the most values that one change may have.
const MaxCells = 250_000

// A place is where a change goes.
type place struct {
	sheet string       // empty if the change names none
	area  formula.Area // that the values must fit in
}

func parsePlace(change document.CellChange) (place, error) {
	p := place{sheet: change.Sheet, area: formula.WholeSheet}
	cells := strings.TrimSpace(change.Range)
	if i := strings.LastIndexByte(cells, '!'); i >= 0 {
		named := formula.UnquoteSheet(cells[:i])
		if p.sheet != "" && !strings.EqualFold(p.sheet, named) {
			return place{}, fault.New(fault.InvalidArgument,
				"sheet is %.100q, but range names %.100q. Name the sheet once.", p.sheet, named)
		}
		p.sheet, cells = named, cells[i+1:]
	}
	if cells == "" {
		return p, nil
	}
	area, ok := formula.ParseArea(cells)
	switch {
	case !ok:
		return place{}, fault.New(fault.InvalidArgument,
			"The range %.100q is not in A1 notation, or lies outside a sheet. Write it as B2, B2:C3 or Budget!B2.",
			change.Range)
	case strings.Contains(cells, ":"):
		p.area = area
	default:
		p.area.Top, p.area.Left = area.Top, area.Left
	}
	return p, nil
}

// A write is one value for one cell.
type write struct {
	row, column int
	value       document.Value
	isFormula   bool
	asTyped     bool // its text may stand for a formula or a number

	// What is there now.
	element *ooxml.Element // nil if the sheet has none for the cell
	formula *formulaCell   // nil unless a formula fills the cell
	style   int            // its own, or else that of its row or column

	// What goes there.
	want      workbook.Cell // the Type, Number, Text and Formula that must be read back
	stored    formula.Stored
	unchanged bool // the cell already holds it
}

func (w *write) address() string { return workbook.Address(w.row, w.column) }

// A grid holds the writes of a change by their places.
type grid struct {
	top, left int
	rows      [][]*write   // nil for a value that leaves its cell alone
	bounds    formula.Area // of the writes
}

func newGrid(p place, change document.CellChange) (grid, error) {
	g := grid{top: p.area.Top, left: p.area.Left}
	values, width := 0, 0
	for _, row := range change.Rows {
		values += len(row)
		width = max(width, len(row))
	}
	switch {
	case values > MaxCells:
		return grid{}, fault.New(fault.LimitExceeded,
			"There are %d values, and the limit is %d. Write them in several changes.", values, MaxCells)
	case len(change.Rows) > p.area.Height() || width > p.area.Width():
		return grid{}, fault.New(fault.InvalidArgument,
			"The values take %s and %s, which do not fit in %s. Give a larger range, or only its first cell.",
			english.Plural(len(change.Rows), "row", ""), english.Plural(width, "column", ""), p.area)
	}
	isEmpty := true
	for i, row := range change.Rows {
		writes := make([]*write, len(row))
		for j, value := range row {
			if value.Type == document.Null {
				continue
			}
			w := &write{row: g.top + i, column: g.left + j, value: value}
			w.asTyped = change.Formulas && value.Type == document.String
			w.isFormula = w.asTyped && strings.HasPrefix(value.Text, "=")
			writes[j] = w
			if isEmpty {
				g.bounds, isEmpty = formula.CellArea(w.row, w.column), false
			}
			g.bounds = g.bounds.Union(formula.CellArea(w.row, w.column))
		}
		g.rows = append(g.rows, writes)
	}
	if isEmpty {
		return grid{}, fault.New(fault.InvalidArgument,
			`There is no value to write. Pass values as rows, such as [["Rent", 950]]. `+
				`null leaves a cell as it is, and "" clears it.`)
	}
	return g, nil
}

// at returns the write for a cell, or nil.
func (g *grid) at(row, column int) *write {
	i, j := row-g.top, column-g.left
	if i < 0 || i >= len(g.rows) || j < 0 || j >= len(g.rows[i]) {
		return nil
	}
	return g.rows[i][j]
}

// within yields the writes in an area, row by row.
func (g *grid) within(area formula.Area) iter.Seq[*write] {
	return func(yield func(*write) bool) {
		if area.Right < g.bounds.Left || area.Left > g.bounds.Right {
			return
		}
		for i := max(area.Top-g.top, 0); i <= min(area.Bottom-g.top, len(g.rows)-1); i++ {
			for j := max(area.Left-g.left, 0); j <= min(area.Right-g.left, len(g.rows[i])-1); j++ {
				if w := g.rows[i][j]; w != nil && !yield(w) {
					return
				}
			}
		}
	}
}

// changedWithin is within, without the cells that already hold their values.
func (g *grid) changedWithin(area formula.Area) iter.Seq[*write] {
	return func(yield func(*write) bool) {
		for w := range g.within(area) {
			if !w.unchanged && !yield(w) {
				return
			}
		}
	}
}

func (g *grid) all() iter.Seq[*write] { return g.within(g.bounds) }

func (g *grid) changed() iter.Seq[*write] { return g.changedWithin(g.bounds) }

// firstChanged returns the first write that changes a cell in an area, or nil.
func (g *grid) firstChanged(area formula.Area) *write {
	for w := range g.changedWithin(area) {
		return w
	}
	return nil
}

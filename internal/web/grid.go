package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"remit/internal/google/grid"
	"remit/internal/plan"
)

// gridRows is the height of one table. Each has only the columns that it needs,
// so scattered cells cannot make a page quadratic.
const gridRows = 50

// A gridView is one HTML table of the spreadsheet cells that a step writes.
type gridView struct {
	Title   string
	Folded  bool // never set for a table that has a formula
	Columns []string
	Rows    []gridRow
}

type gridRow struct {
	Name  string
	Cells []gridCell
}

// A gridCell with no text is one that the plan leaves alone.
type gridCell struct {
	Before, After string
	Same          string // what the cell holds, if the step enters just that again
	Tone          string // its CSS class
}

// gridsOf lays cells out in tables. All but the first are folded, unless they hold a formula.
func gridsOf(cells []plan.Cell) (grids []gridView) {
	slices.SortStableFunc(cells, func(a, b plan.Cell) int {
		return cmp.Or(cmp.Compare(a.Table.Order, b.Table.Order), a.Row-b.Row, a.Column-b.Column)
	})
	for len(cells) > 0 {
		n := cellsInFirstGrid(cells)
		view := gridOf(cells[:n])
		view.Folded = view.Folded && len(grids) > 0
		grids = append(grids, view)
		cells = cells[n:]
	}
	return grids
}

// cellsInFirstGrid counts the sorted cells that are in the first one's table, up to gridRows rows of them.
func cellsInFirstGrid(cells []plan.Cell) int {
	rows := 1
	for n := 1; n < len(cells); n++ {
		if cells[n].Row != cells[n-1].Row {
			rows++
		}
		if rows > gridRows || cells[n].Table != cells[0].Table {
			return n
		}
	}
	return len(cells)
}

// gridOf lays out sorted cells of one table. It marks the view as Folded unless it has a formula.
func gridOf(cells []plan.Cell) gridView {
	title := cells[0].Table.Title
	rowPrefix := ""
	columnName := grid.ColumnName
	if cells[0].Table.Floating {
		title = "New"
		rowPrefix = "+"
		columnName = func(column int) string { return strconv.Itoa(column + 1) }
	}
	rows := fmt.Sprint("row ", cells[0].Row+1)
	if last := cells[len(cells)-1].Row; last != cells[0].Row {
		rows = fmt.Sprintf("rows %d to %d", cells[0].Row+1, last+1)
	}
	view := gridView{
		Title:  fmt.Sprintf("%s %s", title, rows),
		Folded: !slices.ContainsFunc(cells, func(cell plan.Cell) bool { return cell.Formula }),
	}

	positions := map[int]int{} // of the table's columns in the view
	for _, cell := range cells {
		positions[cell.Column] = 0
	}
	for position, column := range slices.Sorted(maps.Keys(positions)) {
		positions[column] = position
		view.Columns = append(view.Columns, columnName(column))
	}

	for i, cell := range cells {
		if i == 0 || cell.Row != cells[i-1].Row {
			row := gridRow{Name: rowPrefix + strconv.Itoa(cell.Row+1), Cells: make([]gridCell, len(positions))}
			view.Rows = append(view.Rows, row)
		}
		view.Rows[len(view.Rows)-1].Cells[positions[cell.Column]] = gridCellOf(cell)
	}
	return view
}

func gridCellOf(cell plan.Cell) gridCell {
	if cell.Unchanged {
		return gridCell{Same: cell.After, Tone: "same"}
	}
	if cell.Retyped {
		return gridCell{Same: cell.After, Tone: "same retyped"}
	}
	shown := gridCell{After: cell.After}
	if cell.Formula {
		shown.Tone = "formula"
	}
	if !cell.WasBlank {
		shown.Before = cell.Before
	}
	return shown
}

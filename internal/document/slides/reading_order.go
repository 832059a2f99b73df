package slides

import (
	"cmp"
	"slices"
	"strings"

	"remit/internal/document/markdown"
)

// A Shape is the Markdown of one shape, and its place.
type Shape struct {
	Box  Box
	Text string
}

// An axis gives the interval that a box covers in one direction.
type axis func(b Box) (start, end float64)

// core returns an interval without its margins. Boxes are drawn larger than their text, so they often overlap a
// little where their text does not.
func core(start, length float64) (from, to float64) {
	const margin = 0.1
	return start + margin*length, start + (1-margin)*length
}

func across(b Box) (start, end float64) { return core(b.X, b.Width) }
func down(b Box) (start, end float64)   { return core(b.Y, b.Height) }

// WriteInReadingOrder adds the shapes of a slide to m as a person reads them: from top to bottom, and a column
// at a time where they stand in columns. Those with no place come last, in the order given.
func WriteInReadingOrder(m *markdown.Builder, shapes []Shape) {
	var placed, unplaced []Shape
	for _, shape := range shapes {
		switch {
		case shape.Text == "":
		case shape.Box == Box{}:
			unplaced = append(unplaced, shape)
		default:
			placed = append(placed, shape)
		}
	}
	writeRegion(m, placed)
	writeShapes(m, unplaced)
}

func writeShapes(m *markdown.Builder, shapes []Shape) {
	for _, shape := range shapes {
		m.Paragraph(shape.Text)
	}
}

// writeRegion cuts shapes apart along the gaps between them, and writes each piece in turn.
func writeRegion(m *markdown.Builder, shapes []Shape) {
	const mostShapes = 300 // cutting more would be slow, and they are a diagram and not columns of text
	if len(shapes) <= 1 || len(shapes) > mostShapes || !m.Budget().Spend(int64(len(shapes)*len(shapes))) {
		writeShapes(m, sortedByTop(shapes))
		return
	}
	pieces := columnsOf(shapes)
	rows := cut(shapes, down)
	switch {
	case isGrid(rows, pieces):
		writeGrid(m, rows)
		return
	case len(pieces) > 1:
	case len(rows) > 1:
		pieces = joinColumnedRows(rows)
	default:
		pieces = liftBackdrop(shapes)
	}
	if len(pieces) == 1 {
		writeShapes(m, sortedByTop(shapes))
		return
	}
	for _, piece := range pieces {
		writeRegion(m, piece)
	}
}

func sortedByTop(shapes []Shape) []Shape {
	return slices.SortedStableFunc(slices.Values(shapes), func(a, b Shape) int {
		return cmp.Or(cmp.Compare(a.Box.Y, b.Box.Y), cmp.Compare(a.Box.X, b.Box.X))
	})
}

// cut splits shapes at every gap along an axis that none of them crosses.
func cut(shapes []Shape, along axis) [][]Shape {
	sorted := slices.SortedStableFunc(slices.Values(shapes), func(a, b Shape) int {
		startA, _ := along(a.Box)
		startB, _ := along(b.Box)
		return cmp.Compare(startA, startB)
	})
	var pieces [][]Shape
	var reach float64
	for i, shape := range sorted {
		start, end := along(shape.Box)
		if i == 0 || start > reach {
			pieces = append(pieces, nil)
			reach = end
		}
		pieces[len(pieces)-1] = append(pieces[len(pieces)-1], shape)
		reach = max(reach, end)
	}
	return pieces
}

// columnsOf returns the columns that shapes stand in, or all of them as one. Shapes that are wholly above or
// below their neighbours do not make a column.
func columnsOf(shapes []Shape) [][]Shape {
	columns := cut(shapes, across)
	for i := 1; i < len(columns); i++ {
		leftTop, leftBottom := heightOf(columns[i-1])
		top, bottom := heightOf(columns[i])
		if top > leftBottom || bottom < leftTop {
			return [][]Shape{shapes}
		}
	}
	return columns
}

func heightOf(shapes []Shape) (top, bottom float64) {
	top, bottom = down(shapes[0].Box)
	for _, shape := range shapes {
		start, end := down(shape.Box)
		top = min(top, start)
		bottom = max(bottom, end)
	}
	return top, bottom
}

// joinColumnedRows joins a row of several shapes with the rows below that keep to its columns, so that a heading
// stays with the text under it.
func joinColumnedRows(rows [][]Shape) [][]Shape {
	pieces := [][]Shape{rows[0]}
	for _, row := range rows[1:] {
		last := len(pieces) - 1
		joined := slices.Concat(pieces[last], row)
		if n := len(columnsOf(pieces[last])); n > 1 && len(columnsOf(joined)) == n {
			pieces[last] = joined
		} else {
			pieces = append(pieces, row)
		}
	}
	return pieces
}

// liftBackdrop separates the largest shape from the rest if they lie on top of it, as on a picture or a panel.
func liftBackdrop(shapes []Shape) [][]Shape {
	largest := slices.MaxFunc(shapes, func(a, b Shape) int {
		return cmp.Compare(a.Box.Width*a.Box.Height, b.Box.Width*b.Box.Height)
	})
	i := slices.Index(shapes, largest)
	if i < 0 || slices.ContainsFunc(shapes, func(s Shape) bool { return s.Box.Y < largest.Box.Y }) {
		return [][]Shape{shapes}
	}
	return [][]Shape{{largest}, slices.Concat(shapes[:i], shapes[i+1:])}
}

// isGrid reports whether shapes are a table drawn with text boxes, which may be meant to be read across or
// down: several rows that have one short line in every column.
func isGrid(rows, columns [][]Shape) bool {
	const fewestRows, longestCell = 4, 60
	if len(rows) < fewestRows || len(columns) < 2 {
		return false
	}
	for _, row := range rows {
		if len(row) != len(columns) || len(cut(row, across)) != len(columns) {
			return false
		}
		for _, shape := range row {
			if len(shape.Text) > longestCell || strings.Contains(shape.Text, "\n") {
				return false
			}
		}
	}
	return true
}

func writeGrid(m *markdown.Builder, rows [][]Shape) {
	t := m.Budget().NewTable()
	for _, row := range rows {
		for _, cell := range cut(row, across) {
			t.Cell(cell[0].Text, 1, 1)
		}
		t.EndRow()
	}
	m.Table(t)
}

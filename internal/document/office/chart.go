package office

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"remit/internal/document/markdown"
	"remit/internal/document/ooxml"
	"remit/internal/document/workbook"
)

// A chartSeries holds one series of the values that a chart has cached, by the index of the point.
type chartSeries struct {
	name               string
	categories, values map[int]string
}

// chart adds a chart's titles, and its data as tables.
func (c *container) chart(m *markdown.Builder, root element) {
	var title string
	var axes []string
	var all []chartSeries
	book := workbook.New(c.Budget) // for its calendar and its number formats
	inPlot := false
	named := 0
	for e := range root.find("date1904", "plotArea", "title", "ser", "data", "series") {
		switch e.name {
		case "date1904":
			book.Date1904 = ooxml.IsOn(e.attr("val"))
		case "plotArea":
			inPlot = true
		case "title":
			text := markdown.OneLine(drawingText(e))
			if !inPlot {
				title = text
			} else if text != "" {
				axes = append(axes, text)
			}
		case "ser", "data":
			all = append(all, readSeries(e, book))
		case "series": // the newer kinds of chart name their data afterwards
			if named < len(all) {
				all[named].name = readSeries(e, book).name
				named++
			}
		}
	}

	m.Paragraph(strings.TrimSuffix("Chart: "+title, ": "))
	if len(axes) > 0 {
		m.Paragraph("Axes: " + strings.Join(axes, ", "))
	}
	for len(all) > 0 {
		n := 1
		for n < len(all) && (len(all[n].categories) == 0 || maps.Equal(all[n].categories, all[0].categories)) {
			n++
		}
		c.seriesTable(m, all[:n])
		all = all[n:]
	}
}

func readSeries(e element, book *workbook.Workbook) chartSeries {
	var s chartSeries
	for inner := range e.children() {
		switch inner.name {
		case "tx":
			s.name = drawingText(inner)
		case "cat", "xVal", "strDim":
			s.categories = readPoints(inner, book)
		case "val", "yVal", "numDim":
			s.values = readPoints(inner, book)
		}
	}
	return s
}

// readPoints returns the cached values in e, by index. It joins the levels of a multi-level category, which
// are stored innermost first.
func readPoints(e element, book *workbook.Workbook) map[int]string {
	levels := map[int][]string{}
	var format string
	for inner := range e.find("formatCode", "pt") {
		if inner.name == "formatCode" {
			format = inner.text()
			continue
		}
		index := inner.intAttr("idx", 0)
		levels[index] = append(levels[index], strings.TrimSpace(inner.text()))
	}
	points := map[int]string{}
	for index, texts := range levels {
		slices.Reverse(texts)
		points[index] = strings.Join(texts, " ")
		if n, err := strconv.ParseFloat(points[index], 64); err == nil && format != "" {
			points[index] = chartNumber(book, n, format)
		}
	}
	return points
}

// chartNumber returns a cached value in full: as a date or a time if its format makes it one, and else as a number.
func chartNumber(book *workbook.Workbook, n float64, format string) string {
	switch cell := book.NumberCell(n, workbook.Format{Code: format}); {
	case cell.Type == workbook.Date && n >= 1:
		return book.ISODate(n)
	case cell.Type == workbook.Duration:
		return cell.Shown
	}
	return workbook.General(n)
}

// seriesTable adds a table for series that share their categories, with a column for each series.
func (c *container) seriesTable(m *markdown.Builder, group []chartSeries) {
	t := c.NewTable()
	type point struct {
		column int
		text   string
	}
	rows := map[int][]point{}
	addColumn := func(name string, points map[int]string) {
		for index, text := range points {
			rows[index] = append(rows[index], point{column: t.Column(), text: text})
		}
		t.Cell(name, 1, 1)
	}
	if len(group[0].categories) > 0 {
		addColumn("Category", group[0].categories)
	}
	for i, s := range group {
		addColumn(cmp.Or(s.name, "Series "+strconv.Itoa(i+1)), s.values)
	}
	for _, index := range slices.Sorted(maps.Keys(rows)) {
		t.EndRow()
		for _, cell := range rows[index] {
			t.Skip(cell.column - t.Column())
			t.Cell(cell.text, 1, 1)
		}
	}
	m.Table(t)
}

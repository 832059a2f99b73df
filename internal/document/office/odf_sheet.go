package office

import (
	"cmp"
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"time"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/ooxml"
	"remit/internal/document/workbook"
)

// An odfTable is a sheet, or a table in a text, that is being filled from left to right and top to bottom.
// OpenDocument stores the cells that a merge covers, so spans can be ignored.
type odfTable struct {
	book    *workbook.Workbook
	sheet   *workbook.Sheet
	isSheet bool

	row, column  int         // where the next cell goes
	columnStyles []odfColumn // in order
}

// An odfColumn gives the default style of the cells in some columns, up to but not including end.
type odfColumn struct {
	end   int
	style string
}

// readSheets reads a spreadsheet.
func (r *odfReader) readSheets(spreadsheet element) {
	book := r.readBook(spreadsheet)
	r.sections = append(r.sections, book.Sections(r.c.view)...)
}

func (r *odfReader) readBook(spreadsheet element) *workbook.Workbook {
	book := workbook.New(r.c.Budget)
	for e := range spreadsheet.children() {
		if e.name == "table" {
			sheet := book.AddSheet(e.attr("name"), r.styles.hidden[e.attr("style-name")])
			r.rows(&odfTable{book: book, sheet: sheet, isSheet: true}, e)
		}
	}
	return book
}

// table adds a table that stands in a text or on a slide.
func (r *odfReader) table(m *markdown.Builder, e element) {
	book := workbook.New(r.c.Budget)
	sheet := book.AddSheet("", false)
	r.rows(&odfTable{book: book, sheet: sheet}, e)
	sheet.WriteTable(m)
	m.Paragraph(sheet.Drawings.String())
}

func isCollapsed(rowOrColumn element) bool {
	return cmp.Or(rowOrColumn.attr("visibility"), "visible") != "visible"
}

func (r *odfReader) rows(t *odfTable, parent element) {
	for e := range parent.children() {
		switch e.name {
		case "table-header-rows", "table-rows", "table-row-group",
			"table-header-columns", "table-columns", "table-column-group":
			r.rows(t, e)
		case "shapes":
			r.blocks(t.sheet.Drawings, e)
		case "forms":
			r.readForms(e)
		case "table-column":
			t.addColumns(e)
		case "table-row":
			r.row(t, e)
		}
	}
}

func (t *odfTable) addColumns(e element) {
	start := 0
	if n := len(t.columnStyles); n > 0 {
		start = t.columnStyles[n-1].end
	}
	end := start + max(e.intAttr("number-columns-repeated", 1), 1)
	t.columnStyles = append(t.columnStyles, odfColumn{end: end, style: e.keyAttr("default-cell-style-name")})
	if isCollapsed(e) {
		t.sheet.HideColumns(start, end-1)
	}
}

// columnStyle returns the default style of the next cell's column.
func (t *odfTable) columnStyle() string {
	i, _ := slices.BinarySearchFunc(t.columnStyles, t.column+1, func(c odfColumn, n int) int { return c.end - n })
	if i == len(t.columnStyles) {
		return ""
	}
	return t.columnStyles[i].style
}

// row adds a row. Both it and its cells may stand for many equal ones.
func (r *odfReader) row(t *odfTable, row element) {
	var cells []workbook.Cell
	t.column = 0
	rowStyle := row.keyAttr("default-cell-style-name")
	for e := range row.children() {
		if e.name != "table-cell" && e.name != "covered-table-cell" {
			continue
		}
		leave := r.enter(r.styles.font("table-cell", cmp.Or(e.keyAttr("style-name"), rowStyle, t.columnStyle())))
		cell := r.cell(t, e)
		leave()
		repeats := max(e.intAttr("number-columns-repeated", 1), 1)
		if cell != (workbook.Cell{}) && r.c.Spend(int64(repeats-1)*workbook.CellCost) {
			for i := range repeats {
				cell.Column = t.column + i
				cells = append(cells, cell)
			}
		}
		t.column += repeats
	}

	repeats := max(row.intAttr("number-rows-repeated", 1), 1)
	if isCollapsed(row) {
		t.sheet.HideRows(t.row, t.row+repeats-1)
	}
	if float64(repeats)*float64(len(cells))*workbook.CellCost > float64(r.c.Left()) {
		_ = r.c.Exhaust()
	}
	for i := 0; i < repeats && len(cells) > 0 && r.c.Err() == nil; i++ {
		for _, cell := range cells {
			cell.Row = t.row + i
			t.sheet.Add(cell)
		}
	}
	t.row += repeats
}

// cell returns a cell without its address. It shows its paragraphs, or its value if its writer saved only that.
func (r *odfReader) cell(t *odfTable, e element) workbook.Cell {
	m := r.c.NewCell()
	plain := &strings.Builder{}
	shown := false
	for inner := range e.children() {
		switch {
		case t.isSheet && inner.name == "annotation":
			author, text := r.annotation(inner)
			t.sheet.Comment(workbook.Address(t.row, t.column), author, text)
		case t.isSheet && inner.name != "p":
			leave := r.enterAfresh()
			r.block(t.sheet.Drawings, inner)
			leave()
		default:
			shown = true
			r.plain = plain
			r.block(m, inner)
			r.plain = nil
		}
	}
	if e.name == "covered-table-cell" {
		return workbook.Cell{}
	}

	cell := odfValue(t.book, e, strings.TrimSuffix(plain.String(), "\n"))
	if shown {
		cell.Shown = m.String()
		if cell.Shown == "" && cell.Number != 0 { // its format hides it
			cell.Shown = r.c.Styled(workbook.General(cell.Number), markdown.Style{Hidden: true})
		}
	}
	if formula := e.attr("formula"); formula != "" && t.isSheet {
		formula = odfFormula(formula)
		if !cell.ShowsLink() {
			cell.Shown = r.c.Styled(cell.Shown, markdown.Style{Link: workbook.FormulaLink(formula)})
		}
		if r.c.view == document.ViewCells || cell.Type == workbook.Empty {
			cell.Formula = formula
		}
	}
	return cell
}

// odfValue returns the typed value of a cell whose paragraphs have the given text.
func odfValue(book *workbook.Workbook, e element, text string) workbook.Cell {
	const elapsedTime = 46 // the built-in format [h]:mm:ss
	isError := slices.ContainsFunc(e.attrs, func(a xml.Attr) bool {
		return a.Name.Local == "value-type" && a.Value == "error"
	})
	if isError {
		return workbook.ErrorCell(text)
	}
	if value := e.attr("boolean-value"); value != "" {
		return workbook.BoolCell(ooxml.IsOn(value))
	}
	if value := e.attr("date-value"); value != "" {
		if serial, ok := isoSerial(book, value); ok {
			return workbook.Cell{Type: workbook.Date, Number: serial, Shown: value}
		}
		return workbook.TextCell(value)
	}
	if value := e.attr("time-value"); value != "" { // such as PT37H30M00S
		if d, err := time.ParseDuration(strings.ToLower(strings.Replace(value, "PT", "", 1))); err == nil {
			return book.NumberCell(d.Hours()/24, workbook.Format{ID: elapsedTime})
		}
		return workbook.TextCell(value)
	}
	kind := e.attr("value-type")
	if value := e.attr("value"); value != "" && kind != "string" {
		return book.NumberCell(floatOr(value, math.NaN()), workbook.Format{})
	}
	text = cmp.Or(e.attr("string-value"), text)
	if text == "" && (kind == "" || e.attr("formula") == "") {
		return workbook.Cell{}
	}
	return workbook.TextCell(text)
}

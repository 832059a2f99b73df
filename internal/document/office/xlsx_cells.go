package office

import (
	"cmp"
	"strconv"
	"strings"

	"remit/internal/document"
	"remit/internal/document/formula"
	"remit/internal/document/markdown"
	"remit/internal/document/ooxml"
	"remit/internal/document/workbook"
)

// xlsxCells reads the cells of one sheet. A row or a cell that has no address follows the last one.
type xlsxCells struct {
	r           *xlsxReader
	sheet       *workbook.Sheet
	row, column int
	shared      map[string]sharedFormula // by si
	arrays      formula.Arrays[string]
}

// A sharedFormula is stored once, in the first of the cells that it was copied to.
type sharedFormula struct {
	text        string
	row, column int
}

func (x *xlsxCells) readRows(sheetData element) {
	for row := range sheetData.children() {
		x.row = row.intAttr("r", x.row+2) - 1
		x.column = -1
		if row.flag("hidden") || row.attr("ht") == "0" {
			x.sheet.HideRows(x.row, x.row)
		}
		for cell := range row.children() {
			if cell.name == "c" {
				x.readCell(cell)
			}
		}
	}
}

func (x *xlsxCells) readCell(e element) {
	x.column++
	if row, column, ok := formula.ParseAddress(e.attr("r")); ok {
		x.row = row
		x.column = column
	}
	var style xlsxStyle
	if n := intOr(cmp.Or(e.attr("s"), "0"), 0); n >= 0 && n < len(x.r.styles) {
		style = x.r.styles[n]
	}

	var cell workbook.Cell
	var source string // of its formula
	for inner := range e.children() {
		switch inner.name {
		case "f":
			source = x.readFormula(inner)
		case "is":
			cell = x.r.textCell(readRichText(inner), style)
		case "v":
			if cell.Type == workbook.Empty {
				cell = x.r.valueCell(e.attr("t"), inner.text(), style)
			}
		}
	}
	if source != "" && cell.Type != workbook.Empty {
		x.r.results++
		if cell.Type == workbook.Number && cell.Number == 0 {
			x.r.zeroResults++
		}
	}
	if cell.Type == workbook.Error && e.attr("vm") != "" {
		x.r.c.Caveat("Cells that hold a picture or a linked data type are shown as #VALUE!. " +
			"Save the workbook as a PDF to see them.")
	}
	cell.Shown = x.r.c.Styled(cell.Shown, markdown.Style{Link: workbook.FormulaLink(source)})
	if x.r.c.view == document.ViewCells || cell.Type == workbook.Empty {
		cell.Formula = source
	}
	if array, ok := x.arrays.At(x.row, x.column); ok && cell.Type == workbook.Empty {
		cell.Formula = array // each cell of an array lacks its result, not only the first
	}
	cell.Row = x.row
	cell.Column = x.column
	x.sheet.Add(cell)
}

// readFormula returns the formula of the current cell.
func (x *xlsxCells) readFormula(e element) string {
	text := formula.Shown(ooxml.UnescapeXstring(e.text()))
	switch kind := e.attr("t"); {
	case kind == "dataTable":
		text = "TABLE(" + e.attr("r1") + "," + e.attr("r2") + ")"
		fallthrough
	case kind == "array":
		if area, ok := formula.ParseArea(e.attr("ref")); ok && x.r.c.Spend(int64(area.Width())) {
			x.arrays.Add(area, text)
		}
	case kind != "shared":
	case text != "":
		x.shared[e.attr("si")] = sharedFormula{text: text, row: x.row, column: x.column}
	default:
		first := x.shared[e.attr("si")]
		if x.r.c.Spend(int64(len(first.text))) {
			return formula.Shift(first.text, x.row-first.row, x.column-first.column)
		}
	}
	return text
}

func (r *xlsxReader) textCell(text richText, style xlsxStyle) workbook.Cell {
	cell := workbook.TextCell(text.plain)
	cell.Shown = r.book.FormatText(r.show(text, style.font), style.format)
	return cell
}

// valueCell returns the cell for the content of a v element, given the type that its c element declares.
func (r *xlsxReader) valueCell(kind, content string, style xlsxStyle) workbook.Cell {
	value := strings.TrimSpace(content)
	var cell workbook.Cell
	switch {
	case kind == "str" || kind == "inlineStr":
		return r.textCell(richText{plain: ooxml.UnescapeXstring(content)}, style)
	case value == "":
		return cell
	case kind == "s":
		if n := intOr(value, -1); n >= 0 && n < len(r.strings) {
			return r.textCell(r.strings[n], style)
		}
		r.c.Caveat("Cells whose text is missing from the file are blank here.")
	case kind == "b":
		cell = workbook.BoolCell(ooxml.IsOn(value))
	case kind == "e":
		cell = workbook.ErrorCell(value)
	case kind == "d":
		cell = r.dateCell(value, style.format)
	default:
		cell = workbook.TextCell(value)
		if n, err := strconv.ParseFloat(value, 64); err == nil {
			cell = r.book.NumberCell(n, style.format)
		}
	}
	cell.Shown = r.c.Styled(cell.Shown, style.font.style())
	return cell
}

// dateCell returns the cell for a date or time that is stored in ISO 8601, as Strict files do.
func (r *xlsxReader) dateCell(value string, format workbook.Format) workbook.Cell {
	serial, ok := isoSerial(r.book, value)
	if !ok {
		return workbook.TextCell(value)
	}
	cell := r.book.NumberCell(serial, format)
	if cell.Type == workbook.Number {
		return workbook.Cell{Type: workbook.Date, Number: serial, Shown: value}
	}
	return cell
}

// isoSerial returns the serial number in a workbook of a date, a time or both, as a file stores them in ISO 8601.
func isoSerial(book *workbook.Workbook, value string) (serial float64, ok bool) {
	serial, kind := book.ParseISO(strings.TrimPrefix(strings.TrimSuffix(value, "Z"), "T"))
	return serial, kind != workbook.Empty
}

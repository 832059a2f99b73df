package xls

import (
	"cmp"
	"math"

	"remit/internal/document/markdown"
	"remit/internal/document/workbook"
)

// errorNames holds the errors that a cell or a formula can hold, by code.
var errorNames = map[int]string{
	0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!", 0x2A: "#N/A",
	0x2B: "#GETTING_DATA",
}

type address struct{ row, column int }

// A cellHeader starts the record of each cell.
type cellHeader struct {
	address
	format int // the index of an XF record
}

func readCellHeader(c *record) cellHeader {
	return cellHeader{address: address{row: c.uint16(), column: c.uint16()}, format: c.uint16()}
}

// A sheetReader reads the records of one sheet.
type sheetReader struct {
	*reader
	records scanner
	sheet   *workbook.Sheet

	pending    *formulaCell
	shared     map[address]formula // by the cell that stands for it in the others' formulas
	hyperlinks []hyperlink
	margins    *markdown.Builder // its printed header and footer
	uncalced   bool              // its formulas were not worked out before it was saved

	shapeCell address        // where the last shape starts
	object    object         // the last one that was read
	noteTexts map[int]string // by the id of their objects
	oldNote   oldNote
}

func (r *reader) readSheet(entry sheetEntry) {
	if entry.kind == basicModule || r.budget.Err() != nil {
		return
	}
	start := r.stream[min(entry.offset, len(r.stream)):]
	s := &sheetReader{
		reader:    r,
		records:   scanner{rest: start},
		sheet:     r.book.AddSheet(entry.name, entry.hidden),
		shared:    map[address]formula{},
		margins:   r.budget.NewBuilder(),
		noteTexts: map[int]string{},
	}
	if !s.readRecords() {
		r.budget.Caveat(damageCaveat)
	}
	r.budget.Spend(int64(len(start) - len(s.records.rest))) // since sheets can be made to overlap
	s.addPending()
	s.addOldNote()
	s.applyHyperlinks()
	s.sheet.Drawings.Titled("Printed header and footer", s.margins)
}

// readRecords reads from the sheet's BOF record to its EOF, and reports whether it found both.
func (s *sheetReader) readRecords() bool {
	c := &s.records.record
	if !s.records.scan() || c.kind != recordBOF {
		return false
	}
	c.skip(2) // the version
	if c.uint16() == substreamChart {
		return s.readChart()
	}
	for s.budget.Err() == nil && s.records.scan() {
		switch c.kind {
		case recordEOF:
			return true
		case recordBOF:
			c.skip(2)
			if c.uint16() != substreamChart { // the next sheet has begun
				return false
			}
			s.readChart()
		default:
			s.readRecord(c)
		}
	}
	return false
}

func (s *sheetReader) readRecord(c *record) {
	switch c.kind {
	case recordNumber, recordRK, recordMulRK, recordBoolErr, recordLabel, recordRString, recordLabelSST:
		s.addPending()
		s.readValue(c)
	case recordFormula, recordFormula4:
		s.addPending()
		s.readFormulaCell(c)
	case recordString:
		s.readStringResult(c)
	case recordShrFmla, recordArray, recordTable:
		s.readSharedFormula(c)
	case recordUncalced:
		s.uncalced = true
	case recordRow:
		s.readRow(c)
	case recordColInfo:
		s.readColumns(c)
	case recordHeader, recordFooter:
		s.margins.Paragraph(workbook.MarginText(printable(s.readString(c, s.stringLength(c)))))
	case recordHLink:
		s.readHyperlink(c)
	case recordDrawing, recordObj, recordTxO, recordNote:
		s.readDrawing(c)
	}
}

// readValue reads a record of constant values.
func (s *sheetReader) readValue(c *record) {
	header := readCellHeader(c)
	var value workbook.Cell
	switch c.kind {
	case recordNumber:
		value = s.numberCell(c.float(), header)
	case recordRK:
		value = s.numberCell(readRK(c), header)
	case recordMulRK:
		const trailerBytes = 2 // the last column
		value = s.numberCell(readRK(c), header)
		for len(c.data) > trailerBytes && !c.short {
			s.add(header, value)
			header.column++
			header.format = c.uint16()
			value = s.numberCell(readRK(c), header)
		}
	case recordBoolErr:
		code := c.uint8()
		value = s.plainCell(workbook.BoolCell(code != 0), header)
		if c.uint8() != 0 {
			value = s.errorCell(code, header)
		}
	case recordLabelSST:
		index := c.length()
		if index >= len(s.strings) {
			s.budget.Caveat(damageCaveat)
			return
		}
		value = s.formattedTextCell(s.strings[index], header)
	default:
		value = s.labelCell(c, header)
	}
	if c.short {
		s.budget.Caveat(damageCaveat)
		return
	}
	s.add(header, value)
}

// readRK reads a number that is packed into 30 bits and two flags.
func readRK(c *record) float64 {
	const hundredths, integer = 0x01, 0x02
	packed := c.unsigned(4)
	value := math.Float64frombits(packed &^ (hundredths | integer) << 32)
	if packed&integer != 0 {
		value = float64(int32(packed) >> 2)
	}
	if packed&hundredths != 0 {
		value /= 100
	}
	return value
}

func (s *sheetReader) numberCell(value float64, header cellHeader) workbook.Cell {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return workbook.ErrorCell("#NUM!")
	}
	_, format := s.look(header.format)
	return s.plainCell(s.book.NumberCell(value, format), header)
}

func (s *sheetReader) labelCell(c *record, header cellHeader) workbook.Cell {
	base, _ := s.look(header.format)
	return s.formattedTextCell(s.readLabel(c, base), header)
}

func (s *sheetReader) formattedTextCell(text richText, header cellHeader) workbook.Cell {
	base, format := s.look(header.format)
	cell := s.textCell(text, base)
	cell.Shown = s.book.FormatText(cell.Shown, format)
	return cell
}

func (s *sheetReader) errorCell(code int, header cellHeader) workbook.Cell {
	return s.plainCell(workbook.ErrorCell(cmp.Or(errorNames[code], "#ERROR!")), header)
}

// plainCell gives a cell that is not text the marks of its font.
func (s *sheetReader) plainCell(cell workbook.Cell, header cellHeader) workbook.Cell {
	f, _ := s.look(header.format)
	cell.Shown = s.budget.Styled(cell.Shown, f.style)
	return cell
}

func (s *sheetReader) add(header cellHeader, cell workbook.Cell) {
	cell.Row = header.row
	cell.Column = header.column
	s.sheet.Add(cell)
}

func (s *sheetReader) readRow(c *record) {
	const hidden = 0x20
	row := c.uint16()
	c.skip(10)
	if c.uint16()&hidden != 0 {
		s.sheet.HideRows(row, row)
	}
}

func (s *sheetReader) readColumns(c *record) {
	const hidden = 0x01
	first, last, width := c.uint16(), c.uint16(), c.uint16()
	c.skip(2) // their format
	if c.uint8()&hidden != 0 || width == 0 {
		s.sheet.HideColumns(first, last)
	}
}

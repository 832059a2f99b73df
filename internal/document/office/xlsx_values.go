package office

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"remit/internal/fault"
)

const (
	// excelize looks up and parses a number format anew for each cell.
	maxNumberFormats = 1 << 14
	maxFormatBytes   = 1024 // Excel allows 255 characters

	rowCost = 4 // of the budget: excelize steps through empty rows too

	// english changes nothing in how a date shows, but without a language
	// excelize searches all that it knows, twice for each cell.
	english = "[$-409]"
)

// A valueReader gives cells as the sheet shows them. It is a blank excelize
// workbook that is lent the real one's styles, strings and, one at a time,
// sheets. Left to open the file itself, excelize would inflate every part,
// pictures included, and spill large ones to a temporary folder.
type valueReader struct {
	c    *container
	file *excelize.File
}

func (b *workbook) newValueReader() (valueReader, error) {
	// The short date follows the reader's locale, so it gets a form that all read alike.
	v := valueReader{b.c, excelize.NewFile(excelize.Options{ShortDatePattern: english + "yyyy-mm-dd", CultureInfo: excelize.CultureNameEnUS})}
	if err := v.file.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &b.date1904}); err != nil {
		return v, err
	}
	if part := b.rels.first("styles"); b.c.has(part) {
		if err := cmp.Or(b.surveyStyles(part), v.loadStyles(part)); err != nil {
			return v, err
		}
	}
	if part := b.rels.first("sharedStrings"); b.c.has(part) {
		return v, cmp.Or(b.surveyStrings(part), v.lend(part, "xl/sharedStrings.xml"))
	}
	return v, nil
}

func (v valueReader) loadStyles(part string) error {
	v.file.Styles = nil
	if err := v.lend(part, "xl/styles.xml"); err != nil {
		return err
	}
	// Asking for a style has them parsed now. Rows would hide a failure, and show dates as numbers.
	if _, err := v.file.GetConditionalStyle(-1); isParseError(err) {
		return damaged(part, err)
	}
	if formats := v.file.Styles.NumFmts; formats != nil {
		for _, format := range formats.NumFmt {
			if strings.Contains(strings.ToLower(format.FormatCode), "yy") && !strings.Contains(format.FormatCode, "[") {
				format.FormatCode = english + format.FormatCode
			}
		}
	}
	return nil
}

func isParseError(err error) bool {
	_, badNumber := errors.AsType[*strconv.NumError](err)
	_, badXML := errors.AsType[*xml.SyntaxError](err)
	_, badElement := errors.AsType[xml.UnmarshalError](err)
	return badNumber || badXML || badElement
}

// lend gives excelize a part, under the name that it expects.
func (v valueReader) lend(part, as string) error {
	r, err := v.c.open(part)
	if err != nil {
		return err
	}
	defer r.Close()
	data := make([]byte, v.c.member(part).UncompressedSize64)
	if _, err := io.ReadFull(r, data); err != nil {
		return damaged(part, err)
	}
	v.file.Sheet.Delete(as)
	v.file.Pkg.Store(as, data)
	return nil
}

// read returns the cells of a sheet that a survey found rows in.
func (v valueReader) read(part string) (cells *grid, err error) {
	defer func() {
		if cause := recover(); cause != nil { // some malformed number formats make excelize panic
			err = damaged(part, fmt.Errorf("%v", cause))
		}
	}()
	if err := v.lend(part, "xl/worksheets/sheet1.xml"); err != nil {
		return nil, err
	}
	rows, err := v.file.Rows("Sheet1")
	if err != nil {
		return nil, damaged(part, err)
	}
	cells = v.c.newGrid()
	for rows.Next() && v.c.spend(rowCost) {
		values, err := rows.Columns()
		if err != nil {
			return nil, damaged(part, err)
		}
		for _, value := range values {
			if value == "" {
				v.c.spend(cellCost) // excelize made room for it
			}
			cells.cell(strings.ToValidUTF8(value, "\uFFFD"), 1)
		}
		cells.endRows(1)
	}
	if err := rows.Close(); err != nil {
		return nil, damaged(part, err)
	}
	if cells.row == 0 {
		return nil, cmp.Or(v.c.exhausted, damaged(part, errors.New("its rows are not in UTF-8")))
	}
	return cells, nil
}

// survey learns of a sheet what excelize does not tell: whether its XML is
// whole, and which formulas have no result. It also pays ahead for the copy
// that each use of a shared string makes.
func (b *workbook) survey(sheet worksheet) (hasRows bool, err error) {
	err = b.c.walk(sheet.part, func(root element) {
		for data := range root.find("sheetData") {
			for cell := range data.find("c") {
				hasRows = true
				b.surveyCell(sheet, cell)
			}
		}
	})
	return hasRows, err
}

func (b *workbook) surveyCell(sheet worksheet, cell element) {
	kind := cell.attr("t")
	var formula, result bool
	for e := range cell.children() {
		switch e.name {
		case "f":
			formula = true
		case "is":
			result = true
		case "v":
			value := strings.TrimSpace(e.text())
			result = value != "" || kind == "str"
			if kind == "s" && result {
				b.payForString(value)
			}
		}
	}
	if formula && !result {
		if b.uncached++; b.uncached == 1 {
			b.firstUncached = oneLine(sheet.name + "!" + cell.attr("r"))
		}
	}
}

func (b *workbook) payForString(index string) {
	if n, _ := strconv.Atoi(index); n >= 0 && n < len(b.stringSizes) {
		b.c.spend(int64(b.stringSizes[n]))
	} else {
		b.c.caveat("Cells whose text is missing from the file are blank here.")
	}
}

func (b *workbook) surveyStrings(part string) error {
	return b.c.walk(part, func(root element) {
		for item := range root.children() {
			if item.name != "si" {
				continue
			}
			size := 0
			for node := range item.scan(true, true) {
				size += max(len(node.data), 1)
			}
			b.c.spend(cellCost)
			b.stringSizes = append(b.stringSizes, size)
		}
	})
}

func (b *workbook) surveyStyles(part string) error {
	var count, longest int
	err := b.c.walk(part, func(root element) {
		for formats := range root.find("numFmts") {
			for e := range formats.children() {
				count++
				longest = max(longest, len(e.attr("formatCode")), len(e.attr("formatCode16")))
			}
		}
	})
	if count > maxNumberFormats || longest > maxFormatBytes {
		return fault.New(fault.LimitExceeded, "The workbook has more than %d number formats, or one of more than %d bytes. Remove those that it does not use.",
			maxNumberFormats, maxFormatBytes)
	}
	return err
}

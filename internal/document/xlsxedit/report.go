package xlsxedit

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"remit/internal/document"
	"remit/internal/document/office"
	"remit/internal/document/table"
	"remit/internal/document/workbook"
	"remit/internal/fault"
)

// A remark is something that a person should know about some of the cells.
type remark int

const (
	formulaReplaced remark = iota
	digitsLost
	numberAsText
	circularFormula
	reachesOutside
	textForNumber
	formulaAsText
	numberStored
	dateStored
	dateAsText
	arrayStored
	formulaStored
	resultRemoved
	remarkCount
)

// remarkTexts words each remark, with %s for its cells. One that does not end in a full stop is a warning.
var remarkTexts = [remarkCount]string{
	formulaReplaced: "the formula in %s is replaced by a fixed value or a blank",
	digitsLost:      "a spreadsheet keeps 15 digits, so the number in %s is rounded; pass it as text to keep them all",
	circularFormula: "the formula in %s refers to its own cell, which may be a circular reference",
	reachesOutside:  "the formula in %s can contact a server or another program",
	numberAsText: "In %s, text that looks like a number stays text, which sums leave out. " +
		"Pass a number without quotes to store a number.",
	textForNumber: "In %s, text replaces a number or a date. Formulas may leave it out, or fail on it.",
	formulaAsText: `Text that starts with "=" stays text in %s. Pass formulas as true to make it a formula.`,
	numberStored:  "Since formulas is true, the text in %s is stored as the number that it spells.",
	dateStored:    "Text in ISO 8601 is stored as a real date or time in %s.",
	dateAsText: "The date in %s stays text. It becomes a real date only in a cell that is formatted as one, and " +
		"only if it is a valid date within the workbook's calendar and has no time zone.",
	arrayStored: "The formula in %s computes with whole ranges, so it is stored as an array formula. " +
		"It fills only its own cell, and does not spill into others.",
	formulaStored: "Remit does not calculate, so the new formula in %s has no value until the workbook is opened " +
		"and saved in a spreadsheet program.",
	resultRemoved: "The formula in %s may depend on these cells, so its old result is removed. A spreadsheet " +
		"program works it out on opening. Until the workbook is saved there, Remit and file previews show no value.",
}

// A report gathers the notes and warnings on a change.
type report struct {
	notes, warnings []string
	cells           [remarkCount]cellList
}

// A cellList counts cells, and keeps the addresses of the first few.
type cellList struct {
	count     int
	addresses []string
}

func (r *report) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *report) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func (r *report) add(kind remark, w *write) { r.addAt(kind, "", w.row, w.column) }

func (r *report) addAt(kind remark, sheetPrefix string, row, column int) {
	const named = 3
	list := &r.cells[kind]
	list.count++
	if list.count <= named {
		list.addresses = append(list.addresses, sheetPrefix+workbook.Address(row, column))
	}
}

// wordRemarks turns the remarks on cells into notes and warnings.
func (r *report) wordRemarks() {
	for kind, list := range r.cells {
		cells := strings.Join(list.addresses, ", ")
		if list.count > len(list.addresses) {
			cells += ", …"
		}
		if list.count > 1 {
			cells = "each of " + english.Plural(list.count, "cell", "") + " (" + cells + ")"
		}
		switch text := remarkTexts[kind]; {
		case list.count == 0:
		case strings.HasSuffix(text, "."):
			r.note(text, cells)
		default:
			r.warn(text, cells)
		}
	}
}

// readBack describes the change by what the reader finds in the old and the new bytes. It fails if the new ones do
// not hold what was meant.
func (e *edit) readBack(content []byte, limits document.Limits) (document.Made, error) {
	sheet, err := office.ReadXlsxSheet(sectionOf(content), e.sheet.part, limits)
	if err != nil {
		return document.Made{}, err
	}
	stored := cellsAt(sheet, &e.writes)
	// A cell may hold one line of a private key, which only the cells around it give away.
	table.MaskWorkbook(e.old.Book)
	table.MaskWorkbook(sheet.Book)
	before, after := cellsAt(e.old, &e.writes), cellsAt(sheet, &e.writes)
	made := document.Made{Content: content}
	for w := range e.writes.all() {
		if !w.holds(stored[w]) {
			return document.Made{}, fault.New(fault.UnsupportedFormat,
				"%s does not read back as it was written, so the workbook is left alone. "+
					"Open it in Excel or LibreOffice, save it, and try again.", w.address())
		}
		if w.isFormula && !w.unchanged {
			e.report.add(formulaStored, w)
		}
		made.Cells = append(made.Cells, document.ChangedCell{
			Sheet:   e.sheet.name,
			Row:     w.row,
			Column:  w.column,
			Address: w.address(),
			Before:  describe(e.old.Book, before[w]),
			After:   describe(sheet.Book, after[w]),
			Formula: after[w].Formula != "",
			Outside: w.stored.Outside != "",
		})
	}
	e.report.wordRemarks()
	cells := english.Plural(len(made.Cells), "cell", "")
	made.Summary = fmt.Sprintf("%s in %s!%s", cells, e.sheet.name, e.writes.bounds)
	made.Notes, made.Warnings = e.report.notes, e.report.warnings
	return made, nil
}

func describe(book *workbook.Workbook, cell workbook.Cell) string {
	switch {
	case cell.Formula != "":
		return "=" + cell.Formula
	case cell.Type == workbook.Text && (numberLike.MatchString(cell.Text) || strings.HasPrefix(cell.Text, "=")):
		return "'" + cell.Text // as a spreadsheet marks a text that looks like something else
	case cell.Type == workbook.Text:
		return cell.Text
	}
	return book.Describe(cell)
}

func sectionOf(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

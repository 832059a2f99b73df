package xlsxedit

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"remit/internal/document"
	"remit/internal/document/formula"
	"remit/internal/document/office"
	"remit/internal/document/workbook"
	"remit/internal/fault"
)

// maxTextLength is the most UTF-16 units that Excel allows in a cell.
const maxTextLength = 32767

// encodeValues decides what each write stores, which depends on what its cell holds and how it is formatted.
func (e *edit) encodeValues() error {
	rowStyles := map[int]int{}
	for _, r := range e.sheet.rows {
		if isOn(r.element, "customFormat") {
			rowStyles[r.number] = intAttr(r.element, "s", 0)
		}
	}
	old := cellsAt(e.old, &e.writes)
	for w := range e.writes.all() {
		w.style = e.sheet.columnStyles[w.column]
		if w.element != nil {
			w.style = intAttr(w.element, "s", 0)
		} else if style, ok := rowStyles[w.row]; ok {
			w.style = style
		}
		if err := e.encode(w, old[w]); err != nil {
			return err
		}
		w.unchanged = w.holds(old[w]) && w.isFormula == (w.formula != nil)
		if w.unchanged && w.stored.Array && w.formula.array == nil {
			w.unchanged = false
		}
		if !w.unchanged && w.formula != nil && !w.isFormula {
			e.report.add(formulaReplaced, w)
		}
	}
	return nil
}

// cellsAt returns the cells that the reader found where the writes go.
func cellsAt(sheet office.XlsxSheet, writes *grid) map[*write]workbook.Cell {
	cells := map[*write]workbook.Cell{}
	for _, row := range sheet.Rows() {
		for _, cell := range row {
			if w := writes.at(cell.Row, cell.Column); w != nil {
				cells[w] = cell
			}
		}
	}
	return cells
}

// holds reports whether a cell, as the reader gives it, has what the write stores.
func (w *write) holds(cell workbook.Cell) bool {
	if w.isFormula || cell.Formula != "" {
		return cell.Formula == w.want.Formula
	}
	sameType := cell.Type == w.want.Type || (isNumeric(cell) && isNumeric(w.want))
	return sameType && cell.Number == w.want.Number && cell.Text == w.want.Text
}

func isNumeric(cell workbook.Cell) bool {
	return cell.Type == workbook.Number || cell.Type == workbook.Date || cell.Type == workbook.Duration
}

func (e *edit) encode(w *write, old workbook.Cell) error {
	text := w.value.Text
	switch {
	case !utf8.ValidString(text):
		return fault.New(fault.InvalidArgument, "The value for %s is not valid UTF-8. Pass it as text.", w.address())
	case w.isFormula:
		return e.encodeFormula(w)
	case w.value.Type == document.Boolean:
		w.want = workbook.BoolCell(text == "true")
	case w.value.Type == document.Number:
		return e.encodeNumber(w)
	case w.asTyped && plainNumber.MatchString(text) && old.Text != text:
		e.report.add(numberStored, w)
		return e.encodeNumber(w)
	case len(text) > maxTextLength && len(utf16.Encode([]rune(text))) > maxTextLength:
		return fault.New(fault.LimitExceeded,
			"The text for %s is over %d characters, which is the most that a cell holds. Split it.",
			w.address(), maxTextLength)
	case text != "":
		e.encodeText(w, old)
	}
	return nil
}

var (
	jsonNumber = regexp.MustCompile(`^-?(\d+)(?:\.(\d+))?(?:[eE][-+]?\d+)?$`)
	// plainNumber matches a number that loses nothing by being stored as one, as 007 or a card's number would.
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d{0,10})(\.\d{1,4})?$`)
	numberLike  = regexp.MustCompile(`^\s*[-+(]?\p{Sc}?\s*[.,]?\d[\d.,\s]*[%)\p{Sc}]?\s*$`)
)

func (e *edit) encodeNumber(w *write) error {
	const keptDigits = 15
	parts := jsonNumber.FindStringSubmatch(w.value.Text)
	n, err := strconv.ParseFloat(w.value.Text, 64)
	if parts == nil || err != nil {
		return fault.New(fault.InvalidArgument,
			"The value %.40q for %s is not a number that a cell can hold. Pass it as text.", w.value.Text, w.address())
	}
	if len(strings.Trim(parts[1], "0")) > keptDigits { // digits lost far behind the point matter to nobody
		e.report.add(digitsLost, w)
	}
	w.want = workbook.Cell{Type: workbook.Number, Number: n}
	return nil
}

func (e *edit) encodeText(w *write, old workbook.Cell) {
	text := w.value.Text
	serial, kind := parseMoment(e.old.Book, text)
	if kind != workbook.Empty && kind == e.typeShownBy(w.style) {
		w.want = workbook.Cell{Type: kind, Number: serial}
		e.report.add(dateStored, w)
		return
	}
	w.want = workbook.TextCell(text)
	switch {
	case old.Text == text:
	case kind == workbook.Date || (isoDate.MatchString(text) && e.typeShownBy(w.style) == workbook.Date):
		e.report.add(dateAsText, w)
	case strings.HasPrefix(text, "="):
		e.report.add(formulaAsText, w)
	case numberLike.MatchString(text):
		e.report.add(numberAsText, w)
	case isNumeric(old):
		e.report.add(textForNumber, w)
	}
}

// typeShownBy tells whether a style shows a number as a Number, a Date or a Duration.
func (e *edit) typeShownBy(style int) workbook.Type {
	if style < 0 || style >= len(e.old.Formats) {
		return workbook.Number
	}
	const anyDay = 45000.5
	return e.old.Book.NumberCell(anyDay, e.old.Formats[style]).Type
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// parseMoment returns the serial number of a Date, or of a time of day as a Duration, in ISO 8601. The type is
// Empty for any other text. A cell has no time zone, so a text that has one is not converted. Nor is a date
// before March 1900, about whose number spreadsheet programs disagree.
func parseMoment(book *workbook.Workbook, text string) (serial float64, kind workbook.Type) {
	serial, kind = book.ParseISO(text)
	if kind == workbook.Date && (serial < 0 || book.Time(serial).Before(time.Date(1900, 3, 1, 0, 0, 0, 0, time.UTC))) {
		return 0, workbook.Empty
	}
	return serial, kind
}

func (e *edit) encodeFormula(w *write) (err error) {
	if w.stored, err = formula.Store(w.value.Text[1:]); err != nil {
		return fault.New(fault.InvalidArgument,
			"The formula for %s cannot be stored: %v. Write it as in an English Excel, such as =SUM(B2:B9,C2).",
			w.address(), err)
	}
	w.want = workbook.Cell{Formula: formula.Shown(w.stored.Text)}
	inputs, _ := formula.Inputs(w.stored.Text)
	isCircular := false
	for _, input := range inputs {
		first, last, known := e.book.sheetsOf(input, e.sheet.index)
		if !known {
			return fault.New(fault.InvalidArgument,
				"The formula for %s refers to %.100q, but the workbook has no such sheet. Correct its name.",
				w.address(), strings.TrimSuffix(input.FirstSheet+":"+input.LastSheet, ":"+input.FirstSheet))
		}
		onThisSheet := first <= e.sheet.index && e.sheet.index <= last
		isCircular = isCircular || (input.Name == "" && onThisSheet && input.Area.Contains(w.row, w.column))
	}
	if isCircular {
		e.report.add(circularFormula, w)
	}
	if w.stored.Array {
		e.report.add(arrayStored, w)
	}
	if w.stored.Outside != "" {
		e.report.add(reachesOutside, w)
	}
	return nil
}

package workbook

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"remit/internal/document/markdown"
)

const (
	secondsPerDay    = 24 * 60 * 60
	firstOfMarch1900 = 61 // its serial number; Excel counts a 29 February 1900, which never was
)

// lastDay is the serial number of the last day of 9999, after which a sheet shows no date.
const lastDay = 2958465

// A Format is a cell's number format: a code such as "#,##0.00" or, if Code is empty, the ID of one of
// Excel's built-in formats. The zero value is General.
type Format struct {
	ID   int
	Code string
}

// isoDate stands in for the short date of the reader's locale, since it is unambiguous for every reader.
const isoDate = "yyyy-mm-dd"

// builtInCodes holds the built-in formats by ID. Those for money have no currency sign, which would be the
// reader's own.
var builtInCodes = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00",
	5: "#,##0;(#,##0)", 6: "#,##0;(#,##0)", 7: "#,##0.00;(#,##0.00)", 8: "#,##0.00;(#,##0.00)",
	9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	14: isoDate, 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy",
	18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: isoDate + " hh:mm",
	37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)",
	41: `#,##0;(#,##0);"-"`, 42: `#,##0;(#,##0);"-"`, 43: `#,##0.00;(#,##0.00);"-"`, 44: `#,##0.00;(#,##0.00);"-"`,
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
	// East Asian dates and times.
	27: isoDate, 28: isoDate, 29: isoDate, 30: isoDate, 31: isoDate, 32: "h:mm", 33: "h:mm:ss",
	34: isoDate + " hh:mm", 35: isoDate + " hh:mm:ss", 36: isoDate, 50: isoDate, 51: isoDate, 52: isoDate,
	53: isoDate, 54: isoDate, 55: isoDate, 56: isoDate, 57: isoDate, 58: isoDate,
	// Thai.
	59: "0", 60: "0.00", 61: "#,##0", 62: "#,##0.00", 67: "0%", 68: "0.00%", 69: "# ?/?", 70: "# ??/??",
	71: isoDate, 72: isoDate, 73: isoDate, 74: isoDate, 75: "h:mm", 76: "h:mm:ss", 77: isoDate + " hh:mm",
	78: "mm:ss", 79: "[h]:mm:ss", 80: "mm:ss.0", 81: isoDate,
}

// maxFormatBytes is the length of the longest format code that is applied. Excel allows 255 characters.
const maxFormatBytes = 1024

// parsed returns a format's sections, which it parses only once.
func (w *Workbook) parsed(format Format) *numberFormat {
	if len(format.Code) > maxFormatBytes {
		w.budget.Caveat("A number format is too long to apply, so its cells show their plain values.")
		format = Format{}
	}
	parsed := w.formats[format]
	if parsed == nil {
		const costPerByte = 32
		code := cmp.Or(format.Code, builtInCodes[format.ID], "General")
		w.budget.Spend(int64(costPerByte * len(code)))
		parsed = parseFormat(code)
		w.formats[format] = parsed
	}
	return parsed
}

// NumberCell returns a cell that holds value and shows it as a sheet does under format. The format also
// decides whether its type is Number, Date or Duration. A value that the format hides is marked as hidden,
// unless it is zero.
func (w *Workbook) NumberCell(value float64, format Format) Cell {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return ErrorCell("#NUM!")
	}
	cell := Cell{Type: Number, Number: value}
	s, signed := w.parsed(format).sectionFor(value)
	switch {
	case s == nil, s.valueType != Number && math.Abs(value) >= lastDay+1:
		cell.Shown = General(value)
	case s.valueType == Number:
		cell.Shown = s.formatNumber(value, signed)
	default:
		cell.Type = s.valueType
		cell.Shown = w.formatTime(s, value, signed)
	}
	cell.Shown = strings.TrimSpace(cell.Shown)
	if cell.Shown == "" && value != 0 {
		cell.Shown = w.budget.Styled(General(value), markdown.Style{Hidden: true})
	}
	return cell
}

// FormatText returns what a cell of text shows under format, which may add words to it or hide it.
func (w *Workbook) FormatText(text string, format Format) string {
	s := w.parsed(format).text
	if s == nil || text == "" {
		return text
	}
	var shown strings.Builder
	for _, t := range s.tokens {
		switch {
		case t.kind != textToken && t.kind != generalToken:
			shown.WriteString(t.text)
		case shown.Len() < len(text) || w.budget.Spend(int64(len(text))):
			shown.WriteString(text)
		}
	}
	if strings.TrimSpace(shown.String()) == "" {
		return w.budget.Styled(text, markdown.Style{Hidden: true})
	}
	return shown.String()
}

// General returns a number with the 15 significant digits that a spreadsheet keeps. Only a very large or very
// small one has an exponent.
func General(n float64) string {
	const digits, smallest, largest = 15, 1e-9, 1e21
	if n == 0 {
		return "0"
	}
	text := strconv.FormatFloat(n, 'G', digits, 64)
	if size := math.Abs(n); strings.Contains(text, "E") && size >= smallest && size < largest {
		rounded, _ := strconv.ParseFloat(text, 64)
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return text
}

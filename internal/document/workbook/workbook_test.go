package workbook

import (
	"strings"
	"testing"
	"unicode/utf8"

	"remit/internal/document"
	"remit/internal/document/markdown"
)

func newBook() *Workbook { return New(markdown.NewBudget(1 << 20)) }

var formatTests = []struct {
	code  string
	value float64
	want  string
}{
	{code: "General", value: 4006381333931, want: "4006381333931"},
	{code: "General", value: 0.1 + 0.2, want: "0.3"},
	{code: "General", value: 1.5e-12, want: "1.5E-12"},
	{code: `General" kg"`, value: -2.5, want: "-2.5 kg"},
	{code: "@", value: 12.5, want: "12.5"},
	{code: "0.00", value: 1.005, want: "1.01"},
	{code: "0.00", value: -0.001, want: "0.00"},
	{code: "#.##", value: 0.5, want: ".5"},
	{code: "#,##0.00", value: -1234567.891, want: "-1,234,567.89"},
	{code: `0.0,,"M"`, value: 1250000, want: "1.3M"},
	{code: "0.0%", value: 0.2355, want: "23.6%"},
	{code: "(000) 000-0000", value: 555123456, want: "(055) 512-3456"},
	{code: `#" dollars and ".00" cents"`, value: 19.99, want: "19 dollars and .99 cents"},
	{code: `_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"??_);_(@_)`, value: -1200, want: "$(1,200)"},
	{code: `0;-0;"nil"`, value: 0, want: "nil"},
	{code: `0;[Red]0`, value: -5, want: "-5"},
	{code: `[>999]#,"K";0`, value: -5, want: "-5"},
	{code: `[>999]#,"K";0`, value: 12000, want: "12K"},
	{code: ";;;", value: 7, want: "[hidden: 7]"},
	{code: "0.00E+00", value: 0.00099999, want: "1.00E-03"},
	{code: "##0.0E+0", value: 12345, want: "12.3E+3"},
	{code: "# ??/??", value: 3.14159, want: "3 1/7"},
	{code: "# ?/?", value: 1.99, want: "2"},
	{code: "# ? / ?", value: 2.75, want: "2 3 / 4"},
	{code: "?/16", value: 1.25, want: "20/16"},
	{code: "dddd d mmm yy h:mm AM/PM", value: 45000.75, want: "Wednesday 15 Mar 23 6:00 PM"},
	{code: "yyyy-mm-dd hh:mm:ss", value: 45000.9999999, want: "2023-03-16 00:00:00"},
	{code: "yyyy-mm-dd", value: 1, want: "1900-01-01"},
	{code: "yyyy-mm-dd", value: 1e9, want: "1000000000"},
	{code: "[$-407]d. mmmm yyyy", value: 45000, want: "15. März 2023"},
	{code: "mm:ss.00", value: 61.25 / secondsPerDay, want: "01:01.25"},
	{code: "[h]:mm", value: -1.5625, want: "-37:30"},
}

func TestNumberCell(t *testing.T) {
	book := newBook()
	for _, test := range formatTests {
		if got := book.NumberCell(test.value, Format{Code: test.code}).Shown; got != test.want {
			t.Errorf("%v as %s: got %q, want %q", test.value, test.code, got, test.want)
		}
	}
}

func TestThe1904EpochMovesDatesButNotDurations(t *testing.T) {
	book := newBook()
	book.Date1904 = true
	for id, want := range map[int]Cell{
		2:  {Type: Number, Number: 1.5, Shown: "1.50"},
		14: {Type: Date, Number: 1.5, Shown: "1904-01-02"},
		46: {Type: Duration, Number: 1.5, Shown: "36:00:00"},
	} {
		if got := book.NumberCell(1.5, Format{ID: id}); got != want {
			t.Errorf("format %d: got %+v, want %+v", id, got, want)
		}
	}
}

func TestSerialIsTheInverseOfTime(t *testing.T) {
	book := newBook()
	for _, serial := range []float64{-3, 1, 59.5, 61, 45000.25} {
		if got := book.Serial(book.Time(serial)); got != serial {
			t.Errorf("got %v, want %v", got, serial)
		}
	}
}

func TestFormatText(t *testing.T) {
	for code, want := range map[string]string{"0.00": "Al", `"Dr "@`: "Dr Al", ";;;": "[hidden: Al]"} {
		if got := newBook().FormatText("Al", Format{Code: code}); got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func TestViews(t *testing.T) {
	book := newBook()
	sheet := book.AddSheet("Costs", true)
	add := func(row, column int, cell Cell, formula string) {
		cell.Row = row
		cell.Column = column
		cell.Formula = formula
		sheet.Add(cell)
	}
	add(1, 1, book.NumberCell(12.499, Format{ID: 2}), "A2*5")
	add(0, 0, TextCell("replaced"), "")
	add(0, 0, TextCell("Item"), "")
	add(1, 0, book.NumberCell(0.25, Format{ID: 9}), "")
	add(3, 0, book.NumberCell(45000.5, Format{ID: 17}), "")
	add(3, 1, Cell{}, "B2")
	sheet.HideRows(2, 5)
	sheet.HideColumns(1, 1)

	for view, want := range map[document.View]string{
		document.ViewText: "| Item | (hidden column) | |\n| --- | --- | --- |\n| 25% | 12.50 | |\n| | | |\n" +
			"| Mar-23 | (no stored value) | (hidden row) |",
		document.ViewCells: "A1: Item\nA2: 25%\nB2: 12.50 (value 12.499) =A2*5 (hidden column)\n" +
			"A4: Mar-23 (value 2023-03-15 12:00:00) (hidden row)\n" +
			"B4: (no stored value) =B2 (hidden column) (hidden row)",
	} {
		got := book.Sections(view)[0]
		if got.Name != "Sheet: Costs (hidden)" || got.Text != want {
			t.Errorf("%s: got %s:\n%s\nwant:\n%s", view, got.Name, got.Text, want)
		}
	}
	if caveats := book.budget.Caveats(); len(caveats) != 1 || !strings.Contains(caveats[0], "Costs!B4") {
		t.Errorf("caveats: %q", caveats)
	}
}

func FuzzNumberFormat(f *testing.F) {
	for _, test := range formatTests {
		f.Add(test.code, test.value)
	}
	f.Fuzz(func(t *testing.T, code string, value float64) {
		book := newBook()
		shown := book.NumberCell(value, Format{Code: code}).Shown + book.FormatText("a", Format{Code: code})
		if utf8.ValidString(code) && !utf8.ValidString(shown) {
			t.Errorf("%q is not UTF-8", shown)
		}
	})
}

func TestMarginTextDropsOnlyPageNumbering(t *testing.T) {
	for coded, want := range map[string]string{
		"&CPage &P of &N": "",
		"Seite &P von &N": "",
		"- &P -":          "",
		"Draft &P":        "Draft",
		"&LR&&D&RPage &P": "R&D Page",
	} {
		if got := MarginText(coded); got != want {
			t.Errorf("%s: got %q, want %q", coded, got, want)
		}
	}
}

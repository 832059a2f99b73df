package workbook

import (
	"slices"
	"strings"

	"remit/internal/document/markdown"
)

// FormulaLink returns the address in a formula such as HYPERLINK("https://example.com","Home"), or "".
func FormulaLink(formula string) string {
	arguments, isLink := strings.CutPrefix(formula, `HYPERLINK("`)
	address, rest, _ := strings.Cut(arguments, `"`)
	if isLink && (strings.HasPrefix(rest, ",") || rest == ")") {
		return address
	}
	return ""
}

// Link makes the cells in a range, whose bounds are included, show a link to an address. It is for the links that a
// file stores apart from its cells. A cell that shows a link already keeps that one.
func (s *Sheet) Link(firstRow, firstColumn, lastRow, lastColumn int, address string) {
	rows := s.Rows()
	top, _ := slices.BinarySearchFunc(rows, firstRow, func(row []Cell, n int) int { return row[0].Row - n })
	for _, row := range rows[top:] {
		if row[0].Row > lastRow || !s.budget.Spend(1) {
			return
		}
		i, _ := slices.BinarySearchFunc(row, firstColumn, func(cell Cell, n int) int { return cell.Column - n })
		for ; i < len(row) && row[i].Column <= lastColumn && s.budget.Spend(int64(1+len(row[i].Shown))); i++ {
			if !row[i].ShowsLink() {
				row[i].Shown = s.budget.Styled(row[i].Shown, markdown.Style{Link: address})
			}
		}
	}
}

// ShowsLink reports whether the cell's Markdown has a link in it. Links cannot be nested.
func (c Cell) ShowsLink() bool { return strings.Contains(c.Shown, "](") }

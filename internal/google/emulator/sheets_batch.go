package emulator

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"remit/internal/google/discovery"
)

// A request is any of batchUpdate's that the emulator knows.
type request struct {
	Fields, Dimension, MergeType string
	SheetID, Length              int
	Properties, Cell, Rule       object
	Rows                         []struct{ Values []object }
	Start                        *struct{ SheetID, RowIndex, ColumnIndex int }
	Range                        struct {
		SheetID, StartRowIndex, StartColumnIndex, StartIndex, EndIndex int
		EndRowIndex, EndColumnIndex                                    *int
		Dimension                                                      string
	}
}

func (w *workbook) numbered(id int) *tab {
	i := slices.IndexFunc(w.tabs, func(t *tab) bool { return t.id == id })
	if i < 0 {
		reject("No grid with id: %d", id)
	}
	return w.tabs[i]
}

func (c sheetsCall) region(r request) (*tab, region) {
	t := c.numbered(r.Range.SheetID)
	whole := t.clip(region{r.Range.StartRowIndex, r.Range.StartColumnIndex, *cmp.Or(r.Range.EndRowIndex, &t.height), *cmp.Or(r.Range.EndColumnIndex, &t.width)})
	if whole.top < 0 || whole.left < 0 || whole.top > whole.bottom || whole.left > whole.right {
		reject("The range is outside the grid.")
	}
	return t, whole
}

func (c sheetsCall) batchUpdate() object {
	done := object{"spreadsheetId": c.item.ID}
	for _, one := range as[[]map[string]request](c.body["requests"]) {
		if len(one) != 1 {
			reject("A request must have exactly one kind.")
		}
		for kind, r := range one {
			extend(done, "replies", c.apply(kind, r))
		}
	}
	return done
}

func (c sheetsCall) apply(kind string, r request) (reply object) {
	switch kind {
	case "addSheet":
		t := newTab(as[string](r.Properties["title"]))
		t.id, t.height = as[int](r.Properties["sheetId"]), cmp.Or(as[int](dig(r.Properties, "gridProperties.rowCount")), t.height)
		return object{kind: object{"properties": c.properties(c.addTab(t))}}
	case "deleteSheet":
		if gone := c.numbered(r.SheetID); len(c.tabs) > 1 {
			c.tabs = slices.DeleteFunc(c.tabs, func(t *tab) bool { return t == gone })
		} else {
			reject("You can't remove all the sheets in a document.")
		}
	case "updateSheetProperties":
		c.setProperties(c.numbered(as[int](r.Properties["sheetId"])), r)
	case "appendDimension":
		t, columns := c.numbered(r.SheetID), r.Dimension == "COLUMNS"
		t.insert(columns, *t.size(columns), r.Length)
	case "insertDimension", "deleteDimension":
		c.numbered(r.Range.SheetID).resize(kind == "insertDimension", r)
	case "mergeCells", "unmergeCells":
		t, whole := c.region(r)
		t.merge(whole, kind == "mergeCells")
	case "updateCells", "repeatCell", "appendCells":
		c.setCells(kind, r)
	case "setDataValidation":
		r.Cell, r.Fields = with(nil, "dataValidation", r.Rule), "dataValidation"
		c.setCells("repeatCell", r)
	default:
		reject("The emulator has no %s.", kind)
	}
	return object{}
}

// pathsOf returns the fields that a request's mask chooses of a schema.
func pathsOf(text, schema string) []string {
	document := discovery.Sheets()
	mask, err := discovery.ParseMask(text)
	if err := cmp.Or(err, document.CheckMask(document.Schemas[schema], mask)); err != nil {
		reject("Invalid field: %v", err)
	}
	if mask == nil {
		return slices.Collect(maps.Keys(document.Schemas[schema].Properties))
	}
	return mask.Paths()
}

func (c sheetsCall) setProperties(t *tab, r request) {
	for _, path := range pathsOf(r.Fields, "SheetProperties") {
		switch value := dig(r.Properties, path); path {
		case "title":
			if other := c.titled(as[string](value)); other != nil && other != t || value == nil {
				reject("A sheet with the name %v already exists.", value)
			}
			t.title = as[string](value)
		case "gridProperties.rowCount":
			t.height = as[int](value)
			t.rows = t.rows[:min(len(t.rows), t.height)]
		default:
			t.more = with(t.more, path, value)
		}
	}
}

// setCells clears the chosen fields wherever a range has no data, and writes only what is given from a start.
func (c sheetsCall) setCells(kind string, r request) {
	var t *tab
	var whole region
	switch paths := pathsOf(r.Fields, "CellData"); {
	case kind == "appendCells":
		t = c.numbered(r.SheetID)
		top := len(t.rows)
		for top > 0 && !slices.ContainsFunc(t.rows[top-1], func(cell object) bool { return cell["userEnteredValue"] != nil }) {
			top--
		}
		t.height = max(t.height, top+len(r.Rows))
		t.setRows(top, 0, r, paths)
	case r.Start != nil:
		c.numbered(r.Start.SheetID).setRows(r.Start.RowIndex, r.Start.ColumnIndex, r, paths)
	default:
		t, whole = c.region(r)
		for row := whole.top; row < whole.bottom; row++ {
			for col := whole.left; col < whole.right; col++ {
				t.set(row, col, r.Cell, paths)
			}
		}
		t.setRows(whole.top, whole.left, r, paths)
	}
}

func (t *tab) setRows(top, left int, r request, paths []string) {
	for i, row := range r.Rows {
		for j, data := range row.Values {
			t.set(top+i, left+j, data, paths)
		}
	}
}

func (t *tab) set(row, col int, data object, paths []string) {
	if row < 0 || col < 0 || row >= t.height || col >= t.width {
		reject("Attempting to write beyond the last row or column of the grid.")
	}
	cell := t.at(row, col)
	if slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, "userEnteredValue") }) {
		cell = t.enter(row, col, nil)
	}
	for _, path := range paths {
		cell = with(cell, path, dig(data, path))
	}
	t.put(row, col, cell)
}

// merge keeps only the first cell's value. Merges inside the region give way, and one across its edge is an error.
func (t *tab) merge(whole region, merging bool) {
	if slices.ContainsFunc(t.merges, func(m region) bool { return m.overlaps(whole) && !whole.holds(m) }) {
		reject("You must select all cells in a merged range to merge or unmerge them.")
	}
	t.merges = slices.DeleteFunc(t.merges, whole.holds)
	if !merging || (whole.bottom-whole.top)*(whole.right-whole.left) < 2 {
		return
	}
	t.merges = append(t.merges, whole)
	slices.SortFunc(t.merges, func(a, b region) int { return cmp.Or(a.top-b.top, a.left-b.left) })
	for row := whole.top; row < whole.bottom; row++ {
		for col := whole.left; col < whole.right; col++ {
			if row > whole.top || col > whole.left {
				t.enter(row, col, nil)
			}
		}
	}
}

func (t *tab) size(columns bool) *int {
	if columns {
		return &t.width
	}
	return &t.height
}

func (t *tab) resize(inserting bool, r request) {
	columns, at, count := r.Range.Dimension == "COLUMNS", r.Range.StartIndex, r.Range.EndIndex-r.Range.StartIndex
	switch size := *t.size(columns); {
	case at < 0 || count <= 0 || at > size || !inserting && (at+count > size || count == size):
		reject("Invalid range of rows or columns.")
	case inserting:
		t.insert(columns, at, count)
	default:
		t.insert(columns, at, -count)
	}
}

func spliced[T any](items []T, at, count int) []T {
	if at >= len(items) {
		return items
	}
	return slices.Replace(items, at, min(at+max(-count, 0), len(items)), make([]T, max(count, 0))...)
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b([A-Z]{1,2})(\d+)\b`) })

// insert adds rows or columns, or with a negative count deletes them. Merges and
// the references in the tab's own formulas follow.
func (t *tab) insert(columns bool, at, count int) {
	*t.size(columns) += count
	for i := 0; columns && i < len(t.rows); i++ {
		t.rows[i] = spliced(t.rows[i], at, count)
	}
	if !columns {
		t.rows = spliced(t.rows, at, count)
	}
	// moved takes the index of an item, or one past it.
	moved := func(index, past int) int {
		if index-past < at {
			return index
		}
		return max(index+count, at)
	}
	for i, m := range t.merges {
		if t.merges[i] = (region{moved(m.top, 0), m.left, moved(m.bottom, 1), m.right}); columns {
			t.merges[i] = region{m.top, moved(m.left, 0), m.bottom, moved(m.right, 1)}
		}
	}
	t.merges = slices.DeleteFunc(t.merges, func(m region) bool { return (m.bottom-m.top)*(m.right-m.left) < 2 })
	for _, row := range t.rows {
		for col, cell := range row {
			if formula, is := dig(cell, "userEnteredValue.formulaValue").(string); is {
				row[col] = with(cell, "userEnteredValue.formulaValue", reference().ReplaceAllStringFunc(formula, func(cell string) string {
					m := reference().FindStringSubmatch(cell)
					if number, _ := strconv.Atoi(m[2]); !columns {
						return fmt.Sprint(m[1], moved(number-1, 0)+1)
					}
					return lettersOf(moved(columnOf(m[1])-1, 0)+1) + m[2]
				}))
			}
		}
	}
}

package emulator

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A workbook is a spreadsheet. Its cells are CellData as it was entered, and are
// replaced, never changed, so that a copy of the rows is a snapshot.
type workbook struct {
	tabs  []*tab
	named map[string]string // ranges in A1 notation
}

type tab struct {
	id            int
	title         string
	height, width int
	more          object // its other properties
	rows          [][]object
	merges        []region
}

// A region is half-open, and lies in its tab's grid unless it has just been parsed.
type region struct{ top, left, bottom, right int }

func (r region) overlaps(o region) bool {
	return r.top < o.bottom && o.top < r.bottom && r.left < o.right && o.left < r.right
}

func (r region) holds(o region) bool {
	return r.top <= o.top && o.bottom <= r.bottom && r.left <= o.left && o.right <= r.right
}

// A rejection is a 400, thrown from wherever a request is found wanting.
type rejection string

func reject(format string, args ...any) { panic(rejection(fmt.Sprintf(format, args...))) }

func (w *workbook) clone() *workbook {
	twin := &workbook{named: w.named}
	for _, t := range w.tabs {
		twin.tabs = append(twin.tabs, t.clone())
	}
	return twin
}

func (t *tab) clone() *tab {
	twin := *t
	twin.merges, twin.rows = slices.Clone(t.merges), slices.Clone(t.rows)
	for i, row := range twin.rows {
		twin.rows[i] = slices.Clone(row)
	}
	return &twin
}

func (w *workbook) titled(title string) *tab {
	if i := slices.IndexFunc(w.tabs, func(t *tab) bool { return strings.EqualFold(t.title, title) }); i >= 0 {
		return w.tabs[i]
	}
	return nil
}

func (w *workbook) addTab(t *tab) *tab {
	if t.title == "" {
		t.title = fmt.Sprint("Sheet", len(w.tabs)+1)
	}
	for slices.ContainsFunc(w.tabs, func(other *tab) bool { return other.id == t.id }) {
		t.id += 7919
	}
	if w.titled(t.title) != nil {
		reject("A sheet with the name %q already exists.", t.title)
	}
	w.tabs = append(w.tabs, t)
	return t
}

func newTab(title string) *tab { return &tab{title: title, height: 1000, width: 26} }

func (t *tab) at(row, col int) object {
	if row < len(t.rows) && col < len(t.rows[row]) {
		return t.rows[row][col]
	}
	return nil
}

func (t *tab) put(row, col int, cell object) {
	t.rows = append(t.rows, make([][]object, max(row+1-len(t.rows), 0))...)
	t.rows[row] = append(t.rows[row], make([]object, max(col+1-len(t.rows[row]), 0))...)
	t.rows[row][col] = cell
}

// enter sets a cell's value, or with nil takes it away. Either erases its runs.
func (t *tab) enter(row, col int, value object) object {
	cell := object{}
	maps.Copy(cell, t.at(row, col))
	delete(cell, "textFormatRuns")
	delete(cell, "chipRuns")
	if delete(cell, "userEnteredValue"); len(value) > 0 {
		cell["userEnteredValue"] = value
	}
	t.put(row, col, cell)
	return cell
}

func (t *tab) filled(row, col int) bool { return t.at(row, col)["userEnteredValue"] != nil }

// used returns the part of a region that can hold cells.
func (t *tab) used(r region) region {
	r.bottom = min(r.bottom, len(t.rows))
	return r
}

var (
	a1Cells = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i)([A-Z]{0,3})([1-9]\d*)?(:([A-Z]{0,3})([1-9]\d*)?)?$`)
	})
	a1Tab = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(?:'((?:[^']|'')+)'|([^' !]+))(?:!(.+))?$`) })
)

func columnOf(letters string) (n int) {
	for _, letter := range strings.ToUpper(letters) {
		n = n*26 + int(letter-'A'+1)
	}
	return n
}

func lettersOf(n int) (letters string) {
	for ; n > 0; n = (n - 1) / 26 {
		letters = string(rune('A'+(n-1)%26)) + letters
	}
	return letters
}

// cells parses what follows the "!". What is left open ends with the grid.
func (t *tab) cells(text string) (r region, valid bool) {
	m := a1Cells().FindStringSubmatch(text)
	if m == nil || m[3] == "" && (m[1] == "" || m[2] == "") {
		return r, false
	}
	if m[3] == "" {
		m[4], m[5] = m[1], m[2]
	}
	top, _ := strconv.Atoi(m[2]) // or 0, if it is left out
	r = region{max(top-1, 0), max(columnOf(m[1])-1, 0), t.height, t.width}
	if m[4] != "" {
		r.right = columnOf(m[4])
	}
	if m[5] != "" {
		r.bottom, _ = strconv.Atoi(m[5])
	}
	return r, m[4]+m[5] != ""
}

// locate reads a range as Google does: a name with no quotes is a cell if it can
// be, and then a named range, before it is a tab.
func (w *workbook) locate(text string) (*tab, region) {
	if named := w.named[text]; named != "" {
		text = named
	}
	t := w.tabs[0]
	r, valid := t.cells(text)
	if !valid {
		if m := a1Tab().FindStringSubmatch(text); m != nil {
			if t = w.titled(strings.ReplaceAll(m[1], "''", "'") + m[2]); t != nil && m[3] == "" {
				r, valid = region{0, 0, t.height, t.width}, true
			} else if t != nil {
				r, valid = t.cells(m[3])
			}
		}
	}
	if !valid {
		reject("Unable to parse range: %s", text)
	}
	if r.top >= t.height || r.left >= t.width {
		reject("Range (%s) exceeds grid limits. Max rows: %d, max columns: %d", text, t.height, t.width)
	}
	return t, r
}

func (t *tab) clip(r region) region {
	return region{r.top, r.left, min(r.bottom, t.height), min(r.right, t.width)}
}

func (t *tab) name(r region) string {
	name := fmt.Sprintf("'%s'!%s%d", strings.ReplaceAll(t.title, "'", "''"), lettersOf(r.left+1), r.top+1)
	if r.bottom-r.top > 1 || r.right-r.left > 1 {
		name += fmt.Sprintf(":%s%d", lettersOf(r.right), r.bottom)
	}
	return name
}

var epoch = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)

// parse returns what typing text enters, and the number format that it sets.
func parse(text string) (value, format object) {
	number, notNumber := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	date, notDate := time.Parse(time.DateOnly, text)
	switch {
	case text == "" || text == "'":
		return nil, nil
	case text[0] == '\'':
		return object{"stringValue": text[1:]}, nil
	case notNumber == nil && strings.HasSuffix(text, "%"):
		return object{"numberValue": number / 100}, object{"type": "PERCENT", "pattern": "0%"}
	case notNumber == nil && !strings.ContainsAny(text, "nNxX_"):
		return object{"numberValue": number}, nil
	case notDate == nil:
		return object{"numberValue": date.Sub(epoch).Hours() / 24}, object{"type": "DATE", "pattern": "yyyy-mm-dd"}
	case len(text) > 1 && strings.ContainsAny(text[:1], "=+-"):
		return object{"formulaValue": "=" + strings.TrimPrefix(text, "=")}, nil
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		return object{"boolValue": strings.EqualFold(text, "true")}, nil
	}
	return object{"stringValue": text}, nil
}

// render returns a cell as the values API gives it. No formula is worked out.
func render(cell object, option string) any {
	value, _ := cell["userEnteredValue"].(object)
	for kind, content := range value {
		number, _ := content.(float64)
		switch {
		case kind == "formulaValue" && option != "FORMULA":
			return "#N/A"
		case kind == "stringValue" || option == "FORMULA" || option == "UNFORMATTED_VALUE":
			return content
		case dig(cell, "userEnteredFormat.numberFormat.type") == "DATE":
			return epoch.AddDate(0, 0, int(number)).Format(time.DateOnly)
		}
		return strings.ToUpper(fmt.Sprint(content))
	}
	return ""
}

// dig returns what is at a dotted path, or nil.
func dig(value any, path string) any {
	for name := range strings.SplitSeq(path, ".") {
		outer, _ := value.(object)
		value = outer[name]
	}
	return value
}

// with returns a copy of an object with a value at a dotted path, or with nil nothing.
func with(outer object, path string, value any) object {
	changed := object{}
	maps.Copy(changed, outer)
	name, rest, nested := strings.Cut(path, ".")
	if nested {
		inner, _ := outer[name].(object)
		value = with(inner, rest, value)
	}
	if inner, isObject := value.(object); value == nil || isObject && len(inner) == 0 {
		delete(changed, name)
	} else {
		changed[name] = value
	}
	return changed
}

// as converts JSON from one Go form to another.
func as[T any](value any) (converted T) {
	encoded, _ := json.Marshal(value) // it came from JSON
	if err := json.Unmarshal(encoded, &converted); err != nil {
		reject("Invalid JSON payload received: %v", err)
	}
	return converted
}

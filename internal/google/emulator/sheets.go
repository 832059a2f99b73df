package emulator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"remit/internal/google/discovery"
)

var statusNames = map[int]string{400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 412: "FAILED_PRECONDITION"}

// sheetsProblem is an error in the newer shape, which has no list of reasons.
func sheetsProblem(status int, _, format string, args ...any) answer {
	return answer{status: status, json: object{"error": object{"code": status, "status": statusNames[status], "message": fmt.Sprintf(format, args...)}}}
}

// A sheetsCall is a request to one spreadsheet, by either route.
type sheetsCall struct {
	*workbook
	item   *Item
	params url.Values
	body   object
	quirks Quirks
}

var sheetsMethods = map[string]func(sheetsCall) object{
	"get": sheetsCall.describe, "batchUpdate": sheetsCall.batchUpdate,
	"values.get": sheetsCall.getValues, "values.batchGet": sheetsCall.batchGetValues,
	"values.update": sheetsCall.updateValues, "values.batchUpdate": sheetsCall.batchUpdateValues, "values.append": sheetsCall.appendValues,
	"values.clear": sheetsCall.clearValues, "values.batchClear": sheetsCall.batchClearValues,
}

func (s *Server) sheetsAPI() api {
	methods := map[string]func(*call) answer{"sheets.spreadsheets.create": s.createSpreadsheet}
	for _, name := range append(slices.Collect(maps.Keys(sheetsMethods)), "sheets.copyTo") {
		methods["sheets.spreadsheets."+name] = func(c *call) answer {
			var body object
			_ = json.Unmarshal(c.Body, &body) // it has been checked, or is absent
			return s.onSpreadsheet(c, name, c.Params, body)
		}
	}
	return api{Document: discovery.Sheets(), methods: methods, fail: sheetsProblem}
}

// spreadsheet returns one that a call may use, or else the refusal.
func (s *Server) spreadsheet(c *call, id string) (*Item, answer) {
	switch item := s.items[id]; {
	case item == nil || item.book == nil || item.Hidden && !c.token.has("spreadsheets") && !c.token.sees(item):
		return nil, sheetsProblem(http.StatusNotFound, "", "Requested entity was not found.")
	case item.Unshared && c.token.robot || c.Write && item.ReadOnly:
		return nil, sheetsProblem(http.StatusForbidden, "", "The caller does not have permission")
	default:
		return item, answer{}
	}
}

func (s *Server) onSpreadsheet(c *call, method string, params url.Values, body object) answer {
	item, refusal := s.spreadsheet(c, params.Get("spreadsheetId"))
	if item == nil {
		return refusal
	}
	if method != "sheets.copyTo" {
		return s.run(item, c.Write, params, body, sheetsMethods[method])
	}
	to, refusal := s.spreadsheet(c, fmt.Sprint(body["destinationSpreadsheetId"]))
	if to == nil {
		return refusal
	}
	return s.run(to, true, params, body, func(c sheetsCall) object {
		id, _ := strconv.Atoi(params.Get("sheetId"))
		twin := item.book.numbered(id).clone()
		twin.title = "Copy of " + twin.title
		return c.properties(c.addTab(twin))
	})
}

// run makes a write to a copy, which takes the original's place only if all went well.
func (s *Server) run(item *Item, write bool, params url.Values, body object, method func(sheetsCall) object) (a answer) {
	c := sheetsCall{item.book, item, params, body, s.quirks}
	if write {
		c.workbook = item.book.clone()
	}
	defer func() {
		switch thrown := recover().(type) {
		case nil:
			item.book = c.workbook
		case rejection:
			a = sheetsProblem(http.StatusBadRequest, "", "%s", thrown)
		default:
			panic(thrown)
		}
	}()
	return ok(method(c))
}

func (s *Server) createSpreadsheet(c *call) answer {
	var body struct{ Properties struct{ Title string } }
	_ = json.Unmarshal(c.Body, &body) // it has been checked
	item := s.add(Item{Name: cmp.Or(body.Properties.Title, "Untitled spreadsheet"), MimeType: Spreadsheet, book: &workbook{tabs: []*tab{newTab("Sheet1")}}})
	return s.run(item, false, nil, nil, sheetsCall.describe)
}

func (c sheetsCall) properties(t *tab) object {
	all := with(with(t.more, "gridProperties.rowCount", t.height), "gridProperties.columnCount", t.width)
	all["title"], all["sheetType"] = t.title, "GRID"
	setIf(all, "sheetId", t.id)
	setIf(all, "index", slices.Index(c.tabs, t))
	return all
}

func (t *tab) gridRange(r region) object {
	g := object{"endRowIndex": r.bottom, "endColumnIndex": r.right}
	setIf(g, "sheetId", t.id)
	setIf(g, "startRowIndex", r.top)
	setIf(g, "startColumnIndex", r.left)
	return g
}

// describe gives only the tabs that the ranges name, if there are any.
func (c sheetsCall) describe() object {
	asked := map[*tab][]region{}
	for _, text := range c.params["ranges"] {
		t, r := c.locate(text)
		if c.quirks.StrictGrid && t.clip(r) != r {
			reject("Range (%s) exceeds grid limits.", text)
		}
		asked[t] = append(asked[t], t.clip(r))
	}
	withData := c.params.Get("includeGridData") == "true" && !c.params.Has("fields") || strings.Contains(c.params.Get("fields"), "data")
	var sheets, named list
	for _, t := range c.tabs {
		regions := asked[t]
		if len(asked) == 0 {
			regions = []region{{0, 0, t.height, t.width}}
		}
		sheet := object{"properties": c.properties(t)}
		for _, merged := range t.merges {
			if slices.ContainsFunc(regions, merged.overlaps) {
				extend(sheet, "merges", t.gridRange(merged))
			}
		}
		for i := 0; withData && i < len(regions); i++ {
			extend(sheet, "data", t.gridData(regions[i]))
		}
		if len(regions) > 0 {
			sheets = append(sheets, sheet)
		}
	}
	for name, text := range c.named {
		t, r := c.locate(text)
		named = append(named, object{"name": name, "range": t.gridRange(r)})
	}
	whole := object{"spreadsheetId": c.item.ID, "properties": object{"title": c.item.Name, "locale": "en_US"}, "sheets": sheets}
	if named != nil {
		whole["namedRanges"] = named
	}
	return whole
}

func extend(of object, name string, item any) {
	items, _ := of[name].(list)
	of[name] = append(items, item)
}

// trimmed drops the empty items from the end of a list.
func trimmed(items list, empty func(any) bool) list {
	for len(items) > 0 && empty(items[len(items)-1]) {
		items = items[:len(items)-1]
	}
	return items
}

func (t *tab) gridData(r region) object {
	bare := func(item any) bool { inner, _ := item.(object); return len(inner) == 0 }
	data, rows := object{}, list{}
	for row := r.top; row < t.used(r).bottom; row++ {
		cells := list{}
		for col := r.left; col < min(r.right, len(t.rows[row])); col++ {
			cell := with(t.at(row, col), "formattedValue", nil)
			setIf(cell, "formattedValue", fmt.Sprint(render(cell, "")))
			cells = append(cells, cell)
		}
		if rows = append(rows, object{}); len(trimmed(cells, bare)) > 0 {
			rows[len(rows)-1] = object{"values": trimmed(cells, bare)}
		}
	}
	if rows = trimmed(rows, bare); len(rows) > 0 {
		data["rowData"] = rows
	}
	setIf(data, "startRow", r.top)
	setIf(data, "startColumn", r.left)
	return data
}

// AddSpreadsheet adds one with empty tabs of 1,000 rows and 26 columns, and returns its id.
func (s *Server) AddSpreadsheet(item Item, tabs ...string) string {
	item.MimeType, item.book = Spreadsheet, &workbook{named: map[string]string{}}
	for _, title := range tabs {
		item.book.addTab(newTab(title))
	}
	return s.Add(item)
}

// Name gives a range of a spreadsheet a name.
func (s *Server) Name(id, name, cells string) {
	defer s.locked()()
	s.items[id].book.named[name] = cells
}

// do makes a request as a person in Sheets, who is not counted and meets no fault.
func (s *Server) do(id, method string, params url.Values, body string) (object, error) {
	defer s.locked()()
	var decoded object
	if err := json.Unmarshal([]byte(body), &decoded); err != nil {
		return nil, err
	}
	a := s.run(s.items[id], true, params, decoded, sheetsMethods[method])
	if a.failed() {
		return nil, fmt.Errorf("%s", a.body())
	}
	return a.json, nil
}

// Type enters rows of JSON values as a person would.
func (s *Server) Type(id, cells, rows string) error {
	_, err := s.do(id, "values.update", url.Values{"range": {cells}, "valueInputOption": {"USER_ENTERED"}}, `{"values": `+rows+`}`)
	return err
}

// Edit makes a JSON list of batchUpdate's requests as a person would.
func (s *Server) Edit(id, requests string) error {
	_, err := s.do(id, "batchUpdate", nil, `{"requests": `+requests+`}`)
	return err
}

// Entered returns a range as JSON rows, with formulas as they are written.
func (s *Server) Entered(id, cells string) (string, error) {
	got, err := s.do(id, "values.get", url.Values{"range": {cells}, "valueRenderOption": {"FORMULA"}}, "{}")
	rows, _ := json.Marshal(got["values"]) // it came from JSON
	return string(rows), err
}

// Grid returns all of a spreadsheet as JSON, which is equal only for equal spreadsheets.
func (s *Server) Grid(id string) string {
	whole, _ := s.do(id, "get", url.Values{"includeGridData": {"true"}}, "{}") // it cannot be refused
	return string(ok(whole).body())
}

package emulator

import "cmp"

func (c sheetsCall) getValues() object { return c.values(c.params.Get("range")) }

func (c sheetsCall) batchGetValues() object {
	all := object{"spreadsheetId": c.item.ID}
	for _, text := range c.params["ranges"] {
		extend(all, "valueRanges", c.values(text))
	}
	return all
}

// values leaves out what is empty at the end of each line, and the lines that are at the end.
func (c sheetsCall) values(text string) object {
	t, r := c.locate(text)
	r = t.clip(r)
	major, used := cmp.Or(c.params.Get("majorDimension"), "ROWS"), t.used(r)
	outer, inner, at := used.bottom-r.top, r.right-r.left, func(i, j int) object { return t.at(r.top+i, r.left+j) }
	if major == "COLUMNS" {
		outer, inner, at = inner, outer, func(i, j int) object { return t.at(r.top+j, r.left+i) }
	}
	var lines list
	for i := range outer {
		line := list{}
		for j := range inner {
			line = append(line, render(at(i, j), c.params.Get("valueRenderOption")))
		}
		lines = append(lines, trimmed(line, func(value any) bool { return value == "" }))
	}
	got := object{"range": t.name(r), "majorDimension": major}
	if lines = trimmed(lines, func(line any) bool { values, _ := line.(list); return len(values) == 0 }); len(lines) > 0 {
		got["values"] = lines
	}
	return got
}

type valueRange struct {
	Range, MajorDimension string
	Values                []list
}

// size returns how many rows and columns the values take.
func (v valueRange) size() (rows, cols int) {
	for _, line := range v.Values {
		cols = max(cols, len(line))
	}
	if v.MajorDimension == "COLUMNS" {
		return cols, len(v.Values)
	}
	return len(v.Values), cols
}

// write enters values from a corner, and lets the grid grow to hold them.
func (c sheetsCall) write(t *tab, top, left int, v valueRange, option string) object {
	if option != "RAW" && option != "USER_ENTERED" {
		reject("'valueInputOption' is required but not specified")
	}
	rows, cols := v.size()
	t.height, t.width = max(t.height, top+rows), max(t.width, left+cols)
	cells := 0
	for i, line := range v.Values {
		for j, given := range line {
			row, col := top+i, left+j
			if v.MajorDimension == "COLUMNS" {
				row, col = top+j, left+i
			}
			var value, format object
			switch given := given.(type) {
			case nil:
				continue
			case float64:
				value = object{"numberValue": given}
			case bool:
				value = object{"boolValue": given}
			case string:
				if value, format = parse(given); option == "RAW" && given != "" {
					value, format = object{"stringValue": given}, nil
				}
			default:
				reject("Invalid values[%d][%d]: not a scalar", i, j)
			}
			if cell := t.enter(row, col, value); format != nil {
				t.put(row, col, with(cell, "userEnteredFormat.numberFormat", format))
			}
			cells++
		}
	}
	return object{"spreadsheetId": c.item.ID, "updatedRange": t.name(region{top, left, top + rows, left + cols}),
		"updatedRows": rows, "updatedColumns": cols, "updatedCells": cells}
}

func (c sheetsCall) update(text string, v valueRange, option string) object {
	t, r := c.locate(text)
	rows, cols := v.size()
	if anchor := r.bottom-r.top == 1 && r.right-r.left == 1; !anchor && t.clip(r) != (region{0, 0, t.height, t.width}) && !r.holds(region{r.top, r.left, r.top + rows, r.left + cols}) {
		reject("Requested writing within range [%s], but tried writing beyond it", text)
	}
	return c.write(t, r.top, r.left, v, option)
}

func (c sheetsCall) updateValues() object {
	v := as[valueRange](c.body)
	if v.Range != "" && v.Range != c.params.Get("range") {
		reject("Request range does not match value's range")
	}
	return c.update(c.params.Get("range"), v, c.params.Get("valueInputOption"))
}

func (c sheetsCall) batchUpdateValues() object {
	body, all, cells := as[struct {
		Data             []valueRange
		ValueInputOption string
	}](c.body), object{"spreadsheetId": c.item.ID}, 0
	for _, v := range body.Data {
		done := c.update(v.Range, v, body.ValueInputOption)
		extend(all, "responses", done)
		cells += as[int](done["updatedCells"])
	}
	all["totalUpdatedCells"] = cells
	return all
}

// appendValues takes for the table the first rows in the range that have no blank
// one between them, and starts from that table's own first column.
func (c sheetsCall) appendValues() object {
	t, r := c.locate(c.params.Get("range"))
	v, done := as[valueRange](c.body), object{"spreadsheetId": c.item.ID}
	firstFilled := func(row int) int {
		for col := r.left; col < min(r.right, t.width); col++ {
			if t.filled(row, col) {
				return col
			}
		}
		return -1
	}
	table := region{r.top, r.left, r.top, r.right}
	for row := r.top; row < t.used(r).bottom && table.bottom == table.top; row++ {
		for end := row; firstFilled(end) >= 0; end++ {
			table = region{row, firstFilled(row), end + 1, min(r.right, t.width)}
			done["tableRange"] = t.name(table)
		}
	}
	if rows, _ := v.size(); c.params.Get("insertDataOption") == "INSERT_ROWS" {
		t.insert(false, table.bottom, rows)
	}
	done["updates"] = c.write(t, table.bottom, table.left, v, c.params.Get("valueInputOption"))
	return done
}

func (c sheetsCall) clear(text string) string {
	t, r := c.locate(text)
	for row := r.top; row < t.used(r).bottom; row++ {
		for col := r.left; col < min(r.right, len(t.rows[row])); col++ {
			t.enter(row, col, nil)
		}
	}
	return t.name(t.clip(r))
}

func (c sheetsCall) clearValues() object {
	return object{"spreadsheetId": c.item.ID, "clearedRange": c.clear(c.params.Get("range"))}
}

func (c sheetsCall) batchClearValues() object {
	all := object{"spreadsheetId": c.item.ID}
	for _, text := range as[[]string](c.body["ranges"]) {
		extend(all, "clearedRanges", c.clear(text))
	}
	return all
}

package office

import "strings"

// anchors finds the words that each comment is about. A comment quotes
// them, since a mark in the body would split a phrase.
type anchors struct {
	text   strings.Builder   // all that lies in any comment's range
	open   map[string]int    // where in text a range starts, by id
	quotes map[string]string // by id
}

func newAnchors() anchors { return anchors{open: map[string]int{}, quotes: map[string]string{}} }

func (a *anchors) start(id string) { a.open[id] = a.text.Len() }

func (a *anchors) add(text string) {
	if len(a.open) > 0 {
		a.text.WriteString(text)
	}
}

func (a *anchors) end(id string) {
	const longest = 120
	start, ok := a.open[id]
	if !ok {
		return
	}
	delete(a.open, id)
	quote := a.text.String()[start:]
	if len(quote) > longest {
		quote = strings.ToValidUTF8(quote[:longest], "") + "…"
	}
	a.quotes[id] = oneLine(quote)
}

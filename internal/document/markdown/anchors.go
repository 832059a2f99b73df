package markdown

import "strings"

// Anchors records the words of the body that each reviewer's comment is about. The comment is shown with
// those words quoted, since a mark in the body would split a phrase and hide it from a search.
type Anchors struct {
	text   strings.Builder   // all that lies in any comment's range
	open   map[string]int    // where in text a range starts, by id
	quotes map[string]string // by id
}

// NewAnchors returns an Anchors with no range open.
func NewAnchors() *Anchors { return &Anchors{open: map[string]int{}, quotes: map[string]string{}} }

// Start opens the range of the comment with the given id.
func (a *Anchors) Start(id string) { a.open[id] = a.text.Len() }

// Add takes text of the body, and keeps it if any range is open.
func (a *Anchors) Add(text string) {
	if len(a.open) > 0 {
		a.text.WriteString(text)
	}
}

// End closes a comment's range, and keeps the start of its text as the quote.
func (a *Anchors) End(id string) {
	start, ok := a.open[id]
	if !ok {
		return
	}
	delete(a.open, id)
	a.quotes[id] = Excerpt(a.text.String()[start:])
}

// Excerpt returns the start of the words that a comment is about, on one line.
func Excerpt(text string) string {
	const longest = 120
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return OneLine(text)
}

// Quote returns the words that the comment with the given id is about, or "".
func (a *Anchors) Quote(id string) string { return a.quotes[id] }

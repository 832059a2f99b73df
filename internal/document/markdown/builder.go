package markdown

import (
	"cmp"
	"strings"
)

// MaxListLevel bounds a list's indentation. Deeper items share the last level.
const MaxListLevel = 9

// PlainBullet is the marker of an item that has no number and no tick box.
const PlainBullet = "-"

// A Builder builds the text of a section, a cell or a note, block by block. It drops blocks with no text,
// and takes what it writes from its budget.
type Builder struct {
	budget  *Budget
	out     strings.Builder
	flat    bool         // it is for a table's cell; see NewCell
	markers []listMarker // of the items that the next one may be nested in
}

type listMarker struct{ level, width int }

// NewBuilder returns an empty Builder.
func (b *Budget) NewBuilder() *Builder { return &Builder{budget: b} }

// NewCell returns a builder for a table's cell, where headings are plain and a
// nested table is its rows' text.
func (b *Budget) NewCell() *Builder { return &Builder{budget: b, flat: true} }

// NewLike returns an empty builder, which is for a cell if m is.
func (m *Builder) NewLike() *Builder { return &Builder{budget: m.budget, flat: m.flat} }

// IsCell reports whether the builder is for a table's cell.
func (m *Builder) IsCell() bool { return m.flat }

// Budget returns the budget that the builder takes from.
func (m *Builder) Budget() *Budget { return m.budget }

// String returns the text, with no final line end.
func (m *Builder) String() string { return m.out.String() }

// Write adds s as it is, straight after the last text.
func (m *Builder) Write(s string) {
	if m.budget.spendOnText(len(s)) {
		m.out.WriteString(s)
	}
}

// startBlock ends any list, and leaves a blank line after the last block.
func (m *Builder) startBlock() {
	m.markers = m.markers[:0]
	if m.out.Len() > 0 {
		m.Write("\n\n")
	}
}

// Paragraph adds text as it is, or the Markdown of another builder.
func (m *Builder) Paragraph(text string) {
	text = Tidy(text)
	if text != "" {
		m.startBlock()
		m.Write(text)
	}
}

// Heading adds a heading, whose level counts from 1.
func (m *Builder) Heading(level int, text string) {
	text = OneLine(text)
	if text != "" && !m.flat {
		text = strings.Repeat("#", min(max(level, 1), 6)) + " " + text
	}
	m.Paragraph(text)
}

// Bullet adds an item of a list, whose level counts from 0.
func (m *Builder) Bullet(level int, text string) { m.Item(level, PlainBullet, text) }

// Item adds an item of a list under any marker, such as "(a)".
func (m *Builder) Item(level int, marker, text string) {
	text = Tidy(text)
	if text == "" {
		return
	}
	if len(m.markers) == 0 {
		m.startBlock()
	} else {
		m.Write("\n")
	}
	level = min(max(level, 0), MaxListLevel)
	indent := 0
	parents := 0
	for ; parents < len(m.markers) && m.markers[parents].level < level; parents++ {
		indent += m.markers[parents].width
	}
	const widest = 4 // any more would make a nested item a block of code
	width := min(len(marker)+1, widest)
	if strings.HasPrefix(marker, "- ") { // a tick box after the bullet is part of the item's text
		width = len("- ")
	}
	m.markers = append(m.markers[:parents], listMarker{level: level, width: width})
	m.Write(strings.Repeat(" ", indent) + marker + " ")
	m.writeHanging(indent+width, text)
}

// FootnoteMark returns the text that cites the note with the given label.
func FootnoteMark(label string) string { return "[^" + label + "]" }

// Footnote adds the note that FootnoteMark(label) refers to.
func (m *Builder) Footnote(label, text string) {
	text = Tidy(text)
	if text != "" {
		m.startBlock()
		m.Write(FootnoteMark(label) + ": ")
		m.writeHanging(4, text)
	}
}

// writeHanging writes text with every line but the first indented.
func (m *Builder) writeHanging(indent int, text string) {
	margin := strings.Repeat(" ", indent)
	first := true
	for line := range strings.Lines(text) {
		if !first && line != "\n" {
			m.Write(margin)
		}
		m.Write(line)
		first = false
	}
}

// Tidy trims text and gives it LF line ends.
func Tidy(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"))
}

// OneLine turns each run of white space, line ends included, into one space.
func OneLine(text string) string {
	var b strings.Builder
	for word := range strings.FieldsSeq(text) {
		if b.Len() > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(word)
	}
	return b.String()
}

// Comment adds a reviewer's comment, with the words that it is about if known.
func (m *Builder) Comment(author, about, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	author = cmp.Or(OneLine(author), "Unknown author")
	if about != "" {
		author += `, on "` + about + `"`
	}
	m.Bullet(0, author+": "+text)
}

// Titled adds another builder's text under a heading, if it has any.
func (m *Builder) Titled(title string, other *Builder) {
	if text := other.String(); text != "" {
		m.Heading(3, title)
		m.Paragraph(text)
	}
}

// Image adds what an author wrote to describe a picture, if anything.
func (m *Builder) Image(description string) {
	if description = OneLine(description); description != "" {
		m.Paragraph("[Image: " + description + "]")
	}
}

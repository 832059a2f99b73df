package rtf

import (
	"strconv"
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
)

// notes gathers the text that is given after the body.
type notes struct {
	footnotes, endnotes noteList
	headers, footers    margin
	inMargin            bool // a header or a footer is being read

	comments *markdown.Builder
	anchors  *markdown.Anchors
	author   string // of the next comment
	anchor   string // the id of the words that the current comment is about
}

type noteList struct {
	out    *markdown.Builder
	prefix string // of each label
	count  int
}

// A margin holds the headers or the footers. Sections tend to repeat them, so each text is given once.
type margin struct {
	out  *markdown.Builder
	seen map[string]bool
}

func newNotes(budget *markdown.Budget) notes {
	return notes{
		footnotes: noteList{out: budget.NewBuilder()},
		endnotes:  noteList{out: budget.NewBuilder(), prefix: "e"},
		headers:   margin{out: budget.NewBuilder(), seen: map[string]bool{}},
		footers:   margin{out: budget.NewBuilder(), seen: map[string]bool{}},
		comments:  budget.NewBuilder(),
		anchors:   markdown.NewAnchors(),
	}
}

func (n *notes) sections() []document.Section {
	return []document.Section{
		{Name: "Footnotes", Text: n.footnotes.out.String()},
		{Name: "Endnotes", Text: n.endnotes.out.String()},
		{Name: "Comments", Text: n.comments.String()},
		{Name: "Headers", Text: n.headers.out.String()},
		{Name: "Footers", Text: n.footers.out.String()},
	}
}

// readFootnote reads a footnote or an endnote, and cites it in the text.
func (r *reader) readFootnote() {
	note := r.readStory(r.budget.NewBuilder())
	if note.out.String() == "" {
		return
	}
	list := &r.notes.footnotes
	if note.endnote {
		list = &r.notes.endnotes
	}
	list.count++
	label := list.prefix + strconv.Itoa(list.count)
	list.out.Footnote(label, note.out.String())
	r.story.text.Add(markdown.FootnoteMark(label), markdown.Style{})
}

// readCommentPart reads a comment, or one of the groups that say whose it is and what it is about.
func (r *reader) readCommentPart(name string) {
	n := &r.notes
	switch name {
	case "atrfstart":
		n.anchors.Start(strings.TrimSpace(r.readName()))
	case "atrfend":
		n.anchors.End(strings.TrimSpace(r.readName()))
	case "atnauthor":
		n.author = r.readName()
	case "atnref":
		n.anchor = strings.TrimSpace(r.readName())
	default:
		r.format.hidden = false // only the mark that cites it is hidden
		text := r.readStory(r.budget.NewBuilder()).out.String()
		n.comments.Comment(n.author, n.anchors.Quote(n.anchor), text)
		n.author = ""
		n.anchor = ""
	}
}

func (r *reader) readMargin(m *margin) {
	r.notes.inMargin = true
	text := r.readStory(r.budget.NewBuilder()).out.String()
	r.notes.inMargin = false
	if !m.seen[text] {
		m.seen[text] = true
		m.out.Paragraph(text)
	}
}

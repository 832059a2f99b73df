package office

import (
	"strconv"
	"strings"
)

// flowing is text from markup, where a run of white space stands for one space.
type flowing struct {
	strings.Builder
	spaced bool
}

func (f *flowing) flow(text string) {
	for i := range len(text) {
		switch b := text[i]; {
		case b != ' ' && b != '\t' && b != '\n' && b != '\r':
			f.WriteByte(b)
			f.spaced = false
		case !f.spaced:
			f.WriteByte(' ')
			f.spaced = true
		}
	}
}

// keep adds text with its white space as it is.
func (f *flowing) keep(text string) {
	f.WriteString(text)
	f.spaced = strings.HasSuffix(text, "\n")
}

// paragraph adds a paragraph or heading, and then the frames anchored in it, so
// that they split no sentence.
func (r *odfReader) paragraph(m *markdown, e element) {
	var text flowing
	frames := &markdown{c: r.c, flat: m.flat}
	r.inline(&text, frames, e)
	if e.name == "h" {
		m.heading(e.intAttr("outline-level", 1), text.String())
	} else {
		m.paragraph(text.String())
	}
	m.paragraph(frames.String())
}

func (r *odfReader) inline(text *flowing, frames *markdown, parent element) {
	const mostSpaces = 200
	for e := range parent.nodes() {
		switch {
		case e.name == "change-start" || e.name == "change-end":
			r.trackChange(e)
		case r.deleting != "":
			r.inline(text, frames, e) // for the mark that ends it
		case e.name == "":
			text.flow(e.data)
			r.anchors.add(e.data)
		case e.name == "s":
			if n := min(max(e.intAttr("c", 1), 1), mostSpaces); r.c.spend(int64(n)) {
				text.keep(strings.Repeat(" ", n))
			}
		case e.name == "tab":
			text.keep("\t")
		case e.name == "line-break":
			text.keep("\n")
		case e.name == "note":
			text.keep(r.note(e))
		case e.name == "annotation":
			r.comment(e)
		case e.name == "annotation-end":
			r.anchors.end(e.attr("name"))
		case e.name == "ruby-text" || e.name == "script" || e.name == "number":
		case strings.Contains(e.space, ":drawing:"):
			r.block(frames, e)
		default:
			r.inline(text, frames, e)
		}
	}
}

// note files a footnote or endnote, and returns its mark.
func (r *odfReader) note(e element) string {
	r.notes++
	label, body := strconv.Itoa(r.notes), r.c.newCell()
	r.blocks(body, e)
	if e.attr("note-class") == "endnote" {
		r.endnotes.footnote(label, body.String())
	} else {
		r.footnotes.footnote(label, body.String())
	}
	return footnoteMark(label)
}

// comment files an annotation. One with a name is about the words up to its end mark.
func (r *odfReader) comment(e element) {
	author, text := r.annotation(e)
	anchor := e.attr("name")
	r.comments = append(r.comments, odfComment{anchor, author, text})
	if anchor != "" {
		r.anchors.start(anchor)
	}
}

func (r *odfReader) annotation(e element) (author, text string) {
	body := r.c.newCell()
	for child := range e.children() {
		if child.name == "creator" {
			author = oneLine(child.text())
		} else {
			r.block(body, child)
		}
	}
	return author, body.String()
}

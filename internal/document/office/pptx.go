package office

import (
	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/ooxml"
	"remit/internal/document/slides"
)

// A pptxReader holds what the slides of a presentation share.
type pptxReader struct {
	c       *container
	authors map[string]string      // of comments, by id
	layouts map[string]*pptxLayout // the layouts and masters that have been read, by part
}

// readPptx returns a section for each slide of a presentation.
func readPptx(c *container) (document.Text, error) {
	rels, err := c.relationships(c.main)
	if err != nil {
		return document.Text{}, err
	}
	var parts []string
	err = c.walk(c.main, func(root element) {
		for e := range root.find("sldId") {
			if id := e.relAttr("id"); id != "" { // a deck's sections list slides too, by number
				parts = append(parts, rels.byID[id])
			}
		}
	})
	if err != nil {
		return document.Text{}, err
	}

	r := &pptxReader{c: c, authors: map[string]string{}, layouts: map[string]*pptxLayout{}}
	for _, kind := range []string{"commentAuthors", "authors"} {
		c.walkOptional(rels.first(kind), "comments' authors", func(root element) {
			for author := range root.children() {
				r.authors[author.attr("id")] = markdown.OneLine(author.attr("name"))
			}
		})
	}

	var text document.Text
	for i, part := range parts {
		section, err := r.slide(part, i+1)
		if err != nil {
			return document.Text{}, err
		}
		text.Sections = append(text.Sections, section)
	}
	return text, nil
}

func (r *pptxReader) slide(part string, number int) (document.Section, error) {
	rels := r.c.optionalRelationships(part)
	s := &pptxSlide{c: r.c, rels: rels, layout: r.layout(rels.first("slideLayout"))}
	var hidden, showsLayout bool
	err := r.c.walk(part, func(root element) {
		hidden = !ooxml.IsOn(root.attr("show"))
		showsLayout = ooxml.IsOn(root.attr("showMasterSp"))
		s.readShapes(root, unmoved)
	})
	m := s.body()
	if s.hasPicture && s.title == "" && !hasWords(m.String()) {
		r.c.pictureSlides = append(r.c.pictureSlides, number)
	}
	if showsLayout {
		s.layout.addShownText(m)
	}
	m.Titled("Speaker notes", r.notes(rels.first("notesSlide")))
	m.Titled("Comments", r.comments(rels.byKind["comments"]))
	return document.Section{Name: slides.Name(number, hidden, s.title), Text: m.String()}, err
}

func (r *pptxReader) notes(part string) *markdown.Builder {
	page := &pptxSlide{c: r.c, notes: true}
	r.c.walkOptional(part, "speaker notes", func(root element) {
		page.rels = r.c.optionalRelationships(part)
		page.readShapes(root, unmoved)
	})
	return page.body()
}

func (r *pptxReader) comments(parts []string) *markdown.Builder {
	m := r.c.NewBuilder()
	for _, part := range parts {
		r.c.walkOptional(part, "comments", func(root element) {
			for thread := range root.children() {
				r.thread(thread, m)
			}
		})
	}
	return m
}

// thread adds a comment and then its replies, which are stored before its text.
func (r *pptxReader) thread(e element, m *markdown.Builder) {
	var text string
	type reply struct{ author, text string }
	var replies []reply
	for inner := range e.find("text", "txBody", "reply") {
		switch inner.name {
		case "text":
			text = inner.text()
		case "txBody":
			text = drawingText(inner)
		case "reply":
			replies = append(replies, reply{author: r.authors[inner.attr("authorId")], text: drawingText(inner)})
		}
	}
	m.Comment(r.authors[e.attr("authorId")], "", text)
	for _, each := range replies {
		m.Comment(each.author, "", each.text)
	}
}

package office

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/ooxml"
	"remit/internal/document/slides"
)

// An odfReader reads an OpenDocument text, spreadsheet or presentation. All three use the same elements.
type odfReader struct {
	c        *container
	part     string // being read, which links are relative to
	styles   odfStyles
	sections []document.Section

	font               font              // of the text being read
	plain              *strings.Builder  // if set, it takes a copy of the text without Markdown
	controls           map[string]string // what each form control shows, by id
	masterText         map[string]string // what each master page shows, by name
	onMaster           bool              // a master page is being read
	pictures, formulas int               // how many have been seen
	frameBox           slides.Box        // of the frame being read

	footnotes, endnotes, headers, footers *markdown.Builder
	notes                                 int // how many footnotes and endnotes have been read
	comments                              []odfComment
	anchors                               *markdown.Anchors

	seenHeadersFooters map[odfHeaderFooter]bool
	seenObjects        map[string]bool // by ooxml.PartKey
	objectDepth        int

	deletions map[string]bool // the ids of tracked deletions
	deleting  string          // the id of the deletion whose text is being skipped, if any
}

type odfComment struct{ anchor, author, text string }

// An odfHeaderFooter is the text of a header or a footer.
type odfHeaderFooter struct {
	footer bool
	text   string
}

// readODF returns the body, sheets or slides of an OpenDocument file, and then its notes, comments, headers
// and footers.
func readODF(c *container) (document.Text, error) {
	r, err := newODFReader(c)
	if err != nil {
		return document.Text{}, err
	}
	if err := r.readContent(r.readBody); err != nil {
		return document.Text{}, err
	}
	r.addIfAny("Footnotes", r.footnotes)
	r.addIfAny("Endnotes", r.endnotes)
	r.addIfAny("Comments", r.takeComments())
	r.addIfAny("Headers", r.headers)
	r.addIfAny("Footers", r.footers)
	return document.Text{Sections: r.sections}, nil
}

// newODFReader returns a reader that has read the styles, and is ready for the content.
func newODFReader(c *container) (*odfReader, error) {
	if err := checkODFManifest(c); err != nil {
		return nil, err
	}
	r := &odfReader{
		c:                  c,
		part:               "content.xml",
		styles:             newODFStyles(),
		footnotes:          c.NewBuilder(),
		endnotes:           c.NewBuilder(),
		headers:            c.NewBuilder(),
		footers:            c.NewBuilder(),
		anchors:            markdown.NewAnchors(),
		seenHeadersFooters: map[odfHeaderFooter]bool{},
		seenObjects:        map[string]bool{"content.xml": true},
		controls:           map[string]string{},
		masterText:         map[string]string{},
		deletions:          map[string]bool{},
	}

	c.walkOptional("styles.xml", "styles, headers and footers", r.readStylesPart)
	clear(c.largePictures) // those of headers, footers and master pages are decoration
	return r, nil
}

// checkODFManifest refuses a document whose manifest lists an encrypted part.
func checkODFManifest(c *container) error {
	const manifest = "META-INF/manifest.xml"
	if !c.has(manifest) {
		return nil
	}
	var encrypted error
	err := c.walk(manifest, func(root element) {
		for range root.find("encryption-data") {
			encrypted = errEncrypted()
		}
	})
	return cmp.Or(encrypted, err)
}

func (r *odfReader) add(name string, m *markdown.Builder) {
	r.sections = append(r.sections, document.Section{Name: name, Text: m.String()})
}

func (r *odfReader) addIfAny(name string, m *markdown.Builder) {
	if m.String() != "" {
		r.add(name, m)
	}
}

var odfHeaderFooterElements = []string{"header", "header-left", "header-first", "footer", "footer-left", "footer-first"}

// readStylesPart takes the named styles, and a text document's headers and footers.
func (r *odfReader) readStylesPart(root element) {
	for e := range root.children() {
		switch {
		case e.name != "master-styles":
			r.styles.read(e)
		case r.c.format == "odp" || r.c.format == "odg":
			r.readMasters(e)
		case r.c.format == "odt":
			for block := range e.find(odfHeaderFooterElements...) {
				if block.attr("display") != "false" {
					m := r.c.NewCell()
					r.blocks(m, block)
					r.addHeaderFooter(block.name, m.String())
				}
			}
		}
	}
}

// addHeaderFooter keeps the text of a header or footer. Page styles tend to repeat them, so each is kept
// once.
func (r *odfReader) addHeaderFooter(kind, text string) {
	block := odfHeaderFooter{footer: strings.HasPrefix(kind, "footer"), text: text}
	switch {
	case r.seenHeadersFooters[block]:
	case block.footer:
		r.footers.Paragraph(text)
	default:
		r.headers.Paragraph(text)
	}
	r.seenHeadersFooters[block] = true
}

// takeComments lists the comments that have been read since it was last called.
func (r *odfReader) takeComments() *markdown.Builder {
	m := r.c.NewBuilder()
	for _, comment := range r.comments {
		m.Comment(comment.author, r.anchors.Quote(comment.anchor), comment.text)
	}
	r.comments = nil
	return m
}

// readContent reads the styles in r.part, and calls visit with its body. If the part is a formula, it calls
// visit with that.
func (r *odfReader) readContent(visit func(body element)) error {
	found := false
	err := r.c.walk(r.part, func(root element) {
		found = root.name == "math"
		if found {
			visit(root)
			return
		}
		for e := range root.children() {
			switch e.name {
			case "automatic-styles", "font-face-decls":
				r.styles.read(e)
			case "body":
				found = true
				visit(e)
			}
		}
	})
	if err == nil && !found {
		return ooxml.Damaged(r.part, errors.New("it has no body"))
	}
	return err
}

func (r *odfReader) readBody(body element) {
	for content := range body.children() {
		switch content.name {
		case "spreadsheet":
			r.readSheets(content)
		case "presentation", "drawing":
			r.readSlides(content)
		default:
			m := r.c.NewBuilder()
			r.blocks(m, content)
			r.add("", m)
		}
	}
}

// object adds the text of an embedded document, chart or formula, once.
func (r *odfReader) object(m *markdown.Builder, link string) {
	const deepest = 8
	part := path.Join(ooxml.Resolve(r.part, link), "content.xml")
	if r.seenObjects[ooxml.PartKey(part)] {
		return
	}
	r.seenObjects[ooxml.PartKey(part)] = true
	if r.objectDepth == deepest {
		r.c.Caveat("Objects embedded deep in other objects are left out.")
		return
	}
	outerPart := r.part
	outerStyles := r.styles
	r.part = part
	r.styles = newODFStyles()
	r.objectDepth++
	r.c.tolerate(r.readContent(func(body element) { r.block(m, body) }), "embedded objects")
	r.part = outerPart
	r.styles = outerStyles
	r.objectDepth--
}

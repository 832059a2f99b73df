package office

import (
	"cmp"
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
)

// alternatives visits the branches of an mc:AlternateContent, which all say the
// same thing, until one of them gives text.
func (c *container) alternatives(e element, visit func(branch element)) {
	before := c.Written()
	for branch := range e.children() {
		if c.Written() == before {
			visit(branch)
		}
	}
}

// altText returns what an author wrote to describe a picture.
func altText(e element) string { return cmp.Or(e.attr("descr"), e.attr("alt"), e.attr("title")) }

// graphic adds e if it is a chart or SmartArt, each of which is kept in a part of its own. For an embedded
// file it adds a caveat.
func (c *container) graphic(m *markdown.Builder, e element, rels relationships) {
	switch e.name {
	case "chart":
		c.walkOptional(rels.byID[e.relAttr("id")], "charts", func(root element) { c.chart(m, root) })
	case "relIds":
		c.walkOptional(rels.byID[e.relAttr("dm")], "SmartArt", func(model element) {
			for body := range model.find("t") {
				text := c.NewCell()
				textBody{c: c}.write(text, body)
				m.Bullet(0, strings.ReplaceAll(text.String(), "\n\n", "\n"))
			}
		})
	case "OLEObject", "oleObj":
		c.Caveat(document.EmbeddedFileCaveat(cmp.Or(e.attr("ProgID"), e.attr("progId"))))
	case "control":
		c.Caveat(document.ActiveXCaveat)
	}
}

// drawingText returns the text of DrawingML paragraphs, or of a cached string,
// with a line to each paragraph.
func drawingText(e element) string {
	var b strings.Builder
	for inner := range e.find("p", "br", "t", "v") {
		if inner.name == "p" || inner.name == "br" {
			b.WriteByte('\n')
		} else {
			b.WriteString(inner.text())
		}
	}
	return markdown.Tidy(b.String())
}

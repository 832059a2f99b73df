package office

import (
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/ooxml"
)

func (r *odfReader) blocks(m *markdown.Builder, parent element) {
	for e := range parent.children() {
		r.block(m, e)
	}
}

// block adds an element that stands outside a paragraph. Sections, indexes,
// frames, shapes and whatever else is unknown are searched for more blocks.
func (r *odfReader) block(m *markdown.Builder, e element) {
	switch e.name {
	case "p":
		r.paragraph(m, e, "")
	case "h":
		r.paragraph(m, e, r.headingNumber(e))
	case "list":
		r.list(m, e, "", nil)
	case "table":
		r.table(m, e)
	case "title", "desc":
		if !strings.Contains(e.space, "svg") { // a chart's title, and not a picture's description
			r.blocks(m, e)
		} else if !r.onMaster {
			m.Image(e.text())
		}
	case "object":
		if link := e.attr("href"); link != "" {
			r.object(m, link)
		}
		r.blocks(m, e)
	case "object-ole":
		r.c.Caveat(document.EmbeddedFileCaveat(""))
	case "image":
		r.pictures++
		if r.c.format != "odp" || !r.frameBox.FillsSlide() {
			r.c.showsPicture(ooxml.Resolve(r.part, e.attr("href")), r.frameBox)
		}
		r.blocks(m, e)
	case "control":
		m.Paragraph(r.controls[e.attr("control")])
	case "forms":
		r.readForms(e)
	case "math":
		r.formulas++
		m.Paragraph(r.c.mathML(e))
	case "annotation":
		r.comment(e)
	case "tracked-changes", "change-start", "change-end":
		r.trackChange(e)
	case "master-styles", "meta":
	default:
		if e.name == "frame" {
			r.frameBox = odfBox(e)
		}
		if e.attr("class") != "page-number" {
			defer r.enterShapeOrSection(e)()
			r.blocks(m, e)
		}
	}
}

// trackChange follows deletions. Most writers move deleted text into the list of
// changes, but some leave it in place between two marks.
func (r *odfReader) trackChange(e element) {
	id := e.attr("change-id")
	switch {
	case e.name == "tracked-changes":
		for region := range e.children() {
			for range region.find("deletion") {
				r.deletions[region.attr("id")] = true
				r.c.Caveat(document.DeletionsCaveat)
			}
		}
	case e.name == "change-start" && r.deletions[id] && r.deleting == "":
		r.deleting = id
	case e.name == "change-end" && id == r.deleting:
		r.deleting = ""
	}
}

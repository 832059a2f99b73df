package office

import (
	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/word"
)

// A docxReader holds what the parts of a Word document share.
type docxReader struct {
	c         *container
	rels      relationships // of the part being read
	styles    docxStyles
	numbering *docxNumbering
	footnotes docxNotes
	endnotes  docxNotes
	anchors   *markdown.Anchors
	inMargin  bool // a header or a footer is being read
}

// readDocx returns the body of a Word document, and a section each for its notes, comments, headers and
// footers.
func readDocx(c *container) (document.Text, error) {
	rels, err := c.relationships(c.main)
	if err != nil {
		return document.Text{}, err
	}
	r := &docxReader{
		c:         c,
		rels:      rels,
		styles:    readDocxStyles(c, rels.first("styles")),
		numbering: readDocxNumbering(c, rels.first("numbering")),
		footnotes: docxNotes{numbers: map[string]int{}},
		endnotes:  docxNotes{numbers: map[string]int{}, prefix: "e"},
		anchors:   markdown.NewAnchors(),
	}

	body := c.NewBuilder()
	if err := c.walk(c.main, func(root element) { r.blocks(root, body) }); err != nil {
		return document.Text{}, err
	}
	sections := word.Sections(body.String(), []document.Section{
		{Name: "Footnotes", Text: r.notes(rels.first("footnotes"), r.footnotes)},
		{Name: "Endnotes", Text: r.notes(rels.first("endnotes"), r.endnotes)},
		{Name: "Comments", Text: r.comments(rels.first("comments"))},
		{Name: "Headers", Text: r.headersOrFooters(rels.byKind["header"])},
		{Name: "Footers", Text: r.headersOrFooters(rels.byKind["footer"])},
	})
	return document.Text{Sections: sections}, nil
}

// blocks adds the paragraphs and tables in e to m.
func (r *docxReader) blocks(e element, m *markdown.Builder) {
	p := r.newParagraph(m)
	for block := range e.children() {
		p.block(block)
	}
	p.end(docxFormat{})
}

// block adds a paragraph or a table, or those in a wrapper such as a content control.
func (p *docxParagraph) block(e element) {
	switch e.name {
	case "p":
		p.read(e)
	case "tbl":
		p.end(docxFormat{})
		p.r.table(e, p.out)
	case "oMath", "oMathPara":
		p.inline(e)
		p.end(docxFormat{})
	case "AlternateContent":
		p.r.c.alternatives(e, p.block)
	case "sdt":
		p.contentControl(e, p.block)
	case "altChunk":
		p.r.c.Caveat("Content imported in another format is left out. Saving the document in Word converts it.")
	case "del", "moveFrom", "commentRangeStart", "commentRangeEnd":
		p.inline(e)
	default:
		for inner := range e.children() {
			p.block(inner)
		}
	}
}

func (r *docxReader) table(e element, m *markdown.Builder) {
	t := r.c.NewTable()
	for row := range e.find("tr") {
		r.row(row, t)
	}
	m.Table(t)
}

// row adds a table's row to t, unless it is a tracked deletion. It needs no row spans, because Word stores
// an empty cell wherever a vertical merge covers one.
func (r *docxReader) row(row element, t *markdown.Table) {
	for e := range row.find("trPr", "tc") {
		if e.name == "tc" {
			r.cell(e, t)
			continue
		}
		for property := range e.children() {
			switch property.name {
			case "gridBefore":
				t.Skip(min(property.intAttr("val", 0), markdown.MaxSpan))
			case "del":
				r.c.Caveat(document.DeletionsCaveat)
				row.skip()
				return
			}
		}
	}
	t.EndRow()
}

func (r *docxReader) cell(e element, t *markdown.Table) {
	content := r.c.NewCell()
	span := 1
	p := r.newParagraph(content)
	for block := range e.children() {
		if block.name != "tcPr" {
			p.block(block)
			continue
		}
		for property := range block.children() {
			switch property.name {
			case "gridSpan":
				span = property.intAttr("val", 1)
			case "cellDel":
				r.c.Caveat(document.DeletionsCaveat)
				e.skip()
			}
		}
	}
	p.end(docxFormat{})
	t.Cell(content.String(), span, 1)
}

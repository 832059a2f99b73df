package office

import (
	"cmp"
	"strconv"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/slides"
	"remit/internal/document/word"
)

// A docxParagraph gathers the text of a paragraph, and writes it to out when the paragraph ends. It is then
// reused for the next one.
type docxParagraph struct {
	r        *docxReader
	out      *markdown.Builder
	text     *markdown.Inline
	drawings *markdown.Builder // written after the text, so that they do not split a sentence

	font    font         // of the text being read
	dropCap bool         // the paragraph is the large first letter of the next
	fields  []*docxField // those that are open, outermost first
	tickBox string       // the state of a check box whose sign comes next
}

func (r *docxReader) newParagraph(out *markdown.Builder) *docxParagraph {
	return &docxParagraph{r: r, out: out, text: r.c.NewInline(), drawings: out.NewLike()}
}

// read adds the paragraph element e.
func (p *docxParagraph) read(e element) {
	var format docxFormat
	p.font = font{}
	for inner := range e.children() {
		if inner.name != "pPr" {
			p.inline(inner)
			continue
		}
		format = p.r.styles.apply(readDocxFormat(inner))
		p.font = format.font
		p.dropCap = format.dropCap
	}
	switch {
	case format.deleted: // its mark is a tracked deletion, so its text runs on into the next paragraph
		p.r.c.Caveat(document.DeletionsCaveat)
	case !format.dropCap:
		p.end(format)
	}
	p.dropCap = false
}

// end writes what has been gathered, and starts afresh.
func (p *docxParagraph) end(format docxFormat) {
	label, level := p.r.numbering.next(format, p.r.styles)
	paragraph := word.Paragraph{
		Text:    p.text.String(),
		Outline: format.outline,
		Label:   label,
		Level:   max(level, format.indent),
	}
	paragraph.Write(p.out)
	p.out.Paragraph(p.drawings.String())
	p.r.anchors.Add(" ")
	*p = *p.r.newParagraph(p.out)
}

// write adds text in the current style, unless it is part of a field's instruction.
func (p *docxParagraph) write(text string) {
	if p.tickBox != "" {
		text = p.tickBox
		p.tickBox = ""
	}
	if p.inInstruction() {
		return
	}
	style := p.font.style()
	if field := p.field(); field != nil {
		style.Link = cmp.Or(style.Link, field.link)
	}
	if p.dropCap {
		style.Position = markdown.Baseline
	}
	p.text.Add(text, style)
	p.r.anchors.Add(text)
}

// writeIn is write for text in the named font, which may be a symbol font.
func (p *docxParagraph) writeIn(fontName, text string) {
	if p.tickBox == "" {
		text = p.r.c.Symbols(fontName, text)
	}
	p.write(text)
}

// inline adds an element that is inside a paragraph, such as a run of text.
func (p *docxParagraph) inline(e element) {
	switch e.name {
	case "t":
		p.writeIn(p.font.name, e.text())
	case "tab", "ptab":
		p.write("\t")
	case "br", "cr":
		p.write("\n")
	case "noBreakHyphen":
		p.write("-")
	case "sym":
		if code, err := strconv.ParseInt(e.attr("char"), 16, 32); err == nil {
			p.writeIn(cmp.Or(e.attr("font"), p.font.name), string(rune(code)))
		}
	case "rPr":
		direct, styleID := readDocxFont(e)
		p.font = direct.inherit(p.r.styles.apply(docxFormat{style: styleID}).font).inherit(p.font)
	case "hyperlink":
		p.children(e, p.r.rels.link(e.relAttr("id"), e.attr("anchor")))
	case "fldSimple":
		before := p.r.c.Written()
		p.children(e, word.ParseField(e.attr("instr")).Link())
		if p.r.c.Written() == before {
			p.fieldWithoutResult(e.attr("instr"))
		}
	case "fldChar":
		p.fieldMark(e)
	case "instrText":
		if field := p.field(); field != nil {
			field.instruction.WriteString(e.text())
		}
	case "sdt":
		p.contentControl(e, p.inline)
	case "footnoteReference":
		p.text.Add(p.r.footnotes.mark(e.attr("id")), markdown.Style{})
	case "endnoteReference":
		p.text.Add(p.r.endnotes.mark(e.attr("id")), markdown.Style{})
	case "commentRangeStart":
		p.r.anchors.Start(e.attr("id"))
	case "commentRangeEnd":
		p.r.anchors.End(e.attr("id"))
	case "oMath":
		p.write(p.r.c.equation(e))
	case "oMathPara":
		for equation := range e.find("oMath") {
			p.write(p.r.c.equation(equation) + "\n")
		}
	case "del", "moveFrom":
		p.r.c.Caveat(document.DeletionsCaveat)
	case "AlternateContent":
		p.r.c.alternatives(e, p.inline)
	case "drawing", "pict", "object":
		p.drawing(e, &docxFrame{isObject: e.name == "object"})
	case "subDoc":
		p.r.c.Caveat("The subdocuments of this master document are separate files, and are left out.")
	case "rt": // a reading aid set above a word
	default:
		p.children(e, "")
	}
}

// children adds what is in e, as a link if address is not "". A font that is set in e ends with it.
func (p *docxParagraph) children(e element, address string) {
	outer := p.font
	p.font.link = cmp.Or(address, outer.link)
	for inner := range e.children() {
		p.inline(inner)
	}
	p.font = outer
}

// A docxFrame is what has been read so far of the place of a drawing.
type docxFrame struct {
	size       slides.Box // in points
	behindText bool
	isObject   bool // its picture stands for an embedded file
}

// isBackground reports whether a drawing lies behind the text from one edge of the page to the other.
func (f *docxFrame) isBackground() bool {
	return f.behindText && f.size.Width >= word.PageWidth
}

// drawing adds the text boxes, descriptions and charts in a drawing, and records its pictures.
func (p *docxParagraph) drawing(e element, frame *docxFrame) {
	for inner := range e.children() {
		switch inner.name {
		case "txbxContent":
			p.r.blocks(inner, p.drawings)
		case "AlternateContent":
			p.r.c.alternatives(inner, func(branch element) { p.drawing(branch, frame) })
		case "anchor":
			frame.behindText = inner.flag("behindDoc")
			p.drawing(inner, frame)
		case "extent":
			frame.size = extent(inner)
		case "docPr", "shape", "group", "rect":
			frame.size = cmp.Or(frame.size, vmlExtent(inner))
			p.drawings.Image(altText(inner))
			p.drawing(inner, frame)
		case "blip", "imagedata":
			if !p.r.inMargin && !frame.isObject && !frame.isBackground() {
				p.r.c.showsPicture(p.r.rels.byID[cmp.Or(inner.relAttr("embed"), inner.relAttr("id"))], frame.size)
			}
		case "textpath": // WordArt, or a watermark
			p.drawings.Paragraph(inner.attr("string"))
		default:
			p.r.c.graphic(p.drawings, inner, p.r.rels)
			p.drawing(inner, frame)
		}
	}
}

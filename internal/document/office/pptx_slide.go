package office

import (
	"cmp"
	"math"
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/slides"
)

// A pptxSlide gathers the shapes of a slide, a notes page, a layout or a master.
type pptxSlide struct {
	c       *container
	rels    relationships
	layout  *pptxLayout // that a slide inherits from
	defines *pptxLayout // set if this is a layout or a master
	notes   bool

	title      string
	shapes     []slides.Shape
	footers    []slides.Shape
	hasPicture bool
}

// body returns the text of the shapes in reading order, and then that of the footers.
func (s *pptxSlide) body() *markdown.Builder {
	m := s.c.NewBuilder()
	slides.WriteInReadingOrder(m, s.shapes)
	slides.WriteInReadingOrder(m, s.footers)
	return m
}

// A group says how the shapes in it appear on the slide. It has coordinates of its own.
type group struct {
	slides.Transform
	hidden toggle
}

var unmoved = group{Transform: slides.Identity}

// readTransform returns the box of an xfrm element and, for a group, the same box in the group's own coordinates.
func readTransform(xfrm element) (outer, children slides.Box) {
	const quarterTurn = 90 * 60000
	for e := range xfrm.children() {
		b := &outer
		if strings.HasPrefix(e.name, "ch") {
			b = &children
		}
		switch e.name {
		case "off", "chOff":
			b.X = floatOr(e.attr("x"), 0)
			b.Y = floatOr(e.attr("y"), 0)
		case "ext", "chExt":
			b.Width = floatOr(e.attr("cx"), 0)
			b.Height = floatOr(e.attr("cy"), 0)
		}
	}
	turns := int(math.Round(float64(xfrm.intAttr("rot", 0)) / quarterTurn))
	if turns%2 != 0 && children == (slides.Box{}) { // it is turned on its side, about its centre
		shift := (outer.Width - outer.Height) / 2
		outer = slides.Box{X: outer.X + shift, Y: outer.Y - shift, Width: outer.Height, Height: outer.Width}
	}
	return outer, children
}

// readShapes reads the shapes at any depth in parent.
func (s *pptxSlide) readShapes(parent element, g group) {
	for e := range parent.children() {
		switch e.name {
		case "sp", "pic", "graphicFrame", "cxnSp":
			s.readShape(e, g)
		case "nvGrpSpPr":
			for properties := range e.find("cNvPr") {
				if properties.flag("hidden") {
					g.hidden = switchedOn
				}
			}
		case "grpSpPr":
			for xfrm := range e.find("xfrm") {
				outer, children := readTransform(xfrm)
				g.Transform = g.Inner(g.Place(outer), children)
			}
		case "bodyStyle":
			if s.defines != nil {
				s.defines.body = readDrawingLevels(e)
			}
		case "control":
			s.c.Caveat(document.ActiveXCaveat)
		case "AlternateContent":
			s.c.alternatives(e, func(branch element) { s.readShapes(branch, g) })
		default:
			s.readShapes(e, g)
		}
	}
}

// A pptxShape is a shape that is being read.
type pptxShape struct {
	id   placeholderID // the zero value unless it is a placeholder
	box  slides.Box
	text textBody
	out  *markdown.Builder
}

func (s *pptxSlide) readShape(e element, g group) {
	shape := &pptxShape{
		text: textBody{c: s.c, rels: s.rels, font: font{hidden: g.hidden}, onMaster: s.defines != nil},
		out:  s.c.NewBuilder(),
	}
	var picture string // the part
	for inner := range e.find("cNvPr", "ph", "xfrm", "txBody", "tbl", "chart", "relIds", "oleObj", "blip") {
		switch inner.name {
		case "cNvPr":
			s.describe(shape, inner, e.name == "pic")
		case "ph":
			shape.id = readPlaceholderID(inner)
			inherited := s.layout.inherited(shape.id)
			shape.box = inherited.box
			shape.text.levels = inherited.levels
		case "xfrm":
			own, _ := readTransform(inner)
			shape.box = cmp.Or(g.Place(own), shape.box)
		case "txBody":
			s.readText(shape, inner)
		case "tbl":
			s.table(shape, inner)
		case "blip":
			s.hasPicture = true
			picture = s.rels.byID[inner.relAttr("embed")]
		default:
			s.c.graphic(shape.out, inner, s.rels)
			inner.skip()
		}
	}

	if size := shape.box.InPoints(emuPerPoint); s.defines == nil && !size.FillsSlide() {
		s.c.showsPicture(picture, size)
	}
	placed := slides.Shape{Box: shape.box, Text: shape.out.String()}
	switch kind := shape.id.masterKind(); {
	case s.defines != nil && shape.id != placeholderID{}:
		s.c.Spend(placeholderCost)
		s.defines.define(shape.id, placeholder{box: shape.box, levels: shape.text.levels})
	case kind == "ftr" || kind == "dt":
		s.footers = append(s.footers, placed)
	case placed.Text != "":
		s.shapes = append(s.shapes, placed)
	}
}

// placeholderCost is what the memory for a layout's placeholder takes from the budget.
const placeholderCost = 1024

// describe takes from a cNvPr element whether a shape is hidden or is a link, and a picture's description.
func (s *pptxSlide) describe(shape *pptxShape, e element, isPicture bool) {
	if e.flag("hidden") {
		shape.text.font.hidden = switchedOn
	}
	for link := range e.find("hlinkClick") {
		shape.text.font.link = s.rels.link(link.relAttr("id"), "")
	}
	if isPicture && s.defines == nil {
		shape.out.Image(s.c.Styled(altText(e), shape.text.font.style()))
	}
}

func (s *pptxSlide) readText(shape *pptxShape, body element) {
	switch kind := shape.id.masterKind(); {
	case s.defines != nil && shape.id != placeholderID{}: // its text is a prompt, which no slide shows
		for listStyle := range body.find("lstStyle") {
			shape.text.levels = readDrawingLevels(listStyle)
		}
	case kind == "sldNum", s.notes && kind != "body" && kind != "title":
		body.skip()
	case kind == "title" && s.title == "" && !s.notes:
		title := s.c.NewCell()
		shape.text.write(title, body)
		s.title = markdown.OneLine(title.String())
	default:
		shape.text.write(shape.out, body)
	}
}

// table adds a table. It needs no spans, because PowerPoint stores the cells that a merge covers.
func (s *pptxSlide) table(shape *pptxShape, e element) {
	t := s.c.NewTable()
	text := shape.text
	text.levels = drawingLevels{}
	for row := range e.find("tr") {
		for cell := range row.find("tc") {
			content := s.c.NewCell()
			if !cell.flag("hMerge") && !cell.flag("vMerge") {
				for body := range cell.find("txBody") {
					text.write(content, body)
				}
			}
			t.Cell(content.String(), 1, 1)
		}
		t.EndRow()
	}
	shape.out.Table(t)
}

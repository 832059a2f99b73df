package ppt

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"remit/internal/document/markdown"
	"remit/internal/document/ole"
	"remit/internal/document/slides"
)

// The kinds of placeholder that hold no part of a slide's own text.
const (
	datePlaceholder        = 7
	slideNumberPlaceholder = 8
	footerPlaceholder      = 9
	headerPlaceholder      = 10
)

// A group says how the shapes in it appear on the slide. It has coordinates of its own.
type group struct {
	slides.Transform
	hidden bool
	depth  int
}

// boxOf reads a rectangle that is stored as four 32-bit edges: left, top, right and bottom.
func boxOf(b ole.Bytes) slides.Box { return boxBetween(b.I32(0), b.I32(4), b.I32(8), b.I32(12)) }

func boxBetween(left, top, right, bottom int) slides.Box {
	return slides.Box{X: float64(left), Y: float64(top), Width: float64(right - left), Height: float64(bottom - top)}
}

// place returns where a shape of the group lies on the slide.
func (g group) place(shape ole.Shape) slides.Box {
	const shortAnchorBytes = 8
	switch anchor := shape.Child(anchorAtom).Data; {
	case len(anchor) == shortAnchorBytes:
		return boxBetween(anchor.I16(2), anchor.I16(0), anchor.I16(4), anchor.I16(6))
	case len(anchor) > 0:
		return boxOf(anchor)
	}
	return g.Place(boxOf(shape.Child(childAnchorAtom).Data))
}

// inner returns the group that lies in g and that a shape describes.
func (g group) inner(shape ole.Shape) group {
	g.Transform = g.Inner(g.place(shape), boxOf(shape.Child(groupBoundsAtom).Data))
	g.hidden = g.hidden || shape.IsHidden()
	g.depth++
	return g
}

// readPage gathers the shapes of a page.
func (s *slide) readPage(p *page) {
	s.page = p
	if p.record.Cut {
		s.Caveat(damageCaveat)
	}
	if s.Spend(int64(p.record.Size())) {
		shapes := p.record.Child(drawingRecord).Child(ole.DrawingRecord).Child(ole.GroupRecord)
		s.readGroup(shapes, group{Transform: slides.Identity})
	}
}

func (s *slide) readGroup(record ole.Record, outer group) {
	const tableProperty, isTable = 0x039F, 0x1
	own := ole.ShapeOf(record)
	g := outer.inner(own)
	if record.Cut || g.depth > ole.MaxGroupDepth {
		s.Caveat(damageCaveat)
	}
	if g.depth > ole.MaxGroupDepth {
		return
	}
	if flags, _ := own.Property(tableProperty); flags&isTable != 0 {
		s.add(outer.place(own), s.table(record, g))
		return
	}
	for member := range record.Children() {
		if member.Cut {
			s.Caveat(damageCaveat)
		}
		switch member.Type {
		case ole.GroupRecord:
			s.readGroup(member, g)
		case ole.ShapeRecord:
			s.readShape(ole.ShapeOf(member), g)
		}
	}
}

func (s *slide) add(box slides.Box, text string) {
	if text != "" {
		s.shapes = append(s.shapes, slides.Shape{Box: box, Text: text})
	}
}

// placeholderOf returns the kind of placeholder that a shape is, or 0.
func placeholderOf(shape ole.Shape) int {
	const kindAt = 4
	data := shape.Child(shapeDataRecord)
	return cmp.Or(data.Child(footerPlaceholderAtom).Data.U8(0), data.Child(placeholderAtom).Data.U8(kindAt))
}

func (s *slide) readShape(shape ole.Shape, g group) {
	placeholder := placeholderOf(shape)
	isFooter := placeholder >= datePlaceholder && placeholder <= headerPlaceholder
	body := s.textOf(shape)
	switch {
	case shape.IsDeleted(), placeholder == slideNumberPlaceholder, s.isNotes && isFooter:
		return
	case s.onMaster && (placeholder != 0 || body.kind != otherText): // its text is a prompt, which no slide shows
		return
	}
	isObject := shape.Child(shapeDataRecord).Child(objectReferenceAtom).Type != 0
	if isObject && !s.onMaster {
		s.Caveat(embeddedCaveat)
	}

	text := s.shapeText(s.NewBuilder(), shape, g)
	switch {
	case placeholder == datePlaceholder || placeholder == footerPlaceholder:
		s.ownFooters[placeholder] = strings.TrimPrefix(text, automaticDate)
		return
	case isTitle(body.kind) && s.title == "" && !s.isNotes:
		s.title = markdown.OneLine(text)
	default:
		s.add(g.place(shape), text)
	}
	s.hasWords = s.hasWords || text != ""
	if shape.IsPicture() && !s.onMaster {
		s.hasPicture = true
		s.hasLargePicture = s.hasLargePicture || !isObject && isLargePicture(g.place(shape))
		description := s.NewBuilder()
		description.Image(shape.Description())
		s.add(g.place(shape), description.String())
	}
}

// isLargePicture reports whether a picture in a box has room for words that matter, and is not a background.
func isLargePicture(box slides.Box) bool {
	const unitsPerPoint = 8
	box = box.InPoints(unitsPerPoint)
	return markdown.IsLargePicture(box.Width, box.Height) && !box.FillsSlide()
}

// textOf returns the text that a shape holds or refers to.
func (s *slide) textOf(shape ole.Shape) *textBody {
	body := &textBody{kind: otherText}
	for record := range shape.Child(textBoxRecord).Children() {
		if record.Type != outlineReferenceAtom {
			body.add(record)
			continue
		}
		if i := record.Data.I32(0); i >= 0 && i < len(s.page.outline) {
			return s.page.outline[i]
		}
	}
	body.numbering = tagged(shape.Child(shapeDataRecord), tag2000).Child(numberingAtom).Data
	return body
}

// shapeText writes the text of a shape to an empty builder, and returns it.
func (s *slide) shapeText(out *markdown.Builder, shape ole.Shape, g group) string {
	style := markdown.Style{
		Hidden: g.hidden || shape.IsHidden(),
		Link:   s.linkOf(shape.Child(shapeDataRecord).Child(actionRecord)),
	}
	s.writeText(out, s.textOf(shape), style)
	if out.String() == "" {
		out.Paragraph(s.Styled(shape.WordArt(), style))
	}
	return out.String()
}

// table returns a table, which is stored as a group of rectangles and the lines between them.
func (s *slide) table(record ole.Record, g group) string {
	var cells []slides.Shape
	var lefts, tops []float64
	for member := range record.All(ole.ShapeRecord) {
		shape := ole.ShapeOf(member)
		box := g.place(shape)
		if shape.Child(groupBoundsAtom).Type != 0 || shape.IsLine() || box.Width <= 0 || box.Height <= 0 {
			continue
		}
		cells = append(cells, slides.Shape{Box: box, Text: s.shapeText(s.NewCell(), shape, g)})
		lefts = append(lefts, box.X)
		tops = append(tops, box.Y)
	}
	column := gridLines(lefts)
	row := gridLines(tops)
	slices.SortStableFunc(cells, func(a, b slides.Shape) int {
		return cmp.Or(cmp.Compare(row(a.Box.Y), row(b.Box.Y)), cmp.Compare(a.Box.X, b.Box.X))
	})
	t := s.NewTable()
	for i, cell := range cells {
		if i > 0 && row(cell.Box.Y) != row(cells[i-1].Box.Y) {
			t.EndRow()
		}
		t.Skip(column(cell.Box.X) - t.Column())
		t.Cell(cell.Text, 1, 1)
	}
	out := s.NewBuilder()
	out.Table(t)
	s.hasWords = s.hasWords || out.String() != ""
	return out.String()
}

// gridLines returns a function that gives the row or the column of each of the cells' edges.
func gridLines(edges []float64) func(edge float64) int {
	const tolerance = 12 // in 576ths of an inch
	slices.Sort(edges)
	var lines []float64
	for _, edge := range edges {
		if len(lines) == 0 || edge-lines[len(lines)-1] > tolerance {
			lines = append(lines, edge)
		}
	}
	return func(edge float64) int {
		return sort.Search(len(lines), func(i int) bool { return lines[i] > edge }) - 1
	}
}

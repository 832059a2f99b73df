package doc

import (
	"remit/internal/document/markdown"
	"remit/internal/document/ole"
	"remit/internal/document/word"
)

// drawings holds the shapes that float over the text.
type drawings struct {
	anchored    map[int]anchoredShape // by the position of its anchor
	bodyBoxes   []span                // the text of the text boxes that have not been written yet
	headerBoxes []span
}

// An anchoredShape is a shape or a group that floats over the text.
type anchoredShape struct {
	record  ole.Record
	isLarge bool // if it is a picture, it has room for words that matter
}

const twipsPerPoint = 20

func (r *reader) readDrawings() {
	r.drawings = drawings{
		anchored:    map[int]anchoredShape{},
		bodyBoxes:   r.readTextBoxes(textBoxesPart, textBoxStory),
		headerBoxes: r.readTextBoxes(headerTextBoxesPart, headerTextBoxStory),
	}
	if r.old {
		return
	}
	shapes := map[int]ole.Record{}
	content := r.part(drawingsPart)
	// What all drawings share comes first. Each drawing then follows a byte that says whose it is.
	for at := content.RecordAt(0).Size() + 1; at < len(content); {
		drawing := content.RecordAt(at)
		for shape := range drawing.Child(ole.GroupRecord).Children() {
			shapes[ole.ShapeOf(shape).ID()] = shape
		}
		at += drawing.Size() + 1
	}
	r.anchorShapes(shapes, bodyShapesPart, mainStory)
	r.anchorShapes(shapes, headerShapesPart, headerStory)
}

func (r *reader) anchorShapes(shapes map[int]ole.Record, part, story int) {
	const anchorBytes = 26
	anchors := newPLC(r.part(part), anchorBytes)
	for i := range anchors.count {
		anchor := anchors.item(i)
		shape := anchoredShape{record: shapes[anchor.I32(0)], isLarge: isLargeAnchor(anchor)}
		r.drawings.anchored[r.stories[story].start+anchors.position(i)] = shape
	}
}

// isLargeAnchor reports whether an SPA has room for a large picture, and is not the page's background.
func isLargeAnchor(spa ole.Bytes) bool {
	const leftAt, topAt, rightAt, bottomAt, flagsAt, behindText = 4, 8, 12, 16, 20, 0x4000
	width := float64(spa.I32(rightAt)-spa.I32(leftAt)) / twipsPerPoint
	height := float64(spa.I32(bottomAt)-spa.I32(topAt)) / twipsPerPoint
	isBackground := spa.U16(flagsAt)&behindText != 0 && width >= word.PageWidth
	return markdown.IsLargePicture(width, height) && !isBackground
}

// isLargeInline reports whether a PICF shows its picture at a large size.
func isLargeInline(picf ole.Bytes) bool {
	const widthAt, heightAt, widthScaleAt, heightScaleAt, fullScale = 28, 30, 32, 34, 1000
	points := func(sizeAt, scaleAt int) float64 {
		return float64(picf.I16(sizeAt)) / twipsPerPoint * float64(picf.U16(scaleAt)) / fullScale
	}
	return markdown.IsLargePicture(points(widthAt, widthScaleAt), points(heightAt, heightScaleAt))
}

func (r *reader) readTextBoxes(part, story int) []span {
	const boxBytes, spareAt = 22, 8
	if r.old {
		return []span{r.stories[story]}
	}
	table := newPLC(r.part(part), boxBytes)
	boxes := make([]span, max(table.count-1, 0)) // the last one is never in use
	for i := range boxes {
		if table.item(i).U16(spareAt) == 0 {
			boxes[i] = table.within(r.stories[story], i)
		}
	}
	return boxes
}

// writeUnplaced adds the text boxes that no shape has claimed.
func (r *reader) writeUnplaced(out *markdown.Builder, boxes []span) {
	for i := range boxes {
		r.writeStory(out, take(boxes, i))
	}
}

// take returns the text of a box, once: several linked shapes may share it.
func take(boxes []span, i int) span {
	if i < 0 || i >= len(boxes) {
		return span{}
	}
	text := boxes[i]
	boxes[i] = span{}
	return text
}

// pictureBuilder returns the builder for the current paragraph's drawings.
func (s *story) pictureBuilder() *markdown.Builder {
	if s.pictures == nil {
		s.pictures = s.target().NewLike()
	}
	return s.pictures
}

// inlinePicture adds the description of a picture in the text. The same character holds a form field's data.
func (s *story) inlinePicture(format characterFormat) {
	const headerSizeAt, kindAt, linkedKind = 4, 6, 0x66
	if !format.hasData || format.deleted {
		return
	}
	s.hasPictures = s.hasPictures || !format.isField
	if s.old {
		return
	}
	data := s.data.From(format.dataOffset)
	content := data.Range(0, data.I32(0)).From(data.U16(headerSizeAt))
	if format.isField {
		if f := s.inCode(); f != nil {
			f.form = content
		}
		return
	}
	s.hasLargePicture = s.hasLargePicture || isLargeInline(data)
	if data.U16(kindAt) == linkedKind {
		content = content.From(1 + content.U8(0))
	}
	shape := content.RecordAt(0)
	if shape.Type == ole.ShapeRecord && !s.quoting && s.inCode() == nil && s.Spend(int64(shape.Size())) {
		s.writeShape(s.pictureBuilder(), shape, nil, 0)
	}
}

// floatingShape adds the shape that is anchored at a position.
func (s *story) floatingShape(position int, format characterFormat) {
	if s.quoting || position >= s.stories[textBoxStory].start {
		return
	}
	boxes := s.drawings.bodyBoxes
	if position >= s.stories[headerStory].start {
		boxes = s.drawings.headerBoxes
	}
	shape := s.drawings.anchored[position]
	out := s.pictureBuilder()
	if format.deleted {
		out = s.NewBuilder() // its text boxes are claimed, and dropped
	}
	if !s.Spend(int64(shape.record.Size())) {
		return
	}
	s.writeShape(out, shape.record, boxes, 0)
	if shape.isLarge && !format.deleted && ole.ShapeOf(shape.record).IsPicture() {
		s.hasLargePicture = true
	}
}

// writeShape adds the description and the text of a shape, or of each in a group.
func (s *story) writeShape(out *markdown.Builder, record ole.Record, boxes []span, depth int) {
	const textBoxProperty = 0x0080 // its upper half numbers the text box, from 1
	switch {
	case record.Type == ole.GroupRecord && depth < ole.MaxGroupDepth:
		for member := range record.Children() {
			s.writeShape(out, member, boxes, depth+1)
		}
	case record.Type == ole.ShapeRecord:
		shape := ole.ShapeOf(record)
		s.hasPictures = s.hasPictures || shape.IsPicture()
		box, _ := shape.Property(textBoxProperty)
		if box == 0 && shape.WordArt() == "" {
			out.Image(shape.Description())
		}
		out.Paragraph(shape.WordArt())
		s.writeStory(out, take(boxes, box>>16-1))
	}
}

package office

import (
	"cmp"

	"remit/internal/document/markdown"
	"remit/internal/document/ooxml"
	"remit/internal/document/slides"
)

// A placeholderID says which placeholder of the layout or the master a shape fills.
type placeholderID struct{ kind, index string }

func readPlaceholderID(ph element) placeholderID {
	return placeholderID{kind: cmp.Or(ph.keyAttr("type"), "obj"), index: ph.keyAttr("idx")}
}

// masterKind returns the kind of the master's placeholder that this one inherits from.
func (id placeholderID) masterKind() string {
	switch id.kind {
	case "title", "ctrTitle":
		return "title"
	case "dt", "ftr", "hdr", "sldNum":
		return id.kind
	}
	return "body"
}

// A placeholder is what a slide's shape inherits from the layout or the master.
type placeholder struct {
	box    slides.Box
	levels drawingLevels
}

// A pptxLayout is a slide layout or a master.
type pptxLayout struct {
	master      *pptxLayout // nil for a master, or if it is missing
	byIndex     map[string]*placeholder
	byKind      map[string]*placeholder
	body        drawingLevels // the master's style for lists
	text        string        // of the shapes that are not placeholders, which slides show
	hidesMaster bool
}

// inherited returns the place and list style of a slide's placeholder.
func (l *pptxLayout) inherited(id placeholderID) placeholder {
	if l == nil {
		return placeholder{}
	}
	var result placeholder
	if found := cmp.Or(l.byIndex[id.index], l.byKind[id.kind]); found != nil {
		result = *found
	}
	if l.master == nil {
		return result
	}
	if outer := l.master.byKind[id.masterKind()]; outer != nil {
		result.box = cmp.Or(result.box, outer.box)
	}
	if id.kind == "body" || id.kind == "obj" {
		result.levels = result.levels.inherit(l.master.body)
	}
	return result
}

// addShownText adds the text that the layout and its master put on a slide.
func (l *pptxLayout) addShownText(m *markdown.Builder) {
	if l == nil {
		return
	}
	m.Paragraph(l.text)
	if l.master != nil && !l.hidesMaster && l.master.text != l.text {
		m.Paragraph(l.master.text)
	}
}

// layout returns a slide layout with its master, or nil if there is no such part.
func (r *pptxReader) layout(part string) *pptxLayout {
	layout, known := r.layouts[part]
	if !known && r.c.has(part) {
		layout = r.readLayout(part)
		layout.master = r.readLayout(r.c.optionalRelationships(part).first("slideMaster"))
	}
	return layout
}

// readLayout reads a layout or a master, once.
func (r *pptxReader) readLayout(part string) *pptxLayout {
	if layout, known := r.layouts[part]; known {
		return layout
	}
	layout := &pptxLayout{byIndex: map[string]*placeholder{}, byKind: map[string]*placeholder{}}
	r.layouts[part] = layout
	r.c.walkOptional(part, "slide layouts", func(root element) {
		layout.hidesMaster = !ooxml.IsOn(root.attr("showMasterSp"))
		page := &pptxSlide{c: r.c, rels: r.c.optionalRelationships(part), defines: layout}
		page.readShapes(root, unmoved)
		layout.text = page.body().String()
	})
	return layout
}

// define records a placeholder of the layout.
func (l *pptxLayout) define(id placeholderID, p placeholder) {
	if id.index != "" {
		l.byIndex[id.index] = &p
	}
	if id.index == "" || id.kind != "obj" {
		l.byKind[id.kind] = cmp.Or(l.byKind[id.kind], &p)
	}
}

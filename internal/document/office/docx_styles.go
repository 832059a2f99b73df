package office

import (
	"cmp"

	"remit/internal/document/ooxml"
	"remit/internal/document/word"
)

// A docxFormat is the properties of a paragraph or a style that affect its Markdown. A field that is zero is
// inherited from the style.
type docxFormat struct {
	style   string // the paragraph's, or the one that a style is based on
	outline int    // from 1
	list    string // a numId
	level   int    // in the list, from 1
	indent  int    // of a style such as List Bullet 2, which is a list of its own
	font    font   // of a style
	dropCap bool
	deleted bool // the paragraph's mark is a tracked deletion
}

func readDocxFormat(pPr element) docxFormat {
	var f docxFormat
	for e := range pPr.children() {
		switch e.name {
		case "pStyle":
			f.style = e.keyAttr("val")
		case "framePr":
			f.dropCap = cmp.Or(e.attr("dropCap"), "none") != "none"
		case "outlineLvl":
			f.outline = e.intAttr("val", -1) + 1
		case "numPr":
			for inner := range e.children() {
				switch inner.name {
				case "numId":
					f.list = inner.keyAttr("val")
				case "ilvl":
					f.level = inner.intAttr("val", -1) + 1
				}
			}
		case "rPr":
			for inner := range e.children() {
				f.deleted = f.deleted || inner.name == "del" || inner.name == "moveFrom"
			}
		}
	}
	return f
}

// readDocxFont reads an rPr element, and returns also the id of the character style that it names.
func readDocxFont(rPr element) (f font, styleID string) {
	const leastShift = 6 // half-points, which is what Word's "Raised" and "Lowered" give by default
	var shifted position
	for e := range rPr.children() {
		value := e.keyAttr("val")
		switch e.name {
		case "rStyle":
			styleID = value
		case "rFonts":
			f.name = cmp.Or(e.keyAttr("asciiTheme"), e.keyAttr("ascii"), e.keyAttr("hAnsi"))
		case "strike":
			f.struck = switchOf(ooxml.IsOn(value))
		case "dstrike":
			f.doubleStruck = switchOf(ooxml.IsOn(value))
		case "vanish":
			f.hidden = switchOf(ooxml.IsOn(value))
		case "vertAlign":
			f.position = positionNamed(value)
		case "position":
			shifted = positionAt(floatOr(value, 0), leastShift)
		}
	}
	if f.position != raised && f.position != lowered && (shifted == raised || shifted == lowered) {
		f.position = shifted
	}
	return f, styleID
}

// docxStyles holds a document's styles by id. An id may be in any language, but the name of a built-in style
// is always stored in English.
type docxStyles map[string]docxFormat

func readDocxStyles(c *container, part string) docxStyles {
	styles := docxStyles{}
	c.walkOptional(part, "styles", func(root element) {
		for style := range root.find("style") {
			var f docxFormat
			var styleFont font
			var name, basedOn string
			for e := range style.children() {
				switch e.name {
				case "name":
					name = e.keyAttr("val")
				case "basedOn":
					basedOn = e.keyAttr("val")
				case "pPr":
					f = readDocxFormat(e)
				case "rPr":
					styleFont, _ = readDocxFont(e)
				}
			}
			outline, indent := word.BuiltInStyle(name)
			f.style = basedOn
			f.font = styleFont
			f.outline = cmp.Or(outline, f.outline)
			f.indent = indent
			styles[style.keyAttr("styleId")] = f
		}
	})
	delete(styles, "")
	return styles
}

// apply fills in what a paragraph inherits.
func (s docxStyles) apply(f docxFormat) docxFormat {
	id := f.style
	for n := 0; id != "" && n < longestStyleChain; n++ {
		style, defined := s[id]
		if !defined {
			style.outline, style.indent = word.BuiltInStyle(id)
		}
		f.outline = cmp.Or(f.outline, style.outline)
		f.indent = cmp.Or(f.indent, style.indent)
		f.list = cmp.Or(f.list, style.list)
		f.level = cmp.Or(f.level, style.level)
		f.font = f.font.inherit(style.font)
		id = style.style
	}
	return f
}

package office

import (
	"cmp"
	"errors"
	"strings"

	"remit/internal/document/ooxml"
	"remit/internal/document/workbook"
)

// An xlsxStyle is the part of a cell's style that affects what it shows.
type xlsxStyle struct {
	format workbook.Format
	font   font
}

// styleCost is what the memory for a style, a shared string or a run takes from the budget.
const styleCost = 48

// readStyles reads the styles of cells. A workbook cannot be read without them, since its dates would look like
// numbers.
func (r *xlsxReader) readStyles(part string) error {
	if !r.c.has(part) {
		return nil
	}
	codes := map[int]string{}
	var fonts []font
	var invalid error
	err := r.c.walk(part, func(root element) {
		for list := range root.children() {
			for e := range list.find("numFmt", "font", "xf") {
				r.c.Spend(styleCost)
				switch list.name {
				case "numFmts":
					codes[e.intAttr("numFmtId", -1)] = e.attr("formatCode")
				case "fonts":
					fonts = append(fonts, readXlsxFont(e))
				case "cellXfs":
					id := intOr(cmp.Or(e.attr("numFmtId"), "0"), -1)
					if id < 0 {
						invalid = ooxml.Damaged(part, errors.New("a style's number format is not a number"))
					}
					style := xlsxStyle{format: workbook.Format{ID: id, Code: codes[id]}}
					if n := e.intAttr("fontId", 0); n >= 0 && n < len(fonts) {
						style.font = fonts[n]
					}
					r.styles = append(r.styles, style)
				}
			}
		}
	})
	return cmp.Or(err, invalid)
}

// readXlsxFont reads a font element, or the rPr of a run.
func readXlsxFont(parent element) font {
	var f font
	for e := range parent.children() {
		switch e.name {
		case "name", "rFont":
			f.name = e.keyAttr("val")
		case "strike":
			f.struck = switchOf(ooxml.IsOn(e.attr("val")))
		case "vertAlign":
			f.position = positionNamed(e.attr("val"))
		}
	}
	return f
}

// A richText is a cell's text, and its runs if any has a font of its own.
type richText struct {
	plain string
	runs  []richRun
}

type richRun struct {
	text    string
	font    font
	hasFont bool // otherwise it has the cell's
}

func (r *xlsxReader) readStrings(part string) error {
	if !r.c.has(part) {
		return nil
	}
	return r.c.walk(part, func(root element) {
		for item := range root.find("si") {
			text := readRichText(item)
			r.c.Spend(int64(styleCost * (1 + len(text.runs))))
			r.strings = append(r.strings, text)
		}
	})
}

// readRichText reads a shared or inline string, without its phonetic readings.
func readRichText(item element) richText {
	var runs []richRun
	for e := range item.children() {
		switch e.name {
		case "t":
			runs = append(runs, richRun{text: ooxml.UnescapeXstring(e.text())})
		case "r":
			var run richRun
			for inner := range e.find("rPr", "t") {
				if inner.name == "t" {
					run.text = ooxml.UnescapeXstring(inner.text())
				} else {
					run.font = readXlsxFont(inner)
					run.hasFont = true
				}
			}
			if run.text != "" {
				runs = append(runs, run)
			}
		}
	}
	if len(runs) == 1 && !runs[0].hasFont {
		return richText{plain: runs[0].text}
	}
	var plain strings.Builder
	for _, run := range runs {
		plain.WriteString(run.text)
	}
	return richText{plain: plain.String(), runs: runs}
}

// show returns text as Markdown, given the font of its cell.
func (r *xlsxReader) show(text richText, cellFont font) string {
	if len(text.runs) == 0 {
		return r.c.Styled(r.c.Symbols(cellFont.name, text.plain), cellFont.style())
	}
	in := r.c.NewInline()
	for _, run := range text.runs {
		if !run.hasFont {
			run.font = cellFont
		}
		in.Add(r.c.Symbols(run.font.name, run.text), run.font.style())
	}
	return in.String()
}

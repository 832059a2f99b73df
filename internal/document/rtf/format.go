package rtf

import (
	"cmp"
	"strings"

	"remit/internal/document/markdown"
	"remit/internal/document/word"
)

// A format holds the properties that last until the end of their group.
type format struct {
	characterFormat
	paragraph      paragraphFormat
	fallbackLength int  // how many characters follow \u, for readers without Unicode
	rtfOnly        bool // the text is no part of the HTML or plain text that the document wraps
}

// A characterFormat is the properties that \plain resets.
type characterFormat struct {
	font                    int
	doubleByteFont          int  // the font that goes with it for East Asian text
	doubleByte              bool // the text is East Asian
	struck, hidden, deleted bool
	position                markdown.Position
}

// A paragraphFormat is the properties that \pard resets.
type paragraphFormat struct {
	style      int
	outline    int // from 1, or 0 if it is the style's
	list       int // the number of an entry in the list override table, or 0
	listLevel  int // from 0
	tableDepth int // 0 outside a table, and 2 or more in a nested one
}

// applyFormat sets the property that t names, and reports whether it names one.
func (r *reader) applyFormat(t token) bool {
	if t.text == "pard" && r.plain == nil {
		r.story.oldList = nil
	}
	return r.applyCharacterFormat(t) || r.format.paragraph.apply(t) || r.story.layout.apply(t) || r.applyEncoding(t)
}

func (r *reader) applyCharacterFormat(t token) bool {
	f := &r.format
	switch t.text {
	case "plain":
		f.characterFormat = characterFormat{font: r.defaultFont, doubleByteFont: noFont}
	case "f":
		f.font = t.number
	case "af":
		if f.doubleByte {
			f.doubleByteFont = t.number
		}
	case "dbch", "loch", "hich", "rtlch", "ltrch":
		f.doubleByte = t.text == "dbch"
	case "strike", "striked":
		f.struck = t.on()
	case "v":
		f.hidden = t.on()
	case "deleted", "mvf":
		f.deleted = t.on()
	case "super":
		f.position = positionIf(t.on(), markdown.Raised)
	case "sub":
		f.position = positionIf(t.on(), markdown.Lowered)
	case "nosupersub":
		f.position = markdown.Baseline
	case "up":
		f.position = positionIf(isClearShift(t), markdown.Raised)
	case "dn":
		f.position = positionIf(isClearShift(t), markdown.Lowered)
	case "htmlrtf":
		f.rtfOnly = t.on()
	default:
		return false
	}
	return true
}

func positionIf(on bool, position markdown.Position) markdown.Position {
	if on {
		return position
	}
	return markdown.Baseline
}

// isClearShift reports whether \up or \dn moves text far enough to mean something. A smaller shift only aligns
// it.
func isClearShift(t token) bool {
	const halfPoints = 4
	return !t.hasNumber || t.number >= halfPoints
}

// apply sets the property that t names, and reports whether it names one.
func (p *paragraphFormat) apply(t token) bool {
	switch t.text {
	case "pard":
		*p = paragraphFormat{}
	case "s":
		p.style = t.number
	case "outlinelevel":
		p.outline = t.number + 1
	case "ls":
		p.list = t.number
	case "ilvl":
		p.listLevel = min(max(t.number, 0), word.ListLevels-1)
	case "intbl":
		p.tableDepth = max(p.tableDepth, 1)
	case "itap":
		if t.number > 0 {
			p.tableDepth = min(t.number, maxTableDepth)
		}
	default:
		return false
	}
	return true
}

// A paragraphStyle is what a style implies. A paragraph repeats the other properties of its style.
type paragraphStyle struct {
	outline   int // from 1, or 0 if it has none
	listLevel int // of a style such as List Bullet 2, which is a list of its own
}

// readStyles reads the style sheet.
func (r *reader) readStyles() {
	const styleCost = 64
	for t := range r.lexer.rest() {
		if t.kind != groupStart || !r.budget.Spend(styleCost) {
			continue
		}
		var properties paragraphFormat
		var name strings.Builder
		forParagraphs := true
		for t := range r.lexer.rest() {
			switch {
			case t.kind == groupStart:
				r.lexer.skipGroup()
			case t.kind == characters:
				name.WriteString(t.text)
			case t.is("cs"), t.is("ds"), t.is("ts"):
				forParagraphs = false
			default:
				properties.apply(t)
			}
		}
		if forParagraphs {
			style := builtInStyle(name.String())
			style.outline = cmp.Or(style.outline, properties.outline)
			r.styles[properties.style] = style
		}
	}
}

// builtInStyle returns what a name such as "heading 2;" or "List Bullet 3,bullets;" implies.
func builtInStyle(name string) paragraphStyle {
	name, _, _ = strings.Cut(strings.TrimRight(name, "; "), ",")
	outline, listLevel := word.BuiltInStyle(name)
	return paragraphStyle{outline: outline, listLevel: listLevel}
}

package office

import (
	"cmp"
	"strings"

	"remit/internal/document/markdown"
)

const (
	odfLevels    = 10
	outlineStyle = "Outline" // the list style that numbers headings
)

// odfStyles holds the parts of a document's styles that affect its Markdown.
type odfStyles struct {
	numbered    map[odfListLevel]odfNumbering // the levels that have no bullets
	counts      map[string][]int              // by list style: the last item's count at each level
	hidden      map[string]bool               // the styles of hidden sheets and slides
	hidesMaster map[string]bool               // the styles of slides that do not show their master's shapes
	bullets     map[odfListLevel]string       // the markers of the levels that have bullets
	text        map[odfStyleName]odfTextStyle
	faces       map[string]string // the families of fonts, by the names that styles use
}

type odfListLevel struct {
	style string
	level int // from 0
}

type odfNumbering struct {
	start          int
	shownLevels    int // how many levels' numbers its marker has
	format         markdown.NumeralFormat
	prefix, suffix string
}

// An odfStyleName names a style. Styles of different families, such as paragraph and text, may share a name.
type odfStyleName struct{ family, name string }

type odfTextStyle struct {
	parent   string
	outlined toggle // a heading in this style is numbered by the outline style
	font     font
}

func newODFStyles() odfStyles {
	return odfStyles{
		numbered:    map[odfListLevel]odfNumbering{},
		counts:      map[string][]int{},
		hidden:      map[string]bool{},
		hidesMaster: map[string]bool{},
		bullets:     map[odfListLevel]string{},
		text:        map[odfStyleName]odfTextStyle{},
		faces:       map[string]string{},
	}
}

// read takes the styles, or the font faces, that an element lists. A style replaces any earlier one of its name.
func (s odfStyles) read(styles element) {
	for style := range styles.children() {
		name := style.keyAttr("name")
		if style.name == "font-face" {
			s.faces[name] = style.keyAttr("font-family")
			continue
		}
		if style.name == "outline-style" {
			name = outlineStyle
		}
		text := odfTextStyle{parent: style.keyAttr("parent-style-name")}
		if style.hasAttr("list-style-name") {
			text.outlined = switchOf(style.attr("list-style-name") == outlineStyle)
		}
		for e := range style.children() {
			switch e.name {
			case "text-properties":
				text.font = s.readFont(e)
			case "list-level-style-number", "list-level-style-bullet", "outline-level-style":
				s.readListLevel(name, e)
			case "table-properties":
				s.hidden[name] = e.attr("display") == "false"
			case "drawing-page-properties":
				s.hidden[name] = e.attr("visibility") == "hidden"
				s.hidesMaster[name] = e.attr("background-objects-visible") == "false"
			}
		}
		if name != "" {
			s.text[odfStyleName{family: style.attr("family"), name: name}] = text
		}
	}
}

func (s odfStyles) readListLevel(style string, e element) {
	level := odfListLevel{style: style, level: e.intAttr("level", 1) - 1}
	if e.attr("num-format") != "" {
		s.numbered[level] = odfNumbering{
			start:       e.intAttr("start-value", 1),
			shownLevels: min(max(e.intAttr("display-levels", 1), 1), odfLevels),
			format:      odfNumeralFormat(e),
			prefix:      markdown.OneLine(e.keyAttr("num-prefix")),
			suffix:      markdown.OneLine(e.keyAttr("num-suffix")),
		}
		return
	}
	bulletFont := s.font("text", e.attr("style-name"))
	for properties := range e.find("text-properties") {
		bulletFont = s.readFont(properties).inherit(bulletFont)
	}
	delete(s.numbered, level)
	s.bullets[level] = markdown.BulletMarker(bulletFont.name, e.attr("bullet-char"))
}

// readFont reads a text-properties element.
func (s odfStyles) readFont(e element) font {
	const leastShift = 8 // percent of the font's size, which is what LibreOffice lowers a subscript by
	face := e.keyAttr("font-name")
	f := font{name: cmp.Or(s.faces[face], face, e.keyAttr("font-family"))}
	if line := cmp.Or(e.attr("text-line-through-style"), e.attr("text-line-through-type")); line != "" {
		f.struck = switchOf(line != "none")
	}
	if display := e.attr("display"); display != "" {
		f.hidden = switchOf(display == "none")
	}
	switch shift, _, _ := strings.Cut(e.attr("text-position"), " "); shift {
	case "":
	case "super":
		f.position = raised
	case "sub":
		f.position = lowered
	default:
		f.position = positionAt(floatOr(strings.TrimSuffix(shift, "%"), 0), leastShift)
	}
	return f
}

// font returns the font of a style, with what it inherits.
func (s odfStyles) font(family, name string) font {
	var f font
	for n := 0; name != "" && n < longestStyleChain; n++ {
		style := s.text[odfStyleName{family: family, name: name}]
		f = f.inherit(style.font)
		name = style.parent
	}
	return f
}

// isOutlined reports whether a heading in a paragraph style takes its number from the outline style.
func (s odfStyles) isOutlined(name string) bool {
	var outlined toggle
	for n := 0; name != "" && n < longestStyleChain; n++ {
		style := s.text[odfStyleName{family: "paragraph", name: name}]
		outlined = cmp.Or(outlined, style.outlined)
		name = style.parent
	}
	return outlined != switchedOff
}

var odfNumeralFormats = map[string]markdown.NumeralFormat{
	"a":     markdown.LowerAlphabetic,
	"A":     markdown.UpperAlphabetic,
	"i":     markdown.LowerRoman,
	"I":     markdown.UpperRoman,
	"01":    markdown.DecimalZero,
	"1st":   markdown.Ordinal,
	"One":   markdown.CardinalText,
	"First": markdown.OrdinalText,
}

// odfNumeralFormat returns the format of a list's level. One that is not known gives digits.
func odfNumeralFormat(level element) markdown.NumeralFormat {
	name, _, _ := strings.Cut(level.attr("num-format"), ",")
	repeatsLetters := level.flag("num-letter-sync")
	switch {
	case name == "a" && repeatsLetters:
		return markdown.LowerLetter
	case name == "A" && repeatsLetters:
		return markdown.UpperLetter
	}
	return odfNumeralFormats[name]
}

// marker returns what stands before an item of a numbered list, such as "(b)" or "2.1". The counts are those of
// the items that it is nested in, and then its own.
func (s odfStyles) marker(style string, counts []int) string {
	own := s.numbered[odfListLevel{style: style, level: len(counts) - 1}]
	var numerals []string
	for level := max(len(counts)-own.shownLevels, 0); level < len(counts); level++ {
		if numbering, ok := s.numbered[odfListLevel{style: style, level: level}]; ok {
			numerals = append(numerals, markdown.Numeral(counts[level], numbering.format))
		}
	}
	return own.prefix + strings.Join(numerals, ".") + own.suffix
}

package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Position says where text stands in relation to its line.
type Position uint8

// The positions.
const (
	Baseline Position = iota
	Raised            // 10^6^
	Lowered           // H~2~O
)

// A Style is the formatting of a run of text that changes what it means. The zero value is plain text.
type Style struct {
	Struck   bool // ~~text~~
	Hidden   bool // [hidden: text], for text that the document holds but does not show
	Position Position
	// Link is the address in [text](address). One that is of no use to a reader is ignored: a place in the
	// same document ("#top"), a script, or a data: address.
	Link string
}

// The tick boxes.
const (
	Ticked   = "☒"
	Unticked = "☐"
)

// TickBox returns Ticked or Unticked.
func TickBox(ticked bool) string {
	if ticked {
		return Ticked
	}
	return Unticked
}

// runCost is what the memory for a run takes from the budget, in addition to its text.
const runCost = 32

// An Inline gathers the text of one paragraph as runs, each with a Style, and writes them as Markdown.
// Neighbouring runs of one style are merged, so a reader may add text in pieces of any size.
type Inline struct {
	budget *Budget
	text   strings.Builder
	runs   []run
	spaced bool // the text ends in white space that absorbs any more from AddCollapsed
}

// A run is a range of an Inline's text.
type run struct {
	start, end int
	style      Style
}

// NewInline returns an empty Inline.
func (b *Budget) NewInline() *Inline { return &Inline{budget: b} }

// Styled returns text with the marks of one style.
func (b *Budget) Styled(text string, style Style) string {
	if style == (Style{}) {
		return text
	}
	in := b.NewInline()
	in.Add(text, style)
	return in.String()
}

// Add adds text with its white space as it is. It drops soft hyphens, which would hide words from a search.
func (in *Inline) Add(text string, style Style) {
	text = strings.ReplaceAll(text, "\u00ad", "")
	if text == "" || !in.budget.spendOnText(len(text)) {
		return
	}
	start := in.text.Len()
	in.text.WriteString(text)
	in.spaced = strings.HasSuffix(text, "\n")
	if last := len(in.runs) - 1; last >= 0 && in.runs[last].style == style {
		in.runs[last].end = in.text.Len()
		return
	}
	if start > 0 || style.Link != "" {
		in.budget.Spend(int64(runCost + len(style.Link)))
	}
	in.runs = append(in.runs, run{start: start, end: in.text.Len(), style: style})
}

// AddCollapsed adds text from markup such as HTML, in which a run of white space stands for one space.
func (in *Inline) AddCollapsed(text string, style Style) {
	collapsed := make([]byte, 0, len(text))
	spaced := in.spaced
	for i := range len(text) {
		switch b := text[i]; {
		case b != ' ' && b != '\t' && b != '\n' && b != '\r':
			collapsed = append(collapsed, b)
			spaced = false
		case !spaced:
			collapsed = append(collapsed, ' ')
			spaced = true
		}
	}
	in.Add(string(collapsed), style)
	in.spaced = spaced
}

// Plain returns the text without any marks.
func (in *Inline) Plain() string { return in.text.String() }

// String returns the text as Markdown. White space at either end of a styled run stays outside its marks.
func (in *Inline) String() string { return in.render(in.runs, linkLayer) }

// A layer is one property of a Style. The marks of each layer enclose those of the next.
type layer int

const (
	linkLayer layer = iota
	hiddenLayer
	struckLayer
	positionLayer
	textLayer
)

// only returns the style with just the property of one layer.
func (s Style) only(l layer) Style {
	switch l {
	case linkLayer:
		return Style{Link: s.Link}
	case hiddenLayer:
		return Style{Hidden: s.Hidden}
	case struckLayer:
		return Style{Struck: s.Struck}
	default:
		return Style{Position: s.Position}
	}
}

// render returns consecutive runs with the marks of layer l and of those inside it.
func (in *Inline) render(runs []run, l layer) string {
	if len(runs) == 0 {
		return ""
	}
	if l == textLayer || (len(runs) == 1 && runs[0].style == Style{}) {
		return in.Plain()[runs[0].start:runs[len(runs)-1].end]
	}
	var out strings.Builder
	for len(runs) > 0 {
		style := runs[0].style.only(l)
		n := 1
		for n < len(runs) && runs[n].style.only(l) == style {
			n++
		}
		text := in.render(runs[:n], l+1)
		switch {
		case style.Link != "":
			writeLink(&out, text, style.Link)
		case style.Hidden:
			writeMarked(&out, "[hidden: ", text, "]")
		case style.Struck:
			writeMarked(&out, "~~", text, "~~")
		case style.Position == Lowered:
			writeMarked(&out, "~", text, "~")
		case style.Position == Raised && !readsPlainly(in.Plain()[:runs[0].start], text):
			writeMarked(&out, "^", text, "^")
		default:
			out.WriteString(text)
		}
		runs = runs[n:]
	}
	return out.String()
}

// splitSpace separates text from the white space at its ends.
func splitSpace(text string) (before, words, after string) {
	rest := strings.TrimLeftFunc(text, unicode.IsSpace)
	words = strings.TrimRightFunc(rest, unicode.IsSpace)
	return text[:len(text)-len(rest)], words, rest[len(words):]
}

// writeMarked writes each line of text between two marks.
func writeMarked(out *strings.Builder, opening, text, closing string) {
	for line := range strings.Lines(text) {
		before, words, after := splitSpace(line)
		if words == "" {
			out.WriteString(line)
		} else {
			out.WriteString(before + opening + words + closing + after)
		}
	}
}

var ordinalSuffixes = []string{"st", "nd", "rd", "th", "er", "re", "ère", "ème", "eme"}

// readsPlainly reports whether raised text means the same on the line: a sign such as ®, or the suffix of an
// ordinal number whose digits end the text before it.
func readsPlainly(before, raised string) bool {
	if strings.Trim(raised, "®™©℠°ºª \u00a0") == "" {
		return true
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	suffix := strings.ToLower(strings.TrimRight(raised, " \u00a0\t\n.,"))
	return unicode.IsDigit(last) && slices.Contains(ordinalSuffixes, suffix)
}

var (
	escapeSpace    = strings.NewReplacer(" ", "%20", "\t", "", "\n", "", "\r", "")
	escapeBrackets = strings.NewReplacer("(", "%28", ")", "%29")
)

// writeLink writes text with its address, or alone if it is the address.
func writeLink(out *strings.Builder, text, address string) {
	before, words, after := splitSpace(text)
	address = strings.TrimSpace(address)
	bare := strings.TrimSuffix(strings.TrimPrefix(words, "mailto:"), "/") ==
		strings.TrimSuffix(strings.TrimPrefix(address, "mailto:"), "/")
	if words == "" || bare || !isUsefulAddress(address) {
		out.WriteString(text)
		return
	}
	address = escapeSpace.Replace(address)
	if strings.Count(address, "(") != strings.Count(address, ")") {
		address = escapeBrackets.Replace(address)
	}
	out.WriteString(before + "[" + strings.ReplaceAll(words, "\n", " ") + "](" + address + ")" + after)
}

func isUsefulAddress(address string) bool {
	scheme, _, _ := strings.Cut(address, ":")
	return address != "" && address[0] != '#' &&
		!strings.EqualFold(scheme, "data") && !strings.EqualFold(scheme, "javascript")
}

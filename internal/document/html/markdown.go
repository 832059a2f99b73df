package html

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"remit/internal/document/markdown"
)

// A writer turns a page's tree into Markdown. It gathers text until a block starts or ends.
type writer struct {
	m     *markdown.Builder
	view  *view
	text  *markdown.Inline
	alts  []string // descriptions of pictures, written after the text so that they do not split a sentence
	level int      // how many lists are open
	// marker is set inside a list's item, until its first text has been written.
	marker string

	lastStyle textStyle // of the text that was added last
	afterGap  bool      // a margin, a picture or the edge of a box has come since then
}

// block writes the content of n on lines of its own.
func (w *writer) block(n *html.Node) {
	w.flush()
	if rows := w.view.gridRows(n); rows != nil {
		for _, cells := range rows {
			if slices.ContainsFunc(cells, func(cell *html.Node) bool { return w.view.boxes[cell].size > 0 }) {
				w.row(cells)
			}
		}
		return
	}
	if cells := w.view.sideBySide(n); cells != nil {
		w.row(cells)
		return
	}
	w.children(n)
	w.flush()
}

func (w *writer) children(n *html.Node) {
	for child := range n.ChildNodes() {
		w.node(child)
	}
}

var zeroWidth = strings.NewReplacer("\u200b", "", "\ufeff", "", "\x00", "")

// add adds text in the style of an element.
func (w *writer) add(text string, element *html.Node) {
	style := w.view.boxes[element].style
	if visibleSize(text) == 0 && strings.TrimSpace(text) != "" && strings.ContainsAny(text, " \u00a0") {
		text = " " // padding made of invisible characters
	}
	text = w.view.budget.Symbols(style.font, zeroWidth.Replace(text))
	if text == "" {
		return
	}
	if w.needsSpace(text, style) {
		text = " " + text
	}
	w.lastStyle = style
	w.afterGap = false
	if style.keepsLines {
		w.text.Add(text, style.markdown())
	} else {
		w.text.AddCollapsed(text, style.markdown())
	}
}

func (w *writer) node(n *html.Node) {
	if n.Type == html.TextNode {
		w.add(n.Data, n.Parent)
		return
	}
	b := w.view.boxes[n]
	w.afterGap = w.afterGap || b.gapBefore
	w.element(n)
	w.afterGap = w.afterGap || b.gapAfter
}

func (w *writer) element(n *html.Node) {
	if text, isReplaced := replacementText(n); isReplaced {
		w.replaced(n, text)
		return
	}
	switch n.Data {
	case "title":
	case "br":
		w.text.Add("\n", w.view.boxes[n].style.markdown())
	case "h1", "h2", "h3", "h4", "h5", "h6":
		w.flush()
		w.m.Heading(headingLevel(n), w.contentText(n))
	case "ul", "ol", "menu":
		w.list(n)
	case "table":
		w.table(n)
	case "blockquote":
		w.quote(n)
	case "pre", "xmp", "plaintext":
		w.preformatted(n)
	case "q":
		w.between("“", n, "”")
	case "button", "textarea", "mtd":
		w.between(" ", n, " ")
	case "msqrt":
		w.between("√(", n, ")")
	case "mfrac", "msup", "msub", "msubsup":
		w.formula(n)
	default:
		w.container(n)
	}
}

// container writes an element that has no meaning but its place on the page.
func (w *writer) container(n *html.Node) {
	switch flow := w.view.boxes[n].flow; {
	case flow == inlineFlow:
		w.children(n)
	case flow != besideFlow || isBlock(n.Data):
		w.block(n)
	case w.view.boxes[n].size == 1 && !strings.ContainsFunc(plainText(n), unicode.IsDigit):
		// Such as a dropped capital, which is part of a word.
		w.children(n)
	default:
		w.afterGap = true
		w.children(n)
		w.afterGap = true
	}
}

func (w *writer) between(before string, n *html.Node, after string) {
	w.add(before, n)
	w.children(n)
	w.add(after, n)
}

// replaced writes the text that stands for a picture or a form's control.
func (w *writer) replaced(n *html.Node, text string) {
	switch {
	case text == "":
	case n.Data == "img":
		style := w.view.boxes[n].style
		marks := markdown.Style{Link: style.marks.Link, Hidden: style.isHidden()}
		w.alts = append(w.alts, w.view.budget.Styled(text, marks))
	default:
		w.add(" "+text+" ", n)
	}
}

// formulaSigns holds what stands between the parts of a MathML element.
var formulaSigns = map[string][]string{"mfrac": {"/"}, "msup": {"^"}, "msub": {"_"}, "msubsup": {"_", "^"}}

func (w *writer) formula(n *html.Node) {
	signs := formulaSigns[n.Data]
	for i, part := range w.view.filledChildren(n) {
		if i > 0 && i <= len(signs) {
			w.add(signs[i-1], n)
		}
		if part.Data == "mi" || part.Data == "mn" || part.Data == "mo" {
			w.node(part)
			continue
		}
		w.add("(", n)
		w.node(part)
		w.add(")", n)
	}
}

// flush writes the gathered text.
func (w *writer) flush() {
	if w.text.Plain() == "" && w.alts == nil {
		return
	}
	text := strings.TrimSpace(w.text.String()) + "\n" + strings.Join(w.alts, "\n")
	w.text = w.view.budget.NewInline()
	w.alts = nil
	w.paragraph(text)
}

// paragraph writes text as a paragraph, or as an item if a list is open.
func (w *writer) paragraph(text string) {
	switch {
	case visibleSize(text) == 0:
	case w.level > 0:
		w.m.Item(w.level-1, cmp.Or(w.marker, " "), text)
		w.marker = ""
	default:
		w.m.Paragraph(text)
	}
}

// cellWriter returns a writer for text that has to fit in a cell or on a line.
func (w *writer) cellWriter() *writer {
	return &writer{view: w.view, m: w.view.budget.NewCell(), text: w.view.budget.NewInline()}
}

// cellText returns an element as the text of a cell.
func (w *writer) cellText(n *html.Node) string {
	cell := w.cellWriter()
	cell.node(n)
	cell.flush()
	return cell.m.String()
}

// contentText is cellText for what is inside an element.
func (w *writer) contentText(n *html.Node) string {
	cell := w.cellWriter()
	cell.block(n)
	return cell.m.String()
}

var numeralFormats = map[string]markdown.NumeralFormat{
	"a": markdown.LowerAlphabetic, "A": markdown.UpperAlphabetic, "i": markdown.LowerRoman, "I": markdown.UpperRoman,
}

func (w *writer) list(list *html.Node) {
	w.flush()
	w.level++
	first, increment := 1, 1
	if hasAttr(list, "reversed") {
		first, increment = len(w.view.filledChildren(list)), -1
	}
	number := nodeInt(list, "start", first)
	for child := range list.ChildNodes() {
		if child.Type != html.ElementNode || child.Data != "li" {
			w.node(child)
			continue
		}
		w.flush()
		number = nodeInt(child, "value", number)
		w.marker = markdown.PlainBullet
		if list.Data == "ol" {
			w.marker = markdown.Numeral(number, numeralFormats[nodeAttr(list, "type")]) + "."
		}
		w.block(child)
		w.marker = ""
		number += increment
	}
	w.flush()
	w.level--
}

func (w *writer) quote(n *html.Node) {
	if w.m.IsCell() {
		w.block(n)
		return
	}
	w.flush()
	inner := w.view.budget.NewBuilder()
	content := writer{view: w.view, m: inner, text: w.view.budget.NewInline()}
	content.block(n)
	if inner.String() != "" {
		quoted := "> " + strings.ReplaceAll(inner.String(), "\n", "\n> ")
		w.m.Paragraph(strings.ReplaceAll(quoted, "> \n", ">\n"))
	}
}

// preformatted adds a code block, with a fence longer than any run of backticks in it.
func (w *writer) preformatted(n *html.Node) {
	w.flush()
	text := strings.Trim(verbatimText(n), "\n")
	if w.m.IsCell() || strings.TrimSpace(text) == "" {
		w.m.Paragraph(text)
		return
	}
	longest := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	w.m.Paragraph(fence + "\n" + text + "\n" + fence)
}

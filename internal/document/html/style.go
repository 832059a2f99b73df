package html

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"remit/internal/document/markdown"
)

// A textStyle is how an element draws its text. Its children inherit it.
type textStyle struct {
	marks             markdown.Style
	font, size        string
	color, background string // as normalColor gives them, or "" if not known
	keepsLines        bool   // line ends in the source are line ends on the page
	removed           bool   // the element or an ancestor is not drawn at all
	invisible, tiny   bool   // a descendant may undo these
	// apart is the nearest element that may be drawn apart from its neighbours, or nil.
	apart *html.Node
}

func (s textStyle) isHidden() bool { return s.removed || s.invisible || s.tiny }

// markdown returns the marks for text in this style.
func (s textStyle) markdown() markdown.Style {
	marks := s.marks
	marks.Hidden = s.isHidden() || s.color != "" && s.color == s.background
	return marks
}

// withElement returns the style with what an element's name and attributes add.
func (s textStyle) withElement(n *html.Node, isBook bool) textStyle {
	switch n.Data {
	case "del", "s", "strike":
		s.marks.Struck = true
	case "sup":
		s.marks.Position = markdown.Raised
	case "sub":
		s.marks.Position = markdown.Lowered
	case "small", "big":
		s.size = n.Data
	case "textarea":
		s.keepsLines = true
	case "table":
		s.tiny = false // in most mail programs a table does not inherit the size of text
	case "font":
		s.font = cmp.Or(nodeAttr(n, "face"), s.font)
		s.color = cmp.Or(normalColor(keyword(n, "color")), s.color)
		s.size = cmp.Or(keyword(n, "size"), s.size)
		s.tiny = s.tiny && !hasAttr(n, "size")
	case "body":
		s.color = normalColor(keyword(n, "text"))
	case "a":
		s.color = ""
		// In a book, an address without a scheme leads to another chapter, and means nothing outside it.
		address := strings.TrimSpace(nodeAttr(n, "href"))
		if parsed, err := url.Parse(address); !isBook || err != nil || parsed.IsAbs() {
			s.marks.Link = address
		}
	}
	s.background = cmp.Or(normalColor(keyword(n, "bgcolor")), s.background)
	if hasAttr(n, "background") {
		s.background = ""
	}
	return s
}

// withCSS returns the style with what an element's CSS properties add.
func (s textStyle) withCSS(css map[string]string) textStyle {
	s.marks.Struck = s.marks.Struck || strings.Contains(css["text-decoration"], "line-through")
	switch css["vertical-align"] {
	case "super":
		s.marks.Position = markdown.Raised
	case "sub":
		s.marks.Position = markdown.Lowered
	}
	s.font = cmp.Or(css["font-family"], css["font"], s.font)
	s.color = cmp.Or(normalColor(css["color"]), s.color)
	s.background = cmp.Or(normalColor(css["background"]), s.background)
	if css["background-image"] != "" {
		s.background = ""
	}
	if value := css["white-space"]; value != "" {
		s.keepsLines = strings.HasPrefix(value, "pre") || value == "break-spaces"
	}
	if value := css["visibility"]; value != "" {
		s.invisible = value == "hidden" || value == "collapse"
	}
	if value := cmp.Or(css["font-size"], css["font"]); value != "" {
		s.size = value
		size, unit := parseLength(value)
		s.tiny = size == 0 && unit != value || size <= 1 && (unit == "px" || unit == "pt")
	}
	return s
}

// isRemoved reports whether neither an element nor anything in it is drawn.
func isRemoved(n *html.Node, css map[string]string) bool {
	if n.Data == "html" || n.Data == "body" {
		return false // a page that hides itself is shown by a script
	}
	isClosed := hasAttr(n, "hidden") || n.Data == "dialog" && !hasAttr(n, "open")
	isFlat := isZero(css["max-height"]) || isZero(css["height"])
	return css["display"] == "none" ||
		isClosed && css["display"] == "" ||
		isZero(css["opacity"]) ||
		isFlat && css["overflow"] == "hidden" ||
		isOffScreen(css["left"]) || isOffScreen(css["top"]) || isOffScreen(css["text-indent"])
}

// parseLength splits a value such as "12px". For one that starts with no number, unit is the whole value.
func parseLength(value string) (number float64, unit string) {
	unit = strings.TrimLeft(value, "+-.0123456789")
	number, err := strconv.ParseFloat(value[:len(value)-len(unit)], 64)
	if err != nil { // it is a keyword, which may start with a hyphen, as -webkit-xxx-large does
		return 0, value
	}
	return number, unit
}

func isZero(value string) bool {
	number, unit := parseLength(value)
	return number == 0 && unit != value
}

func isOffScreen(value string) bool {
	const farLeft = -999
	number, _ := parseLength(value)
	return number <= farLeft
}

const white = "#ffffff"

// normalColor gives the usual spellings of one colour the same form. It returns "" for a value that sets none.
func normalColor(value string) string {
	switch value = strings.ReplaceAll(value, " ", ""); value {
	case "white", "rgb(255,255,255)":
		return white
	case "black", "rgb(0,0,0)":
		return "#000000"
	case "inherit", "transparent", "none":
		return ""
	}
	if len(value) == len("#rgb") && value[0] == '#' {
		return string([]byte{'#', value[1], value[1], value[2], value[2], value[3], value[3]})
	}
	return value
}

// A flow says how an element stands among its neighbours.
type flow uint8

const (
	inlineFlow flow = iota // in a line of text
	blockFlow              // on lines of its own
	besideFlow             // in a box next to others
	rowFlow                // on lines of its own, with its children next to each other
)

func flowOf(n *html.Node, css map[string]string) flow {
	display := css["display"]
	side := css["float"]
	if n.Data == "table" {
		side = cmp.Or(side, keyword(n, "align"))
	}
	switch {
	case side == "left", side == "right", display == "table-cell", strings.HasPrefix(display, "inline-"):
		return besideFlow
	case n.Data == "tr", display == "table-row",
		display == "flex" && !strings.Contains(css["flex-direction"], "column"):
		return rowFlow
	case display == "inline":
		return inlineFlow
	case display == "block", display == "flex", display == "grid", display == "list-item", display == "table",
		display == "flow-root", isBlock(n.Data):
		return blockFlow
	}
	return inlineFlow
}

func isBlock(name string) bool {
	switch name {
	case "p", "div", "section", "article", "aside", "header", "footer", "nav", "main", "figure", "figcaption", "hr",
		"dl", "dt", "dd", "li", "address", "details", "summary", "center", "caption", "table", "td", "th", "text",
		"form", "fieldset", "legend", "dialog", "hgroup", "noscript", "mtr":
		return true
	}
	return false
}

package docxwrite

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"remit/internal/document"
	"remit/internal/document/word"
	"remit/internal/fault"
)

const (
	// MaxMarkdownBytes is the most Markdown that Make takes, which is several hundred pages.
	MaxMarkdownBytes = 2 << 20
	// maxMarkdownDepth bounds the nesting of lists, quotes and emphasis.
	maxMarkdownDepth = 64
)

// A maker writes the body of a new document.
type maker struct {
	source   []byte
	body     strings.Builder
	links    []string // their addresses, in the order of their ids
	lists    []list   // in the order of their ids, which count from 1
	warnings []string
	err      error
}

// A list is one Markdown list, which has its own numbering in Word.
type list struct {
	ordered      bool
	level, start int
}

// A nesting is where a block lies.
type nesting struct {
	lists, quotes int  // how many of each it is in
	tight         bool // its list has no blank lines between items
	// marker holds the numbering of the list item that the block is in, until a paragraph has taken it.
	marker *string
}

// Make returns a Word file that shows GitHub Flavored Markdown, with a style for each kind of block.
func Make(source string, limits document.Limits) (document.Made, error) {
	if len(source) > MaxMarkdownBytes {
		return document.Made{}, fault.New(fault.LimitExceeded,
			"The content is over %d bytes of Markdown. Divide it among several documents.", MaxMarkdownBytes)
	}
	if err := checkCharacters("The content", source); err != nil {
		return document.Made{}, err
	}
	m := &maker{source: []byte(lineEnds.Replace(strings.TrimPrefix(source, "\ufeff")))}
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(m.source))
	if isDeeperThan(root, maxMarkdownDepth) {
		return document.Made{}, fault.New(fault.LimitExceeded,
			"The Markdown is nested more than %d deep. Simplify it.", maxMarkdownDepth)
	}
	m.blocks(root, nesting{})
	if m.err != nil {
		return document.Made{}, m.err
	}
	if m.body.Len() == 0 {
		m.body.WriteString("<w:p/>")
	}
	content, err := m.build()
	if err != nil {
		return document.Made{}, err
	}
	after, err := readText(sectionOf(content), limits)
	return document.Made{Content: content, After: after, Summary: "a Word document", Warnings: m.warnings}, err
}

func isDeeperThan(n ast.Node, depth int) bool {
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		if depth == 0 || isDeeperThan(child, depth-1) {
			return true
		}
	}
	return false
}

func (m *maker) blocks(parent ast.Node, in nesting) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Heading:
			m.paragraph(fmt.Sprint("Heading", n.Level), in, m.inlines(n, format{}))
		case *ast.Paragraph, *ast.TextBlock:
			if n.HasChildren() {
				m.paragraph(in.textStyle(), in, m.inlines(n, format{}))
			}
		case *ast.Blockquote:
			inner := in
			inner.quotes++
			m.blocks(n, inner)
		case *ast.List:
			m.list(n, in)
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			m.paragraph("SourceCode", in, format{code: true}.run(m.lines(n)))
		case *ast.HTMLBlock:
			html := string(n.Lines().Value(m.source))
			if n.HasClosure() {
				html += string(n.ClosureLine.Value(m.source))
			}
			m.paragraph(in.textStyle(), in, format{}.run(strings.TrimSuffix(html, "\n")))
		case *ast.ThematicBreak:
			m.paragraph("Rule", in, "")
		case *gfm.Table:
			m.showMarker(in)
			m.table(n, in)
		}
	}
}

// lines returns the text of a block of code.
func (m *maker) lines(n ast.Node) string {
	return strings.TrimSuffix(string(n.Lines().Value(m.source)), "\n")
}

// textStyle returns the style of ordinary text.
func (in nesting) textStyle() string {
	switch {
	case in.quotes > 0:
		return "Quote"
	case in.tight:
		return "ListParagraph"
	default:
		return "Normal"
	}
}

// indent returns the left margin, in twentieths of a point.
func (in nesting) indent() int { return min(in.lists+in.quotes, word.ListLevels) * indentStep }

// paragraph writes a paragraph of runs. The first in a list item takes the item's bullet or number.
func (m *maker) paragraph(style string, in nesting, runs string) {
	properties := `<w:pStyle w:val="` + style + `"/>`
	switch {
	case in.marker != nil && *in.marker != "":
		properties += *in.marker
		*in.marker = ""
		if in.quotes > 0 {
			properties += fmt.Sprintf(`<w:ind w:left="%d" w:hanging="%d"/>`, in.indent(), markerWidth)
		}
	case in.lists > 0, in.quotes > 1, in.quotes == 1 && style != "Quote":
		properties += fmt.Sprintf(`<w:ind w:left="%d"/>`, in.indent())
	}
	m.body.WriteString("<w:p><w:pPr>" + properties + "</w:pPr>" + runs + "</w:p>")
}

func (m *maker) list(n *ast.List, in nesting) {
	m.showMarker(in)
	level := min(in.lists, word.ListLevels-1)
	if in.lists >= word.ListLevels {
		addOnce(&m.warnings, fmt.Sprintf("lists nested more than %d deep share the last level", word.ListLevels))
	}
	m.lists = append(m.lists, list{ordered: n.IsOrdered(), level: level, start: n.Start})
	numbering := fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, level, len(m.lists))
	for item := n.FirstChild(); item != nil; item = item.NextSibling() {
		marker := numbering
		inner := nesting{lists: in.lists + 1, quotes: in.quotes, tight: n.IsTight, marker: &marker}
		m.blocks(item, inner)
		m.showMarker(inner)
	}
}

// showMarker writes an empty paragraph if a list item's bullet or number has not been shown yet.
func (m *maker) showMarker(in nesting) {
	if in.marker != nil && *in.marker != "" {
		m.paragraph(in.textStyle(), in, "")
	}
}

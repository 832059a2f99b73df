package html

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"remit/internal/document/markdown"
	"remit/internal/fault"
)

// nodeCost is what each token takes from the budget. It is about the size of an html.Node.
const nodeCost = 128

// tagCost is what each tag of a web page takes from the budget, for its node, its box and the text after it.
const tagCost = 2 * nodeCost

// maxDepth bounds the nesting of elements, and so the writer's recursion.
const maxDepth = 512

var errTooDeep = fault.New(fault.LimitExceeded,
	"The document nests its content more than %d deep. Convert it to a PDF.", maxDepth)

// selfClosedText matches a tag that only XHTML may close at once.
var selfClosedText = regexp.MustCompile(`<(title|script|textarea|iframe)(\s[^<>]*)?/>`)

// Parse parses a web page or the body of a mail, as a browser does. It fails with fault.LimitExceeded.
func Parse(budget *markdown.Budget, source string) (*Page, error) {
	if selfClosedText.MatchString(source) {
		page, err := ParseXHTML(budget, strings.NewReader(source))
		if err != nil {
			return nil, err
		}
		page.isBook = false
		return page, nil
	}
	if !budget.Spend(int64(strings.Count(source, "<")) * tagCost) {
		return nil, budget.Err()
	}
	root, err := html.ParseWithOptions(strings.NewReader(source), html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, errTooDeep // the only markup that the parser refuses
	}
	page := &Page{budget: budget, root: root}
	for n := range elementsNamed(root, "style") {
		if appliesOnScreen(keyword(n, "media")) {
			page.AddStyleSheet(verbatimText(n))
		}
	}
	return page, nil
}

// ParseXHTML parses a book's chapter. An XML parser would refuse the loose markup of many books, and
// html.Parse would take all that follows <title/> or <script/> for its content. It fails with
// fault.LimitExceeded or with the error of r.
func ParseXHTML(budget *markdown.Budget, r io.Reader) (*Page, error) {
	toUTF8 := transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder())
	z := html.NewTokenizer(transform.NewReader(r, toUTF8))
	z.AllowCDATA(true)
	root := &html.Node{Type: html.DocumentNode}
	page := &Page{budget: budget, root: root, isBook: true}
	open := openElements{root}
	for z.Next() != html.ErrorToken && budget.Spend(nodeCost) {
		token := z.Token()
		if token.Type != html.StartTagToken || !isCode(token.Data) {
			z.NextIsNotRawText()
		}
		isStyleSheet := token.Type == html.TextToken && open.top().Data == "style"
		if isStyleSheet && appliesOnScreen(keyword(open.top(), "media")) {
			page.AddStyleSheet(token.Data)
		}
		open.add(token)
		if len(open) > maxDepth {
			return nil, errTooDeep
		}
	}

	if budget.Err() != nil {
		return nil, budget.Err()
	}
	if !errors.Is(z.Err(), io.EOF) {
		return nil, z.Err()
	}
	return page, nil
}

func isCode(name string) bool { return name == "script" || name == "style" }

// openElements is the path from the root to the element being filled.
type openElements []*html.Node

func (o *openElements) top() *html.Node { return (*o)[len(*o)-1] }

// add adds a token to the tree. It ignores namespace prefixes, and end tags that match no open element.
func (o *openElements) add(token html.Token) {
	name := token.Data[strings.IndexByte(token.Data, ':')+1:]
	switch token.Type {
	case html.TextToken:
		if !isCode(o.top().Data) {
			o.top().AppendChild(&html.Node{Type: html.TextNode, Data: token.Data})
		}
	case html.StartTagToken, html.SelfClosingTagToken:
		for endedBy(o.top().Data, name) {
			*o = (*o)[:len(*o)-1]
		}
		node := &html.Node{Type: html.ElementNode, Data: name, Attr: token.Attr}
		o.top().AppendChild(node)
		if token.Type == html.StartTagToken && !isVoid(name) {
			*o = append(*o, node)
		}
	case html.EndTagToken:
		for i := len(*o) - 1; i > 0; i-- {
			if (*o)[i].Data == name {
				*o = (*o)[:i]
				break
			}
		}
	default:
	}
}

// endedBy reports whether the start of next ends an element left open.
func endedBy(open, next string) bool {
	switch open {
	case "p":
		return next == "p" || next == "li" || next == "tr" || next == "td" || next == "th"
	case "li", "tr":
		return next == open
	case "dt", "dd":
		return next == "dt" || next == "dd"
	case "td", "th":
		return next == "td" || next == "th" || next == "tr"
	case "head":
		return next == "body"
	}
	return false
}

// isVoid reports whether an HTML element never has content or an end tag.
func isVoid(name string) bool {
	switch name {
	case "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr":
		return true
	}
	return false
}

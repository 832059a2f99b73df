package office

import (
	"cmp"
	"encoding/xml"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"remit/internal/document/ooxml"
	"remit/internal/fault"
)

// maxDepth bounds the nesting of elements, and so the readers' recursion.
const maxDepth = 512

// A walker is the position in one XML part. After an error every loop over the part ends, so its callers
// need not check for errors until container.walk returns.
type walker struct {
	c       *container
	decoder *xml.Decoder
	depth   int
	err     error
}

// An element is an XML element whose start tag has just been read. Its content can be read once, and only
// before its next sibling. Whatever is not read is skipped.
type element struct {
	name  string // without its prefix; empty for the text that nodes yields
	space string
	attrs []xml.Attr
	data  string // of text
	w     *walker
	depth int
}

// walk calls visit with the root element of a part.
func (c *container) walk(part string, visit func(root element)) error {
	r, err := c.open(part)
	if err != nil {
		return err
	}
	defer r.Close()
	w := &walker{c: c, decoder: xml.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))}
	w.decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return r, nil // decoded already, or its label could not have been read
		}
		return charset.NewReaderLabel(label, r)
	}
	if strings.HasSuffix(part, ".vml") { // Excel writes <br> in these without closing it
		w.decoder.Strict = false
		w.decoder.AutoClose = []string{"br"}
	}
	for root := range (element{w: w}).children() {
		visit(root)
		break
	}
	if w.err != nil {
		return ooxml.Damaged(part, w.err)
	}
	return c.Err()
}

// walkOptional walks a part that the document can be read without. If it is
// there but damaged, a caveat says that what it holds is left out.
func (c *container) walkOptional(part, what string, visit func(root element)) {
	if c.has(part) {
		c.tolerate(c.walk(part, visit), what)
	}
}

// tolerate turns an error in an optional part into a caveat. An exceeded limit still stops the whole
// extraction.
func (c *container) tolerate(err error, what string) {
	switch {
	case fault.Is(err, fault.LimitExceeded):
		c.Stop(err)
	case err != nil:
		c.Caveat("Some of the " + what + " could not be read.")
	}
}

// next returns the next token, or nil after an error.
func (w *walker) next() xml.Token {
	if w.err == nil {
		w.err = w.c.Err()
	}
	if w.err != nil {
		return nil
	}
	var token xml.Token
	token, w.err = w.decoder.Token()
	switch token.(type) {
	case xml.StartElement:
		w.depth++
		if w.depth > maxDepth {
			w.err = fault.New(fault.LimitExceeded,
				"The document nests its content more than %d deep. Simplify it, or save it as a PDF.", maxDepth)
			return nil
		}
	case xml.EndElement:
		w.depth--
	}
	return token
}

// scan yields the children of e or, if deep is set, all its descendants. It includes text nodes if text is
// set.
func (e element) scan(deep, text bool) iter.Seq[element] {
	return func(yield func(element) bool) {
		w := e.w
		for w != nil && w.err == nil && w.depth >= e.depth {
			wanted := deep || w.depth == e.depth
			switch token := w.next().(type) {
			case xml.StartElement:
				if !wanted {
					continue
				}
				inner := element{
					name:  token.Name.Local,
					space: token.Name.Space,
					attrs: token.Attr,
					w:     w,
					depth: w.depth,
				}
				if !yield(inner) {
					return
				}
			case xml.CharData:
				if wanted && text && !yield(element{data: string(token)}) {
					return
				}
			}
		}
	}
}

// children yields the elements directly in e.
func (e element) children() iter.Seq[element] { return e.scan(false, false) }

// nodes yields the elements and the text directly in e.
func (e element) nodes() iter.Seq[element] { return e.scan(false, true) }

// find yields the elements of the given names at any depth in e.
func (e element) find(names ...string) iter.Seq[element] {
	return func(yield func(element) bool) {
		for inner := range e.scan(true, false) {
			if slices.Contains(names, inner.name) && !yield(inner) {
				return
			}
		}
	}
}

// text returns all the text in e, at any depth.
func (e element) text() string {
	var b strings.Builder
	for node := range e.scan(true, true) {
		b.WriteString(node.data)
	}
	return b.String()
}

// skip passes over the rest of e, so that find does not look inside it.
func (e element) skip() {
	for e.w.err == nil && e.w.depth >= e.depth {
		e.w.next()
	}
}

// attr returns the attribute of that name, whatever its prefix, or "".
func (e element) attr(name string) string {
	for _, a := range e.attrs {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}

func (e element) intAttr(name string, fallback int) int { return intOr(e.attr(name), fallback) }

// hasAttr reports whether e has an attribute, even an empty one.
func (e element) hasAttr(name string) bool {
	return slices.ContainsFunc(e.attrs, func(a xml.Attr) bool { return a.Name.Local == name })
}

// flag reports whether a boolean attribute is there and is true.
func (e element) flag(name string) bool { return ooxml.IsOn(cmp.Or(e.attr(name), "0")) }

// floatOr returns text as a finite number, or else fallback.
func floatOr(text string, fallback float64) float64 {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return fallback
	}
	return n
}

// intOr returns text as a number within 32 bits, or else fallback.
func intOr(text string, fallback int) int {
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil {
		return fallback
	}
	return int(n)
}

// relAttr returns an attribute that names a relationship, such as r:id.
func (e element) relAttr(name string) string {
	for _, a := range e.attrs {
		if a.Name.Local == name && strings.HasSuffix(a.Name.Space, "/relationships") {
			return a.Value
		}
	}
	return ""
}

// keyAttr returns an attribute whose value will be used many times as a map key. It truncates the value, so
// that a huge one cannot make every lookup slow.
func (e element) keyAttr(name string) string {
	const longest = 512
	value := e.attr(name)
	return strings.ToValidUTF8(value[:min(len(value), longest)], "")
}

package ooxml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"strings"

	"remit/internal/fault"
)

// maxDepth bounds the nesting of elements, and so the recursion of those who walk them.
const maxDepth = 512

// An Element is an XML element whose start tag has been read, with its place in the part's bytes. Its content
// can be read once, by Children or Text, and only before its next sibling. Whatever is not read is skipped. Its
// other methods work at any time, so an Element may be kept.
type Element struct {
	Name  string // without its prefix
	Space string // its namespace
	Attrs []xml.Attr

	Start        int // the offset of its start tag
	ContentStart int // the offset after its start tag

	contentEnd, end int // end is 0 until the end tag has been read
	w               *walker
}

// A walker is the position in one part. After an error every loop over the part ends.
type walker struct {
	content []byte
	decoder *xml.Decoder
	open    []*Element // those whose end tag has not been read, outermost first
	err     error
}

// Walk reads a part, calls visit with its root element, and returns the content that the offsets refer to.
func (p *Package) Walk(part string, visit func(root *Element)) ([]byte, error) {
	content, err := p.Read(part)
	if err != nil {
		return nil, err
	}
	return content, Walk(part, content, visit)
}

// Walk calls visit with the root element of content, and fails if that is not well formed up to its end tag. The
// name of the part is for errors.
func Walk(part string, content []byte, visit func(root *Element)) error {
	notUTF8 := fault.New(fault.UnsupportedFormat,
		"The document's part %.100q is not in UTF-8, so Remit cannot change it. "+
			"Open the document in Office or LibreOffice, and save it again.", part)
	if bytes.HasPrefix(content, []byte{0xff, 0xfe}) || bytes.HasPrefix(content, []byte{0xfe, 0xff}) {
		return notUTF8
	}
	w := &walker{content: content, decoder: xml.NewDecoder(bytes.NewReader(content))}
	w.decoder.CharsetReader = func(string, io.Reader) (io.Reader, error) { return nil, notUTF8 }
	for w.err == nil {
		if root, _ := w.next(); root != nil {
			visit(root)
			root.finish()
			break
		}
	}
	if errors.Is(w.err, io.EOF) {
		w.err = errors.New("it is empty")
	}
	if w.err != nil {
		return Damaged(part, w.err)
	}
	return nil
}

// next reads one token, and returns it if it is a start tag or text. The text is valid until the next call.
func (w *walker) next() (*Element, []byte) {
	start := int(w.decoder.InputOffset())
	var token xml.Token
	token, w.err = w.decoder.Token()
	end := int(w.decoder.InputOffset())
	switch token := token.(type) {
	case xml.StartElement:
		if len(w.open) == maxDepth {
			w.err = fault.New(fault.LimitExceeded,
				"The document nests its content more than %d deep. Simplify it.", maxDepth)
			return nil, nil
		}
		e := &Element{Name: token.Name.Local, Space: token.Name.Space, Attrs: token.Attr, w: w}
		e.Start, e.ContentStart = start, end
		w.open = append(w.open, e)
		return e, nil
	case xml.EndElement:
		e := w.open[len(w.open)-1]
		e.contentEnd, e.end = start, end
		w.open = w.open[:len(w.open)-1]
	case xml.CharData:
		return nil, token
	}
	return nil, nil
}

// isOpen reports whether more of e's content can be read.
func (e *Element) isOpen() bool { return e.end == 0 && e.w.err == nil }

// finish skips the rest of e. After an error, it gives e no content.
func (e *Element) finish() {
	for e.isOpen() {
		e.w.next()
	}
	if e.end == 0 {
		e.contentEnd, e.end = e.ContentStart, e.ContentStart
	}
}

// Children yields the elements directly in e.
func (e *Element) Children() iter.Seq[*Element] {
	return func(yield func(*Element) bool) {
		for e.isOpen() {
			child, _ := e.w.next()
			if child == nil {
				continue
			}
			more := yield(child)
			child.finish()
			if !more {
				return
			}
		}
	}
}

// Text returns all the text in e, at any depth, with its entities decoded.
func (e *Element) Text() string {
	var text strings.Builder
	for e.isOpen() {
		_, data := e.w.next()
		text.Write(data)
	}
	return text.String()
}

// ContentEnd returns the offset of e's end tag, or ContentStart if e is SelfClosing. It skips any of e that has
// not been read.
func (e *Element) ContentEnd() int {
	e.finish()
	return e.contentEnd
}

// End returns the offset after e's end tag. It skips any of e that has not been read.
func (e *Element) End() int {
	e.finish()
	return e.end
}

// Attr returns the attribute of that name, whatever its prefix, or "".
func (e *Element) Attr(name string) string {
	for _, a := range e.Attrs {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}

// IsOn reports whether the value of an on-off attribute is on. An empty value is, as in <w:strike/>.
func IsOn(value string) bool { return value != "0" && value != "false" && value != "off" }

// Tag returns e's start tag as it is written.
func (e *Element) Tag() string { return string(e.w.content[e.Start:e.ContentStart]) }

// Source returns the whole of e as it is written. It skips any of e that has not been read.
func (e *Element) Source() string { return string(e.w.content[e.Start:e.End()]) }

// SelfClosing reports whether e is written as one tag, such as <row/>.
func (e *Element) SelfClosing() bool { return e.w.content[e.ContentStart-2] == '/' }

// Prefix returns the prefix of e's name with its colon, such as "w:", or "" if it has none.
func (e *Element) Prefix() string {
	name := e.w.content[e.Start+1 : e.ContentStart]
	name = name[:bytes.IndexAny(name, " \t\r\n/>")]
	return string(name[:len(name)-len(e.Name)])
}

// Package docxwrite changes and makes Word files. Replace splices the XML of a document, so that every byte
// that a change does not touch stays as it was. Make builds a new document from Markdown. Both describe their
// result with the text that package office reads back from it.
package docxwrite

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"remit/internal/document"
	"remit/internal/document/office"
	"remit/internal/document/ooxml"
	"remit/internal/fault"
)

// The namespaces of Word's elements.
const (
	wordSpace       = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
	strictWordSpace = "http://purl.oclc.org/ooxml/wordprocessingml/main"
)

// wordName returns the name of one of Word's own elements, or "" for any other, such as an equation's.
func wordName(e *ooxml.Element) string {
	if e.Space == wordSpace || e.Space == strictWordSpace {
		return e.Name
	}
	return ""
}

// readText returns a Word file as Markdown, with a heading for each part after the body.
func readText(src *io.SectionReader, limits document.Limits) (string, error) {
	text, err := office.Extract(src, document.Options{}, limits)
	var blocks []string
	for _, section := range text.Sections {
		if section.Name != "" {
			blocks = append(blocks, "## "+section.Name)
		}
		if section.Text != "" {
			blocks = append(blocks, section.Text)
		}
	}
	return strings.Join(blocks, "\n\n") + "\n", err
}

func sectionOf(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// checkCharacters refuses text that XML cannot hold. The message calls the text what.
func checkCharacters(what, text string) error {
	if !utf8.ValidString(text) {
		return fault.New(fault.InvalidArgument, "%s is not valid UTF-8. Send it as text.", what)
	}
	for _, r := range text {
		if !ooxml.Allowed(r) {
			return fault.New(fault.InvalidArgument,
				"%s has the character %U, which a Word file cannot hold. Leave it out.", what, r)
		}
	}
	return nil
}

// textElement returns an element, such as w:t, that holds text with its spaces.
func textElement(name, text string) string {
	if text == "" {
		return ""
	}
	return "<" + name + ` xml:space="preserve">` + ooxml.Escape(text) + "</" + name + ">"
}

// runContent returns the elements of a run that show text, in which tabs and line breaks have their own.
func runContent(prefix, text string) string {
	var out strings.Builder
	for {
		i := strings.IndexAny(text, "\t\n")
		if i < 0 {
			return out.String() + textElement(prefix+"t", text)
		}
		name := "tab"
		if text[i] == '\n' {
			name = "br"
		}
		out.WriteString(textElement(prefix+"t", text[:i]) + "<" + prefix + name + "/>")
		text = text[i+1:]
	}
}

// addOnce appends a message to a list, unless it is empty or already there.
func addOnce(list *[]string, message string) {
	if message != "" && !slices.Contains(*list, message) {
		*list = append(*list, message)
	}
}

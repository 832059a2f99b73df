// Package rtf turns Rich Text Format into Markdown, and recovers the HTML or plain text that Outlook wraps in
// it. It reads only the bytes that it is given, and opens no picture or embedded object.
package rtf

import (
	"fmt"
	"io"
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/word"
	"remit/internal/fault"
)

const (
	cutOffCaveat    = "The file is cut off, so the end of its text may be missing. Look for a complete copy."
	strayCaveat     = "The file has text after its closing brace. It is included, but a word processor may not show it."
	picturesCaveat  = "The document has pictures and no text. Save it as a PDF to have any words in them recognised."
	codePageCaveat  = "Some text is in a code page that is not known, so its letters may be wrong. Save it as .docx."
	checkBoxCaveat  = "The file does not say whether its check boxes are ticked. They are shown as " + unknownBox + "."
	equationsCaveat = "Equations are written on one line, and may lack some signs. Open the document to check them."
)

// Extract returns the body of a document, and a section each for its notes, comments, headers and footers.
func Extract(src *io.SectionReader, _ document.Options, limits document.Limits) (document.Text, error) {
	r, err := open(src, limits)
	if err != nil {
		return document.Text{}, err
	}
	body := r.readDocument()
	sections := word.Sections(body, r.notes.sections())
	if err := r.budget.Err(); err != nil {
		return document.Text{}, err
	}

	if r.lexer.depth > 0 {
		r.budget.Caveat(cutOffCaveat)
	}
	if r.lexer.strayBrace {
		r.budget.Caveat(strayCaveat)
	}
	if r.sawPicture && !r.sawBodyText {
		r.budget.Caveat(picturesCaveat)
	} else if r.sawLargePicture {
		r.budget.Caveat(document.LargePicturesCaveat)
	}
	return document.Text{Format: "rtf", Sections: sections, Caveats: r.budget.Caveats()}, nil
}

// An Original is the body of a mail as it was before Outlook wrapped it in RTF.
type Original struct {
	HTML bool   // otherwise it is plain text
	Text string // in UTF-8, whatever character set the HTML declares
}

// Unwrap returns the HTML or plain text that a document encapsulates, as [MS-OXRTFEX] describes. It returns
// false for a document that was written as RTF, which Extract reads.
func Unwrap(src *io.SectionReader, limits document.Limits) (original Original, wrapped bool, err error) {
	r, err := open(src, limits)
	if err != nil {
		return Original{}, false, err
	}
	origin := findOrigin(*r.lexer)
	if origin == "" {
		return Original{}, false, nil
	}
	r.unwrapping = true
	text := r.readPlain()
	if err := r.budget.Err(); err != nil {
		return Original{}, false, err
	}
	return Original{HTML: origin == "fromhtml", Text: text}, true, nil
}

// findOrigin returns the control word fromhtml or fromtext, if a document's first tokens include it.
func findOrigin(l lexer) string {
	const firstTokens = 10
	for range firstTokens {
		if t := l.next(); t.is("fromtext") || (t.is("fromhtml") && t.on()) {
			return t.text
		}
	}
	return ""
}

// open returns a reader that stands inside the document's outermost group.
func open(src *io.SectionReader, limits document.Limits) (*reader, error) {
	if err := limits.CheckSize(src.Size()); err != nil {
		return nil, err
	}
	var source strings.Builder
	source.Grow(int(src.Size()))
	if _, err := io.Copy(&source, io.NewSectionReader(src, 0, src.Size())); err != nil {
		return nil, fmt.Errorf("reading the document: %w", err)
	}
	data := strings.TrimLeft(source.String(), "\ufeff \t\r\n")
	if !strings.HasPrefix(data, `{\rtf`) {
		return nil, fault.New(fault.UnsupportedFormat, "This file is not in Rich Text Format. Read it as source.")
	}
	return newReader(data, markdown.NewBudget(limits.InflatedBytes)), nil
}

// Package doc turns the binary documents of Word 6 to Word 2003 (.doc) into Markdown, which reads as the same
// document does when package office reads it as .docx. It follows no link and runs no macro.
//
// Names such as FIB, PLC and sprm are those of the format's specification, [MS-DOC].
package doc

import (
	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/ole"
	"remit/internal/document/word"
)

const (
	embeddedCaveat = "Embedded objects, such as equations, charts and other files, are left out. " +
		"Open the document, or a PDF of it, to see them."
	subdocumentsCaveat = "The subdocuments of this master document are separate files, and are left out."
	damageCaveat       = "The document is damaged, so some text or formatting may be missing. " +
		"Open it in Word or LibreOffice, and save it as .docx."
)

func errDamaged() error { return ole.Damaged("Word document") }

// A reader holds what the stories of a document share.
type reader struct {
	*markdown.Budget
	*file
	fonts      []font
	pieces     []piece
	characters formatRuns
	paragraphs formatRuns
	styles     []style
	lists      []*word.List
	footnotes  notes
	endnotes   notes
	drawings   drawings

	hasWords, hasPictures, hasLargePicture bool // in what has been read so far
}

// Extract returns the body of a Word document, and a section each for its notes, comments, headers and footers.
func Extract(root *ole.Storage, limits document.Limits) (document.Text, error) {
	f, err := openFile(root)
	if err != nil {
		return document.Text{}, err
	}
	r := &reader{Budget: markdown.NewBudget(limits.InflatedBytes), file: f}
	r.fonts = f.readFonts()
	if err := r.readPieces(); err != nil {
		return document.Text{}, err
	}
	r.characters = r.readCharacterRuns()
	r.paragraphs = r.readParagraphRuns()
	r.readStyles()
	r.readLists()
	r.footnotes = r.readNotes(footnoteStory, footnoteReferencesPart, footnoteTextsPart, "")
	r.endnotes = r.readNotes(endnoteStory, endnoteReferencesPart, endnoteTextsPart, "e")
	r.readDrawings()
	if !f.old && len(f.part(subdocumentsPart)) > 0 {
		r.Caveat(subdocumentsCaveat)
	}

	sections := r.sections()
	if r.Err() != nil {
		return document.Text{}, r.Err()
	}
	return document.Text{Format: ole.Word, Sections: sections, Macros: f.hasMacros(root), Caveats: r.Caveats()}, nil
}

// Identify reports whether a Word document has macros. It fails as Extract does for one that is encrypted.
func Identify(root *ole.Storage) (macros bool, err error) {
	f, err := openFile(root)
	if err != nil {
		return false, err
	}
	return f.hasMacros(root), nil
}

func (r *reader) sections() []document.Section {
	body := r.NewBuilder()
	r.writeStory(body, r.stories[mainStory])
	r.writeUnplaced(body, r.drawings.bodyBoxes)
	if r.hasPictures && !r.hasWords {
		r.Caveat("The document has pictures and no text, and words in the pictures are not read. " +
			"Save the document as a PDF, and read that.")
	} else if r.hasLargePicture {
		r.Caveat(document.LargePicturesCaveat)
	}
	others := []document.Section{
		{Name: "Footnotes", Text: r.notesText(r.footnotes)},
		{Name: "Endnotes", Text: r.notesText(r.endnotes)},
		{Name: "Comments", Text: r.commentsText()},
	}
	return word.Sections(body.String(), append(others, r.headersAndFooters()...))
}

// textOf returns a range of the document as Markdown.
func (r *reader) textOf(text span) string {
	m := r.NewBuilder()
	r.writeStory(m, text)
	return m.String()
}

package rtf

import (
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/fault"
)

const (
	maxGroupDepth = 10_000
	maxNesting    = 100 // of fields, notes and text boxes within each other
)

// A reader interprets a document's tokens.
type reader struct {
	lexer  *lexer
	budget *markdown.Budget

	codePage    int // of fonts that have none of their own
	defaultFont int
	fonts       map[int]font
	styles      map[int]paragraphStyle
	lists       lists

	format  format
	pending pendingText
	story   *story           // where text goes
	plain   *strings.Builder // where text goes instead, during readPlain
	field   *field           // the innermost one that is open
	notes   notes
	nesting int // of calls to readContent

	objectClass             string // the program that made the current embedded object
	unwrapping              bool   // it reads for Unwrap
	keepControls            bool   // control characters are kept, since they stand for the numbers in a list's pattern
	sawPicture, sawBodyText bool
	sawLargePicture         bool // other than in a header, a footer or an embedded object
}

func newReader(source string, budget *markdown.Budget) *reader {
	r := &reader{
		lexer:    newLexer(source),
		budget:   budget,
		codePage: westernCodePage,
		fonts:    map[int]font{},
		styles:   map[int]paragraphStyle{},
		lists:    newLists(),
		format:   format{fallbackLength: 1},
		story:    newStory(budget.NewBuilder()),
		field:    &field{},
		notes:    newNotes(budget),
	}
	r.lexer.next()
	return r
}

// readContent interprets the rest of the current group.
func (r *reader) readContent() {
	r.nesting++
	defer func() { r.nesting-- }()
	var outer []format
	for t := range r.lexer.rest() {
		if r.nesting > maxNesting || r.lexer.depth > maxGroupDepth {
			r.budget.Stop(fault.New(fault.LimitExceeded,
				"The document's parts are nested too deeply. Open it in a word processor and save it as .docx."))
		}
		if r.budget.Err() != nil {
			return
		}
		if r.takeText(t) {
			continue
		}
		r.flushText()
		switch t.kind {
		case groupStart:
			outer = append(outer, r.format)
		case groupEnd:
			r.format = outer[len(outer)-1]
			outer = outer[:len(outer)-1]
		case controlWord:
			r.control(t)
		default:
		}
	}
	r.flushText()
}

// readDocument reads the outermost group, with its closing brace.
func (r *reader) readDocument() string {
	r.readContent()
	r.endStory()
	r.lexer.next()
	return r.story.out.String()
}

// readPlain returns the text of the rest of the current group, with no marks and no symbol font applied.
func (r *reader) readPlain() string {
	outer := r.plain
	var text strings.Builder
	r.plain = &text
	r.readContent()
	r.plain = outer
	return text.String()
}

// readStory reads the rest of the current group into out, apart from the text around it.
func (r *reader) readStory(out *markdown.Builder) *story {
	if r.format.deleted || r.plain != nil {
		r.lexer.skipGroup()
		return newStory(out)
	}
	outer := r.story
	inner := newStory(out)
	r.story = inner
	r.format.paragraph = paragraphFormat{}
	r.format.position = markdown.Baseline
	r.readContent()
	r.endStory()
	r.story = outer
	return inner
}

// control acts on a control word.
func (r *reader) control(t token) {
	if character, ok := specialCharacters[t.text]; ok {
		r.write(character)
		return
	}
	if r.applyFormat(t) || r.readDestination(t) || r.applyBreak(t) || r.readMath(t) {
		return
	}
	// Some programs write a character style as \*\cs, at any place in a group of text.
	if (t.optional && t.text != "cs") || ignoredGroups[t.text] {
		r.lexer.skipGroup()
	}
}

// ignoredGroups holds the control words whose groups have no text of the document, and that may lack \*.
var ignoredGroups = map[string]bool{
	"colortbl": true, "filetbl": true, "revtbl": true, "info": true, "template": true, "generator": true,
	"ftnsep": true, "ftnsepc": true, "ftncn": true, "aftnsep": true, "aftnsepc": true, "aftncn": true,
	"xe": true, "tc": true, "bkmkstart": true, "bkmkend": true, "atnid": true, "pnseclvl": true,
	"objdata": true, "datafield": true, "private": true,
	// These repeat other content, for readers of older versions of RTF.
	"nonesttables": true, "nonshppict": true, "shprslt": true, "mmathPict": true,
}

// readDestination reads the rest of a group whose control word gives it a role of its own, and reports
// whether t is such a word.
func (r *reader) readDestination(t token) bool {
	switch t.text {
	case "fonttbl":
		r.readFonts()
	case "stylesheet":
		r.readStyles()
	case "listtable", "listoverridetable":
		r.readLists()
	case "listtext", "pntext":
		r.readListLabel()
	case "pn":
		r.readOldList()
	case "nesttableprops":
		r.readNestedRow()
	case "field":
		r.readField()
	case "fldinst":
		r.readInstruction()
	case "formfield":
		r.readFormField()
	case "footnote":
		r.readFootnote()
	case "annotation", "atnauthor", "atnref", "atrfstart", "atrfend":
		r.readCommentPart(t.text)
	case "header", "headerl", "headerr", "headerf":
		defer r.ignorePictures()()
		r.readMargin(&r.notes.headers)
	case "footer", "footerl", "footerr", "footerf":
		defer r.ignorePictures()()
		r.readMargin(&r.notes.footers)
	case "shptxt", "dptxbxtext":
		r.readStory(r.story.drawings())
	case "sp":
		r.readShapeProperty()
	case "pict", "NeXTGraphic":
		r.readPicture()
	case "object":
		r.readObject()
	case "objclass":
		r.objectClass = r.readName()
	case "upr":
		r.skipLegacyCopy()
	case "htmltag":
		if !r.unwrapping {
			return false
		}
		r.format.rtfOnly = false
		r.format.font = noFont
	case "shpinst", "shppict", "do", "ud", "fldrslt":
		// Their content is read with the text around them, even after \*.
	default:
		return false
	}
	return true
}

// readObject reads what an embedded object shows, which is usually a picture.
func (r *reader) readObject() {
	defer r.ignorePictures()()
	r.objectClass = ""
	r.readContent()
	r.budget.Caveat(document.EmbeddedFileCaveat(r.objectClass))
}

// skipLegacyCopy skips the first group after \upr. The second has the same text in Unicode.
func (r *reader) skipLegacyCopy() {
	ahead := *r.lexer
	if ahead.next().kind == groupStart {
		ahead.skipGroup()
		ahead.next()
		*r.lexer = ahead
	}
}

// readName is readPlain for a group that has no font of its own and no effect on the format around it.
func (r *reader) readName() string {
	outer := r.format
	r.format.font = noFont
	name := r.readPlain()
	r.format = outer
	return name
}

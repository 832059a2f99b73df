package rtf

import (
	"cmp"
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/word"
)

// A story is a flow of paragraphs and tables: the body, a note, a header or a text box.
type story struct {
	out *markdown.Builder

	// These belong to the paragraph that is being read.
	text   *markdown.Inline
	label  string            // its marker as the file gives it, if it is an item of a list
	shapes *markdown.Builder // written after its text, so that they do not split a sentence

	link    string      // the address of the hyperlink that is open
	tables  []*table    // those that are open, with the outermost first
	layout  rowLayout   // of the row that is being read
	oldList *word.Level // numbering in Word 95's style, which lasts until \pard
	endnote bool
}

func newStory(out *markdown.Builder) *story { return &story{out: out, text: out.Budget().NewInline()} }

// drawings returns the builder for the text boxes and pictures' descriptions of the current paragraph.
func (s *story) drawings() *markdown.Builder {
	if s.shapes == nil {
		s.shapes = s.out.NewLike()
	}
	return s.shapes
}

func (s *story) hasText() bool { return strings.TrimSpace(s.text.Plain()) != "" || s.shapes != nil }

// applyBreak acts on a control word that ends a paragraph, a cell or a row, and reports whether t is one.
func (r *reader) applyBreak(t token) bool {
	s := r.story
	depth := r.format.paragraph.tableDepth
	if r.plain != nil {
		if t.text == "par" {
			r.write("\n")
		}
		return t.text == "par"
	}
	switch t.text {
	case "par", "sect":
		if r.format.deleted { // its text runs on into the next paragraph
			r.budget.Caveat(document.DeletionsCaveat)
			break
		}
		if len(s.tables) > 0 && len(s.tables[0].cells) > 0 { // some programs leave out \intbl within a row
			depth = max(depth, 1)
		}
		r.endParagraph(depth)
	case "page":
		r.write("\n")
	case "cell":
		r.endCell(1)
	case "nestcell":
		r.endCell(max(depth, 2))
	case "row":
		r.endRow(1)
	case "nestrow":
		r.endRow(max(depth, 2))
	case "ftnalt":
		s.endnote = true
	default:
		return false
	}
	return true
}

// endParagraph writes the current paragraph, within the given number of tables.
func (r *reader) endParagraph(tableDepth int) {
	s := r.story
	out := s.builderAt(tableDepth)
	format := r.format.paragraph
	style := r.styles[format.style]
	paragraph := word.Paragraph{
		Text:    s.text.String(),
		Outline: cmp.Or(format.outline, style.outline),
		Label:   r.lists.nextLabel(format, s.oldList, s.label),
		Level:   max(format.listLevel, style.listLevel),
	}
	paragraph.Write(out)
	if s.shapes != nil {
		out.Paragraph(s.shapes.String())
	}
	r.notes.anchors.Add(" ")
	s.text = r.budget.NewInline()
	s.label = ""
	s.shapes = nil
}

// endStory writes the last paragraph of the current story, which needs no \par, and closes its tables.
func (r *reader) endStory() {
	if r.story.hasText() {
		r.endParagraph(min(r.format.paragraph.tableDepth, len(r.story.tables)))
	}
	r.story.builderAt(0)
}

package doc

import (
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/word"
)

// The characters that are not text.
const (
	pictureChar        = 0x01
	cellMark           = 0x07
	shapeChar          = 0x08
	lineBreak          = 0x0B
	pageBreak          = 0x0C // or the end of a section
	paragraphMark      = 0x0D
	columnBreak        = 0x0E
	fieldBegin         = 0x13
	fieldSeparator     = 0x14
	fieldEnd           = 0x15
	nonBreakingHyphen  = 0x1E
	symbolPlaceholder  = '('
	firstPrintableChar = ' '
)

// A story writes one flow of text, such as the body, a note or a text box, paragraph by paragraph.
type story struct {
	*reader
	out      *markdown.Builder
	text     *markdown.Inline  // of the current paragraph
	pictures *markdown.Builder // written after the text, so that they do not split a sentence
	fields   []*field          // those that are open, the innermost last
	tables   []*table          // likewise
	quoting  bool              // only the words are wanted, without notes and drawings
}

// writeStory adds a range of the document to out.
func (r *reader) writeStory(out *markdown.Builder, text span) {
	s := &story{reader: r, out: out, text: r.NewInline()}
	for text.start < text.end && r.Err() == nil {
		end, format := r.findParagraph(text)
		s.paragraph(span{start: text.start, end: end}, format)
		text.start = end
	}
	s.endParagraph(paragraphFormat{})
	s.setDepth(0)
	if s.inCode() != nil {
		r.Caveat(damageCaveat)
	}
}

// findParagraph returns the end and the format of the first paragraph of some text. It spends the budget as
// it looks, since pieces can repeat the same stored text any number of times.
func (r *reader) findParagraph(text span) (end int, format paragraphFormat) {
	for run, ok := r.runAt(text); ok; run, ok = r.runAt(text) {
		for position := run.start; position < run.end; position++ {
			char := run.char(position)
			if char != paragraphMark && char != cellMark && char != pageBreak {
				continue
			}
			stored := r.paragraphs.at(run.piece.offsetOf(position))
			if char == pageBreak && stored.end != run.piece.offsetOf(position+1) {
				continue
			}
			format = r.paragraphFormat(stored.sprms, run.piece.sprms)
			if char == cellMark {
				format.endsCell = true
				format.depth = max(format.depth, 1)
			}
			r.Spend(int64(position + 1 - run.start))
			return position + 1, format
		}
		r.Spend(int64(run.end - run.start))
		text.start = run.end
	}
	return text.end, paragraphFormat{}
}

// paragraph adds a paragraph, whose last character is its mark.
func (s *story) paragraph(text span, format paragraphFormat) {
	if depth := min(max(format.depth, 0), maxTableDepth); depth != len(s.tables) {
		s.endParagraph(paragraphFormat{})
		s.setDepth(depth)
	}
	var last characterFormat
	for run, ok := s.runAt(text); ok; run, ok = s.runAt(text) {
		last = s.formatOf(run, format.characters)
		if format.dropCap { // it is lowered only to line up with the text beside it
			last.rise = 0
		}
		s.run(run, last)
		text.start = run.end
	}

	inTable := len(s.tables) > 0
	switch {
	case inTable && format.endsRow:
		s.endRow(format.row, last.deleted)
	case inTable && format.endsCell:
		s.endParagraph(format)
		s.endCell()
	case last.deleted, format.dropCap, s.inCode() != nil: // its text runs on into the next paragraph
	default:
		s.endParagraph(format)
	}
}

// target returns the builder that blocks now go to.
func (s *story) target() *markdown.Builder {
	if len(s.tables) > 0 {
		return s.tables[len(s.tables)-1].cell
	}
	return s.out
}

// endParagraph writes the text that has been gathered, and starts afresh.
func (s *story) endParagraph(format paragraphFormat) {
	out := s.target()
	label, level := s.nextLabel(format)
	paragraph := word.Paragraph{
		Text:    s.text.String(),
		Outline: format.heading,
		Label:   label,
		Level:   max(level, format.indent),
	}
	paragraph.Write(out)
	if s.pictures != nil {
		out.Paragraph(s.pictures.String())
	}
	s.text = s.NewInline()
	s.pictures = nil
}

// run adds a run: its stretches of plain text, and whatever stands between them.
func (s *story) run(run textRun, format characterFormat) {
	if format.deleted {
		s.Caveat(document.DeletionsCaveat)
	}
	start := run.start
	flush := func(end int) {
		if end > start && !format.deleted {
			s.write(s.decode(run, span{start: start, end: end}, format), format)
		}
		start = end
	}
	for position := run.start; position < run.end; position++ {
		if cited := s.noteAt(position); cited != nil && !s.quoting {
			flush(position)
			if !format.deleted {
				s.text.Add(cited.mark(position), markdown.Style{})
			}
		}
		char := run.char(position)
		if char < firstPrintableChar || char == symbolPlaceholder && format.symbol != 0 {
			flush(position)
			s.control(char, position, format)
			start++
		}
	}
	flush(run.end)
}

// control adds what a character that is not text stands for.
func (s *story) control(char, position int, format characterFormat) {
	switch char {
	case '\t':
		s.write("\t", format)
	case lineBreak, pageBreak, columnBreak:
		s.write("\n", format)
	case nonBreakingHyphen:
		s.write("-", format)
	case symbolPlaceholder:
		s.write(s.Symbols(s.font(format.symbolFont).name, string(format.symbol)), format)
	case fieldBegin, fieldSeparator, fieldEnd:
		if format.special {
			s.fieldMark(char, format)
		}
	case paragraphMark, cellMark:
		if s.quoting {
			s.write(" ", format)
		}
	case pictureChar:
		s.inlinePicture(format)
	case shapeChar:
		s.floatingShape(position, format)
	}
}

// write adds text to the paragraph, or to the code of the field that it is in.
func (s *story) write(text string, format characterFormat) {
	if format.deleted {
		return
	}
	if f := s.inCode(); f != nil {
		f.addCode(text)
		return
	}
	style := format.style()
	if len(s.fields) > 0 {
		f := s.fields[len(s.fields)-1]
		f.hasResult = true
		style.Link = f.link
	}
	s.text.Add(text, style)
	s.hasWords = s.hasWords || strings.TrimSpace(text) != ""
}

package ppt

import (
	"cmp"
	"strconv"
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/ole"
	"remit/internal/document/slides"
)

// The flags of a footersAtom.
const (
	showsDate   = 0x01
	todaysDate  = 0x02
	showsFooter = 0x20
)

// The strings of a footersRecord.
const (
	dateString   = 0
	headerString = 1
	footerString = 2
)

// automaticDate stands for a date that PowerPoint fills in whenever it shows the slide.
const automaticDate = "[current date]"

// A slide gathers the shapes of a slide, with those that it shows from its master, or of a notes page.
type slide struct {
	*reader
	page     *page // whose shapes are being read
	master   *master
	footers  ole.Record
	number   int // as it is shown
	isNotes  bool
	onMaster bool

	title      string
	shapes     []slides.Shape
	ownFooters map[int]string // the text of the slide's date and footer placeholders, by their kind
	hasPicture bool
	hasWords   bool
}

func (r *reader) slide(p *page, index int) document.Section {
	const firstNumberAt, showFlagsAt, hiddenFlag, showsMasterShapes = 32, 10, 0x4, 0x1
	if p.record.Type != slideRecord {
		r.Caveat(damageCaveat)
		return document.Section{Name: slides.Name(index, false, "")}
	}
	s := &slide{
		reader:     r,
		master:     r.masterOf(p),
		footers:    p.record.Child(footersRecord),
		number:     index - 1 + r.settings.U16(firstNumberAt),
		ownFooters: map[int]string{},
	}
	atom := p.record.Child(slideAtom).Data
	if s.footers.Type == 0 && !r.omitsFooters(atom) {
		s.footers = r.footers
	}
	r.Spend(int64(s.footers.Size()))
	s.readPage(p)
	if s.hasPicture && !s.hasWords {
		r.pictureSlides = append(r.pictureSlides, index)
	}
	out := r.NewBuilder()
	s.writeShapes(out)
	if atom.U16(slideFlagsAt)&showsMasterShapes != 0 {
		s.onMaster = true
		s.readPage(&s.master.page)
		s.writeShapes(out)
	}
	out.Paragraph(s.footer(datePlaceholder, showsDate, footerDateAtom))
	out.Paragraph(s.footer(footerPlaceholder, showsFooter, footerTextAtom))
	out.Titled("Speaker notes", s.speakerNotes(r.notes[atom.I32(notesIDAt)]))
	out.Titled("Comments", r.comments(p))
	hidden := p.record.Child(slideShowAtom).Data.U16(showFlagsAt)&hiddenFlag != 0
	return document.Section{Name: slides.Name(index, hidden, s.title), Text: out.String()}
}

// omitsFooters reports whether a slide is a title slide in a presentation that shows no footers on those.
func (r *reader) omitsFooters(atom ole.Bytes) bool {
	const omitOnTitleAt, titleLayout = 37, 0
	return r.settings.U8(omitOnTitleAt) != 0 && atom.I32(layoutAt) == titleLayout
}

// writeShapes adds the shapes that have been gathered to out.
func (s *slide) writeShapes(out *markdown.Builder) {
	slides.WriteInReadingOrder(out, s.shapes)
	s.shapes = nil
}

// footer returns the date or the footer: the text of the slide's own placeholder, or what its settings show.
func (s *slide) footer(placeholder, flag, field int) string {
	if text, own := s.ownFooters[placeholder]; own {
		return text
	}
	if s.footerFlags()&flag == 0 {
		return ""
	}
	return strings.TrimPrefix(s.fieldText(field), automaticDate)
}

func (s *slide) footerFlags() int { return s.footers.Child(footersAtom).Data.U16(2) }

// fieldText returns the text that a field stands for, given the type of its record.
func (s *slide) fieldText(field int) string {
	s.Spend(int64(s.footers.Size()))
	switch {
	case field == slideNumberAtom && s.onMaster:
		return ""
	case field == slideNumberAtom:
		return strconv.Itoa(s.number)
	case field == footerTextAtom:
		return stringIn(s.footers, footerString)
	case field == headerTextAtom:
		return stringIn(s.footers, headerString)
	case field == footerDateAtom && s.footerFlags()&todaysDate == 0:
		return stringIn(s.footers, dateString)
	}
	return automaticDate
}

func (s *slide) speakerNotes(p *page) *markdown.Builder {
	out := s.NewBuilder()
	if p != nil {
		notes := &slide{reader: s.reader, master: s.master, number: s.number, isNotes: true}
		notes.readPage(p)
		notes.writeShapes(out)
	}
	return out
}

func (r *reader) comments(p *page) *markdown.Builder {
	const authorString, textString, initialsString = 0, 1, 2
	out := r.NewBuilder()
	for comment := range tagged(p.record, tag2002).All(commentRecord) {
		author := cmp.Or(stringIn(comment, authorString), stringIn(comment, initialsString))
		out.Comment(author, "", stringIn(comment, textString))
	}
	return out
}

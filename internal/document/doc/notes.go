package doc

import (
	"strconv"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/ole"
)

// stringTableHeaderBytes is the size of the header of an STTB, which holds its count of strings at offset 2.
const stringTableHeaderBytes = 6

// notes numbers footnotes, or endnotes, in the order that the text cites them.
type notes struct {
	prefix string
	texts  map[int]span // by the position of the citation
	cited  []span
}

func (r *reader) readNotes(story, referencesPart, textsPart int, prefix string) notes {
	references := newPLC(r.part(referencesPart), 2)
	texts := newPLC(r.part(textsPart), 0)
	n := notes{prefix: prefix, texts: map[int]span{}}
	for i := range min(references.count, texts.count) {
		if references.position(i) < r.stories[mainStory].end {
			n.texts[references.position(i)] = texts.within(r.stories[story], i)
		}
	}
	return n
}

// noteAt returns the footnotes or the endnotes if one of them is cited at a position, and otherwise nil.
func (r *reader) noteAt(position int) *notes {
	if _, ok := r.footnotes.texts[position]; ok {
		return &r.footnotes
	}
	if _, ok := r.endnotes.texts[position]; ok {
		return &r.endnotes
	}
	return nil
}

// mark numbers the note that is cited at a position, and returns the text that cites it.
func (n *notes) mark(position int) string {
	n.cited = append(n.cited, n.texts[position])
	return markdown.FootnoteMark(n.prefix + strconv.Itoa(len(n.cited)))
}

func (r *reader) notesText(n notes) string {
	m := r.NewBuilder()
	for i, text := range n.cited {
		m.Footnote(n.prefix+strconv.Itoa(i+1), r.textOf(text))
	}
	return m.String()
}

func (r *reader) commentsText() string {
	const referenceBytes, authorAt, bookmarkAt = 30, 20, 26
	const oldReferenceBytes, oldAuthorAt = 20, 10
	references := newPLC(r.part(commentReferencesPart), referenceBytes)
	if r.old {
		references = newPLC(r.part(commentReferencesPart), oldReferenceBytes)
	}
	texts := newPLC(r.part(commentTextsPart), 0)
	authors := r.commentAuthors()
	ranges := r.commentRanges()
	m := r.NewBuilder()
	for i := 0; i < references.count && r.Err() == nil; i++ {
		reference := references.item(i)
		author := authors[reference.U16(authorAt)]
		if r.old {
			author = authors[reference.U16(oldAuthorAt)]
		}
		about := r.quote(ranges[reference.I32(bookmarkAt)])
		m.Comment(author, about, r.textOf(texts.within(r.stories[commentStory], i)))
	}
	return m.String()
}

// commentAuthors returns the names of the comments' authors, by their number.
func (r *reader) commentAuthors() map[int]string {
	const mostAuthors = 0x7FFF
	authors := map[int]string{}
	list := r.part(commentAuthorsPart)
	for i := 0; len(list) > 0 && i < mostAuthors; i++ {
		if r.old {
			authors[i] = ole.Decode(r.encoding(font{}), list.Range(1, list.U8(0)))
			list = list.From(1 + list.U8(0))
		} else {
			authors[i], list = countedText(list)
		}
	}
	return authors
}

// commentRanges returns the text that comments are about, by the tag of its bookmark.
func (r *reader) commentRanges() map[int]span {
	const bookmarkBytes, tagAt = 12, 4
	if r.old {
		return nil
	}
	bookmarks := r.part(commentBookmarksPart).From(stringTableHeaderBytes)
	starts := newPLC(r.part(commentStartsPart), 4)
	ends := newPLC(r.part(commentEndsPart), 0)
	ranges := map[int]span{}
	for i := range min(starts.count, len(bookmarks)/bookmarkBytes) {
		end := ends.position(starts.item(i).U16(0))
		ranges[bookmarks.I32(i*bookmarkBytes+tagAt)] = span{
			start: max(starts.position(i), 0),
			end:   min(end, r.stories[storyCount-1].end),
		}
	}
	return ranges
}

// quote returns the first words of some text, without marks.
func (r *reader) quote(text span) string {
	const mostRead = 2000 // characters, which leaves room for the codes of fields
	text.end = min(text.end, text.start+mostRead)
	r.Spend(int64(max(text.end-text.start, 0)))
	s := &story{reader: r, text: r.NewInline(), quoting: true}
	for run, ok := r.runAt(text); ok; run, ok = r.runAt(text) {
		s.run(run, r.formatOf(run, r.style(0).paragraph.characters))
		text.start = run.end
	}
	return markdown.Excerpt(s.text.Plain())
}

// headersAndFooters returns a section for each. A document's sections tend to repeat them, so each text is
// given once.
func (r *reader) headersAndFooters() []document.Section {
	// Six separators for notes come first, and then six stories for each section.
	isFooter := [...]bool{false, false, true, true, false, true}
	texts := newPLC(r.part(headerTextsPart), 0)
	headers := r.NewBuilder()
	footers := r.NewBuilder()
	type entry struct {
		out  *markdown.Builder
		text string
	}
	seen := map[entry]bool{}
	for i := range texts.count {
		if i < len(isFooter) && !r.old {
			continue
		}
		e := entry{out: headers, text: r.textOf(texts.within(r.stories[headerStory], i))}
		if isFooter[i%len(isFooter)] && !r.old {
			e.out = footers
		}
		if !seen[e] {
			seen[e] = true
			e.out.Paragraph(e.text)
		}
	}
	r.writeUnplaced(headers, r.drawings.headerBoxes)
	if r.old { // Word 6 stores only those in use, so their order does not tell them apart
		return []document.Section{{Name: "Headers and footers", Text: headers.String()}}
	}
	return []document.Section{{Name: "Headers", Text: headers.String()}, {Name: "Footers", Text: footers.String()}}
}

// Package ppt turns the binary presentations of PowerPoint 97 to 2003 (.ppt) into Markdown, which reads as the
// same presentation does when package office reads it as .pptx. It follows no link and runs no macro.
// The format has no struck text: a program that saves in it drops the line through the words.
//
// The format is specified in [MS-PPT], and its shapes in [MS-ODRAW].
package ppt

import (
	"strings"

	"remit/internal/document"
	"remit/internal/document/markdown"
	"remit/internal/document/ole"
	"remit/internal/document/slides"
)

const (
	embeddedCaveat = "Embedded objects, such as charts, equations, videos and other files, are left out. " +
		"Open the presentation, or a PDF of it, to see them."
	damageCaveat = "The presentation is damaged, so some of its text may be missing. " +
		"Open it in PowerPoint or LibreOffice, and save it as .pptx."
)

// The instances of slideListRecord.
const (
	slideList  = 0
	masterList = 1
	notesList  = 2
)

// A reader holds what the slides of a presentation share.
type reader struct {
	*markdown.Budget
	*file
	fonts    map[int]string // by number
	links    map[int]string // by id
	masters  map[int]*master
	notes    map[int]*page
	footers  ole.Record // for the slides that do not set their own
	settings ole.Bytes  // the documentAtom

	pictureSlides   []int // the numbers of the slides that have pictures and no text
	hasLargePicture bool
}

// A page is a slide, a master or a notes page.
type page struct {
	id      int
	record  ole.Record
	outline []*textBody // the text of its placeholders, which may be kept apart from their shapes
}

// Extract returns a section for each slide of a presentation.
func Extract(root *ole.Storage, limits document.Limits) (document.Text, error) {
	f, err := openFile(root)
	if err != nil {
		return document.Text{}, err
	}
	r := &reader{
		Budget:   markdown.NewBudget(limits.InflatedBytes),
		file:     f,
		settings: f.document.Child(documentAtom).Data,
	}
	r.readShared()
	pages := r.readPages(slideList)
	r.readOutlineNumbering(pages)
	var sections []document.Section
	for i := 0; i < len(pages) && r.Err() == nil; i++ {
		sections = append(sections, r.slide(pages[i], i+1))
	}
	if r.Err() != nil {
		return document.Text{}, r.Err()
	}
	r.notePictures()
	return document.Text{Format: ole.PowerPoint, Sections: sections, Macros: f.hasMacros(), Caveats: r.Caveats()}, nil
}

// Identify reports whether a presentation has macros. It fails as Extract does for one that is encrypted.
func Identify(root *ole.Storage) (macros bool, err error) {
	f, err := openFile(root)
	if err != nil {
		return false, err
	}
	return f.hasMacros(), nil
}

// readShared reads the fonts, links, footers, masters and notes.
func (r *reader) readShared() {
	const fontNameBytes, targetString, placeString, slideFooters = 64, 1, 3, 3
	r.fonts = map[int]string{}
	for font := range r.document.Child(environmentRecord).Child(fontsRecord).All(fontAtom) {
		r.fonts[font.Instance], _, _ = strings.Cut(ole.UTF16(font.Data.Range(0, fontNameBytes)), "\x00")
	}
	r.links = map[int]string{}
	for link := range r.document.Child(objectListRecord).All(hyperlinkRecord) {
		address := stringIn(link, targetString)
		if place := stringIn(link, placeString); place != "" && !strings.Contains(address, "#") {
			address += "#" + place
		}
		r.links[link.Child(hyperlinkAtom).Data.I32(0)] = address
	}
	r.footers = r.document.ChildInstance(footersRecord, slideFooters)
	r.readMasters()
	r.notes = map[int]*page{}
	for _, p := range r.readPages(notesList) {
		r.notes[p.id] = p
	}
}

// readPages returns the pages of one list, in order.
func (r *reader) readPages(list int) []*page {
	const idAt, pageCost = 12, 256
	var pages []*page
	for record := range r.document.ChildInstance(slideListRecord, list).Children() {
		if !r.Spend(pageCost) {
			break
		}
		if record.Type == slidePersistAtom {
			pages = append(pages, &page{id: record.Data.I32(idAt), record: r.record(record.Data.I32(0))})
			continue
		}
		if len(pages) == 0 {
			continue
		}
		p := pages[len(pages)-1]
		if record.Type == textHeaderAtom {
			p.outline = append(p.outline, &textBody{})
		}
		if len(p.outline) > 0 {
			p.outline[len(p.outline)-1].add(record)
		}
	}
	return pages
}

// readOutlineNumbering gives the text of placeholders its automatic numbering, which is stored apart from it.
func (r *reader) readOutlineNumbering(pages []*page) {
	byID := map[int]*page{}
	for _, p := range pages {
		byID[p.id] = p
	}
	var body *textBody
	for record := range tagged(r.document.Child(documentInfoRecord), tag2000).Child(outlineNumbersRecord).Children() {
		switch {
		case record.Type == outlineNumbersAtom:
			body = nil
			if p := byID[record.Data.I32(0)]; p != nil && record.Instance < len(p.outline) {
				body = p.outline[record.Instance]
			}
		case record.Type == numberingAtom && body != nil:
			body.numbering = record.Data
		}
	}
}

// notePictures adds a caveat if there may be words in the presentation's pictures, because they are large or
// because a slide has nothing else.
func (r *reader) notePictures() {
	switch {
	case len(r.pictureSlides) > 0:
		r.Caveat(slides.OnlyPictures(r.pictureSlides) + " Save the presentation as a PDF to read or look at them.")
	case r.hasLargePicture:
		r.Caveat(document.LargePicturesCaveat)
	}
}

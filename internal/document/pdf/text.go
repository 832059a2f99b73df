package pdf

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"

	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"golang.org/x/sync/errgroup"

	"remit/internal/document"
	"remit/internal/document/layout"
	"remit/internal/fault"
)

// Text gives a section for every page: its text with its form values in place, and then its comments.
func (e *Engine) Text(src *io.SectionReader, limits document.Limits) (document.Text, error) {
	var text document.Text
	err := e.withFile(src, limits, func(f *file) (err error) {
		r := textJob{pages: make([]page, f.pages)}
		r.room.Store(limits.InflatedBytes)
		var helpers errgroup.Group
		for range min(runtime.GOMAXPROCS(0), maxInstances, f.pages/minPagesPerInstance) - 1 {
			helpers.Go(func() error { return e.inInstance(src, r.readPages) })
		}
		if err := cmp.Or(r.readPages(f), helpers.Wait()); err != nil {
			return err
		}
		text, err = r.text(f, limits)
		return err
	})
	return text, err
}

// Info counts the pages, and reads them only until one has a text layer.
func (e *Engine) Info(src *io.SectionReader, limits document.Limits) (pages int, hasText bool, err error) {
	err = e.withFile(src, limits, func(f *file) error {
		pages = f.pages
		for index := 0; index < pages && !hasText; index++ {
			err := f.withTextPage(index, func(t textPage) error {
				text, err := t.plain()
				hasText = clean(text) != ""
				return err
			})
			if err != nil && !errors.Is(err, pdfiumerrors.ErrPage) {
				return err
			}
		}
		return nil
	})
	return pages, hasText, err
}

// PDFium is slower as WebAssembly than native, so a long document is read by
// several instances at once, each taking the next page.
const (
	maxInstances        = 4
	minPagesPerInstance = 16 // the fewest pages for which another instance is worth starting
)

// A textJob is the state that the instances which read one document share.
type textJob struct {
	pages []page
	next  atomic.Int64 // the index of the next page that no instance has taken
	room  atomic.Int64 // how many more bytes of text are allowed
}

// readPages reads pages from f until none is left. Each instance runs it.
func (r *textJob) readPages(f *file) error {
	defer r.next.Store(int64(len(r.pages))) // a failure stops the others too
	form, err := f.openForm()
	reader := pageReader{file: f, form: form}
	for err == nil {
		index := int(r.next.Add(1)) - 1
		if index >= len(r.pages) {
			break
		}
		r.pages[index], err = reader.read(index, r.room.Load())
		if errors.Is(err, pdfiumerrors.ErrPage) {
			r.pages[index].damaged = true
			err = nil
		}
		if r.room.Add(-int64(len(r.pages[index].layer)+len(r.pages[index].notes))) < 0 {
			return tooMuchText()
		}
	}
	return err
}

// maxPastedPages is the length of the longest document in which a picture with a caption is taken for something
// pasted in, such as a receipt, and is recognised. In a longer one it is taken for an illustration.
const maxPastedPages = 20

// minBookPages is the length from which a picture on the first page, before a page of text, is taken for a cover.
// Recognising one takes longer than reading all the rest, and gives only the title again.
const minBookPages = 100

// text assembles the pages into a document, with its attachments, and with caveats for what was not read.
func (r *textJob) text(f *file, limits document.Limits) (document.Text, error) {
	text := document.Text{Format: "pdf", Sections: make([]document.Section, len(r.pages))}
	embedded, err := f.embeddedFiles(limits)
	if err != nil {
		return document.Text{}, err
	}
	var attached []string
	for _, attachment := range embedded {
		attached = append(attached, f.attachmentName(attachment))
	}
	layers := make([]string, len(r.pages))
	for index, p := range r.pages {
		layers[index] = p.layer
	}
	layout.Rejoin(layers)

	isBook := len(r.pages) >= minBookPages && !r.pages[1].scanned
	var damaged, garbled, onlyNotes, illustrated []int
	for index, p := range r.pages {
		isPasted := len(p.unreadPictures) > 0 && p.littleText && len(r.pages) <= maxPastedPages
		isCover := index == 0 && p.scanned && isBook
		scanned := p.scanned && !isCover || p.garbled || isPasted
		if (len(p.unreadPictures) > 0 || isCover) && !scanned {
			illustrated = append(illustrated, index)
		}
		text.Sections[index] = document.Section{
			Name:    fmt.Sprintf("Page %d", index+1),
			Text:    joinBlocks(layers[index], p.notes),
			Scanned: scanned,
		}
		attached = append(attached, p.attachments...)
		switch {
		case p.damaged:
			damaged = append(damaged, index)
		case p.garbled:
			garbled = append(garbled, index)
		case p.layer == "" && p.notes != "":
			onlyNotes = append(onlyNotes, index)
		}
	}
	if len(damaged) == len(r.pages) {
		return document.Text{}, pdfiumerrors.ErrPage
	}
	names := attachmentNames{}
	for _, name := range attached {
		text.Attachments = append(text.Attachments, document.Attachment{Name: names.add(name)})
	}

	if caveat := f.xfaCaveat(); caveat != "" {
		text.Caveats = append(text.Caveats, caveat)
	}
	if len(damaged) > 0 {
		text.Caveats = append(text.Caveats, "Damage kept "+document.NamePages(damaged)+" from being read.")
	}
	if len(garbled) > 0 {
		text.Caveats = append(text.Caveats, "The text layer of "+document.NamePages(garbled)+" is garbled, "+
			"in whole or in part, because a font does not say which characters it shows. Check it against fs_image.")
	}
	if len(onlyNotes) > 0 {
		text.Caveats = append(text.Caveats,
			"There is no text layer on "+document.NamePages(onlyNotes)+", only comments or form values.")
	}
	if len(illustrated) > 0 {
		text.Caveats = append(text.Caveats,
			"Words in the pictures on "+document.NamePages(illustrated)+" are not read. "+document.HowToViewPages)
	}
	return text, nil
}

func tooMuchText() error {
	return fault.New(fault.LimitExceeded,
		"The PDF holds more text than may be extracted at once. Split it into smaller files.")
}

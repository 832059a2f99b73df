package extract

import (
	"fmt"
	"slices"

	"remit/internal/document"
	"remit/internal/fault"
)

// leaveUnrecognized marks all of a text's scanned pages as not read, for a reason given in whole sentences.
func leaveUnrecognized(t *Text, reason string) *Text {
	pages := t.scannedPages()
	t.Unrecognized = len(pages)
	t.Caveats = append(slices.Clone(t.Caveats), fmt.Sprintf(
		"There may be words on %s that have no text layer, as in a scan, and they were not read. %s %s",
		document.NamePages(pages), reason, document.HowToViewPages))
	return t
}

// noteEmptyPages adds a caveat for the pages of a PDF that have no text and do not look like scans.
func (o *Outline) noteEmptyPages() {
	var empty []int
	for i, page := range o.Sections {
		if page.Length == 0 && !page.Scanned {
			empty = append(empty, i)
		}
	}
	if len(empty) > 0 {
		o.Caveats = append(o.Caveats, fmt.Sprintf("There is no text layer on %s, and no sign of a scan. %s",
			document.NamePages(empty), document.HowToViewPages))
	}
}

// caveats says which pages were recognised, and which of them are in doubt, empty or failed.
func (s scanJob) caveats(pages []recognizedPage) (caveats []string) {
	var read, doubtful, empty, failed []int
	var failure error
	for _, page := range pages {
		switch {
		case page.err != nil:
			failed = append(failed, page.index)
			failure = page.err
		case page.Text == "":
			empty = append(empty, page.index)
		case page.Doubtful:
			doubtful = append(doubtful, page.index)
			fallthrough
		default:
			read = append(read, page.index)
		}
	}

	onePicture := s.file.Kind.IsPicture() && len(pages) == 1
	add := func(pages []int, forPicture, forPages string) {
		switch {
		case len(pages) == 0:
		case onePicture:
			caveats = append(caveats, forPicture)
		default:
			caveats = append(caveats, fmt.Sprintf(forPages, document.NamePages(pages)))
		}
	}
	add(read,
		"This is an image. Its text was recognised by OCR, and may have errors. fs_image shows it.",
		"The text of %s was recognised by OCR, and may have errors.")
	add(doubtful,
		"Some of it was recognised with low confidence, so check numbers and names against the image.",
		"Some of the text of %s was recognised with low confidence, so check numbers and names against the image.")
	add(empty,
		"This is an image, in which OCR found no text. Look at it with fs_image.",
		"OCR found no words on %s beyond any text layer.")
	if len(failed) > 0 {
		caveats = append(caveats, fmt.Sprintf("OCR failed on %s, whose text is missing: %s",
			document.NamePages(failed), fault.From(failure).Message))
	}
	if !onePicture && len(doubtful)+len(empty)+len(failed) > 0 {
		caveats = append(caveats, document.HowToViewPages)
	}
	if pages[0].Frames > 1 {
		caveats = append(caveats, firstFrameCaveat(pages[0].Frames))
	}
	if missing := MissingLanguages(s.engine); missing != "" {
		caveats = append(caveats, missing)
	}
	return caveats
}

func firstFrameCaveat(frames int) string {
	return fmt.Sprintf("Only the first of its %d frames was read. fs_image shows the others.", frames)
}

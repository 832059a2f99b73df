package pdf

import (
	"errors"
	"fmt"
	"io"
	"strings"

	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"

	"remit/internal/document"
	"remit/internal/fault"
)

// Text gives a section for every page: its text, then its form values and comments.
func (e *Engine) Text(src *io.SectionReader, limits document.Limits) (document.Text, error) {
	var text document.Text
	err := e.with(src, limits, func(f *file) (err error) {
		text, err = f.text(limits.InflatedBytes)
		return err
	})
	return text, err
}

// Info counts the pages, and reads them only until one has a text layer.
func (e *Engine) Info(src *io.SectionReader, limits document.Limits) (pages int, hasText bool, err error) {
	err = e.with(src, limits, func(f *file) error {
		pages = f.pages
		for index := 0; index < pages && !hasText; index++ {
			text, err := f.textLayer(index)
			if err != nil && !errors.Is(err, pdfiumerrors.ErrPage) {
				return err
			}
			hasText = text != ""
		}
		return nil
	})
	return pages, hasText, err
}

func (f *file) text(room int64) (document.Text, error) {
	form, err := f.openForm()
	if err != nil {
		return document.Text{}, err
	}
	text := document.Text{Format: "pdf", Sections: make([]document.Section, f.pages)}
	var damaged, onlyNotes []int
	for index := range f.pages {
		text.Sections[index].Name = fmt.Sprintf("Page %d", index+1)
		layer, err := f.textLayer(index)
		if errors.Is(err, pdfiumerrors.ErrPage) {
			damaged = append(damaged, index+1)
			continue
		} else if err != nil {
			return document.Text{}, err
		}
		notes, err := f.notes(index, form, room)
		if err != nil {
			return document.Text{}, err
		}
		if layer == "" && notes != "" {
			onlyNotes = append(onlyNotes, index+1)
		}
		page := strings.TrimSpace(layer + "\n\n" + notes)
		if room -= int64(len(page)); room < 0 {
			return document.Text{}, tooMuchText()
		}
		text.Sections[index].Text = page
	}
	if len(damaged) == f.pages {
		return document.Text{}, pdfiumerrors.ErrPage
	}
	if len(damaged) > 0 {
		text.Caveats = append(text.Caveats, "Damage kept "+namePages(damaged)+" from being read.")
	}
	if len(onlyNotes) > 0 {
		text.Caveats = append(text.Caveats, "There is no text layer on "+namePages(onlyNotes)+", only comments or form values.")
	}
	rejoin(text.Sections)
	return text, nil
}

// textLayer fetches a page's text in one piece. GetPageText would make a call for each character.
func (f *file) textLayer(index int) (string, error) {
	loaded, err := f.lib.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: f.page(index)})
	if err != nil {
		return "", err
	}
	count, err := f.lib.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return "", err
	}
	text, err := f.lib.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: max(count.Count, 0)})
	if err != nil {
		return "", err
	}
	_, err = f.lib.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
	return clean(text.Text), err
}

func tooMuchText() error {
	return fault.New(fault.LimitExceeded, "The PDF holds more text than may be extracted at once. Split it into smaller files.")
}

func namePages(numbers []int) string {
	if len(numbers) == 1 {
		return fmt.Sprintf("page %d", numbers[0])
	}
	return fmt.Sprintf("%d pages, starting with page %d", len(numbers), numbers[0])
}

package mediatools

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
)

type pdfTextArgs struct {
	fileview.Args
	StartPage int `json:"startPage" default:"1" min:"1"`
	EndPage   int `json:"endPage" min:"1"`
}

type pdfTextResult struct {
	Path          string     `json:"path"`
	PageCount     int        `json:"pageCount"`
	Pages         []pageText `json:"pages"`
	Truncated     bool       `json:"truncated"`
	NextStartPage int        `json:"nextStartPage,omitempty"`
	Note          string     `json:"note,omitempty"`
}

type pageText struct {
	Page int    `json:"page"`
	Text string `json:"text"`
}

func fsPDFText(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "fs_pdf_text",
		Title:       "Read PDF",
		Description: "Read the text of a range of a PDF's pages.",
	}, fileview.Handler(documents, func(
		ctx context.Context, call *tools.Call, f fileview.File, args pdfTextArgs,
	) (none pdfTextResult, err error) {
		if err := extract.NeedPDF(f.File); err != nil {
			return none, err
		}
		t, err := f.Documents.Text(ctx, f.File, document.Options{})
		if err != nil {
			return none, err
		}
		defer t.Close()

		last := min(cmp.Or(args.EndPage, len(t.Sections)), len(t.Sections))
		if args.StartPage > last {
			return none, fault.New(fault.InvalidArgument,
				"No page lies in that range. It has pages 1 to %d.", len(t.Sections))
		}
		wanted := t.Sections[args.StartPage-1 : last]
		e, err := readExcerpt(t, wanted, call.Limits().PageBytes)
		return tools.Fit(call.Limits().PageBytes, e.bytes, func(n int) pdfTextResult {
			texts, complete := e.prefix(n, wanted)
			texts = tools.First(texts, max(complete, 1)) // only a first page is ever cut
			result := pdfTextResult{Path: f.Path, PageCount: len(t.Sections), Truncated: complete < len(wanted)}
			for i, text := range texts {
				result.Pages = append(result.Pages, pageText{Page: args.StartPage + i, Text: text})
			}
			if len(texts) < len(wanted) {
				result.NextStartPage = args.StartPage + len(texts)
			}
			note := tools.Notes(slices.Clone(t.Caveats))
			note.AddIf(complete == 0, fmt.Sprintf("Page %d is cut short. fs_read gives all of it.", args.StartPage))
			note.AddIf(t.Masked, fileview.MaskedNote)
			result.Note = note.String()
			return result
		}), err
	}))
}

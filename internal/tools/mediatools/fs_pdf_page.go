package mediatools

import (
	"context"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
)

type pdfPageArgs struct {
	fileview.Args
	Pages     []int `json:"pages" default:"[1]" min:"1" max:"4" doc:"From 1"`
	FitMaxDim int   `json:"fitMaxDim" min:"1" max:"65535"`
}

type pdfPageResult struct {
	Path          string         `json:"path"`
	PageCount     int            `json:"pageCount"`
	RenderedPages []renderedPage `json:"renderedPages"`
}

type renderedPage struct {
	Page   int `json:"page"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

func fsPDFPage(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "fs_pdf_page",
		Title:       "View PDF pages",
		Description: "Look at up to four pages of a PDF as images, for scans, figures and layout.",
	}, fileview.Handler(documents, func(
		ctx context.Context, call *tools.Call, f fileview.File, args pdfPageArgs,
	) (pdfPageResult, error) {
		result := pdfPageResult{Path: f.Path}
		if err := extract.NeedPDF(f.File); err != nil {
			return result, err
		}
		for _, page := range args.Pages {
			if page < 1 {
				return result, fault.New(fault.InvalidArgument, "There is no page %d. Pages are numbered from 1.", page)
			}
			shown, err := fileview.AttachImage(ctx, call, f,
				document.ImageOptions{Frame: page - 1, MaxDim: args.FitMaxDim})
			if err != nil {
				return result, err
			}
			result.PageCount = shown.Frames
			result.RenderedPages = append(result.RenderedPages, renderedPage{
				Page:   page,
				Width:  shown.Width,
				Height: shown.Height,
			})
		}
		return result, nil
	}))
}

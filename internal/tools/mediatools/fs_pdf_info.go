package mediatools

import (
	"context"

	"remit/internal/document/extract"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
)

type pdfInfoResult struct {
	Path         string `json:"path"`
	PageCount    int    `json:"pageCount"`
	HasTextLayer bool   `json:"hasTextLayer"`
	SHA256       string `json:"sha256"`
}

func fsPDFInfo(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:        "fs_pdf_info",
		Title:       "PDF details",
		Description: "Count a PDF's pages, and tell whether it has text or is only a scan.",
	}, fileview.Handler(documents, func(
		ctx context.Context, _ *tools.Call, f fileview.File, _ fileview.Args,
	) (result pdfInfoResult, err error) {
		result.Path = f.Path
		result.PageCount, result.HasTextLayer, err = f.Documents.PDFInfo(ctx, f.File)
		if err != nil {
			return result, err
		}
		result.SHA256, err = f.Hash(ctx)
		return result, err
	}))
}

package filetools

import (
	"context"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/text"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
)

type readArgs struct {
	fileview.Args
	StartLine int    `json:"startLine" default:"1" doc:"Negative counts from the end"`
	MaxLines  int    `json:"maxLines" default:"400" min:"1"`
	MaxBytes  int    `json:"maxBytes" min:"1"`
	StartByte int64  `json:"startByte" min:"0"`
	Encoding  string `json:"encoding" doc:"Such as windows-1252"`
	Member    string `json:"member" doc:"An attachment, or a file in an archive"`
	viewArg
}

type viewArg struct {
	View document.View `json:"view" enum:"source,text,cells" doc:"text decodes HTML, RTF and mail; cells gives formulas"`
}

func fsRead(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "fs_read",
		Title: "Read file",
		Description: "Read a page of any file's text: documents as Markdown, scans and pictures by OCR, an archive " +
			"as its listing. If truncated, go on from nextStartLine or nextStartByte.",
	}, fileview.Handler(documents, func(
		ctx context.Context, call *tools.Call, f fileview.File, args readArgs,
	) (none fileview.Page, err error) {
		if args.Member != "" {
			f.Documents = f.Documents.WithNamesEncoding(args.Encoding)
			f, err = fileview.OpenMember(ctx, call, f, args.Member)
			if err != nil {
				return none, err
			}
			defer f.Close()
		}
		content, reply := tools.Budgets(call.Limits(), args.MaxBytes)
		return f.ReadPage(ctx, reply, args.View, text.Range{
			StartLine: args.StartLine,
			StartByte: args.StartByte,
			MaxLines:  args.MaxLines,
			MaxBytes:  content,
			Encoding:  args.Encoding,
		})
	}))
}

package tools

import (
	"context"
	"errors"

	"remit/internal/fault"
	"remit/internal/text"
	"remit/internal/workspace"
)

type readArgs struct {
	where
	Path      string `json:"path" required:"true"`
	StartLine int    `json:"startLine" default:"1" doc:"Negative counts from the end"`
	MaxLines  int    `json:"maxLines" default:"400" min:"1"`
	MaxBytes  int    `json:"maxBytes" min:"1"`
	StartByte int64  `json:"startByte" min:"0" doc:"A reply's nextStartByte"`
	Encoding  string `json:"encoding" doc:"Such as windows-1252"`
}

type readResult struct {
	Path          string `json:"path"`
	SizeBytes     int64  `json:"sizeBytes"`
	StartLine     int    `json:"startLine"`
	EndLine       int    `json:"endLine"`
	Content       string `json:"content"`
	Truncated     bool   `json:"truncated"`
	TotalLines    *int   `json:"totalLines,omitempty"`
	NextStartLine int    `json:"nextStartLine,omitempty"`
	NextStartByte int64  `json:"nextStartByte,omitempty"`
	Note          string `json:"note,omitempty"`
}

func fsRead() Tool {
	return declare(Tool{
		Name:        "fs_read",
		Description: "Read a page of lines from a text file of any size. If truncated, go on from nextStartLine or nextStartByte.",
	}, func(ctx context.Context, call *Call, args readArgs) (readResult, error) {
		w, err := call.open(args.where, args.Path, false)
		if err != nil {
			return readResult{}, err
		}
		content, reply := budgets(w, args.MaxBytes)
		return read(ctx, w, args.Path, reply, text.Range{
			StartLine: args.StartLine, StartByte: args.StartByte, MaxLines: args.MaxLines, MaxBytes: content, Encoding: args.Encoding,
		})
	})
}

// budgets returns how many bytes a reply's content and the whole reply may have.
// Asking for a size lifts the usual page, up to the limit on any reply.
func budgets(w *workspace.Workspace, asked int) (content, reply int) {
	if asked == 0 {
		return w.Limits.PageBytes, w.Limits.PageBytes
	}
	if asked > w.Limits.PageBytes {
		return min(asked, w.Limits.MaxOutputBytes), w.Limits.MaxOutputBytes
	}
	return asked, w.Limits.PageBytes
}

// read returns as much of a range of a file as fits in budget once encoded.
func read(ctx context.Context, w *workspace.Workspace, path string, budget int, lines text.Range) (readResult, error) {
	file, place, err := w.Open(path)
	if err != nil {
		return readResult{}, err
	}
	defer file.Close()
	page, err := text.ReadPage(ctx, file, lines)
	if errors.Is(err, text.ErrBinary) {
		err = fault.New(fault.BinaryFile, "%q is binary, so it has no lines to read. (Text in UTF-16 without a byte-order mark needs encoding.)", place.Asked)
	}
	if err != nil {
		return readResult{}, err
	}
	return fit(budget, len(page.Content), func(n int) readResult {
		if n == len(page.Content) {
			return readResultOf(place.Asked, file.Info().Size, page)
		}
		return readResultOf(place.Asked, file.Info().Size, page.Cut(n))
	}), nil
}

func readResultOf(path string, size int64, page text.Page) readResult {
	var note remarks
	note.addIf(page.Invalid, "Bytes that are not UTF-8 were replaced. Pass encoding, such as windows-1252, to read them.")
	note.addIf(page.Masked, "A private key is masked with asterisks.")
	note.addIf(page.EndLine < page.StartLine && page.TotalLines > 0, "That is past the end of the file.")
	result := readResult{Path: path, SizeBytes: size, StartLine: page.StartLine, EndLine: page.EndLine, Content: page.Content,
		Truncated: page.Truncated, NextStartLine: page.NextStartLine, NextStartByte: page.NextStartByte, Note: note.String()}
	if page.TotalLines >= 0 {
		result.TotalLines, result.EndLine = &page.TotalLines, min(page.EndLine, page.TotalLines)
	}
	return result
}

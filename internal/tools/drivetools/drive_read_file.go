package drivetools

import (
	"context"
	"errors"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/policy"
	"remit/internal/text"
	"remit/internal/tools"
	"remit/internal/tools/fileview"
)

type driveReadArgs struct {
	tools.WorkspaceArg
	FileID   string `json:"file_id" required:"true"`
	MaxChars int    `json:"max_chars" default:"20000" min:"1"`
	Offset   int    `json:"offset" min:"0" doc:"In characters"`
	Encoding string `json:"encoding"`
}

type driveReadResult struct {
	FileID     string `json:"file_id"`
	Name       string `json:"name"`
	MimeType   string `json:"mime_type"`
	Text       string `json:"text"`
	Chars      int    `json:"chars"`
	Truncated  bool   `json:"truncated"`
	NextOffset int    `json:"next_offset,omitempty"`
	Note       string `json:"note,omitempty"`
}

func driveReadFile(documents *extract.Service) tools.Tool {
	return tools.Declare(tools.Tool{
		Name:  "drive_read_file",
		Title: "Read Drive file",
		Kinds: []policy.Kind{policy.Drive},
		Description: "Read a Drive file's text by id or URL. " +
			"Docs, Sheets, Slides, PDF and Office files come as Markdown.",
	}, func(ctx context.Context, call *tools.Call, args driveReadArgs) (none driveReadResult, err error) {
		w, err := call.Open(ctx, args.Workspace, tools.PathOfID(args.FileID), tools.ForReading)
		if err != nil {
			return none, err
		}
		f, err := fileview.Open(ctx, call, documents, w, tools.PathOfID(args.FileID))
		if err != nil {
			return none, err
		}
		defer f.Close()

		fileview.Record(call, f)
		r, err := f.OpenText(ctx, document.Options{Encoding: args.Encoding})
		if err != nil {
			return none, f.NameInError(err)
		}
		defer r.Close()
		if r.Format != "" {
			args.Encoding = ""
		}

		limit, budget := tools.Budgets(w.Limits, args.MaxChars)
		chars, invalid, err := fileview.ReadChars(r, args.Encoding, args.Offset, limit+1)
		if errors.Is(err, text.ErrBinary) {
			err = f.BinaryError()
		}
		r.Notes.AddIf(invalid, fileview.InvalidUTF8Note)
		info := f.Info()
		return tools.Fit(budget, min(limit, len(chars)), func(n int) driveReadResult {
			end := tools.PageOf(args.Offset, n, args.Offset+len(chars))
			return driveReadResult{
				FileID:     info.ID,
				Name:       info.Remote.Name,
				MimeType:   info.Remote.MimeType,
				Text:       string(chars[:n]),
				Chars:      n,
				Truncated:  end.Truncated,
				NextOffset: end.NextOffset,
				Note:       r.Notes.String(),
			}
		}), err
	})
}
